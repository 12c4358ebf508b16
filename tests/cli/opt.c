/* `whittle opt` on one module: passes, formats, reports and refusals. */
#include "tests/cli/example.h"

#include <string.h>

/* The options give what the library gives for the list of passes. */
#define assert_runs(passes, ...)                                                                   \
    do {                                                                                           \
        tool_succeeds("opt", example_path(), "-o", "out.spv", __VA_ARGS__);                        \
        cr_assert(test_identical(read_module("out.spv"),                                           \
                                 test_run_passes(example_module(), passes).module));               \
    } while (0)

Test(opt, runs_the_default_passes_silently)
{
    cli_process process = tool_succeeds("opt", example_path(), "-o", "out.spv");
    cr_assert_str_empty(process.output);
    cr_assert_str_empty(process.errors);
    cli_module output = read_module("out.spv");
    test_assert_valid(output);
    cr_assert_eq(test_count_ops(output, SpvOpReturn), 1);
    test_assert_same(output, test_run_passes(example_module(), "default").module);
}

Test(opt, passes_are_named_in_either_spelling)
{
    assert_runs("none", "--passes", "none");
    assert_runs("merge-return,eliminate-dead-const", "--passes=-lcssa");
    assert_runs("lcssa,merge-return", "--lcssa", "--merge-return");
    assert_runs("lcssa,eliminate-dead-const", "-p", "lcssa", "--eliminate-dead-const");
    assert_runs("lcssa", "--lcssa", "--target-env=vulkan1.1", "--preserve-interface",
                "--skip-validation", "--scalar-block-layout");
    assert_runs("O", "-O");
    assert_runs("O,strip-debug", "-Os", "--strip-debug");
    assert_runs("default", "--verify-each", "--validate-after-all");
}

Test(opt, the_format_follows_the_name_the_option_or_the_input)
{
    const char *binary = write_module("in.spv", example_module());
    cli_module expected = test_run_passes(example_module(), "default").module;
    size_t size = expected.word_count * sizeof(uint32_t);

    tool_succeeds("opt", binary, "-o", "new folder/out.spvasm");
    test_assert_contains(test_read_file(test_path("new folder/out.spvasm"), NULL), "%wanted");
    test_assert_same(read_module("new folder/out.spvasm"), expected);

    test_assert_same(test_assemble(tool_succeeds("opt", example_path()).output), expected);
    cr_assert(!strstr(tool_succeeds("opt", "-S", "--raw-id", binary).output, "%wanted"));
    cr_assert_eq(tool_succeeds("opt", binary).output_size, size);
    cr_assert_eq(tool_succeeds("opt", example_path(), "-o", "-").output_size, size);
}

Test(opt, reads_standard_input)
{
    const char *argv[] = {"sh", "-c", "cat in.spv | \"$WHITTLE_TEST_TOOL\" opt - -o out.spv", NULL};
    write_module("in.spv", example_module());
    assert_status(test_run((cli_process_options){.argv = argv}), CLI_DONE);
    cr_assert_eq(test_count_ops(read_module("out.spv"), SpvOpReturn), 1);
}

Test(opt, a_file_behind_standard_output_is_not_replaced)
{
    const char *argv[] = {"sh", "-c", "\"$WHITTLE_TEST_TOOL\" opt -S \"$0\" -o /dev/stdout >>log",
                          example_path(), NULL};
    test_write_text("log", "earlier\n");
    assert_status(test_run((cli_process_options){.argv = argv}), CLI_DONE);
    test_assert_contains(test_read_file(test_path("log"), NULL), "earlier\n; SPIR-V");
}

Test(opt, a_file_in_a_folder_behind_a_descriptor_is_replaced)
{
    const char *argv[] = {"sh", "-c", "\"$WHITTLE_TEST_TOOL\" opt -S \"$0\" -o /dev/fd/3/out 3<.",
                          example_path(), NULL};
    test_write_text("out", "earlier\n");
    assert_status(test_run((cli_process_options){.argv = argv}), CLI_DONE);
    cr_assert_str_eq(test_read_file(test_path("out"), NULL),
                     tool_succeeds("opt", "-S", example_path()).output);
}

