/* Finds the stages of each kind of pipeline, and substitutes those whose code changes. */
#include "layer/batch.h"

#include "layer/modules.h"
#include "layer/report.h"
#include "layer/structs.h"

#include <stdlib.h>
#include <string.h>

typedef struct stage_list {
    const VkPipelineShaderStageCreateInfo *items;
    uint32_t count;
} stage_list;

size_t batch_info_size(VkStructureType type)
{
    switch (type) {
    case VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO:
        return sizeof(VkComputePipelineCreateInfo);
    case VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO:
        return sizeof(VkGraphicsPipelineCreateInfo);
    case VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR:
        return sizeof(VkRayTracingPipelineCreateInfoKHR);
    case VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_NV:
        return sizeof(VkRayTracingPipelineCreateInfoNV);
    default:
        return 0;
    }
}

/* The stages that the layer may read and change. */
static stage_list stages_of(const void *info)
{
    const VkBaseInStructure *base = info;
    const VkComputePipelineCreateInfo *compute = info;
    const VkGraphicsPipelineCreateInfo *graphics = info;
    const VkRayTracingPipelineCreateInfoKHR *rays = info;
    const VkRayTracingPipelineCreateInfoNV *nvidia_rays = info;
    if (pipeline_uses_binaries(base->pNext))
        return (stage_list){0};

    switch (base->sType) {
    case VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO:
        return (stage_list){&compute->stage, 1};
    case VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO:
        /* The first shader group repeats the stages and must match them. */
        if (chain_find(base->pNext,
                       VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_SHADER_GROUPS_CREATE_INFO_NV))
            return (stage_list){0};
        return (stage_list){graphics->pStages, pipeline_graphics_stage_count(graphics)};
    case VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR:
        return (stage_list){rays->pStages, rays->stageCount};
    case VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_NV:
        return (stage_list){nvidia_rays->pStages, nvidia_rays->stageCount};
    default:
        return (stage_list){0};
    }
}

static void set_stages(void *info, const VkPipelineShaderStageCreateInfo *stages)
{
    switch (((const VkBaseInStructure *)info)->sType) {
    case VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO:
        ((VkComputePipelineCreateInfo *)info)->stage = *stages;
        break;
    case VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO:
        ((VkGraphicsPipelineCreateInfo *)info)->pStages = stages;
        break;
    case VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR:
        ((VkRayTracingPipelineCreateInfoKHR *)info)->pStages = stages;
        break;
    default:
        ((VkRayTracingPipelineCreateInfoNV *)info)->pStages = stages;
    }
}

static void use_temporary_module(layer_device *device, VkPipelineShaderStageCreateInfo *stage,
                                 struct batch_stage *outcome)
{
    VkShaderModuleCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                     .codeSize = outcome->rewrite.size,
                                     .pCode = outcome->rewrite.code};
    /* The module may outlive this call, and the program's allocator may not be used then. */
    VkShaderModule module;
    if (device->next.CreateShaderModule(device->handle, &info, NULL, &module) == VK_SUCCESS)
        stage->module = outcome->temporary = module;
    else
        rewrite_refused(device, &outcome->rewrite);
}

static void rewrite_stage(layer_device *device, shader_route route,
                          VkPipelineShaderStageCreateInfo *stage, struct batch_stage *outcome)
{
    shader_use use = {stage->stage, stage->pName, stage->pSpecializationInfo};
    const shader_use *specialized = device->specializes_pipelines ? &use : NULL;
    const VkShaderModuleCreateInfo *chained = stage_inline_code(stage);
    remembered_module *module =
        specialized ? handle_map_find(&device->modules, HANDLE_KEY(stage->module)) : NULL;
    if (!chained && !module)
        return;

    layer_shader shader = {route, chained ? chained->pCode : module->code,
                           chained ? chained->codeSize : module->size, specialized};
    layer_rewrite *rewrite = &outcome->rewrite;
    rewrite_shader(device, &shader, rewrite);
    handle_value_release(module);

    if (rewrite->changed && chained)
        outcome->chain = stage_chain_with_code(stage->pNext, rewrite->code, rewrite->size);
    if (outcome->chain)
        stage->pNext = outcome->chain;
    else if (rewrite->changed)
        use_temporary_module(device, stage, outcome);
}

