/* `whittle replay`, on lavapipe and on a faulty driver. */
#include "tests/capture/harness.h"

#include <string.h>
#include <unistd.h>

#define replay_with(environment, ...) test_run_tool(LIST("replay", __VA_ARGS__), environment)

static const char *const validation[] = {WITH_VALIDATION, NULL};

static void assert_built(cli_process replay, size_t count)
{
    cr_assert_eq(replay.status, 0, "%s%s", replay.output, replay.errors);
    cr_assert_eq(count_of(replay.output, "built "), count, "%s", replay.output);
    cr_assert_eq(count_of(replay.errors, "\n"), 2, "%s", replay.errors);
    test_assert_contains(replay.errors, "on llvmpipe");
}

/* The flags that replay drops are left out, with all that differs from run to run. */
static const char *essence(json_t *pipeline)
{
    json_t *info = json_at(pipeline, "info");
    if (json_integer_value(json_at(info, "flags")) == 4)
        json_object_del(info, "flags");
    json_object_del(json_at(info, "pNext/0"), "pLibraries");
    json_object_del(json_at(info, "pLibraryInfo"), "pLibraries");
    json_object_del(pipeline, "id");
    json_object_del(pipeline, "device");
    return test_keep(json_dumps(pipeline, 0));
}

/* A replay is valid, and a capture of it says what the program's did. */
static void assert_replays(const char *scene, size_t count)
{
    capture_scene(scene);
    assert_built(replay_with(validation, "capture"), count);
    assert_built(replay_with(LIST("VK_INSTANCE_LAYERS=" OUR_LAYER, "VK_WHITTLE_CAPTURE=again"),
                             "capture", "--original"),
                 count);
    json_t *first = records_of("capture", "pipeline");
    json_t *again = records_of("again", "pipeline");
    /* A pipeline's libraries are built once more, just before it. */
    for (size_t i = 0; i < count; i++) {
        size_t place = i == count - 1 ? json_array_size(again) - 1 : i;
        cr_assert_str_eq(essence(json_array_get(first, i)), essence(json_array_get(again, place)));
    }
}

Test(replay, compute)
{
    assert_replays("compute", 4);
}

Test(replay, graphics)
{
    assert_replays("graphics", 4);
}

Test(replay, libraries)
{
    assert_replays("libraries", 5);
}

Test(replay, mesh)
{
    assert_replays("mesh", 1);
}

Test(replay, ray_tracing)
{
    assert_replays("rays", 2);
}

Test(replay, shader_objects)
{
    assert_replays("shader-objects", 2);
}

Test(replay, validation_sees_a_swapped_shader_that_does_not_fit)
{
    capture_scene("compute");
    cli_process replay = replay_with(validation, "capture", shader_hash("divide.comp"), "--swap",
                                     shader_path("unbound.comp"));
    test_assert_contains(replay.errors, "VUID-");
    cr_assert_eq(count_of(replay.output, "\n"), 1, "%s", replay.output);
}

static void assert_verdict(const char *const *environment, const char *outcome, const char *detail)
{
    cli_process replay = replay_with(environment, "capture", "--json", "--timeout",
                                     strcmp(outcome, "hung") == 0 ? "1" : "60");
    cr_assert_eq(replay.status, 1);
    test_assert_contains(replay.errors, test_format("3 of 4 built, 1 %s", outcome));
    const char *line = replay.output;
    for (int i = 0; i < 2; i++)
        line = strchr(line, '\n') + 1;
    json_t *row = keep_json(json_loads(line, JSON_DISABLE_EOF_CHECK, NULL));
    assert_json(row, "shaders", test_format("['%s']", shader_hash("divide.comp")));
    assert_json(row, "outcome", test_format("'%s'", outcome));
    test_assert_contains(json_string_value(json_at(row, "detail")), detail);
}

Test(replay, goes_on_after_each_kind_of_fault)
{
    capture_scene("compute");
    assert_verdict(LIST(WITH_FAULT("", "crash")), "crashed", "Segmentation fault");
    assert_verdict(LIST(WITH_FAULT("", "exit")), "crashed", "exit status 3");
    assert_verdict(LIST(WITH_FAULT("", "fail")), "failed", "VK_ERROR_UNKNOWN");
    assert_verdict(LIST(WITH_FAULT("", "hang")), "hung", "");
}

