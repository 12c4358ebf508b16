/* Types, each described once so that they compare by address. */
#include "internal.h"

#include <stdlib.h>
#include <string.h>

static gen_id declare(generator *g, const gen_type *type)
{
    uint32_t parts[GEN_MAX_PARTS] = {0};
    for (uint32_t i = 0; i < type->count; i++)
        parts[i] = type->parts[i]->id;
    switch (type->kind) {
    case GEN_VOID:
        return gen_global(g, SpvOpTypeVoid, 0, NULL, 0);
    case GEN_BOOL:
        return gen_global(g, SpvOpTypeBool, 0, NULL, 0);
    case GEN_INT:
        return GEN_GLOBAL(g, SpvOpTypeInt, 0, type->width, type->is_signed);
    case GEN_FLOAT:
        return GEN_GLOBAL(g, SpvOpTypeFloat, 0, type->width);
    case GEN_VECTOR:
        return GEN_GLOBAL(g, SpvOpTypeVector, 0, parts[0], type->count);
    case GEN_MATRIX:
        return GEN_GLOBAL(g, SpvOpTypeMatrix, 0, parts[0], type->count);
    case GEN_ARRAY:
        return GEN_GLOBAL(g, SpvOpTypeArray, 0, parts[0], gen_uint(g, type->count));
    default:
        return gen_global(g, SpvOpTypeStruct, 0, parts, type->count);
    }
}

static const gen_type *intern(generator *g, gen_type type)
{
    type.id = declare(g, &type);
    for (size_t i = 0; i < g->type_count; i++) {
        if (g->types[i].id == type.id)
            return &g->types[i];
    }
    if (g->type_count == GEN_MAX_TYPES)
        abort();
    g->types[g->type_count] = type;
    return &g->types[g->type_count++];
}

const gen_type *gen_scalar_type(generator *g, gen_kind kind, uint32_t width, bool is_signed)
{
    return intern(g, (gen_type){.kind = kind, .width = width, .is_signed = is_signed});
}

const gen_type *gen_repeated_type(generator *g, gen_kind kind, const gen_type *part, uint32_t count)
{
    return intern(g, (gen_type){.kind = kind, .count = count, .parts = {part, part, part, part}});
}

const gen_type *gen_scalar_of(const gen_type *type)
{
    while (type->kind == GEN_VECTOR || type->kind == GEN_MATRIX)
        type = type->parts[0];
    return type;
}

const gen_type *gen_shaped_like(generator *g, const gen_type *like, const gen_type *scalar)
{
    return like->count ? gen_repeated_type(g, GEN_VECTOR, scalar, like->count) : scalar;
}

const gen_type *gen_random_integer_type(generator *g)
{
    uint32_t width = gen_has(g, GENERATOR_WIDTHS) ? GEN_PICK(g, 8, 16, 32, 64) : 32;
    return gen_scalar_type(g, GEN_INT, width, gen_chance(g, 40));
}

const gen_type *gen_random_number_type(generator *g)
{
    const gen_type *scalar = gen_random_integer_type(g);
    if (gen_has(g, GENERATOR_FLOATS) && gen_chance(g, 50))
        scalar = gen_scalar_type(g, GEN_FLOAT, scalar->width == 8 ? 32 : scalar->width, false);
    if (gen_has(g, GENERATOR_VECTORS) && gen_chance(g, 50))
        return gen_repeated_type(g, GEN_VECTOR, scalar, 2 + gen_below(g, 3));
    return scalar;
}

static const gen_type *random_struct(generator *g)
{
    const gen_type *pair = gen_repeated_type(g, GEN_ARRAY, g->uint_type, 2);
    const gen_type *second = gen_has(g, GENERATOR_FLOATS) ? g->float_type : g->int_type;
    if (gen_has(g, GENERATOR_VECTORS) && gen_chance(g, 50))
        second = gen_repeated_type(g, GEN_VECTOR, second, 2);
    gen_type type = {.kind = GEN_STRUCT, .parts = {g->uint_type, second, pair}};
    type.count = 2 + gen_below(g, 2);
    return intern(g, type);
}

/* Arrays are 2 or 4 long, so that a mask makes any index safe. */
const gen_type *gen_random_type(generator *g)
{
    uint32_t roll = gen_below(g, 100);
    if (roll < 18)
        return gen_repeated_type(g, GEN_ARRAY, g->uint_type, GEN_PICK(g, 2, 4));
    if (roll < 30)
        return random_struct(g);
    if (roll < 33)
        return gen_repeated_type(g, GEN_ARRAY, random_struct(g), 2);
    if (roll < 38)
        return g->bool_type;
    if (roll < 48 && gen_has(g, GENERATOR_FLOATS | GENERATOR_VECTORS)) {
        const gen_type *column = gen_repeated_type(g, GEN_VECTOR, g->float_type, GEN_PICK(g, 2, 3));
        return gen_repeated_type(g, GEN_MATRIX, column, 2);
    }
    return gen_random_number_type(g);
}

gen_id gen_pointer_type(generator *g, SpvStorageClass storage, gen_id pointee)
{
    return GEN_GLOBAL(g, SpvOpTypePointer, 0, storage, pointee);
}
