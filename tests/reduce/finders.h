/* Trials for tests. What a function returns lives until the test ends. */
#ifndef TESTS_REDUCE_FINDERS_H
#define TESTS_REDUCE_FINDERS_H

#include "passes/reduce/trial.h"
#include "tests/support/modules.h"

#include <stdlib.h>
#include <string.h>

static inline reduce_trial trial_of(cli_module module, const reduce_finder *finder,
                                    const reduce_options *options)
{
    return (reduce_trial){module.words, module.word_count, options, finder, 0, true};
}

static inline size_t count_opportunities(const reduce_trial *trial)
{
    size_t count;
    free(reduce_list(trial, &count));
    return count;
}

typedef struct outcome {
    search_offer offer;
    cli_module module; /* the input, unless a candidate is offered */
    char message[WHITTLE_MESSAGE_SIZE];
} outcome;

static inline outcome run_trial(const reduce_trial *trial, uint8_t *states)
{
    outcome result = {.module = {(uint32_t *)trial->words, trial->word_count}};
    search_candidate candidate = {0};
    uint64_t cost;
    result.offer = reduce_make(trial, states, &candidate, &cost, result.message);
    if (result.offer == SEARCH_OFFERED)
        result.module = (cli_module){test_keep(candidate.bytes), candidate.size / sizeof(uint32_t)};
    return result;
}

/* With every opportunity of the finder. */
static inline outcome apply_all(cli_module module, const reduce_finder *finder,
                                const reduce_options *options, unsigned tidying)
{
    reduce_trial trial = trial_of(module, finder, options);
    trial.tidying = tidying;
    size_t count = count_opportunities(&trial);
    outcome result = run_trial(&trial, memset(test_keep(malloc(count + 1)), SEARCH_TAKEN, count));
    test_assert_valid(result.module);
    return result;
}

/* The start of a compute shader's text, up to its decorations; and its first types. */
#define COMPUTE_PREAMBLE                                                                           \
    "OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint GLCompute %main \"main\"\n"    \
    "OpExecutionMode %main LocalSize 1 1 1\n"
#define COMMON_TYPES                                                                               \
    "%void = OpTypeVoid %action = OpTypeFunction %void %bool = OpTypeBool %int = OpTypeInt 32 0\n" \
    "%local = OpTypePointer Function %int %one = OpConstant %int 1 %yes = OpConstantTrue %bool\n"

static inline cli_module compute_shader(const char *globals, const char *body)
{
    return test_assemble(
        test_format("%s %s %s %s OpFunctionEnd", COMPUTE_PREAMBLE COMMON_TYPES, globals,
                    "%main = OpFunction %void None %action %entry = OpLabel", body));
}

#endif
