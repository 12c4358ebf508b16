/* whittle reduce, as users run it. A test script's $PPID is the tool. */
#include "finders.h"

#include "cli/support/file.h"
#include "cli/support/module_file.h"
#include "tests/generator/generator.h"
#include "tests/support/find.h"

#include <criterion/criterion.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *has_chains;

static void write_input(uint64_t seed)
{
    generator_program program = generator_generate(
        &(generator_options){.seed = seed, .form = GENERATOR_MEMORY, .bytes = 6000});
    test_write_bytes("in.spv", test_keep(program.words), program.word_count * sizeof(uint32_t));
}

static void set_up(void)
{
    has_chains = test_format("%s/tests/has-chains", test_variable("WHITTLE_TEST_BUILD"));
    write_input(1);
    cr_assert(cli_make_folder(test_path("tmp")));
    setenv("TMPDIR", test_path("tmp"), true);
    setenv("HAS", has_chains, true);
}

TestSuite(tool, .init = set_up, .timeout = 120);

#define IN_OUT "reduce", "in.spv", "-o", "out.spv"
#define HAS_IMUL "--", has_chains, "IMul"

static void write_script(const char *text)
{
    cr_assert_eq(chmod(test_write_text("test.sh", text), S_IRWXU), 0);
}

/* Runs `action` in the test's nth call. The tool may die of it. */
static cli_process reduce_with_event(int call, const char *action)
{
    write_script(
        test_format("#!/bin/sh\necho >> calls\n"
                    "if [ \"$(wc -l < calls)\" = %d ]; then %s; fi\nexec \"$HAS\" IMul \"$1\"\n",
                    call, action));
    const char *script =
        "trap '' XFSZ; exec \"$WHITTLE_TEST_TOOL\" reduce in.spv -o out.spv ./test.sh";
    return test_run((cli_process_options){.argv = (const char *const[]){"sh", "-c", script, NULL}});
}

static cli_module load(const char *name)
{
    return test_load_module(test_path(name));
}

static void assert_ended(cli_process process, int status, const char *message)
{
    cr_assert(process.outcome == CLI_EXITED && process.status == status, "%d: %s", process.status,
              process.errors);
    test_assert_contains(process.errors, message);
}

static size_t count_files(const char *pattern)
{
    test_files files = test_find_files(test_folder(), pattern);
    size_t count = files.count;
    test_free_files(&files);
    return count;
}

static void assert_minimal(const char *name)
{
    cli_module result = load(name);
    test_assert_valid_for(result, "vulkan1.1");
    cr_assert(test_count_ops(result, SpvOpIMul) == 1 && result.word_count <= 47, "%s",
              test_disassemble(result));
}

static void assert_nothing_left(void)
{
    /* After a kill, another process cleans up. */
    for (int tries = 0; rmdir(test_path("tmp")) != 0 || count_files(".whittle-*"); tries++) {
        cr_assert_lt(tries, 2000, "temporary files stay behind");
        mkdir(test_path("tmp"), S_IRWXU);
        usleep(10000);
    }
    cr_assert_eq(mkdir(test_path("tmp"), S_IRWXU), 0);
}

static void assert_goes_on(void)
{
    cli_module so_far = load("out.spv");
    test_assert_valid(so_far);
    cr_assert(test_count_ops(so_far, SpvOpIMul) && so_far.word_count < load("in.spv").word_count);
    assert_nothing_left();
    assert_ended(test_tool(IN_OUT, HAS_IMUL), 0,
                 test_format("going on from the %zu bytes", so_far.word_count * sizeof(uint32_t)));
    assert_minimal("out.spv");
    cr_assert_not(test_exists(test_path("out.spv.resume")));
}

Test(tool, reduces_and_leaves_only_the_result)
{
    cli_process process = test_tool(IN_OUT, "--fail-on-validation-error", HAS_IMUL);
    assert_ended(process, 0, "complete: ");
    cr_assert_str_empty(process.output);
    assert_minimal("out.spv");
    assert_nothing_left();
    cr_assert_eq(count_files("*.*"), 2);
}

Test(tool, takes_the_command_line_of_spirv_reduce)
{
    write_script("#!/bin/sh\necho \"$1\" >> names\nexec \"$HAS\" IMul \"$1\"\n");
    test_write_text("my_0001.spv", "the user's");
    assert_ended(test_tool("reduce", "--step-limit=3", "--temp-file-prefix=my_",
                           "--target-function=0", "--scalar-block-layout", "--target-env=vulkan1.1",
                           "in.spv", "./test.sh", "-o", "out.spv"),
                 0, "step limit");
    cr_assert_str_eq(test_read_file(test_path("names"), NULL),
                     "my_0002.spv\nmy_0003.spv\nmy_0004.spv\nmy_0005.spv\n");
    cr_assert(count_files("my_*") == 1 && load("out.spv").word_count < load("in.spv").word_count);
}

