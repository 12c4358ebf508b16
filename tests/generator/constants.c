/* Constants, and specialization constants with the values that a test gives them. */
#include "internal.h"

#include <string.h>

typedef struct literal {
    uint32_t words[2];
    size_t count;
} literal;

static literal encode(const gen_type *type, uint64_t bits)
{
    if (type->width < 32) {
        uint64_t mask = (1U << type->width) - 1;
        bool negative = type->is_signed && (bits >> (type->width - 1) & 1);
        bits = negative ? bits | ~mask : bits & mask;
    }
    return (literal){{(uint32_t)bits, (uint32_t)(bits >> 32)}, type->width == 64 ? 2 : 1};
}

/* The value must be zero, or normal and exact in that width. */
static uint64_t float_bits_of(uint32_t width, double value)
{
    uint64_t wide;
    memcpy(&wide, &value, sizeof wide);
    if (width == 64 || value == 0)
        return wide;
    uint32_t fraction_bits = width == 32 ? 23 : 10;
    uint64_t bias = width == 32 ? 127 : 15;
    uint64_t exponent = (wide >> 52 & 0x7ff) + bias - 1023;
    uint64_t fraction = (wide & ((1ULL << 52) - 1)) >> (52 - fraction_bits);
    return (wide >> 63) << (width - 1) | exponent << fraction_bits | fraction;
}

gen_id gen_integer_constant(generator *g, const gen_type *type, uint64_t value)
{
    if (type->kind == GEN_BOOL)
        return gen_global(g, value ? SpvOpConstantTrue : SpvOpConstantFalse, type->id, NULL, 0);
    if (type->count) {
        gen_id part = gen_integer_constant(g, type->parts[0], value);
        uint32_t parts[GEN_MAX_PARTS] = {part, part, part, part};
        return gen_global(g, SpvOpConstantComposite, type->id, parts, type->count);
    }
    literal encoded = encode(type, value);
    return gen_global(g, SpvOpConstant, type->id, encoded.words, encoded.count);
}

gen_id gen_uint(generator *g, uint32_t value)
{
    return GEN_GLOBAL(g, SpvOpConstant, g->uint_type->id, value);
}

gen_id gen_float_constant(generator *g, const gen_type *type, double value)
{
    return gen_integer_constant(g, type, float_bits_of(gen_scalar_of(type)->width, value));
}

/* Mostly small, as in real shaders, and else at the edges of the type's range. */
static uint64_t random_bits(generator *g, const gen_type *type, uint32_t float_bits)
{
    if (type->kind == GEN_BOOL)
        return gen_below(g, 2);
    if (type->kind == GEN_FLOAT) {
        uint32_t most = (1U << (float_bits < 5 ? float_bits : 5)) - 1;
        return float_bits_of(type->width, (double)gen_below(g, 2 * most + 1) - most);
    }
    uint64_t sign = 1ULL << (type->width - 1);
    switch (gen_below(g, 12)) {
    case 0:
        return sign - gen_below(g, 2);
    case 1:
        return -(uint64_t)gen_below(g, 5);
    case 2:
        return 0x9e3779b97f4a7c15 * (1 + gen_below(g, 32));
    default:
        return gen_below(g, 32);
    }
}

gen_id gen_random_constant(generator *g, const gen_type *type, uint32_t float_bits)
{
    if (!type->count)
        return gen_integer_constant(g, type, random_bits(g, type, float_bits));
    if (gen_chance(g, 10))
        return gen_global(g, SpvOpConstantNull, type->id, NULL, 0);
    uint32_t parts[GEN_MAX_PARTS] = {0};
    for (uint32_t i = 0; i < type->count; i++)
        parts[i] = gen_random_constant(g, type->parts[i], float_bits);
    return gen_global(g, SpvOpConstantComposite, type->id, parts, type->count);
}

static gen_id declare_spec(generator *g, uint32_t spec_id, const gen_type *type, uint64_t fallback,
                           uint64_t value)
{
    gen_id id = g->spec_ids[spec_id] = gen_new_id(g);
    if (type->kind == GEN_BOOL) {
        GEN_PUT(&g->globals, fallback ? SpvOpSpecConstantTrue : SpvOpSpecConstantFalse, type->id,
                id);
    } else {
        literal encoded = encode(type, fallback);
        size_t start = g->globals.count;
        GEN_PUT(&g->globals, SpvOpSpecConstant, type->id, id);
        gen_extend(&g->globals, start, encoded.words, encoded.count);
    }
    GEN_PUT(&g->decorations, SpvOpDecorate, id, SpvDecorationSpecId, spec_id);

    /* Some keep their defaults. */
    if (spec_id == GEN_SPEC_PART || gen_chance(g, 85)) {
        uint32_t width = type->kind == GEN_BOOL ? 32 : type->width;
        g->program.constants[g->program.constant_count++] = (generator_constant){
            .bits = value & (UINT64_MAX >> (64 - width)), .id = spec_id, .size = width / 8};
    }
    return id;
}

gen_id gen_spec_bounded(generator *g, gen_spec_role role, uint32_t low, uint32_t high)
{
    if (g->spec_ids[role])
        return g->spec_ids[role];
    return declare_spec(g, role, g->uint_type, high, low + gen_below(g, high - low + 1));
}

