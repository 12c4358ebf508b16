/* The setting `replace`: a file that stands in for a shader. */
#ifndef LAYER_REPLACE_H
#define LAYER_REPLACE_H

#include "layer/dispatch.h"

/* The contents of HASH.spv, for the caller to free. NULL if there is no such file, or, with a
 * warning, if it cannot be used. */
void *replacement_load(const layer_instance *instance, uint64_t hash, size_t *size);

#endif