Test(replay, a_crash_is_reproduced_extracted_and_mended_by_a_swap)
{
    const char *const *crash = LIST(WITH_FAULT("", "crash"));
    run_client("compute", LIST(WITH_FAULT(OUR_LAYER ":", "kill")));
    cr_assert_eq(test_tool("replay", "capture", "--unfinished", "--extract", "small").status, 0);
    cr_assert_eq(json_array_size(records_of("small", "pipeline")), 1);
    cr_assert_eq(test_tool("replay", "capture", "--extract", "small").status, 1);
    test_assert_contains(replay_with(crash, "small").errors, "0 of 1 built, 1 crashed");

    const char *guilty = test_format("small/%s.spv", shader_hash("divide.comp"));
    const char *innocent = shader_path("scale.comp");
    assert_built(replay_with(crash, guilty, "--swap", innocent), 1);
    cr_assert_eq(test_tool("replay", guilty, "--swap", innocent, "--extract", "mended").status, 0);
    assert_built(replay_with(crash, "mended", shader_hash("scale.comp")), 1);
}

Test(replay, a_hash_selects_the_pipelines_that_link_it_and_extracts_their_libraries)
{
    capture_scene("libraries");
    assert_built(test_tool("replay", "capture", shader_hash("shade.frag")), 2);
    test_tool("replay", "capture", shader_hash("shade.frag"), "--extract", "small");
    assert_built(test_tool("replay", "small"), 5);
}

Test(replay, uses_what_the_driver_got_unless_asked_for_the_original)
{
    const char *replacement = test_format("mine/%s.spv", shader_hash("scale.comp"));
    size_t size;
    const char *bytes = test_read_file(shader_path("divide.comp"), &size);
    test_write_bytes(replacement, bytes, size);
    run_client("compute", LIST("VK_WHITTLE_REPLACE=mine"));
    const char *const *fail = LIST(WITH_FAULT("", "fail"));
    test_assert_contains(replay_with(fail, "capture").errors, "0 of 4 built");
    test_assert_contains(replay_with(fail, "capture", "--original").errors, "3 of 4 built");
}

Test(replay, chooses_the_device_and_the_driver)
{
    capture_scene("compute");
    assert_built(test_tool("replay", "capture", "--device", "LLVMpipe"), 4);
    test_assert_contains(test_tool("replay", "capture", "--device", "7").errors,
                         "there is no device '7'; there are 0: llvmpipe");
    const char *const *no_driver = LIST("VK_DRIVER_FILES=none.json");
    test_assert_contains(replay_with(no_driver, "capture").errors, "finds no driver");
    assert_built(replay_with(no_driver, "capture", "--driver", test_variable("VK_DRIVER_FILES")),
                 4);
}

Test(replay, a_lack_counts_only_against_the_pipelines_that_need_it)
{
    capture_scene("graphics");
    edit_index(quoted("'extensions':["), quoted("'extensions':['VK_NV_clip_space_w_scaling'"));
    edit_index(quoted("'pDynamicStates':[1]"), quoted("'pDynamicStates':[1000087000]"));
    cli_process replay = test_tool("replay", "capture");
    test_assert_contains(replay.output, "needs VK_NV_clip_space_w_scaling");
    test_assert_contains(replay.errors, "this device has not: VK_NV_clip_space_w_scaling");
    test_assert_contains(replay.errors, "3 of 4 built, 1 unsupported");

    edit_index(quoted("'features':["),
               quoted("'features':[{'sType':1000154000,'shaderSMBuiltins':true},"));
    const char *swap = test_write_text("needy.spvasm", "OpCapability ShaderSMBuiltinsNV");
    test_assert_contains(
        test_tool("replay", "capture", shader_hash("point.vert"), "--swap", swap).output,
        "needs shaderSMBuiltins");
}

