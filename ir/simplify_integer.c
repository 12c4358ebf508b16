/* Rules for integers. Their arithmetic wraps, so sums and products may be regrouped at will.
 * An operation that commutes already has its constant on the right. */
#include "ir/simplify_rules.h"

enum {
    KNOWN_BITS_DEPTH = 3
};

/* base * factor + offset, in each lane. */
typedef struct linear {
    const ir_inst *base;
    uint64_t factor[IR_MAX_LANES], offset[IR_MAX_LANES];
} linear;

static bool read_constant(const ir_subject *subject, const ir_inst *def, ir_lanes *lanes)
{
    return !def->block && ir_read_lanes(subject->module, def->result, lanes);
}

static ir_shape result_shape(const ir_subject *subject)
{
    return ir_shape_of(subject->module, subject->inst->type);
}

static linear plain(const ir_inst *def)
{
    return (linear){.base = def, .factor = {1, 1, 1, 1}};
}

static bool is_linear_op(uint32_t op)
{
    return op == SpvOpIAdd || op == SpvOpISub || op == SpvOpIMul || op == SpvOpSNegate ||
           op == SpvOpNot || op == SpvOpShiftLeftLogical;
}

/* An operation on one value and a constant; anything else is its own base. */
static linear as_linear(const ir_subject *subject, const ir_inst *def)
{
    if (!is_linear_op(def->op))
        return plain(def);
    linear form = plain(ir_part(subject, def, 0));
    ir_lanes constant = {0};
    bool negates = def->count == 1;
    if (!negates && !read_constant(subject, ir_part(subject, def, 1), &constant)) {
        negates = def->op == SpvOpISub;
        if (!negates || !read_constant(subject, form.base, &constant))
            return plain(def);
        form.base = ir_part(subject, def, 1);
    }
    uint32_t width = ir_shape_of(subject->module, def->type).width;
    for (uint32_t lane = 0; lane < IR_MAX_LANES; lane++) {
        uint64_t bits = constant.bits[lane];
        if (negates) {
            form.factor[lane] = UINT64_MAX;
            form.offset[lane] = def->op == SpvOpNot ? UINT64_MAX : bits;
        } else if (def->op == SpvOpIAdd || def->op == SpvOpISub) {
            form.offset[lane] = def->op == SpvOpIAdd ? bits : -bits;
        } else if (def->op == SpvOpIMul || bits < width) {
            form.factor[lane] = def->op == SpvOpIMul ? bits : UINT64_C(1) << bits;
        } else {
            return plain(def);
        }
    }
    return form;
}

static bool all_are(ir_shape shape, const uint64_t *lanes, uint64_t bits)
{
    for (uint32_t lane = 0; lane < shape.count; lane++) {
        if ((lanes[lane] ^ bits) & ir_width_mask(shape.width))
            return false;
    }
    return true;
}

static ir_id become_with_constant(const ir_subject *subject, SpvOp op, const ir_inst *value,
                                  const uint64_t *lanes)
{
    ir_id constant = ir_make_lanes(subject->folder, subject->inst->type, lanes);
    if (!constant)
        return 0;
    return op == SpvOpISub ? ir_become(subject, op, constant, value->result)
                           : ir_become(subject, op, value->result, constant);
}

/* Where the form needs no instruction. */
static ir_id become_trivial(const ir_subject *subject, const linear *form)
{
    ir_shape shape = result_shape(subject);
    if (shape.kind != IR_LANE_INT)
        return 0;
    if (all_are(shape, form->factor, 0))
        return ir_make_lanes(subject->folder, subject->inst->type, form->offset);
    bool is_base = all_are(shape, form->factor, 1) && all_are(shape, form->offset, 0);
    return is_base ? ir_become_value(subject, form->base) : 0;
}

/* Where it needs one at most. */
static ir_id become_linear(const ir_subject *subject, const linear *form)
{
    ir_shape shape = result_shape(subject);
    ir_id answer = become_trivial(subject, form);
    if (answer || shape.kind != IR_LANE_INT)
        return answer;
    if (all_are(shape, form->factor, 1))
        return become_with_constant(subject, SpvOpIAdd, form->base, form->offset);
    if (all_are(shape, form->factor, UINT64_MAX))
        return become_with_constant(subject, SpvOpISub, form->base, form->offset);
    if (all_are(shape, form->offset, 0))
        return become_with_constant(subject, SpvOpIMul, form->base, form->factor);
    return 0;
}

