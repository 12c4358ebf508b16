/* One recorded pipeline, built in this process. For child processes only. */
#ifndef CLI_CAPTURE_BUILD_H
#define CLI_CAPTURE_BUILD_H

#include "cli/capture/decode.h"
#include "cli/capture/device.h"

typedef struct replay_object {
    VkObjectType type;
    uint64_t handle;
    const void *info; /* its create info */
    struct replay_object *previous;
} replay_object;

typedef struct replay_build {
    capture_decoder decoder; /* first, since its callback finds the build from it */
    const replay_device *device;
    const capture_index *index;
    const replay_code *code;
    size_t pipeline;       /* the one being built, which may be a library */
    replay_object *newest; /* all that was made: once built, the pipeline or last shader object */
    json_t *known;         /* the handles of what was made, by its JSON */
    json_t *records;
    replay_verdict verdict;
} replay_build;

/* Fills in `build`, with its verdict. Call replay_release afterwards in any case. */
void replay_build_pipeline(replay_build *build, const replay_device *device,
                           const capture_index *index, size_t pipeline, const replay_code *code);
void replay_release(replay_build *build);

/* The first step of replay_build_pipeline, for a caller that makes its own objects. */
void replay_begin_build(replay_build *build, const replay_device *device,
                        const capture_index *index, const replay_code *code);

/* A recorded compute stage, in a pipeline with this layout. Null after a fault. */
VkPipeline replay_make_compute(replay_build *build, size_t pipeline, VkPipelineLayout layout);

/* For pipelines.c. These two end the build with a fault, the second unless it gets VK_SUCCESS. */
void replay_lack(replay_build *build, const char *what);
bool replay_check(replay_build *build, VkResult result);

/* NULL, after replay_lack, if the device does not have the command. */
PFN_vkVoidFunction replay_command(replay_build *build, const char *name);

/* Notes an object for release, unless the handle is null. Returns the handle. */
uint64_t replay_keep(replay_build *build, VkObjectType type, uint64_t handle, const void *info);

/* Builds a pipeline, or shader objects, as part of `build`. Returns the last handle, or 0. */
uint64_t replay_make_pipeline(replay_build *build, size_t pipeline);

#endif
