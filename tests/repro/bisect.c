/* `whittle bisect` on a program with 200 shaders, all of which the passes change. */
#include "tests/repro/story.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    SHADER_COUNT = 200,
    MOST_RUNS = 16,
    MOST_ARGUMENTS = SHADER_COUNT + 16
};

/* The driver crashes as soon as it gets the module, which hides all later shaders. */
#define CRASHING_ON(opcode, ...) FAULTY(("FAULTY_OTHER_OPCODE=" opcode), __VA_ARGS__)
#define AT_FIRST_SIGHT "FAULTY_COUNT=1"

static const char plain[] = "OpReturn\n";

/* merge-return adds an OpPhi. */
static const char two_returns[] =
    "OpSelectionMerge %merge None\nOpSwitch %loaded %merge 1 %early\n"
    "%early = OpLabel\nOpReturn\n%merge = OpLabel\nOpStore %shared %one\nOpReturn\n";

/* if-conversion adds an OpSelect. */
static const char diamond[] =
    "OpSelectionMerge %merge None\nOpBranchConditional %flag %arm %merge\n"
    "%arm = OpLabel\nOpBranch %merge\n%merge = OpLabel\n"
    "%phi = OpPhi %uint %zero %entry %one %arm\nOpStore %shared %phi\nOpReturn\n";

/* The first pass that sweeps dead code takes the OpBitReverse away. */
static const char dead_reverse[] = "%dead = OpBitReverse %uint %loaded\nOpReturn\n";

static const char *files[SHADER_COUNT];

/* Returns its hash. */
static const char *write_shader(size_t number, const char *declaration, const char *body)
{
    cli_module module = test_assemble(test_format(
        "; Version: 1.0\nOpCapability Shader\nOpMemoryModel Logical GLSL450\n"
        "OpEntryPoint GLCompute %%main \"main\"\nOpExecutionMode %%main LocalSize 1 1 1\n"
        "%%void = OpTypeVoid\n%%signature = OpTypeFunction %%void\n%%bool = OpTypeBool\n"
        "%%uint = OpTypeInt 32 0\n%%pointer = OpTypePointer Workgroup %%uint\n"
        "%%shared = OpVariable %%pointer Workgroup\n%%zero = OpConstant %%uint 0\n"
        "%%one = OpConstant %%uint 1\n%%unused = OpConstant %%uint %zu\n%s"
        "%%main = OpFunction %%void None %%signature\n%%entry = OpLabel\n"
        "%%loaded = OpLoad %%uint %%shared\n%%flag = OpIEqual %%bool %%loaded %%one\n%s"
        "OpFunctionEnd\n",
        number + 2, declaration, body));
    size_t size = module.word_count * sizeof *module.words;
    files[number] = test_format("%zu.spv", number);
    test_write_bytes(files[number], module.words, size);
    return test_format("%016" PRIx64, (uint64_t)XXH3_64bits(module.words, size));
}

/* `arguments` end with the command, which gets the files. */
static cli_process bisect(const char *const *arguments, const char *const *environment)
{
    const char *all[MOST_ARGUMENTS] = {test_variable("WHITTLE_TEST_TOOL"), "bisect"};
    size_t count = 2;
    while (*arguments)
        all[count++] = *arguments++;
    for (size_t i = 0; i < SHADER_COUNT; i++) {
        if (!files[i])
            write_shader(i, "", plain);
        all[count++] = files[i];
    }
    return test_run((cli_process_options){.argv = all, .environment = environment});
}

static void assert_found(cli_process run, const char *hash, const char *pass)
{
    cr_assert_eq(run.status, 0, "%s", run.errors);
    const char *names = test_format("shader  %s compute\npass    %s\n\n", hash, pass);
    cr_assert_eq(strncmp(run.output, names, strlen(names)), 0, "%s", run.output);
    test_assert_contains(run.output,
                         test_format("\nVK_WHITTLE_PASSES=%s VK_WHITTLE_ONLY=%s\n", pass, hash));
    cr_assert_leq(count_of(run.errors, ": run "), MOST_RUNS, "%s", run.errors);
}

Test(bisect, finds_a_default_pass_that_brings_a_crash)
{
    const char *guilty = write_shader(SHADER_COUNT - 1, "", two_returns);
    cli_process run = bisect(LIST("--", PROGRAM), CRASHING_ON("245", AT_FIRST_SIGHT));
    assert_found(run, guilty, "merge-return");
    test_assert_contains(run.errors, "changed 200 of 200 shaders");
    test_assert_contains(run.errors, test_format("--skip %s", guilty));
}

Test(bisect, finds_a_default_pass_that_cures_a_crash)
{
    const char *guilty = write_shader(3, "%null = OpConstantNull %uint\n", two_returns);
    cli_process run = bisect(LIST("--", PROGRAM), CRASHING_ON("46", AT_FIRST_SIGHT));
    assert_found(run, guilty, "eliminate-dead-const");
    test_assert_contains(run.errors, "turn signal 11 (Segmentation fault) into exit status 0");
}

/* A second guilty shader lies hidden behind the first, and must not take the blame to others. */
Test(bisect, finds_a_pass_of_O_that_brings_a_crash)
{
    const char *guilty = write_shader(150, "", diamond);
    write_shader(170, "", diamond);
    assert_found(bisect(LIST("--passes", "O", "--", PROGRAM), CRASHING_ON("169", AT_FIRST_SIGHT)),
                 guilty, "if-conversion");
}

