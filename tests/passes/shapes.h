/* Pieces of snippets that the tests of several passes share. */
#ifndef TESTS_PASSES_SHAPES_H
#define TESTS_PASSES_SHAPES_H

#include "tests/support/snippet.h"

#define FRAGMENT_SHADER                                                                            \
    "OpEntryPoint Fragment %main \"main\"; OpExecutionMode %main OriginUpperLeft"

/* %texture and %sampler, and the coordinates %uv. */
#define TEXTURE_GLOBALS                                                                            \
    "%vec2 = OpTypeVector %float 2; %vec4 = OpTypeVector %float 4; %uv = OpConstantNull %vec2;"    \
    "%image = OpTypeImage %float 2D 0 0 0 1 Unknown; %sampler_type = OpTypeSampler;"               \
    "%combined = OpTypeSampledImage %image; %to_image = OpTypePointer UniformConstant %image;"     \
    "%to_sampler = OpTypePointer UniformConstant %sampler_type;"                                   \
    "%texture = OpVariable %to_image UniformConstant;"                                             \
    "%sampler = OpVariable %to_sampler UniformConstant;"

#define COMBINE_TEXTURE                                                                            \
    "%t = OpLoad %image %texture; %s = OpLoad %sampler_type %sampler;"                             \
    "%ts = OpSampledImage %combined %t %s;"

/* %uniforms is struct { uint values[4]; }, whose array type is %spaced. */
#define UNIFORM_ANNOTATIONS                                                                        \
    "OpDecorate %spaced ArrayStride 16; OpMemberDecorate %table 0 Offset 0;"                       \
    "OpDecorate %table Block;"
#define UNIFORM_GLOBALS                                                                            \
    "%spaced = OpTypeArray %uint %u4; %table = OpTypeStruct %spaced;"                              \
    "%to_table = OpTypePointer Uniform %table; %to_spaced = OpTypePointer Uniform %spaced;"        \
    "%uniform = OpTypePointer Uniform %uint; %uniforms = OpVariable %to_table Uniform;"

#define ARRAY_GLOBALS "%array = OpTypeArray %uint %u4; %to_array = OpTypePointer Function %array;"

#define RECONVERGENCE_EXTENSION "OpExtension \"SPV_KHR_maximal_reconvergence\""
#define RECONVERGING_SHADER                                                                        \
    "OpEntryPoint GLCompute %main \"main\";"                                                       \
    "OpExecutionMode %main MaximallyReconvergesKHR"

static inline bool headers_know_reconvergence(void)
{
    const unsigned quad_all = 5110; /* an opcode of the same release */
    return ir_ops[quad_all].traits != 0;
}

#define SUBGROUPS "OpCapability GroupNonUniformArithmetic"
#define BARRIER "OpControlBarrier %u2 %u2 %u0;"

#define PRINTF_IMPORT                                                                              \
    "OpExtension \"SPV_KHR_non_semantic_info\";"                                                   \
    "%printing = OpExtInstImport \"NonSemantic.DebugPrintf\""

/* A lexical scope, %scope, in the older of the two sets of debug info. */
#define OPENCL_DEBUG_INFO                                                                          \
    .capabilities = "%info = OpExtInstImport \"OpenCL.DebugInfo.100\"",                            \
    .annotations = "%file = OpString \"a.hlsl\"",                                                  \
    .globals = "%source = OpExtInst %void %info DebugSource %file;"                                \
               "%scope = OpExtInst %void %info DebugCompilationUnit 1 4 %source HLSL"

#endif
