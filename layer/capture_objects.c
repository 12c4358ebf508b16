/* Remembers the objects that pipelines are made from, and records debug names.
 *
 * An object's create info is turned into JSON when it is created, with the objects that it names
 * inside it, and is pasted into the record of each pipeline that uses it. So every record stands
 * alone, objects may be destroyed in any legal order, and one that no pipeline uses is never
 * written.
 */
#include "layer/capture_private.h"

#include "capture/format.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static void free_object(void *value)
{
    capture_object *object = value;
    free(object->json);
    free(object);
}

capture_object *capture_new_object(capture_device *device, uint32_t trait_count)
{
    capture_object *object = calloc(1, sizeof *object + trait_count);
    if (!object) {
        capture_folder_warn(device->folder, CAPTURE_INDEX, ENOMEM);
        return NULL;
    }
    handle_value_init(&object->value, free_object);
    object->trait_count = trait_count;
    return object;
}

void capture_add_object(capture_device *device, capture_map map, uint64_t handle,
                        capture_object *object)
{
    if (object && !handle_map_add(&device->maps[map], handle, object)) {
        handle_value_release(object);
        capture_folder_warn(device->folder, CAPTURE_INDEX, ENOMEM);
    }
}

static capture_object *find_object(capture_device *device, VkObjectType type, uint64_t handle)
{
    static const VkObjectType types[MAP_COUNT] = {
        [MAP_MODULES] = VK_OBJECT_TYPE_SHADER_MODULE,
#ifdef VK_EXT_shader_object
        [MAP_SHADER_OBJECTS] = VK_OBJECT_TYPE_SHADER_EXT,
#endif
        [MAP_PIPELINES] = VK_OBJECT_TYPE_PIPELINE,
        [MAP_PIPELINE_LAYOUTS] = VK_OBJECT_TYPE_PIPELINE_LAYOUT,
        [MAP_SET_LAYOUTS] = VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT,
        [MAP_SAMPLERS] = VK_OBJECT_TYPE_SAMPLER,
        [MAP_CONVERSIONS] = VK_OBJECT_TYPE_SAMPLER_YCBCR_CONVERSION,
        [MAP_RENDER_PASSES] = VK_OBJECT_TYPE_RENDER_PASS,
    };
    for (int map = 0; map < MAP_COUNT; map++) {
        if (types[map] == type)
            return handle_map_find(&device->maps[map], handle);
    }
    return NULL;
}

/* An unknown handle stands in a member that is ignored. */
static void put_handle(void *user, capture_text *text, const char *key, VkObjectType type,
                       uint64_t handle)
{
    capture_object *object = find_object(user, type, handle);
    if (object && object->pipeline)
        capture_put_hash(text, key, object->pipeline);
    else
        capture_put_json(text, key, object && object->json ? object->json : "null");
    handle_value_release(object);
}

capture_encoder capture_encoder_for(capture_device *device, capture_text *text)
{
    return (capture_encoder){.text = text, .put_handle = put_handle, .user = device};
}

void capture_module_created(capture_device *device, VkShaderModule module, capture_code code)
{
    capture_object *object = device ? capture_new_object(device, 0) : NULL;
    if (!object)
        return;
    object->code = code;
    capture_add_object(device, MAP_MODULES, HANDLE_KEY(module), object);
}

void capture_module_destroyed(capture_device *device, VkShaderModule module)
{
    if (device)
        handle_map_remove(&device->maps[MAP_MODULES], HANDLE_KEY(module));
}

/* The two generations of render pass have the same members in structs of different sizes. */
#define SUBPASS_TRAITS(Info, name)                                                                 \
    static uint8_t name(const Info *subpass)                                                       \
    {                                                                                              \
        uint8_t traits = 0;                                                                        \
        for (uint32_t i = 0; i < subpass->colorAttachmentCount; i++) {                             \
            if (subpass->pColorAttachments[i].attachment != VK_ATTACHMENT_UNUSED)                  \
                traits |= TRAIT_COLOR;                                                             \
        }                                                                                          \
        if (subpass->pDepthStencilAttachment &&                                                    \
            subpass->pDepthStencilAttachment->attachment != VK_ATTACHMENT_UNUSED)                  \
            traits |= TRAIT_DEPTH;                                                                 \
        return traits;                                                                             \
    }
SUBPASS_TRAITS(VkSubpassDescription, subpass_traits)
SUBPASS_TRAITS(VkSubpassDescription2, subpass2_traits)

static capture_object *object_with_traits(capture_device *device, const VkBaseInStructure *info)
{
    const VkRenderPassCreateInfo *first = (const void *)info;
    const VkRenderPassCreateInfo2 *second = (const void *)info;
    bool is_first = info->sType == VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO;
    if (!is_first && info->sType != VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO_2)
        return capture_new_object(device, 0);
    capture_object *object =
        capture_new_object(device, is_first ? first->subpassCount : second->subpassCount);
    for (uint32_t i = 0; object && i < object->trait_count; i++) {
        object->traits[i] = is_first ? subpass_traits(&first->pSubpasses[i])
                                     : subpass2_traits(&second->pSubpasses[i]);
    }
    return object;
}

static void remember(capture_device *device, capture_map map, uint64_t handle, const void *info)
{
    capture_object *object = object_with_traits(device, info);
    if (!object)
        return;
    capture_text text = {0};
    capture_encoder encoder = capture_encoder_for(device, &text);
    capture_encode(&encoder, NULL, info);
    if (!text.failed)
        object->json = strndup(text.bytes, text.size);
    if (!object->json)
        capture_folder_warn(device->folder, CAPTURE_INDEX, ENOMEM);
    free(text.bytes);
    capture_add_object(device, map, handle, object);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): some arguments are types. */
