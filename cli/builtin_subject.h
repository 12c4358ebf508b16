/* What the built-in tests share: the captured shader under test, and its pipeline. */
#ifndef CLI_BUILTIN_SUBJECT_H
#define CLI_BUILTIN_SUBJECT_H

#include "cli/capture/replay.h"
#include "cli/launch.h"
#include "cli/reduce_tester.h"

/* The start of each kind's state. */
typedef struct cli_subject {
    const capture_index *index;
    size_t code;
    cli_module input;

    /* Those that use it; first the ones that never returned, then those that failed. */
    size_t *pipelines;
    size_t pipeline_count;

    size_t pipeline; /* the one in use, or CAPTURE_NONE if there is none */
    json_t *record;
    whittle_specialization specialization;

    whittle_passes passes; /* that candidates go through before the driver */
    char *evidence;        /* what the test last saw, for the report */
} cli_subject;

/* Makes the tester's state, `size` bytes that start with a subject. NULL after saying why. */
void *cli_subject_open(cli_tester *tester, size_t size, bool needs_pipeline);
void cli_subject_close(cli_tester *tester);

void cli_subject_use_pipeline(cli_tester *tester, size_t pipeline);
uint64_t cli_subject_hash(const cli_subject *subject);

/* The record of the device in use; may be NULL. */
const json_t *cli_subject_device(const cli_subject *subject);

/* The passes that the layer ran when the capture was made, as a list for the caller to free. */
char *cli_subject_recorded_passes(const cli_subject *subject);

/* Replaces the module with what the subject's passes make of it. */
void cli_subject_optimize(const cli_subject *subject, cli_module *module);

/* Runs the tester's kind on a file, before the search. False after saying why, or an interrupt. */
bool cli_subject_probe(cli_tester *tester, const char *path, cli_process *process);

/* A kind's `finish`: writes RESULT.capture, the folder to attach to a bug report. */
bool cli_subject_report(cli_tester *tester, const cli_module *result, const char *result_path);

/* ---- For the processes of a test ---- */

/* Calls `work` in a fork that stays in this process group, and so ends with the test. Returns the
 * status as waitpid gives it. */
int cli_call_in_fork(int (*work)(void *argument), void *argument);

/* Prepares the layer for cli_app_run, and sets the subject's passes. False after saying why. */
bool cli_app_prepare(cli_tester *tester, cli_launch *launch);

typedef struct cli_app_setup {
    const char *driver;
    const char *const *environment; /* may be NULL */
    bool skips_passes;
    int output; /* the descriptor for its standard output */
} cli_app_setup;

/* Runs the user's command with the module swapped in. False, after saying why, if the layer did not
 * get to swap it. `status` is as waitpid gives it. */
bool cli_app_run(const cli_tester *tester, const cli_launch *launch, const cli_module *module,
                 const cli_app_setup *setup, int *status);

#endif
