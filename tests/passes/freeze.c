/* freeze-spec-const and set-spec-const-default-value. */
#include "tests/support/driver.h"
#include "tests/support/snippet.h"

#include <criterion/criterion.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define VALUES(...)                                                                                \
    (&(whittle_specialization){                                                                    \
        .values = (whittle_spec_value[]){__VA_ARGS__},                                             \
        .value_count = COUNT(((whittle_spec_value[]){__VA_ARGS__})),                               \
    })

static cli_module compute_module(const char *decorations, const char *globals, const char *code)
{
    return test_assemble(test_format(
        "; Version: 1.3\nOpCapability Shader\nOpCapability Int8\nOpCapability Int64\n"
        "OpCapability Float16\nOpCapability Float64\nOpMemoryModel Logical GLSL450\n"
        "OpEntryPoint GLCompute %%main \"main\"\nOpExecutionMode %%main LocalSize 1 1 1\n%s\n"
        "%%void = OpTypeVoid\n%%signature = OpTypeFunction %%void\n%%bool = OpTypeBool\n"
        "%%i8 = OpTypeInt 8 1\n%%int = OpTypeInt 32 1\n%%uint = OpTypeInt 32 0\n"
        "%%u64 = OpTypeInt 64 0\n%%half = OpTypeFloat 16\n%%float = OpTypeFloat 32\n"
        "%%double = OpTypeFloat 64\n%%uvec3 = OpTypeVector %%uint 3\n%s\n"
        "%%main = OpFunction %%void None %%signature\n%%entry = OpLabel\n%s\n"
        "OpReturn\nOpFunctionEnd\n",
        decorations, globals, code));
}

static cli_module run_pass(const char *pass, cli_module input, const whittle_specialization *stage)
{
    test_assert_valid(input);
    test_optimized optimized = test_try_passes(input, pass, stage);
    cr_assert(optimized.status == WHITTLE_CHANGED, "%s", optimized.message);
    test_assert_valid(optimized.module);
    return optimized.module;
}

static cli_module frozen(cli_module input, const whittle_specialization *stage)
{
    return run_pass("freeze-spec-const", input, stage);
}

Test(freeze, takes_the_given_values_and_else_the_defaults)
{
    cli_module input = compute_module(
        "OpDecorate %a SpecId 0\nOpDecorate %b SpecId 1\nOpDecorate %c SpecId 4000000000\n"
        "OpDecorate %d SpecId 3\nOpDecorate %e SpecId 3",
        "%a = OpSpecConstantFalse %bool\n%b = OpSpecConstant %i8 1\n%c = OpSpecConstant %u64 1\n"
        "%d = OpSpecConstant %float 1\n%e = OpSpecConstant %uint 1\n%f = OpSpecConstant %int 7",
        "");
    const whittle_specialization *stage =
        VALUES({0, 256, NULL}, {1, 0xfe, NULL}, {4000000000, 0x500000000, NULL},
               {3, 0x40000000, NULL}, {99, 1, NULL});
    test_assert_same(frozen(input, stage),
                     compute_module("",
                                    "%a = OpConstantTrue %bool\n%b = OpConstant %i8 -2\n"
                                    "%c = OpConstant %u64 0x500000000\n%d = OpConstant %float 2\n"
                                    "%e = OpConstant %uint 0x40000000\n%f = OpConstant %int 7",
                                    ""));
    cr_assert(test_count_ops(frozen(input, NULL), SpvOpConstantFalse) == 1);
}

Test(freeze, lengths_and_the_workgroup_size_follow)
{
    const char *shape = "%%n = Op%1$s %%uint %2$d\n%%twice = Op%3$s\n"
                        "%%size = Op%1$sComposite %%uvec3 %%n %%twice %%n\n"
                        "%%array = OpTypeArray %%float %%twice";
    cli_module input = compute_module(
        "OpDecorate %n SpecId 0\nOpDecorate %size BuiltIn WorkgroupSize",
        test_format(shape, "SpecConstant", 1, "SpecConstantOp %uint IAdd %n %n"), "");
    test_assert_same(frozen(input, VALUES({0, 3, NULL})),
                     compute_module("OpDecorate %size BuiltIn WorkgroupSize",
                                    test_format(shape, "Constant", 3, "Constant %uint 6"), ""));
}

Test(freeze, what_has_no_valid_constant_stays_for_the_driver)
{
    const char *rest = "%quotient = OpSpecConstantOp %uint UDiv %n %n\n"
                       "%vector = OpSpecConstantComposite %uvec3 %n %n %quotient\n";
    cli_module input = compute_module(
        "OpDecorate %n SpecId 0",
        test_format("%%n = OpSpecConstant %%uint 1\n%s%%array = OpTypeArray %%int %%n", rest), "");
    test_assert_same(
        frozen(input, VALUES({0, 0, NULL})),
        compute_module("",
                       test_format("%%n = OpConstant %%uint 0\n%s"
                                   "%%length = OpSpecConstantOp %%uint BitwiseOr %%n %%n\n"
                                   "%%array = OpTypeArray %%int %%length",
                                   rest),
                       ""));
}

