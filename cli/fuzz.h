/* What the files of `whittle fuzz` share. A function that fails has said why. */
#ifndef CLI_FUZZ_H
#define CLI_FUZZ_H

#include "cli/reduce_tester.h"
#include "passes/fuzz/fuzz.h"

typedef struct fuzz_request {
    const char *input, *output;
    const char *log;      /* to write; NULL for the output's name with ".log" added */
    const char *read_log; /* to replay or to shrink */
    fuzz_options options;
    uint64_t last_seed; /* of a campaign, whose first is that of the options */
    cli_target target;
    bool skips_validation;
    cli_test_options test;
} fuzz_request;

/* A shader to make variants of. */
typedef struct fuzz_input {
    const char *path;
    cli_module module;
    cli_target target;
    bool validates;   /* its variants; false once it is found to be invalid itself */
    const char *task; /* for the progress line; may be NULL */
} fuzz_input;

/* Loads the file, unless `module` has words. The caller frees the words. */
bool cli_fuzz_open_input(const fuzz_request *request, fuzz_input *input);

/* The variant as a module, which is the input if no record applied. */
cli_module cli_fuzz_module(const fuzz_input *input, const fuzz_variant *variant);

/* Whether the fuzzer did not fail, and left a valid input valid. */
bool cli_fuzz_check(fuzz_input *input, const fuzz_variant *variant);

/* `log_path` may be NULL. */
bool cli_fuzz_save(const fuzz_input *input, const fuzz_variant *variant, const char *path,
                   const char *log_path);

/* For variants of the input, whose path a test finds in its environment; yet to be opened. */
cli_tester cli_fuzz_tester(cli_test_options options, const fuzz_input *input);

/* Writes what a built-in test puts beside a saved variant, for a bug report. */
bool cli_fuzz_report(const fuzz_input *input, cli_tester *tester, const fuzz_variant *variant,
                     const char *path);

/* Replaces an interesting variant with one from as few of its records as the test allows; or with
 * the best so far, if the search is stopped. The caller frees the search. */
search cli_fuzz_shrink(const fuzz_input *input, cli_tester *tester, fuzz_variant *variant);

/* Returns the exit status. */
int cli_fuzz_campaign(const fuzz_request *request);

#endif
