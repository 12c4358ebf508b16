/* Generation and replay. A proposal is a record like any other, and reaches the module by the same
 * function as a replayed one, so the two cannot drift apart.
 *
 * Cost: linear in the module plus the records.
 */
#include "passes/fuzz/fuzz.h"

#include "ir/inspect.h"
#include "ir/legalize.h"
#include "passes/fuzz/transformation.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    LEAST_DEFAULT_COUNT = 40,
    MOST_DEFAULT_COUNT = 1000,
    WORDS_PER_DEFAULT_RECORD = 64,
    MAX_KINDS = 64,
    PLACES_PER_TURN = 8,
    MAX_IDLE_TURNS = 500,
    WORK_PER_RECORD = 100000,

    /* Unused ids before each record's. Once a record is deleted, the constants that it made fall to
     * the next one that needs them, which must not run into the ids of the one after. */
    SPARE_IDS = 6,
    ID_ROUNDING = 10
};

typedef struct fuzz_job {
    const fuzz_options *options; /* NULL for a replay */
    const fuzz_record *records;
    size_t count; /* of records to make or to replay */
    fuzz_variant *variant;
    fuzzer fuzz;
} fuzz_job;

uint64_t fuzz_hash_module(const uint32_t *words, size_t word_count)
{
    return XXH3_64bits(words, word_count * sizeof *words);
}

static bool ids_are_fresh(fuzzer *fuzz, ir_id first, uint32_t count)
{
    const ir_module *module = fuzz->module;
    if (count && (!first || first > IR_MAX_ID_BOUND - count))
        return false;
    for (ir_id id = first; id - first < count && id < module->bound; id++) {
        if (module->ids[id].def || module->ids[id].forward || fuzz_facts_of(fuzz, id)->is_taken)
            return false;
    }
    return true;
}

static bool is_applicable(fuzzer *fuzz, const fuzz_kind *kind, const fuzz_record *record)
{
    for (uint32_t index = 0; index < FUZZ_MAX_FIELDS; index++) {
        const fuzz_field_info *field = &kind->fields[index];
        if (field->choices && record->fields[index].value >= fuzz_choice_count(field))
            return false;
    }
    ir_mark mark = ir_scratch_mark(fuzz->module);
    bool applies = ids_are_fresh(fuzz, record->fresh, kind->fresh_count) &&
                   kind->applicable(fuzz, record->fields);
    ir_scratch_release(fuzz->module, mark);
    return applies;
}

static bool try_record(fuzz_job *job, const fuzz_record *record)
{
    fuzzer *fuzz = &job->fuzz;
    ir_module *module = fuzz->module;
    const fuzz_kind *kind = fuzz_kind_at(record->kind);
    module->work_left += WORK_PER_RECORD;
    if (!kind || !is_applicable(fuzz, kind, record))
        return false;

    fuzz->next_fresh = kind->fresh_count ? record->fresh : 0;
    fuzz->fresh_end = fuzz->next_fresh + kind->fresh_count;
    ir_reserve_ids(module, fuzz->fresh_end);
    ir_id first_following = module->bound;
    fuzz->focus = NULL;
    ir_mark mark = ir_scratch_mark(module);
    kind->apply(fuzz, record->fields);
    ir_scratch_release(module, mark);
    for (ir_id id = record->fresh; id < fuzz->next_fresh; id++)
        fuzz_learn_id(fuzz, id);
    for (ir_id id = first_following; id < module->bound; id++)
        fuzz_learn_id(fuzz, id);

    fuzz_log *log = &job->variant->log;
    log->records[log->count++] = *record;
    return true;
}

/* An instruction that is no label, or NULL. */
static ir_inst *pick_site(fuzzer *fuzz, fuzz_site site)
{
    const ir_words *ids = &fuzz->sites[site];
    if (!ids->count)
        return NULL;
    ir_inst *inst =
        fuzz_find_inst(fuzz, (fuzz_field){ids->items[fuzz_random(fuzz, ids->count)], 0});
    if (!inst || site == FUZZ_AT_CALL)
        return inst;
    if (inst->op == SpvOpLabel)
        return ir_terminator(inst->block);
    /* Stores have no id to be found by. */
    return inst->next->op == SpvOpStore && fuzz_random(fuzz, 2) ? inst->next : inst;
}

static bool try_proposal(fuzz_job *job, uint32_t index, ir_inst *at)
{
    fuzzer *fuzz = &job->fuzz;
    const fuzz_kind *kind = fuzz_kind_at(index);
    if (!at || (job->options->disabled >> index & 1))
        return false;
    fuzz_record record = {.kind = index};
    if (kind->fresh_count)
        record.fresh =
            (fuzz->module->bound + SPARE_IDS + ID_ROUNDING - 1) / ID_ROUNDING * ID_ROUNDING;
    for (uint32_t field = 0; field < FUZZ_MAX_FIELDS; field++) {
        if (kind->fields[field].choices)
            record.fields[field].value = fuzz_random(fuzz, fuzz_choice_count(&kind->fields[field]));
    }
    kind->propose(fuzz, at, record.fields);
    return try_record(job, &record);
}

