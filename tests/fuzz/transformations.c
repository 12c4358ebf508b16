/* What each transformation does, and where it must not. The drivers of results.c judge the rest. */
#include "fixture.h"

#include <string.h>

/* Block %100 is dead, before %2. */
#define DEAD "add-dead-block block=%1 when=true fresh=%100\n"

static void assert_gives(cli_module input, const char *records, const char *part)
{
    test_assert_contains(test_disassemble(apply_records(input, records)), part);
}

static cli_module straight_line(const char *middle)
{
    return shader_with(test_format("%%5 = OpVariable %%local Function\n"
                                   "%%6 = OpAccessChain %%stored %%buffer %%zero\n"
                                   "%%7 = OpLoad %%uint %%6\n"
                                   "%%8 = OpLoad %%float %%input\n"
                                   "OpBranch %%2\n"
                                   "%%2 = OpLabel\n"
                                   "%%10 = OpIAdd %%uint %%7 %%one\n"
                                   "%s\n"
                                   "%%11 = OpIMul %%uint %%10 %%7\n"
                                   "%%12 = OpFMul %%float %%8 %%half\n"
                                   "%%13 = OpULessThan %%bool %%10 %%11\n"
                                   "OpStore %%5 %%11\n"
                                   "OpStore %%output %%12\n"
                                   "OpReturn",
                                   middle),
                       "");
}

static cli_module loop_with(const char *before_latch, const char *after_loop)
{
    return shader_with(test_format("OpBranch %%2\n"
                                   "%%2 = OpLabel  OpLoopMerge %%6 %%5 None  OpBranch %%3\n"
                                   "%%3 = OpLabel  OpBranch %%4\n"
                                   "%%4 = OpLabel  %s  OpBranch %%5\n"
                                   "%%5 = OpLabel  OpBranchConditional %%true %%6 %%2\n"
                                   "%%6 = OpLabel  %s  OpReturn",
                                   before_latch, after_loop),
                       "");
}

static cli_module with_callee(const char *body)
{
    return shader_with(
        "%10 = OpFunctionCall %uint %20 %one %half  OpBranch %2  %2 = OpLabel  OpReturn",
        test_format("%%20 = OpFunction %%uint None %%mixed\n"
                    "%%21 = OpFunctionParameter %%uint  %%22 = OpFunctionParameter %%float\n"
                    "%%23 = OpLabel  %s  OpReturnValue %%21  OpFunctionEnd",
                    body));
}

Test(transformations, dead_jumps_keep_values_dominated)
{
    const char *add_break = "add-dead-break block=%3 when=true fresh=%100";
    const char *add_continue = "add-dead-continue block=%3 when=true fresh=%100";
    const char *value = "%10 = OpIAdd %uint %one %one";
    assert_gives(loop_with(value, ""), add_break, " %4 %6\n");
    assert_gives(loop_with(value, ""), add_continue, " %4 %5\n");
    assert_last_refused(loop_with(value, "%11 = OpIAdd %uint %10 %10"), add_break);
    assert_last_refused(loop_with(value, "%11 = OpIAdd %uint %10 %10"), add_continue);
    assert_last_refused(loop_with("", ""), "add-dead-break block=%1 when=true fresh=%100");
}

Test(transformations, a_store_needs_a_dead_block_or_an_irrelevant_variable)
{
    cli_module input = straight_line("");
    assert_gives(input, DEAD "add-store at=%100+1 pointer=%5 value=%7 fresh=%110", "OpStore %5 %7");
    assert_last_refused(input, DEAD "add-store at=%100+1 pointer=%5 value=%10 fresh=%110");
    assert_last_refused(input, DEAD "add-store at=%100+1 pointer=%5 value=%8 fresh=%110");
    assert_last_refused(input, "add-store at=%11 pointer=%5 value=%7 fresh=%110");
    assert_gives(input,
                 "add-irrelevant-variable at=%10 value=%7 fresh=%100\n"
                 "add-store at=%11 pointer=%100 value=%10 fresh=%110",
                 "OpStore %100 %10");
}

Test(transformations, a_buffer_that_is_only_read_gets_no_store)
{
    const char *records = DEAD "add-store at=%100+1 pointer=%6 value=%7 fresh=%110";
    assert_last_refused(straight_line(""), records);
    assert_gives(straight_line("OpStore %6 %10"), records, "OpStore %6 %7");
}

Test(transformations, only_a_function_with_a_kill_gets_another)
{
    const char *records = DEAD "add-dead-exit at=%100+1 exit=kill when=true fresh=%110";
    assert_last_refused(straight_line(""), records);
    cli_module killer = shader_with("OpBranch %2  %2 = OpLabel  OpKill", "");
    cr_assert_eq(test_count_ops(apply_records(killer, records), SpvOpKill), 2);
}

