/* A capture, as the tool reads it. It is untrusted: nothing in it can name a file, but by a hash.
 *
 * A function with an `error` argument prints nothing. When it fails, `*error` gets the cause, which
 * the caller frees.
 */
#ifndef CLI_CAPTURE_INDEX_H
#define CLI_CAPTURE_INDEX_H

#include "cli/support/spirv_tools.h"

#include <inttypes.h>
#include <jansson.h>
#include <sys/types.h>

#define CAPTURE_NONE SIZE_MAX
#define CAPTURE_HASH "%016" PRIx64

/* Code that a program gave (`variant` is 0), or that went down in its place. */
typedef struct recorded_code {
    uint64_t original, variant;
    size_t parent;   /* the original's index, which for an original is its own */
    uint64_t size;   /* 0 if no record gives it */
    char *name;      /* may be NULL */
    json_t *rewrite; /* the last `rewrite` record that ended in this code, or NULL */
} recorded_code;

typedef struct recorded_stage {
    uint32_t stage;
    size_t code; /* what went down, or CAPTURE_NONE if the layer saw no code */
} recorded_stage;

/* A pipeline, a shader object, or shader objects that are linked. */
typedef struct recorded_pipeline {
    uint64_t id;
    int file; /* where its record is, since a capture's records are too large to keep */
    off_t offset;
    size_t record_size;
    char kind[16];
    char *name;    /* may be NULL */
    size_t device; /* may be CAPTURE_NONE */
    recorded_stage *stages;
    size_t stage_count;
    size_t *libraries; /* pipelines that come before this one */
    size_t library_count;
    bool finished;
    int32_t result;
    uint64_t nanoseconds; /* its share of the call */
} recorded_pipeline;

typedef struct capture_index {
    char *folder; /* NULL for an index that was read from memory */
    FILE *file;
    json_t *devices; /* an array of `device` records */
    recorded_code *codes;
    size_t code_count;
    recorded_pipeline *pipelines;
    size_t pipeline_count;
    size_t cut_count; /* of records that were cut short, and so left out */
    json_t *places;   /* from ids and file names to indices */
} capture_index;

/* `path` is the folder, or any file in it. NULL, after saying why, on failure. */
capture_index *capture_open(const char *path);

/* Both read an index alone. The first takes over the descriptor, of a regular file. */
capture_index *capture_read(int file, char **error);
capture_index *capture_parse(const char *text, size_t size, char **error);
void capture_close(capture_index *index);

/* The pipeline's whole record, for the caller to release. NULL if its `info` is not JSON, which
 * shows only now, or if the index has been written over. */
json_t *capture_record(const recorded_pipeline *pipeline);

/* The pipeline that a JSON value names, or CAPTURE_NONE. */
size_t capture_find_pipeline(const capture_index *index, const json_t *id);

/* The code that `text` names: the start of a hash, in either case, or a shader's file. */
bool capture_find_code(const capture_index *index, const char *text, size_t *code, char **error);

/* Whether the stage uses that code, or a variant of it. */
bool capture_stage_uses(const capture_index *index, const recorded_stage *stage, size_t code);

/* The pipelines that use the code themselves or through libraries, or all for CAPTURE_NONE, in
 * order. The caller frees the array. */
size_t *capture_pipelines_of(const capture_index *index, size_t code, size_t *count);

/* Loads the code's file, and checks it against its hash. */
bool capture_load_code(const capture_index *index, size_t code, cli_module *module, char **error);

/* The names of the features and extensions that a device enabled, as the keys of a new object. */
json_t *capture_enabled_names(const json_t *device);

/* The rules by which shaders of that device are validated. */
cli_target capture_target(const json_t *device);

/* A number as capture_put_unsigned writes it. */
bool capture_get_unsigned(const json_t *value, uint64_t *number);

/* A member's text, or "" if it is not a string. */
const char *capture_get_string(const json_t *object, const char *key);

/* Text from a capture, made safe for a terminal in place. Returns it. */
char *capture_printable(char *text);

#endif
