/* Statements with control flow: selections, switches and the jumps out of them. */
#include "internal.h"

enum {
    MAX_DEPTH = 4,
    MAX_RUNS_AROUND_LOOP = 16,
    MAX_CASES = GENERATOR_UBERSHADER_PARTS
};

static void store_color(generator *g)
{
    const gen_type *channels = gen_repeated_type(g, GEN_ARRAY, g->uint_type, 4);
    gen_id pixel = GEN_OP(g, SpvOpLoad, channels, g->pixel);
    uint32_t parts[4];
    for (uint32_t i = 0; i < 4; i++)
        parts[i] = GEN_OP(g, SpvOpCompositeExtract, g->uint_type, pixel, i);
    gen_id color_type = gen_repeated_type(g, GEN_VECTOR, g->uint_type, 4)->id;
    GEN_DO(g, SpvOpStore, g->color, gen_op(g, SpvOpCompositeConstruct, color_type, parts, 4));
}

void gen_return(generator *g)
{
    const gen_type *result = g->function.result;
    gen_id value = 0;
    if (result == g->uint_type) {
        gen_id hash = gen_read_hash(g);
        value = GEN_OP(g, SpvOpIAdd, result, hash, gen_uint(g, gen_below(g, 32)));
    } else {
        gen_trace(g);
        value = result == g->void_type ? 0 : gen_leaf(g, result);
    }
    if (g->function.is_main && g->color)
        store_color(g);
    if (value)
        GEN_DO(g, SpvOpReturnValue, value);
    else
        gen_put(&g->body, SpvOpReturn, NULL, 0);
    g->block = 0;
}

/* Invocations part here. Until they meet again, none may leave by itself, or the barriers and
 * derivatives that follow would be undefined. */
void gen_diverge(generator *g)
{
    if (!g->scope.uniform)
        return;
    g->scope.uniform = g->scope.may_return = g->scope.may_kill = false;
    g->scope.break_to = g->scope.loop_exit = g->scope.continue_to = NULL;
}

static gen_label *random_exit(generator *g)
{
    gen_label *exits[] = {g->scope.break_to, g->scope.continue_to, g->scope.loop_exit};
    return exits[GEN_PICK(g, 0, 0, 1, 1, 2)];
}

/* Ends the block with a jump, if the scope allows the one it draws. */
static void jump(generator *g, bool may_end, void *context)
{
    (void)may_end;
    (void)context;
    gen_label *exit = random_exit(g);
    if (exit && gen_chance(g, 50)) {
        gen_branch(g, exit);
    } else if (g->scope.may_kill && gen_chance(g, 15)) {
        g->function.kills = true;
        gen_terminate(g, SpvOpKill);
    } else if (g->scope.may_return) {
        gen_return(g);
    }
}

void gen_block(generator *g, bool may_end, void *context)
{
    for (uint32_t count = 1 + gen_below(g, 2); count > 0 && g->block; count--)
        gen_statement(g, may_end);
    if (g->block && may_end && gen_chance(g, 22))
        jump(g, true, context);
}

static void fill_arm(generator *g, gen_label *arm, gen_label *next, bool may_end, gen_filler *fill,
                     void *context)
{
    gen_place(g, arm);
    g->scope.depth++;
    fill(g, may_end, context);
    g->scope.depth--;
    gen_branch(g, next);
}

static gen_label selection_merge(generator *g)
{
    gen_label merge = gen_new_label(g);
    uint32_t hint = GEN_PICK(g, SpvSelectionControlFlattenMask, SpvSelectionControlDontFlattenMask);
    GEN_DO(g, SpvOpSelectionMerge, merge.id, gen_chance(g, 10) ? hint : 0);
    return merge;
}

gen_label gen_if(generator *g, gen_id condition, gen_filler *fill, void *context)
{
    gen_label arm = gen_new_label(g);
    gen_label merge = selection_merge(g);
    gen_branch_if(g, condition, &arm, &merge);
    fill_arm(g, &arm, &merge, true, fill, context);
    return merge;
}

static void just_return(generator *g, bool may_end, void *context)
{
    (void)may_end;
    (void)context;
    gen_return(g);
}

void gen_return_if_rare(generator *g)
{
    gen_label merge = gen_if(g, gen_rare_condition(g), just_return, NULL);
    gen_place(g, &merge);
}

/* A uint to branch on. */
static gen_id selector(generator *g)
{
    if (gen_keeps_code_alive(g))
        return gen_read_input(g, gen_read_hash(g));
    if (gen_chance(g, g->scope.uniform ? 50 : 15))
        return gen_uniform_value(g);
    gen_id value = gen_value(g, g->uint_type, 1);
    gen_diverge(g);
    return value;
}

static gen_id branch_condition(generator *g)
{
    if (gen_has(g, GENERATOR_SPECIALIZATION) && gen_chance(g, 15))
        return gen_spec_value(g, g->bool_type, 1);
    if (gen_keeps_code_alive(g) || gen_chance(g, 50)) {
        gen_id bit = gen_masked(g, g->uint_type, selector(g), 1);
        return GEN_OP(g, SpvOpINotEqual, g->bool_type, bit, gen_uint(g, 0));
    }
    gen_diverge(g);
    return gen_value(g, g->bool_type, 1);
}

