/* Negates the condition of a branch or of an OpSelect, and swaps what it chooses between. */
#include "passes/fuzz/transformation.h"

enum {
    AT
};

enum {
    OPERANDS_WITH_WEIGHTS = 5
};

static bool applicable(fuzzer *fuzz, const fuzz_field *fields)
{
    const ir_inst *inst = fuzz_find_inst(fuzz, fields[AT]);
    return inst && (inst->op == SpvOpBranchConditional || inst->op == SpvOpSelect);
}

static void apply(fuzzer *fuzz, const fuzz_field *fields)
{
    ir_module *module = fuzz->module;
    ir_inst *inst = fuzz_find_inst(fuzz, fields[AT]);
    const ir_inst *condition = ir_arg_def(module, inst, 0);
    uint32_t operands[OPERANDS_WITH_WEIGHTS] = {
        fuzz_build(fuzz, fuzz_point_before(fuzz, inst), SpvOpLogicalNot, condition->type,
                   condition->result),
        ir_arg(module, inst, 2),
        ir_arg(module, inst, 1),
    };
    bool has_weights = inst->count == OPERANDS_WITH_WEIGHTS;
    if (has_weights) {
        operands[3] = ir_literal(module, inst, 4);
        operands[4] = ir_literal(module, inst, 3);
    }
    ir_rewrite(module, inst, (SpvOp)inst->op, operands, has_weights ? OPERANDS_WITH_WEIGHTS : 3);
}

const fuzz_kind fuzz_swap_branch_arms = {
    .description = {"swap-branch-arms", "Negate a condition and swap what it chooses between",
                    NULL},
    .fields = {{"at", FUZZ_POSITION, NULL}},
    .fresh_count = 1,
    .weight = 3,
    .propose = fuzz_propose_position,
    .applicable = applicable,
    .apply = apply,
};
