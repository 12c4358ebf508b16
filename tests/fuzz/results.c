/* On a driver, a variant computes what its program does. */
#include "fixture.h"

#include "tests/results/harness.h"

#include <inttypes.h>

static void check_variant(driver *gpu, subject *original, uint64_t seed)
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
    fuzz_variant_free(&variant);
}

Test(results, variants_compute_the_same)
{
    driver *gpu = driver_open(NULL);
    seed_range seeds = chosen_seeds(12);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        subject original = varied_subject(seed);
        check_variant(gpu, &original, seed);
        free_subject(&original);
    }
    driver_close(gpu);
}
