/* The order of the moves: coarse to fine, in rounds.
 *
 * Each sweep follows its edits with the clean-ups that the test has not objected to. Most telling
 * is whether it minds the removal of unused values. If not, it needs results, and the search goes
 * through the few stores and calls, which take their values along. If so, it looks at the code, and
 * one search over all instructions finds what it looks for.
 *
 * An opportunity that the test refused is left out of later rounds. When those find nothing new, a
 * last round tries each again, with fewer clean-ups.
 */
#include "passes/reduce/reduce.h"

#include "ir/inspect.h"
#include "passes/reduce/trial.h"

#include <stdlib.h>
#include <string.h>

enum step_flag {
    LAST_ROUND = 1 << 0,
    NO_RETRY = 1 << 1,        /* a second try so rarely works that it is not worth a call */
    FOR_RESULTS = 1 << 2,     /* only while unused values may go */
    FOR_CODE = 1 << 3,        /* only while they may not */
    PROBE = 1 << 4,           /* one candidate, which leaves unused values in */
    ONE_BY_ONE = 1 << 5,      /* few of these work, so start small */
    UNTIDY = 1 << 6,          /* no clean-up at all */
    BEFORE_REMOVALS = 1 << 7, /* the module is still too large to validate without need */
    IF_DEFINED = 1 << 8,      /* only with --keep-defined */
    UNLESS_DEFINED = 1 << 9   /* which has slices in their place */
};

typedef struct step {
    const reduce_finder *finder;
    unsigned flags;
} step;

static const step steps[] = {
    {&reduce_entry_points, BEFORE_REMOVALS},
    {&reduce_slices, IF_DEFINED},
    {&reduce_effects, FOR_RESULTS | UNLESS_DEFINED},
    {&reduce_instructions, FOR_CODE | UNLESS_DEFINED},
    {&reduce_constructs, FOR_RESULTS | UNLESS_DEFINED},
    {&reduce_loops, 0},
    {&reduce_larger_branches, 0},
    {&reduce_inlining, NO_RETRY},
    {&reduce_freezing, NO_RETRY},
    {&reduce_optimizations, FOR_RESULTS},
    {&reduce_values, FOR_RESULTS},
    {&reduce_constructs, FOR_CODE | UNLESS_DEFINED},
    {&reduce_effects, FOR_CODE | UNLESS_DEFINED},
    {&reduce_smaller_branches, NO_RETRY},
    {&reduce_cases, 0},
    {&reduce_parameters, 0},
    {&reduce_bypasses, NO_RETRY},
    {&reduce_dominating_values, NO_RETRY},
    {&reduce_operands_to_constants, NO_RETRY},
    {&reduce_members, 0},
    {&reduce_constants, NO_RETRY},
    {&reduce_unreachable_blocks, 0},
    {&reduce_block_pairs, 0},
    {&reduce_unused_functions, 0},
    {&reduce_unused_interface, 0},
    {&reduce_unreferenced, 0},
    {&reduce_unreferenced_with_constants, 0},
    {&reduce_declarations, 0},
    {&reduce_operands_to_undefs, LAST_ROUND | FOR_RESULTS | ONE_BY_ONE | NO_RETRY},
    {&reduce_unreferenced_with_constants, LAST_ROUND | UNTIDY},
};

typedef struct reducer {
    search *state;
    const reduce_options *options;
    bool is_last_round;
    unsigned tidying;   /* the clean-ups that the test allows */
    bool is_tidy;       /* they would change nothing in the best module */
    search_keys needed; /* opportunities that the test refused */

    /* The sweep in progress, whose trials all start from `base`. */
    reduce_trial trial;
    uint32_t *base;
    bool skips_validator;

    /* The last best that the validator saw, while there is a later one that it has not. */
    search_candidate checkpoint;
    bool validates_all;

    /* Of the best module when `accepted` was the search's count. */
    uint64_t accepted, best_cost;
} reducer;

static void measure(ir_module *module, void *context)
{
    reducer *run = context;
    run->best_cost = reduce_cost(module);
    if (!run->trial.verifies) {
        ir_verify(module, WHITTLE_MALFORMED);
        run->trial.verifies = true;
    }
}

static void measure_best(reducer *run)
{
    const search_candidate *best = &run->state->best;
    char message[WHITTLE_MESSAGE_SIZE];
    if (!run->best_cost || run->accepted != run->state->accepted)
        ir_with_module(best->bytes, best->size / sizeof(uint32_t), NULL, measure, run, message);
    run->accepted = run->state->accepted;
}

/* False if memory runs out. */
static bool begin_sweep(reducer *run, const reduce_finder *finder, unsigned tidying)
{
    const search_candidate *best = &run->state->best;
    free(run->base);
    run->base = malloc(best->size);
    if (!run->base) {
        run->state->end = SEARCH_NO_MEMORY;
        return false;
    }
    measure_best(run);
    run->trial.words = memcpy(run->base, best->bytes, best->size);
    run->trial.word_count = best->size / sizeof(uint32_t);
    run->trial.finder = finder;
    run->trial.tidying = tidying;
    return true;
}

