/* Records each pipeline before the driver sees it, and its end afterwards.
 *
 * A pipeline with no end is one that crashed or hung the program. Shader objects are recorded like
 * pipelines: those that are linked as one, and the others one by one.
 */
#include "layer/capture_private.h"

#include "capture/format.h"
#include "layer/os.h"
#include "layer/stages.h"
#include "layer/structs.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* One create info of a call. */
typedef struct call_element {
    uint64_t id;
    bool starts_record; /* false for a linked shader object other than the first */
    uint8_t traits;
    capture_code code; /* of a shader object */
} call_element;

struct capture_call {
    capture_device *device;
    uint64_t start;
    capture_map map;
    uint32_t count;
    uint32_t record_count;
    call_element elements[];
};

typedef struct call_writer {
    capture_call *call;
    const char *infos;
    size_t stride;
    capture_code_of *code_of;
    void *user;
    capture_text text;
    capture_encoder encoder;
} call_writer;

/* What a pipeline's stage and a shader object have in common. */
typedef struct stage_view {
    const VkBaseInStructure *info;
    VkShaderStageFlagBits stage;
    const char *entry_point;
    const VkSpecializationInfo *specialization;
    capture_code code;
} stage_view;

static const void *info_at(const call_writer *writer, uint32_t element)
{
    return writer->infos + element * writer->stride;
}

static capture_code code_at(const call_writer *writer, uint32_t element, uint32_t stage)
{
    return writer->code_of ? writer->code_of(writer->user, element, stage) : (capture_code){0};
}

static void put_specialization(capture_text *text, const VkSpecializationInfo *info)
{
    capture_put_json(text, "specialization", "[");
    for (uint32_t i = 0; info && i < info->mapEntryCount; i++) {
        const VkSpecializationMapEntry *entry = &info->pMapEntries[i];
        uint64_t bits;
        /* Any other entry can belong to no constant, and so has no effect. */
        if (!specialization_entry_bits(info, entry, &bits))
            continue;
        capture_put_json(text, NULL, "{");
        capture_put_unsigned(text, "id", entry->constantID);
        capture_put_unsigned(text, "size", entry->size);
        capture_put_unsigned(text, "value", bits);
        capture_put_end(text, '}');
    }
    capture_put_end(text, ']');
}

static void put_stage(call_writer *writer, const stage_view *stage)
{
    capture_text *text = &writer->text;
    const VkDebugUtilsObjectNameInfoEXT *name =
        chain_find(stage->info->pNext, VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT);
    char stage_name[CAPTURE_STAGE_NAME_SIZE];
    text_buffer named = TEXT_BUFFER(stage_name);
    stages_print(&named, stage->stage, ",");
    capture_put_json(text, NULL, "{");
    capture_put_string(text, "stage", named.length ? stage_name : "unknown");
    capture_put_string(text, "entry_point", stage->entry_point);
    capture_put_hash(text, "shader", stage->code.original);
    capture_put_hash(text, "variant", stage->code.variant);
    capture_put_string(text, "name", name ? name->pObjectName : NULL);
    put_specialization(text, stage->specialization);
    capture_encode(&writer->encoder, "info", stage->info);
    capture_put_end(text, '}');
}

static void put_pipeline_stage(call_writer *writer, const VkPipelineShaderStageCreateInfo *stage,
                               capture_code code)
{
    if (!code.original) {
        capture_object *module =
            handle_map_find(&writer->call->device->maps[MAP_MODULES], HANDLE_KEY(stage->module));
        if (module)
            code = module->code;
        handle_value_release(module);
    }
    put_stage(writer, &(stage_view){(const void *)stage, stage->stage, stage->pName,
                                    stage->pSpecializationInfo, code});
}

static void begin_pipeline(call_writer *writer, uint32_t element, const char *kind)
{
    capture_call *call = writer->call;
    call->elements[element].id = atomic_fetch_add(&call->device->last_pipeline, 1) + 1;
    call->elements[element].starts_record = true;
    call->record_count++;
    capture_begin_record(&writer->text, "pipeline");
    capture_put_hash(&writer->text, "id", call->elements[element].id);
    capture_put_hash(&writer->text, "device", call->device->id);
    capture_put_string(&writer->text, "kind", kind);
    capture_put_json(&writer->text, "stages", "[");
}

static void put_pipeline(call_writer *writer, uint32_t element, const char *kind,
                         const VkPipelineShaderStageCreateInfo *stages, uint32_t stage_count)
{
    begin_pipeline(writer, element, kind);
    for (uint32_t i = 0; i < stage_count; i++)
        put_pipeline_stage(writer, &stages[i], code_at(writer, element, i));
    capture_put_end(&writer->text, ']');
    capture_encode(&writer->encoder, "info", info_at(writer, element));
    capture_end_record(&writer->text);
}

