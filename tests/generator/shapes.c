/* The functions of a program, for each shape. `main` is written last. */
#include "internal.h"

enum {
    FUNCTION_STATEMENTS = 7,
    MAIN_BYTES = 1500 /* a guess at what is still to come */
};

static bool has_room(const generator *g, size_t bytes)
{
    size_t words = g->names.count + g->decorations.count + g->globals.count + g->function_words +
                   g->variables.count + g->body.count;
    /* Most functions will cost a call in `main`. */
    size_t calls = 25 * (g->function_count - g->first_callable);
    return (words + calls) * sizeof(uint32_t) + MAIN_BYTES < bytes;
}

static void small_function(generator *g)
{
    gen_begin_function(g, false);
    gen_statements(g, FUNCTION_STATEMENTS);
    if (g->options.bytes)
        gen_return_if_rare(g);
    gen_end_function(g);
}

static void functions(generator *g)
{
    while (g->function_count < g->options.count || has_room(g, g->options.bytes))
        small_function(g);
}

static void long_function(generator *g)
{
    gen_begin_function(g, false);
    while (has_room(g, g->options.bytes))
        gen_statements(g, FUNCTION_STATEMENTS);
    gen_end_function(g);
}

static void work_and_return(generator *g, bool may_end, void *context)
{
    (void)may_end;
    (void)context;
    gen_simple_statement(g);
    gen_return_if_rare(g);
}

static void returning_loops(generator *g)
{
    gen_begin_function(g, false);
    gen_statements(g, 0);
    for (unsigned i = 0; i < g->options.count; i++) {
        gen_label merge = gen_loop(g, NULL, false, work_and_return, NULL);
        gen_place(g, &merge);
    }
    gen_end_function(g);
}

/* Selections, loops and switches by turns. */
static void nest(generator *g, bool may_end, void *context)
{
    work_and_return(g, may_end, context);
    if (g->scope.depth >= g->options.count)
        return;
    gen_label merge;
    if (g->scope.depth % 3 == 0)
        merge =
            gen_if(g, GEN_OP(g, SpvOpLogicalNot, g->bool_type, gen_rare_condition(g)), nest, NULL);
    else if (g->scope.depth % 3 == 1)
        merge = gen_loop(g, NULL, false, nest, NULL);
    else
        merge = gen_dispatch(g, gen_masked(g, g->uint_type, gen_read_hash(g), 1), 1, nest, NULL);
    gen_place(g, &merge);
    gen_simple_statement(g);
}

static void nesting(generator *g)
{
    gen_begin_function(g, false);
    gen_statements(g, 0);
    nest(g, false, NULL);
    gen_end_function(g);
}

static void call_tree(generator *g)
{
    for (size_t level = 0; level < g->options.count; level++) {
        gen_begin_function(g, false);
        gen_statements(g, 0);
        g->first_callable = level;
        for (int call = 0; call < 2; call++) {
            work_and_return(g, false, NULL);
            if (level > 0)
                gen_call(g, &g->functions[level - 1]);
        }
        gen_end_function(g);
    }
}

typedef struct part_list {
    size_t roots[GENERATOR_UBERSHADER_PARTS];
    size_t next;
} part_list;

static void call_part(generator *g, bool may_end, void *context)
{
    (void)may_end;
    part_list *parts = context;
    gen_call(g, &g->functions[parts->roots[parts->next++]]);
}

static void ubershader(generator *g)
{
    part_list parts = {0};
    for (size_t part = 0; part < GENERATOR_UBERSHADER_PARTS; part++) {
        g->first_callable = g->function_count;
        while (has_room(g, g->options.bytes * (part + 1) / GENERATOR_UBERSHADER_PARTS))
            small_function(g);
        parts.roots[part] = g->function_count;
        gen_begin_function(g, false);
        gen_call_leftovers(g);
        gen_end_function(g);
    }
    g->first_callable = g->function_count;
    gen_begin_function(g, false);
    gen_id choice = gen_spec_bounded(g, GEN_SPEC_PART, 0, GENERATOR_UBERSHADER_PARTS - 1);
    gen_label merge = gen_dispatch(g, choice, GENERATOR_UBERSHADER_PARTS, call_part, &parts);
    gen_place(g, &merge);
    gen_end_function(g);
}

void gen_write_functions(generator *g)
{
    static void (*const shapes[GENERATOR_SHAPE_COUNT])(generator *) = {
        [GENERATOR_FUNCTIONS] = functions,
        [GENERATOR_LONG_FUNCTION] = long_function,
        [GENERATOR_RETURNING_LOOPS] = returning_loops,
        [GENERATOR_NESTING] = nesting,
        [GENERATOR_CALL_TREE] = call_tree,
        [GENERATOR_UBERSHADER] = ubershader,
    };
    shapes[g->options.shape](g);
    gen_begin_function(g, true);
    gen_statements(g, FUNCTION_STATEMENTS);
    gen_end_function(g);
}
