/* redundancy-elimination. */
#include "tests/passes/shapes.h"

#define PASS "redundancy-elimination"
#define TWICE(operation) "%a = " operation "; %b = " operation "; OpReturn"
#define IN_TWO_BLOCKS(operation)                                                                   \
    "%a = " operation "; if %c { %b = " operation "; OpBranch %end } OpReturn"

Test(value_numbering, reuses_a_value_that_dominates_in_either_order)
{
    assert_has(CHANGES(PASS, .body = "%a = OpIAdd %uint %x %y; if %c { %b = OpIAdd %uint %y %x;"
                                     "OpStore %out %b; OpBranch %end } OpReturn"),
               "%then = OpLabel; OpStore %out %a");
}

Test(value_numbering, keeps_what_differs_or_does_not_dominate)
{
    KEEPS(PASS, .body = "%a = OpISub %uint %x %y; %b = OpISub %uint %y %x; OpReturn");
    KEEPS(PASS, .body = "if %c { %a = OpIAdd %uint %x %y; OpBranch %end } "
                        "%b = OpIAdd %uint %x %y; OpReturn");
}

Test(value_numbering, merges_only_equal_decorations)
{
    const char *marks[] = {"NoContraction", "RelaxedPrecision", "NonUniform"};
    for (size_t index = 0; index < 3; index++) {
        snippet parts = {.minor_version = 5,
                         .capabilities = "OpCapability ShaderNonUniform",
                         .annotations = test_format("OpDecorate %%a %s", marks[index]),
                         .body = TWICE("OpFMul %float %f %f")};
        snippet_expect(PASS, parts, false);
        parts.annotations = test_format("%s; OpDecorate %%b %s", parts.annotations, marks[index]);
        assert_count(snippet_expect(PASS, parts, true), SpvOpFMul, 1);
    }
}

Test(value_numbering, sees_a_decoration_through_a_group)
{
    KEEPS(PASS, .body = TWICE("OpFMul %float %f %f"),
          .annotations = "OpDecorate %group NoContraction; %group = OpDecorationGroup;"
                         "OpGroupDecorate %group %b");
}

Test(value_numbering, merges_loads_only_from_memory_that_nothing_writes)
{
    assert_count(CHANGES(PASS, .annotations = UNIFORM_ANNOTATIONS, .globals = UNIFORM_GLOBALS,
                         .body = "%p = OpAccessChain %uniform %uniforms %u0 %x;" IN_TWO_BLOCKS(
                             "OpLoad %uint %p")),
                 SpvOpLoad, 1);
    KEEPS(PASS, .annotations = UNIFORM_ANNOTATIONS "OpDecorate %uniforms Aliased",
          .globals = UNIFORM_GLOBALS,
          .body = "%p = OpAccessChain %uniform %uniforms %u0 %x;" TWICE("OpLoad %uint %p"));
    KEEPS(PASS, .body = TWICE("OpLoad %uint %out"));
    KEEPS(PASS, .annotations = "OpDecorate %buffer NonWritable",
          .body = "%p = OpAccessChain %stored %buffer %u0 %x;" TWICE("OpLoad %uint %p"));
}

static snippet loading_built_in(const char *built_in)
{
    return (snippet){.entry_points = "OpEntryPoint Fragment %main \"main\" %input;"
                                     "OpExecutionMode %main OriginUpperLeft",
                     .annotations = test_format("OpDecorate %%input BuiltIn %s", built_in),
                     .globals = "%to_input = OpTypePointer Input %bool;"
                                "%input = OpVariable %to_input Input",
                     .body = TWICE("OpLoad %bool %input")};
}

Test(value_numbering, keeps_loads_of_inputs_that_change)
{
    snippet_expect(PASS, loading_built_in("FrontFacing"), true);
    snippet_expect(PASS, loading_built_in("HelperInvocation"), false);
    KEEPS(PASS, .minor_version = 6, .capabilities = "OpCapability DemoteToHelperInvocation",
          .entry_points = FRAGMENT_SHADER, .body = TWICE("OpIsHelperInvocationEXT %bool"));
    KEEPS(PASS, .minor_version = 4,
          .capabilities = "OpCapability RayTracingKHR; OpCapability GroupNonUniform;"
                          "OpExtension \"SPV_KHR_ray_tracing\"",
          .entry_points = "OpEntryPoint RayGenerationKHR %main \"main\" %input",
          .annotations = "OpDecorate %input BuiltIn SubgroupLocalInvocationId",
          .globals = "%to_input = OpTypePointer Input %uint;"
                     "%input = OpVariable %to_input Input",
          .body = TWICE("OpLoad %uint %input"));
}

Test(value_numbering, keeps_derivatives_and_subgroup_operations)
{
    KEEPS(PASS, .entry_points = FRAGMENT_SHADER, .body = IN_TWO_BLOCKS("OpDPdx %float %f"));
    KEEPS(PASS, .capabilities = SUBGROUPS,
          .body = IN_TWO_BLOCKS("OpGroupNonUniformIAdd %uint %u3 Reduce %x"));
}

Test(value_numbering, merges_handles_only_within_a_block)
{
    assert_count(CHANGES(PASS, .globals = TEXTURE_GLOBALS, .body = TWICE("OpLoad %image %texture")),
                 SpvOpLoad, 1);
    KEEPS(PASS, .globals = TEXTURE_GLOBALS, .body = IN_TWO_BLOCKS("OpLoad %image %texture"));
    KEEPS(PASS, .globals = TEXTURE_GLOBALS,
          .body = "%t = OpLoad %image %texture; %s = OpLoad %sampler_type %sampler;" IN_TWO_BLOCKS(
              "OpSampledImage %combined %t %s"));
}

static snippet repeated_sums(unsigned size)
{
    const char *sums =
        snippet_repeat("%a@ = OpIAdd %uint %a# %x; %b@ = OpIAdd %uint %a# %x;", size);
    return (snippet){.body = test_format("%%a0 = OpLoad %%uint %%out; %s OpReturn", sums)};
}

Test(value_numbering, scales)
{
    assert_count(snippet_apply(PASS, repeated_sums(50)), SpvOpIAdd, 50);
    assert_scales(PASS, repeated_sums);
}