/* x * 1, (x + 1) + 2, -(3 - x), (x << 2) * 3 */
static ir_id merge_linear(const ir_subject *subject)
{
    if (subject->inst->count == 2 && subject->left->block && subject->right->block)
        return 0;
    linear outer = as_linear(subject, subject->inst);
    if (outer.base == subject->inst)
        return 0;
    ir_id answer = become_trivial(subject, &outer);
    if (answer || !is_linear_op(outer.base->op) || !ir_may_absorb(subject, outer.base))
        return answer;
    linear inner = as_linear(subject, outer.base);
    if (inner.base == outer.base)
        return 0;
    for (uint32_t lane = 0; lane < IR_MAX_LANES; lane++) {
        inner.offset[lane] = inner.offset[lane] * outer.factor[lane] + outer.offset[lane];
        inner.factor[lane] *= outer.factor[lane];
    }
    return become_linear(subject, &inner);
}

/* x * 3 + x, (x + 5) - (x + 2) */
static ir_id add_like_terms(const ir_subject *subject)
{
    linear left = as_linear(subject, subject->left);
    linear right = as_linear(subject, subject->right);
    if (left.base == subject->right)
        right = plain(subject->right);
    else if (right.base == subject->left)
        left = plain(subject->left);
    if (left.base != right.base)
        return 0;
    uint64_t sign = subject->inst->op == SpvOpIAdd ? 1 : UINT64_MAX;
    for (uint32_t lane = 0; lane < IR_MAX_LANES; lane++) {
        left.factor[lane] += sign * right.factor[lane];
        left.offset[lane] += sign * right.offset[lane];
    }
    return become_linear(subject, &left);
}

/* If `pair` is the binary `op` and one operand is `known`, the other. */
static const ir_inst *partner(const ir_subject *subject, const ir_inst *pair, SpvOp op,
                              const ir_inst *known)
{
    if (pair->op != op)
        return NULL;
    if (ir_part(subject, pair, 0) == known)
        return ir_part(subject, pair, 1);
    return ir_part(subject, pair, 1) == known ? ir_part(subject, pair, 0) : NULL;
}

/* a + (b - a), a + -b */
static ir_id cancel_in_sum(const ir_subject *subject, const ir_inst *first, const ir_inst *second)
{
    if (second->op == SpvOpISub && ir_part(subject, second, 1) == first)
        return ir_become_value(subject, ir_part(subject, second, 0));
    if (second->op == SpvOpSNegate)
        return ir_become(subject, SpvOpISub, first->result, ir_part(subject, second, 0)->result);
    return 0;
}

static ir_id cancel_in_difference(const ir_subject *subject)
{
    const ir_inst *left = subject->left;
    const ir_inst *right = subject->right;
    const ir_inst *rest = partner(subject, left, SpvOpIAdd, right);
    if (right->op == SpvOpISub && ir_part(subject, right, 0) == left)
        rest = ir_part(subject, right, 1);
    if (rest)
        return ir_become_value(subject, rest);
    rest = partner(subject, right, SpvOpIAdd, left);
    if (left->op == SpvOpISub && ir_part(subject, left, 0) == right)
        rest = ir_part(subject, left, 1);
    if (rest)
        return ir_become(subject, SpvOpSNegate, rest->result);
    if (right->op == SpvOpSNegate)
        return ir_become(subject, SpvOpIAdd, left->result, ir_part(subject, right, 0)->result);
    return 0;
}

ir_id ir_simplify_sum(const ir_subject *subject)
{
    const ir_inst *left = subject->left;
    const ir_inst *right = subject->right;
    ir_id answer = merge_linear(subject);
    if (answer || subject->inst->count != 2)
        return answer;
    if (left == right)
        return subject->inst->op == SpvOpISub ? ir_become_splat(subject, 0) : 0;
    if ((!is_linear_op(left->op) && !is_linear_op(right->op)) || !ir_may_absorb(subject, left))
        return 0;
    answer = add_like_terms(subject);
    if (answer || subject->inst->op == SpvOpISub)
        return answer ? answer : cancel_in_difference(subject);
    answer = cancel_in_sum(subject, left, right);
    return answer ? answer : cancel_in_sum(subject, right, left);
}

