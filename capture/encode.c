/* Writes Vulkan's structs as JSON objects with the specification's member names.
 *
 * Members that are zero are left out, and a pNext chain is a flat array:
 *
 *     {"sType":28,"pNext":[{"sType":1000044002,"struct":"VkPipelineRenderingCreateInfo",...}],...}
 *
 * The recursion is as deep as Vulkan's structs are nested.
 */
#include "capture/encode.h"

#include <string.h>

static void put_members(const capture_encoder *encoder, const capture_struct *type,
                        const char *parent);

static uint64_t load(const char *at, size_t size)
{
    uint64_t bits = 0;
    memcpy(&bits, at, size); /* Vulkan runs on little-endian hosts only. */
    return bits;
}

static bool is_irrelevant(const capture_encoder *encoder, const VkBaseInStructure *node)
{
    for (size_t i = 0; i < capture_irrelevant_type_count; i++) {
        if (capture_irrelevant_types[i] == (uint32_t)node->sType)
            return true;
    }
    return node->sType == encoder->ignored_type;
}

static const VkBaseInStructure *first_relevant(const capture_encoder *encoder,
                                               const VkBaseInStructure *node)
{
    while (node && is_irrelevant(encoder, node))
        node = node->pNext;
    return node;
}

/* NOLINTBEGIN(misc-no-recursion): see above. */
void capture_encode_chain(const capture_encoder *encoder, const void *chain)
{
    for (const VkBaseInStructure *node = first_relevant(encoder, chain); node;
         node = first_relevant(encoder, node->pNext)) {
        const capture_struct *type = capture_find_struct(node->sType);
        capture_put_json(encoder->text, NULL, "{");
        capture_put_unsigned(encoder->text, "sType", node->sType);
        if (type && type->extends) {
            capture_put_string(encoder->text, "struct", capture_names + type->name);
            put_members(encoder, type, (const char *)node);
        }
        capture_put_end(encoder->text, '}');
    }
}

static void put_chain_and_members(const capture_encoder *encoder, const capture_struct *type,
                                  const void *info)
{
    const VkBaseInStructure *base = info;
    if (type->typed && first_relevant(encoder, base->pNext)) {
        capture_put_json(encoder->text, "pNext", "[");
        capture_encode_chain(encoder, base->pNext);
        capture_put_end(encoder->text, ']');
    }
    put_members(encoder, type, info);
}

static void put_element(const capture_encoder *encoder, const capture_member *member,
                        const char *key, const char *at)
{
    capture_text *text = encoder->text;
    if (member->kind == CAPTURE_STRUCT) {
        capture_put_json(text, key, "{");
        put_chain_and_members(encoder, &capture_structs[member->type], at);
        capture_put_end(text, '}');
        return;
    }
    uint64_t bits = load(at, member->size);
    float real;
    switch (member->kind) {
    case CAPTURE_SIGNED:
        capture_put_signed(text, key, (int32_t)bits);
        break;
    case CAPTURE_BOOLEAN:
        capture_put_json(text, key, bits ? "true" : "false");
        break;
    case CAPTURE_FLOAT:
        memcpy(&real, at, sizeof real);
        capture_put_float(text, key, real);
        break;
    case CAPTURE_HANDLE:
        if (bits)
            encoder->put_handle(encoder->user, text, key, (VkObjectType)member->type, bits);
        else
            capture_put_json(text, key, "null");
        break;
    default:
        capture_put_unsigned(text, key, bits);
    }
}

static bool is_zero(const char *at, size_t size)
{
    return at[0] == 0 && memcmp(at, at + 1, size - 1) == 0;
}

static void put_member(const capture_encoder *encoder, const capture_member *member,
                       const char *parent)
{
    const char *key = capture_names + member->name;
    const char *at = parent + member->offset;
    size_t length = capture_member_length(member, parent);
    if (capture_member_points(member)) {
        memcpy((void *)&at, parent + member->offset, sizeof(void *));
        if (length == 0 || !at)
            return;
    } else if (is_zero(at, length * member->size)) {
        return;
    }
    if (!capture_member_is_list(member)) {
        put_element(encoder, member, key, at);
        return;
    }
    capture_put_json(encoder->text, key, "[");
    for (size_t i = 0; i < length; i++)
        put_element(encoder, member, NULL, at + i * member->size);
    capture_put_end(encoder->text, ']');
}

static void put_members(const capture_encoder *encoder, const capture_struct *type,
                        const char *parent)
{
    for (size_t i = 0; i < type->member_count; i++) {
        const capture_member *member = &capture_members[type->first_member + i];
        if (!(member->guard & ~encoder->used_state) && capture_member_exists(member, parent))
            put_member(encoder, member, parent);
    }
}
/* NOLINTEND(misc-no-recursion) */

void capture_encode(const capture_encoder *encoder, const char *key, const void *info)
{
    const VkBaseInStructure *base = info;
    const capture_struct *type = capture_find_struct(base->sType);
    capture_put_json(encoder->text, key, "{");
    capture_put_unsigned(encoder->text, "sType", base->sType);
    if (type)
        put_chain_and_members(encoder, type, info);
    capture_put_end(encoder->text, '}');
}
