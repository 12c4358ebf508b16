/* Joins a record's stages to its create info, and makes the call for its kind. */
#include "cli/capture/build.h"

#include "layer/stages.h"

#include <stdlib.h>
#include <string.h>

/* These ask for a cached pipeline or name a parent, and a replay has neither. */
enum {
    DROPPED_FLAGS = VK_PIPELINE_CREATE_DERIVATIVE_BIT |
                    VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT |
                    VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT
};

/* What a pipeline's stage and a shader object have in common. */
typedef struct stage_parts {
    VkShaderStageFlagBits stage;
    const char *entry_point;
    const VkSpecializationInfo *specialization;
    const uint32_t *words;
    size_t size;
} stage_parts;

bool replay_load_stage(const capture_index *index, const recorded_stage *stage,
                       const replay_code *code, cli_module *module, char **error)
{
    if (code->swap && capture_stage_uses(index, stage, code->swapped)) {
        *module = cli_copy_module(code->swap);
        return true;
    }
    size_t wanted = code->original ? index->codes[stage->code].parent : stage->code;
    return capture_load_code(index, wanted, module, error);
}

static const VkSpecializationInfo *read_specialization(capture_decoder *decoder,
                                                       const json_t *values)
{
    size_t count = json_array_size(values);
    VkSpecializationMapEntry *entries = capture_decoder_allocate(decoder, count, sizeof *entries);
    uint64_t *data = capture_decoder_allocate(decoder, count, sizeof *data);
    for (size_t i = 0; i < count; i++) {
        const json_t *value = json_array_get(values, i);
        uint64_t id = 0;
        uint64_t size = 0;
        if (!capture_get_unsigned(json_object_get(value, "id"), &id) || id > UINT32_MAX ||
            !capture_get_unsigned(json_object_get(value, "size"), &size) || size > sizeof *data ||
            !capture_get_unsigned(json_object_get(value, "value"), &data[i]))
            capture_decoder_fail(decoder, cli_format("a constant needs an id, a size and a value"));
        entries[i] = (VkSpecializationMapEntry){(uint32_t)id, (uint32_t)(i * sizeof *data), size};
    }
    VkSpecializationInfo *info = capture_decoder_allocate(decoder, 1, sizeof *info);
    *info = (VkSpecializationInfo){(uint32_t)count, entries, count * sizeof *data, data};
    return count ? info : NULL;
}

static void load_code(replay_build *build, const recorded_stage *stage, stage_parts *parts)
{
    cli_module module;
    char *error = NULL;
    if (!replay_load_stage(build->index, stage, build->code, &module, &error)) {
        capture_decoder_fail(&build->decoder, error);
        return;
    }
    const char *lack = replay_lack_for_module(build->device, &module);
    if (lack)
        replay_lack(build, lack);
    parts->size = module.word_count * sizeof *module.words;
    parts->words = memcpy(capture_decoder_allocate(&build->decoder, 1, parts->size), module.words,
                          parts->size);
    free(module.words);

    /* A driver would crash on this, and get the blame. */
    if (!stage_execution_model(preamble_of(parts->words, parts->size), parts->stage,
                               parts->entry_point, &(uint32_t){0}))
        capture_decoder_fail(
            &build->decoder,
            cli_format("the code has no entry point '%s' for its stage", parts->entry_point));
}

/* Returns the stage's own create info, or NULL after a fault. */
static void *read_stage(replay_build *build, const json_t *record, size_t number,
                        VkStructureType type, stage_parts *parts)
{
    const recorded_stage *stage = &build->index->pipelines[build->pipeline].stages[number];
    const json_t *object = json_array_get(json_object_get(record, "stages"), number);
    json_t *info = json_object_get(object, "info");
    const char *lack = replay_lack_for_info(build->device, info);
    *parts = (stage_parts){
        .stage = (VkShaderStageFlagBits)stage->stage,
        .entry_point = capture_get_string(object, "entry_point"),
        .specialization =
            read_specialization(&build->decoder, json_object_get(object, "specialization")),
    };
    if (lack)
        replay_lack(build, lack);
    else if (stage->code == CAPTURE_NONE)
        replay_lack(build, "code that the layer never saw: an identifier or a binary stood for it");
    else if (!stage->stage)
        replay_lack(build, "a stage that this build does not know");
    else
        load_code(build, stage, parts);
    return capture_decode_as(&build->decoder, info, type);
}

