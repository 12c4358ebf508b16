/* The targets that take a module: the passes, the reducer's finders and the fuzzer.
 *
 * An input is a plain SPIR-V file, whose generator word seeds the target's choices. Nothing may
 * crash on any module. A valid one must also give valid output, and no internal fault.
 */
#include "tests/hardening/targets/target.h"

#include "cli/support/message.h"
#include "ir/inspect.h"
#include "passes/fuzz/fuzz.h"
#include "passes/reduce/trial.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_STEPS = 6,
    FINDERS_PER_RUN = 3,
    TRANSFORMATIONS = 40
};

typedef struct subject {
    cli_module module;
    uint64_t random;
    bool is_verified; /* by ir_verify */
    char action[1000];
} subject;

static void make_seed(target_input *input, uint64_t seed)
{
    cli_module module = target_generate(seed);
    module.words[2] = seed;
    target_set_input(input, module.words, module.word_count * sizeof *module.words);
    free(module.words);
}

static void verify(ir_module *module, void *context)
{
    (void)context;
    ir_verify(module, WHITTLE_MALFORMED);
}

/* A copy of the exact size lets the sanitizer see a read past the end. */
static bool run_on_module(const uint8_t *bytes, size_t size, bool (*run)(subject *input))
{
    char message[WHITTLE_MESSAGE_SIZE];
    subject input = {.module = {memcpy(cli_allocated(malloc(size)), bytes, size), size / 4}};
    input.random = input.module.word_count > 2 ? input.module.words[2] : 0;
    input.is_verified = ir_with_module(input.module.words, input.module.word_count, NULL, verify,
                                       NULL, message) == WHITTLE_UNCHANGED;
    bool is_accepted = run(&input);
    if (memcmp(input.module.words, bytes, size) != 0)
        target_fail("the input was written to", input.action);
    free(input.module.words);
    return is_accepted;
}

static bool is_valid(cli_module module, char **error)
{
    return cli_validate(&module, &(cli_target){.relaxations = CLI_SKIP_BLOCK_LAYOUT}, error);
}

/* The validator is slow, so it sees one output in four, and the input only after a fault. */
static void judge(subject *input, whittle_status status, cli_module output, const char *message)
{
    char *error = NULL;
    if (!input->is_verified)
        return;
    if (status == WHITTLE_CHANGED && target_pick(&input->random, 4) == 0 &&
        !is_valid(output, &error))
        message = error;
    if ((error || status == WHITTLE_INTERNAL) && is_valid(input->module, NULL))
        target_fail(input->action, message);
    free(error);
}

/* ---- The passes ---- */

/* A preset, a few passes in any order, or a preset and then those. */
static whittle_passes pick_passes(subject *input)
{
    static const char *const starts[] = {"default", "O", "specialize", "none", "none", "O"};
    size_t start = target_pick(&input->random, sizeof starts / sizeof *starts);
    size_t pass_count = 0;
    while (whittle_pass_at(pass_count))
        pass_count++;
    char *end = stpcpy(input->action, starts[start]);
    for (size_t steps = start < 3 ? 0 : 1 + target_pick(&input->random, MOST_STEPS); steps; steps--)
        end += sprintf(end, ",%s", whittle_pass_at(target_pick(&input->random, pass_count))->name);

    whittle_passes passes;
    char message[WHITTLE_MESSAGE_SIZE];
    if (!whittle_parse_passes(input->action, &passes, message, sizeof message))
        target_fail(input->action, message);
    return passes;
}

/* Verifying opens everything, and so hides the short cuts for what is closed. */
static void compare_unverified(const subject *input, whittle_options options,
                               const whittle_result *verified)
{
    whittle_result result;
    options.verify = false;
    whittle_optimize(input->module.words, input->module.word_count, &options, &result);
    bool is_same = result.word_count == verified->word_count &&
                   (!result.words || !memcmp(result.words, verified->words, result.word_count * 4));
    if (!is_same && is_valid(input->module, NULL))
        target_fail(input->action, "the output is another without verify");
    whittle_release(&result, NULL);
}