Test(opt, print_after_shows_only_the_named_passes)
{
    const char *errors = tool_succeeds("opt", "--print-after", "lcssa", example_path()).errors;
    test_assert_contains(errors, "after lcssa\n");
    test_assert_same(test_assemble(errors),
                     test_run_passes(example_module(), "merge-return,lcssa").module);
    errors = tool_succeeds("opt", "--print-all", "-p", "lcssa,lcssa", example_path()).errors;
    test_assert_contains(errors, "after lcssa (unchanged)\n");
}

Test(opt, time_passes_has_a_row_for_each_pass)
{
    const char *errors = tool_succeeds("opt", "--time-passes", example_path()).errors;
    test_assert_contains(errors, "\nmerge-return ");
    test_assert_contains(errors, "%        1        1\neliminate-dead-const ");
    test_assert_contains(errors, "100.0%\n");
}

Test(opt, a_module_that_fails_leaves_the_output_alone)
{
    cli_module module = example_module();
    test_write_text("out.spv", "precious");
    module.word_count -= 3;
    tool_refuses(CLI_FAILED, "cut.spv: malformed: ", "opt", write_module("cut.spv", module), "-o",
                 "out.spv");

    module = example_module();
    module.words[5] = 2U << SpvWordCountShift | 8000;
    tool_refuses(CLI_FAILED, "new.spv: unsupported: ", "opt", write_module("new.spv", module), "-o",
                 "out.spv");
    cr_assert_str_eq(test_read_file(test_path("out.spv"), NULL), "precious");
}

Test(opt, a_decline_is_explained_and_is_no_failure)
{
    char *text = test_format("%s", test_read_file(example_path(), NULL));
    *strstr(text, "OpLoopMerge") = ';';
    test_write_text("in.spvasm", text);
    tool_refuses(CLI_DONE, "in.spvasm: merge-return declined: ", "opt", "in.spvasm");
    cr_assert_str_empty(tool_succeeds("opt", "--quiet", "in.spvasm").errors);
}

Test(opt, validates_only_when_asked)
{
    write_module("in.spv", example_module());
    tool_succeeds("opt", "--target-env=vulkan1.0", "in.spv");
    tool_succeeds("opt", "--target-env=vulkan1.1", "--validate", "in.spv");
    tool_refuses(CLI_FAILED, "invalid input", "opt", "--target-env=vulkan1.0", "--validate",
                 "in.spv");
}

Test(opt, a_layout_flag_reaches_the_validator)
{
    char *text = test_format("%s", test_read_file(example_path(), NULL));
    strstr(text, "Offset 0")[strlen("Offset ")] = '2';
    test_write_text("in.spvasm", text);
    tool_refuses(CLI_FAILED, "not aligned", "opt", "--validate", "--target-env=vulkan1.1",
                 "in.spvasm");
    tool_succeeds("opt", "--validate", "--target-env=vulkan1.1", "--skip-block-layout",
                  "in.spvasm");
}

Test(opt, wrong_usage_is_explained)
{
    tool_refuses(CLI_USAGE, "an input is missing", "opt");
    tool_refuses(CLI_USAGE, "merge-return", "opt", "--passes", "merge-retrun", "in.spv");
    tool_refuses(CLI_USAGE, "--loop-fusion", "opt", "--loop-fusion", "in.spv");
    tool_refuses(CLI_USAGE, "-O3", "opt", "-O3", "in.spv");
    tool_refuses(CLI_USAGE, "'metal'", "opt", "--target-env=metal", "in.spv");
    tool_refuses(CLI_USAGE, "--jobs", "opt", "-j", "0", "in.spv");
    tool_refuses(CLI_USAGE, "ID=VALUE", "opt", "--spec", "7", "in.spv");
    tool_refuses(CLI_USAGE, "SpecId", "opt", "--spec", "size=1", "in.spv");
    tool_refuses(CLI_USAGE, "no pass that will run", "opt", "--lcssa", "--print-after",
                 "merge-return", "in.spv");
}
