/* Capture: what the routes report, so that a folder holds every shader and pipeline of a program.
 *
 * Every function is thread-safe, and does nothing when its first argument is NULL, which is how
 * capture is off. None can fail: trouble costs one warning. docs/capture.md gives the format.
 */
#ifndef LAYER_CAPTURE_H
#define LAYER_CAPTURE_H

#include "whittle.h"

#include <vulkan/vulkan_core.h>

typedef struct capture_instance capture_instance;
typedef struct capture_device capture_device;
typedef struct capture_call capture_call;

/* The hashes of a shader as the program gave it, and as it went down. */
typedef struct capture_code {
    uint64_t original; /* 0: not known */
    uint64_t variant;  /* 0: the original went down */
} capture_code;

typedef struct capture_setup {
    const char *folder; /* NULL or empty: capture is off */
    const whittle_passes *passes;
    void (*warn)(void *user, const char *message);
    void *user;
} capture_setup;

/* What became of one shader. */
typedef struct capture_rewrite {
    uint64_t original;
    const void *code; /* what goes down in the original's place; NULL if nothing does */
    size_t size;
    whittle_status status;
    const char *message; /* why the passes failed or did not run; may be NULL */
    uint64_t changed_by; /* as in whittle_result */
    bool replaced;
    bool fuzzed;
    uint64_t nanoseconds;
} capture_rewrite;

/* Both follow a successful call down. `next` is the next layer's. NULL means no capture. */
capture_instance *capture_begin_instance(const capture_setup *setup,
                                         const VkInstanceCreateInfo *info, VkInstance instance,
                                         PFN_vkGetInstanceProcAddr next);
capture_device *capture_begin_device(capture_instance *instance, VkPhysicalDevice physical_device,
                                     const VkDeviceCreateInfo *info, VkDevice device,
                                     PFN_vkGetDeviceProcAddr next);
void capture_end_device(capture_device *device);
void capture_end_instance(capture_instance *instance);

/* Defined by the dispatch code, for the entry points that capture intercepts. */
capture_device *capture_device_of(VkDevice device);

/* The hook for a device command that only capture intercepts; NULL for any other name, and for a
 * command that the next layer lacks. The loader asks the instance for the one that sets names. */
PFN_vkVoidFunction capture_find_hook(const capture_device *device, const char *name);
PFN_vkVoidFunction capture_find_instance_hook(const capture_instance *instance, const char *name);

/* Stores the program's bytes, before anything parses them. `hash` is their XXH3-64. */
void capture_shader(capture_device *device, uint64_t hash, const void *code, size_t size);

/* Stores the variant, if there is one, and records how it came about. */
capture_code capture_rewritten(capture_device *device, const capture_rewrite *rewrite);

/* Stores HASH.VARIANT.`extension` beside a variant, such as the log that made it. */
void capture_side_file(capture_device *device, capture_code code, const char *extension,
                       const void *bytes, size_t size);

/* For the program's own modules: after creation, and before the call down that destroys one. */
void capture_module_created(capture_device *device, VkShaderModule module, capture_code code);
void capture_module_destroyed(capture_device *device, VkShaderModule module);

/* The code of a stage of the `element`th create info; a compute pipeline or shader object has
 * stage 0 alone. All zeros stands for whatever the stage's module was created with. */
typedef capture_code capture_code_of(void *user, uint32_t element, uint32_t stage);

/* Records the program's own `count` create infos, `stride` bytes apart, right before the call down.
 * They are pipelines of any kind or shader objects. `code_of` may be NULL. */
capture_call *capture_begin_call(capture_device *device, const void *infos, size_t stride,
                                 uint32_t count, capture_code_of *code_of, void *user);

/* Records the end and frees `call`. `handles` is the program's array of VkPipeline or VkShaderEXT.
 * A deferred call ends when its operation is seen to be complete. Pass NULL where the array may be
 * gone by then. */
void capture_end_call(capture_call *call, VkResult result, const void *handles);

#endif
