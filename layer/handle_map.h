/* A map from non-dispatchable Vulkan handles to shared values, for any number of threads.
 *
 * A driver may give one handle to several equal objects, so an entry counts its creations. A value
 * counts its holders, so it outlives its entry for whoever has looked it up. The lock is held for
 * the look-up alone.
 */
#ifndef LAYER_HANDLE_MAP_H
#define LAYER_HANDLE_MAP_H

#include "layer/os.h"

#include <stdatomic.h>

/* Such a handle is a pointer on 64-bit targets and an integer on the others. */
#define HANDLE_KEY(handle) ((uint64_t)(handle))

/* The first member of whatever a map stores. */
typedef struct handle_value {
    atomic_uint holders;
    void (*destroy)(void *value); /* run by the last holder; often `free` */
} handle_value;

/* Makes the caller the only holder. */
void handle_value_init(handle_value *value, void (*destroy)(void *value));

/* Accepts NULL. */
void handle_value_release(void *value);

typedef struct handle_map {
    os_mutex mutex;
    struct handle_slot *slots;
    size_t count, capacity;
} handle_map;

void handle_map_init(handle_map *map);
void handle_map_destroy(handle_map *map);

/* Records a creation, and takes over the caller's hold on `value` unless memory ran out (false).
 * A handle that is already present keeps its first value. */
bool handle_map_add(handle_map *map, uint64_t handle, void *value);

/* The caller releases the result. NULL for an unknown or null handle. */
void *handle_map_find(handle_map *map, uint64_t handle);

/* Records a destruction; unknown and null handles are ignored. Call it before the driver is told,
 * since the driver may give the handle to another thread at once. */
void handle_map_remove(handle_map *map, uint64_t handle);

#endif
