/* The mock driver's device commands. Like a real driver, it lets a module override chained code. */
#include "tests/layer/mock/driver.h"

#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

typedef struct mock_operation {
    const VkRayTracingPipelineCreateInfoKHR *infos; /* NULL unless work is pending */
    uint32_t count;
    mock_pipeline **pipelines;
} mock_operation;

static mock_code *copy_code(const void *code, size_t size, const void *next)
{
    mock_code *copy = malloc(sizeof *copy + size);
    *copy = (mock_code){.next = next, .given = code, .creations = 1, .size = size};
    memcpy(copy->words, code, size);
    return copy;
}

static VkResult create_module(mock_device *device, const VkShaderModuleCreateInfo *info,
                              const VkAllocationCallbacks *allocator, mock_code **module)
{
    if (device->accepted_size && info->codeSize != device->accepted_size)
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    device->live_modules++;
    mock_code *last = device->shares_handles ? device->last_module : NULL;
    if (last && last->size == info->codeSize && memcmp(last->words, info->pCode, last->size) == 0) {
        last->creations++;
        *module = last;
        return VK_SUCCESS;
    }
    *module = copy_code(info->pCode, info->codeSize, info->pNext);
    (*module)->allocator = allocator;
    if (device->shares_handles)
        device->last_module = *module;
    return VK_SUCCESS;
}

static void destroy_module(mock_device *device, mock_code *module,
                           const VkAllocationCallbacks *allocator)
{
    if (!module)
        return;
    if (allocator != module->allocator)
        abort();
    device->live_modules--;
    if (--module->creations > 0)
        return;
    if (device->last_module == module)
        device->last_module = NULL;
    free(module);
}

static mock_code *code_of(const VkPipelineShaderStageCreateInfo *stage)
{
    const mock_code *module = (const mock_code *)stage->module;
    if (module)
        return copy_code(module->words, module->size, stage->pNext);
    for (const VkBaseInStructure *node = stage->pNext; node; node = node->pNext) {
        const VkShaderModuleCreateInfo *chained = (const void *)node;
        if (node->sType == VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO)
            return copy_code(chained->pCode, chained->codeSize, chained->pNext);
    }
    return NULL;
}

/* Graphics and ray-tracing create infos all start as this one does. */
typedef VkRayTracingPipelineCreateInfoNV staged_info;

static mock_pipeline *build(const mock_device *device, const void *any_info)
{
    staged_info info;
    memcpy(&info, any_info, offsetof(staged_info, groupCount));
    if (info.sType == VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO) {
        info.stageCount = 1;
        info.pStages = &((const VkComputePipelineCreateInfo *)any_info)->stage;
    }
    mock_pipeline *pipeline = calloc(1, sizeof *pipeline);
    pipeline->next = info.pNext;
    pipeline->stage_count = device->ignores_stages ? 0 : info.stageCount;
    for (uint32_t i = 0; i < pipeline->stage_count; i++) {
        const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo *first = info.pStages[i].pNext;
        if (first && ((const VkBaseInStructure *)first)->sType ==
                         VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO)
            pipeline->subgroup_size = first->requiredSubgroupSize;
        pipeline->stages[i] = code_of(&info.pStages[i]);
    }
    return pipeline;
}

static void destroy_pipeline(mock_device *device, mock_pipeline *pipeline, const void *allocator)
{
    for (uint32_t i = 0; pipeline && i < pipeline->stage_count; i++)
        free(pipeline->stages[i]);
    free(pipeline);
}

static uint64_t hash_of(const mock_pipeline *pipeline)
{
    uint64_t hash = 1;
    for (uint32_t i = 0; i < pipeline->stage_count && pipeline->stages[i]; i++)
        hash = XXH64(pipeline->stages[i]->words, pipeline->stages[i]->size, hash);
    return hash;
}

static VkResult create_all(mock_device *device, const void *infos, size_t stride, uint32_t count,
                           const VkAllocationCallbacks *allocator, mock_pipeline **pipelines)
{
    VkResult result = VK_SUCCESS;
    device->creation_calls++;
    device->infos = infos;
    for (uint32_t i = 0; i < count; i++) {
        const char *info = (const char *)infos + i * stride;
        VkPipelineCreateFlags flags;
        memcpy(&flags, info + offsetof(staged_info, flags), sizeof flags);
        pipelines[i] = build(device, info);
        pipelines[i]->allocator = allocator;
        if (!(flags & VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT)) {
            device->last_compiled = hash_of(pipelines[i]);
        } else if (device->last_compiled != hash_of(pipelines[i])) {
            destroy_pipeline(device, pipelines[i], NULL);
            pipelines[i] = NULL;
            result = VK_PIPELINE_COMPILE_REQUIRED;
        }
    }
    return result;
}

#define DEFINE_CREATE(name, info_type)                                                             \
    static VkResult name(mock_device *device, VkPipelineCache cache, uint32_t count,               \
                         const info_type *infos, const VkAllocationCallbacks *allocator,           \
                         mock_pipeline **pipelines)                                                \
    {                                                                                              \
        return create_all(device, infos, sizeof *infos, count, allocator, pipelines);              \
    }

DEFINE_CREATE(create_compute, VkComputePipelineCreateInfo)
DEFINE_CREATE(create_graphics, VkGraphicsPipelineCreateInfo)
DEFINE_CREATE(create_nvidia_rays, VkRayTracingPipelineCreateInfoNV)

