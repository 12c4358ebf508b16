/* `whittle opt` on folders and on several files. */
#include "tests/cli/example.h"

static void assert_optimized(const char *name)
{
    cr_assert_eq(test_count_ops(read_module(name), SpvOpReturn), 1, "%s", name);
}

Test(opt_folders, names_and_formats_are_kept_and_a_failure_stops_nothing)
{
    write_module("in/a b.SPV", example_module());
    test_write_text("in/bad.spv", "text");
    test_write_text("in/deep/er/c.spvasm", test_read_file(example_path(), NULL));
    test_write_text("in/notes.txt", "no module");
    cli_process process = assert_status(test_tool("opt", "in/", "-o", "out"), CLI_FAILED);
    test_assert_contains(process.errors, "in/bad.spv: ");
    test_assert_contains(process.errors, "3 modules: 2 changed, 0 unchanged, 1 failed");
    assert_optimized("out/a b.SPV");
    test_assert_contains(test_read_file(test_path("out/deep/er/c.spvasm"), NULL), "OpPhi");
    cr_assert(!test_exists(test_path("out/bad.spv")) && !test_exists(test_path("out/notes.txt")));
}

Test(opt_folders, many_files_are_rewritten_in_place_on_several_threads)
{
    cli_module module = example_module();
    for (int i = 0; i < 100; i++)
        write_module(test_format("in/%d/%d.spv", i % 7, i), module);
    tool_succeeds("opt", "-j4", "in", "-o", "in");
    for (int i = 0; i < 100; i++)
        assert_optimized(test_format("in/%d/%d.spv", i % 7, i));
}

Test(opt_folders, without_an_output_it_only_counts)
{
    write_module("in/a.spv", example_module());
    test_assert_contains(tool_succeeds("opt", "in").output, "1 module: 1 changed");
    cr_assert(test_identical(read_module("in/a.spv"), example_module()));
}

Test(opt_folders, a_format_option_changes_the_suffix)
{
    write_module("a.frag.spv", example_module());
    tool_succeeds("opt", "-S", "a.frag.spv", "-o", "text/");
    tool_succeeds("opt", "--binary", "text", example_path(), "-o", "binary");
    assert_optimized("text/a.frag.spvasm");
    assert_optimized("binary/a.frag.spv");
    assert_optimized("binary/search.spv");
}

Test(opt_folders, earlier_results_inside_the_input_are_not_read_again)
{
    write_module("in/a.spv", example_module());
    tool_succeeds("opt", "in", "-o", "in/out");
    test_assert_contains(tool_succeeds("opt", "in", "-o", "./in/out/").errors, "1 module:");
}

Test(opt_folders, no_result_overwrites_another)
{
    write_module("one/a.spv", example_module());
    write_module("two/a.spv", example_module());
    tool_refuses(CLI_FAILED, "both be written to out/a.spv", "opt", "one", "two", "-o", "out");
    tool_refuses(CLI_USAGE, "must name a folder", "opt", "one", "two", "-o", "out.spv");
    cr_assert(!test_exists(test_path("out")));
}

Test(opt_folders, a_folder_without_modules_is_a_failure)
{
    test_write_text("in/shader.glsl", "");
    tool_refuses(CLI_FAILED, "no .spv or .spvasm file in in", "opt", "in", "-o", "out");
}
