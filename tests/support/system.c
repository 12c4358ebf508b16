/* Memory, files and programs for tests. */
#include "tests/support/system.h"

#include "cli/support/file.h"

#include <criterion/criterion.h>
#include <libgen.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    TIMEOUT_SECONDS = 120,
    MAX_ARGUMENTS = 64
};

void *test_keep(void *memory)
{
    /* Memory that stays reachable is no leak. */
    static struct kept {
        void *memory;
        struct kept *next;
    } * _Atomic all_kept;
    struct kept *kept = cli_allocated(malloc(sizeof *kept));
    kept->memory = cli_allocated(memory);
    kept->next = atomic_exchange(&all_kept, kept);
    return memory;
}

const char *test_variable(const char *name)
{
    const char *value = getenv(name);
    cr_assert(value, "%s is not set: run the tests with ctest, or source test-env.sh", name);
    return value;
}

const char *test_shared_path(const char *name)
{
    const char *folder = getenv("WHITTLE_TEST_SHARED");
    if (!folder)
        cr_skip_test("there is no folder of real shaders beside the checkout");
    return test_format("%s/%s", folder, name);
}

static char *own_folder;
static pid_t folder_owner;

static void remove_own_folder(void)
{
    if (getpid() == folder_owner)
        cli_remove_folder(own_folder);
}

const char *test_folder(void)
{
    if (!own_folder) {
        own_folder = cli_make_temporary_folder();
        cr_assert(own_folder);
        folder_owner = getpid();
        atexit(remove_own_folder);
    }
    return own_folder;
}

const char *test_path(const char *name)
{
    return test_format("%s/%s", test_folder(), name);
}

const char *test_write_bytes(const char *name, const void *bytes, size_t size)
{
    const char *path = test_path(name);
    cr_assert(cli_make_folder(dirname(test_format("%s", path))));
    cr_assert(cli_write_file(path, bytes, size));
    return path;
}

const char *test_write_text(const char *name, const char *text)
{
    return test_write_bytes(name, text, strlen(text));
}

const char *test_read_file(const char *path, size_t *size)
{
    char *bytes = cli_read_file(path, size);
    cr_assert(bytes, "cannot read %s", path);
    return test_keep(bytes);
}

bool test_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

cli_process test_run(cli_process_options options)
{
    options.output = CLI_OUTPUT_CAPTURE;
    if (!options.folder)
        options.folder = test_folder();
    if (options.timeout <= 0)
        options.timeout = TIMEOUT_SECONDS;
    cli_process process;
    cr_assert(cli_process_run(&process, &options));
    test_keep(process.output);
    test_keep(process.errors);
    return process;
}

cli_process test_run_tool(const char *const *arguments, const char *const *environment)
{
    const char *argv[MAX_ARGUMENTS + 2] = {test_variable("WHITTLE_TEST_TOOL")};
    for (size_t i = 0; arguments[i]; i++) {
        cr_assert(i < MAX_ARGUMENTS);
        argv[i + 1] = arguments[i];
    }
    cli_process process = test_run((cli_process_options){.argv = argv, .environment = environment});
    cr_assert(process.outcome == CLI_EXITED, "the tool %s (signal %d):\n%s",
              process.outcome == CLI_TIMED_OUT ? "timed out" : "crashed", process.status,
              process.errors);
    return process;
}

void test_assert_contains(const char *text, const char *part)
{
    cr_assert(strstr(text, part), "\"%s\" is not in:\n%s", part, text);
}
