/* Float expressions: scalars, vectors and matrices.
 *
 * Each yields whole numbers below 2^bits in magnitude, and splits those bits between its operands.
 * So nothing rounds, however the driver fuses or reorders. Only the sign of a zero is open, and
 * the conversion to an integer hides it.
 */
#include "internal.h"

enum {
    LEAST_BITS = 2
};

uint32_t gen_exact_bits(const gen_type *type)
{
    return gen_scalar_of(type)->width == 16 ? 10 : 20;
}

static gen_id float_leaf(generator *g, const gen_type *type, uint32_t bits)
{
    if (bits >= GEN_STORED_FLOAT_BITS)
        return gen_leaf(g, type);
    if (gen_chance(g, 30))
        return gen_random_constant(g, type, bits);
    const gen_type *whole = gen_shaped_like(g, type, g->uint_type);
    gen_id small = gen_masked(g, whole, gen_leaf(g, whole), (1U << bits) - 1);
    return GEN_OP(g, GEN_PICK(g, SpvOpConvertUToF, SpvOpConvertSToF), type, small);
}

/* Room is left for a sum of four products. */
static gen_id product(generator *g, SpvOp op, const gen_type *type, const gen_type *left_type,
                      const gen_type *right_type, uint32_t bits, unsigned depth)
{
    gen_id left = gen_float(g, left_type, (bits - 2) / 2, depth);
    gen_id right = gen_float(g, right_type, (bits - 2) / 2, depth);
    return GEN_OP(g, op, type, left, right);
}

static const gen_type *matrix_type(generator *g, uint32_t rows, uint32_t columns)
{
    const gen_type *column = gen_repeated_type(g, GEN_VECTOR, g->float_type, rows);
    return gen_repeated_type(g, GEN_MATRIX, column, columns);
}

static gen_id matrix(generator *g, const gen_type *type, uint32_t bits, unsigned depth)
{
    const gen_type *column = type->parts[0];
    const gen_type *row = gen_repeated_type(g, GEN_VECTOR, g->float_type, type->count);
    switch (depth == 0 || bits < GEN_STORED_FLOAT_BITS ? 0 : gen_below(g, 5)) {
    case 1:
        return GEN_OP(g, SpvOpTranspose, type,
                      gen_float(g, matrix_type(g, row->count, column->count), bits, depth - 1));
    case 2:
        return product(g, SpvOpMatrixTimesScalar, type, type, g->float_type, bits, depth - 1);
    case 3:
        return product(g, SpvOpOuterProduct, type, column, row, bits, depth - 1);
    case 4:
        return product(g, SpvOpMatrixTimesMatrix, type, matrix_type(g, column->count, 2),
                       matrix_type(g, 2, row->count), bits, depth - 1);
    default:
        break;
    }
    if (bits >= GEN_STORED_FLOAT_BITS)
        return gen_leaf(g, type);
    uint32_t columns[GEN_MAX_PARTS] = {0};
    for (uint32_t i = 0; i < type->count; i++)
        columns[i] = float_leaf(g, column, bits);
    return gen_op(g, SpvOpCompositeConstruct, type->id, columns, type->count);
}

static gen_id linear_algebra(generator *g, const gen_type *type, uint32_t bits, unsigned depth)
{
    const gen_type *scalar = gen_scalar_of(type);
    const gen_type *vector = gen_repeated_type(g, GEN_VECTOR, scalar, 2 + gen_below(g, 2));
    if (!type->count)
        return product(g, SpvOpDot, type, vector, vector, bits, depth);
    if (scalar != g->float_type || gen_chance(g, 40))
        return product(g, SpvOpVectorTimesScalar, type, type, scalar, bits, depth);
    if (gen_chance(g, 50))
        return product(g, SpvOpMatrixTimesVector, type, matrix_type(g, type->count, vector->count),
                       vector, bits, depth);
    return product(g, SpvOpVectorTimesMatrix, type, vector,
                   matrix_type(g, vector->count, type->count), bits, depth);
}