/* Each gives an int. */
static const char *const operations[] = {
    "SNegate %a",
    "Not %a",
    "IAdd %a %b",
    "ISub %a %b",
    "IMul %a %b",
    "SDiv %a %b",
    "SRem %a %b",
    "SMod %a %b",
    "ShiftRightLogical %a %b",
    "ShiftRightArithmetic %a %b",
    "ShiftLeftLogical %a %b",
    "BitwiseOr %a %b",
    "BitwiseXor %a %b",
    "BitwiseAnd %a %b",
    "SConvert %narrow",
    "Select %less %a %b",
    "Select %both %a %b",
    "CompositeExtract %shuffled 0",
    "CompositeExtract %shuffled 1",
};

static cli_module module_of_operations(void)
{
    const char *globals =
        "%ivec2 = OpTypeVector %int 2\n%words = OpTypeRuntimeArray %int\n"
        "%block = OpTypeStruct %words\n%pointer = OpTypePointer StorageBuffer %block\n"
        "%slot = OpTypePointer StorageBuffer %int\n%buffer = OpVariable %pointer StorageBuffer\n"
        "%zero = OpConstant %int 0\n%a = OpSpecConstant %int 1\n%b = OpSpecConstant %int 1\n"
        "%narrow = OpSpecConstantOp %i8 SConvert %a\n%less = OpSpecConstantOp %bool ULessThan %a "
        "%b\n"
        "%differs = OpSpecConstantOp %bool INotEqual %a %b\n"
        "%both = OpSpecConstantOp %bool LogicalOr %less %differs\n"
        "%pair = OpSpecConstantComposite %ivec2 %a %b\n%null = OpConstantNull %ivec2\n"
        "%square = OpSpecConstantOp %ivec2 IMul %pair %pair\n"
        "%inserted = OpSpecConstantOp %ivec2 CompositeInsert %b %null 1\n"
        "%shuffled = OpSpecConstantOp %ivec2 VectorShuffle %square %inserted 3 0\n";
    const char *code = "";
    for (size_t index = 0; index < COUNT(operations); index++) {
        globals = test_format("%1$s%%r%2$zu = OpSpecConstantOp %%int %3$s\n"
                              "%%at%2$zu = OpConstant %%uint %2$zu\n",
                              globals, index, operations[index]);
        code = test_format("%1$s%%p%2$zu = OpAccessChain %%slot %%buffer %%zero %%at%2$zu\n"
                           "OpStore %%p%2$zu %%r%2$zu\n",
                           code, index);
    }
    return compute_module("OpDecorate %a SpecId 0\nOpDecorate %b SpecId 1\n"
                          "OpDecorate %words ArrayStride 4\nOpDecorate %block Block\n"
                          "OpMemberDecorate %block 0 Offset 0\nOpDecorate %buffer DescriptorSet 0\n"
                          "OpDecorate %buffer Binding 0",
                          globals, code);
}

Test(freeze, operations_give_what_the_driver_makes_of_them)
{
    static const int32_t values[] = {-1000, 7};
    static const VkSpecializationMapEntry entries[] = {{0, 0, 4}, {1, 4, 4}};
    VkSpecializationInfo info = {COUNT(entries), entries, sizeof values, values};
    cli_module input = module_of_operations();
    cli_module output = frozen(input, VALUES({0, (uint32_t)values[0], NULL}, {1, 7, NULL}));
    cr_assert(test_count_ops(output, SpvOpSpecConstantOp) == 0);

    driver *gpu = driver_open(NULL);
    driver_shader shaders[] = {
        {.words = input.words, .word_count = input.word_count, .specialization = &info},
        {.words = output.words, .word_count = output.word_count},
    };
    driver_buffer results[2];
    for (size_t index = 0; index < 2; index++)
        cr_assert(driver_run_compute(gpu, &shaders[index], &results[index]) == VK_SUCCESS);
    int word = driver_first_difference(&results[0], &results[1]);
    cr_assert(word < 0, "%s", operations[word]);
    cr_assert(results[1].words[0] == 1000);
    driver_close(gpu);
}

static cli_module module_with_entries(const char *entries)
{
    return test_assemble(test_format(
        "OpCapability Shader\nOpMemoryModel Logical GLSL450\n%s\n%%void = OpTypeVoid\n"
        "%%signature = OpTypeFunction %%void\n"
        "%%first = OpFunction %%void None %%signature\n%%1 = OpLabel\nOpReturn\nOpFunctionEnd\n"
        "%%second = OpFunction %%void None %%signature\n%%2 = OpLabel\nOpReturn\nOpFunctionEnd\n",
        entries));
}

