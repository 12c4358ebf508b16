/* eliminate-dead-functions. */
#include "tests/passes/shapes.h"

#define PASS "eliminate-dead-functions"
#define LEAF                                                                                       \
    "%leaf = OpFunction %void None %action; %l = OpLabel; OpReturn;"                               \
    "OpFunctionEnd;"
#define CALLER                                                                                     \
    "%caller = OpFunction %void None %action; %k = OpLabel;"                                       \
    "%r = OpFunctionCall %void %leaf; OpReturn; OpFunctionEnd;"
#define NOTES                                                                                      \
    "OpExtension \"SPV_KHR_non_semantic_info\";"                                                   \
    "%notes = OpExtInstImport \"NonSemantic.Notes\""

Test(dead_functions, removes_a_dead_tree_with_its_names)
{
    outcome result = CHANGES(PASS, .annotations = "OpName %leaf \"leaf\"; OpName %r \"r\"",
                             .functions = CALLER LEAF);
    assert_count(result, SpvOpFunction, 1);
    assert_count(result, SpvOpName, 0);
}

Test(dead_functions, keeps_what_entry_points_and_exports_reach)
{
    KEEPS(PASS, .body = "%q = OpFunctionCall %void %caller; OpReturn", .functions = CALLER LEAF);
    KEEPS(PASS, .functions = CALLER LEAF,
          .entry_points =
              "OpEntryPoint GLCompute %main \"a\"; OpEntryPoint GLCompute %caller \"b\"");
    KEEPS(PASS, .capabilities = "OpCapability Linkage", .functions = CALLER LEAF,
          .annotations = "OpDecorate %caller LinkageAttributes \"caller\" Export");
}

Test(dead_functions, keeps_the_instructions_after_a_dead_function)
{
    assert_has(
        CHANGES(PASS, .capabilities = NOTES, .annotations = "%file = OpString \"a\"",
                .functions = LEAF "%note = OpExtInst %void %notes 1 %u1; OpLine %file 1 1;" CALLER),
        "OpFunctionEnd; %note = OpExtInst %void %notes 1 %u1");
}

/* As clspv describes its kernels. */
Test(dead_functions, takes_no_note_about_a_function_for_a_call)
{
    outcome result = CHANGES(PASS, .capabilities = NOTES,
                             .functions = "%note = OpExtInst %void %notes 1 %main;" LEAF);
    assert_count(result, SpvOpFunction, 1);
}

Test(dead_functions, leaves_no_note_without_its_function)
{
    KEEPS(PASS, .capabilities = NOTES, .functions = LEAF "%note = OpExtInst %void %notes 1 %leaf");
}

Test(dead_functions, refuses_recursion)
{
    cli_module input =
        SNIPPET(.body = "%q = OpFunctionCall %void %caller; OpReturn",
                .functions = CALLER "%leaf = OpFunction %void None %action; %l = OpLabel;"
                                    "%s = OpFunctionCall %void %caller; OpReturn; OpFunctionEnd;");
    test_optimized optimized = test_try_passes(input, PASS, NULL);
    cr_assert(optimized.status == WHITTLE_MALFORMED);
    test_assert_contains(optimized.message, "calls itself");
}
