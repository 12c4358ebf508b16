/* Random opportunities of every finder, on real and generated modules, leave valid modules.
 * WHITTLE_TEST_EXHAUSTIVE=1 takes the whole corpus, and 40 times as many programs. */
#include "finders.h"

#include "cli/support/module_file.h"
#include "tests/generator/generator.h"
#include "tests/support/find.h"

#include <criterion/criterion.h>

#include <stdlib.h>

#define FINDER_ADDRESS(name) &reduce_##name,
static const reduce_finder *const finders[] = {REDUCE_FINDERS(FINDER_ADDRESS)};

enum {
    FINDER_COUNT = sizeof finders / sizeof *finders,
    GENERATED_PROGRAMS = 1000,
    SAMPLING = 40
};

typedef struct tally {
    size_t offered, refused;
    uint64_t random;
} tally;

/* It is odd, so that both forms of program have their turn. */
static size_t stride(void)
{
    return getenv("WHITTLE_TEST_EXHAUSTIVE") ? 1 : SAMPLING + 1;
}

static uint64_t pick(tally *counts, uint64_t limit)
{
    return generator_random(&counts->random) % limit;
}

/* Each finder once, in a random order, each on what the last one left. */
static void walk(tally *counts, cli_module module, const char *name)
{
    cli_target target = {"vulkan1.3", CLI_SCALAR_BLOCK_LAYOUT};
    if (!cli_validate(&module, &target, NULL))
        target.environment = NULL;
    reduce_options options = {.keep_interface = !pick(counts, 4), .keep_defined = !pick(counts, 6)};
    char message[WHITTLE_MESSAGE_SIZE];
    if (!cli_validate(&module, &target, NULL) ||
        !reduce_accepts(module.words, module.word_count, &options, message))
        return;
    size_t order[FINDER_COUNT] = {0};
    for (size_t count = 0; count < FINDER_COUNT; count++) {
        size_t place = pick(counts, count + 1);
        order[count] = order[place];
        order[place] = count;
    }
    for (size_t at = 0; at < FINDER_COUNT; at++) {
        const reduce_finder *finder = finders[order[at]];
        reduce_trial trial = trial_of(module, finder, &options);
        trial.tidying = pick(counts, 2) ? 0 : (unsigned)pick(counts, REDUCE_TIDY_ALL + 1);
        size_t count = count_opportunities(&trial);
        if (!count || finder->asks_validator)
            continue;
        uint8_t *states = test_keep(calloc(count, 1));
        uint64_t one_in = UINT64_C(1) << pick(counts, 6);
        states[pick(counts, count)] = SEARCH_TAKEN;
        for (size_t item = 0; item < count && one_in > 1; item++)
            states[item] |= pick(counts, one_in) ? SEARCH_OPEN : SEARCH_TAKEN;
        outcome result = run_trial(&trial, states);
        counts->offered += result.offer == SEARCH_OFFERED;
        counts->refused += result.offer == SEARCH_REFUSED && !options.keep_defined;
        if (result.offer == SEARCH_OFFERED && !cli_validate(&result.module, &target, NULL)) {
            char *error = NULL;
            cli_validate(&result.module, &target, &error);
            cr_expect_fail("%s, after %s: %s", name, finder->name, (char *)test_keep(error));
            return;
        }
        module = result.module;
    }
}

/* A trial may find that it cannot keep the module valid, but that must be rare. */
static void assert_few_refusals(const tally *counts)
{
    cr_log_info("%zu valid candidates, %zu refused", counts->offered, counts->refused);
    cr_assert(counts->offered > 100 && counts->refused * 50 < counts->offered);
}

Test(properties, generated_programs_stay_valid)
{
    tally counts = {.random = 1};
    for (uint64_t seed = 1; seed <= GENERATED_PROGRAMS; seed += stride()) {
        generator_options options = generator_varied(seed, seed % GENERATOR_FORM_COUNT);
        generator_program program = generator_generate(&options);
        walk(&counts, (cli_module){test_keep(program.words), program.word_count},
             test_format("seed %d", (int)seed));
    }
    assert_few_refusals(&counts);
}

Test(properties, the_corpus_stays_valid)
{
    tally counts = {.random = 2};
    test_files files = test_find_files(test_shared_path("corpus"), "*.spv*");

    for (size_t index = 0; index < files.count; index += stride()) {
        cli_module module;
        if (!cli_load_module(files.paths[index], NULL, &module))
            continue;
        walk(&counts, module, files.paths[index]);
        free(module.words);
    }
    test_free_files(&files);
    assert_few_refusals(&counts);
}