static const VkPipelineShaderStageCreateInfo *make_stages(replay_build *build, const json_t *record,
                                                          uint32_t count)
{
    VkPipelineShaderStageCreateInfo *stages =
        capture_decoder_allocate(&build->decoder, count, sizeof *stages);
    for (uint32_t i = 0; i < count; i++) {
        stage_parts parts;
        const VkPipelineShaderStageCreateInfo *info = read_stage(
            build, record, i, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, &parts);
        VkShaderModuleCreateInfo code = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                         .codeSize = parts.size,
                                         .pCode = parts.words};
        if (!info)
            return NULL;
        VkShaderModule module;
        double start = cli_seconds();
        VkResult result = vkCreateShaderModule(build->device->device, &code, NULL, &module);
        build->verdict.seconds += cli_seconds() - start;
        if (!replay_check(build, result))
            return NULL;
        replay_keep(build, VK_OBJECT_TYPE_SHADER_MODULE, (uint64_t)module, NULL);
        stages[i] = *info;
        stages[i].stage = parts.stage;
        stages[i].module = module;
        stages[i].pName = parts.entry_point;
        stages[i].pSpecializationInfo = parts.specialization;
    }
    return stages;
}

/* Every kind of pipeline has its flags right after pNext. */
static void drop_flags(VkBaseOutStructure *info)
{
    ((VkComputePipelineCreateInfo *)info)->flags &= ~(VkPipelineCreateFlags)DROPPED_FLAGS;
#ifdef VK_KHR_maintenance5
    for (VkBaseOutStructure *node = info->pNext; node; node = node->pNext) {
        if (node->sType == VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR)
            ((VkPipelineCreateFlags2CreateInfoKHR *)node)->flags &= ~(uint64_t)DROPPED_FLAGS;
    }
#endif
}

static VkResult create_pipeline(replay_build *build, VkBaseOutStructure *info,
                                const VkPipelineShaderStageCreateInfo *stages, uint32_t count,
                                VkPipeline *pipeline)
{
    VkDevice device = build->device->device;
    if (info->sType == VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO) {
        VkComputePipelineCreateInfo *compute = (void *)info;
        compute->stage = stages[0];
        return vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, compute, NULL, pipeline);
    }
    /* The other kinds go on alike: flags, stageCount, pStages. */
    VkGraphicsPipelineCreateInfo *graphics = (void *)info;
    graphics->stageCount = count;
    graphics->pStages = count ? stages : NULL;
    if (info->sType == VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO)
        return vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, graphics, NULL, pipeline);
    if (info->sType == VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_NV) {
        PFN_vkCreateRayTracingPipelinesNV create =
            (PFN_vkCreateRayTracingPipelinesNV)replay_command(build,
                                                              "vkCreateRayTracingPipelinesNV");
        return create ? create(device, VK_NULL_HANDLE, 1, (void *)info, NULL, pipeline)
                      : VK_SUCCESS;
    }
    PFN_vkCreateRayTracingPipelinesKHR create =
        (PFN_vkCreateRayTracingPipelinesKHR)replay_command(build, "vkCreateRayTracingPipelinesKHR");
    return create ? create(device, VK_NULL_HANDLE, VK_NULL_HANDLE, 1, (void *)info, NULL, pipeline)
                  : VK_SUCCESS;
}

static uint64_t make_pipeline(replay_build *build, const json_t *record, VkStructureType type)
{
    uint32_t count = (uint32_t)build->index->pipelines[build->pipeline].stage_count;
    json_t *recorded_info = json_object_get(record, "info");
    const char *lack = replay_lack_for_info(build->device, recorded_info);
    if (lack)
        replay_lack(build, lack);
    if (type == VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO && count != 1)
        capture_decoder_fail(&build->decoder, cli_format("a compute pipeline has one stage"));
    VkBaseOutStructure *info = capture_decode_as(&build->decoder, recorded_info, type);
    const VkPipelineShaderStageCreateInfo *stages = info ? make_stages(build, record, count) : NULL;
    if (!stages)
        return 0;
    drop_flags(info);
    VkPipeline pipeline = VK_NULL_HANDLE;
    double start = cli_seconds();
    VkResult result = create_pipeline(build, info, stages, count, &pipeline);
    build->verdict.seconds += cli_seconds() - start;
    if (!replay_check(build, result))
        return 0;
    return replay_keep(build, VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipeline, info);
}

