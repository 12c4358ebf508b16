/* Reads and writes: of variables and their parts in either form, and of the buffer. */
#include "internal.h"

gen_id gen_function_variable(generator *g, gen_id type)
{
    gen_id pointer_type = gen_pointer_type(g, SpvStorageClassFunction, type);
    gen_id variable = gen_new_id(g);
    GEN_PUT(&g->variables, SpvOpVariable, pointer_type, variable, SpvStorageClassFunction);
    gen_name(g, variable, "local");
    return variable;
}

void gen_add_local(generator *g, const gen_type *type, gen_id value, bool addressed)
{
    gen_variable *local = &g->locals[g->local_count++];
    *local =
        (gen_variable){.type = type, .storage = SpvStorageClassFunction, .addressed = addressed};
    if (addressed || !gen_in_ssa(g))
        local->pointer = gen_function_variable(g, type->id);
    gen_part whole = gen_whole(local);
    gen_write(g, &whole, value);
}

gen_part gen_whole(const gen_variable *variable)
{
    return (gen_part){.variable = variable, .type = variable->type};
}

static const gen_variable *random_variable(generator *g, bool for_writing)
{
    if (gen_chance(g, 12))
        return &g->privates[gen_below(g, GEN_PRIVATES)];
    uint32_t index = gen_below(g, g->local_count);
    while (for_writing && !g->locals[index].addressed && !(g->scope.writable >> index & 1))
        index--;
    return &g->locals[index];
}

static void descend(generator *g, gen_part *part)
{
    uint32_t index = gen_below(g, part->type->count);
    part->path[part->length++] = index;
    part->type = part->type->parts[index];
}

static void maybe_vary_index(generator *g, gen_part *part)
{
    const gen_type *type = part->variable->type;
    if (!part->length || type->kind != GEN_ARRAY || !part->variable->addressed || gen_chance(g, 40))
        return;
    gen_id index = g->scope.counter && gen_chance(g, 60) ? gen_counter(g) : gen_read_hash(g);
    part->first_index = gen_masked(g, g->uint_type, index, type->count - 1);
}

gen_part gen_random_part(generator *g, bool for_writing)
{
    gen_part part = gen_whole(random_variable(g, for_writing));
    while (part.type->count && gen_chance(g, 75))
        descend(g, &part);
    maybe_vary_index(g, &part);
    return part;
}

bool gen_find_part(generator *g, const gen_type *type, gen_part *part)
{
    for (int attempt = 0; attempt < 5 && g->local_count; attempt++) {
        *part = gen_whole(random_variable(g, false));
        while (part->type != type && part->type->count)
            descend(g, part);
        if (part->type == type) {
            maybe_vary_index(g, part);
            return true;
        }
    }
    return false;
}

gen_id gen_address(generator *g, const gen_part *part)
{
    if (!part->length)
        return part->variable->pointer;
    uint32_t operands[1 + GEN_MAX_PATH] = {part->variable->pointer};
    for (uint32_t i = 0; i < part->length; i++)
        operands[1 + i] = gen_integer_constant(g, g->int_type, part->path[i]);
    if (part->first_index)
        operands[1] = part->first_index;
    gen_id pointer_type = gen_pointer_type(g, part->variable->storage, part->type->id);
    return gen_op(g, SpvOpAccessChain, pointer_type, operands, 1 + part->length);
}

gen_id gen_read(generator *g, const gen_part *part)
{
    if (part->variable->pointer)
        return GEN_OP(g, SpvOpLoad, part->type, gen_address(g, part));
    gen_id value = g->state.values[part->variable - g->locals];
    if (!part->length)
        return value;
    size_t start = g->body.count;
    value = GEN_OP(g, SpvOpCompositeExtract, part->type, value);
    gen_extend(&g->body, start, part->path, part->length);
    return value;
}

void gen_write(generator *g, const gen_part *part, gen_id value)
{
    if (part->variable->pointer) {
        GEN_DO(g, SpvOpStore, gen_address(g, part), value);
        return;
    }
    gen_id *current = &g->state.values[part->variable - g->locals];
    if (part->length) {
        size_t start = g->body.count;
        value = GEN_OP(g, SpvOpCompositeInsert, part->variable->type, value, *current);
        gen_extend(&g->body, start, part->path, part->length);
    }
    *current = value;
}

gen_id gen_invocation(generator *g)
{
    if (g->invocation_value)
        return g->invocation_value;
    return GEN_OP(g, SpvOpLoad, g->uint_type, g->invocation);
}

gen_id gen_counter(generator *g)
{
    return gen_in_ssa(g) ? g->scope.counter : GEN_OP(g, SpvOpLoad, g->uint_type, g->scope.counter);
}

gen_id gen_buffer_pointer(generator *g, gen_id index)
{
    gen_id pointer_type = gen_pointer_type(g, SpvStorageClassStorageBuffer, g->uint_type->id);
    return gen_op(g, SpvOpAccessChain, pointer_type, GEN_LIST(g->buffer, gen_uint(g, 0), index));
}

gen_id gen_read_input(generator *g, gen_id any_index)
{
    gen_id index = gen_masked(g, g->uint_type, any_index, GEN_INPUT_WORDS - 1);
    index = GEN_OP(g, SpvOpIAdd, g->uint_type, index, gen_uint(g, GEN_INPUT_START));
    return GEN_OP(g, SpvOpLoad, g->uint_type, gen_buffer_pointer(g, index));
}

gen_id gen_output_pointer(generator *g, gen_id any_index)
{
    if (g->pixel) {
        gen_id pointer_type = gen_pointer_type(g, SpvStorageClassPrivate, g->uint_type->id);
        gen_id channel = gen_masked(g, g->uint_type, any_index, 3);
        return gen_op(g, SpvOpAccessChain, pointer_type, GEN_LIST(g->pixel, channel));
    }
    gen_id offset = gen_masked(g, g->uint_type, any_index, GEN_SLICE_WORDS - 1);
    gen_id invocation = gen_invocation(g);
    gen_id slice = GEN_OP(g, SpvOpIMul, g->uint_type, invocation, gen_uint(g, GEN_SLICE_WORDS));
    return gen_buffer_pointer(g, GEN_OP(g, SpvOpIAdd, g->uint_type, slice, offset));
}
