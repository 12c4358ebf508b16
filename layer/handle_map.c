/* Open addressing with linear probing. Removal closes the gap, so a table that sees endless
 * creation and destruction neither grows nor slows. */
#include "layer/handle_map.h"

#include <stdlib.h>

typedef struct handle_slot {
    uint64_t handle; /* 0 when free */
    handle_value *value;
    size_t creations;
} handle_slot;

void handle_value_init(handle_value *value, void (*destroy)(void *value))
{
    atomic_init(&value->holders, 1);
    value->destroy = destroy;
}

void handle_value_release(void *value)
{
    handle_value *header = value;
    if (header && atomic_fetch_sub(&header->holders, 1) == 1)
        header->destroy(value);
}

void handle_map_init(handle_map *map)
{
    *map = (handle_map){0};
    os_mutex_init(&map->mutex);
}

void handle_map_destroy(handle_map *map)
{
    for (size_t i = 0; i < map->capacity; i++)
        handle_value_release(map->slots[i].value);
    free(map->slots);
    os_mutex_destroy(&map->mutex);
}

static size_t home_of(const handle_map *map, uint64_t handle)
{
    /* Handles are aligned pointers or counters; multiplying spreads both. */
    return (size_t)((handle * UINT64_C(0x9e3779b97f4a7c15)) >> 32) & (map->capacity - 1);
}

/* The handle's slot, or the free one where it belongs. */
static handle_slot *probe(const handle_map *map, uint64_t handle)
{
    size_t i = home_of(map, handle);
    while (map->slots[i].handle && map->slots[i].handle != handle)
        i = (i + 1) & (map->capacity - 1);
    return &map->slots[i];
}

static bool make_room(handle_map *map)
{
    if (map->count < map->capacity / 2)
        return true;
    size_t old_capacity = map->capacity;
    size_t capacity = old_capacity ? old_capacity * 2 : 16;
    handle_slot *old_slots = map->slots;
    handle_slot *slots = calloc(capacity, sizeof *slots);
    if (!slots)
        return false;

    map->slots = slots;
    map->capacity = capacity;
    for (size_t i = 0; i < old_capacity; i++) {
        if (old_slots[i].handle)
            *probe(map, old_slots[i].handle) = old_slots[i];
    }
    free(old_slots);
    return true;
}

static void vacate(handle_map *map, handle_slot *slot)
{
    size_t mask = map->capacity - 1;
    size_t gap = (size_t)(slot - map->slots);
    for (size_t i = (gap + 1) & mask; map->slots[i].handle; i = (i + 1) & mask) {
        size_t displacement = (i - home_of(map, map->slots[i].handle)) & mask;
        if (displacement >= ((i - gap) & mask)) {
            map->slots[gap] = map->slots[i];
            gap = i;
        }
    }
    map->slots[gap] = (handle_slot){0};
    map->count--;
}

bool handle_map_add(handle_map *map, uint64_t handle, void *value)
{
    void *surplus = NULL;
    os_lock(&map->mutex);
    bool added = handle && make_room(map);
    if (added) {
        handle_slot *slot = probe(map, handle);
        if (slot->handle) {
            slot->creations++;
            surplus = value;
        } else {
            *slot = (handle_slot){handle, value, 1};
            map->count++;
        }
    }
    os_unlock(&map->mutex);
    handle_value_release(surplus);
    return added;
}

void *handle_map_find(handle_map *map, uint64_t handle)
{
    os_lock(&map->mutex);
    handle_value *value = map->count ? probe(map, handle)->value : NULL;
    if (value)
        atomic_fetch_add(&value->holders, 1);
    os_unlock(&map->mutex);
    return value;
}

void handle_map_remove(handle_map *map, uint64_t handle)
{
    handle_value *value = NULL;
    os_lock(&map->mutex);
    handle_slot *slot = map->count ? probe(map, handle) : NULL;
    if (slot && slot->handle && --slot->creations == 0) {
        value = slot->value;
        vacate(map, slot);
    }
    os_unlock(&map->mutex);
    handle_value_release(value);
}
