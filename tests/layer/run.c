/* whittle run: the child's environment, its status, and the word when the layer never loads. */
#include "tests/layer/fixture.h"

#include "cli/support/file.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

#define NOT_LOADED "the layer was never loaded"

static const char *client(void)
{
    return test_format("%s/tests/layer_client", test_variable("WHITTLE_TEST_BUILD"));
}

static const char *sample_file(void)
{
    return test_write_bytes("sample.spv", sample().words, size_of(sample()));
}

static void set_up(void)
{
    unsetenv("VK_LAYER_PATH");
    setenv("VK_DRIVER_FILES",
           test_format("%s/tests/mock_driver.json", test_variable("WHITTLE_TEST_BUILD")), true);
}

TestSuite(run, .init = set_up);

Test(run, finds_its_layer_and_a_program_that_destroys_nothing_gets_one_summary)
{
    const char *disabled[] = {"~implicit~", "~all~"};
    for (size_t i = 0; i < 2; i++) {
        setenv("VK_LOADER_LAYERS_DISABLE", disabled[i], true);
        cli_process run = test_tool("run", "--log", "info", "--", client(), sample_file());
        cr_assert_eq(run.status, 0, "%s", run.errors);
        test_assert_contains(run.errors, test_format("shader %s compute", hash_of(sample())));
        cr_assert_eq(count_in(run.errors, "summary: 1 shader, 1 changed"), 1);
        cr_assert_null(strstr(run.errors, NOT_LOADED));
    }
}

Test(run, the_log_can_go_to_standard_output)
{
    cli_process run = test_tool("run", "--log=info", "--log_file=STDOUT", client(), sample_file());
    test_assert_contains(run.output, "summary: 1 shader");
    cr_assert_str_empty(run.errors);
}

Test(run, returns_the_status_and_says_when_the_layer_never_loaded)
{
    cli_process run = test_tool("run", "--", "sh", "-c", "exit 7");
    cr_assert_eq(run.status, 7);
    test_assert_contains(run.errors, NOT_LOADED);
    cr_assert_eq(test_tool("run", "--", "sh", "-c", "kill -KILL $$").status, 128 + SIGKILL);
}

Test(run, passes_on_a_signal)
{
    cli_process run = test_tool("run", "--", "sh", "-c", "kill -TERM $PPID; exec sleep 60");
    cr_assert_eq(run.status, 128 + SIGTERM);
}

Test(run, keeps_the_users_layers_behind_its_own)
{
    setenv("VK_INSTANCE_LAYERS", "VK_LAYER_A_a:VK_LAYER_WHITTLE_optimizer:VK_LAYER_B_b", true);
    setenv("VK_ADD_LAYER_PATH", "/added", true);
    const char *output = test_tool("run", "env").output;
    test_assert_contains(
        output, "\nVK_INSTANCE_LAYERS=VK_LAYER_WHITTLE_optimizer:VK_LAYER_A_a:VK_LAYER_B_b\n");
    test_assert_contains(output, "/explicit_layer.d:/added\n");
    setenv("VK_LAYER_PATH", "/only", true);
    test_assert_contains(test_tool("run", "env").output, "/explicit_layer.d:/only\n");
}

Test(run, settings_become_variables_with_absolute_paths)
{
    const char *output =
        test_tool("run", "--passes", "-lcssa", "--capture", "my shaders", "--verify", "env").output;
    test_assert_contains(output, "VK_WHITTLE_PASSES=-lcssa\n");
    test_assert_contains(output, "VK_WHITTLE_VERIFY=on\n");
    test_assert_contains(output, test_format("VK_WHITTLE_CAPTURE=%s\n", test_path("my shaders")));
    test_assert_contains(test_tool("run", "--verify", "off", "--", "env").output, "VERIFY=off\n");
}

static void assert_refused(cli_process run, int status, const char *cause)
{
    cr_assert_eq(run.status, status);
    test_assert_contains(run.errors, cause);
    cr_assert_str_empty(run.output);
}

Test(run, mistakes_are_refused_before_the_program_starts)
{
    assert_refused(test_tool("run", "--passes", "lcsa", "--", "env"), CLI_USAGE, "merge-return");
    assert_refused(test_tool("run", "--only", "pixel", "--", "env"), CLI_USAGE, "fragment");
    assert_refused(test_tool("run", "--colour", "--", "env"), CLI_USAGE, "--colour");
    assert_refused(test_tool("run", "--log", "info"), CLI_USAGE, "program to run is missing");
    assert_refused(test_tool("run", "./absent"), CLI_FAILED, "cannot run ./absent");
}

Test(run, a_tool_without_its_layer_says_where_it_looked)
{
    const char *copy = test_path("bin/whittle");
    cr_assert(cli_make_folder(test_path("bin")));
    const char *cp[] = {"cp", test_variable("WHITTLE_TEST_TOOL"), copy, NULL};
    cr_assert_eq(test_run((cli_process_options){.argv = cp}).status, 0);
    const char *argv[] = {copy, "run", "env", NULL};
    assert_refused(test_run((cli_process_options){.argv = argv}), CLI_FAILED,
                   test_path("share/vulkan/explicit_layer.d/VkLayer_whittle.json"));
}
