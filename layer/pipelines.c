/* Pipelines: their creation, deferred or not, and the queries that must agree with it. Each call
 * goes down once, with its infos in the same order. */
#include "layer/batch.h"
#include "layer/report.h"

typedef struct creation {
    layer_device *device;
    pipeline_batch *batch;
    capture_call *call;
    const void *infos; /* to hand down */
} creation;

static creation creation_of(layer_device *device, pipeline_batch *batch, const void *infos,
                            size_t size, uint32_t count)
{
    return (creation){device, batch, batch_capture(device, batch, infos, size, count),
                      batch_infos(batch, infos)};
}

static creation begin_creation(VkDevice handle, const void *infos, size_t size, uint32_t count)
{
    layer_device *device = layer_device_of(handle);
    pipeline_batch *batch = batch_rewrite(device, ROUTE_STAGE, infos, size, count, false);
    return creation_of(device, batch, infos, size, count);
}

static VkResult end_creation(const creation *begun, VkResult result, const VkPipeline *pipelines)
{
    capture_end_call(begun->call, result, pipelines);
    handle_value_release(begun->batch);
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_compute(VkDevice handle, VkPipelineCache cache,
                                                     uint32_t count,
                                                     const VkComputePipelineCreateInfo *infos,
                                                     const VkAllocationCallbacks *allocator,
                                                     VkPipeline *pipelines)
{
    creation begun = begin_creation(handle, infos, sizeof *infos, count);
    VkResult result = begun.device->next.CreateComputePipelines(handle, cache, count, begun.infos,
                                                                allocator, pipelines);
    return end_creation(&begun, result, pipelines);
}

static VKAPI_ATTR VkResult VKAPI_CALL create_graphics(VkDevice handle, VkPipelineCache cache,
                                                      uint32_t count,
                                                      const VkGraphicsPipelineCreateInfo *infos,
                                                      const VkAllocationCallbacks *allocator,
                                                      VkPipeline *pipelines)
{
    creation begun = begin_creation(handle, infos, sizeof *infos, count);
    VkResult result = begun.device->next.CreateGraphicsPipelines(handle, cache, count, begun.infos,
                                                                 allocator, pipelines);
    return end_creation(&begun, result, pipelines);
}

static VKAPI_ATTR VkResult VKAPI_CALL
create_nvidia_ray_tracing(VkDevice handle, VkPipelineCache cache, uint32_t count,
                          const VkRayTracingPipelineCreateInfoNV *infos,
                          const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
    creation begun = begin_creation(handle, infos, sizeof *infos, count);
    VkResult result = begun.device->next.CreateRayTracingPipelinesNV(
        handle, cache, count, begun.infos, allocator, pipelines);
    return end_creation(&begun, result, pipelines);
}

/* Records the end of the operation's call, once it has one. */
static VKAPI_ATTR VkResult VKAPI_CALL get_operation_result(VkDevice handle,
                                                           VkDeferredOperationKHR operation)
{
    layer_device *device = layer_device_of(handle);
    pipeline_batch *batch = handle_map_find(&device->operations, HANDLE_KEY(operation));
    VkResult result = device->next.GetDeferredOperationResultKHR(handle, operation);
    if (batch && result != VK_NOT_READY)
        capture_end_call(atomic_exchange(&batch->deferred_call, NULL), result, NULL);
    handle_value_release(batch);
    return result;
}

/* An operation that is destroyed or used again is complete: the driver is done with its batch. */
static void retire(layer_device *device, VkDeferredOperationKHR operation)
{
    if (device->capture && operation)
        get_operation_result(device->handle, operation);
    handle_map_remove(&device->operations, HANDLE_KEY(operation));
}

static VKAPI_ATTR void VKAPI_CALL destroy_operation(VkDevice handle,
                                                    VkDeferredOperationKHR operation,
                                                    const VkAllocationCallbacks *allocator)
{
    layer_device *device = layer_device_of(handle);
    retire(device, operation);
    device->next.DestroyDeferredOperationKHR(handle, operation, allocator);
}

/* The batch is filed under the operation before the call down: afterwards, running out of memory
 * could no longer be made good. */
static creation begin_deferred(VkDevice handle, VkDeferredOperationKHR operation,
                               const VkRayTracingPipelineCreateInfoKHR *infos, uint32_t count)
{
    layer_device *device = layer_device_of(handle);
    retire(device, operation);
    pipeline_batch *batch =
        batch_rewrite(device, ROUTE_STAGE, infos, sizeof *infos, count, device->capture != NULL);
    if (batch && !handle_map_add(&device->operations, HANDLE_KEY(operation), batch)) {
        report_setback(device->instance, "no memory to follow a deferred operation");
        handle_value_release(batch);
        batch = NULL;
    }
    return creation_of(device, batch, infos, sizeof *infos, count);
}

static VKAPI_ATTR VkResult VKAPI_CALL
create_ray_tracing(VkDevice handle, VkDeferredOperationKHR operation, VkPipelineCache cache,
                   uint32_t count, const VkRayTracingPipelineCreateInfoKHR *infos,
                   const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
    creation begun = operation ? begin_deferred(handle, operation, infos, count)
                               : begin_creation(handle, infos, sizeof *infos, count);
    VkResult result = begun.device->next.CreateRayTracingPipelinesKHR(
        handle, operation, cache, count, begun.infos, allocator, pipelines);
    if (!operation)
        return end_creation(&begun, result, pipelines);

    bool deferred = result == VK_OPERATION_DEFERRED_KHR;
    if (deferred && begun.batch) {
        begun.batch->deferred_call = begun.call;
    } else {
        capture_end_call(begun.call, result, deferred ? NULL : pipelines);
        handle_map_remove(&begun.device->operations, HANDLE_KEY(operation));
    }
    return result;
}

#ifdef VK_NV_device_generated_commands_compute
static VKAPI_ATTR void VKAPI_CALL get_indirect_memory(VkDevice handle,
                                                      const VkComputePipelineCreateInfo *info,
                                                      VkMemoryRequirements2 *requirements)
{
    layer_device *device = layer_device_of(handle);
    pipeline_batch *batch = batch_rewrite(device, ROUTE_QUERY, info, sizeof *info, 1, false);
    device->next.GetPipelineIndirectMemoryRequirementsNV(handle, batch_infos(batch, info),
                                                         requirements);
    handle_value_release(batch);
}
#endif

#ifdef VK_KHR_pipeline_binary
/* Points `wrapper`, a copy of the program's, at the rewritten form of the info that it wraps. */
static pipeline_batch *rewrite_wrapped(layer_device *device, VkPipelineCreateInfoKHR *wrapper)
{
    const VkBaseInStructure *info = wrapper->pNext;
    size_t size = info ? batch_info_size(info->sType) : 0;
    pipeline_batch *batch = size ? batch_rewrite(device, ROUTE_QUERY, info, size, 1, false) : NULL;
    if (batch)
        wrapper->pNext = batch->infos;
    return batch;
}

/* The global key tells a program when its stored binaries are stale, and they are whenever the
 * layer would now rewrite their shaders in another way. */
static void mix_settings_into(const layer_settings *settings, VkPipelineBinaryKeyKHR *key)
{
    if (settings->passes.count == 0 && !settings->replace && !settings->fuzz.is_set)
        return;
    const uint8_t *bytes = (const uint8_t *)&settings->fingerprint;
    for (uint32_t i = 0; i < key->keySize && i < sizeof settings->fingerprint; i++)
        key->key[i] ^= bytes[i];
}

static VKAPI_ATTR VkResult VKAPI_CALL get_key(VkDevice handle, const VkPipelineCreateInfoKHR *info,
                                              VkPipelineBinaryKeyKHR *key)
{
    layer_device *device = layer_device_of(handle);
    if (!info) {
        VkResult result = device->next.GetPipelineKeyKHR(handle, NULL, key);
        if (result == VK_SUCCESS)
            mix_settings_into(&device->instance->settings, key);
        return result;
    }
    VkPipelineCreateInfoKHR wrapper = *info;
    pipeline_batch *batch = rewrite_wrapped(device, &wrapper);
    VkResult result = device->next.GetPipelineKeyKHR(handle, &wrapper, key);
    handle_value_release(batch);
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_binaries(VkDevice handle,
                                                      const VkPipelineBinaryCreateInfoKHR *info,
                                                      const VkAllocationCallbacks *allocator,
                                                      VkPipelineBinaryHandlesInfoKHR *binaries)
{
    layer_device *device = layer_device_of(handle);
    if (!info->pPipelineCreateInfo)
        return device->next.CreatePipelineBinariesKHR(handle, info, allocator, binaries);

    VkPipelineCreateInfoKHR wrapper = *info->pPipelineCreateInfo;
    pipeline_batch *batch = rewrite_wrapped(device, &wrapper);
    VkPipelineBinaryCreateInfoKHR rewritten = *info;
    rewritten.pPipelineCreateInfo = &wrapper;
    VkResult result =
        device->next.CreatePipelineBinariesKHR(handle, &rewritten, allocator, binaries);
    handle_value_release(batch);
    return result;
}
#endif

const layer_hook pipeline_hooks[] = {
    LAYER_HOOK(CreateComputePipelines, create_compute, NEEDS_SHADERS),
    LAYER_HOOK(CreateGraphicsPipelines, create_graphics, NEEDS_SHADERS),
    LAYER_HOOK(CreateRayTracingPipelinesKHR, create_ray_tracing, NEEDS_SHADERS),
    LAYER_HOOK(CreateRayTracingPipelinesNV, create_nvidia_ray_tracing, NEEDS_SHADERS),
    LAYER_HOOK(DestroyDeferredOperationKHR, destroy_operation, NEEDS_SHADERS),
    LAYER_HOOK(GetDeferredOperationResultKHR, get_operation_result, NEEDS_CAPTURE),
#ifdef VK_NV_device_generated_commands_compute
    LAYER_HOOK(GetPipelineIndirectMemoryRequirementsNV, get_indirect_memory, NEEDS_SHADERS),
#endif
#ifdef VK_KHR_pipeline_binary
    LAYER_HOOK(GetPipelineKeyKHR, get_key, NEEDS_SHADERS),
    LAYER_HOOK(CreatePipelineBinariesKHR, create_binaries, NEEDS_SHADERS),
#endif
    {0},
};
