/* Rules for booleans and selects. LogicalAnd and LogicalOr share the bitwise operations' rules. */
#include "ir/simplify_rules.h"

#include "ir/annotations.h"

enum {
    SCALAR_CONDITION_VERSION = 0x10400 /* from which one boolean may select among vectors */
};

/* An ordered comparison's opposite is an unordered one, so that NaNs give the same answer. */
static const uint16_t opposites[][2] = {
    {SpvOpLogicalEqual, SpvOpLogicalNotEqual},
    {SpvOpIEqual, SpvOpINotEqual},
    {SpvOpULessThan, SpvOpUGreaterThanEqual},
    {SpvOpSLessThan, SpvOpSGreaterThanEqual},
    {SpvOpUGreaterThan, SpvOpULessThanEqual},
    {SpvOpSGreaterThan, SpvOpSLessThanEqual},
    {SpvOpFOrdEqual, SpvOpFUnordNotEqual},
    {SpvOpFOrdNotEqual, SpvOpFUnordEqual},
    {SpvOpFOrdLessThan, SpvOpFUnordGreaterThanEqual},
    {SpvOpFOrdGreaterThan, SpvOpFUnordLessThanEqual},
    {SpvOpFOrdLessThanEqual, SpvOpFUnordGreaterThan},
    {SpvOpFOrdGreaterThanEqual, SpvOpFUnordLessThan},
};

ir_id ir_simplify_negation(const ir_subject *subject)
{
    ir_module *module = subject->module;
    const ir_inst *inner = subject->left;
    if (inner->op == SpvOpLogicalNot)
        return ir_arg(module, inner, 0);
    /* Decorations tell how the comparison treats NaNs and precision. */
    if (!ir_is_used_once(subject, inner) || ir_is_decorated(module, inner->result) ||
        !ir_may_absorb(subject, inner))
        return 0;
    for (size_t row = 0; row < sizeof opposites / sizeof *opposites; row++) {
        for (size_t side = 0; side < 2; side++) {
            if (opposites[row][side] == inner->op)
                return ir_become(subject, (SpvOp)opposites[row][!side], ir_arg(module, inner, 0),
                                 ir_arg(module, inner, 1));
        }
    }
    return 0;
}

ir_id ir_simplify_equivalence(const ir_subject *subject)
{
    bool tests_equal = subject->inst->op == SpvOpLogicalEqual;
    if (subject->left == subject->right)
        return ir_become_splat(subject, tests_equal);
    if (ir_is_splat(subject->module, subject->right, tests_equal))
        return subject->left->result;
    if (ir_is_splat(subject->module, subject->right, !tests_equal))
        return ir_become(subject, SpvOpLogicalNot, subject->left->result);
    return 0;
}

static ir_id select_by_constant(const ir_subject *subject, const ir_lanes *condition,
                                const ir_inst *if_true, const ir_inst *if_false)
{
    uint32_t count = condition->shape.count;
    uint32_t operands[2 + IR_MAX_LANES] = {if_true->result, if_false->result};
    if (count == 1)
        return operands[!condition->bits[0]];
    for (uint32_t lane = 0; lane < count; lane++)
        operands[2 + lane] = condition->bits[lane] ? lane : count + lane;
    return ir_become_list(subject, SpvOpVectorShuffle, operands, 2 + count);
}

/* Where the result has the condition's type. */
static ir_id select_booleans(const ir_subject *subject, const ir_inst *if_true,
                             const ir_inst *if_false)
{
    ir_module *module = subject->module;
    const ir_inst *condition = subject->left;
    if (if_true == condition || ir_is_splat(module, if_true, true))
        return ir_become(subject, SpvOpLogicalOr, condition->result, if_false->result);
    if (if_false == condition || ir_is_splat(module, if_false, false))
        return ir_become(subject, SpvOpLogicalAnd, condition->result, if_true->result);
    if (ir_is_splat(module, if_true, false) && ir_is_splat(module, if_false, true))
        return ir_become(subject, SpvOpLogicalNot, condition->result);
    return 0;
}

/* An arm that selects by the same condition has already been decided. */
static ir_id decided_arm(const ir_subject *subject, const ir_inst *arm, uint32_t index)
{
    bool repeats = arm->op == SpvOpSelect && ir_part(subject, arm, 0) == subject->left;
    return (repeats ? ir_part(subject, arm, index) : arm)->result;
}

ir_id ir_simplify_select(const ir_subject *subject)
{
    ir_module *module = subject->module;
    const ir_inst *condition = subject->left;
    const ir_inst *if_true = subject->right;
    const ir_inst *if_false = ir_part(subject, subject->inst, 2);
    ir_lanes lanes;
    if (if_true == if_false || if_false->op == SpvOpUndef)
        return if_true->result;
    if (if_true->op == SpvOpUndef)
        return if_false->result;
    if (ir_read_lanes(module, condition->result, &lanes))
        return select_by_constant(subject, &lanes, if_true, if_false);
    ir_id answer = 0;
    if (condition->type == subject->inst->type)
        answer = select_booleans(subject, if_true, if_false);
    if (answer)
        return answer;
    if (condition->op == SpvOpLogicalNot)
        return ir_become(subject, SpvOpSelect, ir_arg(module, condition, 0), if_false->result,
                         if_true->result);
    const ir_inst *scalar = ir_repeated_scalar(module, condition);
    if (scalar && module->spirv_version >= SCALAR_CONDITION_VERSION)
        condition = scalar;
    return ir_become(subject, SpvOpSelect, condition->result, decided_arm(subject, if_true, 1),
                     decided_arm(subject, if_false, 2));
}

static bool works_by_lane(uint32_t op)
{
    return (op >= SpvOpConvertFToU && op <= SpvOpFConvert) ||
           (op >= SpvOpBitcast && op <= SpvOpFMod) || (op >= SpvOpIEqual && op <= SpvOpNot);
}

/* (c ? 1 : 0) + 2 is c ? 3 : 2. Compilers keep booleans in integers, and test them so. */
ir_id ir_simplify_over_select(const ir_subject *subject)
{
    ir_module *module = subject->module;
    const ir_inst *inst = subject->inst;
    uint32_t side = subject->left->op != SpvOpSelect;
    const ir_inst *select = side ? subject->right : subject->left;
    const ir_inst *other = side ? subject->left : subject->right;
    if (!works_by_lane(inst->op) || (inst->count == 2 && !ir_is_fixed_constant(other)) ||
        !ir_is_fixed_constant(ir_part(subject, select, 1)) ||
        !ir_is_fixed_constant(ir_part(subject, select, 2)) || ir_is_decorated(module, inst->result))
        return 0;
    ir_shape shape = ir_shape_of(module, inst->type);
    if (shape.count != ir_shape_of(module, select->type).count ||
        (shape.kind != IR_LANE_BOOL && !ir_is_used_once(subject, select)))
        return 0;
    ir_id arms[2];
    for (uint32_t arm = 0; arm < 2; arm++) {
        ir_id operands[2] = {other->result, other->result};
        operands[side] = ir_arg(module, select, 1 + arm);
        arms[arm] = ir_fold_inst(subject->folder, inst, operands);
        if (!arms[arm])
            return 0;
    }
    return ir_become(subject, SpvOpSelect, ir_arg(module, select, 0), arms[0], arms[1]);
}
