/* Simplifies one instruction: folds it, or hands it to the rules for its opcode.
 *
 * A rule looks a bounded way back along the operands, and needs no use lists. It gives exactly the
 * value that the instruction had, and leaves no more instructions alive than there were.
 */
#include "ir/simplify_rules.h"

#include "ir/annotations.h"

static bool is_already(const ir_subject *subject, SpvOp op, const uint32_t *operands,
                       uint32_t count)
{
    const ir_inst *inst = subject->inst;
    if (inst->op != op || inst->count != count)
        return false;
    for (uint32_t index = 0; index < count; index++) {
        uint32_t word = inst->operands[index];
        if (operands[index] !=
            (ir_operand_is_id(inst, index) ? ir_resolve(subject->module, word) : word))
            return false;
    }
    return true;
}

ir_id ir_become_list(const ir_subject *subject, SpvOp op, const uint32_t *operands, uint32_t count)
{
    ir_module *module = subject->module;
    ir_inst *inst = subject->inst;
    if (is_already(subject, op, operands, count))
        return 0;
    ir_for_each_annotation(annotation, module, inst->result) {
        const ir_inst *decoration = annotation->inst;
        if (decoration->op == SpvOpDecorate &&
            (decoration->operands[1] == SpvDecorationNoSignedWrap ||
             decoration->operands[1] == SpvDecorationNoUnsignedWrap))
            ir_remove(module, annotation->inst);
    }
    ir_rewrite(module, inst, op, operands, count);
    return inst->result;
}

ir_id ir_become_value(const ir_subject *subject, const ir_inst *value)
{
    if (value->type == subject->inst->type)
        return value->result;
    ir_shape from = ir_shape_of(subject->module, value->type);
    ir_shape to = ir_shape_of(subject->module, subject->inst->type);
    if (from.kind != IR_LANE_INT || to.kind != IR_LANE_INT || from.width != to.width ||
        from.count != to.count || ir_value_kind_of(subject->module, to.scalar) != IR_VALUE_PLAIN)
        return 0;
    return ir_become(subject, SpvOpBitcast, value->result);
}

bool ir_may_absorb(const ir_subject *subject, const ir_inst *inner)
{
    ir_module *module = subject->module;
    ir_id id = subject->inst->result;
    if (!ir_has_decoration(module, id, SpvDecorationRelaxedPrecision))
        return true;
    /* A merged integer constant may outgrow 16 bits. */
    return ir_shape_of(module, inner->type).kind != IR_LANE_INT &&
           ir_has_decoration(module, inner->result, SpvDecorationRelaxedPrecision);
}

bool ir_is_splat(ir_module *module, const ir_inst *def, uint64_t bits)
{
    ir_lanes lanes;
    if (def->block || !ir_read_lanes(module, def->result, &lanes))
        return false;
    for (uint32_t lane = 0; lane < lanes.shape.count; lane++) {
        if (lanes.bits[lane] != (bits & ir_width_mask(lanes.shape.width)))
            return false;
    }
    return true;
}

const ir_inst *ir_repeated_scalar(ir_module *module, const ir_inst *def)
{
    if (def->op != SpvOpCompositeConstruct || def->count < 2 ||
        def->count != ir_shape_of(module, def->type).count)
        return NULL;
    for (uint32_t index = 1; index < def->count; index++) {
        if (ir_arg(module, def, index) != ir_arg(module, def, 0))
            return NULL;
    }
    return ir_arg_def(module, def, 0);
}

/* 0 unless every id operand is a constant or undefined. */
static ir_id fold_operands(const ir_subject *subject)
{
    ir_module *module = subject->module;
    const ir_inst *inst = subject->inst;
    bool is_settled = true;
    ir_for_each_id_operand(index, inst) {
        const ir_inst *def = ir_arg_def(module, inst, index);
        if (def->block)
            return 0;
        is_settled &= def->result == inst->operands[index];
    }
    if (is_settled)
        return ir_fold_inst(subject->folder, inst, inst->operands);
    uint32_t *operands = ir_scratch(module, uint32_t, inst->count);
    for (uint32_t index = 0; index < inst->count; index++) {
        bool is_id = ir_operand_is_id(inst, index);
        operands[index] = is_id ? ir_arg(module, inst, index) : inst->operands[index];
    }
    return ir_fold_inst(subject->folder, inst, operands);
}

/* So that value numbering sees one form: a constant goes last, else the lower id first. */
static ir_id order_operands(const ir_subject *subject)
{
    const ir_inst *left = subject->left;
    const ir_inst *right = subject->right;
    bool swaps = ir_is_fixed_constant(left) != ir_is_fixed_constant(right)
                     ? ir_is_fixed_constant(left)
                     : left->result > right->result;
    if (!swaps)
        return 0;
    ir_rewrite(subject->module, subject->inst, (SpvOp)subject->inst->op,
               IR_OPERANDS(right->result, left->result));
    return subject->inst->result;
}

