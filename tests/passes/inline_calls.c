/* inline-entry-points-exhaustive. */
#include "tests/passes/shapes.h"

#define PASS "inline-entry-points-exhaustive"
#define CALL "%r = OpFunctionCall %uint %callee %x; OpStore %out %r;"
#define CALLEE(code)                                                                               \
    "%callee = OpFunction %uint None %mapper;"                                                     \
    "%n = OpFunctionParameter %uint; %start = OpLabel;" code "; OpFunctionEnd;"
#define DOUBLING CALLEE("%twice = OpIAdd %uint %n %n; OpReturnValue %twice")
#define BRANCHING CALLEE("if9 %c { OpReturnValue %n } OpReturnValue %y")

Test(inline_calls, copies_a_single_block_in_place_and_removes_the_callee)
{
    outcome result = CHANGES(PASS, .body = CALL "OpReturn", .functions = DOUBLING);
    assert_body(result, "%1 = OpIAdd %uint %x %x; OpStore %out %1; OpReturn");
    assert_count(result, SpvOpFunction, 1);
}

Test(inline_calls, merges_returns_first_and_renames_the_edges_of_phis)
{
    outcome result =
        CHANGES(PASS, .functions = BRANCHING,
                .body = "if %d { " CALL "OpBranch %end } %v = OpPhi %uint %r %then %u0 %entry;"
                        "OpStore %out %v; OpReturn");
    assert_count(result, SpvOpFunctionCall, 0);
    assert_count(result, SpvOpReturnValue, 0);
    assert_count(result, SpvOpPhi, 2);
}

Test(inline_calls, initializes_variables_on_every_call)
{
    outcome result = CHANGES(
        PASS,
        .body = "for %entry %u3 { " CALL
                "%p = OpAccessChain %stored %buffer %u0 %i; OpStore %p %r } OpReturn",
        .functions = CALLEE("%v = OpVariable %local Function %u4; %old = OpLoad %uint %v;"
                            "%new = OpIAdd %uint %old %n; OpStore %v %new; OpReturnValue %new"));
    assert_has(result, "%entry = OpLabel; %1 = OpVariable %local Function; OpBranch");
    assert_has(result, "%body = OpLabel; OpStore %1 %u4");
    assert_same_results(result);
}

Test(inline_calls, keeps_the_back_edge_of_a_header_that_calls)
{
    outcome result = CHANGES(
        PASS, .functions = BRANCHING,
        .body = "OpBranch %head; %head = OpLabel; %v = OpPhi %uint %u0 %entry %r %head;" CALL
                "OpLoopMerge %done %head None; OpBranchConditional %d %head %done;"
                "%done = OpLabel; OpReturn");
    assert_count(result, SpvOpFunctionCall, 0);
    assert_lacks(result, "OpLoopMerge %done %head");
}

Test(inline_calls, keeps_a_kill_out_of_a_continue_construct)
{
    outcome result = CHANGES(
        PASS, .entry_points = FRAGMENT_SHADER,
        .body = CALL "OpBranch %head; %head = OpLabel; OpLoopMerge %done %latch None;"
                     "OpBranch %latch; %latch = OpLabel;"
                     "%q = OpFunctionCall %void %between;"
                     "OpBranchConditional %d %head %done; %done = OpLabel; OpReturn",
        .functions = "%between = OpFunction %void None %action; %b = OpLabel;"
                     "%inner = OpFunctionCall %uint %callee %y; OpReturn; OpFunctionEnd;" CALLEE(
                         "if %c { OpKill } OpReturnValue %n"));
    assert_count(result, SpvOpKill, 2);
    assert_count(result, SpvOpFunctionCall, 1);
    assert_has(result, "%latch = OpLabel; %4 = OpFunctionCall %uint %callee %y");
}

Test(inline_calls, obeys_dont_inline_and_leaves_what_never_returns)
{
    KEEPS(PASS, .body = "%r = OpFunctionCall %void %callee; OpReturn",
          .functions = "%callee = OpFunction %void DontInline %action; %start = OpLabel;"
                       "OpReturn; OpFunctionEnd");
    KEEPS(PASS, .entry_points = FRAGMENT_SHADER, .body = CALL "OpReturn",
          .functions = CALLEE("OpKill"));
}

Test(inline_calls, keeps_exports_and_calls_of_imports)
{
    outcome result =
        CHANGES(PASS, .capabilities = "OpCapability Linkage",
                .annotations = "OpDecorate %callee LinkageAttributes \"twice\" Export;"
                               "OpDecorate %import LinkageAttributes \"other\" Import",
                .globals = "%import = OpFunction %void None %action; OpFunctionEnd",
                .body = CALL "%q = OpFunctionCall %void %import; OpReturn", .functions = DOUBLING);
    assert_count(result, SpvOpFunction, 3);
    assert_count(result, SpvOpFunctionCall, 1);
}