static search_offer make_candidate(void *context, uint8_t *states, search_candidate *candidate)
{
    reducer *run = context;
    uint64_t cost;
    char message[WHITTLE_MESSAGE_SIZE];
    search_offer offer = reduce_make(&run->trial, states, candidate, &cost, message);
    if (offer != SEARCH_OFFERED)
        return offer;
    measure_best(run);
    if (cost == run->best_cost)
        return SEARCH_SAME;
    return cost < run->best_cost ? SEARCH_OFFERED : SEARCH_REFUSED;
}

static bool is_valid(void *context, const search_candidate *candidate)
{
    const reducer *run = context;
    bool is_expected = !run->trial.finder || !run->trial.finder->asks_validator;
    return !run->options->is_valid || run->skips_validator ||
           run->options->is_valid(run->options->user, candidate, is_expected);
}

/* ---- Validation in arrears ----
 *
 * The validator costs more than all else, and most bytes pass through the sweeps that only remove
 * instructions. Those do not break typing, and ir_verify checks the rest. So only their outcome is
 * validated; should that fail, they are undone, and every candidate is validated from then on. */

static void settle_validation(reducer *run)
{
    search *state = run->state;
    if (!run->checkpoint.bytes)
        return;
    if (!is_valid(run, &state->best)) {
        free(state->best.bytes);
        state->best = run->checkpoint;
        run->checkpoint.bytes = NULL;
        state->accepted++;
        run->validates_all = true;
        run->is_tidy = false;
        if (state->judge.improved && !state->judge.improved(state->judge.context, &state->best))
            state->end = SEARCH_STOPPED;
    }
    free(run->checkpoint.bytes);
    run->checkpoint.bytes = NULL;
}

static bool may_skip_validator(const reducer *run, const reduce_finder *finder)
{
    return run->options->is_valid && !run->validates_all && finder->apply == reduce_remove &&
           !finder->asks_validator;
}

/* After a sweep that has improved on its base. */
static void note_unvalidated(reducer *run)
{
    if (run->checkpoint.bytes)
        return;
    run->checkpoint = (search_candidate){run->base, run->trial.word_count * sizeof(uint32_t), 0};
    run->base = NULL;
}

/* ---- Clean-ups ---- */

static search_offer make_tidy_candidate(void *context, uint8_t *states, search_candidate *candidate)
{
    reducer *run = context;
    run->trial.tidying = 0;
    for (unsigned index = 0; index < REDUCE_TIDYING_COUNT; index++)
        run->trial.tidying |=
            (unsigned)(states[index] == SEARCH_TAKEN || states[index] == SEARCH_MOOT) << index;
    return make_candidate(run, states, candidate);
}

/* Applies the clean-ups by themselves, and stops using those that the test refuses. */
static void tidy_best(reducer *run)
{
    if (run->is_tidy)
        return;
    settle_validation(run);
    if (!begin_sweep(run, NULL, 0))
        return;
    uint8_t states[REDUCE_TIDYING_COUNT];
    for (unsigned index = 0; index < REDUCE_TIDYING_COUNT; index++)
        states[index] = run->tidying >> index & 1 ? SEARCH_OPEN : SEARCH_NEEDED;
    search_subject subject = {run, REDUCE_TIDYING_COUNT, make_tidy_candidate, is_valid};
    search_sweep(run->state, &subject, states, SIZE_MAX);
    for (unsigned index = 0; index < REDUCE_TIDYING_COUNT; index++)
        run->tidying &= ~((unsigned)(states[index] == SEARCH_NEEDED) << index);
    run->is_tidy = true;
}

/* ---- Sweeps ---- */

static size_t first_valid(void *context, const search_candidate *candidates, size_t count)
{
    return is_valid(context, candidates) ? 0 : count;
}

/* Finds out without the test which opportunities the validator allows together. */
static void consult_validator(reducer *run, const search_subject *subject, uint8_t *states)
{
    search rehearsal = {.judge = {run, 1, first_valid, NULL}};
    search_subject unchecked = *subject;
    unchecked.admits = NULL;
    search_sweep(&rehearsal, &unchecked, states, SIZE_MAX);
    search_free(&rehearsal);
    for (size_t item = 0; item < subject->count; item++)
        states[item] = states[item] == SEARCH_TAKEN ? SEARCH_OPEN : SEARCH_MOOT;
}

