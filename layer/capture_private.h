/* What the files of capture share with each other. */
#ifndef LAYER_CAPTURE_PRIVATE_H
#define LAYER_CAPTURE_PRIVATE_H

#include "capture/encode.h"
#include "layer/capture.h"
#include "layer/capture_folder.h"
#include "layer/handle_map.h"

/* The commands that capture alone intercepts. The loader gives each spelling its own slot. */
#ifdef VK_EXT_shader_object
#define CAPTURE_SHADER_OBJECT_HOOKS(X) X(DestroyShaderEXT)
#else
#define CAPTURE_SHADER_OBJECT_HOOKS(X)
#endif
#define CAPTURE_HOOKS(X)                                                                           \
    X(CreateDescriptorSetLayout)                                                                   \
    X(DestroyDescriptorSetLayout)                                                                  \
    X(CreatePipelineLayout)                                                                        \
    X(DestroyPipelineLayout)                                                                       \
    X(CreateSampler)                                                                               \
    X(DestroySampler)                                                                              \
    X(CreateSamplerYcbcrConversion)                                                                \
    X(CreateSamplerYcbcrConversionKHR)                                                             \
    X(DestroySamplerYcbcrConversion)                                                               \
    X(DestroySamplerYcbcrConversionKHR)                                                            \
    X(CreateRenderPass)                                                                            \
    X(CreateRenderPass2)                                                                           \
    X(CreateRenderPass2KHR)                                                                        \
    X(DestroyRenderPass)                                                                           \
    X(DestroyPipeline)                                                                             \
    X(SetDebugUtilsObjectNameEXT)                                                                  \
    X(DebugMarkerSetObjectNameEXT)                                                                 \
    CAPTURE_SHADER_OBJECT_HOOKS(X)

/* Handles of different types may be equal, so each type has its own map. */
typedef enum capture_map {
    MAP_MODULES,
    MAP_SHADER_OBJECTS,
    MAP_PIPELINES,
    MAP_PIPELINE_LAYOUTS,
    MAP_SET_LAYOUTS,
    MAP_SAMPLERS,
    MAP_CONVERSIONS,
    MAP_RENDER_PASSES,
    MAP_COUNT
} capture_map;

/* What decides whether other state is ignored. */
enum {
    TRAIT_DISCARDS = 1, /* a library that never rasterizes */
    TRAIT_MESH = 2,     /* a library with a mesh shader */
    TRAIT_COLOR = 4,    /* a subpass that uses a colour attachment */
    TRAIT_DEPTH = 8     /* a subpass that uses a depth or stencil attachment */
};

/* What is remembered of a live object. It never changes once it is in a map. */
typedef struct capture_object {
    handle_value value;
    capture_code code; /* of a module or shader object */
    uint64_t pipeline; /* the id of a pipeline */
    char *json;        /* the create info of any other object, with its own objects inside it */
    uint32_t trait_count;
    uint8_t traits[]; /* one for a pipeline, and one for each subpass of a render pass */
} capture_object;

struct capture_instance {
    capture_folder folder;
    capture_text description; /* the members that it adds to a device's record */
    PFN_vkGetPhysicalDeviceProperties get_properties;
    PFN_vkGetPhysicalDeviceProperties2 get_properties2; /* NULL unless the program may call it */
    PFN_vkSetDebugUtilsObjectNameEXT set_name;
};

struct capture_device {
    capture_folder *folder;
    uint64_t id;                    /* random, so that processes need not agree on ids */
    _Atomic uint64_t last_pipeline; /* counts on from `id` */
    handle_map maps[MAP_COUNT];
#define CAPTURE_NEXT_MEMBER(name) PFN_vk##name name;
    struct {
        CAPTURE_HOOKS(CAPTURE_NEXT_MEMBER)
    } next;
};

/* NULL, after a warning, if memory ran out. */
capture_object *capture_new_object(capture_device *device, uint32_t trait_count);

/* Takes over `object`, which may be NULL. */
void capture_add_object(capture_device *device, capture_map map, uint64_t handle,
                        capture_object *object);

/* An encoder that writes the device's objects in place of their handles. */
capture_encoder capture_encoder_for(capture_device *device, capture_text *text);

/* The capture_guard bits of the state that Vulkan lets the driver read, and the traits that the
 * pipeline passes on as a library. */
uint32_t capture_used_state(capture_device *device, const VkGraphicsPipelineCreateInfo *info,
                            uint8_t *traits);

#endif
