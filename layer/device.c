/* The layer's devices: vkCreateDevice, vkDestroyDevice and vkGetDeviceProcAddr. */
#include "layer/dispatch.h"

#include <stdlib.h>
#include <string.h>
#include <vulkan/vk_layer.h>

registry layer_devices;

static const layer_hook *const hook_tables[] = {module_hooks, pipeline_hooks, shader_object_hooks,
                                                NULL};

capture_device *capture_device_of(VkDevice device)
{
    return layer_device_of(device)->capture;
}

static void load_commands(layer_device *device)
{
    for (const layer_hook *const *table = hook_tables; *table; table++) {
        for (const layer_hook *hook = *table; hook->name; hook++) {
            PFN_vkVoidFunction next = device->next_get_proc_addr(device->handle, hook->name);
            memcpy((char *)&device->next + hook->next_offset, &next, sizeof next);
        }
    }
    device->next_destroy =
        (PFN_vkDestroyDevice)device->next_get_proc_addr(device->handle, "vkDestroyDevice");
}

/* With these extensions a program names a pipeline by its modules' identifiers, which a specialized
 * module does not share. */
static bool may_specialize_pipelines(layer_instance *instance, const VkDeviceCreateInfo *info)
{
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++) {
        const char *name = info->ppEnabledExtensionNames[i];
        if (strcmp(name, "VK_EXT_shader_module_identifier") != 0 &&
            strcmp(name, "VK_KHR_pipeline_binary") != 0)
            continue;
        if (!atomic_exchange(&instance->specializing_refused, true))
            log_line(&instance->log, LOG_WARN,
                     "pipelines are not specialized, since that would break the program's use of "
                     "%s; the other passes still run",
                     name);
        return false;
    }
    return true;
}

VKAPI_ATTR VkResult VKAPI_CALL layer_create_device(VkPhysicalDevice physical_device,
                                                   const VkDeviceCreateInfo *info,
                                                   const VkAllocationCallbacks *allocator,
                                                   VkDevice *handle)
{
    layer_instance *instance = registry_find(&layer_instances, physical_device);
    VkLayerDeviceCreateInfo *link =
        layer_find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    if (!instance || !link)
        return VK_ERROR_INITIALIZATION_FAILED;
    layer_device *device = calloc(1, sizeof *device);
    if (!device || !(device->slot = registry_reserve(&layer_devices, device))) {
        free(device);
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    }

    const VkLayerDeviceLink *below = link->u.pLayerInfo;
    link->u.pLayerInfo = below->pNext;
    device->next_get_proc_addr = below->pfnNextGetDeviceProcAddr;
    PFN_vkCreateDevice next =
        (PFN_vkCreateDevice)below->pfnNextGetInstanceProcAddr(instance->handle, "vkCreateDevice");
    VkResult result = next(physical_device, info, allocator, handle);
    if (result != VK_SUCCESS) {
        registry_release(device->slot);
        free(device);
        return result;
    }

    device->instance = instance;
    device->handle = *handle;
    device->specializes_pipelines =
        (instance->needs & NEEDS_SPECIALIZE) && may_specialize_pipelines(instance, info);
    load_commands(device);
    handle_map_init(&device->modules);
    handle_map_init(&device->operations);
    cache_init(&device->cache);
    device->capture = capture_begin_device(instance->capture, physical_device, info, *handle,
                                           device->next_get_proc_addr);
    registry_publish(device->slot, *handle);
    return VK_SUCCESS;
}

static VKAPI_ATTR void VKAPI_CALL destroy_device(VkDevice handle,
                                                 const VkAllocationCallbacks *allocator)
{
    layer_device *device = handle ? layer_device_of(handle) : NULL;
    if (!device)
        return;
    registry_release(device->slot);
    handle_map_destroy(&device->operations);
    handle_map_destroy(&device->modules);
    cache_destroy(&device->cache);
    capture_end_device(device->capture);
    device->next_destroy(handle, allocator);
    free(device);
}

PFN_vkVoidFunction layer_find_device_hook(unsigned needs, const char *name)
{
    if (strcmp(name, "vkDestroyDevice") == 0)
        return (PFN_vkVoidFunction)destroy_device;
    for (const layer_hook *const *table = hook_tables; *table; table++) {
        for (const layer_hook *hook = *table; hook->name; hook++) {
            if ((hook->needs & needs) && strcmp(hook->name, name) == 0)
                return hook->function;
        }
    }
    return NULL;
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL layer_get_device_proc_addr(VkDevice handle,
                                                                    const char *name)
{
    if (strcmp(name, "vkGetDeviceProcAddr") == 0)
        return (PFN_vkVoidFunction)layer_get_device_proc_addr;

    /* A command that the device lacks must stay absent. */
    const layer_device *device = handle ? layer_device_of(handle) : NULL;
    PFN_vkVoidFunction next = device ? device->next_get_proc_addr(handle, name) : NULL;
    if (!next)
        return NULL;
    PFN_vkVoidFunction hook = layer_find_device_hook(device->instance->needs, name);
    if (!hook)
        hook = capture_find_hook(device->capture, name);
    return hook ? hook : next;
}
