/* Loops of several shapes. Each has a counter that only its continue construct steps, so it ends.
 */
#include "internal.h"

enum {
    MAX_TRIPS = 4
};

typedef enum loop_shape {
    TEST_IN_OWN_BLOCK, /* glslang's for and while */
    TEST_IN_HEADER,
    TEST_AT_END,  /* do-while */
    TEST_IN_BODY, /* while (true), left by a break or a return */
    SINGLE_BLOCK
} loop_shape;

typedef struct loop {
    loop_shape shape;
    gen_label header, next, merge;
    gen_back_edge back_edge;
    gen_id start, step, bound; /* no bound: one is computed at each test */
    SpvOp comparison;
    uint32_t control;
} loop;

static void plan_counter(generator *g, loop *plan)
{
    uint32_t start = 0;
    uint32_t step = 1;
    uint32_t trips = GEN_PICK(g, 0, 1, 2, 2, 3, 3, 3, MAX_TRIPS, MAX_TRIPS);
    trips += trips == 0 && gen_keeps_code_alive(g);
    plan->comparison = SpvOpULessThan;
    uint32_t roll = gen_below(g, 100);
    if (roll < 25) {
        gen_diverge(g);
    } else if (roll < 40 && gen_has(g, GENERATOR_SPECIALIZATION)) {
        plan->bound = gen_spec_bounded(g, GEN_SPEC_TRIPS, 0, MAX_TRIPS - 1);
    } else if (roll < 75) {
        plan->bound = gen_uint(g, trips);
    } else {
        /* From below zero, in strides, up or down. */
        bool upward = gen_chance(g, 50);
        start = gen_below(g, 8) - 3;
        step = upward ? 1 + gen_below(g, 3) : -(1 + gen_below(g, 3));
        plan->comparison = upward ? GEN_PICK(g, SpvOpSLessThan, SpvOpSLessThanEqual, SpvOpINotEqual)
                                  : GEN_PICK(g, SpvOpSGreaterThan, SpvOpSGreaterThanEqual);
        plan->bound = gen_uint(g, start + step * (1 + trips % (MAX_TRIPS - 1)));
    }
    plan->start = gen_uint(g, start);
    plan->step = gen_uint(g, step);
}

static gen_id test(generator *g, const loop *plan, gen_id counter)
{
    gen_id bound = plan->bound;
    if (!bound) {
        gen_id value = gen_leaf(g, g->uint_type);
        gen_id odd = GEN_OP(g, SpvOpBitwiseOr, g->uint_type, value, gen_uint(g, 1));
        bound = gen_masked(g, g->uint_type, odd, MAX_TRIPS - 1);
    }
    return GEN_OP(g, plan->comparison, g->bool_type, counter, bound);
}

static void open_header(generator *g, loop *plan, gen_label *entry)
{
    /* Drawn in both forms, to match the draw of gen_place. */
    if (entry && gen_in_ssa(g)) {
        gen_below(g, 1);
        plan->header = *entry;
    } else {
        if (entry)
            gen_place(g, entry);
        if (!gen_in_ssa(g)) {
            g->scope.counter = gen_function_variable(g, g->uint_type->id);
            GEN_DO(g, SpvOpStore, g->scope.counter, plan->start);
        }
        plan->header = gen_new_label(g);
        gen_branch(g, &plan->header);
    }
    plan->back_edge = gen_place_header(g, &plan->header, plan->start);
}

static void declare_loop(generator *g, const loop *plan)
{
    gen_id continue_target = plan->shape == SINGLE_BLOCK ? plan->header.id : plan->next.id;
    GEN_DO(g, SpvOpLoopMerge, plan->merge.id, continue_target, plan->control);
}

