/* Integer expressions, scalar or vector. Operands are masked wherever a result could be undefined.
 */
#include "internal.h"

static gen_id small_constant(generator *g, const gen_type *type, uint32_t low, uint32_t high)
{
    return gen_integer_constant(g, type, low + gen_below(g, high - low + 1));
}

static gen_id shift(generator *g, const gen_type *type, gen_id value)
{
    uint32_t most = gen_scalar_of(type)->width - 1;
    gen_id amount = gen_chance(g, 60) ? small_constant(g, type, 0, gen_chance(g, 70) ? 4 : most)
                                      : gen_masked(g, type, gen_leaf(g, type), most);
    SpvOp op =
        GEN_PICK(g, SpvOpShiftLeftLogical, SpvOpShiftRightLogical, SpvOpShiftRightArithmetic);
    return GEN_OP(g, op, type, value, amount);
}

static gen_id divide(generator *g, const gen_type *type, gen_id value)
{
    gen_id divisor = small_constant(g, type, 1, 16);
    if (gen_chance(g, 30))
        divisor = GEN_OP(g, SpvOpIAdd, type, gen_masked(g, type, gen_leaf(g, type), 15), divisor);
    if (!gen_scalar_of(type)->is_signed)
        return GEN_OP(g, GEN_PICK(g, SpvOpUDiv, SpvOpUMod), type, value, divisor);
    if (gen_chance(g, 50))
        return GEN_OP(g, SpvOpSDiv, type, value, divisor);
    /* Vulkan leaves the remainder of a negative number undefined. */
    value = gen_masked(g, type, value, INT8_MAX);
    return GEN_OP(g, GEN_PICK(g, SpvOpSRem, SpvOpSMod), type, value, divisor);
}

static gen_id limit(generator *g, const gen_type *type, gen_id value)
{
    uint32_t roll = gen_below(g, 4);
    if (roll == 0)
        return GEN_GLSL(g, GEN_PICK(g, GLSLstd450SAbs, GLSLstd450SSign), type, value);
    if (roll == 1) {
        gen_id low = small_constant(g, type, 0, 8);
        gen_id high = small_constant(g, type, 100, 103);
        return GEN_GLSL(g, GEN_PICK(g, GLSLstd450UClamp, GLSLstd450SClamp), type, value, low, high);
    }
    gen_id other = gen_leaf(g, type);
    uint32_t op = GEN_PICK(g, GLSLstd450UMin, GLSLstd450UMax, GLSLstd450SMin, GLSLstd450SMax);
    return GEN_GLSL(g, op, type, value, other);
}

/* Vulkan has these for 32 bits only. */
static gen_id bit_operation(generator *g, const gen_type *type, gen_id value)
{
    gen_id offset = small_constant(g, g->uint_type, 0, 8);
    gen_id count = gen_uint(g, GEN_PICK(g, 1, 5, 8, 24));
    switch (gen_below(g, 4)) {
    case 0:
        return GEN_OP(g, GEN_PICK(g, SpvOpBitCount, SpvOpBitReverse), type, value);
    case 1:
        return GEN_GLSL(g, GEN_PICK(g, GLSLstd450FindILsb, GLSLstd450FindSMsb, GLSLstd450FindUMsb),
                        type, value);
    case 2:
        return GEN_OP(g, SpvOpBitFieldInsert, type, value, gen_leaf(g, type), offset, count);
    default:
        return GEN_OP(g, GEN_PICK(g, SpvOpBitFieldUExtract, SpvOpBitFieldSExtract), type, value,
                      offset, count);
    }
}

static SpvOp random_arithmetic(generator *g)
{
    return GEN_PICK(g, SpvOpIAdd, SpvOpIAdd, SpvOpISub, SpvOpISub, SpvOpIMul, SpvOpBitwiseXor,
                    SpvOpBitwiseXor, SpvOpBitwiseAnd, SpvOpBitwiseOr);
}

static gen_id in_either_order(generator *g, SpvOp op, const gen_type *type, gen_id a, gen_id b)
{
    return gen_chance(g, 50) ? GEN_OP(g, op, type, a, b) : GEN_OP(g, op, type, b, a);
}

/* What algebraic rules look for, and near misses that they must leave alone. */
static gen_id identity(generator *g, const gen_type *type, gen_id value)
{
    SpvOp op = random_arithmetic(g);
    SpvOp outer = gen_chance(g, 60) ? op : random_arithmetic(g);
    gen_id other;
    switch (gen_below(g, 6)) {
    case 0:
        return GEN_OP(g, op, type, value, value);
    case 1:
        value = GEN_OP(g, GEN_PICK(g, SpvOpNot, SpvOpSNegate), type, value);
        return GEN_OP(g, GEN_PICK(g, SpvOpNot, SpvOpSNegate), type, value);
    case 2:
        value = in_either_order(g, op, type, value, gen_random_constant(g, type, 0));
        return in_either_order(g, outer, type, value, gen_random_constant(g, type, 0));
    case 3:
        other = gen_leaf(g, type);
        return in_either_order(g, outer, type, in_either_order(g, op, type, value, other), other);
    case 4:
        other = gen_leaf(g, type);
        gen_id first = GEN_OP(g, op, type, value, other);
        return gen_chance(g, 50)
                   ? GEN_OP(g, SpvOpIAdd, type, first, GEN_OP(g, op, type, other, value))
                   : GEN_OP(g, SpvOpIMul, type, first, GEN_OP(g, op, type, value, other));
    default:
        other = gen_integer_constant(g, type, (uint64_t)gen_below(g, 4) - 1);
        return in_either_order(g, op, type, value, other);
    }
}

static gen_id from_other_type(generator *g, const gen_type *type, unsigned depth)
{
    const gen_type *scalar = gen_scalar_of(gen_random_number_type(g));
    uint32_t lanes = scalar->kind == GEN_INT ? type->width / scalar->width : 0;
    if ((lanes == 2 || lanes == 4) && gen_chance(g, 50)) {
        const gen_type *packed = gen_repeated_type(g, GEN_VECTOR, scalar, lanes);
        return GEN_OP(g, SpvOpBitcast, type, gen_value(g, packed, depth));
    }
    const gen_type *source = gen_shaped_like(g, type, scalar);
    if (scalar->kind == GEN_INT)
        return gen_convert_integer(g, source, type, gen_value(g, source, depth));
    const gen_type *whole = gen_shaped_like(g, type, g->int_type);
    gen_id real = gen_float(g, source, gen_exact_bits(source), depth + 1);
    return gen_convert_integer(g, whole, type, GEN_OP(g, SpvOpConvertFToS, whole, real));
}

gen_id gen_integer(generator *g, const gen_type *type, unsigned depth)
{
    if (gen_chance(g, 12))
        return from_other_type(g, type, depth - 1);
    gen_id value = gen_value(g, type, depth - 1);
    if (gen_has(g, GENERATOR_FOLDABLE) && gen_chance(g, 30))
        return identity(g, type, value);
    uint32_t roll = gen_below(g, 100);
    if (roll < 10)
        return shift(g, type, value);
    if (roll < 18)
        return divide(g, type, value);
    if (roll < 25)
        return limit(g, type, value);
    if (roll < 30)
        return GEN_OP(g, GEN_PICK(g, SpvOpNot, SpvOpSNegate), type, value);
    if (roll < 36 && gen_scalar_of(type)->width == 32)
        return bit_operation(g, type, value);
    if (roll < 41 && type == g->uint_type)
        return gen_read_input(g, value);
    gen_id other = gen_value(g, type, depth - 1);
    return GEN_OP(g, random_arithmetic(g), type, value, other);
}
