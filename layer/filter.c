/* Parses and matches lists of hash prefixes, hash ranges and stages. */
#include "layer/filter.h"

#include <stdlib.h>
#include <string.h>

static const char separators[] = ",:; \t";

/* A prefix stands for every hash that starts with it. */
static bool parse_prefix(text_span text, hash_range *range)
{
    char digits[17] = "";
    text_skip_prefix(&text, "0x");
    if (text.length == 0 || text.length >= sizeof digits)
        return false;
    memcpy(digits, text.start, text.length);
    if (strspn(digits, "0123456789abcdefABCDEF") != text.length)
        return false;

    unsigned open_bits = 64 - 4 * (unsigned)text.length;
    range->first = strtoull(digits, NULL, 16) << open_bits;
    range->last = range->first | ((UINT64_C(1) << open_bits) - 1);
    return true;
}

static bool parse_range(text_span text, hash_range *range)
{
    const char *dots = memmem(text.start, text.length, "..", 2);
    if (!dots)
        return parse_prefix(text, range);

    size_t before = (size_t)(dots - text.start);
    hash_range end;
    if (!parse_prefix((text_span){text.start, before}, range) ||
        !parse_prefix((text_span){dots + 2, text.length - before - 2}, &end))
        return false;
    range->last = end.last;
    return range->first <= range->last;
}

static bool add_item(shader_filter *filter, text_span item)
{
    if (item.length == 0 || text_is(item, "none"))
        return true;
    if (text_is(item, "all"))
        filter->everything = true;
    else if (stage_named(item))
        filter->stages |= stage_named(item);
    else if (parse_range(item, &filter->ranges[filter->range_count]))
        filter->range_count++;
    else
        return false;
    return true;
}

bool filter_parse(const char *list, shader_filter *filter, text_buffer *problem)
{
    size_t item_count = 1;
    for (text_span rest = text_of(list); rest.length > 0; text_split(&rest, separators))
        item_count++;
    shader_filter parsed = {.ranges = calloc(item_count, sizeof(hash_range))};
    if (!parsed.ranges) {
        text_append(problem, "out of memory");
        return false;
    }

    for (text_span rest = text_of(list); rest.length > 0;) {
        text_span item = text_trim(text_split(&rest, separators));
        if (!add_item(&parsed, item)) {
            text_append(problem,
                        "'%.*s' is not a hash prefix, a rising range such as 3f00..7fff, "
                        "or one of: all, none, ",
                        TEXT_ARGUMENTS(item));
            stages_print(problem, VK_SHADER_STAGE_ALL, ", ");
            filter_free(&parsed);
            return false;
        }
    }
    filter_free(filter);
    *filter = parsed;
    return true;
}

void filter_free(shader_filter *filter)
{
    free(filter->ranges);
}

bool filter_is_empty(const shader_filter *filter)
{
    return !filter->everything && !filter->stages && filter->range_count == 0;
}

bool filter_matches(const shader_filter *filter, uint64_t hash, VkShaderStageFlags stages)
{
    for (size_t i = 0; i < filter->range_count; i++) {
        if (hash >= filter->ranges[i].first && hash <= filter->ranges[i].last)
            return true;
    }
    return filter->everything || (filter->stages & stages);
}
