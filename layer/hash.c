/* The one copy of xxHash in the layer. */
#include "layer/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_bytes(const void *bytes, size_t size)
{
    return XXH3_64bits(bytes, size);
}

wide_hash hash_extend(wide_hash hash, const void *bytes, size_t size)
{
    XXH128_hash_t part = XXH3_128bits(bytes, size);
    const uint64_t both[] = {hash.low, hash.high, part.low64, part.high64};
    XXH128_hash_t whole = XXH3_128bits(both, sizeof both);
    return (wide_hash){whole.low64, whole.high64};
}
