/* Each kind of move makes its edit. */
#include "finders.h"

#include <criterion/criterion.h>

static const reduce_options defaults = {0};

static cli_module after(const reduce_finder *finder, cli_module module)
{
    outcome result = apply_all(module, finder, &defaults, REDUCE_TIDY_UNREACHABLE);
    cr_assert_eq(result.offer, SEARCH_OFFERED, "%s: %s", finder->name, result.message);
    return result.module;
}

static void assert_edits(const reduce_finder *finder, const char *before, const char *new_globals,
                         const char *expected)
{
    test_assert_same(after(finder, compute_shader("", before)),
                     compute_shader(new_globals, expected));
}

#define NULL_INT "%null = OpConstantNull %int"
#define CHAIN "%a = OpIAdd %int %one %one %b = OpIMul %int %a %one %c = OpISub %int %b %a OpReturn"
#define DIAMOND                                                                                    \
    "OpSelectionMerge %end None OpBranchConditional %yes %small %large\n"                          \
    "%small = OpLabel OpBranch %end %large = OpLabel %a = OpNot %int %one OpBranch %end\n"         \
    "%end = OpLabel %b = OpPhi %int %one %small %a %large OpReturn"
#define LOOP                                                                                       \
    "OpBranch %head %head = OpLabel %i = OpPhi %int %one %entry %next %latch\n"                    \
    "OpLoopMerge %end %latch None OpBranchConditional %yes %body %end\n"                           \
    "%body = OpLabel OpSelectionMerge %rest None OpBranchConditional %yes %leave %rest\n"          \
    "%leave = OpLabel OpBranch %end %rest = OpLabel OpBranch %latch\n"                             \
    "%latch = OpLabel %next = OpIAdd %int %i %one OpBranch %head %end = OpLabel OpReturn"

Test(moves, values_go_with_their_users)
{
    assert_edits(&reduce_values, CHAIN, "", "OpReturn");
}

Test(moves, a_value_gives_way_to_its_operand_or_to_an_earlier_value)
{
    assert_edits(&reduce_bypasses, CHAIN, "",
                 "%a = OpIAdd %int %one %one %c = OpISub %int %a %a OpReturn");
    assert_edits(&reduce_dominating_values,
                 "%a = OpNot %int %one %b = OpBitCount %int %one %c = OpISub %int %b %a OpReturn",
                 "", "%a = OpNot %int %one %c = OpISub %int %a %a OpReturn");
}

Test(moves, operands_become_constants_or_undefined)
{
    assert_edits(&reduce_operands_to_constants, CHAIN, NULL_INT,
                 "%a = OpIAdd %int %one %one %b = OpIMul %int %null %one %c = OpISub %int %b %null "
                 "OpReturn");
    assert_edits(&reduce_operands_to_undefs, CHAIN, "%any = OpUndef %int",
                 "%a = OpIAdd %int %one %one %b = OpIMul %int %any %one %c = OpISub %int %any %any "
                 "OpReturn");
}

Test(moves, constants_become_null_or_their_twin)
{
    cli_module result =
        after(&reduce_constants,
              compute_shader("%twin = OpConstant %int 1", "%a = OpIAdd %int %one %twin OpReturn"));
    cr_assert(!test_count_ops(result, SpvOpConstant) &&
              test_count_ops(result, SpvOpConstantNull) == 1);
}

Test(moves, a_construct_becomes_a_block)
{
    assert_edits(&reduce_constructs, DIAMOND, NULL_INT,
                 "OpBranch %end %end = OpLabel %b = OpPhi %int %null %entry OpReturn");
    assert_edits(&reduce_constructs, LOOP, "",
                 "OpBranch %head %head = OpLabel %i = OpPhi %int %one %entry OpBranch %end\n"
                 "%end = OpLabel OpReturn");
}

Test(moves, a_selection_takes_either_arm)
{
    assert_edits(&reduce_larger_branches, DIAMOND, "",
                 "OpBranch %large %large = OpLabel %a = OpNot %int %one OpBranch %end\n"
                 "%end = OpLabel %b = OpPhi %int %a %large OpReturn");
    assert_edits(&reduce_smaller_branches, DIAMOND, "",
                 "OpBranch %small %small = OpLabel OpBranch %end\n"
                 "%end = OpLabel %b = OpPhi %int %one %small OpReturn");
}

Test(moves, a_loop_becomes_a_selection)
{
    assert_edits(
        &reduce_loops, LOOP, "",
        "OpBranch %head %head = OpLabel %i = OpPhi %int %one %entry\n"
        "OpSelectionMerge %end None OpBranchConditional %yes %body %end\n"
        "%body = OpLabel OpSelectionMerge %rest None OpBranchConditional %yes %leave %rest\n"
        "%leave = OpLabel OpBranch %rest %rest = OpLabel OpBranch %latch\n"
        "%latch = OpLabel %next = OpIAdd %int %i %one OpBranch %end %end = OpLabel OpReturn");
}

Test(moves, cases_go)
{
    assert_edits(&reduce_cases,
                 "OpSelectionMerge %end None OpSwitch %one %end 1 %case 2 %case\n"
                 "%case = OpLabel OpBranch %end %end = OpLabel OpReturn",
                 "", "OpSelectionMerge %end None OpSwitch %one %end %end = OpLabel OpReturn");
}

Test(moves, some_cases_of_a_wide_switch_go)
{
#define WIDE_SWITCH(cases)                                                                         \
    compute_shader("%long = OpTypeInt 64 0 %wide = OpConstant %long 1",                            \
                   "OpSelectionMerge %end None OpSwitch %wide %end " cases                         \
                   " %case = OpLabel OpBranch %end %end = OpLabel OpReturn")
    reduce_trial trial =
        trial_of(WIDE_SWITCH("1 %case 2 %case 3 %case 4 %case"), &reduce_cases, &defaults);
    uint8_t states[] = {SEARCH_OPEN, SEARCH_TAKEN, SEARCH_OPEN, SEARCH_TAKEN};
    test_assert_same(run_trial(&trial, states).module, WIDE_SWITCH("2 %case 4 %case"));
}

