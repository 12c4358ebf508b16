/* Campaigns over a capture find the bugs that are planted in the faulty driver. */
#include "tests/repro/story.h"

#include <string.h>

/* No shader of the capture has either instruction, so only a variant can meet the bug. */
#define CRASHES_ON_SWITCH FAULTY("FAULTY_OPCODE=251", "FAULTY_ACTION=crash")
#define DIVIDES_FOR_MODULUS                                                                        \
    FAULTY("FAULTY_OPCODE=137", "FAULTY_ACTION=miscompile", "FAULTY_BECOMES=134")

/* With no loop, in it or in its variants, a miscompiled one cannot run for ever. */
#define CAMPAIGN LIST("fuzz", "capture", "--seeds=1..2", "--skip=wrap-in-loop", "-o", "found")

static const char program[] =
    "OpCapability Shader  OpMemoryModel Logical GLSL450\n"
    "OpEntryPoint GLCompute %main \"main\"  OpExecutionMode %main LocalSize 1 1 1\n"
    "OpDecorate %buffer DescriptorSet 0  OpDecorate %buffer Binding 0\n"
    "OpDecorate %block BufferBlock  OpMemberDecorate %block 0 Offset 0\n"
    "%void = OpTypeVoid  %action = OpTypeFunction %void  %uint = OpTypeInt 32 0\n"
    "%block = OpTypeStruct %uint  %to_block = OpTypePointer Uniform %block\n"
    "%to_uint = OpTypePointer Uniform %uint  %buffer = OpVariable %to_block Uniform\n"
    "%zero = OpConstant %uint 0  %seven = OpConstant %uint 7\n"
    "%main = OpFunction %void None %action  %entry = OpLabel\n"
    "%word = OpAccessChain %to_uint %buffer %zero  %va = OpLoad %uint %word\n"
    "%vb = OpIAdd %uint %va %seven  %vc = OpIMul %uint %vb %seven\n"
    "%vd = OpISub %uint %vc %seven  %ve = OpIMul %uint %vd %seven\n"
    "%vf = OpIAdd %uint %ve %seven  OpStore %word %vf  OpReturn  OpFunctionEnd";

static void capture_program(void)
{
    cli_module module = test_assemble(program);
    const char *path =
        test_write_bytes("sum.comp.spv", module.words, module.word_count * sizeof *module.words);
    cli_process run =
        test_tool("run", "--passes", "none", "--capture", "capture", "--", PROGRAM, path);
    cr_assert_eq(run.status, 0, "%s", run.errors);
}

/* Checks each finding, and returns their list. */
static const char *find(const char *const *driver, const char *group)
{
    capture_program();
    cli_process run = test_run_tool(CAMPAIGN, driver);
    cr_assert(run.status == 1 && *run.output, "%s", run.errors);
    for (const char *line = run.output; *line; line = strchr(line, '\n') + 1) {
        const char *path = test_format("%.*s", (int)strcspn(line, "\n"), line);
        test_assert_contains(path, group);
        const char *log = test_read_file(test_path(test_format("%s.log", path)), NULL);
        cr_assert_leq(count_of(log, "\n"), 1 + 5, "%s", log);
        cr_assert(test_exists(test_path(test_format("%s.capture/report.txt", path))));
    }
    return run.output;
}

Test(campaign, finds_a_crash)
{
    const char *findings = find(CRASHES_ON_SWITCH, "found/crash/");
    const char *reproducer = test_format("%.*s.capture", (int)strcspn(findings, "\n"), findings);
    test_assert_contains(test_run_tool(LIST("replay", reproducer), CRASHES_ON_SWITCH).output,
                         "crashed");
}

Test(campaign, finds_a_wrong_result)
{
    test_assert_contains(find(DIVIDES_FOR_MODULUS, "found/differs/"), "obscure-constant");
}

Test(campaign, finds_nothing_on_a_sound_driver)
{
    capture_program();
    cli_process run = test_run_tool(CAMPAIGN, NULL);
    cr_assert_eq(run.status, 0, "%s", run.errors);
    test_assert_contains(run.errors, "0 findings in 0 groups, from 4 tests");
}

Test(campaign, the_log_of_a_crashed_program_shrinks)
{
    const char *shader = SHADER("filter.comp");
    const char *const *driver = FAULTY("FAULTY_OPCODE=137", "FAULTY_ACTION=crash");
    cli_process run = test_run_tool(
        LIST("run", "--fuzz", "1", "--capture", "capture", "--", PROGRAM, shader_path(shader)),
        driver);
    cr_assert_neq(run.status, 0);
    const char *variant = json_string_value(json_at(records_of("capture", "rewrite"), "0/variant"));
    const char *stem = test_format("capture/%s", shader_hash(shader));
    const char *const *shrink =
        LIST("fuzz", test_format("%s.spv", stem), "--shrink",
             test_format("%s.%s.log", stem, variant), "-o", "small.spv", "--crash");
    test_assert_contains(test_run_tool(shrink, NULL).errors,
                         "the variant is not interesting: the driver builds its pipeline");
    run = test_run_tool(shrink, driver);
    cr_assert_eq(run.status, 0, "%s", run.errors);
    const char *log = test_read_file(test_path("small.spv.log"), NULL);
    cr_assert_leq(count_of(log, "\n"), 1 + 5, "%s", log);
    test_assert_contains(log, "obscure-constant");
}
