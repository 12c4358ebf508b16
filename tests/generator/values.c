/* Expressions of any type: leaves, composites and conditions, and the hash of a value. */
#include "internal.h"

gen_id gen_masked(generator *g, const gen_type *type, gen_id value, uint64_t mask)
{
    return GEN_OP(g, SpvOpBitwiseAnd, type, value, gen_integer_constant(g, type, mask));
}

gen_id gen_convert_integer(generator *g, const gen_type *from, const gen_type *to, gen_id value)
{
    if (from == to)
        return value;
    if (gen_scalar_of(from)->width == gen_scalar_of(to)->width)
        return GEN_OP(g, SpvOpBitcast, to, value);
    bool extends_sign = gen_scalar_of(from)->is_signed || gen_scalar_of(to)->is_signed;
    return GEN_OP(g, extends_sign ? SpvOpSConvert : SpvOpUConvert, to, value);
}

/* One to one in each argument, so that no difference is lost. */
gen_id gen_mix(generator *g, gen_id hash, gen_id value)
{
    gen_id scaled = GEN_OP(g, SpvOpIMul, g->uint_type, hash, gen_uint(g, 31));
    return GEN_OP(g, SpvOpIAdd, g->uint_type, scaled, value);
}

gen_id gen_digest(generator *g, const gen_type *type, gen_id value)
{
    if (type->kind == GEN_BOOL)
        return GEN_OP(g, SpvOpSelect, g->uint_type, value, gen_uint(g, 5), gen_uint(g, 2));
    if (type->kind == GEN_FLOAT)
        return gen_digest(g, g->int_type, GEN_OP(g, SpvOpConvertFToS, g->int_type, value));
    if (type->width == 64) {
        const gen_type *halves = gen_repeated_type(g, GEN_VECTOR, g->uint_type, 2);
        return gen_digest(g, halves, GEN_OP(g, SpvOpBitcast, halves, value));
    }
    if (type->kind == GEN_INT)
        return gen_convert_integer(g, type, g->uint_type, value);
    gen_id hash = 0;
    for (uint32_t i = 0; i < type->count; i++) {
        const gen_type *part = type->parts[i];
        gen_id digest = gen_digest(g, part, GEN_OP(g, SpvOpCompositeExtract, part, value, i));
        hash = hash ? gen_mix(g, hash, digest) : digest;
    }
    return hash;
}

static gen_id construct(generator *g, const gen_type *type, unsigned depth)
{
    uint32_t parts[GEN_MAX_PARTS] = {0};
    uint32_t count = 0;
    uint32_t filled = 0;
    if (type->kind == GEN_VECTOR && type->count > 2 && gen_chance(g, 30)) {
        parts[count++] = gen_value(g, gen_repeated_type(g, GEN_VECTOR, type->parts[0], 2), depth);
        filled = 2;
    }
    for (; filled < type->count; filled++)
        parts[count++] = gen_value(g, type->parts[filled], depth);
    return gen_op(g, SpvOpCompositeConstruct, type->id, parts, count);
}

static gen_id uint_source(generator *g)
{
    if (g->scope.counter && gen_chance(g, 50))
        return gen_counter(g);
    return gen_chance(g, 70) ? gen_invocation(g) : gen_read_input(g, gen_invocation(g));
}

gen_id gen_leaf(generator *g, const gen_type *type)
{
    if (g->only_constants || gen_chance(g, 20)) {
        if (!type->count && gen_has(g, GENERATOR_SPECIALIZATION) && gen_chance(g, 35))
            return gen_spec_value(g, type, 2);
        return gen_random_constant(g, type, GEN_STORED_FLOAT_BITS);
    }
    gen_part part;
    if (gen_chance(g, 80) && gen_find_part(g, type, &part))
        return gen_read(g, &part);
    if (type == g->uint_type)
        return uint_source(g);
    if (type->kind == GEN_INT)
        return gen_convert_integer(g, g->uint_type, type, gen_leaf(g, g->uint_type));
    if (type->kind == GEN_FLOAT)
        return gen_float(g, type, GEN_STORED_FLOAT_BITS - 1, 0);
    return type->kind == GEN_BOOL ? gen_condition(g, type, 1) : construct(g, type, 0);
}

static gen_id shuffle(generator *g, const gen_type *type, unsigned depth)
{
    const gen_type *source = gen_repeated_type(g, GEN_VECTOR, type->parts[0], 2 + gen_below(g, 3));
    uint32_t operands[2 + GEN_MAX_PARTS] = {gen_value(g, source, depth)};
    operands[1] = gen_chance(g, 50) ? operands[0] : gen_leaf(g, source);
    for (uint32_t i = 0; i < type->count; i++)
        operands[2 + i] = gen_below(g, 2 * source->count);
    return gen_op(g, SpvOpVectorShuffle, type->id, operands, 2 + type->count);
}

static gen_id insert(generator *g, const gen_type *type, unsigned depth)
{
    uint32_t index = gen_below(g, type->count);
    gen_id whole = gen_value(g, type, depth);
    gen_id part = gen_value(g, type->parts[index], depth);
    if (type->kind != GEN_VECTOR || gen_chance(g, 80))
        return GEN_OP(g, SpvOpCompositeInsert, type, part, whole, index);
    gen_id varying = gen_masked(g, g->uint_type, gen_leaf(g, g->uint_type), 1);
    return GEN_OP(g, SpvOpVectorInsertDynamic, type, whole, part, varying);
}