Test(moves, blocks_merge_and_dead_ones_go)
{
    assert_edits(
        &reduce_block_pairs,
        "OpBranch %next %next = OpLabel %a = OpPhi %int %one %entry %b = OpNot %int %a OpReturn",
        "", "%b = OpNot %int %one OpReturn");
    outcome result = apply_all(
        compute_shader("", "OpReturn %dead = OpLabel OpBranch %too %too = OpLabel OpReturn"),
        &reduce_unreachable_blocks, &defaults, 0);
    test_assert_same(result.module, compute_shader("", "OpReturn"));
}

static cli_module with_a_call(void)
{
    return compute_shader(
        "%unary = OpTypeFunction %int %int\n"
        "%f = OpFunction %int None %unary %x = OpFunctionParameter %int %start = OpLabel\n"
        "%y = OpNot %int %x OpReturnValue %y OpFunctionEnd",
        "%r = OpFunctionCall %int %f %one OpReturn");
}

Test(moves, parameters_calls_and_functions_go)
{
    cr_assert_eq(test_count_ops(after(&reduce_parameters, with_a_call()), SpvOpFunctionParameter),
                 0);
    cr_assert_eq(test_count_ops(after(&reduce_inlining, with_a_call()), SpvOpFunctionCall), 0);
    cli_module uncalled = after(&reduce_effects, with_a_call());
    cr_assert_eq(test_count_ops(uncalled, SpvOpFunction), 2);
    cr_assert_eq(test_count_ops(after(&reduce_unused_functions, uncalled), SpvOpFunction), 1);
    cr_assert_eq(test_count_ops(after(&reduce_instructions, with_a_call()), SpvOpFunctionCall), 0);
}

Test(moves, the_optimizer_folds_what_is_frozen)
{
    cli_module module = compute_shader("%size = OpSpecConstant %int 4",
                                       "%v = OpVariable %local Function OpStore %v %size %a = "
                                       "OpLoad %int %v %b = OpIMul %int %a %a OpReturn");
    module = after(&reduce_freezing, module);
    cr_assert_eq(test_count_ops(module, SpvOpSpecConstant), 0);
    cr_assert_eq(test_count_ops(after(&reduce_optimizations, module), SpvOpIMul), 0);
}

#define BLOCK_SHADER(decorations, members, index)                                                  \
    COMPUTE_PREAMBLE                                                                               \
    "OpDecorate %block BufferBlock OpDecorate %data DescriptorSet 0\n"                             \
    "OpDecorate %data Binding 0\n" decorations COMMON_TYPES "%zero = OpConstant %int 0\n"          \
    "%block = OpTypeStruct " members " %to_block = OpTypePointer Uniform %block\n"                 \
    "%to_int = OpTypePointer Uniform %int %data = OpVariable %to_block Uniform\n"                  \
    "%main = OpFunction %void None %action %entry = OpLabel\n"                                     \
    "%p = OpAccessChain %to_int %data " index " OpStore %p %one OpReturn OpFunctionEnd"

Test(moves, members_go_and_the_rest_keep_their_offsets)
{
    cli_module module =
        test_assemble(BLOCK_SHADER("OpMemberDecorate %block 0 Offset 0 OpMemberDecorate %block 1 "
                                   "Offset 4 OpMemberDecorate %block 2 Offset 8\n",
                                   "%int %int %int", "%one"));
    test_assert_same(
        after(&reduce_members, module),
        test_assemble(BLOCK_SHADER("OpMemberDecorate %block 0 Offset 4\n", "%int", "%zero")));
    reduce_trial trial =
        trial_of(module, &reduce_members, &(reduce_options){.keep_interface = true});
    cr_assert_eq(count_opportunities(&trial), 0);
}

Test(moves, all_entry_points_but_one_can_go)
{
    cli_module module = test_assemble(
        "OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint GLCompute %main \"main\"\n"
        "OpEntryPoint GLCompute %other \"other\" OpExecutionMode %main LocalSize 1 1 1\n"
        "OpExecutionMode %other LocalSize 2 1 1\n" COMMON_TYPES
        "%main = OpFunction %void None %action %entry = OpLabel OpReturn OpFunctionEnd\n"
        "%other = OpFunction %void None %action %start = OpLabel OpReturn OpFunctionEnd");
    reduce_trial trial = trial_of(module, &reduce_entry_points, &defaults);
    trial.tidying = REDUCE_TIDY_FUNCTIONS;
    test_assert_same(run_trial(&trial, (uint8_t[]){SEARCH_TAKEN, SEARCH_OPEN}).module,
                     compute_shader("", "OpReturn"));
    cr_assert_eq(run_trial(&trial, (uint8_t[]){SEARCH_TAKEN, SEARCH_TAKEN}).offer, SEARCH_REFUSED);
}

Test(moves, what_dead_code_branches_to_becomes_no_continue_target)
{
    cli_module module =
        compute_shader("", "OpBranch %head %head = OpLabel OpLoopMerge %end %latch None\n"
                           "OpBranchConditional %yes %body %end %dead = OpLabel OpBranch %body\n"
                           "%body = OpLabel OpBranch %latch %latch = OpLabel OpBranch %head\n"
                           "%end = OpLabel OpReturn");
    outcome result = apply_all(module, &reduce_block_pairs, &defaults, 0);
    cr_assert_eq(result.offer, SEARCH_SAME);
}
