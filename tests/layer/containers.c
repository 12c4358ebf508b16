/* The handle map against a plain array, and the bounds of the cache. */
#include "layer/cache.h"
#include "layer/handle_map.h"

#include <criterion/criterion.h>
#include <stdlib.h>

typedef struct numbered {
    handle_value shared;
    uint64_t handle;
} numbered;

static int live_values;

static void destroy_numbered(void *value)
{
    live_values--;
    free(value);
}

static bool add_numbered(handle_map *map, uint64_t handle)
{
    numbered *value = malloc(sizeof *value);
    handle_value_init(&value->shared, destroy_numbered);
    value->handle = handle;
    live_values++;
    return handle_map_add(map, handle, value);
}

Test(handle_map, agrees_with_an_array_of_counts)
{
    unsigned creations[300] = {0};
    unsigned seed = 1;
    bool agrees = true;
    handle_map map;
    handle_map_init(&map);
    for (int step = 0; step < 100000; step++) {
        size_t index = (size_t)rand_r(&seed) % 300;
        uint64_t handle = (index + 1) * 64;
        numbered *found = handle_map_find(&map, handle);
        if (rand_r(&seed) % 5 < 2) {
            agrees &= add_numbered(&map, handle);
            agrees &= (found != NULL) == (creations[index]++ > 0);
        } else {
            handle_map_remove(&map, handle);
            agrees &= (found != NULL) == (creations[index] > 0);
            creations[index] -= creations[index] > 0;
        }
        agrees &= !found || found->handle == handle;
        handle_value_release(found);
    }
    cr_assert(agrees);
    cr_assert_null(handle_map_find(&map, 0));
    handle_map_destroy(&map);
    cr_assert_eq(live_values, 0);
}

static bool has(result_cache *cache, uint64_t key)
{
    cached_result result = {0};
    bool found = cache_find(cache, (wide_hash){1, key}, &result);
    free(result.code);
    return found;
}

Test(cache, drops_what_was_used_least_recently)
{
    result_cache cache;
    cache_init(&cache);
    cached_result third = {WHITTLE_CHANGED, 1, calloc(1, CACHE_MAX_BYTES + 1), CACHE_MAX_BYTES / 3,
                           ""};
    for (uint64_t key = 0; key < 3; key++)
        cache_store(&cache, (wide_hash){1, key}, &third);
    cr_assert(has(&cache, 0));
    cache_store(&cache, (wide_hash){1, 3}, &third);
    cr_assert(has(&cache, 0) && !has(&cache, 1) && has(&cache, 2) && has(&cache, 3));

    third.size = CACHE_MAX_BYTES + 1;
    cache_store(&cache, (wide_hash){1, 4}, &third);
    cr_assert(has(&cache, 0) && !has(&cache, 4));
    free(third.code);
    cache_destroy(&cache);
}
