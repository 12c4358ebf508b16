/* A copy of one call's pipeline create infos, with rewritten stages.
 *
 * Chained code stays chained: the structs up to it are copied, and those after it are shared. A
 * specialized module, or code behind a struct that cannot be copied, becomes a temporary module,
 * which overrides the chain. That is the second choice for chained code, because the validation
 * layer 1.4.341 crashes on a ray-tracing stage that has both.
 */
#ifndef LAYER_BATCH_H
#define LAYER_BATCH_H

#include "layer/rewrite.h"

/* Freed, with its temporary modules, by handle_value_release. */
typedef struct pipeline_batch {
    handle_value shared;
    layer_device *device;
    void *infos;
    VkPipelineShaderStageCreateInfo *stages; /* of all the infos, one after another */
    struct batch_stage {
        layer_rewrite rewrite;
        void *chain;
        VkShaderModule temporary;
    } * outcomes;        /* beside `stages` */
    size_t *first_stage; /* of each info, and then the end */
    size_t stage_count;
    _Atomic(capture_call *) deferred_call; /* until its end is recorded */
} pipeline_batch;

/* The size of a pipeline create info of this type, or 0 if the layer leaves that type alone. */
size_t batch_info_size(VkStructureType type);

/* NULL if the program's own infos are to go down. `always` makes a batch even when no stage can
 * change. */
pipeline_batch *batch_rewrite(layer_device *device, shader_route route, const void *infos,
                              size_t info_size, uint32_t count, bool always);

/* What goes down. */
static inline const void *batch_infos(const pipeline_batch *batch, const void *originals)
{
    return batch ? batch->infos : originals;
}

/* Records the call in the capture, if there is one. `batch` may be NULL. */
capture_call *batch_capture(layer_device *device, pipeline_batch *batch, const void *originals,
                            size_t info_size, uint32_t count);

#endif
