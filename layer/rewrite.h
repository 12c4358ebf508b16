/* The one way from a shader of the program's to the code that goes down in its place. */
#ifndef LAYER_REWRITE_H
#define LAYER_REWRITE_H

#include "layer/dispatch.h"

typedef enum shader_route {
    ROUTE_MODULE,
    ROUTE_STAGE, /* code chained into a pipeline's stage, or a module specialized for one */
    ROUTE_OBJECT,
    ROUTE_QUERY /* nothing is created, but the answer must agree with creation */
} shader_route;

/* What a pipeline stage or shader object makes of its code. */
typedef struct shader_use {
    VkShaderStageFlagBits stage;
    const char *entry_point;
    const VkSpecializationInfo *values;
} shader_use;

typedef struct layer_shader {
    shader_route route;
    const void *code;
    size_t size;
    const shader_use *use; /* NULL unless it is to be specialized */
} layer_shader;

typedef struct layer_rewrite {
    const void *code; /* what goes down: the shader's own pointer, unless `changed` */
    size_t size;
    bool changed, replaced, filtered_out, cached;
    bool was_verified; /* for another pipeline of the same code */
    const layer_instance *instance;
    uint64_t hash;             /* this and the next three are set under NEEDS_HASHES only */
    VkShaderStageFlags stages; /* the use's, else those of all entry points */
    uint64_t nanoseconds, pass_start;
    capture_code captured;
    struct layer_variant *variant; /* owns `code`, if it is fuzzed */
    void *buffer;                  /* owns `code` unless one of its neighbours does */
    whittle_result result;
} layer_rewrite;

/* Never fails: on any trouble the rewrite holds the program's own code, and the log says why. */
void rewrite_shader(layer_device *device, const layer_shader *shader, layer_rewrite *rewrite);

/* The driver would not make a module of the result, so the program's own code goes down after all.
 */
void rewrite_refused(layer_device *device, layer_rewrite *rewrite);

void rewrite_release(layer_rewrite *rewrite);

/* Whether the passes gave up, as opposed to finding nothing to do. */
static inline bool rewrite_failed(const layer_rewrite *rewrite)
{
    return rewrite->result.status != WHITTLE_CHANGED && rewrite->result.status != WHITTLE_UNCHANGED;
}

#endif
