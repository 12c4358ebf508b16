/* The names that a capture's writer and reader agree on. docs/capture.md gives the format. */
#ifndef CAPTURE_FORMAT_H
#define CAPTURE_FORMAT_H

#include <stdint.h>

#define CAPTURE_INDEX "index.jsonl"
#define CAPTURE_VERSION 1

/* Every record starts with this and the version. The text can stand nowhere else in a record, so a
 * reader finds the record that was appended to a cut one. */
#define CAPTURE_RECORD_START "{\"version\":"

enum {
    CAPTURE_FILE_NAME_SIZE = 64,
    CAPTURE_STAGE_NAME_SIZE = 24
};

/* HASH.`extension`, or HASH.VARIANT.`extension` if `variant` is not 0. */
void capture_file_name(char name[CAPTURE_FILE_NAME_SIZE], uint64_t original, uint64_t variant,
                       const char *extension);

#endif
