/* Turns the JSON that capture/encode.c wrote back into structs.
 *
 * The input is untrusted. Every pointer in the result is ours, every array is as long as its count
 * says, and the recursion has a limit. Whether the values make sense is the driver's affair.
 */
#include "cli/capture/decode.h"

#include "cli/capture/index.h"

#include <stdlib.h>
#include <string.h>

enum {
    DEEPEST = 64
};

typedef struct decoder_block {
    struct decoder_block *next;
    max_align_t bytes[];
} decoder_block;

static void read_struct(capture_decoder *decoder, const capture_struct *type, const json_t *object,
                        char *parent);

void *capture_decoder_allocate(capture_decoder *decoder, size_t count, size_t size)
{
    decoder_block *block = cli_allocated(calloc(1, sizeof *block + count * size));
    block->next = decoder->blocks;
    decoder->blocks = block;
    return block->bytes;
}

void capture_decoder_fail(capture_decoder *decoder, char *message)
{
    if (decoder->error)
        free(message);
    else
        decoder->error = message;
}

void capture_decoder_free(capture_decoder *decoder)
{
    while (decoder->blocks) {
        decoder_block *next = decoder->blocks->next;
        free(decoder->blocks);
        decoder->blocks = next;
    }
    free(decoder->error);
    decoder->error = NULL;
}

static bool read_bits(capture_decoder *decoder, const capture_member *member, const json_t *value,
                      uint64_t *bits)
{
    if (member->kind == CAPTURE_FLOAT && json_is_number(value)) {
        float real = (float)json_number_value(value);
        memcpy(bits, &real, sizeof real);
        return true;
    }
    switch (member->kind) {
    case CAPTURE_BOOLEAN:
        *bits = json_is_true(value);
        return json_is_boolean(value);
    case CAPTURE_SIGNED:
        *bits = (uint64_t)json_integer_value(value);
        return json_is_integer(value) && (int32_t)*bits == json_integer_value(value);
    case CAPTURE_HANDLE:
        if (json_is_null(value) && member->type != VK_OBJECT_TYPE_PIPELINE)
            return true;
        if (decoder->get_handle)
            *bits = decoder->get_handle(decoder, (VkObjectType)member->type, value);
        return *bits != 0;
    default:
        return capture_get_unsigned(value, bits) &&
               (member->size == sizeof *bits || *bits >> 8 * member->size == 0);
    }
}

/* NOLINTBEGIN(misc-no-recursion): DEEPEST is the limit. */
static void read_element(capture_decoder *decoder, const capture_member *member,
                         const json_t *value, char *at)
{
    uint64_t bits = 0;
    if (member->kind == CAPTURE_STRUCT && json_is_object(value))
        read_struct(decoder, &capture_structs[member->type], value, at);
    else if (member->kind != CAPTURE_STRUCT && read_bits(decoder, member, value, &bits))
        memcpy(at, &bits, member->size);
    else
        capture_decoder_fail(decoder, cli_format("%s has a value of the wrong type or range",
                                                 capture_names + member->name));
}

static void read_member(capture_decoder *decoder, const capture_member *member,
                        const json_t *object, char *parent)
{
    const char *name = capture_names + member->name;
    const json_t *value = json_object_get(object, name);
    size_t length = capture_member_length(member, parent);
    bool is_list = capture_member_is_list(member);
    if (!value && !member->required)
        return;
    if (is_list && json_array_size(value) != length) {
        capture_decoder_fail(decoder, cli_format("%s does not have %zu elements", name, length));
        return;
    }
    char *at = parent + member->offset;
    if (capture_member_points(member) && length > 0) {
        char *elements = capture_decoder_allocate(decoder, length, member->size);
        memcpy(at, (const void *)&elements, sizeof elements);
        at = elements;
    }
    for (size_t i = 0; i < length && !decoder->error; i++)
        read_element(decoder, member, is_list ? json_array_get(value, i) : value,
                     at + i * member->size);
}

static const capture_struct *type_of(capture_decoder *decoder, const json_t *object)
{
    const json_t *number = json_object_get(object, "sType");
    uint32_t structure_type = (uint32_t)json_integer_value(number);
    const capture_struct *type = capture_find_struct(structure_type);
    if (decoder->error)
        return NULL;
    if (!json_is_integer(number)) {
        capture_decoder_fail(decoder, cli_format("a struct has no sType"));
    } else if (!type) {
        decoder->unknown = true;
        capture_decoder_fail(decoder,
                             cli_format("this build's Vulkan headers lack sType %" PRIu32 " %s",
                                        structure_type, capture_get_string(object, "struct")));
    }
    return decoder->error ? NULL : type;
}

static void read_chain(capture_decoder *decoder, const json_t *chain, VkBaseOutStructure *last)
{
    size_t i;
    const json_t *node;
    json_array_foreach(chain, i, node) {
        if (!json_object_get(node, "struct")) {
            decoder->unrecorded = (uint32_t)json_integer_value(json_object_get(node, "sType"));
            continue;
        }
        last->pNext = capture_decode(decoder, node);
        while (last->pNext)
            last = last->pNext;
    }
}

static void read_struct(capture_decoder *decoder, const capture_struct *type, const json_t *object,
                        char *parent)
{
    if (++decoder->depth > DEEPEST)
        capture_decoder_fail(decoder, cli_format("structs are nested over %d deep", DEEPEST));
    if (type->typed && !decoder->error) {
        VkBaseOutStructure *base = (void *)parent;
        base->sType = (VkStructureType)type->structure_type;
        read_chain(decoder, json_object_get(object, "pNext"), base);
    }
    for (size_t i = 0; i < type->member_count && !decoder->error; i++) {
        const capture_member *member = &capture_members[type->first_member + i];
        if (capture_member_exists(member, parent))
            read_member(decoder, member, object, parent);
    }
    decoder->depth--;
}

void *capture_decode(capture_decoder *decoder, const json_t *object)
{
    const capture_struct *type = type_of(decoder, object);
    if (!type)
        return NULL;
    void *info = capture_decoder_allocate(decoder, 1, type->size);
    read_struct(decoder, type, object, info);
    return decoder->error ? NULL : info;
}
/* NOLINTEND(misc-no-recursion) */

void *capture_decode_as(capture_decoder *decoder, const json_t *object, VkStructureType type)
{
    VkBaseOutStructure *info = capture_decode(decoder, object);
    if (info && info->sType != type)
        capture_decoder_fail(decoder,
                             cli_format("sType %u stands where %u should", info->sType, type));
    return decoder->error ? NULL : info;
}
