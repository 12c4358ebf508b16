/* Loading modules as users really save them, and writing files without loss. */
#include "cli/support/module_file.h"
#include "cli/support/file.h"
#include "cli/support/straighten.h"
#include "tests/cli/example.h"
#include "tests/generator/generator.h"

#include <byteswap.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define EMPTY_SHADER                                                                               \
    "OpCapability Shader\nOpMemoryModel Logical GLSL450\n"                                         \
    "OpEntryPoint Vertex %40 \"main\"\n%2 = OpTypeVoid\n%3 = OpTypeFunction %2\n"                  \
    "%40 = OpFunction %2 None %3\n%entry = OpLabel\nOpReturn\nOpFunctionEnd\n"

static uint32_t version_of(const char *text, const char *environment)
{
    cli_module module;
    cr_assert(cli_assemble(text, &(cli_target){.environment = environment}, &module, NULL));
    return ((uint32_t *)test_keep(module.words))[1];
}

Test(module_file, the_version_comes_from_the_target_then_the_comment_then_the_code)
{
    const char *commented = "; SPIR-V\r\n\n ;  version:1.4\n" EMPTY_SHADER;
    cr_assert_eq(version_of(commented, "vulkan1.1"), 0x10300);
    cr_assert_eq(version_of(commented, NULL), 0x10400);
    cr_assert_eq(version_of(EMPTY_SHADER "; Version: 1.4\n", NULL), 0x10000);
    cr_assert_eq(version_of("OpCapability GroupNonUniform\n" EMPTY_SHADER, NULL), 0x10300);
}

Test(module_file, a_file_that_has_outgrown_its_comment_gets_a_version_that_suits_it)
{
    test_write_text("stale", "; Version: 1.1\nOpCapability GroupNonUniform\n" EMPTY_SHADER);
    test_write_text("right", "; Version: 1.5\nOpCapability GroupNonUniform\n" EMPTY_SHADER);
    test_write_text("never", "; Version: 1.2\nOpCapability Shader\n");
    cr_assert_eq(read_module("stale").words[1], 0x10300);
    cr_assert_eq(read_module("right").words[1], 0x10500);
    cr_assert_eq(read_module("never").words[1], 0x10200);
}

Test(module_file, a_straightened_module_is_valid_with_one_block_in_each_function)
{
    for (uint64_t seed = 0; seed < 8; seed++) {
        generator_options options = generator_early_returns(seed, seed % 2, 8000);
        generator_program program = generator_generate(&options);
        cli_module straight =
            cli_straighten(&(cli_module){test_keep(program.words), program.word_count});
        test_keep(straight.words);
        test_assert_valid(straight);
        cr_assert_eq(test_count_ops(straight, SpvOpLabel), test_count_ops(straight, SpvOpFunction));
    }
}

/* Large enough to be straightened. */
static uint32_t version_of_large(const char *globals, const char *body)
{
    static const char filler[] = "OpNoLine\n";
    const size_t count = 1 << 16;
    char *lines = test_keep(calloc(count + 1, strlen(filler)));
    for (char *end = lines; end < lines + count * strlen(filler);)
        end = stpcpy(end, filler);
    return version_of(
        test_format("OpCapability Shader OpMemoryModel Logical GLSL450\n"
                    "OpEntryPoint Fragment %%1 \"main\" OpExecutionMode %%1 OriginUpperLeft\n"
                    "%%2 = OpTypeVoid %%3 = OpTypeFunction %%2 %s\n"
                    "%%1 = OpFunction %%2 None %%3 %%4 = OpLabel %s OpBranch %%5\n"
                    "%%5 = OpLabel %s OpFunctionEnd",
                    globals, lines, body),
        NULL);
}

