/* From a running program to a small reproducer, with the built-in tests of `whittle reduce`. */
#include "tests/repro/story.h"
#include "tests/support/find.h"

#include <string.h>

#define ON_XOR(action) FAULTY("FAULTY_OPCODE=198", ("FAULTY_ACTION=" action))
#define SOUND_DRIVER "--against-env", "FAULTY_ACTION=none"
#define COMPUTE SHADER("filter.comp")
#define FRAGMENT SHADER("tiles.frag")
#define VALIDATED "VK_INSTANCE_LAYERS=VK_LAYER_WHITTLE_faulty:VK_LAYER_KHRONOS_validation"

/* Runs the program, and returns the path of that shader in its capture. */
static const char *capture(const char *shader, const char *const *environment)
{
    test_run_tool(LIST("run", "--capture", "capture", "--", PROGRAM, shader_path(shader)),
                  environment);
    return test_format("capture/%s.spv", shader_hash(shader));
}

#define reduce(environment, input, ...)                                                            \
    test_run_tool(LIST("reduce", input, "-o", "out.spv", __VA_ARGS__), environment)

static void assert_refused(cli_process run, const char *cause)
{
    cr_assert_eq(run.status, 1, "%s", run.errors);
    test_assert_contains(run.errors, cause);
    cr_assert_not(test_exists(test_path("out.spv.capture")));
}

static const char *reported_shader(void)
{
    const char *report = test_read_file(test_path("out.spv.capture/report.txt"), NULL);
    return test_format("out.spv.capture/%.20s", report + strlen("Shader:    "));
}

/* Returns the report. */
static const char *assert_reproducer(cli_process run)
{
    cr_assert_eq(run.status, 0, "%s", run.errors);
    cli_module result = test_load_module(test_path("out.spv"));
    cr_assert_lt(result.word_count * sizeof(uint32_t), 1000, "%s", test_disassemble(result));
    cr_assert_eq(test_count_ops(result, SpvOpBitwiseXor), 1);
    test_assert_valid_for(result, "vulkan1.3");

    const char *shader = test_path(reported_shader());
    cr_assert(test_identical(test_load_module(shader), result));
    test_assert_contains(test_read_file(test_format("%sasm", shader), NULL), "OpBitwiseXor");
    cr_assert_eq(json_array_size(records_of("out.spv.capture", "pipeline")), 1);
    cli_process sound = test_run_tool(LIST("replay", "out.spv.capture"), LIST(WITH_VALIDATION));
    cr_assert_eq(sound.status, 0, "%s", sound.errors);
    cr_assert_null(strstr(sound.errors, "VUID"), "%s", sound.errors);

    const char *report = test_read_file(test_path("out.spv.capture/report.txt"), NULL);
    test_assert_contains(report, "Captured:  on llvmpipe");
    return report;
}

static void reduce_crash(const char *shader)
{
    const char *const *driver = ON_XOR("crash");
    const char *outcome = "Segmentation fault in libVkLayer_faulty.so+0x";
    const char *input = capture(shader, driver);
    test_assert_contains(assert_reproducer(reduce(driver, input, "--crash")), outcome);
    test_assert_contains(test_run_tool(LIST("replay", "out.spv.capture"), driver).output, outcome);
}

Test(crash, of_a_compute_shader)
{
    reduce_crash(COMPUTE);
}

Test(crash, of_a_fragment_shader)
{
    reduce_crash(FRAGMENT);
}

Test(crash, as_an_error_code)
{
    const char *input = capture(COMPUTE, ON_XOR("fail"));
    cli_process run = reduce(ON_XOR("fail"), input, "--crash", "--step-limit=2");
    cr_assert_eq(run.status, 0, "%s", run.errors);
    test_assert_contains(run.errors, "the driver failed: VK_ERROR_UNKNOWN");
}

/* A crash leaves the capture that a hang and a kill would. */
static void reduce_hang(const char *shader)
{
    const char *input = capture(shader, ON_XOR("kill"));
    cli_process run = reduce(ON_XOR("hang"), input, "--crash", "--timeout", "1", "--jobs", "4");
    test_assert_contains(assert_reproducer(run), "Result:    hung");
}

Test(crash, as_a_hang_on_a_compute_shader)
{
    reduce_hang(COMPUTE);
}

Test(crash, as_a_hang_on_a_fragment_shader)
{
    reduce_hang(FRAGMENT);
}

