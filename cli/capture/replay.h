/* Builds a capture's pipelines on this machine's driver, in a child process that may crash or hang.
 */
#ifndef CLI_CAPTURE_REPLAY_H
#define CLI_CAPTURE_REPLAY_H

#include "cli/capture/crash_place.h"
#include "cli/capture/index.h"
#include "cli/support/process.h"

enum {
    REPLAY_TEXT_SIZE = 400,
    REPLAY_DEFAULT_TIMEOUT = 60
};

/* Which code the stages get. All zeros: what the driver got when the capture was made. */
typedef struct replay_code {
    bool original;  /* the program's own code, not the layer's variants */
    size_t swapped; /* if `swap` is not NULL, it stands in for this code and its variants */
    const cli_module *swap;
} replay_code;

typedef struct replay_options {
    replay_code code;
    const char *driver; /* a driver's manifest; NULL leaves the choice to the loader */
    const char *device; /* a number from 0, or part of a name; NULL for one like the recorded one */
    double timeout;     /* for each pipeline, in seconds; 0 for the default */
    bool quiet;         /* discards what drivers and layers print */
} replay_options;

typedef enum replay_outcome {
    REPLAY_BUILT,
    REPLAY_FAILED,  /* `status` is the VkResult */
    REPLAY_CRASHED, /* `status` is the signal, or 0 if the driver ended the process itself */
    REPLAY_HUNG,
    REPLAY_UNSUPPORTED, /* this device, or this build, lacks something that it needs */
    REPLAY_DAMAGED,     /* its record or one of its files */
    REPLAY_OUTCOME_COUNT
} replay_outcome;

typedef struct replay_verdict {
    replay_outcome outcome;
    int status;
    double seconds;
    char detail[REPLAY_TEXT_SIZE]; /* printable; may be empty */
    char place[REPLAY_PLACE_SIZE]; /* of a crash, if it is known */
} replay_verdict;

/* The device that a child used. */
typedef struct replay_identity {
    char description[REPLAY_TEXT_SIZE]; /* its name and its driver's */
    char lacks[REPLAY_TEXT_SIZE];       /* recorded features and extensions that it does not have */
} replay_identity;

/* What a child has done, in memory that it shares with the tool. */
typedef struct replay_job {
    size_t capacity;
    bool has_device;
    replay_identity identity;
    char error[REPLAY_TEXT_SIZE]; /* why there is no verdict at all */
    char place[REPLAY_PLACE_SIZE];
    bool building;
    double started;
    size_t count;
    replay_verdict verdicts[];
} replay_job;

/* Starts a child on some pipelines. It judges the first and may stop after any: at a crash, at
 * another device's pipeline, or to show progress. NULL, after saying why, if it cannot start. */
replay_job *replay_start(cli_process *process, const capture_index *index, const size_t *pipelines,
                         size_t count, const replay_options *options);

/* Completes the verdicts once the process has ended. False if there are none; see `error`. */
bool replay_finish(replay_job *job, const cli_process *process);

/* Both steps, with the wait between. NULL, after saying why, if there is no verdict. */
replay_job *replay_run(const capture_index *index, const size_t *pipelines, size_t count,
                       const replay_options *options);

void replay_free(replay_job *job);

/* Has the loader in this process use that manifest alone, unless it is NULL. */
void replay_choose_driver(const char *manifest);

/* "built", "crashed", ... */
const char *replay_outcome_name(replay_outcome outcome);

/* Such as "VK_ERROR_UNKNOWN"; NULL for a result that has no name here. */
const char *replay_result_name(int32_t result);

/* The code that a stage gets; `module` is the caller's to free. */
bool replay_load_stage(const capture_index *index, const recorded_stage *stage,
                       const replay_code *code, cli_module *module, char **error);

/* Writes a capture of just these pipelines and their libraries, in which the chosen code is the
 * program's own. False, after saying why, on failure. */
bool replay_extract(const capture_index *index, const size_t *pipelines, size_t count,
                    const replay_code *code, const char *folder);

#endif