Test(inline_calls, copies_decorations)
{
    outcome result =
        CHANGES(PASS, .minor_version = 5, .capabilities = "OpCapability ShaderNonUniform",
                .annotations = "OpDecorate %product NoContraction; OpDecorate %n NonUniform",
                .body = "%v = OpIAdd %uint %x %y; %r = OpFunctionCall %uint %callee %v; OpReturn",
                .functions = CALLEE("%product = OpFMul %float %f %f; OpReturnValue %n"));
    assert_has(result, "OpDecorate %1 NoContraction");
    assert_has(result, "OpDecorate %v NonUniform");
}

#define SAMPLE(name) name " = OpImageSampleImplicitLod %vec4 %ts %uv;"

Test(inline_calls, remakes_a_sampled_image_after_the_call)
{
    assert_count(CHANGES(PASS, .entry_points = FRAGMENT_SHADER, .globals = TEXTURE_GLOBALS,
                         .body = COMBINE_TEXTURE SAMPLE("%a") CALL SAMPLE("%b") "OpReturn",
                         .functions = BRANCHING),
                 SpvOpSampledImage, 2);
}

Test(inline_calls, loads_a_handle_that_was_passed_in_the_block_of_its_user)
{
    outcome result =
        CHANGES(PASS, .globals = TEXTURE_GLOBALS "%user = OpTypeFunction %void %image",
                .body = "%t = OpLoad %image %texture; %r = OpFunctionCall %void %use %t; OpReturn",
                .functions = "%use = OpFunction %void None %user;"
                             "%given = OpFunctionParameter %image; %start = OpLabel;"
                             "OpBranch %last; %last = OpLabel; %copy = OpCopyObject %image %given;"
                             "OpReturn; OpFunctionEnd;");
    assert_has(result, "%1 = OpLabel; %2 = OpLoad %image %texture; %3 = OpCopyObject %image %2");
}

Test(inline_calls, lets_no_callee_write_an_argument_passed_by_value)
{
    outcome result = snippet_apply(
        PASS,
        (snippet){.is_kernel = true,
                  .annotations = "OpDecorate %p FuncParamAttr ByVal",
                  .globals = "%taker = OpTypeFunction %void %local",
                  .body = "%v = OpVariable %local Function %u1;"
                          "%r = OpFunctionCall %void %take %v; OpReturn",
                  .functions = "%take = OpFunction %void None %taker;"
                               "%p = OpFunctionParameter %local; %start = OpLabel; OpStore %p %u2;"
                               "OpReturn; OpFunctionEnd;"});
    assert_lacks(result, "OpStore %v %u2");
}

Test(inline_calls, restates_the_callers_line_and_marks_inlined_scopes)
{
    outcome result = CHANGES(
        PASS, OPENCL_DEBUG_INFO,
        .body = "OpLine %file 7 0; %a = OpExtInst %void %info DebugScope %scope;" CALL "OpReturn",
        .functions = CALLEE("OpLine %file 1 0; %b = OpExtInst %void %info DebugScope %scope;"
                            "OpReturnValue %n"));
    assert_has(result, "DebugInlinedAt 0 %scope");
    assert_has(result, "%1 = OpExtInst %void %info DebugScope %scope %2");
    assert_has(result, "%3 = OpLabel; OpLine %file 7 0;"
                       "%4 = OpExtInst %void %info DebugScope %scope; OpStore %out %x");
}

Test(inline_calls, caps_the_growth_of_a_tree_that_doubles)
{
    const char *tree =
        snippet_repeat("%f# = OpFunction %void None %action; %l# = OpLabel;"
                       "%a# = OpFunctionCall %void %f@; %b# = OpFunctionCall %void %f@;"
                       "OpReturn; OpFunctionEnd;",
                       60);
    outcome result =
        CHANGES(PASS, .body = "%r = OpFunctionCall %void %f0; OpReturn",
                .functions = test_format("%s%s", tree,
                                         "%f60 = OpFunction %void None %action; %leaf = OpLabel;"
                                         "OpStore %out %x; OpReturn; OpFunctionEnd;"));
    cr_assert(result.output.word_count < 2 * result.input.word_count + 8192, "%zu words",
              result.output.word_count);
    cr_assert(test_count_ops(result.output, SpvOpFunctionCall) > 0);
}

static snippet many_calls(unsigned size)
{
    const char *calls = snippet_repeat("%r# = OpFunctionCall %uint %callee %x;", size);
    return (snippet){.body = test_format("%s OpReturn", calls),
                     .functions = CALLEE("OpBranch %last; %last = OpLabel; OpReturnValue %n")};
}

static snippet many_calls_in_one_scope(unsigned size)
{
    snippet calls = many_calls(size);
    return (snippet){
        OPENCL_DEBUG_INFO, .functions = calls.functions,
        .body = test_format("%%a = OpExtInst %%void %%info DebugScope %%scope; %s", calls.body)};
}

Test(inline_calls, scales)
{
    assert_scales(PASS, many_calls);
    assert_scales(PASS, many_calls_in_one_scope);
}
