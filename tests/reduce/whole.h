/* A whole reduction within the test's process. */
#ifndef TESTS_REDUCE_WHOLE_H
#define TESTS_REDUCE_WHOLE_H

#include "finders.h"

static inline cli_module module_of(const search_candidate *candidate)
{
    return (cli_module){candidate->bytes, candidate->size / sizeof(uint32_t)};
}

static inline size_t first_with_op(void *context, const search_candidate *candidates, size_t count)
{
    test_assert_valid(module_of(candidates));
    return test_count_ops(module_of(candidates), *(const SpvOp *)context) ? 0 : count;
}

/* Reduces while the module has the opcode. Every candidate must be valid. */
static inline cli_module reduce_keeping(SpvOp op, cli_module module, const reduce_options *options)
{
    search state = {.judge = {&op, 1, first_with_op, NULL}};
    search_start(&state, module.words, module.word_count * sizeof(uint32_t));
    reduce_module(&state, options);
    cli_module result = module_of(&state.best);
    test_keep(result.words);
    state.best.bytes = NULL;
    search_free(&state);
    return result;
}

#endif