static void sweep(reducer *run, unsigned flags, const uint64_t *keys, size_t count)
{
    uint8_t *states = malloc(count);
    if (!states) {
        run->state->end = SEARCH_NO_MEMORY;
        return;
    }
    bool retries = run->is_last_round && !(flags & NO_RETRY);
    bool has_retries = false;
    for (size_t item = 0; item < count; item++) {
        bool was_needed = search_has_key(&run->needed, keys[item]);
        states[item] = was_needed && !retries ? SEARCH_MOOT : SEARCH_OPEN;
        has_retries |= was_needed && retries;
    }
    uint64_t steps_before = run->state->steps;
    search_subject subject = {run, count, make_candidate, is_valid};
    if (run->trial.finder->asks_validator)
        consult_validator(run, &subject, states);
    if (flags & PROBE) {
        search_try_all(run->state, &subject, states);
    } else {
        search_sweep(run->state, &subject, states,
                     has_retries || (flags & ONE_BY_ONE) ? 1 : SIZE_MAX);
    }
    /* What failed without a test, such as a move that made the module larger, may work later. */
    for (size_t item = 0; item < count && run->state->steps != steps_before; item++) {
        if (states[item] == SEARCH_NEEDED)
            search_add_key(run->state, &run->needed, keys[item]);
    }
    free(states);
}

static bool is_due(const reducer *run, const step *next)
{
    unsigned barred = run->tidying & REDUCE_TIDY_VALUES ? FOR_CODE : FOR_RESULTS;
    barred |= run->is_last_round ? 0 : LAST_ROUND;
    barred |= run->options->keep_defined ? UNLESS_DEFINED : IF_DEFINED;
    return !(next->flags & barred) && (run->options->is_valid || !next->finder->asks_validator);
}

static unsigned tidying_for(const reducer *run, const step *next)
{
    unsigned tidying = next->flags & UNTIDY ? 0 : run->tidying;
    if (next->flags & PROBE)
        tidying &= ~(unsigned)REDUCE_TIDY_VALUES;
    if (run->is_last_round && !(next->flags & NO_RETRY) && !next->finder->keeps_meaning)
        tidying &= ~(unsigned)(REDUCE_TIDY_VALUES | REDUCE_TIDY_CONSTRUCTS | REDUCE_TIDY_CALLS);
    return tidying;
}

static void take_step(reducer *run, const step *next)
{
    if (!is_due(run, next))
        return;
    bool skips_validator = may_skip_validator(run, next->finder);
    if (!skips_validator && !(next->flags & BEFORE_REMOVALS))
        settle_validation(run);
    if (!begin_sweep(run, next->finder, tidying_for(run, next)))
        return;
    uint64_t accepted = run->state->accepted;
    size_t count;
    uint64_t *keys = reduce_list(&run->trial, &count);
    run->skips_validator = skips_validator;
    if (keys)
        sweep(run, next->flags, keys, count);
    run->skips_validator = false;
    free(keys);
    if (run->state->accepted == accepted)
        return;
    if (skips_validator)
        note_unvalidated(run);
    if (next->flags & PROBE)
        run->tidying &= ~(unsigned)REDUCE_TIDY_VALUES;
    run->is_tidy = run->trial.tidying == run->tidying;
}

/* Can all writes go, with the values left in? If the clean-ups are to blame for a no, asks again.
 */
static void probe(reducer *run)
{
    static const step without_writes = {&reduce_writes, PROBE | FOR_RESULTS};
    take_step(run, &without_writes);
    tidy_best(run);
    if (run->tidying != REDUCE_TIDY_ALL)
        take_step(run, &without_writes);
}

void reduce_module(search *state, const reduce_options *options)
{
    reducer run = {
        .state = state,
        .options = options,
        .tidying = REDUCE_TIDY_ALL,
        .trial = {.options = options},
        .validates_all = options->validates_all,
    };
    probe(&run);
    while (state->end == SEARCH_GOING) {
        uint64_t accepted = state->accepted;
        for (size_t at = 0; at < sizeof steps / sizeof *steps && state->end == SEARCH_GOING; at++) {
            tidy_best(&run);
            take_step(&run, &steps[at]);
        }
        settle_validation(&run);
        if (state->accepted == accepted && run.is_last_round)
            break;
        run.is_last_round = state->accepted == accepted;
    }
    settle_validation(&run);
    search_recheck(state);
    free(run.base);
    free(run.needed.slots);
}

static void check_input(ir_module *module, void *context)
{
    const reduce_options *options = context;
    ir_open_all(module);
    const ir_inst *def = ir_find_def(module, options->target_function);
    if (options->target_function && (!def || def->op != SpvOpFunction))
        ir_fail(module, WHITTLE_UNSUPPORTED, "it has no function %%%u", options->target_function);
    /* The walk for hazards follows operands everywhere, and trusts what they name. */
    if (options->keep_defined && !options->is_valid)
        ir_verify(module, WHITTLE_MALFORMED);
}

bool reduce_accepts(const uint32_t *words, size_t word_count, const reduce_options *options,
                    char message[WHITTLE_MESSAGE_SIZE])
{
    return ir_with_module(words, word_count, NULL, check_input, (void *)options, message) <=
           WHITTLE_UNCHANGED;
}
