/* Seeded contents for the buffers and push constants that a shader declares. */
#ifndef CLI_CAPTURE_BUFFERS_H
#define CLI_CAPTURE_BUFFERS_H

#include "cli/support/spirv_tools.h"

#include <whittle.h>

enum {
    REPLAY_MOST_BUFFERS = 256
};

typedef enum replay_buffer_kind {
    REPLAY_STORAGE_BUFFER,
    REPLAY_UNIFORM_BUFFER,
    REPLAY_PUSH_CONSTANTS
} replay_buffer_kind;

typedef struct replay_buffer {
    replay_buffer_kind kind;
    uint32_t set, binding, element;
    size_t offset, size; /* in `bytes` */
} replay_buffer;

typedef struct replay_buffers {
    replay_buffer buffers[REPLAY_MOST_BUFFERS]; /* the elements of a binding follow each other */
    size_t count;
    unsigned char *bytes;
    unsigned char
        *scalars; /* beside each scalar's first byte: its size, and whether it is a float */
    size_t size;
} replay_buffers;

/* `buffers` starts as zeros, and is freed in any case. False, with the cause in `message`, if the
 * shader needs more than buffers. */
bool replay_seed_buffers(const cli_module *module, uint64_t seed, replay_buffers *buffers,
                         char message[WHITTLE_MESSAGE_SIZE]);
void replay_free_buffers(replay_buffers *buffers);

/* Says where two states of the buffers differ, in text for the caller to free; NULL if nowhere.
 * With a tolerance above 0, floats that are that close are equal, and so are any two NaNs. */
char *replay_compare_buffers(const replay_buffers *buffers, const void *first, const void *second,
                             double tolerance);

#endif
