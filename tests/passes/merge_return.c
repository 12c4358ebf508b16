/* merge-return. */
#include "tests/passes/shapes.h"

#define PASS "merge-return"

static outcome merged(snippet parts)
{
    outcome result = snippet_expect(PASS, parts, true);
    size_t returns = test_count_ops(result.output, SpvOpReturn) +
                     test_count_ops(result.output, SpvOpReturnValue);
    cr_assert(returns == test_count_ops(result.output, SpvOpFunction), "%s", result.body);
    return result;
}
#define MERGED(...) merged((snippet){__VA_ARGS__})

static void assert_declines(snippet parts, const char *reason)
{
    outcome result = snippet_apply(PASS, parts);
    cr_assert(!result.changed, "%s", result.body);
    test_assert_contains(result.declines, reason);
}

Test(merge_return, leaves_a_single_return_alone)
{
    KEEPS(PASS, .is_kernel = true);
    KEEPS(PASS, .body = "if %c { OpBranch %end } OpReturn");
    KEEPS(PASS, .body = "OpBranch %last; %last = OpLabel; OpReturn; %dead = OpLabel;"
                        "OpUnreachable");
    KEEPS(PASS, .body = "OpUnreachable");
}

Test(merge_return, joins_the_returns_of_a_kernel)
{
    assert_body(MERGED(.is_kernel = true,
                       .body = "OpBranchConditional %c %a %b; %a = OpLabel; OpReturn; %b = OpLabel;"
                               "OpReturn"),
                "OpBranchConditional %c %a %b; %a = OpLabel; OpBranch %1;"
                "%b = OpLabel; OpBranch %1; %1 = OpLabel; OpReturn");
}

Test(merge_return, passes_a_kernels_values_through_a_phi)
{
    assert_has(MERGED(.is_kernel = true,
                      .functions = "%get = OpFunction %uint None %getter; %start = OpLabel;"
                                   "OpBranchConditional %c %a %b; %a = OpLabel; OpReturnValue %x;"
                                   "%b = OpLabel; OpReturnValue %y; OpFunctionEnd;"),
               "%1 = OpLabel; %2 = OpPhi %uint %x %a %y %b; OpReturnValue %2");
}

Test(merge_return, joins_a_kernels_unreachable_returns_too)
{
    outcome result =
        MERGED(.is_kernel = true, .body = "OpReturn; %dead = OpLabel; OpReturn",
               .functions = "%get = OpFunction %uint None %getter; %start = OpLabel;"
                            "%sum = OpIAdd %uint %x %y; OpReturnValue %sum; %lost = OpLabel;"
                            "OpBranchConditional %c %a %b; %a = OpLabel; OpReturnValue %x;"
                            "%b = OpLabel; OpReturnValue %y; OpFunctionEnd;");
    assert_body(result, "OpBranch %1; %dead = OpLabel; OpBranch %1; %1 = OpLabel; OpReturn");
    assert_has(result, "OpPhi %uint %sum %start %x %a %y %b");
}

Test(merge_return, gives_arms_that_both_return_a_reachable_merge)
{
    assert_body(MERGED(.body = "OpSelectionMerge %end None; OpBranchConditional %c %a %b;"
                               "%a = OpLabel; OpReturn; %b = OpLabel; OpReturn; %end = OpLabel;"
                               "OpUnreachable"),
                "OpSelectionMerge %1 None; OpBranchConditional %c %a %b; %a = OpLabel;"
                "OpBranch %1; %b = OpLabel; OpBranch %1; %1 = OpLabel; OpReturn");
}

Test(merge_return, makes_the_rest_an_else_without_a_wrapper)
{
    assert_body(MERGED(.body = "if %c { OpReturn } %sum = OpIAdd %uint %x %y; OpStore %out %sum;"
                               "OpReturn"),
                "OpSelectionMerge %1 None; OpBranchConditional %c %then %end;"
                "%then = OpLabel; OpBranch %1; %end = OpLabel;"
                "%sum = OpIAdd %uint %x %y; OpStore %out %sum; OpBranch %1;"
                "%1 = OpLabel; OpReturn");
}

#define NESTED_RETURN "if0 %c { if1 %d { OpReturn } OpStore %out %x; OpBranch %end0 } "

