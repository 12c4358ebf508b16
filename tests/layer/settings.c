/* Each setting's effect, the three sources, and settings as people type and save them. */
#include "tests/layer/fixture.h"

#include "layer/settings.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Whether a new instance changes the sample. It must otherwise leave it exactly as it is. */
static bool changes_with(const void *instance_next, cli_module module)
{
    fixture mock = fixture_open_with(instance_next, NULL);
    bool unchanged = goes_down_as(&mock, module, module);
    cr_assert(unchanged || goes_down_as(&mock, module, rewritten_by(module, "default")));
    fixture_close(&mock);
    return !unchanged;
}

static bool changes_sample(void)
{
    return changes_with(NULL, sample());
}

static bool changes_after(const char *key, const char *value)
{
    set_setting(key, value);
    return changes_sample();
}

static void use_file(const char *text)
{
    setenv("VK_LAYER_SETTINGS_PATH", test_write_text("chosen/vk_layer_settings.txt", text), true);
}

Test(settings, the_default_changes_shaders_in_silence)
{
    cr_assert(changes_sample());
    cr_assert_str_empty(logged());
}

Test(settings, passes)
{
    cr_assert_not(changes_after("PASSES", "none"));
    cr_assert_not(changes_after("PASSES", "-eliminate-dead-const"));
    cr_assert(changes_after("PASSES", " \"LCSSA, Eliminate-Dead-Const\" "));
    cr_assert(changes_after("PASSES", ""));
    cr_assert_str_empty(logged());
}

Test(settings, a_mistyped_pass_lists_the_valid_ones_and_changes_nothing)
{
    cr_assert_not(changes_after("PASSES", "merge-retrun"));
    test_assert_contains(logged(), "warning: the environment: passes is taken as 'none': ");
    test_assert_contains(logged(), "'merge-retrun'");
    test_assert_contains(logged(), "eliminate-dead-const");
}

Test(settings, a_mistyped_key_lists_the_valid_ones)
{
    cr_assert(changes_after("PASS", "none"));
    test_assert_contains(logged(), "there is no setting 'PASS'; the settings are: passes, ");
}

Test(settings, only_and_skip_take_prefixes_ranges_and_stages)
{
    const char *hash = hash_of(sample());
    const char *other = test_format("%c%s", hash[0] == '0' ? '1' : '0', hash + 1);
    const char *matching[] = {hash,
                              test_format("0x%.3s", hash),
                              test_format("%.2s..%.2s", hash, hash),
                              test_format("%s..%s", hash, hash),
                              test_format("vertex, %s %.8s", other, hash),
                              "0..F",
                              "Compute",
                              "frag:comp",
                              "ALL"};
    const char *missing[] = {other, test_format("%.1s..%.1s", other, other), "vertex,fragment",
                             "none"};
    for (size_t i = 0; i < sizeof matching / sizeof *matching; i++)
        cr_assert(changes_after("ONLY", matching[i]), "%s", matching[i]);
    for (size_t i = 0; i < sizeof missing / sizeof *missing; i++)
        cr_assert_not(changes_after("ONLY", missing[i]), "%s", missing[i]);

    set_setting("ONLY", "compute");
    cr_assert(changes_after("SKIP", other));
    cr_assert_not(changes_after("SKIP", hash));
    cr_assert_str_empty(logged());
}

Test(settings, a_mistyped_filter_changes_nothing)
{
    const char *wrong[] = {"fragmnet", "7..3", "12345678123456781", "3f..", "-3", "0x"};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++) {
        cr_assert_not(changes_after("SKIP", wrong[i]), "%s", wrong[i]);
        test_assert_contains(logged(), test_format("'%s' is not a hash prefix", wrong[i]));
    }
    set_setting("SKIP", "");
    cr_assert_not(changes_after("ONLY", "compute,fragmnet"));
}

