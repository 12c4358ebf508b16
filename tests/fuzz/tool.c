/* whittle fuzz, as users call it. */
#include "fixture.h"

#include "cli/support/module_file.h"

#include <string.h>
#include <unistd.h>

/* A test of interest that the fuzzer's conditions meet, and no input here does. */
#define HAS_MODULUS                                                                                \
    "sh", "-c", "test \"$WHITTLE_ORIGINAL\" = in.spv && spirv-dis \"$0\" | grep -q OpUMod"

static cli_module write_input(void)
{
    cli_module module = shader_with("%5 = OpLoad %float %input\n"
                                    "%6 = OpFMul %float %5 %half\n"
                                    "%7 = OpFAdd %float %6 %5\n"
                                    "OpStore %output %7  OpReturn",
                                    "");
    cr_assert(cli_save_module(test_path("in.spv"), &module));
    return module;
}

static const char *read_text(const char *name)
{
    return test_read_file(test_path(name), NULL);
}

static size_t count_lines(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

static cli_process expect(int status, cli_process process, const char *message)
{
    cr_assert_eq(process.status, status, "%s", process.errors);
    test_assert_contains(process.errors, message);
    return process;
}

Test(tool, writes_a_variant_and_a_log_that_replays)
{
    cli_module input = write_input();
    cli_process made =
        expect(0, test_tool("fuzz", "in.spv", "-o", "a.spv", "--seed", "5", "--count", "70"), "");
    cr_assert_str_empty(made.errors);
    cli_module variant = test_load_module(test_path("a.spv"));
    test_assert_valid(variant);
    cr_assert_gt(variant.word_count, input.word_count);
    cr_assert_eq(count_lines(read_text("a.spv.log")), 71);

    expect(0, test_tool("fuzz", "in.spv", "-o", "b.spv", "--replay", "a.spv.log"), "");
    cr_assert(test_identical(test_load_module(test_path("b.spv")), variant));
    expect(1, test_tool("fuzz", "a.spv", "-o", "c.spv", "--replay", "a.spv.log"),
           "is a log for the shader");

    test_write_text("more.log",
                    test_format("%ssplit-block at=%%99999 fresh=%%9000\n", read_text("a.spv.log")));
    expect(0, test_tool("fuzz", "in.spv", "-o", "c.spv", "--replay", "more.log"),
           "1 of 71 records");
}

Test(tool, uses_the_chosen_transformations)
{
    write_input();
    expect(0,
           test_tool("fuzz", "in.spv", "-o", "a.spv", "--seed=1", "--count=9", "--only",
                     "Split-Block, wrap-in-loop", "--skip=wrap-in-loop"),
           "");
    cr_assert_eq(test_count_ops(test_load_module(test_path("a.spv")), SpvOpLabel), 10);
    expect(0, test_tool("fuzz", "in.spv", "-o", "a.spv", "--seed=1", "--only=inline-call"),
           "room for only 0");
}

Test(tool, refuses_wrong_usage_and_keeps_its_inputs)
{
    cli_module input = write_input();
    expect(2, test_tool("fuzz", "in.spv", "-o", "a.spv"), "one of --seed");
    expect(2, test_tool("fuzz", "in.spv", "--seed=1"), "-o");
    expect(2, test_tool("fuzz", "in.spv", "-o", "a.spv", "--seed=1", "--replay=x"), "only one");
    expect(2, test_tool("fuzz", "in.spv", "-o", "a.spv", "--seed=1", "--only=fold"), "'fold'");
    expect(2, test_tool("fuzz", "in.spv", "-o", "a.spv", "--seed=1", "--count=100001"), "100000");
    expect(2, test_tool("fuzz", "in.spv", "-o", "a", "--seeds=9..2", "true"), "--seeds");
    expect(2, test_tool("fuzz", "in.spv", "-o", "./in.spv", "--seed=1"), "overwritten");
    expect(2, test_tool("fuzz", "in.spv", "-o", "a.spv", "--seed=1", "--log=./a.spv"), "each");
    expect(0, test_tool("fuzz", "in.spv", "-o", "a.spv", "--seed=1"), "");
    expect(2, test_tool("fuzz", "in.spv", "-o", "a.spv", "--shrink=a.spv.log", "true"),
           "overwritten");
    expect(2, test_tool("fuzz", "in.spv", "-o", "a.spv.log", "--replay=a.spv.log"), "overwritten");
    expect(2, test_tool("fuzz", "in.spv", "-o", "b.spv", "--replay=a.spv.log", "--log=a.spv.log"),
           "overwritten");
    expect(1, test_tool("fuzz", "in.spv", "-o", "b.spv", "--shrink=a.spv.log", "false"),
           "not interesting");
    cr_assert(!test_exists(test_path("b.spv")));
    cr_assert(test_identical(test_load_module(test_path("in.spv")), input));
}

Test(tool, puts_no_log_beside_a_device)
{
    write_input();
    cr_assert_eq(symlink("/dev/null", test_path("null")), 0);
    expect(0, test_tool("fuzz", "in.spv", "-o", "null", "--seed=1"), "");
    cr_assert(!test_exists(test_path("null.log")));
}

Test(tool, shrinks_a_log)
{
    write_input();
    expect(0, test_tool("fuzz", "in.spv", "-o", "a.spv", "--seed=2", "--count=200"), "");
    expect(0, test_tool("fuzz", "in.spv", "-o", "b.spv", "--shrink=a.spv.log", "--", HAS_MODULUS),
           "complete: 200 -> ");
    cr_assert_leq(count_lines(read_text("b.spv.log")), 1 + 3, "%s", read_text("b.spv.log"));
    cli_module shrunk = test_load_module(test_path("b.spv"));
    cr_assert_eq(test_count_ops(shrunk, SpvOpUMod), 1);
    expect(0, test_tool("fuzz", "in.spv", "-o", "c.spv", "--replay=b.spv.log"), "");
    cr_assert(test_identical(test_load_module(test_path("c.spv")), shrunk));
}

Test(tool, a_campaign_can_be_split_by_seeds)
{
    write_input();
#define CAMPAIGN(...) test_tool("fuzz", "in.spv", "--count=6", __VA_ARGS__, "--", HAS_MODULUS)
    const char *whole =
        expect(1, CAMPAIGN("-o", "found", "--seeds=1..6", "-j2"), "from 6 tests").output;
    const char *first = CAMPAIGN("-o", "found", "--seeds=1..3").output;
    const char *second = CAMPAIGN("-o", "found", "--seeds=4..6").output;
    cr_assert_str_eq(whole, test_format("%s%s", first, second));
    test_assert_contains(whole, "obscure-constant/");
    const char *finding = test_format("%.*s", (int)strcspn(whole, "\n"), whole);
    cr_assert(test_exists(test_path(test_format("%s.log", finding))));
    expect(0, CAMPAIGN("-o", "found", "--seeds=1..3", "--only=split-block"), "0 findings");
    expect(1, test_tool("fuzz", "in.spv", "-o", "found", "--seeds=1", "true"),
           "interesting as it is");
}

/* The test's first call is for the shader, its second finds the variant, and its third confirms. */
Test(tool, only_a_second_verdict_makes_a_finding_flaky)
{
    write_input();
#define ON_THIRD_CALL(action)                                                                      \
    test_tool("fuzz", "in.spv", "-o", "found", "--seeds=4", "--", "sh", "-c",                      \
              ("echo >> calls; case $(wc -l < calls) in 1) exit 1;; 3) " action ";; esac"))
    cli_process stopped = expect(1, ON_THIRD_CALL("kill -INT $PPID; sleep 100"),
                                 "seed 4 of in.spv was interesting once, but is not confirmed");
    cr_assert(!*stopped.output && !test_exists(test_path("found/flaky")));
    test_write_text("calls", "");
    test_assert_contains(expect(1, ON_THIRD_CALL("exit 1"), "1 findings").output, "found/flaky/");
}

Test(tool, an_invalid_shader_gets_a_warning_unless_validation_is_skipped)
{
    cli_module invalid = shader_with("%5 = OpIAdd %float %half %half  OpReturn", "");
    cr_assert(cli_save_module(test_path("in.spv"), &invalid));
#define ON_INVALID "fuzz", "in.spv", "-o", "a.spv", "--seed=1", "--only=split-block"
    expect(0, test_tool(ON_INVALID), "warning: in.spv is not valid");
    cr_assert_str_empty(expect(0, test_tool(ON_INVALID, "--skip-validation"), "").errors);
}
