/* eliminate-dead-const. Each run also removes what the preamble leaves unused. */
#include "tests/passes/shapes.h"

#define PASS "eliminate-dead-const"

Test(dead_constants, removes_every_kind_and_keeps_the_used)
{
    outcome result = CHANGES(PASS, .globals = "%null = OpConstantNull %pair",
                             .body = "%sum = OpIAdd %uint %u1 %x; OpReturn");
    assert_count(result, SpvOpConstant, 1);
    assert_count(result, SpvOpSpecConstant, 1);
    assert_has(result, "OpDecorate %x SpecId 0; OpDecorate %words");
    assert_lacks(result, "True");
    assert_lacks(result, "False");
    assert_lacks(result, "Null");
    assert_has(result, "%undef = OpUndef %uint");
    cr_assert(test_run_passes(result.output, PASS).status == WHITTLE_UNCHANGED);
}

#define DERIVED                                                                                    \
    "%both = OpConstantComposite %pair %u1 %u2;"                                                   \
    "%mixed = OpSpecConstantComposite %pair %x %u3;"                                               \
    "%picked = OpSpecConstantOp %pair VectorShuffle %both %mixed 0 3;"                             \
    "%part = OpSpecConstantOp %uint CompositeExtract %picked 1"

Test(dead_constants, follows_composites_and_operations)
{
    outcome result = CHANGES(PASS, .globals = DERIVED);
    assert_lacks(result, "Constant");
    result = CHANGES(PASS, .globals = DERIVED, .body = "OpStore %out %part; OpReturn");
    assert_has(result, DERIVED);
    assert_count(result, SpvOpConstant, 3);
}

Test(dead_constants, takes_no_literal_for_an_id)
{
    SNIPPET(0);
    ir_id id = snippet_id("u4");
    outcome result = CHANGES(
        PASS, .body = test_format("OpSelectionMerge %%end None; OpSwitch %%x %%end %u %%end;"
                                  "%%end = OpLabel; OpReturn",
                                  id));
    cr_assert(snippet_id("u4") == id);
    assert_lacks(result, "%u4");
}

Test(dead_constants, removes_names_and_decorations_with_their_constant)
{
    assert_lacks(
        CHANGES(PASS, .annotations = "OpName %u4 \"four\"; OpDecorate %u4 RelaxedPrecision"),
        "%u4");
}

Test(dead_constants, takes_no_group_decoration_for_a_use)
{
    outcome result =
        CHANGES(PASS,
                .annotations = "OpDecorate %group RelaxedPrecision; %group = OpDecorationGroup;"
                               "OpGroupDecorate %group %last %u1",
                .globals = "%last = OpConstant %uint 9", .body = "OpStore %out %u1; OpReturn");
    assert_lacks(result, "%last");
    assert_has(result, "OpDecorate %u1 RelaxedPrecision");
}

Test(dead_constants, keeps_the_workgroup_size)
{
    const char *ways[] = {
        "OpDecorate %size BuiltIn WorkgroupSize",
        "OpDecorate %group BuiltIn WorkgroupSize; %group = OpDecorationGroup;"
        "OpGroupDecorate %group %size",
    };
    for (size_t index = 0; index < 2; index++) {
        cli_module input = SNIPPET(.annotations = ways[index],
                                   .globals = "%triple = OpTypeVector %uint 3;"
                                              "%size = OpSpecConstantComposite %triple %x %u1 %u1");
        /* Some validators refuse a built-in on a group, so only the output is checked. */
        cli_module output = test_try_passes(input, PASS ",O", NULL).module;
        test_assert_valid(output);
        cr_assert(test_count_ops(output, SpvOpSpecConstantComposite) == 1);
        test_assert_contains(test_disassemble(output), "BuiltIn WorkgroupSize");
    }
}

Test(dead_constants, keeps_what_modes_decorations_types_and_variables_name)
{
    outcome result = CHANGES(PASS, .minor_version = 4,
                             .entry_points = "OpEntryPoint GLCompute %main \"main\" %out;"
                                             "OpExecutionModeId %main LocalSizeId %u1 %u1 %u1",
                             .annotations = "OpDecorateId %v UniformId %u3",
                             .globals = ARRAY_GLOBALS "%seeded = OpVariable %private Private %u2",
                             .body = "%v = OpLoad %uint %out; OpReturn");
    assert_count(result, SpvOpConstant, 4);
    assert_lacks(result, "%u0");
}

Test(dead_constants, keeps_what_non_semantic_instructions_name)
{
    assert_has(CHANGES(PASS,
                       .capabilities = "OpExtension \"SPV_KHR_non_semantic_info\";"
                                       "%notes = OpExtInstImport \"NonSemantic.Notes\"",
                       .functions = "%note = OpExtInst %void %notes 7 %u4"),
               "%u4 = OpConstant");
}

static snippet chain_of_operations(unsigned size)
{
    return (snippet){
        .globals = test_format("%%k0 = OpConstant %%uint 9; %s",
                               snippet_repeat("%k@ = OpSpecConstantOp %uint IAdd %k# %x;", size))};
}

Test(dead_constants, scales)
{
    assert_count(snippet_apply(PASS, chain_of_operations(500)), SpvOpSpecConstantOp, 0);
    assert_scales(PASS, chain_of_operations);
}
