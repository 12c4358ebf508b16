/* The `fuzz` setting: the code that the passes left becomes an equivalent variant. */
#ifndef LAYER_VARIANT_H
#define LAYER_VARIANT_H

#include "layer/rewrite.h"
#include "passes/fuzz/fuzz.h"

typedef struct layer_variant {
    fuzz_variant made;
    const void *input; /* lives as long as the rewrite */
    size_t input_size;
} layer_variant;

/* Sets the rewrite's code and `variant`; or leaves it alone, and logs why if that is a failure. */
void variant_make(layer_instance *instance, layer_rewrite *rewrite);

/* Stores the log beside the captured variant, and what it applies to if that is not the original.
 */
void variant_capture(capture_device *capture, const layer_rewrite *rewrite);

void variant_free(layer_variant *variant);

#endif
