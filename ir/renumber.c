/* Renumbers a module's words, and parses them anew: every table and cache is keyed by id, and none
 * can outlive that. */
#include "ir/renumber.h"

#include "ir/decode.h"
#include "ir/edit.h"

#include <string.h>

typedef struct numbering {
    ir_id *new_ids;
    ir_id bound;
    bool differs;
} numbering;

static inline void renumber_word(numbering *state, uint32_t *word)
{
    ir_id *new_id = &state->new_ids[*word];
    if (!*new_id)
        *new_id = state->bound++;
    state->differs |= *new_id != *word;
    *word = *new_id;
}

static void start_over(ir_module *module, const uint32_t *words)
{
    ir_module old = *module;
    ir_free(&old.memory, old.annotations);
    ir_free(&old.memory, old.ids);
    *module = (ir_module){
        .version = old.version + 1,
        .growth_left = old.growth_left,
        .work_left = old.work_left,
        .memory = old.memory,
        .message = old.message,
    };
    memcpy(module->boundary, old.boundary, sizeof old.boundary);
    ir_parse(module, words, old.word_count);
    ir_section_list(module, IR_GLOBALS);
}

void ir_renumber(ir_module *module)
{
    ir_settle(module);
    ir_spend(module, module->word_count);
    uint32_t *words = ir_new(module, uint32_t, module->word_count);
    ir_emit(module, words);
    numbering state = {.new_ids = ir_scratch(module, ir_id, module->bound), .bound = 1};
    for (uint32_t *at = words + IR_HEADER_WORDS; at < words + module->word_count;) {
        ir_inst inst;
        ir_read_inst(module, &inst, at, NULL);
        uint32_t *operands = at + ir_ops[inst.op].leading;
        while (++at < operands)
            renumber_word(&state, at);
        ir_for_each_id_operand(index, &inst)
            renumber_word(&state, &operands[index]);
        at += inst.count;
    }
    if (state.differs || words[3] != state.bound) {
        words[3] = state.bound;
        start_over(module, words);
    }
    ir_open_all(module);
}
