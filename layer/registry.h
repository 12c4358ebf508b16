/* From a dispatchable handle to the layer's state for its instance or device.
 *
 * The key is the loader's pointer inside the handle, which a physical device shares with its
 * instance. Nothing here takes a lock, so threads never contend and `fork` inherits none.
 */
#ifndef LAYER_REGISTRY_H
#define LAYER_REGISTRY_H

#include <stdatomic.h>
#include <stddef.h>

/* Slots are reused and never freed, so a reader can always follow `next`. */
typedef struct registry_slot {
    _Atomic(const void *) key;
    _Atomic(void *) state; /* NULL while the slot is free */
    _Atomic(struct registry_slot *) next;
} registry_slot;

/* A registry is its first slot. */
typedef registry_slot registry;

/* Takes a slot before the call down, so that nothing can fail after it. NULL if memory ran out. */
registry_slot *registry_reserve(registry *slots, void *state);
void registry_publish(registry_slot *slot, const void *handle);
void registry_release(registry_slot *slot);

static inline void *registry_find(registry *slots, const void *handle)
{
    const void *key = *(const void *const *)handle;
    for (registry_slot *slot = slots; slot; slot = slot->next) {
        if (slot->key == key)
            return slot->state;
    }
    return NULL;
}

#endif
