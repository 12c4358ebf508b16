/* The layer's state for each instance and device, and the hooks that it hands to the loader. */
#ifndef LAYER_DISPATCH_H
#define LAYER_DISPATCH_H

#include "layer/cache.h"
#include "layer/capture.h"
#include "layer/handle_map.h"
#include "layer/registry.h"
#include "layer/settings.h"

/* What the settings ask of the layer. A hook that no need calls for is not handed out. */
typedef enum layer_need {
    NEEDS_SHADERS = 1 << 0,    /* to see them at all */
    NEEDS_HASHES = 1 << 1,     /* to tell them apart: for the log, a filter or a folder */
    NEEDS_SPECIALIZE = 1 << 2, /* to remember modules until a pipeline gives their values */
    NEEDS_CACHE = 1 << 3,      /* to keep results, since these passes cost more than a look-up */
    NEEDS_CAPTURE = 1 << 4
} layer_need;

/* Counted for the summary, and only if the log shows one. */
typedef struct layer_totals {
    atomic_ullong shaders, changed, failed, cached, unseen, bytes_in, bytes_out, nanoseconds;
} layer_totals;

/* Fixed after vkCreateInstance, but for the counters. What every shader needs comes first. */
typedef struct layer_instance {
    unsigned needs;
    whittle_passes module_passes; /* the settings' passes, less those that need a pipeline */
    layer_settings settings;
    layer_log log;
    layer_totals totals;
    atomic_uint failures_reported;
    atomic_bool specializing_refused;
    long process_id;
    capture_instance *capture;
    registry_slot *slot;
    VkInstance handle;
    PFN_vkGetInstanceProcAddr next_get_proc_addr;
    PFN_vkDestroyInstance next_destroy;
} layer_instance;

/* The device commands that the layer calls. Each is NULL where the device lacks it. */
typedef struct layer_commands {
    PFN_vkCreateShaderModule CreateShaderModule;
    PFN_vkDestroyShaderModule DestroyShaderModule;
    PFN_vkCreateComputePipelines CreateComputePipelines;
    PFN_vkCreateGraphicsPipelines CreateGraphicsPipelines;
    PFN_vkCreateRayTracingPipelinesKHR CreateRayTracingPipelinesKHR;
    PFN_vkCreateRayTracingPipelinesNV CreateRayTracingPipelinesNV;
    PFN_vkGetDeferredOperationResultKHR GetDeferredOperationResultKHR;
    PFN_vkDestroyDeferredOperationKHR DestroyDeferredOperationKHR;
    PFN_vkGetShaderModuleCreateInfoIdentifierEXT GetShaderModuleCreateInfoIdentifierEXT;
#ifdef VK_EXT_shader_object
    PFN_vkCreateShadersEXT CreateShadersEXT;
#endif
#ifdef VK_KHR_pipeline_binary
    PFN_vkGetPipelineKeyKHR GetPipelineKeyKHR;
    PFN_vkCreatePipelineBinariesKHR CreatePipelineBinariesKHR;
#endif
#ifdef VK_NV_device_generated_commands_compute
    PFN_vkGetPipelineIndirectMemoryRequirementsNV GetPipelineIndirectMemoryRequirementsNV;
#endif
} layer_commands;

typedef struct layer_device {
    layer_instance *instance;
    capture_device *capture;
    bool specializes_pipelines; /* so modules go down untouched, and are remembered */
    layer_commands next;
    handle_map modules;    /* VkShaderModule to the program's code */
    handle_map operations; /* VkDeferredOperationKHR to what the driver may still read */
    result_cache cache;
    registry_slot *slot;
    VkDevice handle;
    PFN_vkGetDeviceProcAddr next_get_proc_addr;
    PFN_vkDestroyDevice next_destroy;
} layer_device;

extern registry layer_instances, layer_devices;

static inline layer_device *layer_device_of(VkDevice device)
{
    return registry_find(&layer_devices, device);
}

/* A device command that the layer intercepts when the instance has any of the `needs`. */
typedef struct layer_hook {
    const char *name;
    PFN_vkVoidFunction function;
    size_t next_offset; /* in layer_commands */
    unsigned needs;
} layer_hook;

/* _Generic has the compiler check the function's type. */
#define LAYER_HOOK(command, function, needs)                                                       \
    {                                                                                              \
        "vk" #command,                                                                             \
            (PFN_vkVoidFunction) _Generic(function, PFN_vk##command                                \
                                          : function),                                             \
            offsetof(layer_commands, command), needs                                               \
    }

/* Each ends with a row whose name is NULL. */
extern const layer_hook module_hooks[], pipeline_hooks[], shader_object_hooks[];

/* The loader's link in a create info's chain, or NULL. It is the one struct that a layer writes. */
void *layer_find_link(const void *next, VkStructureType type);

/* The hook that these needs call for, or NULL. */
PFN_vkVoidFunction layer_find_device_hook(unsigned needs, const char *name);

VKAPI_ATTR VkResult VKAPI_CALL layer_create_device(VkPhysicalDevice physical_device,
                                                   const VkDeviceCreateInfo *info,
                                                   const VkAllocationCallbacks *allocator,
                                                   VkDevice *handle);
VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL layer_get_device_proc_addr(VkDevice handle,
                                                                    const char *name);

#endif
