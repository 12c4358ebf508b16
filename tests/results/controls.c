/* The comparison can be trusted: results are defined, and a miscompile changes them. */
#include "harness.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* A difference means that the generator left something undefined, or that the driver is wrong. */
Test(controls, both_forms_of_a_seed_agree)
{
    seed_range seeds = chosen_seeds(6);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        subject memory = make_subject(generator_varied(seed, GENERATOR_MEMORY));
        subject ssa = make_subject(generator_varied(seed, GENERATOR_SSA));
        int word = driver_first_difference(expected_result(&memory), expected_result(&ssa));
        if (word >= 0)
            report(&memory, "none", test_format("the SSA form differs at word %d", word));
        free_subject(&memory);
        free_subject(&ssa);
    }
}

/* Turns one step of a hash, anywhere in the program, from a sum into a difference. A hash may
 * have any value, so the program stays defined. */
static void plant_miscompile(cli_module module, uint64_t seed)
{
    uint32_t *words = module.words;
    uint32_t uint_type = 0;
    uint32_t multiplier = 0;
    size_t chosen = 0;
    size_t candidates = 0;
    for (size_t at = 5, next; at < module.word_count; at = next) {
        next = at + (words[at] >> SpvWordCountShift);
        SpvOp op = words[at] & SpvOpCodeMask;
        if (op == SpvOpTypeInt && words[at + 3] == 0)
            uint_type = words[at + 1];
        if (op == SpvOpConstant && words[at + 1] == uint_type && words[at + 3] == 31)
            multiplier = words[at + 2];
        if (op == SpvOpIMul && words[at + 4] == multiplier &&
            (words[next] & SpvOpCodeMask) == SpvOpIAdd &&
            generator_random(&seed) % ++candidates == 0)
            chosen = next;
    }
    cr_assert_neq(chosen, 0);
    words[chosen] += SpvOpISub - SpvOpIAdd;
}

Test(controls, most_planted_miscompiles_show)
{
    const char *settings[] = {"VK_WHITTLE_REPLACE", test_folder(), NULL};
    driver *gpu =
        driver_open(&(driver_options){.layer = true, .passes = "none", .settings = settings});
    size_t caught = 0;
    seed_range seeds = chosen_seeds(6);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        generator_options options = {.seed = seed, .form = seed % GENERATOR_FORM_COUNT, .count = 1};
        subject tested = make_subject(options);
        subject wrong = make_subject(options);
        size_t size = tested.program.word_count * sizeof(uint32_t);
        plant_miscompile(subject_module(&wrong), seed);
        test_write_bytes(test_format("%016" PRIx64 ".spv", XXH3_64bits(tested.program.words, size)),
                         wrong.program.words, size);
        driver_buffer actual = run_subject(gpu, &tested, DRIVER_MODULE);
        caught += driver_first_difference(expected_result(&tested), &actual) >= 0;
        free_subject(&tested);
        free_subject(&wrong);
    }
    driver_close(gpu);
    cr_log_info("%zu of %" PRIu64 " show", caught, seeds.end - seeds.first);
    cr_expect_geq(2 * caught, seeds.end - seeds.first, "only %zu show", caught);
}
