/* Modules for tests: assembled, validated, optimized and compared. A function that cannot do its
 * job fails the test. What it returns lives until the test ends. */
#ifndef TESTS_SUPPORT_MODULES_H
#define TESTS_SUPPORT_MODULES_H

#include "cli/support/spirv_tools.h"
#include "tests/support/system.h"

#include <spirv/unified1/spirv.h>
#include <whittle.h>

/* Numeric ids are kept. The version is that of a first line "; Version: 1.3", else the lowest in
 * which the module is valid. */
cli_module test_assemble(const char *text);

/* A binary or assembly. */
cli_module test_load_module(const char *path);

const char *test_disassemble(cli_module module);

/* By the general rules of its version; or by an environment's, such as "vulkan1.2". Block layouts
 * are not checked, since they depend on the device's features. */
void test_assert_valid(cli_module module);
void test_assert_valid_for(cli_module module, const char *environment);

/* The same instructions in the same order, whatever the ids' numbers and the headers. */
void test_assert_same(cli_module actual, cli_module expected);

/* Word for word, headers too. */
bool test_identical(cli_module first, cli_module second);

size_t test_count_ops(cli_module module, SpvOp op);

typedef struct test_optimized {
    cli_module module; /* the input, unless the status is WHITTLE_CHANGED */
    whittle_status status;
    const char *message;
    const char *declines; /* a line "pass: reason" for each; empty if there was none */
} test_optimized;

/* Runs a list of passes, verifying the IR after each. Any status is returned. `specialization`
 * may be NULL. */
test_optimized test_try_passes(cli_module input, const char *passes,
                               const whittle_specialization *specialization);

/* The same without that verifying, as the layer runs them by default. */
test_optimized test_try_unverified(cli_module input, const char *passes);

/* As test_try_passes, but the input and the output must be valid, and no pass may fail. */
test_optimized test_run_passes(cli_module input, const char *passes);

/* The passes turn one text into the other, and decline nothing. */
void test_assert_rewrites(const char *passes, const char *before, const char *after);
void test_assert_unchanged(const char *passes, const char *text);

#endif
