/* The loop that nearly every instruction of every module passes through.
 *
 * A module is seen once, so no branch on an opcode or a length can be predicted, and a wrong guess
 * costs as much as the rest of an instruction's work. So this takes the same steps for every
 * instruction: it appends a fixed number of words to a list of uses, and lets the opcode's entry
 * decide how far the list's end moves. The lists are entered in the id table afterwards.
 */
#include "ir/skim.h"

#include "ir/decode.h"

#include <string.h>

enum {
    LONGEST = 32, /* no plain instruction has more words, or more uses */
    WINDOW = 8,   /* uses that are copied whatever their number */
    BATCH_WORDS = 1024
};

/* Every use and every result takes a word of the input, and a result a second one. */
typedef struct batch {
    ir_id uses[BATCH_WORDS + 2 * LONGEST];
    const uint32_t *results[BATCH_WORDS / 2 + LONGEST];
    ir_id *uses_end;
    const uint32_t **results_end;
} batch;

/* Stops at `stop`, or at an instruction that does not fit. Reads up to `end`. */
static inline const uint32_t *gather(ir_skimmer *skimmer, uint32_t examined, batch *out,
                                     const uint32_t *at, const uint32_t *stop, const uint32_t *end)
{
    uint32_t traits = skimmer->last_traits;
    ir_id *uses = out->uses;
    const uint32_t **results = out->results;
    while (at < stop && ir_op_at(at) < IR_OP_LIMIT) {
        const ir_op_info *info = &ir_ops[ir_op_at(at)];
        size_t length = ir_length_at(at);
        uint32_t expected = (traits & IR_TERMINATOR) * (IR_LABEL / IR_TERMINATOR);
        if ((info->traits & examined) != expected || !ir_length_is_plain(info, (uint32_t)length))
            break;
        size_t run = (length < info->run_end ? length : info->run_end) - info->run_begin;
        if (__builtin_expect(length > WINDOW, 0) && length > (size_t)(end - at))
            break;
        if (!ir_enumerant_is_plain(info, at[info->enum_word]))
            break;
        traits = info->traits;
        skimmer->counts[traits >> IR_COUNTED_SHIFT]++;

        *uses = at[1];
        uses += traits & IR_HAS_TYPE;
        *uses = at[3];
        uses += (traits & IR_EXTENDED) != 0;
        memcpy(uses, at + info->run_begin, WINDOW * sizeof *uses);
        for (size_t index = WINDOW; __builtin_expect(index < run, 0); index++)
            uses[index] = at[info->run_begin + index];
        uses += run;
        *results = at + info->result_word;
        results += (traits & IR_HAS_RESULT) / IR_HAS_RESULT;
        at += length;
    }
    skimmer->last_traits = traits;
    out->uses_end = uses;
    out->results_end = results;
    return at;
}

static inline void enter(ir_module *module, const batch *gathered)
{
    ir_id_entry *ids = module->ids;
    uint32_t bound = module->bound;
    for (const ir_id *use = gathered->uses; use < gathered->uses_end; use++) {
        IR_REQUIRE(module, *use < bound, "%%%u is past the id bound", *use);
        ids[*use].uses++;
    }
    for (const uint32_t *const *result = gathered->results; result < gathered->results_end;
         result++) {
        IR_REQUIRE(module, **result < bound, "%%%u is past the id bound", **result);
        ir_scan_result(module, &ids[**result], *result, &module->closed);
    }
}

IR_HOT const uint32_t *ir_skim(ir_module *module, ir_skimmer *skimmer, const uint32_t *at,
                               const uint32_t *end)
{
    uint32_t examined = skimmer->refused | IR_LABEL | ir_unplain_traits(module);
    batch gathered;
    /* The window reaches past an instruction, so the module's last words are left to the caller. */
    for (ptrdiff_t left; (left = end - at - (IR_LATEST_RUN + WINDOW)) > 0;) {
        const uint32_t *stop = at + (left < BATCH_WORDS ? left : BATCH_WORDS);
        at = gather(skimmer, examined, &gathered, at, stop, end);
        enter(module, &gathered);
        if (at < stop)
            break;
    }
    return at;
}

IR_HOT const uint32_t *ir_skim_annotations(ir_module *module, uint32_t trait, const uint32_t *at,
                                           const uint32_t *end)
{
    uint32_t required = trait | IR_ANNOTATES;
    while (end - at >= LONGEST && ir_op_at(at) < IR_OP_LIMIT) {
        const ir_op_info *info = &ir_ops[ir_op_at(at)];
        if ((info->traits & required) != required || !ir_words_are_plain(module, info, at) ||
            info->use_mask)
            break;
        ir_scanned_entry(module, at[1])->annotated = 1;
        at += ir_length_at(at);
    }
    return at;
}
