/* What the fuzzer's tests share. */
#include "fixture.h"

#include <string.h>

cli_module shader_with(const char *body, const char *more)
{
    return test_assemble(test_format("; Version: 1.3\n"
                                     "OpCapability Shader\n"
                                     "OpCapability GroupNonUniform\n"
                                     "OpMemoryModel Logical GLSL450\n"
                                     "OpEntryPoint Fragment %%main \"main\" %%input %%output\n"
                                     "OpExecutionMode %%main OriginUpperLeft\n"
                                     "OpDecorate %%input Location 0\n"
                                     "OpDecorate %%output Location 0\n"
                                     "OpDecorate %%buffer DescriptorSet 0\n"
                                     "OpDecorate %%buffer Binding 0\n"
                                     "OpDecorate %%block Block\n"
                                     "OpMemberDecorate %%block 0 Offset 0\n"
                                     "%%void = OpTypeVoid\n"
                                     "%%bool = OpTypeBool\n"
                                     "%%uint = OpTypeInt 32 0\n"
                                     "%%float = OpTypeFloat 32\n"
                                     "%%action = OpTypeFunction %%void\n"
                                     "%%mixed = OpTypeFunction %%uint %%uint %%float\n"
                                     "%%block = OpTypeStruct %%uint\n"
                                     "%%local = OpTypePointer Function %%uint\n"
                                     "%%stored = OpTypePointer StorageBuffer %%uint\n"
                                     "%%to_block = OpTypePointer StorageBuffer %%block\n"
                                     "%%to_input = OpTypePointer Input %%float\n"
                                     "%%to_output = OpTypePointer Output %%float\n"
                                     "%%true = OpConstantTrue %%bool\n"
                                     "%%zero = OpConstant %%uint 0\n"
                                     "%%one = OpConstant %%uint 1\n"
                                     "%%subgroup = OpConstant %%uint 3\n"
                                     "%%half = OpConstant %%float 0.5\n"
                                     "%%input = OpVariable %%to_input Input\n"
                                     "%%output = OpVariable %%to_output Output\n"
                                     "%%buffer = OpVariable %%to_block StorageBuffer\n"
                                     "%%main = OpFunction %%void None %%action\n"
                                     "%%1 = OpLabel\n%s\nOpFunctionEnd\n%s",
                                     body, more));
}

cli_module module_of(const fuzz_variant *variant)
{
    cr_assert_eq(variant->status, WHITTLE_CHANGED, "%s", variant->message);
    return (cli_module){variant->words, variant->word_count};
}

/* Returns how many were skipped. */
static size_t replay_text(cli_module input, const char *records, bool but_last,
                          fuzz_variant *variant)
{
    const char *text = test_format(LOG_HEADER "%s", records);
    fuzz_log log;
    char message[WHITTLE_MESSAGE_SIZE];
    cr_assert(fuzz_parse_log(text, strlen(text), &log, message), "%s", message);
    test_keep(log.records);
    test_assert_valid(input);
    fuzz_replay(input.words, input.word_count, log.records, log.count - but_last, variant);
    cr_assert_leq(variant->status, WHITTLE_UNCHANGED, "%s", variant->message);
    test_keep(variant->log.records);
    if (variant->words)
        test_assert_valid((cli_module){test_keep(variant->words), variant->word_count});
    return log.count - but_last - variant->log.count;
}

cli_module apply_records(cli_module input, const char *records)
{
    fuzz_variant variant;
    cr_assert_eq(replay_text(input, records, false, &variant), 0, "some do not apply:\n%s",
                 records);
    return module_of(&variant);
}

static bool last_applies(cli_module input, const char *records)
{
    fuzz_variant variant;
    cr_assert_eq(replay_text(input, records, true, &variant), 0, "some do not apply:\n%s", records);
    return replay_text(input, records, false, &variant) == 0;
}

void assert_last_refused(cli_module input, const char *records)
{
    cr_assert(!last_applies(input, records), "the last one applies:\n%s", records);
}

bool is_known_dead(cli_module input, const char *records, const char *position)
{
    return last_applies(
        input, test_format("%s\nadd-dead-exit at=%s exit=unreachable when=true fresh=%%9000",
                           records, position));
}