ir_id ir_simplify_product(const ir_subject *subject)
{
    const ir_inst *left = subject->left;
    const ir_inst *right = subject->right;
    if (left->op == SpvOpSNegate && right->op == SpvOpSNegate && ir_may_absorb(subject, left))
        return ir_become(subject, SpvOpIMul, ir_part(subject, left, 0)->result,
                         ir_part(subject, right, 0)->result);
    return merge_linear(subject);
}

/* The bits that a scalar may have set. A shift or a division that is undefined may set any. */
// NOLINTNEXTLINE(misc-no-recursion): KNOWN_BITS_DEPTH deep
static uint64_t possible_bits(const ir_subject *subject, const ir_inst *def, uint32_t depth)
{
    ir_module *module = subject->module;
    uint64_t bits = UINT64_MAX;
    if (!def->block)
        return ir_scalar_bits(module, def->result, &bits) ? bits : UINT64_MAX;
    if (depth == KNOWN_BITS_DEPTH)
        return UINT64_MAX;
    switch (def->op) {
    case SpvOpBitwiseAnd:
        return possible_bits(subject, ir_part(subject, def, 0), depth + 1) &
               possible_bits(subject, ir_part(subject, def, 1), depth + 1);
    case SpvOpBitwiseOr:
    case SpvOpBitwiseXor:
    case SpvOpSelect:
        return possible_bits(subject, ir_part(subject, def, def->count - 2U), depth + 1) |
               possible_bits(subject, ir_part(subject, def, def->count - 1U), depth + 1);
    case SpvOpShiftLeftLogical:
    case SpvOpShiftRightLogical: {
        uint32_t width = ir_shape_of(module, def->type).width;
        if (!ir_scalar_bits(module, ir_arg(module, def, 1), &bits) || bits >= width)
            return UINT64_MAX;
        uint64_t base = possible_bits(subject, ir_part(subject, def, 0), depth + 1);
        return def->op == SpvOpShiftLeftLogical ? base << bits
                                                : (base & ir_width_mask(width)) >> bits;
    }
    case SpvOpUMod:
        if (!ir_scalar_bits(module, ir_arg(module, def, 1), &bits) || bits < 2)
            return UINT64_MAX;
        return UINT64_MAX >> __builtin_clzll(bits - 1);
    default:
        return UINT64_MAX;
    }
}

static uint64_t possible_left_bits(const ir_subject *subject, uint32_t width)
{
    return possible_bits(subject, subject->left, 0) & ir_width_mask(width);
}

/* Whether the subject is (x op inner) op outer, with two constants. */
static bool repeats_op(const ir_subject *subject, ir_lanes *inner, ir_lanes *outer)
{
    const ir_inst *left = subject->left;
    return left->op == subject->inst->op && read_constant(subject, subject->right, outer) &&
           read_constant(subject, ir_part(subject, left, 1), inner) && ir_may_absorb(subject, left);
}

ir_id ir_simplify_quotient(const ir_subject *subject)
{
    SpvOp op = (SpvOp)subject->inst->op;
    bool divides = op == SpvOpUDiv || op == SpvOpSDiv;
    if (subject->right->block)
        return 0;
    if (ir_is_splat(subject->module, subject->right, 1))
        return divides ? ir_become_value(subject, subject->left) : ir_become_splat(subject, 0);
    ir_shape shape = result_shape(subject);
    uint64_t divisor = 0;
    if (op == SpvOpUMod && ir_scalar_bits(subject->module, subject->right->result, &divisor) &&
        possible_left_bits(subject, shape.width) < divisor)
        return ir_become_value(subject, subject->left);
    ir_lanes inner;
    ir_lanes outer;
    if (!divides || !shape.kind || !repeats_op(subject, &inner, &outer))
        return 0;
    uint64_t limit = ir_width_mask(shape.width - (op == SpvOpSDiv));
    for (uint32_t lane = 0; lane < shape.count; lane++) {
        if (!inner.bits[lane] || !outer.bits[lane] || inner.bits[lane] > limit / outer.bits[lane])
            return 0;
        outer.bits[lane] *= inner.bits[lane];
    }
    return become_with_constant(subject, op, ir_part(subject, subject->left, 0), outer.bits);
}

