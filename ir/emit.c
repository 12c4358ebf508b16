/* Writes a module out. Whatever still lies side by side in the input is copied in one piece. */
#include "ir/module.h"

#include <string.h>

typedef struct writer {
    ir_module *module;
    uint32_t *out, *out_end;
    const uint32_t *run, *run_end; /* input words that are due but not yet copied */
} writer;

static inline uint32_t *claim(writer *state, size_t count)
{
    if (count > (size_t)(state->out_end - state->out))
        ir_fail(state->module, WHITTLE_INTERNAL, "the module is larger than was counted");
    state->out += count;
    return state->out - count;
}

static inline void flush(writer *state)
{
    size_t count = (size_t)(state->run_end - state->run);
    if (count)
        memcpy(claim(state, count), state->run, count * sizeof *state->run);
    state->run = state->run_end;
}

static inline void write_input(writer *state, const uint32_t *begin, const uint32_t *end)
{
    if (begin != state->run_end) {
        flush(state);
        state->run = begin;
    }
    state->run_end = end;
}

static inline void write_inst(writer *state, const ir_inst *inst)
{
    uint32_t length = ir_inst_words(inst);
    if (!(inst->flags & IR_INST_OWNS_WORDS)) {
        const uint32_t *end = inst->operands + inst->count;
        write_input(state, end - length, end);
        return;
    }
    flush(state);
    uint32_t *out = claim(state, length);
    *out++ = length << SpvWordCountShift | inst->op;
    if (inst->type)
        *out++ = inst->type;
    if (inst->result)
        *out++ = inst->result;
    for (uint32_t index = 0; index < inst->count; index++)
        out[index] = inst->operands[index];
}

static inline void write_until(writer *state, const ir_inst *inst, const ir_inst *head)
{
    for (; inst != head; inst = inst->next)
        write_inst(state, inst);
}

static void write_function(writer *state, const ir_function *function)
{
    if (!function->version) {
        write_input(state, function->begin, function->end);
        return;
    }
    for (const ir_block *block = &function->head; block; block = block->next) {
        const ir_inst *inst = block->label.next;
        for (; inst->flags & IR_INST_BEFORE_LABEL; inst = inst->next)
            write_inst(state, inst);
        write_inst(state, &block->label);
        write_until(state, inst, &block->label);
    }
}

void ir_emit(ir_module *module, uint32_t *out)
{
    out[0] = SpvMagicNumber;
    out[1] = module->spirv_version;
    out[2] = module->generator;
    out[3] = module->bound > module->input_bound ? module->bound : module->input_bound;
    out[4] = 0;
    writer state = {module, out + IR_HEADER_WORDS, out + module->word_count, out, out};
    for (uint32_t kind = 0; kind < IR_SECTION_COUNT; kind++) {
        const ir_section *section = &module->sections[kind];
        if (section->begin != section->end)
            write_input(&state, section->begin, section->end);
        write_until(&state, section->head.next, &section->head);
    }
    ir_for_each_function(function, module)
        write_function(&state, function);
    flush(&state);
    if (state.out != state.out_end)
        ir_fail(module, WHITTLE_INTERNAL, "the module is smaller than was counted");
}

uint32_t *ir_emit_copy(ir_module *module)
{
    /* The module holds it while a failure can still leave through ir_emit. */
    module->unfinished_output = ir_allocate(module, module->word_count * sizeof(uint32_t));
    ir_emit(module, module->unfinished_output);
    uint32_t *out = module->unfinished_output;
    module->unfinished_output = NULL;
    return out;
}