Test(merge_return, needs_no_wrapper_if_only_a_return_follows)
{
    assert_count(MERGED(.body = NESTED_RETURN "OpReturn"), SpvOpSwitch, 0);
}

Test(merge_return, wraps_the_body_where_the_rest_has_two_ways_in)
{
    outcome result = MERGED(.body = "%v = OpVariable %local Function;" NESTED_RETURN
                                    "OpStore %out %y; OpReturn");
    assert_has(result, "%v = OpVariable %local Function; OpSelectionMerge %1 None;"
                       "OpSwitch %u0 %2");
    assert_count(result, SpvOpStore, 2);
}

Test(merge_return, wraps_a_long_row_of_returns_instead_of_nesting_it)
{
    const char *row = snippet_repeat("if# %c { OpReturn } OpStore %out %x;", 150);
    assert_count(MERGED(.body = test_format("%s OpReturn", row)), SpvOpSwitch, 1);
}

Test(merge_return, breaks_out_of_a_loop_with_a_flag)
{
    outcome result = MERGED(.body = "do { if %c { OpReturn } } OpStore %out %x; OpReturn");
    assert_has(result, "%then = OpLabel; OpBranch %1");
    assert_has(result, "%1 = OpLabel; %2 = OpPhi %bool %false %latch %true %then;"
                       "OpSelectionMerge %3 None; OpBranchConditional %2 %3 %done");
    assert_count(result, SpvOpSwitch, 0);
}

#define SWITCH_THAT_RETURNS                                                                        \
    "%sum = OpIAdd %uint %i1 %n; OpSelectionMerge %chosen None;"                                   \
    "OpSwitch %sum %chosen 5 %leave 2 %falls 3 %loops; %leave = OpLabel;"                          \
    "OpReturnValue %i0; %falls = OpLabel; OpBranch %loops;"                                        \
    "%loops = OpLabel; for2 %loops %n { %hit = OpIEqual %bool %i2 %u2;"                            \
    "if %hit { OpReturnValue %sum } } OpBranch %chosen; %chosen = OpLabel;"

Test(merge_return, keeps_results_under_loops_switches_and_selections)
{
    assert_same_results(
        MERGED(.body = "for %entry %y { %r = OpFunctionCall %uint %find %i;"
                       "%p = OpAccessChain %stored %buffer %u0 %i; OpStore %p %r } OpReturn",
               .functions =
                   "%find = OpFunction %uint None %mapper;"
                   "%n = OpFunctionParameter %uint; %start = OpLabel; for0 %start %u2 { "
                   "for1 %body0 %u3 { " SWITCH_THAT_RETURNS
                   " } } %last = OpIMul %uint %i0 %y; OpReturnValue %last; OpFunctionEnd;"));
}

Test(merge_return, leaves_a_switch_inside_a_switch)
{
    outcome result =
        MERGED(.body = "OpSelectionMerge %end0 None; OpSwitch %x %end0 1 %outer;"
                       "%outer = OpLabel; OpSelectionMerge %end1 None;"
                       "OpSwitch %y %end1 1 %inner; %inner = OpLabel; OpReturn;"
                       "%end1 = OpLabel; OpStore %out %x; OpBranch %end0; %end0 = OpLabel;"
                       "OpStore %out %y; OpReturn");
    assert_count(result, SpvOpPhi, 2);
    assert_count(result, SpvOpSwitch, 2);
}

Test(merge_return, drops_unreachable_blocks_and_their_phi_operands)
{
    outcome result = MERGED(.body = "if %c { OpReturn } %v = OpPhi %uint %x %entry %y %dead;"
                                    "OpStore %out %v; OpReturn; %dead = OpLabel; OpBranch %end;"
                                    "%lost = OpLabel; OpReturn");
    assert_has(result, "%v = OpPhi %uint %x %entry; OpStore");
    assert_lacks(result, "%lost");
}

Test(merge_return, handles_a_loop_that_only_returns_leave)
{
    outcome result =
        MERGED(.body = "OpBranch %head; %head = OpLabel; OpLoopMerge %done %latch None;"
                       "OpBranch %body; %body = OpLabel; if %c { OpReturn } OpReturn;"
                       "%latch = OpLabel; OpBranch %head; %done = OpLabel; OpUnreachable");
    assert_count(result, SpvOpPhi, 0);
    assert_count(result, SpvOpUnreachable, 0);
}

