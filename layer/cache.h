/* What the passes made of recent shaders, by a hash of everything that decides it.
 *
 * It is bounded, and drops what was used least recently. The lock is held to look up and copy, and
 * never while passes run: two threads that miss on one key both do the work.
 */
#ifndef LAYER_CACHE_H
#define LAYER_CACHE_H

#include "layer/hash.h"
#include "layer/os.h"

#include <sys/queue.h>

enum {
    CACHE_MAX_ENTRIES = 4096,
    CACHE_MAX_BYTES = 32 << 20
};

typedef struct result_cache {
    os_mutex mutex;
    LIST_HEAD(cache_bucket, cache_entry) * buckets; /* allocated with the first entry */
    TAILQ_HEAD(, cache_entry) oldest_first;
    size_t entry_count, bytes;
} result_cache;

typedef struct cached_result {
    whittle_status status;
    uint64_t changed_by;
    void *code; /* NULL unless WHITTLE_CHANGED */
    size_t size;
    char message[WHITTLE_MESSAGE_SIZE];
} cached_result;

void cache_init(result_cache *cache);
void cache_destroy(result_cache *cache);

/* On a hit the caller frees `result->code`. */
bool cache_find(result_cache *cache, wide_hash key, cached_result *result);

/* Keeps a copy, if there is memory for one. */
void cache_store(result_cache *cache, wide_hash key, const cached_result *result);

#endif