Test(bisect, finds_a_pass_of_O_that_cures_a_crash)
{
    const char *guilty = write_shader(0, "", dead_reverse);
    cli_process run =
        bisect(LIST("--passes", "O", "--", PROGRAM), CRASHING_ON("204", AT_FIRST_SIGHT));
    assert_found(run, guilty, "simplify-instructions");
}

Test(bisect, finds_a_pair_that_is_only_guilty_together)
{
    const char *first = write_shader(20, "", two_returns);
    const char *second = write_shader(180, "", two_returns);
    cli_process run = bisect(LIST("--", PROGRAM), CRASHING_ON("245", "FAULTY_COUNT=2"));
    cr_assert_eq(run.status, 0, "%s", run.errors);
    cr_assert_eq(count_of(run.output, "shader  "), 2, "%s", run.output);
    test_assert_contains(run.output, first);
    test_assert_contains(run.output, second);
    test_assert_contains(run.output, "VK_WHITTLE_PASSES=merge-return ");
}

/* Neither end shows the shaders that this command makes only under some filters. */
Test(bisect, leaves_out_shaders_that_only_some_runs_make)
{
    const char *guilty = write_shader(SHADER_COUNT / 2 - 1, "", two_returns);
    for (size_t i = SHADER_COUNT / 2; i < SHADER_COUNT; i++)
        write_shader(i, "", two_returns);
    const char *script = "case $VK_WHITTLE_ONLY in all|none) exec \"$0\" ?.spv ??.spv;; esac\n"
                         "exec \"$0\" \"$@\"";
    cli_process run =
        bisect(LIST("--", "sh", "-c", script, PROGRAM), CRASHING_ON("245", AT_FIRST_SIGHT));
    cr_assert_eq(run.status, 0, "%s", run.errors);
    cr_assert_eq(count_of(run.output, "shader  "), 1, "%s", run.output);
    test_assert_contains(run.output, guilty);
}

/* Most steps of O change this shader, so their search is at its longest. */
Test(bisect, stays_within_its_runs_when_many_steps_change_the_shader)
{
    const char *name = SHADER("filter.comp");
    files[SHADER_COUNT / 2] = "filter.spv";
    cr_assert_eq(symlink(shader_path(name), test_path("filter.spv")), 0);
    const char *script =
        test_format("\"$0\" \"$@\"; ! grep -q '%s.*changed by.*inline' \"$VK_WHITTLE_LOG_FILE\"",
                    shader_hash(name));
    assert_found(bisect(LIST("--passes", "O,merge-return,lcssa,compact-ids", "--", "sh", "-c",
                             script, PROGRAM),
                        NULL),
                 shader_hash(name), "inline-entry-points-exhaustive");
}

Test(bisect, prints_a_command_that_a_shell_runs_as_it_was_given)
{
    write_shader(0, "", two_returns);
    const char *odd = "it's $(a) \"b\"; *";
    cli_process run = test_run_tool(LIST("bisect", "--replace", odd, "--", "sh", "-c",
                                         "printf %s \"$1\"; exec \"$0\" 0.spv", PROGRAM, odd),
                                    CRASHING_ON("245", AT_FIRST_SIGHT));
    cr_assert_eq(run.status, 0, "%s", run.errors);
    const char *line = strstr(run.output, "whittle run ") + strlen("whittle");
    cli_process pasted = test_run((cli_process_options){
        .argv = LIST("sh", "-c", test_format("\"$0\" %.*s", (int)strcspn(line, "\n"), line),
                     test_variable("WHITTLE_TEST_TOOL")),
        .environment = CRASHING_ON("245", AT_FIRST_SIGHT)});
    cr_assert_eq(pasted.status, 139, "%s", pasted.errors);
    cr_assert_str_eq(pasted.output, odd);
}

static void assert_fails(cli_process run, const char *cause)
{
    cr_assert_eq(run.status, 1, "%s", run.errors);
    cr_assert_str_empty(run.output);
    test_assert_contains(run.errors, cause);
}

Test(bisect, says_why_there_is_nothing_to_find)
{
    write_shader(0, "", plain);
    const char *toggle = "\"$0\" $1; rmdir mark || ! mkdir mark";
    assert_fails(test_tool("bisect", "--", PROGRAM, "0.spv"), "ends alike");
    assert_fails(test_tool("bisect", "--", "true"), "never loaded");
    assert_fails(test_tool("bisect", "--", "./missing"), "cannot run");
    assert_fails(test_tool("bisect", "--", "sh", "-c", toggle, PROGRAM), "flaky");
    assert_fails(test_tool("bisect", "--repeat=2", "--", "sh", "-c", toggle, PROGRAM, "0.spv"),
                 "flaky");
    cr_assert_eq(test_tool("bisect").status, 2);
    cr_assert_eq(test_tool("bisect", "--passes=nothing", "--", "true").status, 2);
}

Test(bisect, takes_a_hang_for_a_way_to_end)
{
    const char *guilty = write_shader(0, "", two_returns);
    cli_process run = test_run_tool(LIST("bisect", "--timeout=4", "--passes=merge-return", "--",
                                         "sh", "-c", "\"$0\" 0.spv || sleep 100", PROGRAM),
                                    CRASHING_ON("245", AT_FIRST_SIGHT));
    assert_found(run, guilty, "merge-return");
    test_assert_contains(run.errors, "into a timeout");
}
