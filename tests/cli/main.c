/* The tool's frame: help, version, wrong usage, and `whittle passes`. */
#include "tests/cli/example.h"

#include <string.h>
#include <vulkan/vulkan_core.h>

Test(main, every_listed_command_has_help_that_fits_a_terminal)
{
    const char *line = strstr(tool_succeeds("--help").output, "Commands:");
    size_t count = 0;
    while ((line = strstr(line + 1, "\n  "))) {
        const char *name = test_format("%.*s", (int)strcspn(line + 3, " "), line + 3);
        cli_process help = tool_succeeds(name, "--help");
        test_assert_contains(help.output, test_format("Usage: whittle %s", name));
        cr_assert_str_eq(help.output, tool_succeeds("help", name).output);
        for (const char *text = help.output; *text; text += strcspn(text, "\n") + 1)
            cr_expect(strcspn(text, "\n") <= 100, "too long: %.100s", text);
        count++;
    }
    cr_assert(count >= 3);
}

Test(main, the_version_names_both_headers)
{
    const char *output = tool_succeeds("--version").output;
    test_assert_contains(output, whittle_version());
    test_assert_contains(output, whittle_grammar_version());
    test_assert_contains(output, test_format(".%d\n", VK_HEADER_VERSION));
}

Test(main, wrong_usage_is_status_2)
{
    tool_refuses(CLI_USAGE, "a command is missing", NULL);
    tool_refuses(CLI_USAGE, "no command 'optimise'", "optimise");
    tool_refuses(CLI_USAGE, "'whittle passes --help'", "passes", "extra");
}

Test(main, a_full_standard_output_is_a_failure)
{
    const char *argv[] = {"sh", "-c", "\"$WHITTLE_TEST_TOOL\" passes >/dev/full", NULL};
    cli_process process = assert_status(test_run((cli_process_options){.argv = argv}), CLI_FAILED);
    test_assert_contains(process.errors, "No space left");
}

Test(passes, lists_every_pass_and_preset)
{
    const char *output = tool_succeeds("passes").output;
    for (size_t i = 0; whittle_pass_at(i); i++)
        test_assert_contains(output, test_format("\n  %s ", whittle_pass_at(i)->name));
    for (size_t i = 0; whittle_preset_at(i); i++)
        test_assert_contains(output, test_format("\n  %s ", whittle_preset_at(i)->name));
    test_assert_contains(output, "merge-return,lcssa,eliminate-dead-const\n");
}