Test(merge_return, splits_the_phis_of_a_merge_that_heads_a_loop)
{
    outcome result =
        MERGED(.body = "do { if %c { OpReturn } %v = OpLoad %uint %out } "
                       "%j = OpPhi %uint %v %latch %k %done; %k = OpIAdd %uint %j %v;"
                       "OpLoopMerge %last %done None; OpBranchConditional %d %done %last;"
                       "%last = OpLabel; OpStore %out %k; OpReturn");
    assert_has(result, "%3 = OpPhi %uint %v %latch %undef %then");
    assert_has(result, "%j = OpPhi %uint %3 %1 %k %done");
}

/* definitions come after a return within a loop, and uses after the loop. */
#define CUT_OFF(definitions, uses)                                                                 \
    .body = "do { if %c { OpReturn } " definitions " } " uses "OpReturn"

Test(merge_return, carries_a_value_and_its_decorations_through_a_phi)
{
    outcome result =
        MERGED(.minor_version = 5, .capabilities = "OpCapability ShaderNonUniform",
               .entry_points = "OpEntryPoint GLCompute %main \"main\" %out",
               .annotations = "OpDecorate %v NonUniform; OpDecorate %v RelaxedPrecision",
               CUT_OFF("%v = OpLoad %uint %out;", "%w = OpIAdd %uint %v %v; OpStore %out %w;"));
    assert_has(result, "%2 = OpPhi %uint %v %latch %undef %then");
    assert_has(result, "%w = OpIAdd %uint %2 %2");
    assert_has(result, "OpDecorate %2 NonUniform; OpDecorate %2 RelaxedPrecision");
}

Test(merge_return, makes_a_pointer_again_from_its_indices)
{
    outcome result =
        MERGED(.body = "do { if %d { OpReturn } %v = OpIAdd %uint %x %y;"
                       "%p = OpAccessChain %stored %buffer %u0 %v } OpStore %p %u1; OpReturn");
    assert_has(result, "%5 = OpAccessChain %stored %buffer %u0 %2; OpStore %5 %u1");
    assert_same_results(result);
}

Test(merge_return, keeps_a_pointer_that_still_dominates)
{
    assert_count(MERGED(.body =
                            "do { %p = OpAccessChain %stored %buffer %u0 %x; if %c { OpReturn } } "
                            "OpStore %p %u1; OpReturn"),
                 SpvOpAccessChain, 1);
}

Test(merge_return, loads_handles_again)
{
    outcome result =
        MERGED(.entry_points = FRAGMENT_SHADER, .globals = TEXTURE_GLOBALS,
               CUT_OFF("%t = OpLoad %image %texture; %s = OpLoad %sampler_type %sampler;",
                       "%ts = OpSampledImage %combined %t %s;"
                       "%texel = OpImageSampleImplicitLod %vec4 %ts %uv;"));
    assert_has(result, "%done = OpLabel; %4 = OpLoad %image %texture;"
                       "%5 = OpLoad %sampler_type %sampler;"
                       "%ts = OpSampledImage %combined %4 %5");
}

Test(merge_return, keeps_a_sampled_image_with_its_user_when_wrapping)
{
    outcome result = MERGED(.entry_points = FRAGMENT_SHADER, .globals = TEXTURE_GLOBALS,
                            .body = COMBINE_TEXTURE
                            "%texel = OpImageSampleImplicitLod %vec4 %ts %uv;" NESTED_RETURN
                            "OpStore %out %y; OpReturn");
    assert_has(result, "OpImageSampleImplicitLod %vec4 %ts %uv; OpSelectionMerge");
}

Test(merge_return, gives_a_variable_pointer_a_phi_with_null)
{
    outcome result =
        MERGED(.capabilities = "OpCapability VariablePointers",
               .globals = "%finder = OpTypeFunction %shared; %nowhere = OpConstantNull %shared",
               CUT_OFF("%p = OpFunctionCall %shared %find;", "OpStore %p %x;"),
               .functions = "%find = OpFunction %shared None %finder; %start = OpLabel; if1 %c { "
                            "OpReturnValue %out } OpReturnValue %nowhere; OpFunctionEnd;");
    assert_has(result, "OpPhi %shared %p %latch %nowhere %then");
    assert_count(result, SpvOpFunctionCall, 1);
}

