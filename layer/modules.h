/* The code of the program's modules, kept while pipelines may yet specialize it. */
#ifndef LAYER_MODULES_H
#define LAYER_MODULES_H

#include "layer/handle_map.h"

/* A value of layer_device.modules. */
typedef struct remembered_module {
    handle_value shared;
    size_t size;
    uint32_t code[];
} remembered_module;

#endif
