/* Folding and rules that depend on more of a module than one expression. */
#include "tests/support/modules.h"

#include <criterion/criterion.h>

static const char passes[] = "simplify-instructions,eliminate-dead-const";

typedef struct parts {
    const char *features, *modes, *decorations, *globals, *code;
} parts;

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

/* %data is an array of buffers, each with a half and a float. */
static const char *module_text(parts module)
{
    return test_format(
        "; Version: 1.3\nOpCapability Shader\nOpCapability StorageBuffer16BitAccess\n%s\n"
        "OpMemoryModel Logical GLSL450\nOpEntryPoint GLCompute %%main \"main\"\n%s\n"
        "OpExecutionMode %%main LocalSize 1 1 1\nOpDecorate %%block Block\n"
        "OpMemberDecorate %%block 0 Offset 0\nOpMemberDecorate %%block 1 Offset 4\n"
        "OpDecorate %%data DescriptorSet 0\nOpDecorate %%data Binding 0\n%s\n"
        "%%void = OpTypeVoid\n%%signature = OpTypeFunction %%void\n%%int = OpTypeInt 32 1\n"
        "%%half = OpTypeFloat 16\n%%float = OpTypeFloat 32\n%%one = OpConstant %%int 1\n"
        "%%block = OpTypeStruct %%half %%float\n%%blocks = OpTypeArray %%block %%one\n"
        "%%to_blocks = OpTypePointer StorageBuffer %%blocks\n"
        "%%to_block = OpTypePointer StorageBuffer %%block\n"
        "%%to_half = OpTypePointer StorageBuffer %%half\n"
        "%%to_float = OpTypePointer StorageBuffer %%float\n"
        "%%data = OpVariable %%to_blocks StorageBuffer\n%%zero = OpConstant %%int 0\n%s\n"
        "%%main = OpFunction %%void None %%signature\n%%entry = OpLabel\n%s\n"
        "OpReturn\nOpFunctionEnd\n",
        or_empty(module.features), or_empty(module.modes), or_empty(module.decorations),
        module.globals, module.code);
}

#define STORE_HALF "%target = OpAccessChain %to_half %data %zero %zero\nOpStore %target %value"
#define STORE_FLOAT "%target = OpAccessChain %to_float %data %zero %one\nOpStore %target %value"

Test(fold, makes_no_constant_of_a_storage_only_type)
{
    test_assert_unchanged(passes, module_text((parts){
                                      .globals = "%wide = OpConstant %float 2",
                                      .code = "%value = OpFConvert %half %wide\n" STORE_HALF,
                                  }));
}

Test(fold, a_conversion_rounds_as_it_is_decorated)
{
    static const char *const rows[][2] = {{"RTE", "-0x1.334p-2"},
                                          {"RTZ", "-0x1.33p-2"},
                                          {"RTP", "-0x1.33p-2"},
                                          {"RTN", "-0x1.334p-2"}};
    for (size_t row = 0; row < 4; row++) {
        parts before = {
            .features = "OpCapability Float16",
            .decorations = test_format("OpDecorate %%value FPRoundingMode %s", rows[row][0]),
            .globals = "%wide = OpConstant %float -0.3",
            .code = "%value = OpFConvert %half %wide\n" STORE_HALF,
        };
        parts after = {
            .features = before.features,
            .globals = test_format("%%value = OpConstant %%half %s", rows[row][1]),
            .code = STORE_HALF,
        };
        test_assert_rewrites(passes, module_text(before), module_text(after));
    }
}

Test(fold, entry_points_that_round_differently_share_only_exact_results)
{
    parts module = {
        .features = "OpCapability RoundingModeRTZ\nOpExtension \"SPV_KHR_float_controls\"",
        .modes =
            "OpEntryPoint GLCompute %main \"second\"\nOpExecutionMode %main RoundingModeRTZ 32",
        .globals = "%factor = OpConstant %float 0.3",
        .code = "%value = OpFMul %float %factor %factor\n" STORE_FLOAT,
    };
    test_assert_unchanged(passes, module_text(module));
    module.globals = "%factor = OpConstant %float 3";
    cli_module folded = test_run_passes(test_assemble(module_text(module)), passes).module;
    cr_assert(test_count_ops(folded, SpvOpFMul) == 0);
}

Test(simplify, chains_merge_and_stay_non_uniform)
{
    parts before = {
        .features = "OpCapability ShaderNonUniform\nOpExtension \"SPV_EXT_descriptor_indexing\"",
        .decorations = "OpDecorate %buffer NonUniform",
        .globals = "%value = OpConstant %float 2",
        .code = "%same = OpAccessChain %to_blocks %data\n"
                "%buffer = OpAccessChain %to_block %same %zero\n"
                "%target = OpInBoundsAccessChain %to_float %buffer %one\nOpStore %target %value",
    };
    parts after = before;
    after.decorations = "OpDecorate %target NonUniform";
    after.code = STORE_FLOAT;
    test_assert_rewrites(passes, module_text(before), module_text(after));
}