static void step_and_repeat(generator *g, loop *plan)
{
    gen_id counter = GEN_OP(g, SpvOpIAdd, g->uint_type, gen_counter(g), plan->step);
    if (!gen_in_ssa(g))
        GEN_DO(g, SpvOpStore, g->scope.counter, counter);
    bool tests = plan->shape == TEST_AT_END || plan->shape == SINGLE_BLOCK;
    /* A bound computed here must not see the counter, whose step only one form has stored. */
    g->scope.counter = 0;
    gen_id again = tests ? test(g, plan, counter) : 0;
    gen_close_back_edge(g, &plan->back_edge, g->block, counter);
    if (plan->shape == SINGLE_BLOCK)
        declare_loop(g, plan);
    if (tests) {
        gen_edge_to(g, &plan->merge);
        GEN_DO(g, SpvOpBranchConditional, again, plan->header.id, plan->merge.id);
    } else {
        GEN_DO(g, SpvOpBranch, plan->header.id);
    }
    g->block = 0;
}

static void leave(generator *g, bool may_end, void *context)
{
    (void)may_end;
    if (context)
        gen_branch(g, context);
    else
        gen_return(g);
}

static void enter_body(generator *g, loop *plan, bool may_end)
{
    gen_label body = gen_new_label(g);
    if (plan->shape == TEST_IN_HEADER) {
        gen_id again = test(g, plan, gen_counter(g));
        declare_loop(g, plan);
        gen_branch_if(g, again, &body, &plan->merge);
    } else {
        declare_loop(g, plan);
        gen_branch(g, &body);
    }
    gen_place(g, &body);
    if (plan->shape == TEST_IN_OWN_BLOCK) {
        body = gen_new_label(g);
        gen_branch_if(g, test(g, plan, gen_counter(g)), &body, &plan->merge);
        gen_place(g, &body);
    } else if (plan->shape == TEST_IN_BODY) {
        gen_id done = GEN_OP(g, SpvOpLogicalNot, g->bool_type, test(g, plan, gen_counter(g)));
        bool returns = may_end && g->scope.may_return && gen_chance(g, 40);
        body = gen_if(g, done, leave, returns ? NULL : &plan->merge);
        gen_place(g, &body);
    }
}

static void continue_construct(generator *g, loop *plan)
{
    if (!plan->next.edges) {
        GEN_DO(g, SpvOpLabel, plan->next.id);
        GEN_DO(g, SpvOpBranch, plan->header.id);
        gen_close_back_edge(g, &plan->back_edge, plan->next.id, 0);
        return;
    }
    gen_place(g, &plan->next);
    g->scope.break_to = g->scope.loop_exit = g->scope.continue_to = NULL;
    g->scope.may_return = false;
    if (gen_chance(g, 25))
        gen_simple_statement(g);
    step_and_repeat(g, plan);
}

gen_label gen_loop(generator *g, gen_label *entry, bool may_end, gen_filler *fill, void *context)
{
    gen_scope outer = g->scope;
    loop plan = {.merge = gen_new_label(g)};
    plan.next = gen_new_label(g);
    plan.shape = GEN_PICK(g, TEST_IN_OWN_BLOCK, TEST_IN_OWN_BLOCK, TEST_IN_HEADER, TEST_AT_END,
                          TEST_IN_BODY, fill == gen_block ? SINGLE_BLOCK : TEST_AT_END);
    plan.control = GEN_PICK(g, 0, 0, 0, 0, SpvLoopControlUnrollMask, SpvLoopControlUnrollMask,
                            SpvLoopControlDontUnrollMask);
    plan_counter(g, &plan);
    g->scope.writable &= gen_below(g, 1 << GEN_MAX_LOCALS) | 1 << GEN_HASH;
    g->scope.runs *= g->scope.runs < UINT16_MAX ? MAX_TRIPS : 1;
    g->scope.depth++;
    open_header(g, &plan, entry);
    if (gen_chance(g, 35))
        gen_hold(g);

    if (plan.shape == SINGLE_BLOCK) {
        gen_simple_statement(g);
        step_and_repeat(g, &plan);
    } else {
        enter_body(g, &plan, may_end);
        g->scope.break_to = g->scope.loop_exit = &plan.merge;
        g->scope.continue_to = &plan.next;
        fill(g, may_end || (plan.merge.edges && !gen_keeps_code_alive(g)), context);
        gen_branch(g, &plan.next);
        continue_construct(g, &plan);
    }
    g->scope = outer;
    return plan.merge;
}