/* One for each scalar type, and a second uint. */
static gen_id spec_scalar(generator *g, const gen_type *type)
{
    uint32_t variety = type->kind == GEN_FLOAT ? 2 : type->is_signed;
    uint32_t index = 0;
    if (type->kind != GEN_BOOL)
        index = 2 + 3 * (uint32_t)__builtin_ctz(type->width / 8) + variety;
    if (type == g->uint_type && gen_chance(g, 50))
        index = 1;
    uint32_t spec_id = GEN_SPEC_ROLE_COUNT + index;
    if (g->spec_ids[spec_id])
        return g->spec_ids[spec_id];
    uint64_t fallback = random_bits(g, type, GEN_STORED_FLOAT_BITS);
    uint64_t value =
        type->kind == GEN_BOOL ? !fallback : random_bits(g, type, GEN_STORED_FLOAT_BITS);
    return declare_spec(g, spec_id, type, fallback, value);
}

#define SPEC_OP(g, type, ...) GEN_GLOBAL(g, SpvOpSpecConstantOp, (type)->id, __VA_ARGS__)

static gen_id spec_condition(generator *g, unsigned depth)
{
    const gen_type *operand = gen_chance(g, 70) ? g->uint_type : g->bool_type;
    gen_id left = gen_spec_value(g, operand, depth);
    gen_id right = gen_spec_value(g, operand, depth);
    if (operand == g->uint_type)
        return SPEC_OP(g, g->bool_type,
                       GEN_PICK(g, SpvOpIEqual, SpvOpINotEqual, SpvOpULessThan, SpvOpSLessThan,
                                SpvOpUGreaterThan, SpvOpSGreaterThan, SpvOpULessThanEqual,
                                SpvOpSLessThanEqual, SpvOpUGreaterThanEqual,
                                SpvOpSGreaterThanEqual),
                       left, right);
    if (gen_chance(g, 25))
        return SPEC_OP(g, operand, SpvOpLogicalNot, left);
    return SPEC_OP(
        g, operand,
        GEN_PICK(g, SpvOpLogicalAnd, SpvOpLogicalOr, SpvOpLogicalEqual, SpvOpLogicalNotEqual), left,
        right);
}

static gen_id spec_through_vector(generator *g, const gen_type *type, gen_id first, gen_id second)
{
    const gen_type *pair = gen_repeated_type(g, GEN_VECTOR, type, 2);
    gen_id vector = GEN_GLOBAL(g, SpvOpSpecConstantComposite, pair->id, first, second);
    gen_id other = gen_random_constant(g, pair, 0);
    if (gen_chance(g, 50))
        other = SPEC_OP(g, pair, SpvOpCompositeInsert, first, other, 1);
    if (gen_chance(g, 50))
        vector = SPEC_OP(g, pair, SpvOpIAdd, vector, other);
    vector = SPEC_OP(g, pair, SpvOpVectorShuffle, vector, other, gen_below(g, 4), 1);
    return SPEC_OP(g, type, SpvOpCompositeExtract, vector, gen_below(g, 2));
}

static gen_id spec_integer(generator *g, const gen_type *type, unsigned depth)
{
    gen_id left = gen_spec_value(g, type, depth);
    gen_id right = gen_spec_value(g, type, depth);
    gen_id small = gen_integer_constant(g, type, 1 + gen_below(g, 7));
    switch (gen_below(g, 8)) {
    case 0:
        return SPEC_OP(g, type, GEN_PICK(g, SpvOpNot, SpvOpSNegate), left);
    case 1:
        return SPEC_OP(g, type,
                       GEN_PICK(g, SpvOpShiftLeftLogical, SpvOpShiftRightLogical,
                                SpvOpShiftRightArithmetic, SpvOpSDiv),
                       left, small);
    case 2:
        if (!type->is_signed)
            return SPEC_OP(g, type, GEN_PICK(g, SpvOpUDiv, SpvOpUMod), left, small);
        left = SPEC_OP(g, type, SpvOpBitwiseAnd, left, gen_integer_constant(g, type, INT8_MAX));
        return SPEC_OP(g, type, GEN_PICK(g, SpvOpSRem, SpvOpSMod), left, small);
    case 3:
        return SPEC_OP(g, type, SpvOpSelect, gen_spec_value(g, g->bool_type, depth), left, right);
    case 4:
        return spec_through_vector(g, type, left, right);
    default:
        return SPEC_OP(g, type,
                       GEN_PICK(g, SpvOpIAdd, SpvOpISub, SpvOpIMul, SpvOpBitwiseAnd, SpvOpBitwiseOr,
                                SpvOpBitwiseXor),
                       left, right);
    }
}

gen_id gen_spec_value(generator *g, const gen_type *type, unsigned depth)
{
    if (depth == 0 || type->kind == GEN_FLOAT || gen_chance(g, 30))
        return spec_scalar(g, type);
    if (type->kind == GEN_BOOL)
        return spec_condition(g, depth - 1);
    const gen_type *other = gen_random_integer_type(g);
    if (other->width != type->width && gen_chance(g, 30))
        return SPEC_OP(g, type, SpvOpSConvert, gen_spec_value(g, other, depth - 1));
    return spec_integer(g, type, depth - 1);
}
