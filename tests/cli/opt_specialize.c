/* `whittle opt`'s options for specialization constants, in both spellings. */
#include "tests/cli/example.h"

#include <string.h>

/* Each of two entry points stores its own constant. */
static void write_input(void)
{
    test_write_text("in.spvasm",
                    "OpCapability Shader\nOpMemoryModel Logical GLSL450\n"
                    "OpEntryPoint Vertex %first \"first\" %count_out\n"
                    "OpEntryPoint Vertex %second \"second\" %scale_out\n"
                    "OpDecorate %count SpecId 3\nOpDecorate %scale SpecId 70\n"
                    "OpDecorate %count_out Location 0\nOpDecorate %scale_out Location 0\n"
                    "%void = OpTypeVoid\n%type = OpTypeFunction %void\n"
                    "%int = OpTypeInt 32 1\n%float = OpTypeFloat 32\n"
                    "%count = OpSpecConstant %int 11\n%scale = OpSpecConstant %float 1.5\n"
                    "%int_out = OpTypePointer Output %int\n"
                    "%float_out = OpTypePointer Output %float\n"
                    "%count_out = OpVariable %int_out Output\n"
                    "%scale_out = OpVariable %float_out Output\n"
                    "%first = OpFunction %void None %type\n%1 = OpLabel\n"
                    "OpStore %count_out %count\nOpReturn\nOpFunctionEnd\n"
                    "%second = OpFunction %void None %type\n%2 = OpLabel\n"
                    "OpStore %scale_out %scale\nOpReturn\nOpFunctionEnd\n");
}

TestSuite(opt_specialize, .init = write_input);

#define specialized(...) tool_succeeds("opt", "--validate", "in.spvasm", __VA_ARGS__).output

Test(opt_specialize, values_are_read_in_the_constants_types_and_frozen_before_other_passes)
{
    const char *text = specialized("--spec", "3=1", "--spec=70=0.25", "--spec", "3=-9", "--lcssa");
    test_assert_contains(text, "OpConstant %int -9\n");
    test_assert_contains(text, "OpConstant %float 0.25\n");
    cr_assert(!strstr(text, "Spec"));
    cr_assert_str_eq(specialized("--spec", "3=-9,70=0.25", "--passes=-lcssa"),
                     specialized("--spec", "3=-9,70=0.25", "--passes", "default"));
}

Test(opt_specialize, new_defaults_are_frozen_only_on_request)
{
    const char *text = specialized("--set-spec-const-default-value", " 3:4  70:2 ");
    test_assert_contains(text, "OpSpecConstant %int 4\n");
    test_assert_contains(text, "OpSpecConstant %float 2\n");
    text = specialized("--set-spec-const-default-value=3:4", "--freeze-spec-const");
    test_assert_contains(text, "OpConstant %int 4\n");
    test_assert_contains(text, "OpConstant %float 1.5\n");
}

Test(opt_specialize, one_entry_point_is_kept)
{
    const char *text = specialized("--entry-point", "second", "--passes", "none");
    cr_assert(strstr(text, "\"second\"") && !strstr(text, "\"first\""));
}

Test(opt_specialize, without_passes_it_does_what_the_layer_does_for_a_pipeline)
{
    whittle_spec_value value = {.id = 3, .bits = 5};
    whittle_specialization stage = {&value, 1, "first", SpvExecutionModelVertex};
    test_optimized expected = test_try_passes(read_module("in.spvasm"), "specialize", &stage);
    tool_succeeds("opt", "--spec", "3=5", "--entry-point", "first", "in.spvasm", "-o", "out.spv");
    cr_assert(test_identical(read_module("out.spv"), expected.module));
    cr_assert_eq(test_count_ops(expected.module, SpvOpFunction), 1);
}

Test(opt_specialize, slips_are_named)
{
    tool_refuses(CLI_DONE, "no constant has SpecId 4", "opt", "--spec=4=1", "--lcssa", "in.spvasm");
    tool_refuses(CLI_FAILED, "many", "opt", "--spec=3=many", "--lcssa", "in.spvasm");
    tool_refuses(CLI_FAILED, "third", "opt", "--entry-point=third", "--lcssa", "in.spvasm");
}
