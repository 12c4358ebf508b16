/* A layer that plays a driver which goes wrong on a pipeline whose code has a certain instruction.
 *
 * FAULTY_OPCODE is the instruction's number, and FAULTY_ACTION one of crash, kill, exit, hang,
 * fail, miscompile and none. A miscompiled instruction turns into FAULTY_BECOMES, by default the
 * next opcode. A second bug crashes it at the module, or the FAULTY_COUNT-th module, that has
 * FAULTY_OTHER_OPCODE. It serves one instance and one device, on one thread.
 */
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <vulkan/vk_layer.h>

enum {
    MOST_MODULES = 1024,
    HEADER_WORDS = 5,
    EXIT_STATUS = 3
};

static PFN_vkGetInstanceProcAddr next_for_instance;
static PFN_vkGetDeviceProcAddr next_for_device;
static VkInstance the_instance;
static VkShaderModule guilty[MOST_MODULES];

#define NEXT(device, name) ((PFN_##name)next_for_device(device, #name))

static bool action_is(const char *name)
{
    const char *action = getenv("FAULTY_ACTION");
    return strcmp(action ? action : "crash", name) == 0;
}

/* The word at which the next instruction with the variable's opcode starts, or 0. */
static size_t find_opcode(const VkShaderModuleCreateInfo *info, const char *variable, size_t from)
{
    const char *opcode = getenv(variable);
    for (size_t at = from; opcode && at < info->codeSize / sizeof *info->pCode;
         at += info->pCode[at] >> 16) {
        if ((info->pCode[at] & 0xffff) == strtoul(opcode, NULL, 10))
            return at;
    }
    return 0;
}

static VkResult create_miscompiled(VkDevice device, VkShaderModuleCreateInfo info,
                                   const VkAllocationCallbacks *allocator, VkShaderModule *module)
{
    const char *becomes = getenv("FAULTY_BECOMES");
    uint32_t *words = malloc(info.codeSize);
    if (!words)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    info.pCode = memcpy(words, info.pCode, info.codeSize);
    for (size_t at = HEADER_WORDS; (at = find_opcode(&info, "FAULTY_OPCODE", at));
         at += words[at] >> 16)
        words[at] =
            becomes ? (words[at] & ~0xffffU) | (uint32_t)strtoul(becomes, NULL, 10) : words[at] + 1;
    VkResult result = NEXT(device, vkCreateShaderModule)(device, &info, allocator, module);
    free(words);
    return result;
}

static VkShaderModule *find_guilty(VkShaderModule module)
{
    for (size_t i = 0; i < MOST_MODULES; i++) {
        if (guilty[i] == module)
            return &guilty[i];
    }
    return NULL;
}

static VkResult go_wrong(uint32_t count, VkPipeline *pipelines)
{
    if (action_is("crash"))
        raise(SIGSEGV);
    else if (action_is("kill"))
        raise(SIGKILL);
    else if (action_is("exit"))
        _exit(EXIT_STATUS);
    while (action_is("hang"))
        pause();
    for (uint32_t i = 0; i < count; i++)
        pipelines[i] = VK_NULL_HANDLE;
    return VK_ERROR_UNKNOWN;
}

static VkResult create_module(VkDevice device, const VkShaderModuleCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkShaderModule *module)
{
    if (action_is("miscompile"))
        return create_miscompiled(device, *info, allocator, module);
    static unsigned long sightings;
    const char *count = getenv("FAULTY_COUNT");
    if (find_opcode(info, "FAULTY_OTHER_OPCODE", HEADER_WORDS) &&
        ++sightings >= (count ? strtoul(count, NULL, 10) : 1))
        raise(SIGSEGV);
    VkResult result = NEXT(device, vkCreateShaderModule)(device, info, allocator, module);
    if (result == VK_SUCCESS && !action_is("none") &&
        find_opcode(info, "FAULTY_OPCODE", HEADER_WORDS))
        *find_guilty(VK_NULL_HANDLE) = *module;
    return result;
}

