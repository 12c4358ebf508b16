/* The client's device and layout, and its table of scenes. */
#include "tests/capture/client/client.h"

#include "cli/support/file.h"
#include "cli/support/message.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_KEPT = 16
};

VkDevice device;
VkDescriptorSetLayout set_layout;
VkPipelineLayout layout;
const VkPushConstantRange push_range = {VK_SHADER_STAGE_ALL, 0, 12};

/* The values lie at odd offsets, and constant 99 is one that no shader has. */
const VkSpecializationInfo specialization = {
    3, (const VkSpecializationMapEntry[]){{1, 1, 4}, {7, 5, 4}, {99, 9, 8}}, 17,
    "-\x2a\0\0\0\1\0\0\0\xfe\xff\xff\xff\xff\xff\xff\xff"};

static VkInstance instance;
static VkSampler sampler;
static void *codes[MOST_KEPT];
static VkShaderModule modules[MOST_KEPT];
static VkPipeline kept_pipelines[MOST_KEPT];
static size_t code_count, module_count, pipeline_count;

static VkPhysicalDeviceGraphicsPipelineLibraryFeaturesEXT library_features = {
    TYPE(PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT), .graphicsPipelineLibrary = true};
static VkPhysicalDeviceMeshShaderFeaturesEXT mesh_features = {
    TYPE(PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT), .meshShader = true};
static VkPhysicalDeviceRayTracingPipelineFeaturesKHR ray_features = {
    TYPE(PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR), .rayTracingPipeline = true};
#ifdef VK_EXT_shader_object
static VkPhysicalDeviceShaderObjectFeaturesEXT object_features = {
    TYPE(PHYSICAL_DEVICE_SHADER_OBJECT_FEATURES_EXT), .shaderObject = true};
#endif

static const struct scene {
    const char *name;
    void (*create)(void);
    void *features;
    const char *extensions[5];
} scenes[] = {
    {"compute", create_compute, NULL, {NULL}},
    {"graphics", create_graphics, NULL, {NULL}},
    {"libraries",
     create_libraries,
     &library_features,
     {"VK_KHR_pipeline_library", "VK_EXT_graphics_pipeline_library"}},
    {"mesh", create_mesh, &mesh_features, {"VK_EXT_mesh_shader"}},
    {"rays",
     create_rays,
     &ray_features,
     {"VK_KHR_ray_tracing_pipeline", "VK_KHR_acceleration_structure",
      "VK_KHR_deferred_host_operations", "VK_KHR_pipeline_library"}},
#ifdef VK_EXT_shader_object
    {"shader-objects", create_shader_objects, &object_features, {"VK_EXT_shader_object"}},
#endif
};

void check(VkResult result)
{
    if (result != VK_SUCCESS) {
        fprintf(stderr, "client: a call failed with %d\n", result);
        _Exit(EXIT_FAILURE);
    }
}

void set_name(VkObjectType type, uint64_t handle, const char *name)
{
    VkDebugUtilsObjectNameInfoEXT info = {TYPE(DEBUG_UTILS_OBJECT_NAME_INFO_EXT),
                                          .objectType = type, .objectHandle = handle,
                                          .pObjectName = name};
    check(((PFN_vkSetDebugUtilsObjectNameEXT)vkGetInstanceProcAddr(
        instance, "vkSetDebugUtilsObjectNameEXT"))(device, &info));
}

VkShaderModuleCreateInfo load_code(const char *name)
{
    VkShaderModuleCreateInfo info = {TYPE(SHADER_MODULE_CREATE_INFO)};
    char *path = cli_format(SHADER_FOLDER "/%s.spv", name);
    info.pCode = codes[code_count++] = cli_allocated(cli_read_file(path, &info.codeSize));
    free(path);
    return info;
}

VkPipelineShaderStageCreateInfo load_stage(const char *name, VkShaderStageFlagBits stage)
{
    VkShaderModuleCreateInfo code = load_code(name);
    check(vkCreateShaderModule(device, &code, NULL, &modules[module_count]));
    return (VkPipelineShaderStageCreateInfo){
        TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO), .stage = stage, .module = modules[module_count++],
        .pName = "main", .pSpecializationInfo = &specialization};
}

void keep_pipelines(const VkPipeline *pipelines, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        kept_pipelines[pipeline_count++] = pipelines[i];
}

