/* A layer that times the creation of modules, pipelines and shader objects in whatever lies below
 * it. Each call appends the calling thread's processor time, in nanoseconds, to the file that
 * STOPWATCH_FILE names, so a process that is killed loses nothing. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <vulkan/vk_layer.h>

/* What lies below is another layer or the loader, and both find their way by the handle. */
static PFN_vkGetInstanceProcAddr next_instance_command;
static PFN_vkGetDeviceProcAddr next_device_command;
static PFN_vkCreateDevice next_create_device;

#define NEXT(device, name) ((PFN_##name)next_device_command(device, #name))

static long long now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static VkResult record(long long start, VkResult result)
{
    long long nanoseconds = now() - start;
    const char *path = getenv("STOPWATCH_FILE");
    FILE *file = path ? fopen(path, "a") : NULL;
    if (!file)
        abort();
    fprintf(file, "%lld\n", nanoseconds);
    fclose(file);
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_module(VkDevice device,
                                                    const VkShaderModuleCreateInfo *info,
                                                    const VkAllocationCallbacks *allocator,
                                                    VkShaderModule *module)
{
    PFN_vkCreateShaderModule next = NEXT(device, vkCreateShaderModule);
    long long start = now();
    return record(start, next(device, info, allocator, module));
}

static VKAPI_ATTR VkResult VKAPI_CALL create_compute(VkDevice device, VkPipelineCache cache,
                                                     uint32_t count,
                                                     const VkComputePipelineCreateInfo *infos,
                                                     const VkAllocationCallbacks *allocator,
                                                     VkPipeline *pipelines)
{
    PFN_vkCreateComputePipelines next = NEXT(device, vkCreateComputePipelines);
    long long start = now();
    return record(start, next(device, cache, count, infos, allocator, pipelines));
}

static VKAPI_ATTR VkResult VKAPI_CALL create_graphics(VkDevice device, VkPipelineCache cache,
                                                      uint32_t count,
                                                      const VkGraphicsPipelineCreateInfo *infos,
                                                      const VkAllocationCallbacks *allocator,
                                                      VkPipeline *pipelines)
{
    PFN_vkCreateGraphicsPipelines next = NEXT(device, vkCreateGraphicsPipelines);
    long long start = now();
    return record(start, next(device, cache, count, infos, allocator, pipelines));
}

#ifdef VK_EXT_shader_object
static VKAPI_ATTR VkResult VKAPI_CALL create_shaders(VkDevice device, uint32_t count,
                                                     const VkShaderCreateInfoEXT *infos,
                                                     const VkAllocationCallbacks *allocator,
                                                     VkShaderEXT *shaders)
{
    PFN_vkCreateShadersEXT next = NEXT(device, vkCreateShadersEXT);
    long long start = now();
    return record(start, next(device, count, infos, allocator, shaders));
}
#endif

/* The instance's and the device's struct agree up to `function`. */
static void *find_link(const void *next, VkStructureType type)
{
    const VkLayerDeviceCreateInfo *link = next;
    while (link->sType != type || link->function != VK_LAYER_LINK_INFO)
        link = link->pNext;
    return (void *)link;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_instance(const VkInstanceCreateInfo *info,
                                                      const VkAllocationCallbacks *allocator,
                                                      VkInstance *instance)
{
    VkLayerInstanceCreateInfo *link =
        find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    next_instance_command = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    PFN_vkCreateInstance next =
        (PFN_vkCreateInstance)next_instance_command(NULL, "vkCreateInstance");
    VkResult result = next(info, allocator, instance);
    if (result == VK_SUCCESS)
        next_create_device = (PFN_vkCreateDevice)next_instance_command(*instance, "vkCreateDevice");
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_device(VkPhysicalDevice physical_device,
                                                    const VkDeviceCreateInfo *info,
                                                    const VkAllocationCallbacks *allocator,
                                                    VkDevice *device)
{
    VkLayerDeviceCreateInfo *link =
        find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    next_device_command = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    return next_create_device(physical_device, info, allocator, device);
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL device_command(VkDevice device, const char *name);
static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL instance_command(VkInstance instance,
                                                                 const char *name);

/* A command that is absent below stays absent. */
static PFN_vkVoidFunction hook_or(PFN_vkVoidFunction next, const char *name)
{
    static const struct {
        const char *name;
        PFN_vkVoidFunction function;
    } hooks[] = {
        {"vkGetInstanceProcAddr", (PFN_vkVoidFunction)instance_command},
        {"vkGetDeviceProcAddr", (PFN_vkVoidFunction)device_command},
        {"vkCreateShaderModule", (PFN_vkVoidFunction)create_module},
        {"vkCreateComputePipelines", (PFN_vkVoidFunction)create_compute},
        {"vkCreateGraphicsPipelines", (PFN_vkVoidFunction)create_graphics},
#ifdef VK_EXT_shader_object
        {"vkCreateShadersEXT", (PFN_vkVoidFunction)create_shaders},
#endif
    };
    for (size_t i = 0; next && i < sizeof hooks / sizeof *hooks; i++) {
        if (strcmp(name, hooks[i].name) == 0)
            return hooks[i].function;
    }
    return next;
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL device_command(VkDevice device, const char *name)
{
    return hook_or(next_device_command(device, name), name);
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL instance_command(VkInstance instance,
                                                                 const char *name)
{
    if (strcmp(name, "vkCreateInstance") == 0)
        return (PFN_vkVoidFunction)create_instance;
    if (strcmp(name, "vkCreateDevice") == 0)
        return (PFN_vkVoidFunction)create_device;
    return instance ? hook_or(next_instance_command(instance, name), name) : NULL;
}

__attribute__((visibility("default"))) VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
    pVersionStruct->loaderLayerInterfaceVersion = 2;
    pVersionStruct->pfnGetInstanceProcAddr = instance_command;
    pVersionStruct->pfnGetDeviceProcAddr = device_command;
    pVersionStruct->pfnGetPhysicalDeviceProcAddr = NULL;
    return VK_SUCCESS;
}