static void destroy_module(VkDevice device, VkShaderModule module,
                           const VkAllocationCallbacks *allocator)
{
    VkShaderModule *slot = find_guilty(module);
    if (slot)
        *slot = VK_NULL_HANDLE;
    NEXT(device, vkDestroyShaderModule)(device, module, allocator);
}

static bool is_guilty(const VkPipelineShaderStageCreateInfo *stage)
{
    return stage->module && find_guilty(stage->module);
}

static VkResult create_compute(VkDevice device, VkPipelineCache cache, uint32_t count,
                               const VkComputePipelineCreateInfo *infos,
                               const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
    for (uint32_t i = 0; i < count; i++) {
        if (is_guilty(&infos[i].stage))
            return go_wrong(count, pipelines);
    }
    return NEXT(device, vkCreateComputePipelines)(device, cache, count, infos, allocator,
                                                  pipelines);
}

static VkResult create_graphics(VkDevice device, VkPipelineCache cache, uint32_t count,
                                const VkGraphicsPipelineCreateInfo *infos,
                                const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t stage = 0; stage < infos[i].stageCount; stage++) {
            if (is_guilty(&infos[i].pStages[stage]))
                return go_wrong(count, pipelines);
        }
    }
    return NEXT(device, vkCreateGraphicsPipelines)(device, cache, count, infos, allocator,
                                                   pipelines);
}

/* The loader's structs for instances and for devices begin alike. */
static void *find_link(const void *chain, VkStructureType type)
{
    VkLayerInstanceCreateInfo *node = (VkLayerInstanceCreateInfo *)chain;
    while (node->sType != type || node->function != VK_LAYER_LINK_INFO)
        node = (VkLayerInstanceCreateInfo *)node->pNext;
    return node;
}

static VkResult create_instance(const VkInstanceCreateInfo *info,
                                const VkAllocationCallbacks *allocator, VkInstance *instance)
{
    VkLayerInstanceCreateInfo *link =
        find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    next_for_instance = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    VkResult result = ((PFN_vkCreateInstance)next_for_instance(NULL, "vkCreateInstance"))(
        info, allocator, instance);
    the_instance = *instance;
    return result;
}

static VkResult create_device(VkPhysicalDevice physical_device, const VkDeviceCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkDevice *device)
{
    VkLayerDeviceCreateInfo *link =
        find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    next_for_device = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    return ((PFN_vkCreateDevice)next_for_instance(the_instance, "vkCreateDevice"))(
        physical_device, info, allocator, device);
}

#define HOOK(command, function)                                                                    \
    if (strcmp(name, #command) == 0)                                                               \
    return (PFN_vkVoidFunction)(function)

static PFN_vkVoidFunction find_for_device(VkDevice device, const char *name)
{
    HOOK(vkGetDeviceProcAddr, find_for_device);
    HOOK(vkCreateShaderModule, create_module);
    HOOK(vkDestroyShaderModule, destroy_module);
    HOOK(vkCreateComputePipelines, create_compute);
    HOOK(vkCreateGraphicsPipelines, create_graphics);
    return next_for_device(device, name);
}

static PFN_vkVoidFunction find_for_instance(VkInstance instance, const char *name)
{
    HOOK(vkGetInstanceProcAddr, find_for_instance);
    HOOK(vkCreateInstance, create_instance);
    HOOK(vkCreateDevice, create_device);
    return next_for_instance ? next_for_instance(instance, name) : NULL;
}

__attribute__((visibility("default"))) VkResult
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
    pVersionStruct->loaderLayerInterfaceVersion = 2;
    pVersionStruct->pfnGetInstanceProcAddr = find_for_instance;
    pVersionStruct->pfnGetDeviceProcAddr = find_for_device;
    pVersionStruct->pfnGetPhysicalDeviceProcAddr = NULL;
    return VK_SUCCESS;
}
