/* The one description of Vulkan's structs, from which the layer writes them as JSON and the tool
 * reads them back. generate_schema.py makes the tables from vk.xml.
 *
 * The tables hold offsets, not pointers, so loading the layer does not touch them.
 */
#ifndef CAPTURE_SCHEMA_H
#define CAPTURE_SCHEMA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <vulkan/vulkan_core.h>

typedef enum capture_kind {
    CAPTURE_UNSIGNED,
    CAPTURE_SIGNED,
    CAPTURE_BOOLEAN,
    CAPTURE_FLOAT,
    CAPTURE_STRUCT,
    CAPTURE_HANDLE
} capture_kind;

typedef enum capture_shape {
    CAPTURE_VALUE,
    CAPTURE_FIXED_ARRAY,
    CAPTURE_POINTER,
    CAPTURE_ARRAY,
    CAPTURE_SAMPLE_MASK
} capture_shape;

/* Graphics state that a pipeline may ignore, in which case its pointer may be garbage. */
typedef enum capture_guard {
    CAPTURE_IF_VERTEX_INPUT = 1 << 0,
    CAPTURE_IF_INPUT_ASSEMBLY = 1 << 1,
    CAPTURE_IF_TESSELLATION = 1 << 2,
    CAPTURE_IF_RASTERIZATION = 1 << 3,
    CAPTURE_IF_VIEWPORT_STATE = 1 << 4,
    CAPTURE_IF_VIEWPORTS = 1 << 5,
    CAPTURE_IF_SCISSORS = 1 << 6,
    CAPTURE_IF_DEPTH_CLAMP_RANGE = 1 << 7,
    CAPTURE_IF_DISCARD_RECTANGLES = 1 << 8,
    CAPTURE_IF_MULTISAMPLE = 1 << 9,
    CAPTURE_IF_SAMPLE_MASK = 1 << 10,
    CAPTURE_IF_SAMPLE_LOCATIONS = 1 << 11,
    CAPTURE_IF_DEPTH_STENCIL = 1 << 12,
    CAPTURE_IF_COLOR_BLEND = 1 << 13,
    CAPTURE_IF_BLEND_ATTACHMENTS = 1 << 14,
    CAPTURE_IF_COLOR_WRITES = 1 << 15,
    CAPTURE_IF_RENDERING_INPUT = 1 << 16,
    CAPTURE_IF_RENDERING_OUTPUT = 1 << 17
} capture_guard;

typedef struct capture_member {
    uint32_t name;      /* an offset into capture_names */
    uint32_t type;      /* an index into capture_structs, or a handle's VkObjectType */
    uint32_t guard;     /* a capture_guard, or 0 */
    uint32_t selection; /* the member exists only while its selector has this value */
    uint16_t selector;  /* the selector's offset plus 1, or 0 */
    uint16_t offset;
    uint16_t size;  /* of one element */
    uint16_t count; /* a fixed array's length, or the offset of the member that gives the length */
    uint8_t kind;
    uint8_t shape;
    bool required; /* an array that must be there unless its length is 0 */
} capture_member;

typedef struct capture_struct {
    uint32_t name;
    uint32_t structure_type;
    uint16_t size;
    uint16_t first_member;
    uint16_t member_count;
    bool typed;   /* starts with sType and pNext */
    bool extends; /* may stand in a pNext chain */
} capture_struct;

extern const char capture_names[];
extern const capture_member capture_members[];
extern const capture_struct capture_structs[];
extern const size_t capture_struct_count;

/* Chained structs that say nothing about what is built, and are passed over in silence. */
extern const uint32_t capture_irrelevant_types[];
extern const size_t capture_irrelevant_type_count;

/* NULL for a struct that has no description. */
const capture_struct *capture_find_struct(uint32_t structure_type);

/* These two read the other members of `parent`, the struct that holds `member`. */
bool capture_member_exists(const capture_member *member, const void *parent);
uint32_t capture_member_length(const capture_member *member, const void *parent);

/* Whether the member holds a pointer to its elements, rather than the elements. */
static inline bool capture_member_points(const capture_member *member)
{
    return member->shape >= CAPTURE_POINTER;
}

static inline bool capture_member_is_list(const capture_member *member)
{
    return member->shape != CAPTURE_VALUE && member->shape != CAPTURE_POINTER;
}

/* What Vulkan's registry says about needs, for the tool alone. Both end with a NULL name. */
typedef struct capture_need {
    uint32_t number;
    const char *name;
} capture_need;

/* Extensions by number, and for each SPIR-V capability the features and extensions that allow it.
 */
extern const capture_need capture_extensions[];
extern const capture_need capture_capabilities[];

#endif
