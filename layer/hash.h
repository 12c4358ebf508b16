/* xxHash, compiled into the layer so that it needs no library but libc. */
#ifndef LAYER_HASH_H
#define LAYER_HASH_H

#include "whittle.h"

/* A shader's identity: the XXH3-64 of the program's bytes. */
uint64_t hash_bytes(const void *bytes, size_t size);

/* Wide enough to stand for its input. */
typedef struct wide_hash {
    uint64_t low, high;
} wide_hash;

/* The hash of whatever made `hash`, followed by these bytes. Start from all zeros. */
wide_hash hash_extend(wide_hash hash, const void *bytes, size_t size);

#endif
