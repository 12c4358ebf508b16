/* What newer extensions of SPIR-V demand of every pass. */
#include "tests/passes/shapes.h"

/* Headers that have this opcode have float controls 2 as well. */
static void require_new_headers(void)
{
    const unsigned ext_inst_with_forward_refs = 4433;
    if (!ir_ops[ext_inst_with_forward_refs].traits)
        cr_skip_test("these headers are older than the extension");
}

TestSuite(float_controls_2, .init = require_new_headers);
TestSuite(forward_references, .init = require_new_headers);

/* Only the execution mode uses %flags, which allows floats every liberty. */
static snippet with_fast_math(const char *annotations, const char *body)
{
    return (snippet){.capabilities =
                         "OpCapability FloatControls2; OpExtension \"SPV_KHR_float_controls2\"",
                     .entry_points = "OpEntryPoint GLCompute %main \"main\";"
                                     "OpExecutionMode %main LocalSize 1 1 1;"
                                     "OpExecutionModeId %main FPFastMathDefault %float %flags",
                     .annotations = annotations,
                     .globals = "%flags = OpConstant %uint 0x7000f; %zero = OpConstant %float 0",
                     .body = body};
}

Test(float_controls_2, the_default_flags_stay_and_are_not_used)
{
    outcome result = snippet_apply(
        "default,O", with_fast_math(NULL, "%a = OpFMul %float %f %zero; %b = OpFSub %float %a %a;"
                                          "%bits = OpBitcast %uint %b; OpStore %out %bits;"
                                          "OpReturn"));
    cr_assert(result.changed);
    assert_has(result, "FPFastMathDefault %float %flags");
    assert_has(result, "%a = OpFMul %float %f %zero; %b = OpFSub %float %a %a");
}

Test(float_controls_2, only_equal_flags_merge)
{
    const char *twice = "%a = OpFMul %float %f %f; %b = OpFMul %float %f %f; OpReturn";
    const char *twins[] = {"", "OpDecorate %b FPFastMathMode NotInf",
                           "OpDecorate %b FPFastMathMode NotNaN"};
    for (size_t index = 0; index < 3; index++) {
        const char *both = test_format("OpDecorate %%a FPFastMathMode NotNaN; %s", twins[index]);
        snippet_expect("redundancy-elimination", with_fast_math(both, twice), index == 2);
    }
}

Test(float_controls_2, each_copy_keeps_its_flags)
{
    outcome result = snippet_expect(
        "loop-unroll",
        with_fast_math("OpDecorate %a FPFastMathMode NSZ",
                       "for %entry %u2 Unroll { %n = OpLoad %uint %out; %v = OpBitcast %float %n;"
                       "%a = OpFMul %float %v %f; %bits = OpBitcast %uint %a;"
                       "OpStore %out %bits } OpReturn"),
        true);
    assert_count(result, SpvOpFMul, 2);
    assert_count(result, SpvOpDecorate, test_count_ops(result.input, SpvOpDecorate) + 1);
}

/* A struct and its method name each other. Only the debug info uses %size. */
static const snippet cyclic_debug_info = {
    .capabilities = "OpExtension \"SPV_KHR_non_semantic_info\";"
                    "OpExtension \"SPV_KHR_relaxed_extended_instruction\";"
                    "%info = OpExtInstImport \"NonSemantic.Shader.DebugInfo.100\"",
    .annotations = "%name = OpString \"a\"",
    .globals = "%size = OpConstant %uint 32; %source = OpExtInst %void %info DebugSource %name;"
               "%unit = OpExtInst %void %info DebugCompilationUnit %u1 %u4 %source %u2;"
               "%struct = OpExtInstWithForwardRefsKHR %void %info DebugTypeComposite %name %u1 "
               "%source %u0 %u0 %unit %name %size %u3 %method;"
               "%signature = OpExtInst %void %info DebugTypeFunction %u3 %void %struct;"
               "%method = OpExtInst %void %info DebugFunction %name %signature %source %u0 %u0 "
               "%struct %name %u3 %u0",
    .body = "if %c { OpReturn } OpStore %out %x; OpReturn"};

Test(forward_references, survive_every_pass)
{
    for (size_t index = 0; whittle_pass_at(index); index++)
        snippet_apply(whittle_pass_at(index)->name, cyclic_debug_info);
    outcome result = snippet_expect("default,O", cyclic_debug_info, true);
    assert_has(result, "%name %size %u3 %method");
    assert_has(result, "%method = OpExtInst");
}

Test(forward_references, are_stripped_with_their_extension)
{
    outcome result = snippet_expect("strip-debug", cyclic_debug_info, true);
    assert_lacks(result, "OpExtInst");
    assert_count(result, SpvOpExtension, 0);
}

Test(mesh_outputs, are_set_once_and_before_the_first_write)
{
    outcome result = CHANGES(
        "default,O", .minor_version = 4,
        .capabilities = "OpCapability MeshShadingEXT; OpExtension \"SPV_EXT_mesh_shader\"",
        .entry_points = "OpEntryPoint MeshEXT %main \"main\" %points;"
                        "OpExecutionMode %main LocalSize 1 1 1; OpExecutionMode %main OutputPoints;"
                        "OpExecutionMode %main OutputVertices 1;"
                        "OpExecutionMode %main OutputPrimitivesEXT 1",
        .annotations = "OpDecorate %points BuiltIn PrimitivePointIndicesEXT",
        .globals = "%one = OpTypeArray %uint %u1; %to_one = OpTypePointer Output %one;"
                   "%output = OpTypePointer Output %uint; %points = OpVariable %to_one Output",
        .body = "%call = OpFunctionCall %void %size; %p = OpAccessChain %output %points %u0;"
                "OpStore %p %u0; OpReturn",
        .functions = "%size = OpFunction %void None %action; %start = OpLabel;"
                     "if %c { OpReturn } OpSetMeshOutputsEXT %u1 %u1; OpReturn; OpFunctionEnd");
    assert_count(result, SpvOpFunctionCall, 0);
    assert_count(result, SpvOpSetMeshOutputsEXT, 1);
    assert_count(result, SpvOpBranchConditional, 1);
    cr_assert(strstr(strstr(result.body, "OpSetMeshOutputsEXT"), "OpStore %p"));
}