static void destroy_batch(void *value)
{
    pipeline_batch *batch = value;
    const layer_device *device = batch->device;
    for (size_t i = 0; batch->outcomes && i < batch->stage_count; i++) {
        struct batch_stage *outcome = &batch->outcomes[i];
        if (outcome->temporary)
            device->next.DestroyShaderModule(device->handle, outcome->temporary, NULL);
        free(outcome->chain);
        rewrite_release(&outcome->rewrite);
    }
    capture_end_call(batch->deferred_call, VK_OPERATION_DEFERRED_KHR, NULL);
    free(batch->infos);
    free(batch->stages);
    free(batch->outcomes);
    free(batch->first_stage);
    free(batch);
}

static pipeline_batch *new_batch(layer_device *device, size_t info_size, uint32_t count,
                                 size_t stage_count)
{
    pipeline_batch *batch = calloc(1, sizeof *batch);
    if (!batch)
        return NULL;
    handle_value_init(&batch->shared, destroy_batch);
    batch->device = device;
    batch->infos = calloc(count, info_size);
    batch->first_stage = calloc((size_t)count + 1, sizeof *batch->first_stage);
    batch->stages = calloc(stage_count + 1, sizeof *batch->stages);
    batch->outcomes = calloc(stage_count + 1, sizeof *batch->outcomes);
    if (batch->infos && batch->first_stage && batch->stages && batch->outcomes)
        return batch;
    destroy_batch(batch);
    return NULL;
}

/* Returns whether any stage has chained code. */
static bool survey(layer_device *device, shader_route route, const void *info, size_t *stage_count)
{
    bool has_chained_code = false;
    stage_list stages = stages_of(info);
    for (uint32_t i = 0; i < stages.count; i++) {
        if (stage_inline_code(&stages.items[i]))
            has_chained_code = true;
        else if (!stages.items[i].module && route != ROUTE_QUERY)
            report_unseen(device->instance);
    }
    *stage_count += stages.count;
    return has_chained_code;
}

pipeline_batch *batch_rewrite(layer_device *device, shader_route route, const void *infos,
                              size_t info_size, uint32_t count, bool always)
{
    bool needed = always || device->specializes_pipelines;
    size_t stage_count = 0;
    for (uint32_t i = 0; i < count; i++)
        needed |= survey(device, route, (const char *)infos + i * info_size, &stage_count);
    if (!needed || count == 0)
        return NULL;
    pipeline_batch *batch = new_batch(device, info_size, count, stage_count);
    if (!batch) {
        report_setback(device->instance, "no memory to copy a pipeline's stages");
        return NULL;
    }

    memcpy(batch->infos, infos, count * info_size);
    for (uint32_t i = 0; i < count; i++) {
        void *info = (char *)batch->infos + i * info_size;
        stage_list stages = stages_of(info);
        size_t first = batch->stage_count;
        for (uint32_t j = 0; j < stages.count; j++) {
            batch->stages[first + j] = stages.items[j];
            rewrite_stage(device, route, &batch->stages[first + j], &batch->outcomes[first + j]);
        }
        if (stages.count > 0)
            set_stages(info, &batch->stages[first]);
        batch->stage_count += stages.count;
        batch->first_stage[i + 1] = batch->stage_count;
    }
    return batch;
}

static capture_code code_of_stage(void *user, uint32_t element, uint32_t stage)
{
    const pipeline_batch *batch = user;
    size_t index = batch->first_stage[element] + stage;
    return index < batch->first_stage[element + 1] ? batch->outcomes[index].rewrite.captured
                                                   : (capture_code){0};
}

capture_call *batch_capture(layer_device *device, pipeline_batch *batch, const void *originals,
                            size_t info_size, uint32_t count)
{
    return capture_begin_call(device->capture, originals, info_size, count,
                              batch ? code_of_stage : NULL, batch);
}