/* Candidates get OpUndef, on which this driver has a second bug with the same signal. */
Test(crash, does_not_slip_to_another)
{
    const char *input = capture(COMPUTE, ON_XOR("crash"));
    assert_reproducer(
        reduce(FAULTY("FAULTY_OPCODE=198", "FAULTY_OTHER_OPCODE=1"), input, "--crash"));
}

Test(crash, on_what_the_passes_made_names_the_variant)
{
    const char *const *driver = FAULTY("FAULTY_OPCODE=245"); /* merge-return's OpPhi */
    const char *input = capture(COMPUTE, driver);
    cli_process run = reduce(driver, input, "--crash");
    assert_refused(run, "the driver builds its pipeline");
    const char *hint = "what the driver got is ";
    test_assert_contains(run.errors, hint);
    const char *variant = test_format("%.45s", strstr(run.errors, hint) + strlen(hint));
    cr_assert_eq(reduce(driver, variant, "--crash", "--step-limit=2").status, 0);
    cr_assert_gt(test_count_ops(test_load_module(test_path("out.spv")), SpvOpPhi), 0);
}

Test(crash, is_not_blamed_on_the_driver_when_the_entry_point_is_gone)
{
    const char *input = capture(COMPUTE, NULL);
    cli_process run = test_tool("replay", input, "--swap", shader_path(FRAGMENT));
    test_assert_contains(run.output, "no entry point 'main'");
    cr_assert_null(strstr(run.output, "crashed"));
}

/* Only the second pipeline's constant reaches the faulty instruction. */
Test(differs, on_two_drivers)
{
    const char *input = capture(COMPUTE, ON_XOR("miscompile"));
    const char *report =
        assert_reproducer(reduce(ON_XOR("miscompile"), input, "--differs", SOUND_DRIVER));
    test_assert_contains(report, "Result:    set 0, binding 0[0], byte ");
    test_assert_contains(report, "against llvmpipe");

    /* The small capture shows the difference without the large one. */
    cli_process again = test_run_tool(LIST("reduce", reported_shader(), "-o", "again.spv",
                                           "--differs", SOUND_DRIVER, "--step-limit=1"),
                                      ON_XOR("miscompile"));
    cr_assert_eq(again.status, 0, "%s", again.errors);
}

/* The passes fold the instruction away, and with it the fault. */
Test(differs, with_and_without_passes)
{
    const char *const *driver = FAULTY("FAULTY_OPCODE=198", "FAULTY_ACTION=miscompile");
    test_write_text("fold.comp.spvasm",
                    "OpCapability Shader\nOpMemoryModel Logical GLSL450\n"
                    "OpEntryPoint GLCompute %main \"main\"\nOpExecutionMode %main LocalSize 1 1 1\n"
                    "OpDecorate %block BufferBlock\nOpMemberDecorate %block 0 Offset 0\n"
                    "OpDecorate %data DescriptorSet 0\nOpDecorate %data Binding 0\n"
                    "%void = OpTypeVoid\n%signature = OpTypeFunction %void\n"
                    "%uint = OpTypeInt 32 0\n%block = OpTypeStruct %uint\n"
                    "%pointer = OpTypePointer Uniform %block\n"
                    "%word = OpTypePointer Uniform %uint\n%data = OpVariable %pointer Uniform\n"
                    "%zero = OpConstant %uint 0\n%five = OpConstant %uint 5\n"
                    "%main = OpFunction %void None %signature\n%entry = OpLabel\n"
                    "%at = OpAccessChain %word %data %zero\n"
                    "%value = OpBitwiseXor %uint %five %zero\nOpStore %at %value\n"
                    "OpReturn\nOpFunctionEnd\n");
    test_tool("opt", "fold.comp.spvasm", "--passes", "none", "-o", "fold.comp.spv");
    test_tool("run", "--capture", "capture", "--", PROGRAM, "fold.comp.spv");
    const char *input = test_format(
        "capture/%s.spv", json_string_value(json_at(records_of("capture", "shader"), "0/shader")));
    assert_refused(reduce(driver, input, "--differs"), "both sides give the same result");
    assert_refused(reduce(driver, input, "--differs", "--passes", "none"), "nothing to compare");
    const char *report =
        assert_reproducer(reduce(driver, input, "--differs", "--passes", "O", "--step-limit=1"));
    test_assert_contains(report, "byte 0 is 0x5 against 0");
    cli_module after = test_load_module(test_path("out.spv.capture/after-passes.spv"));
    cr_assert_eq(test_count_ops(after, SpvOpBitwiseXor), 0);
}

