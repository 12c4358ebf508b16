/* Sets up the loader, the layer and the mock driver for a test. */
#include "tests/layer/fixture.h"

#include "layer/settings.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

bool (*probe_callback)(probe_kind kind);

void set_setting(const char *key, const char *value)
{
    setenv(test_format(SETTING_VARIABLE_PREFIX "%s", key), value, true);
}

static const char *in_build(const char *name)
{
    return test_format("%s/tests/%s", test_variable("WHITTLE_TEST_BUILD"), name);
}

void use_probed_layer(bool (*callback)(probe_kind kind))
{
    setenv("VK_LAYER_PATH", in_build("probed"), true);
    probe_callback = callback;
}

VkResult fixture_try_instance(const void *next, fixture *mock)
{
    static bool prepared;
    if (!prepared) {
        setenv("VK_DRIVER_FILES", in_build("mock_driver.json"), true);
        setenv("VK_WHITTLE_LOG_FILE", test_write_text("log", ""), false);
        prepared = true;
    }

    const char *layer = LAYER_NAME;
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pNext = next,
                                 .pApplicationInfo = &application,
                                 .enabledLayerCount = 1,
                                 .ppEnabledLayerNames = &layer};
    VkResult result = vkCreateInstance(&info, NULL, &mock->instance);
    if (result == VK_SUCCESS)
        result = vkEnumeratePhysicalDevices(mock->instance, &(uint32_t){1}, &mock->physical_device);
    return result;
}

VkResult fixture_try_device(const char *extension, fixture *mock)
{
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .enabledExtensionCount = extension != NULL,
                               .ppEnabledExtensionNames = &extension};
    VkResult result = vkCreateDevice(mock->physical_device, &info, NULL, &mock->device);
    mock->driver = (mock_device *)mock->device;
    return result;
}

fixture fixture_open_with(const void *instance_next, const char *extension)
{
    fixture mock = {0};
    cr_assert_eq(fixture_try_instance(instance_next, &mock), VK_SUCCESS);
    cr_assert_eq(fixture_try_device(extension, &mock), VK_SUCCESS);
    return mock;
}

fixture fixture_open(void)
{
    return fixture_open_with(NULL, HARMLESS_EXTENSION);
}

void fixture_close(const fixture *mock)
{
    cr_assert_eq(mock->driver->live_modules, 0);
    vkDestroyDevice(mock->device, NULL);
    vkDestroyInstance(mock->instance, NULL);
}

const char *logged(void)
{
    return test_read_file(test_path("log"), NULL);
}

