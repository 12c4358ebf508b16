/* Inputs for the tests of the tool. */
#ifndef TESTS_CLI_EXAMPLE_H
#define TESTS_CLI_EXAMPLE_H

#include "tests/support/modules.h"

#include <criterion/criterion.h>

/* Assembly with two returns, a value that leaves a loop, and an unused constant. */
static inline const char *example_path(void)
{
    return test_format("%s/examples/search.spvasm", test_variable("WHITTLE_TEST_SOURCE"));
}

static inline cli_module example_module(void)
{
    return test_load_module(example_path());
}

static inline const char *write_module(const char *name, cli_module module)
{
    return test_write_bytes(name, module.words, module.word_count * sizeof *module.words);
}

static inline cli_module read_module(const char *name)
{
    return test_load_module(test_path(name));
}

static inline cli_process assert_status(cli_process process, int status)
{
    cr_assert(process.status == status, "status %d, not %d:\n%s", process.status, status,
              process.errors);
    return process;
}

/* Runs the tool, which must succeed; or must end with that status and name the cause. */
#define tool_succeeds(...) assert_status(test_tool(__VA_ARGS__), CLI_DONE)
#define tool_refuses(status, cause, ...)                                                           \
    test_assert_contains(assert_status(test_tool(__VA_ARGS__), status).errors, cause)

#endif