/* (x >> 1) >> 2 */
static ir_id merge_shifts(const ir_subject *subject)
{
    SpvOp op = (SpvOp)subject->inst->op;
    ir_shape shape = result_shape(subject);
    ir_lanes inner;
    ir_lanes outer;
    if (!repeats_op(subject, &inner, &outer))
        return 0;
    for (uint32_t lane = 0; lane < shape.count; lane++) {
        if (inner.bits[lane] >= shape.width || outer.bits[lane] >= shape.width)
            return 0;
        outer.bits[lane] += inner.bits[lane];
        if (outer.bits[lane] >= shape.width && op != SpvOpShiftRightArithmetic)
            return 0;
        if (outer.bits[lane] >= shape.width)
            outer.bits[lane] = shape.width - 1U;
    }
    return become_with_constant(subject, op, ir_part(subject, subject->left, 0), outer.bits);
}

ir_id ir_simplify_shift(const ir_subject *subject)
{
    ir_module *module = subject->module;
    if (ir_is_splat(module, subject->right, 0) || ir_is_splat(module, subject->left, 0))
        return ir_become_value(subject, subject->left);
    if (subject->right->block)
        return 0;
    if (!(possible_bits(subject, subject->inst, 0) & ir_width_mask(result_shape(subject).width)))
        return ir_become_splat(subject, 0);
    ir_id answer = merge_shifts(subject);
    return answer ? answer : merge_linear(subject);
}

static bool is_and(uint32_t op)
{
    return op == SpvOpBitwiseAnd || op == SpvOpLogicalAnd;
}

static SpvOp dual_of(uint32_t op)
{
    if (op == SpvOpLogicalAnd || op == SpvOpLogicalOr)
        return op == SpvOpLogicalAnd ? SpvOpLogicalOr : SpvOpLogicalAnd;
    return op == SpvOpBitwiseAnd ? SpvOpBitwiseOr : SpvOpBitwiseAnd;
}

/* a & ~a, a ^ (a ^ b), a & (a & b), a & (a | b) */
static ir_id absorb(const ir_subject *subject, const ir_inst *first, const ir_inst *second)
{
    SpvOp op = (SpvOp)subject->inst->op;
    if ((second->op == SpvOpNot || second->op == SpvOpLogicalNot) &&
        ir_part(subject, second, 0) == first)
        return ir_become_splat(subject, is_and(op) ? 0 : UINT64_MAX);
    const ir_inst *rest = partner(subject, second, op, first);
    if (rest)
        return ir_become_value(subject, op == SpvOpBitwiseXor ? rest : second);
    if (op != SpvOpBitwiseXor && partner(subject, second, dual_of(op), first))
        return ir_become_value(subject, first);
    return 0;
}

/* A mask that keeps all or none of what its operand can be, or that hides one half of an or. */
static ir_id apply_mask(const ir_subject *subject, uint64_t mask)
{
    const ir_inst *left = subject->left;
    uint64_t possible = possible_left_bits(subject, result_shape(subject).width);
    if (!(possible & mask))
        return ir_become_splat(subject, 0);
    if (!(possible & ~mask))
        return ir_become_value(subject, left);
    if (left->op != SpvOpBitwiseOr && left->op != SpvOpBitwiseXor)
        return 0;
    for (uint32_t side = 0; side < 2; side++) {
        if (!(possible_bits(subject, ir_part(subject, left, side), 1) & mask))
            return ir_become(subject, SpvOpBitwiseAnd, ir_part(subject, left, !side)->result,
                             subject->right->result);
    }
    return 0;
}

