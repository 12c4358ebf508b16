/* Runs shaders on lavapipe through the real loader, with or without Whittle's layer.
 *
 * The environment says where the driver and the layers are; the tests' CMake sets it. A driver that
 * cannot be set up ends the process with a message, since no test can go on without it.
 */
#ifndef TESTS_SUPPORT_DRIVER_H
#define TESTS_SUPPORT_DRIVER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <vulkan/vulkan.h>

enum {
    DRIVER_BUFFER_WORDS = 1024,
    DRIVER_IMAGE_SIDE = 16 /* of RGBA32_UINT pixels, which fill a driver_buffer */
};

typedef struct driver_options {
    bool layer;
    const char *passes;          /* NULL for the layer's default */
    const char *const *settings; /* pairs such as "VK_WHITTLE_VERIFY", "1", then NULL */
    bool validation;             /* the Khronos layer, below ours */
    bool ray_tracing;            /* enable its pipelines, if the driver has them */
} driver_options;

/* How a shader reaches the driver. */
typedef enum driver_route {
    DRIVER_MODULE,
    DRIVER_INLINE,
    DRIVER_SHADER_OBJECT,
    DRIVER_ROUTE_COUNT
} driver_route;

/* The device has every core feature that it offers, except robust access. */
typedef struct driver {
    VkInstance instance;
    VkPhysicalDevice physical_device;
    VkDevice device;
    VkQueue queue;
    VkDescriptorSetLayout set_layout; /* 0: a storage buffer, 1: a combined image sampler */
    VkPipelineLayout pipeline_layout;
    bool has_route[DRIVER_ROUTE_COUNT];
    unsigned validation_messages; /* errors and warnings so far; each is also printed */

    VkDebugUtilsMessengerEXT messenger;
    VkCommandPool command_pool;
    VkCommandBuffer commands;
    VkDescriptorPool descriptor_pool;
    VkDescriptorSet set;
    VkBuffer buffer;
    VkDeviceMemory memory;
    uint32_t *mapped;
    struct driver_canvas *canvas;
    char log_path[32];
    long log_read;
} driver;

typedef struct driver_shader {
    const uint32_t *words;
    size_t word_count;
    const char *entry_point;                    /* NULL for "main" */
    const VkSpecializationInfo *specialization; /* may be NULL */
    driver_route route;
    bool in_library; /* a fragment shader's pipeline is linked from libraries */
} driver_shader;

typedef struct driver_buffer {
    uint32_t words[DRIVER_BUFFER_WORDS];
} driver_buffer;

/* NULL `options` give the bare driver. The layer logs at `info` unless the settings say otherwise.
 * It edits the environment meanwhile, so open drivers from one thread. */
driver *driver_open(const driver_options *options);
void driver_close(driver *gpu);

/* What the layer has logged since the last call, to be freed. Empty without the layer. */
char *driver_take_log(driver *gpu);

/* By the module or the inline route. The caller destroys the pipeline. */
VkResult driver_create_compute(driver *gpu, const driver_shader *shader, VkPipeline *pipeline);

/* Runs one workgroup on a storage buffer (set 0, binding 0) that starts as words[i] = i. */
VkResult driver_run_compute(driver *gpu, const driver_shader *shader, driver_buffer *result);

/* Covers an image, cleared to 0, with a fragment shader that writes a uvec4 at location 0. It may
 * read the same buffer, and at binding 1 a 2D texture of whole floats below 256, whose mip levels
 * differ. By the module or the inline route. */
VkResult driver_run_fragment(driver *gpu, const driver_shader *shader, driver_buffer *pixels);

/* The index of the first word that differs, or -1. */
int driver_first_difference(const driver_buffer *a, const driver_buffer *b);

#endif
