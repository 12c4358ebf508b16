/* Statements that stay within one block: assignments, copies, calls and writes to the output. */
#include "internal.h"

enum {
    MAX_CALL_STEPS = 300,  /* keeps run time small */
    MAX_CALL_INLINED = 40, /* keeps a driver's compile time linear */
    CALLEE_WINDOW = 6
};

gen_id gen_read_hash(generator *g)
{
    gen_part hash = gen_whole(&g->locals[GEN_HASH]);
    return gen_read(g, &hash);
}

void gen_observe(generator *g, const gen_type *type, gen_id value)
{
    gen_part hash = gen_whole(&g->locals[GEN_HASH]);
    gen_id digest = gen_digest(g, type, value);
    gen_write(g, &hash, gen_mix(g, gen_read(g, &hash), digest));
}

void gen_mix_into(generator *g, gen_id pointer, gen_id value)
{
    gen_id old = GEN_OP(g, SpvOpLoad, g->uint_type, pointer);
    GEN_DO(g, SpvOpStore, pointer, gen_mix(g, old, value));
}

void gen_trace(generator *g)
{
    gen_id pointer = gen_output_pointer(g, gen_uint(g, gen_below(g, GEN_SLICE_WORDS)));
    gen_mix_into(g, pointer, gen_read_hash(g));
}

/* Makes a value or an access chain here, for use wherever this block dominates. */
void gen_hold(generator *g)
{
    if (gen_chance(g, 50)) {
        gen_id hash = gen_read_hash(g);
        g->state.held_value = GEN_OP(g, SpvOpIAdd, g->uint_type, hash, gen_leaf(g, g->uint_type));
        return;
    }
    gen_part part = gen_random_part(g, true);
    if (part.type == g->uint_type && part.length && part.variable->addressed) {
        g->state.held_pointer = gen_address(g, &part);
        return;
    }
    gen_id index = g->scope.counter ? gen_counter(g) : gen_read_hash(g);
    g->state.held_pointer = gen_output_pointer(g, index);
}

void gen_use_held(generator *g)
{
    if (g->state.held_value)
        gen_observe(g, g->uint_type, g->state.held_value);
    if (g->state.held_pointer)
        gen_mix_into(g, g->state.held_pointer, gen_read_hash(g));
}

static void assign(generator *g)
{
    gen_part part = gen_random_part(g, true);
    gen_id value = gen_value(g, part.type, part.type->count ? 1 : 2);
    bool is_hash = part.variable == &g->locals[GEN_HASH];
    if (is_hash || (gen_scalar_of(part.type)->kind == GEN_INT && gen_chance(g, 70))) {
        gen_id old = gen_read(g, &part);
        SpvOp op = is_hash ? SpvOpIAdd : GEN_PICK(g, SpvOpIAdd, SpvOpISub, SpvOpBitwiseXor);
        value = GEN_OP(g, op, part.type, old, value);
    }
    gen_write(g, &part, value);
}

/* Copies a whole variable, then reads the copy while the original may have changed. */
static void copy_and_read(generator *g)
{
    gen_part source = gen_whole(&g->locals[g->local_count - 1 - gen_below(g, 2)]);
    gen_variable copy = {.type = source.type, .storage = SpvStorageClassFunction};
    copy.pointer = gen_function_variable(g, copy.type->id);
    if (gen_chance(g, 30) && source.variable->pointer)
        GEN_DO(g, SpvOpCopyMemory, copy.pointer, source.variable->pointer);
    else
        GEN_DO(g, SpvOpStore, copy.pointer, gen_read(g, &source));
    if (gen_chance(g, 50))
        assign(g);

    gen_part part = gen_whole(&copy);
    if (copy.type->kind == GEN_ARRAY) {
        part.first_index = gen_masked(g, g->uint_type, gen_read_hash(g), copy.type->count - 1);
        part.type = copy.type->parts[0];
        part.length = 1;
    }
    gen_observe(g, part.type, gen_read(g, &part));
}