static VkResult create_rays(mock_device *device, mock_operation *operation, VkPipelineCache cache,
                            uint32_t count, const VkRayTracingPipelineCreateInfoKHR *infos,
                            const VkAllocationCallbacks *allocator, mock_pipeline **pipelines)
{
    if (operation && !device->declines_to_defer) {
        *operation = (mock_operation){infos, count, pipelines};
        return VK_OPERATION_DEFERRED_KHR;
    }
    VkResult result = create_all(device, infos, sizeof *infos, count, allocator, pipelines);
    return operation ? VK_OPERATION_NOT_DEFERRED_KHR : result;
}

static VkResult create_operation(mock_device *device, const void *allocator,
                                 mock_operation **operation)
{
    *operation = calloc(1, sizeof **operation);
    return VK_SUCCESS;
}

static VkResult join_operation(mock_device *device, mock_operation *operation)
{
    create_all(device, operation->infos, sizeof *operation->infos, operation->count, NULL,
               operation->pipelines);
    *operation = (mock_operation){0};
    return VK_SUCCESS;
}

static VkResult operation_result(mock_device *device, const mock_operation *operation)
{
    return operation->infos ? VK_NOT_READY : VK_SUCCESS;
}

static void destroy_object(mock_device *device, void *object, const void *allocator)
{
    free(object);
}

static void identify(const void *code, size_t size, VkShaderModuleIdentifierEXT *identifier)
{
    uint64_t hash = XXH64(code, size, 0);
    identifier->identifierSize = sizeof hash;
    memcpy(identifier->identifier, &hash, sizeof hash);
}

static void identify_module(mock_device *device, const mock_code *module,
                            VkShaderModuleIdentifierEXT *identifier)
{
    identify(module->words, module->size, identifier);
}

static void identify_info(mock_device *device, const VkShaderModuleCreateInfo *info,
                          VkShaderModuleIdentifierEXT *identifier)
{
    identify(info->pCode, info->codeSize, identifier);
}

#ifdef VK_EXT_shader_object
static VkResult create_shaders(mock_device *device, uint32_t count,
                               const VkShaderCreateInfoEXT *infos, const void *allocator,
                               mock_code **shaders)
{
    device->creation_calls++;
    for (uint32_t i = 0; i < count; i++)
        shaders[i] = copy_code(infos[i].pCode, infos[i].codeSize, infos[i].pNext);
    return VK_SUCCESS;
}
#endif

#ifdef VK_NV_device_generated_commands_compute
/* The answer is the size of the code. */
static void indirect_memory(mock_device *device, const VkComputePipelineCreateInfo *info,
                            VkMemoryRequirements2 *requirements)
{
    mock_code *code = code_of(&info->stage);
    requirements->memoryRequirements.size = code ? code->size : 0;
    free(code);
}
#endif

#ifdef VK_KHR_pipeline_binary
/* A pipeline's key is what `last_compiled` becomes when it is created. */
static VkResult get_key(mock_device *device, const VkPipelineCreateInfoKHR *info,
                        VkPipelineBinaryKeyKHR *key)
{
    key->keySize = sizeof(uint64_t);
    memset(key->key, MOCK_GLOBAL_KEY, key->keySize);
    if (info) {
        mock_pipeline *pipeline = build(device, info->pNext);
        memcpy(key->key, &(uint64_t){hash_of(pipeline)}, key->keySize);
        destroy_pipeline(device, pipeline, NULL);
    }
    return VK_SUCCESS;
}

static VkResult create_binaries(mock_device *device, const VkPipelineBinaryCreateInfoKHR *info,
                                const void *allocator, VkPipelineBinaryHandlesInfoKHR *binaries)
{
    binaries->pipelineBinaryCount = info->pPipelineCreateInfo ? 1 : 0;
    if (info->pPipelineCreateInfo)
        binaries->pPipelineBinaries[0] =
            (VkPipelineBinaryKHR)build(device, info->pPipelineCreateInfo->pNext);
    return VK_SUCCESS;
}
#endif

PFN_vkVoidFunction mock_device_command(const mock_device *device, const char *name)
{
    static const mock_command core[] = {
        MOCK_COMMAND(CreateShaderModule, create_module),
        MOCK_COMMAND(DestroyShaderModule, destroy_module),
        MOCK_COMMAND(CreateComputePipelines, create_compute),
        MOCK_COMMAND(CreateGraphicsPipelines, create_graphics),
        MOCK_COMMAND(DestroyPipeline, destroy_pipeline),
        {0},
    };
    static const mock_command extensions[] = {
        MOCK_COMMAND(CreateRayTracingPipelinesKHR, create_rays),
        MOCK_COMMAND(CreateRayTracingPipelinesNV, create_nvidia_rays),
        MOCK_COMMAND(CreateDeferredOperationKHR, create_operation),
        MOCK_COMMAND(DeferredOperationJoinKHR, join_operation),
        MOCK_COMMAND(GetDeferredOperationResultKHR, operation_result),
        MOCK_COMMAND(DestroyDeferredOperationKHR, destroy_object),
        MOCK_COMMAND(GetShaderModuleIdentifierEXT, identify_module),
        MOCK_COMMAND(GetShaderModuleCreateInfoIdentifierEXT, identify_info),
#ifdef VK_EXT_shader_object
        MOCK_COMMAND(CreateShadersEXT, create_shaders),
        MOCK_COMMAND(DestroyShaderEXT, destroy_object),
#endif
#ifdef VK_NV_device_generated_commands_compute
        MOCK_COMMAND(GetPipelineIndirectMemoryRequirementsNV, indirect_memory),
#endif
#ifdef VK_KHR_pipeline_binary
        MOCK_COMMAND(GetPipelineKeyKHR, get_key),
        MOCK_COMMAND(CreatePipelineBinariesKHR, create_binaries),
#endif
        {0},
    };
    PFN_vkVoidFunction command = mock_find_command(core, name);
    return command || !device->has_extensions ? command : mock_find_command(extensions, name);
}
