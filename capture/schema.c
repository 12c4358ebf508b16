/* Questions about the struct tables that the writer and the reader share. */
#include "capture/schema.h"

#include <string.h>

static uint32_t word_at(const void *parent, size_t offset)
{
    uint32_t word;
    memcpy(&word, (const char *)parent + offset, sizeof word);
    return word;
}

const capture_struct *capture_find_struct(uint32_t structure_type)
{
    for (size_t i = 0; i < capture_struct_count; i++) {
        if (capture_structs[i].typed && capture_structs[i].structure_type == structure_type)
            return &capture_structs[i];
    }
    return NULL;
}

bool capture_member_exists(const capture_member *member, const void *parent)
{
    return !member->selector || word_at(parent, member->selector - 1U) == member->selection;
}

uint32_t capture_member_length(const capture_member *member, const void *parent)
{
    switch (member->shape) {
    case CAPTURE_FIXED_ARRAY:
        return member->count;
    case CAPTURE_ARRAY:
        return word_at(parent, member->count);
    case CAPTURE_SAMPLE_MASK:
        return word_at(parent, member->count) == VK_SAMPLE_COUNT_64_BIT ? 2 : 1;
    default:
        return 1;
    }
}
