/* Swaps two neighbouring parameters of a function, and the arguments of every call. Nothing else
 * may refer to the function. */
#include "ir/annotations.h"
#include "passes/fuzz/transformation.h"

enum {
    FUNCTION,
    FIRST
};

enum {
    MAX_CALLS = 64
};

/* The calls that are left, in scratch memory. */
static ir_insts find_calls(fuzzer *fuzz, const ir_function *function)
{
    ir_insts calls = {0};
    ir_id id = fuzz_function_of(fuzz, function)->last_call;
    for (uint32_t steps = 0; id && steps < MAX_CALLS; steps++) {
        ir_inst *call = ir_find_def(fuzz->module, id);
        if (call && call->op == SpvOpFunctionCall)
            ir_push(fuzz->module, &calls, call);
        id = fuzz_facts_of(fuzz, id)->previous_call;
    }
    return calls;
}

static ir_inst *find_parameter(ir_function *function, uint32_t index)
{
    ir_for_each_inst(inst, &function->head) {
        if (inst->op == SpvOpFunctionParameter && index-- == 0)
            return inst;
    }
    return NULL;
}

static void propose(fuzzer *fuzz, ir_inst *at, fuzz_field *fields)
{
    if (at->op != SpvOpFunctionCall || at->count < 3)
        return;
    fields[FUNCTION].value = ir_arg(fuzz->module, at, 0);
    fields[FIRST].value = fuzz_random(fuzz, at->count - 2U);
}

static bool applicable(fuzzer *fuzz, const fuzz_field *fields)
{
    ir_module *module = fuzz->module;
    ir_id id = fields[FUNCTION].value;
    ir_function *function = fuzz_find_function(fuzz, id);
    return function && find_parameter(function, fields[FIRST].value) &&
           find_parameter(function, fields[FIRST].value + 1) &&
           find_calls(fuzz, function).count == ir_use_count(module, id) &&
           !ir_has_decoration(module, id, SpvDecorationLinkageAttributes);
}

static void apply(fuzzer *fuzz, const fuzz_field *fields)
{
    ir_module *module = fuzz->module;
    ir_function *function = fuzz_find_function(fuzz, fields[FUNCTION].value);
    uint32_t first = fields[FIRST].value;
    ir_move(module, find_parameter(function, first + 1), find_parameter(function, first));

    ir_words types = {0};
    ir_push(module, &types, ir_return_type(function));
    ir_for_each_inst(inst, &function->head) {
        if (inst->op == SpvOpFunctionParameter)
            ir_push(module, &types, inst->type);
    }
    ir_set_arg(module, &function->head.label, 1,
               ir_global(module, SpvOpTypeFunction, 0, types.items, types.count));

    ir_insts calls = find_calls(fuzz, function);
    for (uint32_t at = 0; at < calls.count; at++)
        fuzz_swap_args(fuzz, calls.items[at], 1 + first, 2 + first);
}

const fuzz_kind fuzz_permute_parameters = {
    .description = {"permute-parameters", "Swap a function's parameter with the next", NULL},
    .fields = {{"function", FUZZ_ID, NULL}, {"first", FUZZ_NUMBER, NULL}},
    .fresh_count = 1,
    .site = FUZZ_AT_CALL,
    .weight = 1,
    .propose = propose,
    .applicable = applicable,
    .apply = apply,
};