static void use_spec_sized_array(generator *g)
{
    gen_id uint_id = g->uint_type->id;
    gen_id length = gen_spec_bounded(g, GEN_SPEC_LENGTH, 1, 3);
    length = GEN_GLOBAL(g, SpvOpSpecConstantOp, uint_id, SpvOpISub, gen_uint(g, 5), length);
    gen_id last = GEN_GLOBAL(g, SpvOpSpecConstantOp, uint_id, SpvOpISub, length, gen_uint(g, 1));
    gen_id array = gen_function_variable(g, GEN_GLOBAL(g, SpvOpTypeArray, 0, uint_id, length));
    gen_id element = gen_pointer_type(g, SpvStorageClassFunction, uint_id);

    gen_id hash = gen_read_hash(g);
    gen_id index =
        gen_chance(g, 50) ? gen_uint(g, 1) : GEN_OP(g, SpvOpUMod, g->uint_type, hash, length);
    gen_id chosen = gen_op(g, SpvOpAccessChain, element, GEN_LIST(array, index));
    GEN_DO(g, SpvOpStore, chosen, gen_leaf(g, g->uint_type));
    GEN_DO(g, SpvOpStore, gen_op(g, SpvOpAccessChain, element, GEN_LIST(array, last)), hash);
    gen_observe(g, g->uint_type, GEN_OP(g, SpvOpLoad, g->uint_type, chosen));
}

/* No other function names this Private variable, yet it lives from one call to the next. */
static void use_own_private(generator *g)
{
    if (!g->own_private)
        g->own_private =
            gen_global_variable(g, g->uint_type->id, SpvStorageClassPrivate, gen_uint(g, 1));
    gen_mix_into(g, g->own_private, gen_read_hash(g));
    gen_observe(g, g->uint_type, GEN_OP(g, SpvOpLoad, g->uint_type, g->own_private));
}

static gen_id in_temporary(generator *g, const gen_type *type, gen_id value)
{
    gen_id variable = gen_function_variable(g, type->id);
    GEN_DO(g, SpvOpStore, variable, value);
    return variable;
}

void gen_call(generator *g, gen_function *callee)
{
    uint32_t operands[2 + GEN_MAX_PARAMETERS] = {callee->id};
    size_t count = 1;
    for (uint32_t i = 0; i < callee->parameter_count; i++) {
        const gen_type *type = callee->parameters[i];
        gen_id value = i == 0 ? gen_read_hash(g) : gen_value(g, type, 1);
        operands[count++] = gen_in_ssa(g) ? value : in_temporary(g, type, value);
    }
    if (callee->has_inout)
        operands[count++] = in_temporary(g, g->uint_type, gen_leaf(g, g->uint_type));
    gen_id result = gen_op(g, SpvOpFunctionCall, callee->result->id, operands, count);
    if (callee->result != g->void_type)
        gen_observe(g, callee->result, result);
    if (callee->has_inout)
        gen_observe(g, g->uint_type, GEN_OP(g, SpvOpLoad, g->uint_type, operands[count - 1]));

    callee->called = true;
    g->function.kills |= callee->kills;
    g->function.steps += g->scope.runs * callee->steps;
    g->function.inlined += callee->inlined;
}

static bool call_something(generator *g)
{
    size_t choices = g->function_count - g->first_callable;
    if (choices == 0)
        return false;
    uint32_t back = gen_below(g, choices < CALLEE_WINDOW ? (uint32_t)choices : CALLEE_WINDOW);
    gen_function *callee = &g->functions[g->function_count - 1 - back];
    if ((callee->convergent && !g->scope.uniform) || (callee->kills && !g->scope.may_kill) ||
        g->scope.runs * callee->steps > MAX_CALL_STEPS ||
        g->function.inlined + callee->inlined > MAX_CALL_INLINED)
        return false;
    gen_call(g, callee);
    return true;
}

static void observe_something(generator *g)
{
    const gen_type *type = gen_random_number_type(g);
    bool is_float = gen_scalar_of(type)->kind == GEN_FLOAT;
    gen_observe(g, type,
                is_float ? gen_float(g, type, gen_exact_bits(type), 2) : gen_value(g, type, 2));
}

void gen_simple_statement(generator *g)
{
    g->budget--;
    g->function.inlined++;
    g->function.steps += g->scope.runs;
    if (g->file && gen_chance(g, 60))
        GEN_DO(g, SpvOpLine, g->file, g->function.inlined, 0);
    if ((gen_chance(g, 18) && call_something(g)) || (gen_chance(g, 12) && gen_shared_statement(g)))
        return;

    uint32_t roll = gen_below(g, 100);
    if (roll < 45)
        assign(g);
    else if (roll < 52)
        gen_trace(g);
    else if (roll < 57)
        copy_and_read(g);
    else if (roll < 62)
        gen_hold(g);
    else if (roll < 66)
        gen_use_held(g);
    else if (roll < 70)
        use_own_private(g);
    else if (roll < 74 && gen_has(g, GENERATOR_SPECIALIZATION))
        use_spec_sized_array(g);
    else if (roll < 82 && g->inout)
        gen_mix_into(g, g->inout, gen_read_hash(g));
    else
        observe_something(g);
}
