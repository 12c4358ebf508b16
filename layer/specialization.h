/* From Vulkan's specialization info to the optimizer's. */
#ifndef LAYER_SPECIALIZATION_H
#define LAYER_SPECIALIZATION_H

#include "layer/rewrite.h"

/* Keeps only the values whose SpecId the module has, in order of id, so that pipelines which differ
 * in other values share a result. `*problem` is NULL on success, and otherwise goes with the status
 * returned. Call specialization_free either way. */
whittle_status specialization_read(preamble module, const shader_use *use,
                                   whittle_specialization *specialization, const char **problem);
void specialization_free(whittle_specialization *specialization);

wide_hash specialization_hash(wide_hash hash, const whittle_specialization *specialization);

#endif
