/* Modules come out of the IR word for word as they went in, with every node made and written. */
#include "ir/edit.h"
#include "ir/inspect.h"
#include "tests/support/snippet.h"

#include <stdlib.h>

/* Rewriting an instruction as itself gives it words of its own, so that none is merely copied. */
static void rewrite_list(ir_module *module, ir_inst *list)
{
    ir_for_each_in_list(inst, list)
        ir_rewrite(module, inst, (SpvOp)inst->op, inst->operands, inst->count);
}

static void rewrite_and_emit(ir_module *module, void *context)
{
    ir_open_all(module);
    for (ir_section_kind kind = IR_PREAMBLE; kind < IR_SECTION_COUNT; kind++)
        rewrite_list(module, ir_section_list(module, kind));
    ir_for_each_function(function, module) {
        for (ir_block *block = &function->head; block; block = block->next)
            rewrite_list(module, &block->label);
    }
    ir_verify(module, WHITTLE_INTERNAL);
    *(cli_module *)context = (cli_module){test_keep(ir_emit_copy(module)), module->word_count};
}

static void assert_round_trips(cli_module input)
{
    cli_module output = {0};
    test_assert_valid(input);
    with_ir(input, rewrite_and_emit, &output);
    cr_assert(test_identical(input, output), "%s", test_disassemble(output));
}

Test(round_trip, every_version)
{
    for (int minor = 3; minor <= 6; minor++)
        assert_round_trips(SNIPPET(.minor_version = minor));
    cli_module kernel = SNIPPET(.is_kernel = true);
    for (uint32_t minor = 0; minor < 3; minor++) {
        kernel.words[1] = 0x10000 | minor << 8;
        assert_round_trips(kernel);
    }
}

Test(round_trip, lines_everywhere)
{
    assert_round_trips(
        SNIPPET(.annotations = "%file = OpString \"a\"; OpSource GLSL 450 %file \"one\";"
                               "OpSourceContinued \"two\"; OpModuleProcessed \"three\"",
                .globals = "OpLine %file 1 1",
                .body = "OpLine %file 2 1; OpBranch %a; OpLine %file 3 1; OpNoLine;"
                        "%a = OpLabel; OpLine %file 4 1; %v = OpPhi %uint %x %entry; OpReturn;"
                        "OpLine %file 5 1",
                .functions = "OpLine %file 6 1; %g = OpFunction %uint None %mapper;"
                             "OpLine %file 7 1; %n = OpFunctionParameter %uint; OpLine %file 8 1;"
                             "%b = OpLabel; OpReturnValue %n; OpFunctionEnd"));
}

Test(round_trip, non_semantic_instructions_between_functions)
{
    assert_round_trips(SNIPPET(.capabilities = "OpExtension \"SPV_KHR_non_semantic_info\";"
                                               "%notes = OpExtInstImport \"NonSemantic.Notes\"",
                               .globals = "%n0 = OpExtInst %void %notes 1 %u1",
                               .functions =
                                   "%n1 = OpExtInst %void %notes 2 %main %n0;"
                                   "%g = OpFunction %void None %action; %b = OpLabel; OpReturn;"
                                   "OpFunctionEnd; %n2 = OpExtInst %void %notes 3 %g %n1"));
}

Test(round_trip, wide_literals)
{
    assert_round_trips(
        SNIPPET(.capabilities = "OpCapability Int64; OpCapability Float64",
                .globals = "%long = OpTypeInt 64 1; %ulong = OpTypeInt 64 0;"
                           "%double = OpTypeFloat 64; %big = OpConstant %long -5000000000;"
                           "%tiny = OpConstant %double 0x1p-1060",
                .body = "%v = OpUConvert %ulong %x; OpSelectionMerge %a None;"
                        "OpSwitch %v %a 99999999999 %a 3 %a; %a = OpLabel;"
                        "OpSelectionMerge %b None; OpSwitch %big %b -1 %b; %b = OpLabel;"
                        "OpReturn"));
}

Test(round_trip, long_instructions)
{
    const unsigned counts[] = {31, 32, 33, 64, 65, 16000};
    for (size_t index = 0; index < sizeof counts / sizeof *counts; index++) {
        unsigned count = counts[index];
        assert_round_trips(
            SNIPPET(.annotations =
                        test_format("OpName %%main \"%s\"", snippet_repeat("four", count)),
                    .globals = test_format("%%length = OpConstant %%uint %u;"
                                           "%%array = OpTypeArray %%uint %%length;"
                                           "%%all = OpConstantComposite %%array %s",
                                           count, snippet_repeat(" %u1", count)),
                    .body = test_format(
                        "OpSelectionMerge %%a None; OpSwitch %%x %%a %s; %%a = OpLabel; OpReturn",
                        snippet_repeat(" # %a", count))));
    }
}

Test(round_trip, groups_and_operands_that_enumerants_bring)
{
    assert_round_trips(
        SNIPPET(.annotations = "OpDecorate %group RelaxedPrecision; %group = OpDecorationGroup;"
                               "OpGroupDecorate %group %out; OpGroupMemberDecorate %group %block 0",
                .body = "OpStore %out %x Volatile|Aligned 4; OpBranch %a; %a = OpLabel;"
                        "OpLoopMerge %b %a DependencyLength 9999;"
                        "OpBranchConditional %c %a %b 77777 1; %b = OpLabel; OpReturn"));
}

/* Their large literals would be refused as ids. */
Test(round_trip, extended_sets_with_literals)
{
    assert_round_trips(SNIPPET(
            .is_kernel = true,
            .capabilities = "%std = OpExtInstImport \"OpenCL.std\";"
                            "%info = OpExtInstImport \"OpenCL.DebugInfo.100\"",
            .annotations = "%file = OpString \"a\"",
            .globals =
                "%source = OpExtInst %void %info DebugSource %file;"
                "%unit = OpExtInst %void %info DebugCompilationUnit 65536 9999 %source OpenCL_C;"
                "%block = OpExtInst %void %info DebugLexicalBlock %source 7777 8888 %unit",
            .body = "%v = OpVariable %local Function;"
                    "%two = OpExtInst %pair %std vloadn %x %v 2; OpReturn"));
}

static void check_small_table(ir_module *module, void *context)
{
    (void)context;
    cr_assert(module->id_capacity < 100);
}

Test(round_trip, an_inflated_bound_is_kept_and_costs_nothing)
{
    cli_module input = SNIPPET(0);
    input.words[3] = 4000000;
    assert_round_trips(input);
    with_ir(input, check_small_table, NULL);
}