static bool replacement_gives(const void *bytes, size_t size, cli_module expected)
{
    test_write_bytes(test_format("fixes/%s.spv", hash_of(sample())), bytes, size);
    set_setting("REPLACE", test_path("fixes"));
    fixture mock = fixture_open();
    bool as_expected = goes_down_as(&mock, sample(), expected);
    fixture_close(&mock);
    return as_expected;
}

Test(settings, a_replacement_comes_before_the_passes_and_ignores_the_filters)
{
    cli_module fix = sample_for("GLCompute", 7);
    cr_assert(replacement_gives(fix.words, size_of(fix), rewritten_by(fix, "default")));
    cr_assert(changes_with(NULL, sample_for("GLCompute", 8)));
    set_setting("SKIP", hash_of(sample()));
    cr_assert(replacement_gives(fix.words, size_of(fix), fix));
    cr_assert_str_empty(logged());
}

Test(settings, a_replacement_that_is_not_spirv_is_refused)
{
    cli_module fix = sample_for("GLCompute", 7);
    cli_module usual = rewritten_by(sample(), "default");
    cr_assert(replacement_gives("#version 450\nvoid main() {}\n", 28, usual));
    cr_assert(replacement_gives("", 0, usual));
    cr_assert(replacement_gives(fix.words, size_of(fix) - 8, usual));
    cr_assert(replacement_gives(fix.words, 20, usual));
    cr_assert_eq(count_in(logged(), ".spv is refused: "), 4, "%s", logged());

    cr_assert(changes_after("REPLACE", test_path("absent")));
    test_assert_contains(logged(), "absent does not exist");
}

Test(settings, a_replacement_past_the_size_limit_is_refused)
{
    const char *path = test_write_text(test_format("fixes/%s.spv", hash_of(sample())), "");
    cr_assert_eq(truncate(path, (256 << 20) + 1), 0);
    cr_assert(changes_after("REPLACE", test_path("fixes")));
    test_assert_contains(logged(), ".spv is refused: File too large");
}

Test(settings, relative_paths_survive_a_change_of_folder)
{
    cli_module fix = sample_for("GLCompute", 7);
    test_write_bytes(test_format("my fixes/%s.spv", hash_of(sample())), fix.words, size_of(fix));
    setenv("HOME", test_folder(), true);
    const char *spellings[] = {"my fixes", "~/my fixes/"};
    for (size_t i = 0; i < 2; i++) {
        cr_assert_eq(chdir(test_folder()), 0);
        set_setting("REPLACE", spellings[i]);
        fixture mock = fixture_open();
        cr_assert_eq(chdir("/"), 0);
        cr_assert(goes_down_as(&mock, sample(), rewritten_by(fix, "default")));
        fixture_close(&mock);
    }
}

Test(settings, verify_catches_what_the_parser_lets_through)
{
    cli_module module = test_assemble("OpCapability Shader\n"
                                      "OpMemoryModel Logical GLSL450\n"
                                      "OpEntryPoint Vertex %main \"main\"\n"
                                      "%void = OpTypeVoid\n"
                                      "%function = OpTypeFunction %void\n"
                                      "%uint = OpTypeInt 32 0\n"
                                      "%unused = OpConstant %uint 1\n"
                                      "%main = OpFunction %void None %function\n"
                                      "%entry = OpLabel\n"
                                      "%early = OpCopyObject %uint %late\n"
                                      "%late = OpUndef %uint\n"
                                      "OpReturn\n"
                                      "OpFunctionEnd\n");
    const char *spellings[] = {"Off", "0", "ON", "true", "0x1"};
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
        set_setting("VERIFY", spellings[i]);
        fixture mock = fixture_open();
        cr_assert_eq(goes_down_as(&mock, module, module), i >= 2, "%s", spellings[i]);
        fixture_close(&mock);
    }
    cr_assert_eq(count_in(logged(), "is left as it is: malformed"), 3);
    cr_assert(changes_after("VERIFY", "maybe"));
    test_assert_contains(logged(), "'maybe' is not one of: on, off");
}