#define STORAGE_ONLY(capability, type)                                                             \
    .minor_version = 5, .capabilities = "OpCapability " capability,                                \
    .entry_points = "OpEntryPoint GLCompute %main \"main\" %narrows",                              \
    .annotations = "OpMemberDecorate %holder 0 Offset 0; OpDecorate %holder Block",                \
    .globals = "%narrow = " type "; %holder = OpTypeStruct %narrow;"                               \
               "%to_holder = OpTypePointer StorageBuffer %holder;"                                 \
               "%narrower = OpTypeFunction %narrow;"                                               \
               "%to_narrow = OpTypePointer StorageBuffer %narrow;"                                 \
               "%narrows = OpVariable %to_holder StorageBuffer"
#define LOAD_NARROW "%p = OpAccessChain %to_narrow %narrows %u0; %v = OpLoad %narrow %p;"

Test(merge_return, widens_storage_only_integers)
{
    assert_count(MERGED(STORAGE_ONLY("StorageBuffer8BitAccess", "OpTypeInt 8 0"),
                        CUT_OFF(LOAD_NARROW, "OpStore %p %v;")),
                 SpvOpSConvert, 2);
    assert_count(MERGED(STORAGE_ONLY("StorageBuffer16BitAccess", "OpTypeInt 16 1"),
                        CUT_OFF(LOAD_NARROW, "OpStore %p %v;")),
                 SpvOpLoad, 1);
}

Test(merge_return, widens_a_storage_only_vector)
{
    assert_has(MERGED(.capabilities = "OpCapability StorageBuffer16BitAccess",
                      .globals = "%short = OpTypeInt 16 0; %shorts = OpTypeVector %short 2;"
                                 "%to_shorts = OpTypePointer StorageBuffer %shorts;"
                                 "%narrows = OpVariable %to_shorts StorageBuffer",
                      CUT_OFF("%v = OpLoad %shorts %narrows;", "OpStore %narrows %v;")),
               "OpSConvert %shorts");
}

Test(merge_return, converts_to_a_storage_only_float_again)
{
    assert_count(MERGED(STORAGE_ONLY("StorageBuffer16BitAccess", "OpTypeFloat 16"),
                        CUT_OFF("%v = OpFConvert %narrow %f;",
                                "%p = OpAccessChain %to_narrow %narrows %u0; OpStore %p %v;")),
                 SpvOpFConvert, 2);
}

Test(merge_return, declines_a_storage_only_float_from_writable_memory)
{
    assert_declines((snippet){STORAGE_ONLY("StorageBuffer16BitAccess", "OpTypeFloat 16"),
                              CUT_OFF(LOAD_NARROW, "OpStore %p %v;")},
                    "a value that no phi may carry");
}

Test(merge_return, declines_a_return_type_that_no_phi_may_have)
{
    assert_declines((snippet){.globals = TEXTURE_GLOBALS "%loader = OpTypeFunction %image",
                              .functions =
                                  "%load = OpFunction %image None %loader; %start = OpLabel;"
                                  "%t = OpLoad %image %texture; if %c { OpReturnValue %t } "
                                  "OpReturnValue %t; OpFunctionEnd;"},
                    "no phi may have its return type");
}

/* Validators of 2023 accept this shape and current ones do not, so none is asked. */
Test(merge_return, takes_a_loop_header_that_chooses_between_two_bodies)
{
    cli_module input =
        SNIPPET(.body = "OpBranch %head; %head = OpLabel; OpLoopMerge %done %latch None;"
                        "OpBranchConditional %c %a %b; %a = OpLabel; OpReturn; %b = OpLabel;"
                        "OpBranch %latch; %latch = OpLabel; OpBranchConditional %d %head %done;"
                        "%done = OpLabel; OpReturn");
    cr_assert(test_count_ops(test_try_passes(input, PASS, NULL).module, SpvOpReturn) == 1);
}