Test(module_file, large_assembly_gets_the_version_that_its_code_needs)
{
    const char *types = "%bool = OpTypeBool %yes = OpConstantTrue %bool %pair = OpTypeStruct %bool "
                        "%null = OpConstantNull %pair";
    cr_assert_eq(version_of_large("", "OpReturn"), 0x10000);
    cr_assert_eq(version_of_large(types, "%9 = OpSelect %pair %yes %null %null OpReturn"), 0x10400);
    cr_assert_eq(version_of_large("", "OpTerminateInvocation"), 0x10600);
    cr_assert_eq(version_of_large(types, "OpLoopMerge %6 %5 DependencyInfinite "
                                         "OpBranchConditional %yes %6 %5 %6 = OpLabel OpReturn"),
                 0x10100);
}

Test(module_file, numeric_ids_are_kept)
{
    cli_module module = test_assemble(EMPTY_SHADER);
    cr_assert(cli_save_module(test_path("saved.spvasm"), &module));
    test_assert_contains(test_read_file(test_path("saved.spvasm"), NULL), "%40 = OpFunction");
    cr_assert(test_identical(read_module("saved.spvasm"), module));
}

Test(module_file, a_binary_in_the_other_byte_order_is_the_same_module)
{
    cli_module swapped = example_module();
    for (size_t i = 0; i < swapped.word_count; i++)
        swapped.words[i] = bswap_32(swapped.words[i]);
    cr_assert(test_identical(test_load_module(write_module("in.spv", swapped)), example_module()));
}

Test(module_file, text_saved_on_windows_is_the_same_module)
{
    const char *text = "; Version: 1.2\n%9 = OpString \"two\nlines\"\n" EMPTY_SHADER;
    char utf8[1024] = "\xef\xbb\xbf";
    uint16_t utf16[1024] = {0xfeff};
    size_t count = 0;
    for (const char *next = text; *next; next++) {
        if (*next == '\n')
            utf8[3 + count++] = '\r';
        utf8[3 + count++] = *next;
    }
    for (size_t i = 0; i < count; i++)
        utf16[1 + i] = (unsigned char)utf8[3 + i];
    cli_module expected = test_assemble(text);
    cr_assert(test_identical(test_load_module(test_write_text("8", utf8)), expected));
    cr_assert(
        test_identical(test_load_module(test_write_bytes("16", utf16, 2 + 2 * count)), expected));
}

Test(module_file, what_is_no_module_is_refused_with_its_cause)
{
    tool_refuses(CLI_FAILED, "No such file", "opt", "absent.spv");
    tool_refuses(CLI_FAILED, "empty", "opt", test_write_text("empty.spv", ""));
    tool_refuses(CLI_FAILED, "magic number", "opt", test_write_bytes("a.spv", "DXBC\0\0\0", 8));
    tool_refuses(CLI_FAILED, "22 bytes", "opt",
                 test_write_bytes("cut.spv", example_module().words, 22));
    tool_refuses(CLI_FAILED, "line 2", "opt", test_write_text("a.vert", "\n#version 450\n"));
    tool_refuses(CLI_FAILED, "no instruction", "opt", test_write_text("blank", "; nothing\n"));
}

Test(file, writing_keeps_permissions_and_links)
{
    const char *path = test_write_text("real", "old");
    cr_assert(chmod(path, 0640) == 0 && symlink(path, test_path("link")) == 0);
    cr_assert(cli_write_file(test_path("link"), "new", 3));
    cr_assert_str_eq(test_read_file(path, NULL), "new");
    struct stat status;
    cr_assert(stat(path, &status) == 0 && (status.st_mode & ACCESSPERMS) == 0640);
}

Test(file, a_write_that_fails_midway_leaves_the_old_file_and_nothing_else)
{
    const char *path = test_write_text("file", "old");
    struct rlimit limit;
    cr_assert(getrlimit(RLIMIT_FSIZE, &limit) == 0 && freopen("/dev/null", "w", stderr));
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, limit.rlim_max});
    bool written = cli_write_file(path, "far too long", 12);
    setrlimit(RLIMIT_FSIZE, &limit);

    cr_assert(!written);
    cr_assert_str_eq(test_read_file(path, NULL), "old");
    glob_t found;
    cr_assert(glob(test_path(".whittle*"), 0, NULL, &found) == GLOB_NOMATCH);
}
