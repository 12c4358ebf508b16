/* Rules for floats, and for GLSL.std.450. Each gives the same number for every input, zeros and
 * infinities included, and a NaN for a NaN.
 *
 * So x + 0, x * 0, x - x and x / x stay, and nothing is regrouped. An operation is dropped only if
 * it need not flush denormals, and is not what keeps two others from being fused.
 */
#include "ir/simplify_rules.h"

#include "ir/annotations.h"
#include "ir/effects.h"

#include <spirv/unified1/GLSL.std.450.h>

static bool may_vanish(const ir_subject *subject, uint32_t width)
{
    return !ir_controls(subject->folder, width)->flushes_denormals &&
           !ir_has_decoration(subject->module, subject->inst->result, SpvDecorationNoContraction);
}

/* x * 1, x / 1, x + -0, x - 0 */
static bool is_neutral(const ir_subject *subject, const ir_inst *constant)
{
    if (!ir_is_fixed_constant(constant))
        return false;
    ir_shape shape = ir_shape_of(subject->module, constant->type);
    if (shape.kind != IR_LANE_FLOAT)
        return false;
    uint64_t neutral = ir_one_bits(shape.width);
    if (subject->inst->op == SpvOpFAdd || subject->inst->op == SpvOpFSub)
        neutral = subject->inst->op == SpvOpFAdd ? ir_sign_bit(shape.width) : 0;
    return ir_is_splat(subject->module, constant, neutral) && may_vanish(subject, shape.width);
}

/* The x of -x, if the subject may use it. */
static const ir_inst *negated(const ir_subject *subject, const ir_inst *def)
{
    return def->op == SpvOpFNegate && ir_may_absorb(subject, def) ? ir_part(subject, def, 0) : NULL;
}

/* The id of the opposite value, where that takes no instruction. */
static ir_id opposite(const ir_subject *subject, const ir_inst *def)
{
    if (ir_is_fixed_constant(def))
        return ir_fold(subject->folder, SpvOpFNegate, def->type, &def->result, 1);
    const ir_inst *value = negated(subject, def);
    return value ? value->result : 0;
}

static bool is_product(uint32_t op)
{
    return op == SpvOpFMul || op == SpvOpFDiv || op == SpvOpVectorTimesScalar;
}

/* -(-x), -(x * 2) */
static ir_id simplify_negation(const ir_subject *subject)
{
    ir_module *module = subject->module;
    const ir_inst *inner = subject->left;
    if (inner->op == SpvOpFNegate)
        return may_vanish(subject, ir_shape_of(module, inner->type).width)
                   ? ir_arg(module, inner, 0)
                   : 0;
    if (!is_product(inner->op) || !ir_is_used_once(subject, inner) ||
        inner->block != subject->inst->block ||
        !ir_same_decorations(module, inner->result, subject->inst->result))
        return 0;
    for (uint32_t side = 0; side < 2; side++) {
        ir_id operands[2] = {ir_arg(module, inner, 0), ir_arg(module, inner, 1)};
        operands[side] = opposite(subject, ir_part(subject, inner, side));
        if (operands[side])
            return ir_become_list(subject, (SpvOp)inner->op, operands, 2);
    }
    return 0;
}

/* a + -b, a - -b */
static ir_id simplify_sum(const ir_subject *subject)
{
    bool adds = subject->inst->op == SpvOpFAdd;
    const ir_inst *value = negated(subject, subject->right);
    if (value)
        return ir_become(subject, adds ? SpvOpFSub : SpvOpFAdd, subject->left->result,
                         value->result);
    value = adds ? negated(subject, subject->left) : NULL;
    return value ? ir_become(subject, SpvOpFSub, subject->right->result, value->result) : 0;
}

/* -a * -b, -a * 2, v * vec3(s) */
static ir_id simplify_product(const ir_subject *subject)
{
    const ir_inst *sides[2] = {subject->left, subject->right};
    for (uint32_t side = 0; side < 2; side++) {
        const ir_inst *value = negated(subject, sides[side]);
        ir_id operands[2];
        operands[!side] = value ? opposite(subject, sides[!side]) : 0;
        if (operands[!side]) {
            operands[side] = value->result;
            return ir_become_list(subject, (SpvOp)subject->inst->op, operands, 2);
        }
        const ir_inst *scalar = subject->inst->op == SpvOpFMul
                                    ? ir_repeated_scalar(subject->module, sides[side])
                                    : NULL;
        if (scalar)
            return ir_become(subject, SpvOpVectorTimesScalar, sides[!side]->result, scalar->result);
    }
    return 0;
}

ir_id ir_simplify_float(const ir_subject *subject)
{
    uint32_t op = subject->inst->op;
    if (op == SpvOpFNegate)
        return simplify_negation(subject);
    if (is_neutral(subject, subject->right))
        return subject->left->result;
    if ((op == SpvOpFAdd || op == SpvOpFMul) && is_neutral(subject, subject->left))
        return subject->right->result;
    if (op == SpvOpFAdd || op == SpvOpFSub)
        return simplify_sum(subject);
    return is_product(op) ? simplify_product(subject) : 0;
}

static bool rounds(uint32_t number)
{
    return number == GLSLstd450Round || number == GLSLstd450RoundEven ||
           number == GLSLstd450Trunc || number == GLSLstd450Floor || number == GLSLstd450Ceil;
}

/* Whether two calls have the same arguments after the first. */
static bool has_same_bounds(ir_module *module, const ir_inst *outer, const ir_inst *inner)
{
    for (uint32_t index = 3; index < outer->count; index++) {
        if (ir_arg(module, outer, index) != ir_arg(module, inner, index))
            return false;
    }
    return true;
}

/* abs(-x), abs(abs(x)), floor(ceil(x)), min(x, x), clamp(clamp(x, a, b), a, b) */
ir_id ir_simplify_glsl(const ir_subject *subject)
{
    ir_module *module = subject->module;
    const ir_inst *inst = subject->inst;
    uint32_t number = inst->operands[1];
    bool is_absolute = number == GLSLstd450FAbs || number == GLSLstd450SAbs;
    bool is_extreme = number >= GLSLstd450FMin && number <= GLSLstd450SMax;
    bool is_clamp = number >= GLSLstd450FClamp && number <= GLSLstd450SClamp;
    if (!(is_absolute || is_extreme || is_clamp || rounds(number)) ||
        ir_ext_set(module, inst) != IR_SET_GLSL)
        return 0;
    const ir_inst *arg = ir_part(subject, inst, 2);
    if (number == GLSLstd450FAbs && negated(subject, arg))
        return ir_become(subject, SpvOpExtInst, subject->left->result, number,
                         ir_arg(module, arg, 0));
    if (is_extreme && arg == ir_part(subject, inst, 3))
        return may_vanish(subject, ir_shape_of(module, inst->type).width) ? arg->result : 0;
    if (ir_ext_set(module, arg) != IR_SET_GLSL)
        return 0;
    bool repeats = rounds(number)
                       ? rounds(arg->operands[1])
                       : arg->operands[1] == number && has_same_bounds(module, inst, arg);
    return repeats ? arg->result : 0;
}