static gen_id round_quarters(generator *g, const gen_type *type, gen_id value)
{
    gen_id quarters = gen_chance(g, 50)
                          ? GEN_OP(g, SpvOpFMul, type, value, gen_float_constant(g, type, 0.25))
                          : GEN_OP(g, SpvOpFDiv, type, value, gen_float_constant(g, type, 4));
    if (gen_chance(g, 20)) {
        gen_id fraction = GEN_GLSL(g, GLSLstd450Fract, type, quarters);
        return GEN_OP(g, SpvOpFMul, type, fraction, gen_float_constant(g, type, 4));
    }
    uint32_t op =
        GEN_PICK(g, GLSLstd450Floor, GLSLstd450Ceil, GLSLstd450Trunc, GLSLstd450RoundEven);
    return GEN_GLSL(g, op, type, quarters);
}

/* None of these makes a value larger. */
static gen_id reshape(generator *g, const gen_type *type, uint32_t bits, unsigned depth)
{
    gen_id value = gen_float(g, type, bits, depth);
    gen_id other;
    switch (gen_below(g, 7)) {
    case 0:
        return GEN_OP(g, SpvOpFNegate, type, value);
    case 1:
        return GEN_GLSL(g, GEN_PICK(g, GLSLstd450FAbs, GLSLstd450FSign), type, value);
    case 2:
        other = float_leaf(g, type, bits);
        return GEN_GLSL(g,
                        GEN_PICK(g, GLSLstd450FMin, GLSLstd450FMax, GLSLstd450NMin, GLSLstd450NMax,
                                 GLSLstd450Step),
                        type, value, other);
    case 3:
        return GEN_GLSL(g, GLSLstd450FClamp, type, value, gen_float_constant(g, type, -2),
                        gen_float_constant(g, type, 3));
    case 4:
        other = gen_float_constant(g, type, gen_chance(g, 50) ? 1 : -1);
        return GEN_OP(g, GEN_PICK(g, SpvOpFMul, SpvOpFDiv), type, value, other);
    case 5:
        other = gen_chance(g, 70) ? gen_float_constant(g, type, 0) : value;
        return GEN_OP(g, SpvOpFSub, type, other, value);
    default:
        return round_quarters(g, type, value);
    }
}

static gen_id arithmetic(generator *g, const gen_type *type, uint32_t bits, unsigned depth)
{
    bool multiplies = gen_chance(g, 40);
    uint32_t operand_bits = multiplies ? (bits - 1) / 2 : bits - 1;
    gen_id left = gen_float(g, type, operand_bits, depth);
    gen_id right = gen_float(g, type, operand_bits, depth);
    if (multiplies && gen_chance(g, 25))
        return GEN_GLSL(g, GLSLstd450Fma, type, left, right, float_leaf(g, type, bits - 1));
    SpvOp op = multiplies ? SpvOpFMul : GEN_PICK(g, SpvOpFAdd, SpvOpFSub);
    gen_id result = GEN_OP(g, op, type, left, right);
    if (gen_chance(g, 15))
        GEN_PUT(&g->decorations, SpvOpDecorate, result, SpvDecorationNoContraction);
    return result;
}

gen_id gen_float(generator *g, const gen_type *type, uint32_t bits, unsigned depth)
{
    if (type->kind == GEN_MATRIX)
        return matrix(g, type, bits, depth);
    if (depth == 0 || bits <= 2 * LEAST_BITS)
        return float_leaf(g, type, bits);
    uint32_t roll = gen_below(g, 100);
    if (roll < 20 && gen_has(g, GENERATOR_VECTORS) && bits >= GEN_STORED_FLOAT_BITS)
        return linear_algebra(g, type, bits, depth - 1);
    if (roll < 30 && gen_has(g, GENERATOR_WIDTHS)) {
        uint32_t width = gen_scalar_of(type)->width == 32 ? GEN_PICK(g, 16, 64) : 32;
        const gen_type *source =
            gen_shaped_like(g, type, gen_scalar_type(g, GEN_FLOAT, width, false));
        bits = bits < gen_exact_bits(source) ? bits : gen_exact_bits(source);
        return GEN_OP(g, SpvOpFConvert, type, gen_float(g, source, bits, depth - 1));
    }
    return roll < 60 ? reshape(g, type, bits, depth - 1) : arithmetic(g, type, bits, depth - 1);
}
