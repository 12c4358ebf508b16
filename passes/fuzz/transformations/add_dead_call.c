/* Repeats one of a function's calls in a dead block of the same function.
 *
 * The call graph gains no edge, so there is no recursion, and no entry point comes to use another
 * descriptor or output. An argument that is not available there is replaced by a null.
 */
#include "passes/fuzz/transformation.h"

enum {
    AT,
    LIKE
};

enum {
    MAX_TRIES = 8
};

static void propose(fuzzer *fuzz, ir_inst *at, fuzz_field *fields)
{
    const ir_words *calls = &fuzz->sites[FUZZ_AT_CALL];
    fields[AT] = fuzz_position_of(fuzz, at);
    for (uint32_t tries = 0; calls->count && tries < MAX_TRIES; tries++) {
        fields[LIKE].value = calls->items[fuzz_random(fuzz, calls->count)];
        const ir_inst *call = fuzz_find_inst(fuzz, fields[LIKE]);
        if (call && call->block->function == at->block->function)
            break;
    }
}

static bool applicable(fuzzer *fuzz, const fuzz_field *fields)
{
    const ir_inst *point = fuzz_find_point(fuzz, fields[AT]);
    const ir_inst *call = fuzz_find_inst(fuzz, fields[LIKE]);
    if (!point || !call || call->op != SpvOpFunctionCall ||
        call->block->function != point->block->function ||
        !fuzz_node_of(fuzz, point->block)->is_dead || !fuzz_is_solitary(fuzz, call))
        return false;
    for (uint32_t index = 1; index < call->count; index++) {
        const ir_inst *argument = ir_arg_def(fuzz->module, call, index);
        if (!fuzz_is_simple_type(fuzz, argument->type) &&
            !fuzz_is_available(fuzz, argument->result, point))
            return false;
    }
    return true;
}

static void apply(fuzzer *fuzz, const fuzz_field *fields)
{
    ir_module *module = fuzz->module;
    ir_inst *point = fuzz_find_point(fuzz, fields[AT]);
    const ir_inst *call = fuzz_find_inst(fuzz, fields[LIKE]);
    uint32_t *operands = ir_scratch(module, uint32_t, call->count);
    for (uint32_t index = 0; index < call->count; index++) {
        operands[index] = ir_arg(module, call, index);
        if (index && !fuzz_is_available(fuzz, operands[index], point))
            operands[index] = ir_null(module, ir_type_of(module, operands[index]));
    }
    fuzz->focus = ir_insert(module, point, SpvOpFunctionCall, call->type, fuzz_fresh(fuzz),
                            operands, call->count);
}

const fuzz_kind fuzz_add_dead_call = {
    .description = {"add-dead-call", "Repeat one of the function's calls in a dead block", NULL},
    .fields = {{"at", FUZZ_POSITION, NULL}, {"like", FUZZ_ID, NULL}},
    .fresh_count = 1,
    .site = FUZZ_IN_DEAD_BLOCK,
    .weight = 3,
    .follow_up = &fuzz_replace_irrelevant,
    .propose = propose,
    .applicable = applicable,
    .apply = apply,
};
