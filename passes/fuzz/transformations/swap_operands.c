/* Swaps the operands of an operation that commutes, or of a comparison, which is mirrored. Float
 * arithmetic is left out, since the order decides which NaN comes through. */
#include "passes/fuzz/transformation.h"

enum {
    AT
};

static const SpvOp mirrors[][2] = {
    {SpvOpULessThan, SpvOpUGreaterThan},
    {SpvOpULessThanEqual, SpvOpUGreaterThanEqual},
    {SpvOpSLessThan, SpvOpSGreaterThan},
    {SpvOpSLessThanEqual, SpvOpSGreaterThanEqual},
    {SpvOpFOrdLessThan, SpvOpFOrdGreaterThan},
    {SpvOpFOrdLessThanEqual, SpvOpFOrdGreaterThanEqual},
    {SpvOpFUnordLessThan, SpvOpFUnordGreaterThan},
    {SpvOpFUnordLessThanEqual, SpvOpFUnordGreaterThanEqual},
    {SpvOpFOrdEqual, SpvOpFOrdEqual},
    {SpvOpFOrdNotEqual, SpvOpFOrdNotEqual},
    {SpvOpFUnordEqual, SpvOpFUnordEqual},
    {SpvOpFUnordNotEqual, SpvOpFUnordNotEqual},
};

/* OpNop if there is none. */
static SpvOp mirror_of(const ir_inst *inst)
{
    if (ir_has_trait(inst, IR_COMMUTES))
        return (SpvOp)inst->op;
    for (size_t index = 0; index < sizeof mirrors / sizeof *mirrors; index++) {
        if (inst->op == mirrors[index][0] || inst->op == mirrors[index][1])
            return mirrors[index][inst->op == mirrors[index][0]];
    }
    return SpvOpNop;
}

static bool applicable(fuzzer *fuzz, const fuzz_field *fields)
{
    const ir_inst *inst = fuzz_find_inst(fuzz, fields[AT]);
    return inst && mirror_of(inst) != SpvOpNop;
}

static void apply(fuzzer *fuzz, const fuzz_field *fields)
{
    ir_module *module = fuzz->module;
    ir_inst *inst = fuzz_find_inst(fuzz, fields[AT]);
    ir_rewrite(module, inst, mirror_of(inst),
               IR_OPERANDS(ir_arg(module, inst, 1), ir_arg(module, inst, 0)));
}

const fuzz_kind fuzz_swap_operands = {
    .description = {"swap-operands", "Swap the operands of a comparison or an integer operation",
                    NULL},
    .fields = {{"at", FUZZ_POSITION, NULL}},
    .weight = 3,
    .propose = fuzz_propose_position,
    .applicable = applicable,
    .apply = apply,
};