static gen_label selection(generator *g, bool may_end)
{
    gen_id condition = branch_condition(g);
    if (gen_chance(g, 40))
        return gen_if(g, condition, gen_block, NULL);
    gen_label first = gen_new_label(g);
    gen_label second = gen_new_label(g);
    gen_label merge = selection_merge(g);
    gen_branch_if(g, condition, &first, &second);
    if (may_end && gen_chance(g, 25)) {
        fill_arm(g, &first, &merge, true, jump, NULL);
        fill_arm(g, &second, &merge, true, jump, NULL);
        return merge;
    }
    fill_arm(g, &first, &merge, true, gen_block, NULL);
    fill_arm(g, &second, &merge, may_end || merge.edges, gen_block, NULL);
    return merge;
}

/* Case i is taken for selector i. The last arm is the default, unless the merge block is. */
static gen_label start_switch(generator *g, gen_id value, gen_label *arms, uint32_t count,
                              bool has_default)
{
    gen_label merge = selection_merge(g);
    for (uint32_t i = 0; i < count; i++) {
        arms[i] = gen_new_label(g);
        gen_edge_to(g, &arms[i]);
    }
    if (!has_default)
        gen_edge_to(g, &merge);
    size_t start = g->body.count;
    GEN_DO(g, SpvOpSwitch, value, has_default ? arms[count - 1].id : merge.id);
    for (uint32_t i = 0; i + has_default < count; i++)
        gen_extend(&g->body, start, GEN_LIST(i, arms[i].id));
    return merge;
}

gen_label gen_dispatch(generator *g, gen_id value, uint32_t count, gen_filler *fill, void *context)
{
    gen_label arms[MAX_CASES] = {0};
    gen_label merge = start_switch(g, value, arms, count, false);
    for (uint32_t i = 0; i < count; i++)
        fill_arm(g, &arms[i], &merge, true, fill, context);
    return merge;
}

static gen_label switch_statement(generator *g, bool may_end)
{
    gen_id value = gen_masked(g, g->uint_type, selector(g), 3);
    gen_label arms[MAX_CASES] = {0};
    uint32_t count = 1 + gen_below(g, 3);
    gen_label merge = start_switch(g, value, arms, count, gen_chance(g, 65));
    gen_label *outer = g->scope.break_to;
    g->scope.break_to = &merge;
    for (uint32_t i = 0; i < count; i++) {
        bool last = i + 1 == count;
        gen_label *next = !last && gen_chance(g, 30) ? &arms[i + 1] : &merge;
        fill_arm(g, &arms[i], next, !last || may_end || merge.edges, gen_block, NULL);
    }
    g->scope.break_to = outer;
    return merge;
}

static gen_label early_exit(generator *g)
{
    gen_id condition = g->scope.uniform ? branch_condition(g) : gen_rare_condition(g);
    gen_label *exit = random_exit(g);
    if (!exit || gen_chance(g, 75))
        return gen_if(g, condition, jump, NULL);
    /* A break or a continue needs no merge instruction. */
    gen_label rest = gen_new_label(g);
    gen_branch_if(g, condition, exit, &rest);
    return rest;
}

static void dead_block(generator *g)
{
    gen_label rest = gen_new_label(g);
    gen_branch(g, &rest);
    GEN_DO(g, SpvOpLabel, gen_new_id(g));
    gen_id word = gen_buffer_pointer(g, gen_uint(g, 0));
    GEN_OP(g, SpvOpLoad, g->uint_type, word);
    gen_terminate(g, g->function.result == g->void_type ? SpvOpReturn : SpvOpUnreachable);
    gen_place(g, &rest);
}

static bool may_loop(const generator *g)
{
    return g->scope.runs <= MAX_RUNS_AROUND_LOOP && g->budget > 0;
}

static void construct(generator *g, bool may_end)
{
    gen_scope outer = g->scope;
    uint32_t roll = gen_below(g, 100);
    bool looped = roll < 30 && may_loop(g);
    gen_label merge;
    if (looped)
        merge = gen_loop(g, NULL, may_end, gen_block, NULL);
    else if (roll < 42)
        merge = switch_statement(g, may_end);
    else if (roll < 66)
        merge = selection(g, may_end);
    else
        merge = early_exit(g);
    g->scope = outer;

    /* Only a true merge block may head a loop, which rules out the rest after a bare break. */
    while (roll < 66 && merge.edges && may_loop(g) && gen_chance(g, 20)) {
        merge = gen_loop(g, &merge, may_end, gen_block, NULL);
        looped = true;
    }
    gen_place(g, &merge);
    if (g->block && looped)
        gen_use_held(g);
}

void gen_statement(generator *g, bool may_end)
{
    if (gen_chance(g, 35) && gen_convergent_statement(g))
        return;
    if (gen_has(g, GENERATOR_DEAD_BLOCKS) && gen_chance(g, 8))
        dead_block(g);
    if (g->budget > 0 && g->scope.depth < MAX_DEPTH && gen_chance(g, 60)) {
        g->budget--;
        g->function.inlined++;
        construct(g, may_end);
    } else {
        gen_simple_statement(g);
    }
}