static void try_follow_up(fuzz_job *job, const fuzz_kind *follow_up)
{
    ir_inst *focus = job->fuzz.focus;
    if (!follow_up || !focus || job->variant->log.count == job->count ||
        fuzz_random(&job->fuzz, 8) == 0)
        return;
    uint32_t index = 0;
    while (fuzz_kind_at(index) != follow_up)
        index++;
    for (uint32_t tries = 0; tries < PLACES_PER_TURN && !try_proposal(job, index, focus);)
        tries++;
}

static bool take_turn(fuzz_job *job, uint32_t index)
{
    const fuzz_kind *kind = fuzz_kind_at(index);
    for (uint32_t tries = 0; tries < PLACES_PER_TURN; tries++) {
        if (try_proposal(job, index, pick_site(&job->fuzz, kind->site))) {
            try_follow_up(job, kind->follow_up);
            return true;
        }
    }
    return false;
}

static void generate(fuzz_job *job)
{
    fuzzer *fuzz = &job->fuzz;
    fuzz->random_state = ir_hash_step(job->variant->log.input_hash, 0) ^
                         XXH3_64bits(&job->options->seed, sizeof job->options->seed);
    /* Each seed favours other kinds, which reaches shapes that an even mixture does not. */
    uint32_t running_weights[MAX_KINDS] = {0};
    uint32_t total = 0;
    for (uint32_t index = 0; fuzz_kind_at(index); index++) {
        total += fuzz_kind_at(index)->weight << fuzz_random(fuzz, 3);
        running_weights[index] = total;
    }
    for (uint32_t idle = 0; idle < MAX_IDLE_TURNS && job->variant->log.count < job->count;) {
        uint32_t draw = fuzz_random(fuzz, total);
        uint32_t index = 0;
        while (running_weights[index] <= draw)
            index++;
        idle = take_turn(job, index) ? 0 : idle + 1;
    }
}

static void transform(ir_module *module, void *context)
{
    fuzz_job *job = context;
    fuzz_start(&job->fuzz, module);
    if (job->options) {
        generate(job);
    } else {
        for (size_t index = 0; index < job->count; index++)
            try_record(job, &job->records[index]);
    }
    if (!job->variant->log.count)
        return;
    ir_legalize(module);
    /* A fault of ours must not be taken for the driver's. */
    ir_verify(module, WHITTLE_INTERNAL);
    fuzz_check_graph(&job->fuzz);
    job->variant->words = ir_emit_copy(module);
    job->variant->word_count = module->word_count;
}

static whittle_status refuse(fuzz_variant *variant, whittle_status status, const char *cause)
{
    (void)snprintf(variant->message, sizeof variant->message, "%s", cause);
    return status;
}

static whittle_status run(const uint32_t *words, size_t word_count, fuzz_job *job)
{
    fuzz_variant *variant = job->variant;
    *variant = (fuzz_variant){.log.input_hash = fuzz_hash_module(words, word_count)};
    if (job->count > FUZZ_MAX_RECORDS)
        return refuse(variant, WHITTLE_LIMIT, "too many transformations");
    variant->log.records = malloc((job->count + 1) * sizeof *variant->log.records);
    if (!variant->log.records)
        return refuse(variant, WHITTLE_NO_MEMORY, "the log could not be allocated");
    whittle_status status =
        ir_with_module(words, word_count, NULL, transform, job, variant->message);
    if (status > WHITTLE_UNCHANGED)
        return status;
    return variant->words ? WHITTLE_CHANGED : WHITTLE_UNCHANGED;
}

whittle_status fuzz_generate(const uint32_t *words, size_t word_count, const fuzz_options *options,
                             fuzz_variant *variant)
{
    size_t suitable = LEAST_DEFAULT_COUNT + word_count / WORDS_PER_DEFAULT_RECORD;
    fuzz_job job = {.options = options, .count = options->count, .variant = variant};
    if (!job.count)
        job.count = suitable < MOST_DEFAULT_COUNT ? suitable : MOST_DEFAULT_COUNT;
    variant->status = run(words, word_count, &job);
    return variant->status;
}

whittle_status fuzz_replay(const uint32_t *words, size_t word_count, const fuzz_record *records,
                           size_t count, fuzz_variant *variant)
{
    fuzz_job job = {.records = records, .count = count, .variant = variant};
    variant->status = run(words, word_count, &job);
    return variant->status;
}

void fuzz_variant_free(fuzz_variant *variant)
{
    free(variant->words);
    variant->words = NULL;
    fuzz_log_free(&variant->log);
}
