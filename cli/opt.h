/* The parts of `whittle opt`: what the user asked for, and the files that it comes to. */
#ifndef CLI_OPT_H
#define CLI_OPT_H

#include "cli/support/spirv_tools.h"

#include <whittle.h>

typedef enum opt_format {
    OPT_AS_INPUT,
    OPT_BINARY,
    OPT_ASSEMBLY
} opt_format;

typedef struct opt_request {
    char **inputs;
    size_t input_count;
    const char *output; /* NULL without -o */
    opt_format format;  /* OPT_AS_INPUT unless an option names one */

    whittle_passes passes;
    whittle_spec_value *values;
    whittle_specialization specialization; /* of `values` */
    cli_target target;

    uint64_t print_after; /* bit i: whittle_pass_at(i) */
    uint64_t jobs;
    bool raw_ids, quiet, time_passes, verify_each, validate, validate_each;
} opt_request;

extern const char opt_help[];

/* False after a usage error. Either way, the caller frees request->values. */
bool opt_parse_request(int argc, char **argv, opt_request *request);

typedef struct opt_file {
    char *input;
    char *output; /* NULL if nothing is to be written */
    opt_format format;
} opt_file;

typedef struct opt_files {
    opt_file *items;
    size_t count, capacity;
    bool is_batch; /* there are several inputs, or a folder */
} opt_files;

/* Finds every input and its output, before any is written. Returns an exit status. */
int opt_list_files(const opt_request *request, opt_files *files);
void opt_free_files(opt_files *files);

#endif