static ir_rule *const rules[SpvOpNot + 1] = {
    [SpvOpExtInst] = ir_simplify_glsl,
    [SpvOpAccessChain] = ir_simplify_chain,
    [SpvOpInBoundsAccessChain] = ir_simplify_chain,
    [SpvOpVectorExtractDynamic] = ir_simplify_dynamic,
    [SpvOpVectorInsertDynamic] = ir_simplify_dynamic,
    [SpvOpVectorShuffle] = ir_simplify_vector,
    [SpvOpCompositeConstruct] = ir_simplify_construct,
    [SpvOpCompositeExtract] = ir_simplify_extract,
    [SpvOpCompositeInsert] = ir_simplify_insert,
    [SpvOpCopyObject] = ir_simplify_copy,
    [SpvOpTranspose] = ir_simplify_copy,
    [SpvOpUConvert] = ir_simplify_resize,
    [SpvOpSConvert] = ir_simplify_resize,
    [SpvOpFConvert] = ir_simplify_resize,
    [SpvOpBitcast] = ir_simplify_bitcast,
    [SpvOpSNegate] = ir_simplify_sum,
    [SpvOpFNegate] = ir_simplify_float,
    [SpvOpIAdd] = ir_simplify_sum,
    [SpvOpFAdd] = ir_simplify_float,
    [SpvOpISub] = ir_simplify_sum,
    [SpvOpFSub] = ir_simplify_float,
    [SpvOpIMul] = ir_simplify_product,
    [SpvOpFMul] = ir_simplify_float,
    [SpvOpUDiv] = ir_simplify_quotient,
    [SpvOpSDiv] = ir_simplify_quotient,
    [SpvOpFDiv] = ir_simplify_float,
    [SpvOpUMod] = ir_simplify_quotient,
    [SpvOpSRem] = ir_simplify_quotient,
    [SpvOpSMod] = ir_simplify_quotient,
    [SpvOpVectorTimesScalar] = ir_simplify_float,
    [SpvOpMatrixTimesScalar] = ir_simplify_float,
    [SpvOpLogicalEqual] = ir_simplify_equivalence,
    [SpvOpLogicalNotEqual] = ir_simplify_equivalence,
    [SpvOpLogicalOr] = ir_simplify_bitwise,
    [SpvOpLogicalAnd] = ir_simplify_bitwise,
    [SpvOpLogicalNot] = ir_simplify_negation,
    [SpvOpSelect] = ir_simplify_select,
    [SpvOpIEqual] = ir_simplify_comparison,
    [SpvOpINotEqual] = ir_simplify_comparison,
    [SpvOpUGreaterThan] = ir_simplify_comparison,
    [SpvOpSGreaterThan] = ir_simplify_comparison,
    [SpvOpUGreaterThanEqual] = ir_simplify_comparison,
    [SpvOpSGreaterThanEqual] = ir_simplify_comparison,
    [SpvOpULessThan] = ir_simplify_comparison,
    [SpvOpSLessThan] = ir_simplify_comparison,
    [SpvOpULessThanEqual] = ir_simplify_comparison,
    [SpvOpSLessThanEqual] = ir_simplify_comparison,
    [SpvOpShiftRightLogical] = ir_simplify_shift,
    [SpvOpShiftRightArithmetic] = ir_simplify_shift,
    [SpvOpShiftLeftLogical] = ir_simplify_shift,
    [SpvOpBitwiseOr] = ir_simplify_bitwise,
    [SpvOpBitwiseXor] = ir_simplify_bitwise,
    [SpvOpBitwiseAnd] = ir_simplify_bitwise,
    [SpvOpNot] = ir_simplify_sum,
};

static ir_rule *rule_for(uint32_t op)
{
    if (op <= SpvOpNot)
        return rules[op];
    return op == SpvOpCopyLogical ? ir_simplify_copy : NULL;
}

ir_id ir_simplify(ir_folder *folder, ir_inst *inst)
{
    if (!ir_has_trait(inst, IR_PURE | IR_GUARDED | IR_EXTENDED) || !ir_operand_is_id(inst, 0))
        return 0;
    ir_module *module = folder->module;
    ir_subject subject = {folder, module, inst, ir_arg_def(module, inst, 0), NULL};
    subject.right = ir_operand_is_id(inst, 1) ? ir_arg_def(module, inst, 1) : subject.left;

    ir_id answer = 0;
    if (!subject.left->block && !subject.right->block && !ir_has_trait(inst, IR_CHAIN))
        answer = fold_operands(&subject);
    else if (subject.left->op == SpvOpSelect || subject.right->op == SpvOpSelect)
        answer = ir_simplify_over_select(&subject);
    else if (subject.left->op == SpvOpBitcast || subject.right->op == SpvOpBitcast)
        answer = ir_simplify_signedness(&subject);
    if (!answer && ir_has_trait(inst, IR_COMMUTES))
        answer = order_operands(&subject);
    ir_rule *rule = rule_for(inst->op);
    if (!answer && rule)
        answer = rule(&subject);
    /* Only an ill-typed module makes a rule answer with another type. */
    return answer && ir_type_of(module, answer) == inst->type ? answer : 0;
}
