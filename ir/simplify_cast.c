/* Rules for bitcasts and changes of width. */
#include "ir/simplify_rules.h"

#include "ir/annotations.h"

/* The opcode says how it reads its integers, and their types may have either signedness. */
static bool gives_any_signedness(uint32_t op)
{
    return op == SpvOpSNegate || op == SpvOpIAdd || op == SpvOpISub || op == SpvOpIMul ||
           (op >= SpvOpShiftRightLogical && op <= SpvOpNot);
}

static bool takes_any_signedness(uint32_t op)
{
    return gives_any_signedness(op) || op == SpvOpConvertSToF || op == SpvOpConvertUToF ||
           (op >= SpvOpIEqual && op <= SpvOpSLessThanEqual);
}

static bool changes_only_signedness(const ir_subject *subject, const ir_inst *cast)
{
    if (cast->op != SpvOpBitcast)
        return false;
    ir_shape from = ir_shape_of(subject->module, ir_part(subject, cast, 0)->type);
    ir_shape to = ir_shape_of(subject->module, cast->type);
    return from.kind == IR_LANE_INT && to.kind == IR_LANE_INT && from.width == to.width;
}

/* Under RelaxedPrecision the type's signedness says how a value is cut short. */
static bool is_relaxed(const ir_subject *subject, const ir_inst *def)
{
    return ir_has_decoration(subject->module, def->result, SpvDecorationRelaxedPrecision);
}

ir_id ir_simplify_signedness(const ir_subject *subject)
{
    ir_inst *inst = subject->inst;
    if (!takes_any_signedness(inst->op) || is_relaxed(subject, inst))
        return 0;
    for (uint32_t index = 0; index < inst->count; index++) {
        const ir_inst *cast = ir_part(subject, inst, index);
        if (changes_only_signedness(subject, cast)) {
            ir_set_arg(subject->module, inst, index, ir_arg(subject->module, cast, 0));
            return inst->result;
        }
    }
    return 0;
}

ir_id ir_simplify_bitcast(const ir_subject *subject)
{
    ir_module *module = subject->module;
    const ir_inst *inst = subject->inst;
    const ir_inst *inner = subject->left;
    if (inner->type == inst->type)
        return inner->result;
    if (is_relaxed(subject, inst))
        return 0;
    /* Not every pair of types has a bitcast where pointers are among them. */
    if (inner->op == SpvOpBitcast && ir_shape_of(module, inst->type).kind &&
        ir_shape_of(module, ir_part(subject, inner, 0)->type).kind)
        return ir_become(subject, SpvOpBitcast, ir_arg(module, inner, 0));
    if (gives_any_signedness(inner->op) && inner->block == inst->block &&
        ir_is_used_once(subject, inner) && changes_only_signedness(subject, inst) &&
        !ir_is_decorated(module, inner->result))
        return ir_become_list(subject, (SpvOp)inner->op, inner->operands, inner->count);
    return 0;
}

/* Two changes of width in a row. A widening loses nothing, and a narrowing of integers keeps the
 * low bits whatever its opcode. */
ir_id ir_simplify_resize(const ir_subject *subject)
{
    ir_module *module = subject->module;
    const ir_inst *inst = subject->inst;
    const ir_inst *inner = subject->left;
    if (inner->op < SpvOpUConvert || inner->op > SpvOpFConvert || is_relaxed(subject, inst))
        return 0;
    const ir_inst *source = ir_part(subject, inner, 0);
    ir_shape first = ir_shape_of(module, source->type);
    ir_shape middle = ir_shape_of(module, inner->type);
    ir_shape last = ir_shape_of(module, inst->type);
    if (!first.kind || !middle.kind || !last.kind)
        return 0;
    bool widened = middle.width > first.width;
    if (inst->op == SpvOpFConvert) {
        bool flushes = ir_controls(subject->folder, first.width)->flushes_denormals ||
                       ir_controls(subject->folder, middle.width)->flushes_denormals;
        return widened && !flushes && source->type == inst->type ? source->result : 0;
    }
    if (widened && last.width == first.width)
        return ir_become_value(subject, source);
    bool narrows = last.width < first.width && last.width < middle.width;
    if (narrows || (widened && inner->op == inst->op))
        return ir_become(subject, (SpvOp)inst->op, source->result);
    return 0;
}
