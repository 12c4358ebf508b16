/* A driver that compiles nothing and keeps what it was given. Its handles are the addresses of
 * these structs, so a test reads them directly. It has the commands that lavapipe lacks, defers
 * for real, and is fast enough for a hundred thousand pipelines. */
#ifndef TESTS_LAYER_MOCK_DRIVER_H
#define TESTS_LAYER_MOCK_DRIVER_H

#include <stdatomic.h>
#include <stdbool.h>
#include <vulkan/vk_icd.h>

enum {
    MOCK_MAX_STAGES = 2,
    MOCK_GLOBAL_KEY = 0x5a /* every byte of it */
};

/* A VkShaderModule or a VkShaderEXT. */
typedef struct mock_code {
    const void *next; /* the chain of the stage that named it, or what follows chained code */
    const void *given;
    const VkAllocationCallbacks *allocator;
    unsigned creations;
    size_t size;
    uint32_t words[];
} mock_code;

/* A VkPipeline or a VkPipelineBinaryKHR. */
typedef struct mock_pipeline {
    const void *next;
    const VkAllocationCallbacks *allocator;
    uint32_t subgroup_size; /* if that struct leads a stage's chain */
    uint32_t stage_count;
    mock_code *stages[MOCK_MAX_STAGES]; /* NULL for a stage without code */
} mock_pipeline;

typedef struct mock_device {
    VK_LOADER_DATA loader;
    bool has_extensions;
    atomic_int live_modules;
    atomic_uint creation_calls;  /* of pipelines and shader objects */
    _Atomic(const void *) infos; /* as the last of those got them */
    atomic_ullong last_compiled; /* all that FAIL_ON_PIPELINE_COMPILE_REQUIRED can find */

    /* For the test to set. */
    bool shares_handles;  /* a module equal to the last one gets its handle */
    size_t accepted_size; /* if not 0, modules of other sizes are refused */
    bool ignores_stages;
    bool declines_to_defer;
    mock_code *last_module;
} mock_device;

/* NULL for a command that the device lacks. */
PFN_vkVoidFunction mock_device_command(const mock_device *device, const char *name);

typedef struct mock_command {
    const char *name;
    PFN_vkVoidFunction function;
} mock_command;

#define MOCK_COMMAND(name, function)                                                               \
    {                                                                                              \
        "vk" #name, (PFN_vkVoidFunction)(function)                                                 \
    }

PFN_vkVoidFunction mock_find_command(const mock_command *commands, const char *name);

#endif