Test(settings, info_gives_a_line_per_shader_and_a_summary)
{
    cli_module original = sample();
    cli_module rewritten = rewritten_by(original, "default");
    set_setting("LOG", "INFO");
    fixture mock = fixture_open();
    cr_assert(goes_down_as(&mock, original, rewritten));
    cr_assert(goes_down_as(&mock, rewritten, rewritten));
    fixture_close(&mock);

    const char *log = logged();
    test_assert_contains(log, ", passes: merge-return,lcssa,eliminate-dead-const\n");
    test_assert_contains(log,
                         test_format("whittle: shader %s compute module: %zu -> %zu bytes in ",
                                     hash_of(original), size_of(original), size_of(rewritten)));
    test_assert_contains(log, "s, changed by eliminate-dead-const\n");
    test_assert_contains(log, test_format("summary: 2 shaders, 1 changed, 0 failed; %zu -> %zu ",
                                          size_of(original) + size_of(rewritten),
                                          2 * size_of(rewritten)));
    cr_assert_eq(count_in(log, "\n"), 4);
}

Test(settings, info_says_what_a_pass_declined)
{
    cli_module module = test_assemble("OpCapability Shader\n"
                                      "OpMemoryModel Logical GLSL450\n"
                                      "OpEntryPoint Vertex %1 \"main\"\n"
                                      "%void = OpTypeVoid\n"
                                      "%function = OpTypeFunction %void\n"
                                      "%bool = OpTypeBool\n"
                                      "%true = OpConstantTrue %bool\n"
                                      "%1 = OpFunction %void None %function\n"
                                      "%entry = OpLabel\nOpBranch %header\n"
                                      "%header = OpLabel\nOpLoopMerge %merge %continue None\n"
                                      "OpBranchConditional %true %continue %merge\n"
                                      "%continue = OpLabel\nOpSelectionMerge %latch None\n"
                                      "OpBranchConditional %true %leave %latch\n"
                                      "%leave = OpLabel\nOpReturn\n"
                                      "%latch = OpLabel\nOpBranch %header\n"
                                      "%merge = OpLabel\nOpReturn\n"
                                      "OpFunctionEnd\n");
    set_setting("LOG", "info");
    cr_assert_not(changes_with(NULL, module));
    test_assert_contains(
        logged(), test_format("shader %s: merge-return declined: function %%1 ", hash_of(module)));
}

Test(settings, debug_names_each_source_and_pass)
{
    use_file("whittle_optimizer.log = debug\n");
    cr_assert(changes_sample());
    test_assert_contains(logged(), test_format("log = debug, from %s", test_folder()));
    test_assert_contains(logged(), ": lcssa took ");
}

Test(settings, warnings_stop_after_ten_shaders_and_off_has_none)
{
    cli_module cut = sample();
    cut.word_count--;
    const char *levels[] = {"off", "warn"};
    for (size_t level = 0; level < 2; level++) {
        set_setting("LOG", levels[level]);
        fixture mock = fixture_open();
        for (int i = 0; i < 30; i++)
            cr_assert(goes_down_as(&mock, cut, cut));
        fixture_close(&mock);
        cr_assert_eq(count_in(logged(), hash_of(cut)), 10 * level);
        cr_assert_eq(count_in(logged(), "log=info lists all"), level);
    }
}

Test(settings, a_log_that_cannot_be_written_costs_nothing)
{
    int ends[2];
    cr_assert_eq(pipe(ends), 0);
    close(ends[0]);
    dup2(ends[1], STDERR_FILENO);
    set_setting("LOG", "info");
    cr_assert(changes_after("LOG_FILE", test_path("no/such/folder/log")));
    cr_assert(changes_after("LOG_FILE", "/dev/full"));
}

