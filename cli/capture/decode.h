/* From JSON back to Vulkan's structs, by the tables of schema.h. */
#ifndef CLI_CAPTURE_DECODE_H
#define CLI_CAPTURE_DECODE_H

#include "capture/schema.h"
#include "cli/support/message.h"

#include <jansson.h>

/* Starts as zeros, but for `get_handle`. It owns all that it returns. */
typedef struct capture_decoder {
    /* Makes the object that `value` describes. 0 if it cannot. */
    uint64_t (*get_handle)(struct capture_decoder *decoder, VkObjectType type, const json_t *value);
    char *error;         /* the first fault, after which nothing more is decoded */
    bool unknown;        /* the fault is something that this build does not know */
    uint32_t unrecorded; /* the sType of a chained struct whose members the layer did not record */
    unsigned depth;
    struct decoder_block *blocks;
} capture_decoder;

/* A struct with an sType, and all that it points to. NULL after a fault. */
void *capture_decode(capture_decoder *decoder, const json_t *object);

/* The same, and a fault unless it has that sType. */
void *capture_decode_as(capture_decoder *decoder, const json_t *object, VkStructureType type);

/* Zeroed memory that lives as long as the decoder. */
void *capture_decoder_allocate(capture_decoder *decoder, size_t count, size_t size);

/* Takes over `message`, and keeps it if it is the first fault. */
void capture_decoder_fail(capture_decoder *decoder, char *message);

void capture_decoder_free(capture_decoder *decoder);

#endif
