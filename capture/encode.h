/* Vulkan's structs as JSON, by the tables of schema.h. */
#ifndef CAPTURE_ENCODE_H
#define CAPTURE_ENCODE_H

#include "capture/schema.h"
#include "capture/text.h"

typedef struct capture_encoder {
    capture_text *text;
    uint32_t used_state;          /* the capture_guard bits of the members that may be read */
    VkStructureType ignored_type; /* of a chained struct to leave out, or 0 */
    /* Writes one value for a handle that is not null, but may be garbage. */
    void (*put_handle)(void *user, capture_text *text, const char *key, VkObjectType type,
                       uint64_t handle);
    void *user;
} capture_encoder;

/* Writes a struct that starts with sType as an object, with its chain. */
void capture_encode(const capture_encoder *encoder, const char *key, const void *info);

/* Writes each struct of a chain as an element of the open array. */
void capture_encode_chain(const capture_encoder *encoder, const void *chain);

#endif