size_t count_in(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static cli_module assemble_sample(const char *model, unsigned salt, const char *computation)
{
    const char *mode = strcmp(model, "GLCompute") == 0  ? "OpExecutionMode %main LocalSize 1 1 1"
                       : strcmp(model, "Fragment") == 0 ? "OpExecutionMode %main OriginUpperLeft"
                                                        : "";
    return test_assemble(test_format("OpCapability Shader\n"
                                     "OpMemoryModel Logical GLSL450\n"
                                     "OpEntryPoint %s %%main \"main\"\n"
                                     "%s\n"
                                     "OpDecorate %%first SpecId 1\n"
                                     "OpDecorate %%second SpecId 2\n"
                                     "OpDecorate %%block BufferBlock\n"
                                     "OpMemberDecorate %%block 0 Offset 0\n"
                                     "OpDecorate %%buffer DescriptorSet 0\n"
                                     "OpDecorate %%buffer Binding 0\n"
                                     "%%void = OpTypeVoid\n"
                                     "%%function = OpTypeFunction %%void\n"
                                     "%%uint = OpTypeInt 32 0\n"
                                     "%%float = OpTypeFloat 32\n"
                                     "%%block = OpTypeStruct %%uint\n"
                                     "%%block_pointer = OpTypePointer Uniform %%block\n"
                                     "%%uint_pointer = OpTypePointer Uniform %%uint\n"
                                     "%%buffer = OpVariable %%block_pointer Uniform\n"
                                     "%%zero = OpConstant %%uint 0\n"
                                     "%%unused = OpConstant %%uint 99999\n"
                                     "%%first = OpSpecConstant %%uint 10\n"
                                     "%%second = OpSpecConstant %%uint %u\n"
                                     "%%main = OpFunction %%void None %%function\n"
                                     "%%entry = OpLabel\n"
                                     "%s\n"
                                     "%%target = OpAccessChain %%uint_pointer %%buffer %%zero\n"
                                     "OpStore %%target %%result\n"
                                     "OpReturn\n"
                                     "OpFunctionEnd\n",
                                     model, mode, salt, computation));
}

cli_module sample_for(const char *model, unsigned salt)
{
    return assemble_sample(model, salt, "%result = OpIAdd %uint %first %second");
}

cli_module sample_that_rounds(void)
{
    return assemble_sample("GLCompute", 0x1000001,
                           "%dividend = OpConvertUToF %float %first\n"
                           "%divisor = OpConvertUToF %float %second\n"
                           "%product = OpFMul %float %dividend %divisor\n"
                           "%quotient = OpFDiv %float %product %dividend\n"
                           "%sum = OpFAdd %float %quotient %dividend\n"
                           "%result = OpBitcast %uint %sum");
}

cli_module sample(void)
{
    return sample_for("GLCompute", 0);
}

size_t size_of(cli_module module)
{
    return module.word_count * sizeof *module.words;
}

const char *hash_of(cli_module module)
{
    return test_format("%016" PRIx64, XXH3_64bits(module.words, size_of(module)));
}

static cli_module changed(test_optimized result)
{
    cr_assert_eq(result.status, WHITTLE_CHANGED, "%s", result.message);
    return result.module;
}

cli_module rewritten_by(cli_module module, const char *passes)
{
    return changed(test_try_passes(module, passes, NULL));
}

cli_module specialized(cli_module module, uint32_t value_of_1)
{
    whittle_spec_value value = {.id = 1, .bits = value_of_1};
    whittle_specialization specialization = {&value, 1, "main", WHITTLE_ANY_MODEL};
    return changed(test_try_passes(module, "specialize", &specialization));
}

bool holds(const mock_code *code, cli_module module)
{
    return code && code->size == size_of(module) &&
           memcmp(code->words, module.words, code->size) == 0;
}

VkShaderModuleCreateInfo module_info(cli_module module)
{
    return (VkShaderModuleCreateInfo){.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                      .codeSize = size_of(module),
                                      .pCode = module.words};
}

/* Threads use the next few functions, and Criterion's assertions are not theirs to make. */
VkShaderModule create_module(VkDevice device, cli_module module)
{
    VkShaderModuleCreateInfo info = module_info(module);
    VkShaderModule handle;
    if (vkCreateShaderModule(device, &info, NULL, &handle) != VK_SUCCESS)
        abort();
    return handle;
}

bool goes_down_as(const fixture *mock, cli_module given, cli_module expected)
{
    VkShaderModule module = create_module(mock->device, given);
    bool as_expected = holds((const mock_code *)module, expected);
    vkDestroyShaderModule(mock->device, module, NULL);
    return as_expected;
}

VkPipelineShaderStageCreateInfo stage_info(VkShaderStageFlagBits stage, VkShaderModule module,
                                           const void *next)
{
    return (VkPipelineShaderStageCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .pNext = next,
        .stage = stage,
        .module = module,
        .pName = "main"};
}

VkComputePipelineCreateInfo compute_info(VkShaderModule module, const void *stage_next)
{
    return (VkComputePipelineCreateInfo){
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = stage_info(VK_SHADER_STAGE_COMPUTE_BIT, module, stage_next)};
}

VkSpecializationInfo value_of_1(const uint32_t *value)
{
    static const VkSpecializationMapEntry entry = {1, 0, sizeof *value};
    return (VkSpecializationInfo){1, &entry, sizeof *value, value};
}

bool pipeline_gets(VkDevice device, const VkComputePipelineCreateInfo *info, cli_module expected)
{
    VkPipeline pipeline;
    if (vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, info, NULL, &pipeline) != VK_SUCCESS)
        abort();
    bool as_expected = holds(((const mock_pipeline *)pipeline)->stages[0], expected);
    vkDestroyPipeline(device, pipeline, NULL);
    return as_expected;
}

void assert_stages(VkDevice device, VkPipeline pipeline, const cli_module *expected, size_t count)
{
    const mock_pipeline *built = (const mock_pipeline *)pipeline;
    cr_assert_eq(built->stage_count, count);
    for (size_t i = 0; i < count; i++)
        cr_assert(holds(built->stages[i], expected[i]), "stage %zu has other code", i);
    vkDestroyPipeline(device, pipeline, NULL);
}