Test(settings, the_file_as_people_save_it)
{
    const char *files[] = {
        "whittle_optimizer.passes = none",
        "\xef\xbb\xbfwhittle_optimizer.passes=none\r\n",
        "# notes\r\tWhittle_Optimizer.Passes\t=\t'NONE'  # for now\r",
        "whittle_optimizer.passes\xc2\xa0=\xc2\xa0none\xc2\xa0\n",
        "whittle_optimizer.passes = lcssa,eliminate-dead-const\nwhittle_optimizer.passes = none\n",
        "khronos_validation.passes = O\n\nwhittle_optimizer.capture =\nwhittle_optimizer.skip=all",
    };
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        use_file(files[i]);
        cr_assert_not(changes_sample(), "%s", files[i]);
    }
    use_file("# whittle_optimizer.passes = none\n");
    cr_assert(changes_sample());
    cr_assert_str_empty(logged());
}

Test(settings, a_file_that_cannot_be_understood_is_named)
{
    use_file("whittle_optimizer.passes: none\n");
    cr_assert(changes_sample());
    test_assert_contains(logged(), ".txt: 'whittle_optimizer.passes: none' lacks its '='");
    test_write_bytes("chosen/vk_layer_settings.txt", "\xff\xfew\0h\0", 6);
    cr_assert(changes_sample());
    test_assert_contains(logged(), ".txt is ignored: it must be saved as UTF-8");
}

Test(settings, a_file_is_read_up_to_its_size_limit)
{
    const size_t limit = 16 << 20;
    const char line[] = "\nwhittle_optimizer.passes = none";
    char *text = memset(test_keep(malloc(limit + 2)), '#', limit);
    memcpy(text + limit + 1 - strlen(line), line, sizeof line);
    use_file(text + 1);
    cr_assert_not(changes_sample());
    cr_assert_str_empty(logged());
    use_file(text);
    cr_assert(changes_sample());
    test_assert_contains(logged(), "vk_layer_settings.txt: File too large");
}

Test(settings, the_first_file_found_is_the_only_one_read)
{
    test_write_text("vk_layer_settings.txt", "whittle_optimizer.skip = all\n");
    cr_assert_eq(chdir(test_folder()), 0);
    cr_assert_not(changes_sample());
    use_file("");
    setenv("VK_LAYER_SETTINGS_PATH", test_path("chosen"), true);
    cr_assert(changes_sample());

    unsetenv("XDG_DATA_HOME");
    setenv("HOME", test_folder(), true);
    test_write_text(".local/share/vulkan/settings.d/vk_layer_settings.txt",
                    "whittle_optimizer.only = none\n");
    cr_assert_not(changes_sample());
    setenv("XDG_DATA_HOME", test_path("data"), true);
    test_write_text("data/vulkan/settings.d/vk_layer_settings.txt", "");
    cr_assert(changes_sample());
}

Test(settings, the_environment_beats_the_file_unless_it_is_empty)
{
    use_file("whittle_optimizer.passes = none\n");
    cr_assert(changes_after("PASSES", "default"));
    cr_assert_not(changes_after("PASSES", ""));
}

#ifdef VK_EXT_layer_settings
Test(settings, the_create_info_comes_last_and_its_first_mention_wins)
{
    const char *stages[] = {"vertex", "compute"};
    const char *none = "none";
    const VkLayerSettingEXT settings[] = {
        {"VK_LAYER_OTHER_layer", "skip", VK_LAYER_SETTING_TYPE_STRING_EXT, 1, &none},
        {LAYER_NAME, "skip", VK_LAYER_SETTING_TYPE_STRING_EXT, 2, stages},
        {LAYER_NAME, "skip", VK_LAYER_SETTING_TYPE_STRING_EXT, 1, &none},
        {LAYER_NAME, "verify", VK_LAYER_SETTING_TYPE_BOOL32_EXT, 1, &(VkBool32){VK_TRUE}},
    };
    VkLayerSettingsCreateInfoEXT second = {VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT, NULL,
                                           2, &settings[2]};
    VkLayerSettingsCreateInfoEXT first = {second.sType, &second, 2, settings};
    set_setting("LOG", "debug");
    cr_assert_not(changes_with(&first, sample()));
    test_assert_contains(logged(), "verify = 1, from VK_EXT_layer_settings");
    use_file("whittle_optimizer.skip = none\n");
    cr_assert(changes_with(&first, sample()));
}
#endif