static ir_id bitwise_with_constant(const ir_subject *subject)
{
    ir_module *module = subject->module;
    SpvOp op = (SpvOp)subject->inst->op;
    if (ir_is_splat(module, subject->right, is_and(op) ? UINT64_MAX : 0))
        return ir_become_value(subject, subject->left);
    if (op != SpvOpBitwiseXor && ir_is_splat(module, subject->right, is_and(op) ? 0 : UINT64_MAX))
        return ir_become_splat(subject, is_and(op) ? 0 : UINT64_MAX);
    uint64_t mask = 0;
    ir_id answer = 0;
    if (op == SpvOpBitwiseAnd && ir_scalar_bits(module, subject->right->result, &mask) &&
        ir_may_absorb(subject, subject->left))
        answer = apply_mask(subject, mask);
    ir_lanes inner;
    ir_lanes outer;
    if (answer || !repeats_op(subject, &inner, &outer))
        return answer;
    ir_id merged = ir_fold(subject->folder, op, subject->inst->type,
                           IR_OPERANDS(ir_arg(module, subject->left, 1), subject->right->result));
    return merged ? ir_become(subject, op, ir_arg(module, subject->left, 0), merged) : 0;
}

/* Booleans too, as integers of one bit. */
ir_id ir_simplify_bitwise(const ir_subject *subject)
{
    const ir_inst *left = subject->left;
    const ir_inst *right = subject->right;
    if (left == right)
        return subject->inst->op == SpvOpBitwiseXor ? ir_become_splat(subject, 0)
                                                    : ir_become_value(subject, left);
    if (ir_is_fixed_constant(right))
        return bitwise_with_constant(subject);
    ir_id answer = absorb(subject, left, right);
    return answer ? answer : absorb(subject, right, left);
}

/* The opcodes run >, >=, <, <=, each unsigned and then signed. */
static ir_id compare_with_limit(const ir_subject *subject, uint32_t width)
{
    uint32_t position = subject->inst->op - SpvOpUGreaterThan;
    bool is_signed = position & 1;
    bool or_equal = position & 2;
    bool less = position & 4;
    uint64_t least = is_signed ? ir_sign_bit(width) : 0;
    uint64_t bound = 0;
    if (less == or_equal ? ir_is_splat(subject->module, subject->right, least - 1)
                         : ir_is_splat(subject->module, subject->right, least))
        return ir_become_splat(subject, or_equal);
    if (ir_scalar_bits(subject->module, subject->right->result, &bound) &&
        (!is_signed || bound < least) && possible_left_bits(subject, width) < bound)
        return ir_become_splat(subject, less);
    return 0;
}

/* x + 1 == 5 */
static ir_id solve_equality(const ir_subject *subject, ir_lanes *wanted)
{
    const ir_inst *left = subject->left;
    if (wanted->shape.count == 1 && (wanted->bits[0] & ~possible_bits(subject, left, 0)))
        return ir_become_splat(subject, subject->inst->op == SpvOpINotEqual);
    linear form = as_linear(subject, left);
    if (form.base == left || !ir_is_used_once(subject, left) || !ir_may_absorb(subject, left) ||
        !(all_are(wanted->shape, form.factor, 1) ||
          all_are(wanted->shape, form.factor, UINT64_MAX)))
        return 0;
    for (uint32_t lane = 0; lane < IR_MAX_LANES; lane++)
        wanted->bits[lane] = (wanted->bits[lane] - form.offset[lane]) * form.factor[lane];
    ir_id solution = ir_make_lanes(subject->folder, subject->right->type, wanted->bits);
    return solution ? ir_become(subject, (SpvOp)subject->inst->op, form.base->result, solution) : 0;
}

ir_id ir_simplify_comparison(const ir_subject *subject)
{
    uint32_t op = subject->inst->op;
    bool orders = op >= SpvOpUGreaterThan;
    if (subject->left == subject->right)
        return ir_become_splat(subject,
                               orders ? (op - SpvOpUGreaterThan) / 2 % 2 : op == SpvOpIEqual);
    if (orders && ir_is_fixed_constant(subject->left) && !ir_is_fixed_constant(subject->right))
        return ir_become(subject, (SpvOp)(((op - SpvOpUGreaterThan) ^ 4) + SpvOpUGreaterThan),
                         subject->right->result, subject->left->result);
    ir_lanes constant;
    if (!read_constant(subject, subject->right, &constant))
        return 0;
    return orders ? compare_with_limit(subject, constant.shape.width)
                  : solve_equality(subject, &constant);
}