Test(replay, refuses_files_that_are_not_the_captures_own)
{
    capture_scene("compute");
    const char *name = test_format("capture/%s.spv", shader_hash("divide.comp"));
    test_write_text(name, "something else");
    test_assert_contains(test_tool("replay", name, "--original").output, "no longer has that hash");
    cr_assert_eq(unlink(test_path(name)), 0);
    cr_assert_eq(symlink(shader_path("divide.comp"), test_path(name)), 0);
    cli_process replay = test_tool("replay", "capture", "--original");
    test_assert_contains(replay.output, "is a link or a special file");
    test_assert_contains(replay.errors, "3 of 4 built, 1 damaged");
}

Test(replay, prefers_the_recorded_driver_to_another_for_the_same_device)
{
    const char *other = "/usr/share/vulkan/icd.d/lvp_icd.x86_64.json";
    const char *recorded = test_variable("VK_DRIVER_FILES");
    if (!test_exists(other) || strcmp(other, recorded) == 0)
        cr_skip_test("there is only one lavapipe");
    capture_scene("compute");
    const char *expected = test_tool("replay", "capture").errors;
    for (const char *const *both = LIST(test_format("VK_DRIVER_FILES=%s:%s", other, recorded),
                                        test_format("VK_DRIVER_FILES=%s:%s", recorded, other));
         *both; both++)
        cr_assert_str_eq(test_run_tool(LIST("replay", "capture"), LIST(*both)).errors, expected);
}

Test(replay, a_damaged_record_never_reaches_the_driver)
{
    static const char *const faults[][3] = {
        {"'bindingCount':2", "'bindingCount':4000000000", "pBindings does not have 4000000000"},
        {"'pSetLayouts'", "'pOther'", "pSetLayouts does not have 1"},
        {"'magFilter':1", "'magFilter':'linear'", "magFilter has a value of the wrong type"},
        {"'layout':{'sType':30", "'layout':{'sType':31", "layout has a value of the wrong type"},
        {"'size':4,'value':42", "'size':40,'value':42", "a constant needs"},
        {"'kind':'compute'", "'kind':'graphics'", "sType 29 stands where 28 should"},
        {"'bindingCount':2", "'bindingCount':two", "its record is not JSON"},
        {"'type':'device'", "'type':'lost'", "the record of its device is missing"},
    };
    capture_scene("compute");
    const char *whole = test_read_file(test_path("capture/index.jsonl"), NULL);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        test_write_text("capture/index.jsonl", whole);
        edit_index(quoted(faults[i][0]), quoted(faults[i][1]));
        cli_process replay = test_tool("replay", "capture");
        cr_assert_eq(replay.status, 1);
        cr_assert_eq(strncmp(replay.output, "damaged", strlen("damaged")), 0, "%s", replay.output);
        test_assert_contains(replay.output, faults[i][2]);
    }
}

/* A compute pipeline's create info, with structs that are chained inside each other. */
static void nest_structs(const char *whole, int depth)
{
    const char *chain = "";
    for (int level = 1; level < depth; level++)
        chain = test_format("'pNext':[{%s'sType':1000068000,'struct':'any'}],", chain);
    test_write_text("capture/index.jsonl", whole);
    edit_index(quoted("'sType':29,"), quoted(test_format("'sType':29,%s", chain)));
}

Test(replay, structs_may_nest_64_deep)
{
    capture_scene("compute");
    const char *whole = test_read_file(test_path("capture/index.jsonl"), NULL);
    nest_structs(whole, 64);
    cli_process replay = test_tool("replay", "capture");
    cr_assert_eq(replay.status, 0, "%s", replay.output);
    nest_structs(whole, 65);
    replay = test_tool("replay", "capture");
    test_assert_contains(replay.output, "structs are nested over 64 deep");
    test_assert_contains(replay.errors, ", 1 damaged");
}

Test(replay, wrong_usage)
{
    cr_assert_eq(test_tool("replay").status, 2);
    cr_assert_eq(test_tool("replay", "capture", "--swap", "file.spv").status, 2);
    cr_assert_eq(test_tool("replay", "capture", "--timeout", "soon").status, 2);
}