Test(tool, refuses_wrong_usage)
{
    assert_ended(test_tool("reduce"), 2, "input is missing");
    assert_ended(test_tool("reduce", "in.spv", "true"), 2, "output is missing");
    assert_ended(test_tool(IN_OUT), 2, "needs a command");
    assert_ended(test_tool(IN_OUT, "--jobs=0", "true"), 2, "--jobs");
    assert_ended(test_tool(IN_OUT, "--timeout=soon", "true"), 2, "--timeout");
    assert_ended(test_tool(IN_OUT, "--nonsense", "true"), 2, "--nonsense");
    cr_assert_not(test_exists(test_path("out.spv")));
}

Test(tool, arguments_reach_the_test_unchanged)
{
    write_script("#!/bin/sh\nprintf '[%s]' \"$1\" \"$2\" \"$3\" \"$4\"; echo why >&2; exit 3\n");
    cli_process process = test_tool(IN_OUT, "--", "./test.sh", "a  b", "$HOME;*", "", "--jobs");
    assert_ended(process, 1, "in.spv is not interesting: the test exited with status 3");
    test_assert_contains(process.errors, "[a  b][$HOME;*][][--jobs]");
    test_assert_contains(process.errors, "why");
    cr_assert(test_identical(load("out.spv"), load("in.spv")));
}

Test(tool, scripts_as_users_save_them)
{
    write_script("exec \"$HAS\" IMul \"$1\"\n");
    assert_ended(test_tool(IN_OUT, "./test.sh"), 0, "complete");
    write_script("#!/bin/sh\r\nexit 0\r\n");
    assert_ended(test_tool(IN_OUT, "./test.sh"), 1, "CRLF");
    assert_ended(test_tool(IN_OUT, "./absent.sh"), 1, "cannot run ./absent.sh");
    assert_ended(test_tool(IN_OUT, "--", "./test.sh flag"), 1, "give each of its arguments apart");
    cr_assert(test_identical(load("out.spv"), load("in.spv")));
}

Test(tool, an_invalid_input_needs_skip_validation)
{
    cli_module invalid =
        compute_shader("", "%a = OpIMul %bool %one %one %b = OpNot %int %one OpReturn");
    cr_assert(cli_save_binary(test_path("in.spv"), &invalid));
    assert_ended(test_tool(IN_OUT, HAS_IMUL), 1, "in.spv is invalid: ");
    cr_assert(test_identical(load("out.spv"), invalid));
    assert_ended(test_tool(IN_OUT, "--skip-validation", HAS_IMUL), 0, "complete");
    cr_assert(test_count_ops(load("out.spv"), SpvOpIMul) &&
              !test_count_ops(load("out.spv"), SpvOpNot));
}

Test(tool, jobs_give_the_same_result)
{
    assert_ended(test_tool(IN_OUT, "--", has_chains, "IMul:IAdd:Store", "LoopMerge"), 0,
                 "complete");
    assert_ended(test_tool("reduce", "in.spv", "-o", "jobs.spv", "-j4", "--", has_chains,
                           "IMul:IAdd:Store", "LoopMerge"),
                 0, "complete");
    cr_assert(test_identical(load("out.spv"), load("jobs.spv")));
}

Test(tool, writes_assembly_or_to_standard_output)
{
    assert_ended(test_tool("reduce", "in.spv", "-o", "out.spvasm", HAS_IMUL), 0, "complete");
    assert_minimal("out.spvasm");
    cli_process process = test_tool("reduce", "in.spv", "-o", "-", HAS_IMUL);
    test_write_bytes("piped.spv", process.output, process.output_size);
    assert_minimal("piped.spv");
}

Test(tool, an_output_that_cannot_be_written_costs_no_test_call)
{
    write_script("#!/bin/sh\necho >> calls\n");
    assert_ended(test_tool("reduce", "in.spv", "-o", "tmp", "./test.sh"), 1, "Is a directory");
    assert_ended(test_tool("reduce", "in.spv", "-o", "absent/out.spv", "./test.sh"), 1,
                 "cannot write absent/out.spv");
    cr_assert_not(test_exists(test_path("calls")));
}

Test(tool, goes_on_after_ctrl_c)
{
    assert_ended(reduce_with_event(5, "kill -INT $PPID; sleep 100"), 1, "interrupted: ");
    assert_goes_on();
}

Test(tool, goes_on_after_a_kill_which_ends_the_test_too)
{
    cli_process process = reduce_with_event(
        5, "echo $$ > pid; : > .whittle-$PPID-1; sleep 0.1; kill -KILL $PPID; exec sleep 100");
    cr_assert(process.outcome == CLI_SIGNALLED && process.status == SIGKILL);
    assert_goes_on();
    const char *status =
        test_format("/proc/%ld/exe", strtol(test_read_file(test_path("pid"), NULL), NULL, 10));
    cr_assert_not(test_exists(status));
}

Test(tool, goes_on_after_a_full_disk)
{
    assert_ended(reduce_with_event(5, "prlimit --pid $PPID --fsize=500"), 1, "cannot write ");
    assert_goes_on();
    assert_ended(test_tool("reduce", "in.spv", "-o", "/dev/full", HAS_IMUL), 1, "No space left");
}

