/* The search, on a subject whose candidates are one byte for each item that is left. */
#include "passes/reduce/search.h"
#include "tests/generator/generator.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

enum {
    ITEMS = 200
};

typedef struct puzzle {
    bool needed[ITEMS];
    uint64_t salt;       /* if not 0, a third of the other candidates are refused too */
    size_t calls, flake; /* from call `flake` on, if not 0, nothing is interesting */
    uint8_t states[ITEMS];
    search search;
} puzzle;

// NOLINTNEXTLINE(readability-non-const-parameter): the search gives the signature
static search_offer make(void *context, uint8_t *states, search_candidate *candidate)
{
    (void)context;
    uint8_t *left = calloc(ITEMS, 1);
    size_t count = 0;
    for (size_t item = 0; item < ITEMS; item++) {
        if (states[item] != SEARCH_TAKEN)
            left[count++] = (uint8_t)item;
    }
    *candidate = (search_candidate){left, count, 0};
    return SEARCH_OFFERED;
}

static bool is_interesting(const puzzle *task, const search_candidate *candidate)
{
    for (size_t item = 0; item < ITEMS; item++) {
        if (task->needed[item] && !memchr(candidate->bytes, (int)item, candidate->size))
            return false;
    }
    uint64_t seed = task->salt + candidate->size;
    return !task->salt || generator_random(&seed) % 3;
}

static size_t first_interesting(void *context, const search_candidate *candidates, size_t count)
{
    puzzle *task = context;
    cr_assert(count >= 1 && count <= task->search.judge.jobs);
    task->calls += count;
    size_t first = task->flake && task->calls >= task->flake ? count : 0;
    while (first < count && !is_interesting(task, &candidates[first]))
        first++;
    return first;
}

/* Sweeps until no single item can go, as the reducer's rounds do. */
static void solve(puzzle *task, size_t jobs)
{
    task->search.judge = (search_judge){task, jobs, first_interesting, NULL};
    search_subject subject = {NULL, ITEMS, make, NULL};
    for (size_t first_chunk = SIZE_MAX;
         search_sweep(&task->search, &subject, task->states, first_chunk) &&
         task->search.end == SEARCH_GOING;
         first_chunk = 1) {
        for (size_t item = 0; item < ITEMS; item++)
            task->states[item] = task->states[item] == SEARCH_TAKEN ? SEARCH_TAKEN : SEARCH_OPEN;
    }
    search_recheck(&task->search);
    search_free(&task->search);
}

Test(search, finds_one_item_of_many_by_bisection)
{
    for (size_t guilty = 0; guilty < ITEMS; guilty++) {
        puzzle task = {0};
        task.needed[guilty] = true;
        solve(&task, 1);
        for (size_t item = 0; item < ITEMS; item++)
            cr_assert_eq(task.states[item] != SEARCH_TAKEN, item == guilty);
        cr_assert_leq(task.calls, 11, "%zu calls for item %zu", task.calls, guilty);
    }
}

Test(search, finds_any_set_of_needed_items)
{
    uint64_t random = 1;
    for (size_t count = 0; count < 40; count++) {
        puzzle task = {0};
        for (size_t made = 0; made < count * count / 4; made++)
            task.needed[generator_random(&random) % ITEMS] = true;
        solve(&task, 1);
        for (size_t item = 0; item < ITEMS; item++)
            cr_assert_eq(task.states[item] != SEARCH_TAKEN, task.needed[item]);
        cr_assert_eq(task.search.end, SEARCH_GOING);
    }
}

Test(search, jobs_change_neither_the_result_nor_the_steps)
{
    uint64_t random = 2;
    for (uint64_t round = 1; round <= 60; round++) {
        puzzle alone = {.salt = round, .search.step_limit = round % 2 ? 0 : round};
        for (size_t made = 0; made < 5; made++)
            alone.needed[generator_random(&random) % ITEMS] = true;
        puzzle together = alone;
        solve(&alone, 1);
        solve(&together, 2 + round % 7);
        for (size_t item = 0; item < ITEMS; item++)
            cr_assert_eq(alone.states[item] == SEARCH_TAKEN, together.states[item] == SEARCH_TAKEN);
        cr_assert_eq(alone.search.steps, together.search.steps);
        cr_assert_eq(alone.search.end, together.search.end);
    }
}

Test(search, stops_at_the_step_limit)
{
    puzzle task = {.needed[77] = true, .search.step_limit = 4};
    solve(&task, 1);
    cr_assert(task.search.end == SEARCH_STEP_LIMIT && task.calls == 4);
}

Test(search, never_tests_a_refused_candidate_again)
{
    puzzle task = {.needed[ITEMS - 1] = true};
    solve(&task, 1);
    cr_assert_eq(task.calls, task.search.accepted + 1, "only the empty candidate is refused");
}

Test(search, notices_a_test_that_changes_its_mind)
{
    puzzle task = {.needed[150] = true, .flake = 5, .search.rechecks = true};
    solve(&task, 1);
    cr_assert_eq(task.search.end, SEARCH_FLAKY);
    cr_assert_lt(task.calls, 40, "long before each item is tried");
}