/* A capture of the program's compute pipelines, with another shader in them. */
static const char *capture_in_place_of_compute(const char *shader)
{
    const char *input = capture(COMPUTE, NULL);
    test_tool("replay", input, "--swap", shader_path(shader), "--extract", "swapped");
    return test_format("swapped/%s.spv", shader_hash(shader));
}

Test(differs, seeds_every_kind_of_buffer_and_forgives_rounding)
{
    const char *input = capture_in_place_of_compute(SHADER("types.comp"));
#define TURNING(opcode, into)                                                                      \
    FAULTY(VALIDATED, "FAULTY_ACTION=miscompile", ("FAULTY_OPCODE=" opcode),                       \
           ("FAULTY_BECOMES=" into))
#define ONE_STEP "--differs", SOUND_DRIVER, "--step-limit=1"
    cli_process close = reduce(TURNING("129", "131"), input, ONE_STEP); /* + 1e-5 into - 1e-5 */
    assert_refused(close, "both sides give the same result");
    test_assert_contains(close.errors, "\nagainst llvmpipe");
    cr_assert_null(strstr(close.errors, "VUID"), "%s", close.errors);
    cli_process exact = reduce(TURNING("129", "131"), input, ONE_STEP, "--tolerance", "0");
    cr_assert_eq(exact.status, 0, "%s", exact.errors);

    /* 0 * 0 and 0 + 0 would be equal, so the uniforms hold something. */
    const char *first = reported_shader();
    test_write_text("out.spv.capture/notes.txt", "the user's");
    cr_assert_eq(reduce(TURNING("133", "129"), input, ONE_STEP).status, 0);
    test_assert_contains(test_read_file(test_path("out.spv.capture/report.txt"), NULL),
                         "set 0, binding 2[0], byte ");
    cr_assert(test_exists(test_path("out.spv.capture/notes.txt")));
    cr_assert(strcmp(first, reported_shader()) == 0 || !test_exists(test_path(first)));
}

Test(differs, refuses_what_it_cannot_run)
{
    assert_refused(reduce(NULL, capture(FRAGMENT, NULL), "--differs"), "no compute shader");
    assert_refused(reduce(NULL, capture_in_place_of_compute("scale.comp"), "--differs"),
                   "uses an image");
}

Test(differs, refuses_a_result_that_does_not_repeat)
{
    const char *input = capture(COMPUTE, NULL);
    assert_refused(reduce(NULL, input, "--differs", "--app", "--", "sh", "-c",
                          "\"$0\" \"$1\"; echo $$", PROGRAM, shader_path(COMPUTE)),
                   "does not repeat");
}

Test(differs, in_the_program_for_a_fragment_shader)
{
    const char *input = capture(FRAGMENT, ON_XOR("miscompile"));
    cli_process run = reduce(ON_XOR("miscompile"), input, "--differs", SOUND_DRIVER, "--app", "--",
                             PROGRAM, shader_path(FRAGMENT));
    test_assert_contains(assert_reproducer(run), "the command gives 'checksum ");
}

/* The command prints what the passes did to another shader than the one under test. */
Test(differs, does_not_blame_a_shader_for_one_that_the_user_skips)
{
    const char *input = capture(COMPUTE, NULL);
    const char *script = test_format("\"$0\" \"$@\"; grep -c '%s.*changed by' $VK_WHITTLE_LOG_FILE",
                                     shader_hash(FRAGMENT));
#define ON_BOTH                                                                                    \
    "--differs", "--step-limit=1", "--app", "--", "sh", "-c", script, PROGRAM,                     \
        shader_path(COMPUTE), shader_path(FRAGMENT)
    assert_refused(reduce(LIST("VK_WHITTLE_SKIP='fragment'"), input, ON_BOTH), "the same result");
    test_write_text("vk_layer_settings.txt", "whittle_optimizer.skip = fragment\n");
    assert_refused(reduce(NULL, input, ON_BOTH), "the same result");
}

Test(app, may_change_its_folder_under_a_relative_TMPDIR)
{
    const char *input = capture(COMPUTE, NULL);
    cli_process run = reduce(LIST("TMPDIR=."), input, "--step-limit=1", "--app", "--", "sh", "-c",
                             "cd capture && exec \"$0\" \"$1\"", PROGRAM, shader_path(COMPUTE));
    cr_assert_eq(run.status, 0, "%s", run.errors);
}