Test(merge_return, declines_a_shader_that_is_not_structured)
{
    /* A loop's header has two predecessors, but is no target that two branches share. */
    const char *arms[] = {
        "OpReturn",
        "OpLoopMerge %end %b None; OpBranchConditional %d %b %end; %end = OpLabel; OpReturn",
        ("OpLoopMerge %end %latch None; OpBranchConditional %d %latch %end;"
         "%latch = OpLabel; OpBranch %b; %end = OpLabel; OpReturn"),
    };
    for (size_t index = 0; index < sizeof arms / sizeof *arms; index++) {
        const char *body = test_format(
            "OpBranchConditional %%c %%a %%b; %%a = OpLabel; OpReturn; %%b = OpLabel; %s",
            arms[index]);
        test_optimized optimized = test_try_unverified(SNIPPET(.body = body), PASS);
        cr_assert(optimized.status == WHITTLE_UNCHANGED, "%s", optimized.message);
        test_assert_contains(optimized.declines, "is left alone: a selection has no merge");
    }
}

Test(merge_return, leaves_other_terminators_as_they_are)
{
    outcome result =
        MERGED(.entry_points = FRAGMENT_SHADER,
               .body = "if0 %c { OpKill } if1 %d { OpUnreachable } if2 %c { OpReturn } "
                       "OpStore %out %x; OpReturn");
    assert_has(result, "%then0 = OpLabel; OpKill");
    assert_has(result, "%then1 = OpLabel; OpUnreachable");
}

Test(merge_return, leaves_a_subgroup_operation_in_its_returning_block)
{
    assert_has(MERGED(.capabilities = SUBGROUPS,
                      .body = "do { if %c { %sum = OpGroupNonUniformIAdd %uint %u3 Reduce %x;"
                              "OpStore %out %sum; OpReturn } } OpReturn"),
               "%then = OpLabel; %sum = OpGroupNonUniformIAdd %uint %u3 Reduce %x;"
               "OpStore %out %sum; OpBranch %1");
}

Test(merge_return, keeps_the_rules_of_maximal_reconvergence)
{
    if (!headers_know_reconvergence())
        cr_skip_test("these headers are older than the extension");
    const char *bodies[] = {
        NESTED_RETURN "OpReturn",
        NESTED_RETURN "OpStore %out %y; OpReturn",
        ("if0 %d { OpReturn } do { if1 %c { OpReturn } if2 %d { OpReturn } } "
         "OpReturn"),
    };
    for (size_t index = 0; index < 3; index++)
        MERGED(.capabilities = RECONVERGENCE_EXTENSION, .entry_points = RECONVERGING_SHADER,
               .body = bodies[index]);
}

Test(merge_return, keeps_lines_with_their_instructions)
{
    outcome result = MERGED(.annotations = "%file = OpString \"a.comp\"",
                            .body = "OpLine %file 3 0;" NESTED_RETURN
                                    "OpLine %file 9 0; OpStore %out %y; OpReturn");
    assert_has(result, "%2 = OpLabel; OpLine %file 3 0; OpSelectionMerge %end0");
    assert_has(result, "OpLine %file 9 0; OpStore %out %y");
}

Test(merge_return, never_misses_a_phi_behind_a_debug_scope)
{
    cli_module input =
        SNIPPET(OPENCL_DEBUG_INFO, .body = "do { if %c { OpReturn } } "
                                           "%mark = OpExtInst %void %info DebugScope %scope;"
                                           "%v = OpPhi %uint %x %latch; OpStore %out %v; OpReturn");
    test_assert_valid(input);
    test_optimized optimized = test_try_unverified(input, PASS);
    cr_assert(optimized.status != WHITTLE_MALFORMED, "%s", optimized.message);
    test_assert_valid(optimized.module);
}

static snippet returning_loops(unsigned size)
{
    const char *loops = snippet_repeat("for# %from# %x { if# %c { OpReturn } } OpStore %out %i#;"
                                       "OpBranch %from@; %from@ = OpLabel;",
                                       size);
    return (snippet){.body =
                         test_format("OpBranch %%from0; %%from0 = OpLabel; %s OpReturn", loops)};
}

static snippet returning_cases(unsigned size)
{
    return (snippet){.body = test_format("OpSelectionMerge %%end None; OpSwitch %%x %%end %s;"
                                         "%s%%end = OpLabel; OpStore %%out %%x; OpReturn",
                                         snippet_repeat(" # %case#", size),
                                         snippet_repeat("%case# = OpLabel; OpReturn;", size))};
}

Test(merge_return, scales)
{
    assert_scales(PASS, returning_loops);
    assert_scales(PASS, returning_cases);
}
