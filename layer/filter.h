/* A set of shaders, as the settings `only` and `skip` name it. */
#ifndef LAYER_FILTER_H
#define LAYER_FILTER_H

#include "layer/stages.h"

typedef struct hash_range {
    uint64_t first, last;
} hash_range;

/* The union of its members. All zeros is the empty set. */
typedef struct shader_filter {
    bool everything;
    VkShaderStageFlags stages;
    hash_range *ranges;
    size_t range_count;
} shader_filter;

/* Reads a list such as "3f00..7fff, a1b2, fragment". On failure `filter` is left alone. */
bool filter_parse(const char *list, shader_filter *filter, text_buffer *problem);
void filter_free(shader_filter *filter);

bool filter_is_empty(const shader_filter *filter);
bool filter_matches(const shader_filter *filter, uint64_t hash, VkShaderStageFlags stages);

#endif
