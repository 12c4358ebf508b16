/* eliminate-dead-code-aggressive. */
#include "tests/passes/shapes.h"

#define PASS "eliminate-dead-code-aggressive"

Test(dead_code, removes_values_and_stores_that_nothing_reads)
{
    assert_body(CHANGES(PASS, .globals = ARRAY_GLOBALS,
                        .body = "%v = OpVariable %to_array Function; %a = OpLoad %uint %out;"
                                "%p = OpAccessChain %local %v %a; OpStore %p %x; OpReturn"),
                "OpReturn");
}

Test(dead_code, keeps_the_stores_of_a_variable_that_is_read)
{
    KEEPS(PASS, .body = "%v = OpVariable %local Function; if %c { OpStore %v %x;"
                        "OpBranch %end } %a = OpLoad %uint %v; OpStore %out %a; OpReturn");
}

Test(dead_code, skips_whole_loops_and_selections)
{
    assert_body(CHANGES(PASS, .body = "for %entry %x { if %c { OpBranch %done } } OpReturn"),
                "OpBranch %head; %head = OpLabel; OpBranch %done; %done = OpLabel;"
                "OpReturn");
}

Test(dead_code, keeps_the_branches_that_steer_an_effect)
{
    KEEPS(PASS, .body = "for %entry %x { if0 %c { OpBranch %done } if1 %d { OpBranch %latch } "
                        "OpStore %out %y } OpReturn");
    KEEPS(PASS, .body = "if %c { OpBranch %end } %v = OpPhi %uint %x %entry %y %then;"
                        "OpStore %out %v; OpReturn");
    KEEPS(PASS, .body = "if %c { OpReturn } OpStore %out %x; OpReturn");
}

Test(dead_code, keeps_every_effect_and_the_selection_around_it)
{
    const char *effects[] = {
        BARRIER,
        "%a = OpLoad %uint %out Volatile;",
        "%a = OpAtomicLoad %uint %out %u2 %u0;",
        "%a = OpExtInst %void %printing 1 %text %x;",
        "%a = OpFunctionCall %void %other;",
    };
    for (size_t index = 0; index < sizeof effects / sizeof *effects; index++)
        KEEPS(PASS, .capabilities = PRINTF_IMPORT, .annotations = "%text = OpString \"seen\"",
              .body =
                  test_format("OpSelectionMerge %%end None; OpBranchConditional %%c %%then %%end;"
                              "%%then = OpLabel; %s OpBranch %%end; %%end = OpLabel; OpReturn",
                              effects[index]),
              .functions = "%other = OpFunction %void None %action; %l = OpLabel; OpReturn;"
                           "OpFunctionEnd;");
}

Test(dead_code, converts_no_way_of_discarding_into_another)
{
    KEEPS(PASS, .minor_version = 6, .capabilities = "OpCapability DemoteToHelperInvocation",
          .entry_points = FRAGMENT_SHADER,
          .body = "if0 %c { OpKill } if1 %d { OpTerminateInvocation } if2 %c { "
                  "OpDemoteToHelperInvocation; OpBranch %end2 } OpReturn");
}

Test(dead_code, removes_an_unused_subgroup_operation)
{
    assert_body(CHANGES(PASS, .capabilities = SUBGROUPS,
                        .body = "%a = OpGroupNonUniformIAdd %uint %u3 Reduce %x; OpReturn"),
                "OpReturn");
}

Test(dead_code, keeps_a_function_that_stores_through_a_pointer)
{
    outcome result = CHANGES(PASS, .capabilities = "%glsl = OpExtInstImport \"GLSL.std.450\"",
                             .globals = "%to_float = OpTypePointer Workgroup %float;"
                                        "%whole = OpVariable %to_float Workgroup",
                             .body = "%a = OpExtInst %float %glsl Sin %f;"
                                     "%b = OpExtInst %float %glsl Modf %f %whole; OpReturn");
    assert_body(result, "%b = OpExtInst %float %glsl Modf %f %whole; OpReturn");
}

Test(dead_code, removes_an_image_read_unless_it_is_volatile)
{
    snippet parts = {.globals = "%image = OpTypeImage %uint 2D 0 0 0 2 R32ui;"
                                "%texel = OpTypeVector %uint 4; %at = OpConstantNull %pair;"
                                "%to_image = OpTypePointer UniformConstant %image;"
                                "%picture = OpVariable %to_image UniformConstant",
                     .body =
                         "%t = OpLoad %image %picture; %a = OpImageRead %texel %t %at; OpReturn"};
    assert_body(snippet_expect(PASS, parts, true), "OpReturn");
    parts.annotations = "OpDecorate %picture Volatile";
    snippet_expect(PASS, parts, false);
}

Test(dead_code, keeps_the_branches_of_a_kernel)
{
    assert_body(CHANGES(PASS, .is_kernel = true,
                        .body = "OpBranch %a; %a = OpLabel; %v = OpNot %uint %x;"
                                "OpBranchConditional %c %a %b; %b = OpLabel; OpReturn"),
                "OpBranch %a; %a = OpLabel; OpBranchConditional %c %a %b;"
                "%b = OpLabel; OpReturn");
}

static snippet idle_loops(unsigned size)
{
    return (snippet){.body = test_format("OpBranch %%done0; %%done0 = OpLabel; %s OpReturn",
                                         snippet_repeat("for@ %done# %x {} ", size))};
}

Test(dead_code, scales)
{
    assert_scales(PASS, idle_loops);
}
