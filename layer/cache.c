/* A chained hash table whose entries also form a queue in order of use. */
#include "layer/cache.h"

#include <stdlib.h>
#include <string.h>

typedef struct cache_entry {
    LIST_ENTRY(cache_entry) in_bucket;
    TAILQ_ENTRY(cache_entry) in_queue;
    wide_hash key;
    cached_result result;
    char code[];
} cache_entry;

void cache_init(result_cache *cache)
{
    *cache = (result_cache){0};
    os_mutex_init(&cache->mutex);
    TAILQ_INIT(&cache->oldest_first);
}

/* Returns the next oldest entry. */
static cache_entry *evict(result_cache *cache, cache_entry *entry)
{
    cache_entry *next = TAILQ_NEXT(entry, in_queue);
    LIST_REMOVE(entry, in_bucket);
    TAILQ_REMOVE(&cache->oldest_first, entry, in_queue);
    cache->entry_count--;
    cache->bytes -= entry->result.size;
    free(entry);
    return next;
}

void cache_destroy(result_cache *cache)
{
    for (cache_entry *entry = TAILQ_FIRST(&cache->oldest_first); entry;)
        entry = evict(cache, entry);
    free(cache->buckets);
    os_mutex_destroy(&cache->mutex);
}

static struct cache_bucket *bucket_of(const result_cache *cache, wide_hash key)
{
    return &cache->buckets[key.low % CACHE_MAX_ENTRIES];
}

static cache_entry *entry_of(const result_cache *cache, wide_hash key)
{
    cache_entry *entry = cache->buckets ? LIST_FIRST(bucket_of(cache, key)) : NULL;
    while (entry && (entry->key.low != key.low || entry->key.high != key.high))
        entry = LIST_NEXT(entry, in_bucket);
    return entry;
}

static bool copy_out(const cache_entry *entry, cached_result *result)
{
    *result = entry->result;
    result->code = result->size ? malloc(result->size) : NULL;
    if (result->code)
        memcpy(result->code, entry->code, result->size);
    return result->code || result->size == 0;
}

bool cache_find(result_cache *cache, wide_hash key, cached_result *result)
{
    os_lock(&cache->mutex);
    cache_entry *entry = entry_of(cache, key);
    bool found = entry && copy_out(entry, result);
    if (found) {
        TAILQ_REMOVE(&cache->oldest_first, entry, in_queue);
        TAILQ_INSERT_TAIL(&cache->oldest_first, entry, in_queue);
    }
    os_unlock(&cache->mutex);
    return found;
}

static bool insert(result_cache *cache, cache_entry *entry)
{
    if (!cache->buckets)
        cache->buckets = calloc(CACHE_MAX_ENTRIES, sizeof *cache->buckets);
    if (!cache->buckets || entry_of(cache, entry->key))
        return false;

    cache->entry_count++;
    cache->bytes += entry->result.size;
    cache_entry *oldest = TAILQ_FIRST(&cache->oldest_first);
    while (oldest && (cache->entry_count > CACHE_MAX_ENTRIES || cache->bytes > CACHE_MAX_BYTES))
        oldest = evict(cache, oldest);
    LIST_INSERT_HEAD(bucket_of(cache, entry->key), entry, in_bucket);
    TAILQ_INSERT_TAIL(&cache->oldest_first, entry, in_queue);
    return true;
}

void cache_store(result_cache *cache, wide_hash key, const cached_result *result)
{
    cache_entry *entry =
        result->size <= CACHE_MAX_BYTES ? malloc(sizeof *entry + result->size) : NULL;
    if (!entry)
        return;
    entry->key = key;
    entry->result = *result;
    if (result->size)
        memcpy(entry->code, result->code, result->size);

    os_lock(&cache->mutex);
    bool inserted = insert(cache, entry);
    os_unlock(&cache->mutex);
    if (!inserted)
        free(entry);
}
