/* Specializing at pipeline creation: which code each stage gets, the cache, and modules' lives. */
#include "tests/layer/fixture.h"

#include <stdlib.h>
#include <string.h>

static fixture mock;
static cli_module original;

static void set_up(void)
{
    set_setting("PASSES", "specialize");
    set_setting("LOG", "info");
    mock = fixture_open();
    original = sample();
}

static void tear_down(void)
{
    fixture_close(&mock);
}

TestSuite(specialize, .init = set_up, .fini = tear_down);

static void reopen(const char *extension)
{
    fixture_close(&mock);
    mock = fixture_open_with(NULL, extension);
}

static bool values_give(VkShaderModule module, VkSpecializationInfo values, cli_module expected)
{
    VkShaderModuleCreateInfo code = module_info(original);
    VkComputePipelineCreateInfo info = compute_info(module, module ? NULL : &code);
    info.stage.pSpecializationInfo = &values;
    return pipeline_gets(mock.device, &info, expected);
}

/* Without a module, the original is chained to the stage. */
static bool value_gives(VkShaderModule module, uint32_t value, cli_module expected)
{
    return values_give(module, value_of_1(&value), expected);
}

Test(specialize, a_module_goes_down_untouched_and_each_stage_with_its_values)
{
    cli_module borrowed = sample();
    VkShaderModule module = create_module(mock.device, borrowed);
    cr_assert(holds((const mock_code *)module, original));
    memset(borrowed.words, 0, size_of(borrowed));

    cr_assert_not(test_identical(specialized(original, 5), specialized(original, 6)));
    cr_assert(value_gives(module, 5, specialized(original, 5)));
    cr_assert(value_gives(module, 6, specialized(original, 6)));
    cr_assert(value_gives(VK_NULL_HANDLE, 7, specialized(original, 7)));
    VkComputePipelineCreateInfo defaults = compute_info(module, NULL);
    cr_assert(pipeline_gets(mock.device, &defaults, specialized(original, 10)));
    cr_assert_eq(count_in(logged(), "(cached)"), 0);
    vkDestroyShaderModule(mock.device, module, NULL);
}

Test(specialize, the_cache_goes_by_content_and_by_the_values_that_matter)
{
    VkShaderModule module = create_module(mock.device, original);
    cr_assert(value_gives(module, 5, specialized(original, 5)));
    vkDestroyShaderModule(mock.device, module, NULL);

    /* SpecId 9 is not in the module, and the value of SpecId 1 is not aligned. */
    const VkSpecializationMapEntry entries[] = {{9, 0, 1}, {1, 1, 4}};
    uint8_t data[5] = {77};
    memcpy(&data[1], &(uint32_t){5}, 4);
    cr_assert(values_give(VK_NULL_HANDLE, (VkSpecializationInfo){2, entries, sizeof data, data},
                          specialized(original, 5)));
    cr_assert_eq(count_in(logged(), "(cached)"), 1);
}

Test(specialize, the_pipelines_of_a_module_share_its_verification)
{
    VkShaderModule module = create_module(mock.device, original);
    for (uint32_t value = 0; value < 3; value++) {
        cr_assert(value_gives(module, value, specialized(original, value)));
        cr_assert_eq(count_in(logged(), "(seen with other values)"), value);
    }
    vkDestroyShaderModule(mock.device, module, NULL);
}

Test(specialize, invalid_values_are_left_to_the_driver)
{
    const uint32_t data[] = {1, 2};
    const VkSpecializationMapEntry entries[][2] = {
        {{1, 6, 4}, {2, 0, 4}}, {{1, 0, 3}, {2, 0, 4}}, {{1, 0, 4}, {1, 4, 4}}};
    for (size_t i = 0; i < 3; i++) {
        VkSpecializationInfo values = {2, entries[i], sizeof data, data};
        cr_assert(values_give(VK_NULL_HANDLE, values, original));
        cr_assert_eq(count_in(logged(), "is left as it is: malformed: a specialization"), i + 1);
    }
}

Test(specialize, an_entry_point_is_a_name_and_a_stage)
{
    cli_module several = test_assemble("OpCapability Shader\n"
                                       "OpMemoryModel Logical GLSL450\n"
                                       "OpEntryPoint Vertex %1 \"main\"\n"
                                       "OpEntryPoint GLCompute %2 \"main\"\n"
                                       "OpEntryPoint GLCompute %2 \"other\"\n"
                                       "OpExecutionMode %2 LocalSize 1 1 1\n"
                                       "%void = OpTypeVoid\n"
                                       "%function = OpTypeFunction %void\n"
                                       "%1 = OpFunction %void None %function\n"
                                       "%3 = OpLabel\nOpReturn\nOpFunctionEnd\n"
                                       "%2 = OpFunction %void None %function\n"
                                       "%4 = OpLabel\nOpReturn\nOpFunctionEnd\n");
    const struct {
        const char *name;
        VkShaderStageFlagBits stage;
        SpvExecutionModel model;
    } uses[] = {{"main", VK_SHADER_STAGE_VERTEX_BIT, SpvExecutionModelVertex},
                {"main", VK_SHADER_STAGE_COMPUTE_BIT, SpvExecutionModelGLCompute},
                {"other", VK_SHADER_STAGE_COMPUTE_BIT, SpvExecutionModelGLCompute}};
    VkShaderModuleCreateInfo code = module_info(several);
    VkComputePipelineCreateInfo info = compute_info(VK_NULL_HANDLE, &code);
    for (size_t i = 0; i < 3; i++) {
        whittle_specialization use = {NULL, 0, uses[i].name, uses[i].model};
        cli_module expected = test_try_passes(several, "specialize", &use).module;
        cr_assert_eq(test_count_ops(expected, SpvOpEntryPoint), 1);
        info.stage.stage = uses[i].stage;
        info.stage.pName = uses[i].name;
        cr_assert(pipeline_gets(mock.device, &info, expected));
    }
    info.stage.pName = "absent";
    cr_assert(pipeline_gets(mock.device, &info, several));
    test_assert_contains(logged(), "has no entry point of that name and stage");
}