Test(tool, an_earlier_result_serves_only_its_own_input_and_options)
{
    assert_ended(reduce_with_event(5, "kill -INT $PPID; sleep 100"), 1, "interrupted");
    cli_module so_far = load("out.spv");
    assert_ended(test_tool(IN_OUT, "false"), 1, "in.spv is not interesting");
    cr_assert(test_identical(load("out.spv"), so_far), "a broken test loses nothing");
    assert_ended(test_tool(IN_OUT, "--target-function=99999", HAS_IMUL), 1, "no function");
    assert_ended(test_tool(IN_OUT, "--keep-defined", "false"), 1, "not interesting");
    cr_assert(test_identical(load("out.spv"), so_far), "nor does another task that cannot start");
    const char *note = test_read_file(test_path("out.spv.resume"), NULL);
    cr_assert_null(strstr(test_tool(IN_OUT, "--keep-interface", HAS_IMUL).errors, "going on"));
    test_write_text("out.spv.resume", note);
    write_input(2);
    cr_assert_null(strstr(test_tool(IN_OUT, HAS_IMUL).errors, "going on"));
}

Test(tool, a_test_that_hangs_is_ended_with_its_children)
{
    write_script("#!/bin/sh\nsleep 100 & echo $! > pid; wait\n");
    assert_ended(test_tool(IN_OUT, "--timeout", "0.5", "./test.sh"), 1, "timed out after 0.5 s");
    const char *status =
        test_format("/proc/%ld/exe", strtol(test_read_file(test_path("pid"), NULL), NULL, 10));
    for (int tries = 0; test_exists(status); tries++) {
        cr_assert_lt(tries, 1000);
        usleep(10000);
    }
}

Test(tool, reports_a_flaky_test)
{
    write_script("#!/bin/sh\necho >> calls\n[ \"$(wc -l < calls)\" -le 3 ]\n");
    assert_ended(test_tool(IN_OUT, "./test.sh"), 1, "the test is flaky");
}

Test(tool, keeps_the_interface)
{
    assert_ended(test_tool(IN_OUT, "--keep-interface", "--fail-on-validation-error", HAS_IMUL), 0,
                 "complete");
    const char *text = test_disassemble(load("out.spv"));
    test_assert_contains(text, "Binding 0");
    test_assert_contains(text, "BuiltIn LocalInvocationIndex");
    cr_assert_eq(test_count_ops(load("out.spv"), SpvOpStore), 0);
}

Test(tool, edits_only_the_target_function)
{
#define OTHER                                                                                      \
    "%other = OpFunction %void None %action %start = OpLabel %x = OpNot %int %one OpReturn "       \
    "OpFunctionEnd"
    cli_module input =
        compute_shader(OTHER, "%a = OpIMul %int %one %one %b = OpNot %int %a OpReturn");
    cr_assert(cli_save_binary(test_path("in.spv"), &input));
    assert_ended(test_tool(IN_OUT, "--target-function=1", HAS_IMUL), 0, "complete");
    test_assert_same(load("out.spv"), compute_shader(OTHER, "%a = OpIMul %int %one %one OpReturn"));
    assert_ended(test_tool(IN_OUT, "--target-function=2", HAS_IMUL), 1, "no function %2");
}

Test(tool, finishes_a_module_that_crashes_spirv_reduce)
{
    const char *path = test_shared_path("corpus/captured/ggml/e3a65a8cff0caeaf.spv");
    assert_ended(test_tool("reduce", path, "-o", "out.spv", "--", has_chains, "FDiv"), 0,
                 "complete");
    cr_assert_leq(load("out.spv").word_count, 50);
}

Test(tool, a_descriptor_gets_one_module_after_what_it_holds)
{
    for (const char *const *path = (const char *const[]){"/dev/fd/3", "/proc/self/fd/3", NULL};
         *path; path++) {
        test_write_text("log", "kept");
        const char *script = test_format(
            "\"$WHITTLE_TEST_TOOL\" reduce in.spv -o %s -- \"$HAS\" IMul 3>> log", *path);
        assert_ended(
            test_run((cli_process_options){.argv = (const char *[]){"sh", "-c", script, NULL}}), 0,
            "complete");
        size_t size;
        const char *log = test_read_file(test_path("log"), &size);
        cr_assert_eq(strncmp(log, "kept", strlen("kept")), 0);
        test_write_bytes("result.spv", log + strlen("kept"), size - strlen("kept"));
        assert_minimal("result.spv");
    }
}

Test(tool, a_malformed_input_cannot_be_kept_defined)
{
    cli_module malformed = compute_shader(
        "", "%a = OpUDiv %int %one %b OpReturn %dead = OpLabel %b = OpFunctionCall %int %one "
            "OpReturn");
    cr_assert(cli_save_binary(test_path("in.spv"), &malformed));
    assert_ended(test_tool(IN_OUT, "--skip-validation", "--keep-defined", "true"), 1,
                 "cannot reduce in.spv: ");
}