static bool open_device(const struct scene *scene)
{
    VkInstanceCreateInfo instance_info = {
        TYPE(INSTANCE_CREATE_INFO),
        .pApplicationInfo = &(VkApplicationInfo){TYPE(APPLICATION_INFO), .pEngineName = "client",
                                                 .apiVersion = VK_API_VERSION_1_3},
        .enabledExtensionCount = 1,
        .ppEnabledExtensionNames = (const char *[]){"VK_EXT_debug_utils"}};
    check(vkCreateInstance(&instance_info, NULL, &instance));
    VkPhysicalDevice physical_device;
    check(vkEnumeratePhysicalDevices(instance, &(uint32_t){1}, &physical_device));

    VkPhysicalDeviceVulkan12Features features12 = {TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES),
                                                   scene->features, .scalarBlockLayout = true};
    VkPhysicalDeviceVulkan13Features features13 = {
        TYPE(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES), &features12, .dynamicRendering = true,
        .maintenance4 = true, .pipelineCreationCacheControl = true};
    VkDeviceCreateInfo info = {
        TYPE(DEVICE_CREATE_INFO),
        &features13,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos =
            &(VkDeviceQueueCreateInfo){TYPE(DEVICE_QUEUE_CREATE_INFO), .queueCount = 1,
                                       .pQueuePriorities = &(float){1}},
        .ppEnabledExtensionNames = scene->extensions,
        .pEnabledFeatures = &(VkPhysicalDeviceFeatures){.shaderInt64 = true}};
    while (scene->extensions[info.enabledExtensionCount])
        info.enabledExtensionCount++;
    return vkCreateDevice(physical_device, &info, NULL, &device) == VK_SUCCESS;
}

static void create_layouts(void)
{
    VkSamplerCreateInfo sampler_info = {TYPE(SAMPLER_CREATE_INFO), .magFilter = VK_FILTER_LINEAR,
                                        .mipLodBias = -0.25F, .maxLod = 0.1F};
    check(vkCreateSampler(device, &sampler_info, NULL, &sampler));
    VkDescriptorSetLayoutBinding bindings[] = {
        {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_ALL, GARBAGE},
        {1, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1, VK_SHADER_STAGE_ALL, &sampler},
    };
    VkDescriptorSetLayoutCreateInfo set_info = {TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO),
                                                .bindingCount = 2, .pBindings = bindings};
    check(vkCreateDescriptorSetLayout(device, &set_info, NULL, &set_layout));
    VkPipelineLayoutCreateInfo info = {TYPE(PIPELINE_LAYOUT_CREATE_INFO), .setLayoutCount = 1,
                                       .pSetLayouts = &set_layout, .pushConstantRangeCount = 1,
                                       .pPushConstantRanges = &push_range};
    check(vkCreatePipelineLayout(device, &info, NULL, &layout));
}

static void destroy_objects(void)
{
    while (pipeline_count > 0)
        vkDestroyPipeline(device, kept_pipelines[--pipeline_count], NULL);
    while (module_count > 0)
        vkDestroyShaderModule(device, modules[--module_count], NULL);
    while (code_count > 0)
        free(codes[--code_count]);
    vkDestroyPipelineLayout(device, layout, NULL);
    vkDestroyDescriptorSetLayout(device, set_layout, NULL);
    vkDestroySampler(device, sampler, NULL);
    vkDestroyDevice(device, NULL);
}

#ifdef __SANITIZE_ADDRESS__
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void)
{
    return "leak:libLLVM\nleak:libvulkan_lvp";
}

__attribute__((visibility("default"))) const char *__lsan_default_options(void)
{
    return "print_suppressions=0";
}
#endif

int main(int argc, char **argv)
{
    for (size_t i = 0; argc == 2 && i < sizeof scenes / sizeof *scenes; i++) {
        if (strcmp(argv[1], scenes[i].name) != 0)
            continue;
        bool supported = open_device(&scenes[i]);
        if (supported) {
            create_layouts();
            scenes[i].create();
            destroy_objects();
        }
        /* The instance stays, since unloading lavapipe would turn its globals into leaks. */
        return supported ? EXIT_SUCCESS : CLIENT_UNSUPPORTED;
    }
    return CLIENT_UNSUPPORTED;
}
