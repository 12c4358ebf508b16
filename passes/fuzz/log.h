/* A variant's recipe: records of transformations, and their form as text.
 *
 *     whittle-fuzz-log version=1 input=3f00c41d9e2b7a55
 *     split-block at=%41+2 fresh=%910
 *     add-dead-block block=%5 when=true fresh=%920
 */
#ifndef PASSES_FUZZ_LOG_H
#define PASSES_FUZZ_LOG_H

#include <whittle.h>

enum {
    FUZZ_LOG_VERSION = 1,
    FUZZ_MAX_FIELDS = 4,
    FUZZ_MAX_RECORDS = 100000
};

typedef struct fuzz_field {
    uint32_t value;
    uint32_t offset; /* of a position; see passes/fuzz/places.h */
} fuzz_field;

typedef struct fuzz_record {
    uint32_t kind;  /* an index for fuzz_kind_description */
    uint32_t fresh; /* the first of the ids that it may define */
    fuzz_field fields[FUZZ_MAX_FIELDS];
} fuzz_record;

typedef struct fuzz_log {
    uint64_t input_hash;
    fuzz_record *records; /* from malloc */
    size_t count;
} fuzz_log;

/* NULL past the last kind. */
const whittle_description *fuzz_kind_description(size_t index);

/* By its name, in any letter case. */
bool fuzz_find_kind(const char *name, size_t length, uint32_t *kind);

/* Text from malloc, or NULL if there is no memory. */
char *fuzz_print_log(const fuzz_log *log);

/* Reads any bytes. On failure `log` is empty, and `message` names the line and the cause. */
bool fuzz_parse_log(const char *text, size_t size, fuzz_log *log,
                    char message[WHITTLE_MESSAGE_SIZE]);

void fuzz_log_free(fuzz_log *log);

#endif