Test(transformations, nothing_leaves_a_continue_construct)
{
    assert_last_refused(loop_with("", ""),
                        "split-block at=%5+1 fresh=%100\n"
                        "add-dead-block block=%5 when=true fresh=%110\n"
                        "add-dead-exit at=%110+1 exit=return when=true fresh=%120");
}

Test(transformations, a_dead_call_repeats_a_solitary_one)
{
    const char *records = DEAD "add-dead-call at=%100+1 like=%10 fresh=%110";
    cr_assert_eq(test_count_ops(apply_records(with_callee(""), records), SpvOpFunctionCall), 2);
    assert_last_refused(with_callee("%24 = OpDPdx %float %22"), records);
    assert_last_refused(with_callee(""), "add-dead-call at=%2+1 like=%10 fresh=%110");
}

Test(transformations, regions_hold_nothing_that_depends_on_other_invocations)
{
    const char *const records[] = {"wrap-in-selection from=%10 to=%12 arm=then fresh=%100",
                                   "wrap-in-loop from=%10 to=%12 when=true fresh=%100",
                                   "outline-function from=%10 to=%12 fresh=%100"};
    for (size_t i = 0; i < sizeof records / sizeof *records; i++) {
        apply_records(straight_line(""), records[i]);
        assert_last_refused(straight_line("%9 = OpDPdx %float %8"), records[i]);
        assert_last_refused(straight_line("%9 = OpGroupNonUniformElect %bool %subgroup"),
                            records[i]);
        assert_last_refused(straight_line("OpControlBarrier %subgroup %subgroup %zero"),
                            records[i]);
    }
}

Test(transformations, a_value_leaves_a_region_under_its_own_id)
{
    cli_module input = straight_line("");
    assert_gives(input, "wrap-in-selection from=%10 to=%11 arm=case fresh=%100", "%10 = OpPhi");
    assert_gives(input, "outline-function from=%10 to=%12 fresh=%100", "%11 = OpCompositeExtract");
    assert_last_refused(input, "wrap-in-selection from=%6 to=%7 arm=then fresh=%100");
    assert_last_refused(input, "wrap-in-loop from=%12 to=%10 when=true fresh=%100");
}

Test(transformations, a_region_has_no_break)
{
    assert_last_refused(loop_with("", ""), "add-dead-break block=%3 when=true fresh=%100\n"
                                           "wrap-in-loop from=%3+1 to=%4+1 when=true fresh=%110");
    apply_records(loop_with("", ""), "wrap-in-loop from=%3+1 to=%4+1 when=true fresh=%110");
}

Test(transformations, a_synonym_stands_in_where_it_is_available)
{
    cli_module input = straight_line("");
#define COPY "add-copy-synonym at=%11 value=%7 fresh=%100\n"
    assert_gives(input, COPY "replace-with-synonym at=%11 operand=1 with=%100", "%10 %100\n");
    assert_last_refused(input, COPY "replace-with-synonym at=%10 operand=0 with=%100");
    assert_last_refused(input, COPY "replace-with-synonym at=%11 operand=0 with=%100");
    assert_gives(input,
                 COPY "add-phi-synonym at=%11 value=%7 fresh=%110\n"
                      "replace-with-synonym at=%11 operand=1 with=%100\n"
                      "replace-with-synonym at=%11 operand=1 with=%110",
                 "%10 %110\n");
}

Test(transformations, floats_get_no_arithmetic)
{
    cli_module input = straight_line("");
    assert_last_refused(
        input, "add-identity-synonym at=%12 value=%8 identity=multiply-one constant=0 fresh=%100");
    assert_last_refused(input, "swap-operands at=%12");
    assert_last_refused(input, "obscure-constant at=%12 operand=1 source=%7 power=cube fresh=%100");
    assert_gives(input, "swap-operands at=%13", "OpUGreaterThan");
}

Test(transformations, a_constant_that_goes_into_a_float_is_not_hidden)
{
    cli_module input = straight_line("%20 = OpConvertUToF %float %one");
    const char *one = strstr(test_keep(cli_disassemble(&input, false, NULL)), "OpConvertUToF");
    one = strchr(strchr(one, '%') + 1, '%');
    const char *copy = test_format("add-copy-synonym at=%%10 value=%.*s fresh=%%100\n",
                                   (int)strcspn(one, " \n"), one);
    apply_records(input, test_format("%sreplace-with-synonym at=%%10 operand=1 with=%%100", copy));
    assert_last_refused(input,
                        test_format("%sreplace-with-synonym at=%%20 operand=0 with=%%100", copy));
}

Test(transformations, only_an_irrelevant_operand_takes_any_value)
{
    cli_module input = straight_line("");
#define PAIR "add-composite-synonym at=%11 value=%10 other=%0 through=array fresh=%100\n"
    assert_gives(input, PAIR "replace-irrelevant at=%101 operand=0 with=%7", " %7 %100\n");
    assert_last_refused(input, PAIR "replace-irrelevant at=%102 operand=0 with=%7");
    assert_last_refused(input, PAIR "add-copy-synonym at=%11 value=%100 fresh=%120");
}

