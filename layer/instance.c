/* The layer's entry point and its instances: negotiation with the loader, vkCreateInstance,
 * vkDestroyInstance and vkGetInstanceProcAddr. */
#include "layer/dispatch.h"
#include "layer/report.h"
#include "layer/setting_sources.h"
#include "layer/structs.h"

#include <stdlib.h>
#include <string.h>
#include <vulkan/vk_layer.h>

registry layer_instances;

void *layer_find_link(const void *next, VkStructureType type)
{
    /* The instance's and the device's struct agree up to `function`. */
    const VkLayerDeviceCreateInfo *link;
    while ((link = chain_find(next, type)) && link->function != VK_LAYER_LINK_INFO)
        next = link->pNext;
    return (void *)link;
}

static whittle_passes without_specializing(const whittle_passes *passes)
{
    whittle_passes kept = {0};
    for (size_t i = 0; i < passes->count; i++) {
        if (!whittle_passes_specialize(&(whittle_passes){1, {passes->steps[i]}}))
            kept.steps[kept.count++] = passes->steps[i];
    }
    return kept;
}

static bool cost_more_than_default(const whittle_passes *passes)
{
    whittle_passes cheap = {0};
    whittle_parse_passes("default", &cheap, NULL, 0);
    for (size_t i = 0; i < passes->count; i++) {
        if (!memchr(cheap.steps, passes->steps[i], cheap.count))
            return true;
    }
    return false;
}

static unsigned needs_of(const layer_settings *settings)
{
    unsigned needs = 0;
    if (settings->passes.count > 0)
        needs |= NEEDS_SHADERS;
    if (settings->capture || settings->replace || settings->fuzz.is_set ||
        settings->log >= LOG_INFO)
        needs |= NEEDS_SHADERS | NEEDS_HASHES;
    if (!settings->only.everything || !filter_is_empty(&settings->skip))
        needs |= NEEDS_HASHES;
    if (whittle_passes_specialize(&settings->passes))
        needs |= NEEDS_SPECIALIZE;
    if (cost_more_than_default(&settings->passes))
        needs |= NEEDS_CACHE;
    if (settings->capture)
        needs |= NEEDS_CAPTURE;
    return needs;
}

static void tell_parent_process(void)
{
    const char *path = os_variable(LAYER_LOADED_VARIABLE);
    int file = path ? os_open_to_append(path, false) : OS_NO_FILE;
    if (file != OS_NO_FILE) {
        os_write(file, "\n", 1);
        os_close(file);
    }
}

static void warn_of_capture(void *log, const char *message)
{
    log_line(log, LOG_WARN, "%s", message);
}

static void set_up(layer_instance *instance, const VkInstanceCreateInfo *info)
{
    layer_settings *settings = &instance->settings;
    settings_read(info, settings, &instance->log);
    instance->needs = needs_of(settings);
    instance->module_passes = without_specializing(&settings->passes);
    instance->process_id = os_process_id();
    report_start(instance);
    tell_parent_process();

    capture_setup setup = {settings->capture, &settings->passes, warn_of_capture, &instance->log};
    instance->capture =
        capture_begin_instance(&setup, info, instance->handle, instance->next_get_proc_addr);
}

static VKAPI_ATTR VkResult VKAPI_CALL create_instance(const VkInstanceCreateInfo *info,
                                                      const VkAllocationCallbacks *allocator,
                                                      VkInstance *handle)
{
    VkLayerInstanceCreateInfo *link =
        layer_find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    if (!link)
        return VK_ERROR_INITIALIZATION_FAILED;
    layer_instance *instance = calloc(1, sizeof *instance);
    if (!instance || !(instance->slot = registry_reserve(&layer_instances, instance))) {
        free(instance);
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    }

    instance->next_get_proc_addr = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    PFN_vkCreateInstance next =
        (PFN_vkCreateInstance)instance->next_get_proc_addr(NULL, "vkCreateInstance");
    VkResult result = next(info, allocator, handle);
    if (result != VK_SUCCESS) {
        registry_release(instance->slot);
        free(instance);
        return result;
    }

    instance->handle = *handle;
    instance->next_destroy =
        (PFN_vkDestroyInstance)instance->next_get_proc_addr(*handle, "vkDestroyInstance");
    set_up(instance, info);
    registry_publish(instance->slot, *handle);
    return VK_SUCCESS;
}

static VKAPI_ATTR void VKAPI_CALL destroy_instance(VkInstance handle,
                                                   const VkAllocationCallbacks *allocator)
{
    layer_instance *instance = handle ? registry_find(&layer_instances, handle) : NULL;
    if (!instance)
        return;
    registry_release(instance->slot);
    report_summary(instance);
    capture_end_instance(instance->capture);
    instance->next_destroy(handle, allocator);
    log_close(&instance->log);
    settings_free(&instance->settings);
    free(instance);
}

/* Many programs exit without destroying their instance. A forked child leaves its parent's be. */
__attribute__((destructor)) static void summarize_at_exit(void)
{
    for (registry_slot *slot = &layer_instances; slot; slot = slot->next) {
        const layer_instance *instance = slot->key ? slot->state : NULL;
        if (instance && instance->process_id == os_process_id())
            report_summary(instance);
    }
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_instance_proc_addr(VkInstance handle,
                                                                       const char *name)
{
    if (strcmp(name, "vkGetInstanceProcAddr") == 0)
        return (PFN_vkVoidFunction)get_instance_proc_addr;
    if (strcmp(name, "vkCreateInstance") == 0)
        return (PFN_vkVoidFunction)create_instance;
    if (strcmp(name, "vkDestroyInstance") == 0)
        return (PFN_vkVoidFunction)destroy_instance;
    if (strcmp(name, "vkCreateDevice") == 0)
        return (PFN_vkVoidFunction)layer_create_device;
    if (strcmp(name, "vkGetDeviceProcAddr") == 0)
        return (PFN_vkVoidFunction)layer_get_device_proc_addr;

    const layer_instance *instance = handle ? registry_find(&layer_instances, handle) : NULL;
    PFN_vkVoidFunction next = instance ? instance->next_get_proc_addr(handle, name) : NULL;
    if (!next)
        return NULL;
    PFN_vkVoidFunction hook = layer_find_device_hook(instance->needs, name);
    if (!hook)
        hook = capture_find_instance_hook(instance->capture, name);
    return hook ? hook : next;
}

__attribute__((visibility("default"))) VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
    /* Before version 2 the struct has no room for the functions, and nothing else is exported. */
    if (pVersionStruct->loaderLayerInterfaceVersion < 2)
        return VK_ERROR_INITIALIZATION_FAILED;
    pVersionStruct->loaderLayerInterfaceVersion = 2;
    pVersionStruct->pfnGetInstanceProcAddr = get_instance_proc_addr;
    pVersionStruct->pfnGetDeviceProcAddr = layer_get_device_proc_addr;
    pVersionStruct->pfnGetPhysicalDeviceProcAddr = NULL;
    return VK_SUCCESS;
}
