/* Memory, files and programs for tests. A function that cannot do its job fails the test. What it
 * returns lives until the test ends, since Criterion gives each test a process of its own. */
#ifndef TESTS_SUPPORT_SYSTEM_H
#define TESTS_SUPPORT_SYSTEM_H

#include "cli/support/message.h"
#include "cli/support/process.h"

/* Takes over memory from malloc, and returns it. */
void *test_keep(void *memory);

#define test_format(...) ((char *)test_keep(cli_format(__VA_ARGS__)))

/* A variable of test-env.sh, which must be set. */
const char *test_variable(const char *name);

/* A path in the folder of real shaders beside the checkout. Skips the test if that is absent. */
const char *test_shared_path(const char *name);

/* The test's own folder, which is removed when it ends; and a path in it. */
const char *test_folder(void);
const char *test_path(const char *name);

/* Both write a file in the test's folder, with the folders above it, and return its path. */
const char *test_write_bytes(const char *name, const void *bytes, size_t size);
const char *test_write_text(const char *name, const char *text);

/* With a zero after the bytes. `size` may be NULL. */
const char *test_read_file(const char *path, size_t *size);

bool test_exists(const char *path);

/* Runs a program with its output captured. Unless the options say otherwise, it starts in the
 * test's folder and has two minutes. */
cli_process test_run(cli_process_options options);

/* Runs the tool, which must exit by itself: test_tool("opt", "in.spv").status */
#define test_tool(...) test_run_tool((const char *const[]){__VA_ARGS__, NULL}, NULL)
cli_process test_run_tool(const char *const *arguments, const char *const *environment);

void test_assert_contains(const char *text, const char *part);

#endif