Test(specialize, a_handle_may_be_shared_and_then_reused)
{
    mock.driver->shares_handles = true;
    for (unsigned salt = 0; salt < 4; salt++) {
        cli_module current = sample_for("GLCompute", salt);
        VkShaderModule module = create_module(mock.device, current);
        cr_assert_eq(create_module(mock.device, current), module);
        vkDestroyShaderModule(mock.device, module, NULL);
        cr_assert(value_gives(module, 5, specialized(current, 5)));
        vkDestroyShaderModule(mock.device, module, NULL);
    }
    vkDestroyShaderModule(mock.device, VK_NULL_HANDLE, NULL);
}

Test(specialize, a_probe_finds_what_was_compiled)
{
    uint32_t value = 5;
    VkSpecializationInfo values = value_of_1(&value);
    VkShaderModule module = create_module(mock.device, original);
    VkComputePipelineCreateInfo probe = compute_info(module, NULL);
    probe.stage.pSpecializationInfo = &values;
    probe.flags = VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
    VkPipeline pipeline;
    cr_assert_eq(vkCreateComputePipelines(mock.device, VK_NULL_HANDLE, 1, &probe, NULL, &pipeline),
                 VK_PIPELINE_COMPILE_REQUIRED);
    cr_assert(value_gives(module, value, specialized(original, value)));
    cr_assert(pipeline_gets(mock.device, &probe, specialized(original, value)));
    cr_assert_eq(count_in(logged(), "(cached)"), 2);
    vkDestroyShaderModule(mock.device, module, NULL);
}

Test(specialize, identifiers_and_binaries_get_the_other_passes_and_one_warning)
{
    const char *extensions[] = {"VK_EXT_shader_module_identifier", "VK_KHR_pipeline_binary"};
    cli_module general = rewritten_by(original, "specialize,-freeze-spec-const");
    cr_assert_eq(test_count_ops(general, SpvOpSpecConstant), 2);
    for (size_t i = 0; i < 2; i++) {
        reopen(extensions[i]);
        vkDestroyDevice(mock.device, NULL);
        cr_assert_eq(fixture_try_device(extensions[i], &mock), VK_SUCCESS);
        VkShaderModule module = create_module(mock.device, original);
        cr_assert(value_gives(module, 5, general));
        cr_assert(value_gives(VK_NULL_HANDLE, 5, general));
        vkDestroyShaderModule(mock.device, module, NULL);
        cr_assert_eq(count_in(logged(), extensions[i]), 1);
    }
}

Test(specialize, filters_and_replacements_go_by_the_programs_hash)
{
    cli_module fix = sample_for("GLCompute", 7);
    test_write_bytes(test_format("%s.spv", hash_of(original)), fix.words, size_of(fix));
    set_setting("SKIP", hash_of(original));
    reopen(NULL);
    cr_assert(value_gives(VK_NULL_HANDLE, 5, original));
    set_setting("SKIP", "vertex");
    set_setting("REPLACE", test_folder());
    reopen(NULL);
    cr_assert(value_gives(VK_NULL_HANDLE, 5, specialized(fix, 5)));
}

Test(specialize, a_capture_holds_each_variant)
{
    set_setting("CAPTURE", test_path("capture"));
    reopen(NULL);
    VkShaderModule module = create_module(mock.device, original);
    cr_assert(test_exists(test_path(test_format("capture/%s.spv", hash_of(original)))));
    for (uint32_t value = 5; value < 7; value++) {
        cli_module variant = specialized(original, value);
        cr_assert(value_gives(module, value, variant));
        cr_assert(test_exists(
            test_path(test_format("capture/%s.%s.spv", hash_of(original), hash_of(variant)))));
    }
    vkDestroyShaderModule(mock.device, module, NULL);
}

Test(specialize, a_failure_from_the_cache_keeps_its_reason)
{
    set_setting("CAPTURE", test_path("capture"));
    reopen(NULL);
    original.word_count--;
    cr_assert(value_gives(VK_NULL_HANDLE, 5, original));
    cr_assert(value_gives(VK_NULL_HANDLE, 5, original));
    cr_assert_eq(count_in(logged(), "malformed (cached)"), 1);
    size_t size;
    const char *index = test_read_file(test_path("capture/index.jsonl"), &size);
    cr_assert_eq(count_in(index, "\"malformed\",\"message\":"), 2);
}

#ifdef VK_EXT_shader_object
Test(specialize, shader_objects_are_specialized_on_any_device)
{
    reopen("VK_EXT_shader_module_identifier");
    VkSpecializationInfo values = value_of_1(&(uint32_t){5});
    VkShaderCreateInfoEXT info = {.sType = VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT,
                                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                  .codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT,
                                  .codeSize = size_of(original),
                                  .pCode = original.words,
                                  .pName = "main",
                                  .pSpecializationInfo = &values};
    VkShaderEXT shader;
    COMMAND(mock.device, CreateShadersEXT)(mock.device, 1, &info, NULL, &shader);
    cr_assert(holds((const mock_code *)shader, specialized(original, 5)));
    COMMAND(mock.device, DestroyShaderEXT)(mock.device, shader, NULL);
}
#endif