VkPipeline replay_make_compute(replay_build *build, size_t pipeline, VkPipelineLayout layout)
{
    json_t *record = capture_record(&build->index->pipelines[pipeline]);
    json_array_append_new(build->records, record);
    build->pipeline = pipeline;
    if (strcmp(build->index->pipelines[pipeline].kind, "compute") != 0) /* a shader object */
        json_object_set_new(
            json_array_get(json_object_get(record, "stages"), 0), "info",
            json_pack("{si}", "sType", VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO));
    const VkPipelineShaderStageCreateInfo *stage = make_stages(build, record, 1);
    VkComputePipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                        .layout = layout};
    VkPipeline made = VK_NULL_HANDLE;
    if (stage && replay_check(build, create_pipeline(build, (void *)&info, stage, 1, &made)))
        replay_keep(build, VK_OBJECT_TYPE_PIPELINE, (uint64_t)made, NULL);
    return made;
}

static uint64_t make_shader_objects(replay_build *build, const json_t *record)
{
#ifdef VK_EXT_shader_object
    uint32_t count = (uint32_t)build->index->pipelines[build->pipeline].stage_count;
    VkShaderCreateInfoEXT *infos = capture_decoder_allocate(&build->decoder, count, sizeof *infos);
    uint64_t *handles = capture_decoder_allocate(&build->decoder, count, sizeof *handles);
    if (count == 0)
        capture_decoder_fail(&build->decoder, cli_format("shader objects have no stages"));
    for (uint32_t i = 0; i < count; i++) {
        stage_parts parts;
        const VkShaderCreateInfoEXT *info =
            read_stage(build, record, i, VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT, &parts);
        if (!info)
            return 0;
        infos[i] = *info;
        infos[i].stage = parts.stage;
        infos[i].codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT;
        infos[i].codeSize = parts.size;
        infos[i].pCode = parts.words;
        infos[i].pName = parts.entry_point;
        infos[i].pSpecializationInfo = parts.specialization;
    }
    PFN_vkCreateShadersEXT create =
        (PFN_vkCreateShadersEXT)replay_command(build, "vkCreateShadersEXT");
    if (build->decoder.error)
        return 0;
    double start = cli_seconds();
    replay_check(build, create(build->device->device, count, infos, NULL, (void *)handles));
    build->verdict.seconds += cli_seconds() - start;
    for (uint32_t i = 0; i < count; i++)
        replay_keep(build, VK_OBJECT_TYPE_SHADER_EXT, handles[i], &infos[i]);
    return handles[count - 1];
#else
    (void)record;
    replay_lack(build, "a build of Whittle whose Vulkan headers have VK_EXT_shader_object");
    return 0;
#endif
}

uint64_t replay_make_pipeline(replay_build *build, size_t pipeline)
{
    static const struct {
        const char *name;
        VkStructureType type;
    } kinds[] = {
        {"compute", VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO},
        {"graphics", VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO},
        {"ray-tracing", VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR},
        {"ray-tracing-nv", VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_NV},
    };
    const size_t kind_count = sizeof kinds / sizeof *kinds;
    const recorded_pipeline *recorded = &build->index->pipelines[pipeline];
    size_t kind = 0;
    while (kind < kind_count && strcmp(recorded->kind, kinds[kind].name) != 0)
        kind++;

    /* Create infos point into the record, so the build holds on to it. */
    json_t *record = capture_record(recorded);
    json_array_append_new(build->records, record);
    size_t user = build->pipeline;
    build->pipeline = pipeline;
    uint64_t handle = 0;
    if (!record)
        capture_decoder_fail(&build->decoder, cli_format("its record is not JSON"));
    else if (kind < kind_count)
        handle = make_pipeline(build, record, kinds[kind].type);
    else if (strcmp(recorded->kind, "shader-objects") == 0)
        handle = make_shader_objects(build, record);
    else
        replay_lack(build, "a kind of pipeline that Whittle does not replay");
    build->pipeline = user;
    return handle;
}
