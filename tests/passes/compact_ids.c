/* compact-ids. */
#include "tests/support/modules.h"

#include <criterion/criterion.h>

/* Its literals look like ids, and a 64-bit selector decides how the switch is read. */
static const char sparse[] =
    "OpCapability Shader\nOpCapability Int64\n"
    "OpMemoryModel Logical GLSL450\nOpEntryPoint GLCompute %90 \"main\"\n"
    "OpExecutionMode %90 LocalSize 90 1 1\nOpName %50 \"n\"\n"
    "%80 = OpTypeVoid\n%70 = OpTypeFunction %80\n%60 = OpTypeInt 64 0\n"
    "%50 = OpConstant %60 50\n%55 = OpConstant %60 55\n"
    "%90 = OpFunction %80 None %70\n%40 = OpLabel\n"
    "OpSelectionMerge %20 None\nOpSwitch %50 %20 30 %30\n"
    "%30 = OpLabel\nOpBranch %20\n%20 = OpLabel\nOpReturn\nOpFunctionEnd\n";

Test(compact_ids, numbers_ids_as_they_appear)
{
    cli_module input = test_assemble(sparse);
    cli_module output = test_run_passes(input, "compact-ids").module;
    test_assert_same(output, input);
    cr_assert(output.words[3] == 10);
    cr_assert(test_run_passes(output, "compact-ids").status == WHITTLE_UNCHANGED);
}

Test(compact_ids, other_passes_may_come_before_and_after)
{
    cli_module input = test_assemble(sparse);
    cli_module output =
        test_run_passes(input, "lcssa,compact-ids,eliminate-dead-const,compact-ids").module;
    test_assert_same(output, test_run_passes(input, "eliminate-dead-const").module);
    cr_assert(output.words[3] == 9);
}
