/* Loads the built layer as the loader would, over a driver that does nothing. What is timed is then
 * the layer's whole share of vkCreateShaderModule, and no more. */
#include "bench.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vk_layer.h>

/* A dispatchable handle points at the loader's table, by which layers tell handles apart. */
static int instance_table, device_table;
static void *instance_object = &instance_table, *device_object = &device_table;

static VkNegotiateLayerInterface layer;
static VkInstance instance;
static VkDevice device;
static PFN_vkCreateShaderModule create_through_layer;
static VkShaderModule last_module;
static size_t bytes_handed_down;

static VKAPI_ATTR VkResult VKAPI_CALL create_instance(const VkInstanceCreateInfo *info,
                                                      const VkAllocationCallbacks *allocator,
                                                      VkInstance *handle)
{
    (void)info;
    (void)allocator;
    *handle = (VkInstance)&instance_object;
    return VK_SUCCESS;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_device(VkPhysicalDevice physical_device,
                                                    const VkDeviceCreateInfo *info,
                                                    const VkAllocationCallbacks *allocator,
                                                    VkDevice *handle)
{
    (void)physical_device;
    (void)info;
    (void)allocator;
    *handle = (VkDevice)&device_object;
    return VK_SUCCESS;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_module(VkDevice handle,
                                                    const VkShaderModuleCreateInfo *info,
                                                    const VkAllocationCallbacks *allocator,
                                                    VkShaderModule *module)
{
    (void)handle;
    (void)allocator;
    bytes_handed_down = info->codeSize;
    static uint64_t count;
    *module = (VkShaderModule)++count; // NOLINT(performance-no-int-to-ptr): it is opaque
    return VK_SUCCESS;
}

static VKAPI_ATTR void VKAPI_CALL destroy_module(VkDevice handle, VkShaderModule module,
                                                 const VkAllocationCallbacks *allocator)
{
    (void)handle, (void)module, (void)allocator;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_pipelines(VkDevice handle, VkPipelineCache cache,
                                                       uint32_t count,
                                                       const VkComputePipelineCreateInfo *infos,
                                                       const VkAllocationCallbacks *allocator,
                                                       VkPipeline *pipelines)
{
    (void)handle, (void)cache, (void)count, (void)infos, (void)allocator;
    *pipelines = VK_NULL_HANDLE;
    return VK_SUCCESS;
}

static VKAPI_ATTR void VKAPI_CALL destroy(void *handle, const VkAllocationCallbacks *allocator)
{
    (void)handle;
    (void)allocator;
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_device_function(VkDevice handle,
                                                                    const char *name)
{
    (void)handle;
    if (strcmp(name, "vkCreateShaderModule") == 0)
        return (PFN_vkVoidFunction)create_module;
    if (strcmp(name, "vkDestroyShaderModule") == 0)
        return (PFN_vkVoidFunction)destroy_module;
    if (strcmp(name, "vkCreateComputePipelines") == 0)
        return (PFN_vkVoidFunction)create_pipelines;
    return strcmp(name, "vkDestroyDevice") == 0 ? (PFN_vkVoidFunction)destroy : NULL;
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_instance_function(VkInstance handle,
                                                                      const char *name)
{
    (void)handle;
    if (strcmp(name, "vkCreateInstance") == 0)
        return (PFN_vkVoidFunction)create_instance;
    if (strcmp(name, "vkCreateDevice") == 0)
        return (PFN_vkVoidFunction)create_device;
    return strcmp(name, "vkDestroyInstance") == 0 ? (PFN_vkVoidFunction)destroy : NULL;
}

#define INSTANCE_FUNCTION(name) ((PFN_##name)layer.pfnGetInstanceProcAddr(instance, #name))
#define DEVICE_FUNCTION(name) ((PFN_##name)layer.pfnGetDeviceProcAddr(device, #name))

static void require(VkResult result, const char *step)
{
    if (result != VK_SUCCESS)
        exit(cli_error("the layer fails in %s", step));
}

static void load_layer(void)
{
    void *library = dlopen(BENCH_LAYER, RTLD_NOW);
    if (!library)
        exit(cli_error("%s", dlerror()));
    PFN_vkNegotiateLoaderLayerInterfaceVersion negotiate =
        (PFN_vkNegotiateLoaderLayerInterfaceVersion)dlsym(library,
                                                          "vkNegotiateLoaderLayerInterfaceVersion");
    layer = (VkNegotiateLayerInterface){.sType = LAYER_NEGOTIATE_INTERFACE_STRUCT,
                                        .loaderLayerInterfaceVersion = 2};
    require(negotiate(&layer), "negotiation");
}

void bench_open_layer(const char *passes)
{
    load_layer();
    setenv("VK_WHITTLE_PASSES", passes, 1);
    VkLayerInstanceCreateInfo instance_link = {
        .sType = VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO,
        .function = VK_LAYER_LINK_INFO,
        .u.pLayerInfo = &(VkLayerInstanceLink){NULL, get_instance_function, NULL}};
    VkInstanceCreateInfo instance_info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                          .pNext = &instance_link};
    require(INSTANCE_FUNCTION(vkCreateInstance)(&instance_info, NULL, &instance),
            "vkCreateInstance");
    unsetenv("VK_WHITTLE_PASSES");

    VkLayerDeviceCreateInfo device_link = {
        .sType = VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO,
        .function = VK_LAYER_LINK_INFO,
        .u.pLayerInfo = &(VkLayerDeviceLink){NULL, get_instance_function, get_device_function}};
    VkDeviceCreateInfo device_info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                      .pNext = &device_link};
    VkPhysicalDevice physical_device = (VkPhysicalDevice)&instance_object;
    require(INSTANCE_FUNCTION(vkCreateDevice)(physical_device, &device_info, NULL, &device),
            "vkCreateDevice");
    create_through_layer = DEVICE_FUNCTION(vkCreateShaderModule);
}

void bench_close_layer(void)
{
    DEVICE_FUNCTION(vkDestroyDevice)(device, NULL);
    INSTANCE_FUNCTION(vkDestroyInstance)(instance, NULL);
    instance = VK_NULL_HANDLE;
}

double bench_create_module(cli_module module, size_t *words_handed_down)
{
    VkShaderModuleCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                     .codeSize = module.word_count * sizeof(uint32_t),
                                     .pCode = module.words};
    bench_timer timer = bench_start();
    VkResult result = create_through_layer(device, &info, NULL, &last_module);
    double seconds = bench_stop(timer);
    require(result, "vkCreateShaderModule");
    *words_handed_down = bytes_handed_down / sizeof(uint32_t);
    return seconds;
}

double bench_create_pipeline(cli_module module, size_t *words_handed_down)
{
    double seconds = bench_create_module(module, words_handed_down);
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = last_module,
                  .pName = "main"}};
    PFN_vkCreateComputePipelines create = DEVICE_FUNCTION(vkCreateComputePipelines);
    VkPipeline pipeline;
    bench_timer timer = bench_start();
    VkResult result = create(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline);
    seconds += bench_stop(timer);
    require(result, "vkCreateComputePipelines");
    *words_handed_down = bytes_handed_down / sizeof(uint32_t);
    return seconds;
}
