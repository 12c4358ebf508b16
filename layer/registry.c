/* Claims and frees the slots of a registry. */
#include "layer/registry.h"

#include <stdlib.h>

registry_slot *registry_reserve(registry *slots, void *state)
{
    registry_slot *slot = slots;
    do {
        void *vacant = NULL;
        if (atomic_compare_exchange_strong(&slot->state, &vacant, state))
            return slot;
    } while ((slot = slot->next));

    slot = calloc(1, sizeof *slot);
    if (!slot)
        return NULL;
    slot->state = state;
    registry_slot *second = slots->next;
    do {
        slot->next = second;
    } while (!atomic_compare_exchange_weak(&slots->next, &second, slot));
    return slot;
}

void registry_publish(registry_slot *slot, const void *handle)
{
    slot->key = *(const void *const *)handle;
}

void registry_release(registry_slot *slot)
{
    slot->key = NULL;
    slot->state = NULL;
}
