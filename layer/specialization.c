/* Reads a pipeline's specialization values. Where drivers could disagree about what an invalid
 * entry means, the shader is left to the driver. */
#include "layer/specialization.h"

#include "layer/structs.h"

#include <spirv/unified1/spirv.h>
#include <stdlib.h>
#include <string.h>

static const uint32_t *next_spec_id(preamble *rest)
{
    const uint32_t *decoration;
    while ((decoration = preamble_find(rest, SpvOpDecorate, 4))) {
        if (decoration[2] == SpvDecorationSpecId)
            return &decoration[3];
    }
    return NULL;
}

/* Both a bare id and a whittle_spec_value start with the id. */
static int compare_ids(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

/* The module's SpecIds in order, for the caller to free. */
static uint32_t *sorted_spec_ids(preamble module, size_t *count)
{
    *count = 0;
    for (preamble rest = module; next_spec_id(&rest);)
        ++*count;
    uint32_t *ids = calloc(*count + 1, sizeof *ids);
    if (!ids)
        return NULL;
    for (size_t i = 0; i < *count; i++)
        ids[i] = *next_spec_id(&module);
    qsort(ids, *count, sizeof *ids, compare_ids);
    return ids;
}

/* Returns the problem, if there is one. */
static const char *read_values(const VkSpecializationInfo *info, const uint32_t *ids,
                               size_t id_count, whittle_spec_value *values, size_t *count)
{
    for (uint32_t i = 0; i < info->mapEntryCount; i++) {
        const VkSpecializationMapEntry *entry = &info->pMapEntries[i];
        if (!bsearch(&entry->constantID, ids, id_count, sizeof *ids, compare_ids))
            continue;
        values[*count].id = entry->constantID;
        if (!specialization_entry_bits(info, entry, &values[(*count)++].bits))
            return "a specialization entry has no scalar's size, or lies outside its data";
    }

    qsort(values, *count, sizeof *values, compare_ids);
    for (size_t i = 1; i < *count; i++) {
        if (values[i].id == values[i - 1].id && values[i].bits != values[i - 1].bits)
            return "a specialization constant is given two values";
    }
    return NULL;
}

whittle_status specialization_read(preamble module, const shader_use *use,
                                   whittle_specialization *specialization, const char **problem)
{
    *specialization = (whittle_specialization){.entry_point = use->entry_point};
    *problem = NULL;
    if (!use->entry_point || !stage_execution_model(module, use->stage, use->entry_point,
                                                    &specialization->execution_model)) {
        *problem = "the module has no entry point of that name and stage";
        return WHITTLE_MALFORMED;
    }
    if (!use->values || use->values->mapEntryCount == 0)
        return WHITTLE_UNCHANGED;

    size_t id_count;
    uint32_t *ids = sorted_spec_ids(module, &id_count);
    whittle_spec_value *values = calloc(use->values->mapEntryCount, sizeof *values);
    specialization->values = values;
    whittle_status failure = WHITTLE_NO_MEMORY;
    *problem = "no memory for the specialization values";
    if (ids && values) {
        failure = WHITTLE_MALFORMED;
        *problem = read_values(use->values, ids, id_count, values, &specialization->value_count);
    }
    free(ids);
    return *problem ? failure : WHITTLE_UNCHANGED;
}

void specialization_free(whittle_specialization *specialization)
{
    free((void *)specialization->values);
}

wide_hash specialization_hash(wide_hash hash, const whittle_specialization *specialization)
{
    hash = hash_extend(hash, &specialization->execution_model, sizeof(uint32_t));
    hash = hash_extend(hash, specialization->entry_point, strlen(specialization->entry_point));
    for (size_t i = 0; i < specialization->value_count; i++) {
        const uint64_t pair[] = {specialization->values[i].id, specialization->values[i].bits};
        hash = hash_extend(hash, pair, sizeof pair);
    }
    return hash;
}
