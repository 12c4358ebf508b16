/* Makes and destroys the objects that a pipeline's record names, and gives the build its verdict.
 *
 * Equal records give one object, so that a pipeline and its libraries share their layouts.
 */
#include "cli/capture/build.h"

#include <stdlib.h>
#include <string.h>

void replay_lack(replay_build *build, const char *what)
{
    build->decoder.unknown |= !build->decoder.error;
    capture_decoder_fail(&build->decoder, cli_format("needs %s", what));
}

bool replay_check(replay_build *build, VkResult result)
{
    if (result == VK_SUCCESS)
        return true;
    const char *name = replay_result_name(result);
    build->verdict.status = result;
    capture_decoder_fail(&build->decoder,
                         name ? cli_format("%s", name) : cli_format("result %d", result));
    return false;
}

/* A command of the core may be there only under the name that its extension gave it. */
PFN_vkVoidFunction replay_command(replay_build *build, const char *name)
{
    char *older_name = cli_format("%sKHR", name);
    PFN_vkVoidFunction command = vkGetDeviceProcAddr(build->device->device, older_name);
    free(older_name);
    if (!command)
        command = vkGetDeviceProcAddr(build->device->device, name);
    if (!command)
        replay_lack(build, name);
    return command;
}

uint64_t replay_keep(replay_build *build, VkObjectType type, uint64_t handle, const void *info)
{
    if (handle) {
        replay_object *object = capture_decoder_allocate(&build->decoder, 1, sizeof *object);
        *object = (replay_object){type, handle, info, build->newest};
        build->newest = object;
    }
    return handle;
}

/* Every handle here is 64 bits wide, so the commands differ only in the types that they point to.
 */
typedef VkResult(VKAPI_PTR *create_command)(VkDevice, const void *, const VkAllocationCallbacks *,
                                            uint64_t *);
typedef void(VKAPI_PTR *destroy_command)(VkDevice, uint64_t, const VkAllocationCallbacks *);

static const struct object_kind {
    VkObjectType type;
    VkStructureType info_type;
    const char *create;
    const char *destroy;
} kinds[] = {
    {VK_OBJECT_TYPE_SAMPLER_YCBCR_CONVERSION,
     VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_CREATE_INFO, "vkCreateSamplerYcbcrConversion",
     "vkDestroySamplerYcbcrConversion"},
    {VK_OBJECT_TYPE_SAMPLER, VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO, "vkCreateSampler",
     "vkDestroySampler"},
    {VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT, VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
     "vkCreateDescriptorSetLayout", "vkDestroyDescriptorSetLayout"},
    {VK_OBJECT_TYPE_PIPELINE_LAYOUT, VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
     "vkCreatePipelineLayout", "vkDestroyPipelineLayout"},
    {VK_OBJECT_TYPE_RENDER_PASS, VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, "vkCreateRenderPass",
     "vkDestroyRenderPass"},
    {VK_OBJECT_TYPE_RENDER_PASS, VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO_2, "vkCreateRenderPass2",
     "vkDestroyRenderPass"},
    {.type = VK_OBJECT_TYPE_SHADER_MODULE, .destroy = "vkDestroyShaderModule"},
    {.type = VK_OBJECT_TYPE_PIPELINE, .destroy = "vkDestroyPipeline"},
#ifdef VK_EXT_shader_object
    {.type = VK_OBJECT_TYPE_SHADER_EXT, .destroy = "vkDestroyShaderEXT"},
#endif
};

static const struct object_kind *const kinds_end = kinds + sizeof kinds / sizeof *kinds;

static uint64_t make_object(replay_build *build, VkObjectType type, const json_t *value)
{
    const VkBaseInStructure *info = capture_decode(&build->decoder, value);
    for (const struct object_kind *kind = kinds; info && kind != kinds_end; kind++) {
        if (kind->type != type || kind->info_type != info->sType)
            continue;
        create_command create = (create_command)replay_command(build, kind->create);
        uint64_t handle = 0;
        if (create && replay_check(build, create(build->device->device, info, NULL, &handle)))
            return replay_keep(build, type, handle, info);
    }
    return 0;
}

/* A library comes before its user, which rules out a cycle. */
static uint64_t make_library(replay_build *build, const json_t *id)
{
    size_t library = capture_find_pipeline(build->index, id);
    if (library < build->pipeline && strcmp(build->index->pipelines[library].kind,
                                            build->index->pipelines[build->pipeline].kind) == 0)
        return replay_make_pipeline(build, library);
    if (json_is_null(id))
        replay_lack(build, "a library whose creation was deferred, and so could not be followed");
    else
        capture_decoder_fail(&build->decoder, cli_format("the record of a library is missing"));
    return 0;
}

static uint64_t get_handle(capture_decoder *decoder, VkObjectType type, const json_t *value)
{
    replay_build *build = (replay_build *)decoder;
    char *text = cli_allocated(json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY));
    char *key = cli_format("%d%s", type, text);
    uint64_t handle = (uint64_t)json_integer_value(json_object_get(build->known, key));
    if (!handle) {
        handle = type == VK_OBJECT_TYPE_PIPELINE ? make_library(build, value)
                                                 : make_object(build, type, value);
        json_object_set_new(build->known, key, json_integer((json_int_t)handle));
    }
    free(key);
    free(text);
    return handle;
}

void replay_begin_build(replay_build *build, const replay_device *device,
                        const capture_index *index, const replay_code *code)
{
    *build = (replay_build){
        .decoder = {.get_handle = get_handle},
        .device = device,
        .index = index,
        .code = code,
        .known = cli_allocated(json_object()),
        .records = cli_allocated(json_array()),
    };
}

void replay_build_pipeline(replay_build *build, const replay_device *device,
                           const capture_index *index, size_t pipeline, const replay_code *code)
{
    replay_begin_build(build, device, index, code);
    replay_make_pipeline(build, pipeline);
    replay_verdict *verdict = &build->verdict;
    if (build->decoder.error) {
        verdict->outcome = build->decoder.unknown ? REPLAY_UNSUPPORTED : REPLAY_DAMAGED;
        if (verdict->status != VK_SUCCESS)
            verdict->outcome = REPLAY_FAILED;
        snprintf(verdict->detail, sizeof verdict->detail, "%s", build->decoder.error);
        capture_printable(verdict->detail);
    } else if (build->decoder.unrecorded) {
        snprintf(verdict->detail, sizeof verdict->detail,
                 "without sType %" PRIu32 ", which was not recorded", build->decoder.unrecorded);
    }
}

void replay_release(replay_build *build)
{
    for (const replay_object *object = build->newest; object; object = object->previous) {
        const struct object_kind *kind = kinds;
        while (kind->type != object->type)
            kind++;
        destroy_command destroy = (destroy_command)replay_command(build, kind->destroy);
        destroy(build->device->device, object->handle, NULL);
    }
    json_decref(build->known);
    json_decref(build->records);
    capture_decoder_free(&build->decoder);
}