Test(transformations, operands_that_must_be_constants_stay)
{
    assert_gives(straight_line(""),
                 "obscure-constant at=%10 operand=1 source=%7 power=cube fresh=%100", "OpUMod");
    assert_last_refused(straight_line(""),
                        "obscure-constant at=%6 operand=1 source=%8 power=cube fresh=%100");
    assert_last_refused(straight_line(""),
                        "obscure-constant at=%11 operand=1 source=%7 power=cube fresh=%100");
}

Test(transformations, conditions_are_visibly_uniform_beside_subgroup_operations)
{
    const char *records =
        DEAD "obscure-constant at=%8+1 operand=0 source=%8 power=fifth fresh=%110";
    apply_records(straight_line(""), records);
    assert_last_refused(straight_line("%9 = OpGroupNonUniformElect %bool %subgroup"), records);
}

Test(transformations, a_callee_may_repeat_an_input_load_but_no_buffer_load)
{
#define OUTLINE "outline-function from=%10 to=%11 fresh=%100\n"
    cli_module output =
        apply_records(straight_line(""),
                      OUTLINE "obscure-constant at=%106 operand=1 source=%8 power=cube fresh=%120");
    cr_assert_eq(test_count_ops(output, SpvOpLoad), 3);
    assert_last_refused(straight_line(""), OUTLINE
                        "obscure-constant at=%106 operand=1 source=%7 power=cube fresh=%120");
}

Test(transformations, blocks_stay_after_their_dominators)
{
    cli_module input = loop_with("", "");
    assert_last_refused(input, "move-block-down block=%3");
    const char *text = test_disassemble(apply_records(
        input, "add-dead-block block=%3 when=true fresh=%100\nmove-block-down block=%100"));
    cr_assert_lt(strstr(text, "%4 = OpLabel"), strstr(text, "%100 = OpLabel"));
}

Test(transformations, parameters_move_with_their_arguments)
{
    const char *text = test_disassemble(
        apply_records(with_callee(""), "permute-parameters function=%20 first=0 fresh=%100"));
    cr_assert_lt(strstr(text, "%22 = OpFunctionParameter"),
                 strstr(text, "%21 = OpFunctionParameter"));
    assert_last_refused(with_callee(""), "permute-parameters function=%20 first=1 fresh=%100");
    assert_last_refused(with_callee(""),
                        "permute-parameters function=%20 first=4294967295 fresh=%100");
}

Test(transformations, a_callee_is_inlined_once_it_has_one_return)
{
    cli_module input = with_callee("OpSelectionMerge %25 None  OpBranchConditional %true %24 %25\n"
                                   "%24 = OpLabel  OpReturnValue %one  %25 = OpLabel");
    assert_last_refused(input, "inline-call call=%10 fresh=%200");
    cli_module output = apply_records(input, "merge-returns function=%20 fresh=%100\n"
                                             "inline-call call=%10 fresh=%200");
    cr_assert_eq(test_count_ops(output, SpvOpFunctionCall), 0);
}

Test(transformations, an_inlined_argument_becomes_no_negative_index)
{
    cli_module input = test_assemble(
        "OpCapability Shader  OpMemoryModel Logical GLSL450\n"
        "OpEntryPoint GLCompute %main \"main\"  OpExecutionMode %main LocalSize 1 1 1\n"
        "%void = OpTypeVoid  %int = OpTypeInt 32 1  %pair = OpTypeVector %int 2\n"
        "%action = OpTypeFunction %void  %setter = OpTypeFunction %void %int\n"
        "%to_int = OpTypePointer Private %int  %to_pair = OpTypePointer Private %pair\n"
        "%minus = OpConstant %int -1  %both = OpVariable %to_pair Private\n"
        "%main = OpFunction %void None %action  %1 = OpLabel\n"
        "%10 = OpFunctionCall %void %20 %minus  OpReturn  OpFunctionEnd\n"
        "%20 = OpFunction %void None %setter  %21 = OpFunctionParameter %int  %22 = OpLabel\n"
        "%23 = OpAccessChain %to_int %both %21  OpReturn  OpFunctionEnd\n");
    test_assert_contains(test_disassemble(apply_records(input, "inline-call call=%10 fresh=%200")),
                         "4294967295");
}

Test(transformations, hints_change)
{
    assert_gives(loop_with("", ""), "set-control-hint of=%2 hint=dont", "%6 %5 DontUnroll");
    assert_gives(with_callee(""), "set-control-hint of=%20 hint=do", " Inline ");
    assert_last_refused(loop_with("", ""), "set-control-hint of=%3 hint=dont");
}