#define CREATE_HOOK(name, Info, Handle, map)                                                       \
    static VKAPI_ATTR VkResult VKAPI_CALL hook_##name(                                             \
        VkDevice device, const Info *info, const VkAllocationCallbacks *allocator, Handle *handle) \
    {                                                                                              \
        capture_device *capture = capture_device_of(device);                                       \
        VkResult result = capture->next.name(device, info, allocator, handle);                     \
        if (result == VK_SUCCESS)                                                                  \
            remember(capture, map, HANDLE_KEY(*handle), info);                                     \
        return result;                                                                             \
    }

#define DESTROY_HOOK(name, Handle, map)                                                            \
    static VKAPI_ATTR void VKAPI_CALL hook_##name(VkDevice device, Handle handle,                  \
                                                  const VkAllocationCallbacks *allocator)          \
    {                                                                                              \
        capture_device *capture = capture_device_of(device);                                       \
        handle_map_remove(&capture->maps[map], HANDLE_KEY(handle));                                \
        capture->next.name(device, handle, allocator);                                             \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

CREATE_HOOK(CreateDescriptorSetLayout, VkDescriptorSetLayoutCreateInfo, VkDescriptorSetLayout,
            MAP_SET_LAYOUTS)
CREATE_HOOK(CreatePipelineLayout, VkPipelineLayoutCreateInfo, VkPipelineLayout,
            MAP_PIPELINE_LAYOUTS)
CREATE_HOOK(CreateSampler, VkSamplerCreateInfo, VkSampler, MAP_SAMPLERS)
CREATE_HOOK(CreateSamplerYcbcrConversion, VkSamplerYcbcrConversionCreateInfo,
            VkSamplerYcbcrConversion, MAP_CONVERSIONS)
CREATE_HOOK(CreateSamplerYcbcrConversionKHR, VkSamplerYcbcrConversionCreateInfo,
            VkSamplerYcbcrConversion, MAP_CONVERSIONS)
CREATE_HOOK(CreateRenderPass, VkRenderPassCreateInfo, VkRenderPass, MAP_RENDER_PASSES)
CREATE_HOOK(CreateRenderPass2, VkRenderPassCreateInfo2, VkRenderPass, MAP_RENDER_PASSES)
CREATE_HOOK(CreateRenderPass2KHR, VkRenderPassCreateInfo2, VkRenderPass, MAP_RENDER_PASSES)
DESTROY_HOOK(DestroyDescriptorSetLayout, VkDescriptorSetLayout, MAP_SET_LAYOUTS)
DESTROY_HOOK(DestroyPipelineLayout, VkPipelineLayout, MAP_PIPELINE_LAYOUTS)
DESTROY_HOOK(DestroySampler, VkSampler, MAP_SAMPLERS)
DESTROY_HOOK(DestroySamplerYcbcrConversion, VkSamplerYcbcrConversion, MAP_CONVERSIONS)
DESTROY_HOOK(DestroySamplerYcbcrConversionKHR, VkSamplerYcbcrConversion, MAP_CONVERSIONS)
DESTROY_HOOK(DestroyRenderPass, VkRenderPass, MAP_RENDER_PASSES)
DESTROY_HOOK(DestroyPipeline, VkPipeline, MAP_PIPELINES)
#ifdef VK_EXT_shader_object
DESTROY_HOOK(DestroyShaderEXT, VkShaderEXT, MAP_SHADER_OBJECTS)
#endif

static void record_name(capture_device *device, VkObjectType type, uint64_t handle,
                        const char *name)
{
    capture_object *object = name && *name ? find_object(device, type, handle) : NULL;
    if (object && (object->pipeline || object->code.original)) {
        capture_text text = {0};
        capture_begin_record(&text, "name");
        capture_put_hash(&text, "pipeline", object->pipeline);
        capture_put_hash(&text, "shader", object->code.original);
        capture_put_string(&text, "name", name);
        capture_end_record(&text);
        capture_folder_append(device->folder, &text);
    }
    handle_value_release(object);
}

static VKAPI_ATTR VkResult VKAPI_CALL
hook_SetDebugUtilsObjectNameEXT(VkDevice device, const VkDebugUtilsObjectNameInfoEXT *info)
{
    /* The instance's hook also serves a device for whose capture memory ran out. */
    capture_device *capture = capture_device_of(device);
    if (!capture)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    record_name(capture, info->objectType, info->objectHandle, info->pObjectName);
    return capture->next.SetDebugUtilsObjectNameEXT(device, info);
}

static VKAPI_ATTR VkResult VKAPI_CALL
hook_DebugMarkerSetObjectNameEXT(VkDevice device, const VkDebugMarkerObjectNameInfoEXT *info)
{
    /* The two enumerations agree on modules and pipelines. */
    capture_device *capture = capture_device_of(device);
    record_name(capture, (VkObjectType)info->objectType, info->object, info->pObjectName);
    return capture->next.DebugMarkerSetObjectNameEXT(device, info);
}

PFN_vkVoidFunction capture_find_hook(const capture_device *device, const char *name)
{
    if (!device)
        return NULL;
#define MATCH(command)                                                                             \
    if (device->next.command && strcmp(name, "vk" #command) == 0)                                  \
        return (PFN_vkVoidFunction)hook_##command;
    CAPTURE_HOOKS(MATCH)
    return NULL;
}

PFN_vkVoidFunction capture_find_instance_hook(const capture_instance *instance, const char *name)
{
    bool sets_name =
        instance && instance->set_name && strcmp(name, "vkSetDebugUtilsObjectNameEXT") == 0;
    return sets_name ? (PFN_vkVoidFunction)hook_SetDebugUtilsObjectNameEXT : NULL;
}
