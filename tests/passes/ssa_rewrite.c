/* ssa-rewrite. */
#include "tests/passes/shapes.h"

#define PASS "ssa-rewrite"
#define VARIABLE "%v = OpVariable %local Function;"
#define SHOW "%r = OpLoad %uint %v; OpStore %out %r;"

Test(ssa_rewrite, reads_the_last_store_the_initializer_or_nothing)
{
    assert_body(CHANGES(PASS, .body = VARIABLE SHOW "OpReturn"), "OpStore %out %undef; OpReturn");
    assert_body(CHANGES(PASS, .body = "%v = OpVariable %local Function %u3;" SHOW "OpReturn"),
                "OpStore %out %u3; OpReturn");
    assert_body(CHANGES(PASS, .body = VARIABLE "OpStore %v %x; OpStore %v %y;" SHOW "OpReturn"),
                "OpStore %out %y; OpReturn");
}

#define TWO_STORES VARIABLE "OpStore %v %x; if %c { OpStore %v %y; OpBranch %end } "

Test(ssa_rewrite, builds_a_phi_only_if_it_is_read)
{
    assert_has(CHANGES(PASS, .body = TWO_STORES SHOW "OpReturn"),
               "%1 = OpPhi %uint %x %entry %y %then; OpStore %out %1");
    assert_count(CHANGES(PASS, .body = TWO_STORES "OpReturn"), SpvOpPhi, 0);
}

Test(ssa_rewrite, swaps_two_variables_around_a_loop)
{
    outcome result =
        CHANGES(PASS, .body = VARIABLE
                      "%w = OpVariable %local Function %u3; OpStore %v %y; for %entry %x { "
                      "%a = OpLoad %uint %v; %b = OpLoad %uint %w; OpStore %v %b;"
                      "OpStore %w %a; %p = OpAccessChain %stored %buffer %u0 %i;"
                      "OpStore %p %a } OpReturn");
    assert_count(result, SpvOpLoad, 0);
    assert_same_results(result);
}

Test(ssa_rewrite, turns_constant_indices_into_inserts_and_extracts)
{
    assert_body(
        CHANGES(PASS,
                .globals = "%to_pair = OpTypePointer Function %pair; %zeros = OpConstantNull %pair",
                .body = "%v = OpVariable %to_pair Function %zeros;"
                        "%p = OpAccessChain %local %v %u1; OpStore %p %x;"
                        "%r = OpLoad %uint %p; OpReturn"),
        "%1 = OpCompositeInsert %pair %x %zeros 1;"
        "%r = OpCompositeExtract %uint %1 1; OpReturn");
}

Test(ssa_rewrite, carries_decorations_to_phis_and_values)
{
    outcome result =
        CHANGES(PASS,
                .capabilities = "OpCapability ShaderNonUniform;"
                                "OpExtension \"SPV_EXT_descriptor_indexing\"",
                .annotations = "OpDecorate %v RelaxedPrecision; OpDecorate %r NonUniform",
                .body = TWO_STORES SHOW "OpReturn");
    assert_has(result, "OpDecorate %1 RelaxedPrecision; OpDecorate %1 NonUniform");
}

Test(ssa_rewrite, drops_accesses_that_cannot_run)
{
    outcome result =
        CHANGES(PASS, .body = TWO_STORES SHOW
                      "OpReturn; %dead = OpLabel; %lost = OpLoad %uint %v; OpStore %v %lost;"
                      "OpStore %out %lost; OpBranch %end");
    assert_has(result, "%dead = OpLabel; OpStore %out %undef; OpBranch %end");
}

Test(ssa_rewrite, keeps_what_is_volatile_copied_or_indexed_freely)
{
    KEEPS(PASS, .body = VARIABLE "OpStore %v %x Volatile;" SHOW "OpReturn");
    KEEPS(PASS, .body = VARIABLE "OpCopyMemory %v %out;" SHOW "OpReturn");
    KEEPS(PASS, .globals = ARRAY_GLOBALS,
          .body = "%v = OpVariable %to_array Function; %p = OpAccessChain %local %v %x;"
                  "OpStore %p %y; OpReturn");
}

Test(ssa_rewrite, keeps_a_variable_whose_pointer_comes_around_a_back_edge)
{
    KEEPS(PASS, .is_kernel = true, .globals = ARRAY_GLOBALS "%nowhere = OpConstantNull %local",
          .body = "%v = OpVariable %to_array Function; OpBranch %head; %head = OpLabel;"
                  "%q = OpPhi %local %nowhere %entry %p %head;"
                  "%p = OpAccessChain %local %v %u1; OpBranchConditional %c %head %done;"
                  "%done = OpLabel; OpReturn");
}

Test(ssa_rewrite, keeps_a_variable_of_a_handle)
{
    KEEPS(PASS, .globals = TEXTURE_GLOBALS "%to_own = OpTypePointer Function %image",
          .body = "%v = OpVariable %to_own Function; %t = OpLoad %image %v; OpReturn");
}

static snippet many_variables(unsigned size)
{
    const char *uses =
        snippet_repeat("if# %c { OpStore %v# %y; OpBranch %end# } %r# = OpLoad %uint %v#;"
                       "OpStore %out %r#;",
                       size);
    return (snippet){.body = test_format("%s %s OpReturn",
                                         snippet_repeat("%v# = OpVariable %local Function;", size),
                                         uses)};
}

Test(ssa_rewrite, scales)
{
    assert_scales(PASS, many_variables);
}
