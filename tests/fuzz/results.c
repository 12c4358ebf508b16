/* On a driver, a variant computes what its program does, and so does the optimized variant. */
#include "fixture.h"

#include "tests/results/harness.h"

#include <inttypes.h>

static void check_variant(driver *gpu, trial *optimizer, subject *original, uint64_t seed)
{
    const generator_program *program = &original->program;
    fuzz_variant variant;
    fuzz_generate(program->words, program->word_count, &(fuzz_options){.seed = seed}, &variant);
    const driver_buffer *expected = expected_result(original);
    subject fuzzed = *original;
    fuzzed.program.words = module_of(&variant).words;
    fuzzed.program.word_count = variant.word_count;

    driver_buffer actual = run_subject(gpu, &fuzzed, DRIVER_MODULE);
    int word = driver_first_difference(expected, &actual);
    if (word >= 0)
        report(original, "none",
               test_format("word %d differs in the variant of seed %" PRIu64, word, seed));
    cr_expect(check(optimizer, &fuzzed, DRIVER_MODULE));
    fuzz_variant_free(&variant);
}

Test(results, variants_compute_the_same)
{
    driver *gpu = driver_open(NULL);
    trial optimizer = {.passes = "O"};
    seed_range seeds = chosen_seeds(12);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        subject original = varied_subject(seed);
        check_variant(gpu, &optimizer, &original, seed);
        free_subject(&original);
    }
    end_trial(&optimizer);
    driver_close(gpu);
}