Test(freeze, keeps_only_the_named_entry_point)
{
    cli_module input = module_with_entries(
        "OpEntryPoint GLCompute %first \"main\"\nOpEntryPoint Fragment %second \"main\"\n"
        "OpEntryPoint GLCompute %first \"other\"\nOpExecutionMode %first LocalSize 2 1 1\n"
        "OpExecutionMode %second OriginUpperLeft");
    whittle_specialization stage = {NULL, 0, "main", SpvExecutionModelFragment};
    test_assert_same(frozen(input, &stage),
                     module_with_entries("OpEntryPoint Fragment %second \"main\"\n"
                                         "OpExecutionMode %second OriginUpperLeft"));
    stage = (whittle_specialization){NULL, 0, "other", WHITTLE_ANY_MODEL};
    test_assert_same(frozen(input, &stage),
                     module_with_entries("OpEntryPoint GLCompute %first \"other\"\n"
                                         "OpExecutionMode %first LocalSize 2 1 1"));
    stage.execution_model = SpvExecutionModelFragment;
    test_optimized refused = test_try_passes(input, "freeze-spec-const", &stage);
    cr_assert(refused.status == WHITTLE_MALFORMED);
    test_assert_contains(refused.message, "no entry point of this stage is called 'other'");
    cr_assert(test_try_passes(input, "freeze-spec-const", NULL).status == WHITTLE_UNCHANGED);
}

Test(freeze, later_passes_round_as_the_entry_point_that_stays)
{
    cli_module input =
        SNIPPET(.minor_version = 4, .capabilities = "OpCapability RoundingModeRTZ",
                .entry_points =
                    "OpEntryPoint GLCompute %main \"main\" %out; OpEntryPoint GLCompute %g \"g\";"
                    "OpExecutionMode %main LocalSize 1 1 1; OpExecutionMode %g LocalSize 1 1 1;"
                    "OpExecutionMode %main RoundingModeRTZ 32",
                .globals = "%one = OpConstant %float 1; %tenth = OpConstant %float 0.1",
                .body = "%sum = OpFAdd %float %one %tenth; %bits = OpBitcast %uint %sum;"
                        "OpStore %out %bits; OpReturn",
                .functions =
                    "%g = OpFunction %void None %action; %b = OpLabel; OpReturn; OpFunctionEnd");
    const char *passes = "simplify-instructions,freeze-spec-const,simplify-instructions";
    whittle_specialization stage = {NULL, 0, "main", WHITTLE_ANY_MODEL};
    cr_assert_eq(test_count_ops(test_try_passes(input, passes, NULL).module, SpvOpFAdd), 1);
    /* 0x3f8ccccc, where rounding to nearest gives 0x3f8ccccd. */
    test_assert_contains(test_disassemble(test_try_passes(input, passes, &stage).module),
                         "1066192076");
}

static cli_module module_with_default(const char *type, const char *value)
{
    const char *format = strcmp(type, "bool") == 0 ? "%%c = OpSpecConstant%2$s %%%1$s"
                                                   : "%%c = OpSpecConstant %%%s %s";
    return compute_module("OpDecorate %c SpecId 5", test_format(format, type, value), "");
}

Test(spec_defaults, text_is_read_in_the_constants_type)
{
    static const char *const rows[][3] = {
        {"bool", " TRUE\r\n", "True"}, {"bool", "2", "True"},
        {"i8", "-128", "-128"},        {"i8", "0xFF", "-1"},
        {"int", "+010", "10"},         {"half", "0.1", "0x1.998p-4"},
        {"float", "1e-1 ", "0.1"},     {"double", "-0x1p3", "-8"},
        {"float", "3", "3"},           {"u64", "18446744073709551615", "0xffffffffffffffff"},
    };
    for (size_t row = 0; row < COUNT(rows); row++) {
        const char *type = rows[row][0];
        cli_module input = module_with_default(type, strcmp(type, "bool") == 0 ? "False" : "0");
        test_assert_same(
            run_pass("set-spec-const-default-value", input, VALUES({5, 0, rows[row][1]})),
            module_with_default(type, rows[row][2]));
    }
}

Test(spec_defaults, text_that_does_not_fit_is_named)
{
    static const char *const rows[][2] = {
        {"bool", "yes"},
        {"i8", "128"},
        {"uint", "-1"},
        {"int", "1.5"},
        {"int", ""},
        {"int", "--1"},
        {"half", "70000"},
        {"float", "1,5"},
        {"float", "nan"},
        {"uint", "0x"},
        {"u64", "18446744073709551616"},
    };
    for (size_t row = 0; row < COUNT(rows); row++) {
        const char *type = rows[row][0];
        test_optimized refused =
            test_try_passes(module_with_default(type, strcmp(type, "bool") == 0 ? "False" : "0"),
                            "set-spec-const-default-value", VALUES({5, 0, rows[row][1]}));
        cr_assert(refused.status == WHITTLE_MALFORMED, "%s as %s", rows[row][1], type);
        test_assert_contains(refused.message, "specialization constant 5 takes");
        test_assert_contains(refused.message, test_format("not '%s'", rows[row][1]));
    }
}

Test(spec_defaults, the_default_itself_is_no_change)
{
    cr_assert(test_try_passes(module_with_default("int", "4"), "set-spec-const-default-value",
                              VALUES({5, 9, NULL}, {5, 4, NULL}, {6, 1, NULL}))
                  .status == WHITTLE_UNCHANGED);
}
