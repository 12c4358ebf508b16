/* A function's signature, prologue and epilogue. */
#include "internal.h"

#include <stdlib.h>

static bool has_convergent_operations(const generator *g)
{
    return g->shared || g->texture || gen_has(g, GENERATOR_SUBGROUPS);
}

static void choose_signature(generator *g, gen_function *function)
{
    uint32_t roll = gen_below(g, 100);
    function->result = roll < 20 ? g->void_type : g->uint_type;
    if (roll >= 80)
        function->result = gen_random_type(g);
    function->parameters[0] = g->uint_type;
    function->parameter_count = 1 + gen_below(g, 2);
    for (uint32_t i = 1; i < function->parameter_count; i++)
        function->parameters[i] = gen_random_type(g);
    function->has_inout = gen_chance(g, 25);
    function->convergent = has_convergent_operations(g) && gen_chance(g, 30);
}

static void declare_function(generator *g, gen_function *function)
{
    uint32_t types[2 + GEN_MAX_PARAMETERS] = {function->result->id};
    uint32_t count = function->parameter_count + function->has_inout;
    for (uint32_t i = 0; i < count; i++) {
        bool is_inout = i == function->parameter_count;
        gen_id type = is_inout ? g->uint_type->id : function->parameters[i]->id;
        bool by_value = gen_in_ssa(g) && !is_inout;
        types[1 + i] = by_value ? type : gen_pointer_type(g, SpvStorageClassFunction, type);
    }
    uint32_t hint = GEN_PICK(g, SpvFunctionControlDontInlineMask, SpvFunctionControlInlineMask);
    bool hinted =
        gen_chance(g, 20) && !function->is_main && g->options.shape != GENERATOR_CALL_TREE;
    GEN_PUT(&function->words, SpvOpFunction, types[0], function->id, hinted ? hint : 0,
            gen_global(g, SpvOpTypeFunction, 0, types, 1 + count));
    gen_name(g, function->id, "function");

    for (uint32_t i = 0; i < count; i++) {
        gen_id parameter = gen_new_id(g);
        GEN_PUT(&function->words, SpvOpFunctionParameter, types[1 + i], parameter);
        gen_name(g, parameter, "parameter");
        if (i == function->parameter_count) {
            g->inout = parameter;
            break;
        }
        g->locals[g->local_count++] = (gen_variable){.type = function->parameters[i],
                                                     .pointer = gen_in_ssa(g) ? 0 : parameter,
                                                     .storage = SpvStorageClassFunction};
        g->state.values[i] = parameter;
    }
}

static void number_pixel(generator *g)
{
    const gen_type *vec4 = gen_repeated_type(g, GEN_VECTOR, g->float_type, 4);
    gen_id input = gen_global_variable(g, vec4->id, SpvStorageClassInput, 0);
    GEN_PUT(&g->decorations, SpvOpDecorate, input, SpvDecorationBuiltIn, SpvBuiltInFragCoord);
    gen_id position = GEN_OP(g, SpvOpLoad, vec4, input);
    gen_id axes[2];
    for (uint32_t i = 0; i < 2; i++) {
        gen_id axis = GEN_OP(g, SpvOpCompositeExtract, g->float_type, position, i);
        axes[i] = GEN_OP(g, SpvOpConvertFToU, g->uint_type, axis);
    }
    GEN_DO(g, SpvOpStore, g->invocation, gen_mix(g, axes[1], axes[0]));
}

static void start_main(generator *g)
{
    gen_id invocation = gen_invocation(g);
    if (g->shared)
        GEN_DO(g, SpvOpStore, gen_shared_pointer(g, invocation), invocation);
    gen_add_local(g, g->uint_type, gen_read_input(g, invocation), false);
}

void gen_begin_function(generator *g, bool is_main)
{
    gen_function *function = &g->function;
    *function = (gen_function){.id = gen_new_id(g), .result = g->void_type, .is_main = is_main};
    if (is_main)
        function->convergent = has_convergent_operations(g);
    else
        choose_signature(g, function);
    g->local_count = 0;
    g->inout = g->own_private = g->invocation_value = 0;
    g->state = (gen_state){0};
    g->scope = (gen_scope){.writable = UINT32_MAX,
                           .runs = 1,
                           .may_return = !(is_main && function->convergent),
                           .may_kill = g->color && !function->convergent,
                           .uniform = function->convergent};
    declare_function(g, function);
    g->block = gen_new_id(g);
    GEN_PUT(&function->words, SpvOpLabel, g->block);

    if (is_main && g->color)
        number_pixel(g);
    if (gen_in_ssa(g))
        g->invocation_value = gen_invocation(g);
    if (is_main)
        start_main(g);
    gen_add_local(g, g->uint_type, gen_value(g, g->uint_type, 1), false);
    for (uint32_t extra = 1 + gen_below(g, 2); extra > 0; extra--) {
        const gen_type *type = gen_random_type(g);
        gen_id value = gen_leaf(g, type);
        gen_add_local(g, type, value, type->kind == GEN_ARRAY && gen_chance(g, 60));
    }
}

static void write_statements(generator *g, int count)
{
    for (g->budget = count; g->budget > 0;)
        gen_statement(g, false);
}

void gen_call_leftovers(generator *g)
{
    for (size_t i = g->first_callable; i < g->function_count; i++) {
        gen_function *callee = &g->functions[i];
        if (!callee->called && callee->convergent == g->scope.uniform)
            gen_call(g, callee);
    }
}

/* A convergent function starts with all invocations together, and lets them part halfway. */
void gen_statements(generator *g, int count)
{
    if (g->scope.uniform) {
        if (g->function.is_main)
            gen_call_leftovers(g);
        write_statements(g, count / 2);
        count -= count / 2;
        g->scope.uniform = false;
        g->scope.may_return = true;
        g->scope.may_kill = g->color && g->function.is_main;
    }
    if (g->function.is_main)
        gen_call_leftovers(g);
    write_statements(g, count);
}

static void observe_variable(generator *g, const gen_variable *variable)
{
    gen_part whole = gen_whole(variable);
    gen_observe(g, whole.type, gen_read(g, &whole));
}

void gen_end_function(generator *g)
{
    for (uint32_t i = GEN_HASH + 1; i < g->local_count; i++)
        observe_variable(g, &g->locals[i]);
    for (uint32_t i = 0; i < GEN_PRIVATES && g->function.is_main; i++)
        observe_variable(g, &g->privates[i]);
    if (g->function.is_main && g->shared) {
        gen_id own = gen_shared_pointer(g, gen_invocation(g));
        gen_observe(g, g->uint_type, GEN_OP(g, SpvOpLoad, g->uint_type, own));
    }
    if (gen_chance(g, 25))
        gen_statement(g, true);
    if (g->block)
        gen_return(g);

    gen_words *words = &g->function.words;
    gen_append(words, g->variables.data, g->variables.count);
    gen_append(words, g->body.data, g->body.count);
    gen_put(words, SpvOpFunctionEnd, NULL, 0);
    g->variables.count = g->body.count = 0;
    g->function_words += words->count;
    g->functions = gen_reallocate(g->functions, (g->function_count + 1) * sizeof *g->functions);
    g->functions[g->function_count++] = g->function;
}