static bool optimize(subject *input)
{
    whittle_passes passes = pick_passes(input);
    whittle_spec_value value = {target_pick(&input->random, 4), 1, NULL};
    whittle_specialization specialization = {&value, 1, "main", WHITTLE_ANY_MODEL};
    whittle_options options = {
        .passes = &passes,
        .specialization = target_pick(&input->random, 2) ? &specialization : NULL,
        .verify = input->is_verified && target_pick(&input->random, 4) == 0,
    };
    whittle_result result;
    whittle_optimize(input->module.words, input->module.word_count, &options, &result);
    judge(input, result.status, (cli_module){result.words, result.word_count}, result.message);
    if (options.verify && result.status <= WHITTLE_UNCHANGED)
        compare_unverified(input, options, &result);
    whittle_release(&result, NULL);
    return result.status == WHITTLE_CHANGED;
}

static bool run_passes(const uint8_t *bytes, size_t size)
{
    return run_on_module(bytes, size, optimize);
}

const hardening_target target_passes = {"passes", false, make_seed, target_mutate_module,
                                        run_passes};

/* ---- The reducer's finders ---- */

static bool try_finder(subject *input, const reduce_trial *trial)
{
    size_t count;
    free(reduce_list(trial, &count));
    uint8_t *states = cli_allocated(malloc(count + 1));
    size_t rarity = 1 + target_pick(&input->random, 8);
    for (size_t index = 0; index < count; index++)
        states[index] = target_pick(&input->random, rarity) ? SEARCH_OPEN : SEARCH_TAKEN;

    search_candidate candidate = {0};
    uint64_t cost;
    char message[WHITTLE_MESSAGE_SIZE];
    bool is_offered = reduce_make(trial, states, &candidate, &cost, message) == SEARCH_OFFERED;
    snprintf(input->action, sizeof input->action, "the finder '%s'", trial->finder->name);
    if (is_offered && !trial->finder->asks_validator)
        judge(input, WHITTLE_CHANGED, (cli_module){candidate.bytes, candidate.size / 4}, message);
    free(candidate.bytes);
    free(states);
    return is_offered;
}

static bool try_finders(subject *input)
{
#define FINDER_ADDRESS(name) &reduce_##name,
    static const reduce_finder *const finders[] = {REDUCE_FINDERS(FINDER_ADDRESS)};
    reduce_options options = {.keep_interface = target_pick(&input->random, 2),
                              .keep_defined = target_pick(&input->random, 2)};
    char message[WHITTLE_MESSAGE_SIZE];
    if (!reduce_accepts(input->module.words, input->module.word_count, &options, message))
        return false;
    bool is_accepted = false;
    for (size_t round = 0; round < FINDERS_PER_RUN; round++) {
        reduce_trial trial = {
            .words = input->module.words,
            .word_count = input->module.word_count,
            .options = &options,
            .finder = finders[target_pick(&input->random, sizeof finders / sizeof *finders)],
            .verifies = input->is_verified,
        };
        trial.tidying = round ? generator_random(&input->random) & REDUCE_TIDY_ALL : 0;
        is_accepted |= try_finder(input, &trial);
    }
    return is_accepted;
}

static bool run_finders(const uint8_t *bytes, size_t size)
{
    return run_on_module(bytes, size, try_finders);
}

const hardening_target target_finders = {"finders", false, make_seed, target_mutate_module,
                                         run_finders};

/* ---- The fuzzer, which the layer runs on whatever a program gives it ---- */

static bool make_variant(subject *input)
{
    fuzz_options options = {.seed = input->random, .count = TRANSFORMATIONS};
    fuzz_variant variant;
    whittle_status status =
        fuzz_generate(input->module.words, input->module.word_count, &options, &variant);
    strcpy(input->action, "a variant");
    judge(input, status, (cli_module){variant.words, variant.word_count}, variant.message);
    fuzz_variant_free(&variant);
    return status == WHITTLE_CHANGED;
}

static bool run_variants(const uint8_t *bytes, size_t size)
{
    return run_on_module(bytes, size, make_variant);
}

const hardening_target target_variants = {"variants", false, make_seed, target_mutate_module,
                                          run_variants};