#ifdef VK_EXT_shader_object
static bool is_linked(const call_writer *writer, uint32_t element)
{
    const VkShaderCreateInfoEXT *info = info_at(writer, element);
    return info->flags & VK_SHADER_CREATE_LINK_STAGE_BIT_EXT;
}

static void put_shader_object(call_writer *writer, uint32_t element, uint64_t id)
{
    const VkShaderCreateInfoEXT *info = info_at(writer, element);
    capture_code code = code_at(writer, element, 0);
    writer->call->elements[element].id = id;
    writer->call->elements[element].code = code;
    put_stage(writer, &(stage_view){(const void *)info, info->stage, info->pName,
                                    info->pSpecializationInfo, code});
}

static void put_shader_objects(call_writer *writer, uint32_t first)
{
    capture_call *call = writer->call;
    call->map = MAP_SHADER_OBJECTS;
    if (call->elements[first].id)
        return;
    begin_pipeline(writer, first, "shader-objects");
    put_shader_object(writer, first, call->elements[first].id);
    for (uint32_t i = first + 1; is_linked(writer, first) && i < call->count; i++) {
        if (is_linked(writer, i))
            put_shader_object(writer, i, call->elements[first].id);
    }
    capture_put_end(&writer->text, ']');
    capture_end_record(&writer->text);
}
#endif

static void put_element(call_writer *writer, uint32_t element)
{
    const VkBaseInStructure *info = info_at(writer, element);
    const VkComputePipelineCreateInfo *compute = (const void *)info;
    const VkGraphicsPipelineCreateInfo *graphics = (const void *)info;
    const VkRayTracingPipelineCreateInfoKHR *rays = (const void *)info;
    const VkRayTracingPipelineCreateInfoNV *nv_rays = (const void *)info;
    writer->encoder = capture_encoder_for(writer->call->device, &writer->text);
    switch (info->sType) {
    case VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO:
        put_pipeline(writer, element, "compute", &compute->stage, 1);
        break;
    case VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO:
        writer->encoder.used_state = capture_used_state(writer->call->device, graphics,
                                                        &writer->call->elements[element].traits);
        if (graphics->renderPass)
            writer->encoder.ignored_type = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO;
        put_pipeline(writer, element, "graphics", graphics->pStages,
                     pipeline_graphics_stage_count(graphics));
        break;
    case VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR:
        put_pipeline(writer, element, "ray-tracing", rays->pStages, rays->stageCount);
        break;
    case VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_NV:
        put_pipeline(writer, element, "ray-tracing-nv", nv_rays->pStages, nv_rays->stageCount);
        break;
#ifdef VK_EXT_shader_object
    case VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT:
        put_shader_objects(writer, element);
        break;
#endif
    default:
        put_pipeline(writer, element, "other", NULL, 0);
    }
}

capture_call *capture_begin_call(capture_device *device, const void *infos, size_t stride,
                                 uint32_t count, capture_code_of *code_of, void *user)
{
    if (!device)
        return NULL;
    capture_call *call = calloc(1, sizeof *call + count * sizeof(call_element));
    if (!call) {
        capture_folder_warn(device->folder, CAPTURE_INDEX, ENOMEM);
        return NULL;
    }
    call->device = device;
    call->map = MAP_PIPELINES;
    call->count = count;
    call_writer writer = {
        .call = call, .infos = infos, .stride = stride, .code_of = code_of, .user = user};
    for (uint32_t i = 0; i < count; i++)
        put_element(&writer, i);
    capture_folder_append(device->folder, &writer.text);
    call->start = os_now();
    return call;
}

static void remember_element(const capture_call *call, const call_element *element, uint64_t handle)
{
    capture_object *object = capture_new_object(call->device, 1);
    if (!object)
        return;
    object->pipeline = call->map == MAP_PIPELINES ? element->id : 0;
    object->code = element->code;
    object->traits[0] = element->traits;
    capture_add_object(call->device, call->map, handle, object);
}

void capture_end_call(capture_call *call, VkResult result, const void *handles)
{
    if (!call)
        return;
    uint64_t nanoseconds = os_now() - call->start;
    capture_text text = {0};
    for (uint32_t i = 0; i < call->count; i++) {
        uint64_t handle = 0;
        if (handles)
            memcpy(&handle, (const char *)handles + i * sizeof handle, sizeof handle);
        if (handle)
            remember_element(call, &call->elements[i], handle);
        if (!call->elements[i].starts_record)
            continue;
        capture_begin_record(&text, "end");
        capture_put_hash(&text, "pipeline", call->elements[i].id);
        /* The members of a batch may fail alone. */
        capture_put_signed(&text, "result", handle ? VK_SUCCESS : result);
        capture_put_unsigned(&text, "nanoseconds", nanoseconds);
        capture_put_unsigned(&text, "batch", call->record_count);
        capture_end_record(&text);
    }
    capture_folder_append(call->device->folder, &text);
    free(call);
}