Test(app, keeps_the_interface)
{
    const char *input = capture(FRAGMENT, ON_XOR("crash"));
    cli_process run = reduce(ON_XOR("crash"), input, "--app", "--", "sh", "-c",
                             "\"$0\" \"$1\"; [ $? = 139 ]", PROGRAM, shader_path(FRAGMENT));
    test_assert_contains(assert_reproducer(run), "--app -- sh -c '\"$0\" \"$1\"; [ $? = 139 ]' ");
    test_assert_contains(test_disassemble(test_load_module(test_path("out.spv"))), "Location 0");
}

/* A shader that no pipeline uses leaves no index to name the files of its run. */
Test(app, a_second_run_leaves_no_file_of_the_first)
{
    cli_module module = test_load_module(shader_path(COMPUTE));
    test_write_bytes("unused.spv", module.words, module.word_count * sizeof *module.words);
    test_tool("run", "--capture", "unused", "--", PROGRAM, "unused.spv");
#define IN_PROGRAM "--app", "--", PROGRAM, "unused.spv"
    cr_assert_eq(reduce(NULL, capture(COMPUTE, NULL), "--step-limit=1", IN_PROGRAM).status, 0);
    test_write_text("out.spv.capture/notes.txt", "the user's");
    const char *input = test_format("unused/%s.spv", shader_hash(COMPUTE));
    for (const char *const *limit = LIST("--step-limit=9", "--step-limit=1"); *limit; limit++) {
        const char *earlier = reported_shader();
        test_write_text("out.spv.capture/after-passes.spv", "stale");
        cr_assert_eq(reduce(NULL, input, "--passes=none", *limit, IN_PROGRAM).status, 0);
        cr_assert_str_neq(earlier, reported_shader());
        test_files left = test_find_files(test_path("out.spv.capture"), "*.*");
        cr_assert_eq(left.count, 4, "the notes, the report and the shader in both forms");
        test_free_files(&left);
    }
}

Test(app, refuses_a_command_that_never_makes_the_shader)
{
    const char *input = capture(COMPUTE, NULL);
    assert_refused(reduce(NULL, input, "--app", "--", "true"), "never loaded");
    assert_refused(reduce(NULL, input, "--app", "--", PROGRAM), "did not create shader");
}

Test(capture, gives_the_validator_its_flags_for_any_test)
{
    const char *input = capture_in_place_of_compute(SHADER("types.comp"));
    cli_process run = reduce(NULL, input, "--target-env=vulkan1.2", "--", "true");
    cr_assert_eq(run.status, 0, "%s", run.errors);
    assert_refused(
        reduce(NULL, shader_path(SHADER("types.comp")), "--target-env=vulkan1.2", "--", "true"),
        "is invalid");
}

Test(capture, must_be_there_and_sound)
{
    assert_refused(reduce(NULL, shader_path(COMPUTE), "--crash"), "needs a shader of a capture");
    const char *input = capture(COMPUTE, ON_XOR("crash"));
    edit_index("\"version\":1", "\"version\":999");
    assert_refused(reduce(NULL, input, "--crash"), "version");
    test_write_text("capture/index.jsonl", "[1, 2]\n");
    assert_refused(reduce(NULL, input, "--differs"), "capture/index.jsonl");
}

Test(capture, with_a_damaged_create_info_is_refused_for_that)
{
    const char *input = capture(COMPUTE, NULL);
    edit_index("\"sType\":29", "\"sType\":what");
    assert_refused(reduce(NULL, input, "--differs", "--passes", "O"), "pipeline is not JSON");
}

Test(capture, of_the_user_is_never_written_over)
{
    const char *input = capture(COMPUTE, ON_XOR("crash"));
    test_write_text("out.spv.capture/index.jsonl", "theirs");
    cli_process run = reduce(ON_XOR("crash"), input, "--crash", "--step-limit=1");
    cr_assert_eq(run.status, 1);
    test_assert_contains(run.errors, "holds another capture");
    cr_assert_str_eq(test_read_file(test_path("out.spv.capture/index.jsonl"), NULL), "theirs");
}

Test(options, that_do_not_go_together_are_wrong_usage)
{
    const char *const wrong[][4] = {
        {"--crash", "--differs"},          {"--crash", "--passes=O"},
        {"--crash", "--", "true"},         {"--app"},
        {"--differs", "--passes=nothing"}, {"--differs", "--against-env=A"},
        {"--differs", "--tolerance=-1"},   {"--device=0", "--", "true"},
        {"--crash", "--against-device=1"}, {"--crash", "--driver=missing.json"},
    };
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++)
        cr_assert_eq(reduce(NULL, "in.spv", wrong[i][0], wrong[i][1], wrong[i][2]).status, 2,
                     "row %zu", i);
}