static gen_id extract(generator *g, const gen_type *type, unsigned depth)
{
    const gen_type *source = gen_repeated_type(g, GEN_VECTOR, type, 2 + gen_below(g, 3));
    gen_id vector = gen_value(g, source, depth);
    if (gen_chance(g, 80))
        return GEN_OP(g, SpvOpCompositeExtract, type, vector, gen_below(g, source->count));
    gen_id varying = gen_masked(g, g->uint_type, gen_leaf(g, g->uint_type), 1);
    return GEN_OP(g, SpvOpVectorExtractDynamic, type, vector, varying);
}

static gen_id choose(generator *g, const gen_type *type, unsigned depth)
{
    gen_id condition = gen_condition(g, gen_shaped_like(g, type, g->bool_type), depth);
    gen_id if_true = gen_value(g, type, depth);
    gen_id if_false = gen_leaf(g, type);
    return GEN_OP(g, SpvOpSelect, type, condition, if_true, if_false);
}

/* Moves values about without computing on them. */
static gen_id rearrange(generator *g, const gen_type *type, unsigned depth)
{
    uint32_t roll = gen_below(g, 100);
    if (roll < 5)
        return GEN_OP(g, SpvOpCopyObject, type, gen_value(g, type, depth));
    if (!type->count)
        return gen_has(g, GENERATOR_VECTORS) && roll < 65 ? extract(g, type, depth)
                                                          : choose(g, type, depth);
    if (type->kind == GEN_VECTOR && roll < 50)
        return roll < 38 ? shuffle(g, type, depth) : choose(g, type, depth);
    return roll % 2 ? insert(g, type, depth) : construct(g, type, 0);
}

gen_id gen_value(generator *g, const gen_type *type, unsigned depth)
{
    if (depth == 0 || gen_chance(g, 15))
        return gen_leaf(g, type);
    if (!g->only_constants && gen_has(g, GENERATOR_FOLDABLE) && gen_chance(g, 20)) {
        g->only_constants = true;
        gen_id value = gen_value(g, type, depth + 1);
        g->only_constants = false;
        return value;
    }
    gen_kind kind = gen_scalar_of(type)->kind;
    if (kind == GEN_ARRAY || kind == GEN_STRUCT || gen_chance(g, type->count ? 40 : 12))
        return rearrange(g, type, depth - 1);
    if (kind == GEN_FLOAT)
        return gen_float(g, type, GEN_STORED_FLOAT_BITS, depth);
    return kind == GEN_BOOL ? gen_condition(g, type, depth) : gen_integer(g, type, depth);
}

static gen_id compare(generator *g, const gen_type *type, unsigned depth)
{
    const gen_type *scalar = gen_scalar_of(gen_random_number_type(g));
    const gen_type *operand = gen_shaped_like(g, type, gen_chance(g, 50) ? g->uint_type : scalar);
    gen_id left = gen_value(g, operand, depth);
    bool with_itself = gen_has(g, GENERATOR_FOLDABLE) && gen_chance(g, 10);
    gen_id right = with_itself ? left : gen_leaf(g, operand);
    /* Each family's opcodes are consecutive. */
    bool of_floats = gen_scalar_of(operand)->kind == GEN_FLOAT;
    SpvOp first = of_floats ? SpvOpFOrdEqual : SpvOpIEqual;
    SpvOp last = of_floats ? SpvOpFUnordGreaterThanEqual : SpvOpSLessThanEqual;
    return GEN_OP(g, first + gen_below(g, last - first + 1), type, left, right);
}

static gen_id test_bits(generator *g, gen_id value, uint32_t mask)
{
    gen_id bits = gen_masked(g, g->uint_type, value, mask);
    return GEN_OP(g, SpvOpIEqual, g->bool_type, bits, gen_uint(g, gen_below(g, mask + 1) & mask));
}

gen_id gen_condition(generator *g, const gen_type *type, unsigned depth)
{
    depth -= depth > 0;
    uint32_t roll = gen_below(g, 100);
    if (roll < 6)
        return GEN_OP(g, SpvOpLogicalNot, type, gen_value(g, type, depth));
    if (roll < 18) {
        gen_id left = gen_value(g, type, depth);
        gen_id right = gen_leaf(g, type);
        SpvOp op =
            GEN_PICK(g, SpvOpLogicalAnd, SpvOpLogicalOr, SpvOpLogicalEqual, SpvOpLogicalNotEqual);
        return GEN_OP(g, op, type, left, right);
    }
    if (type->count || roll >= 65)
        return compare(g, type, depth);
    if (roll < 24 && gen_has(g, GENERATOR_VECTORS)) {
        gen_id lanes = compare(g, gen_repeated_type(g, GEN_VECTOR, type, 2), 0);
        return GEN_OP(g, GEN_PICK(g, SpvOpAny, SpvOpAll), type, lanes);
    }
    gen_id value = gen_value(g, g->uint_type, depth);
    return test_bits(g, value, GEN_PICK(g, 1, 2, 4));
}

gen_id gen_rare_condition(generator *g)
{
    gen_id hash = gen_read_hash(g);
    gen_id other = g->scope.counter && gen_chance(g, 50) ? gen_counter(g) : gen_invocation(g);
    gen_id varying = GEN_OP(g, SpvOpIAdd, g->uint_type, hash, other);
    gen_id rest = GEN_OP(g, SpvOpUMod, g->uint_type, varying, gen_uint(g, GEN_PICK(g, 7, 11, 13)));
    return GEN_OP(g, SpvOpIEqual, g->bool_type, rest, gen_uint(g, gen_below(g, 7)));
}

gen_id gen_uniform_value(generator *g)
{
    if (gen_has(g, GENERATOR_SPECIALIZATION) && gen_chance(g, 60))
        return gen_spec_value(g, g->uint_type, 1);
    if (g->scope.uniform && g->scope.counter)
        return gen_counter(g);
    gen_id constant = gen_uint(g, gen_below(g, 8));
    return gen_chance(g, 25) ? constant : gen_read_input(g, constant);
}
