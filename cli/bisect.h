/* What the files of `whittle bisect` share. */
#ifndef CLI_BISECT_H
#define CLI_BISECT_H

#include "cli/launch.h"
#include "cli/support/process.h"

#include <jansson.h>

enum {
    BISECT_STAGE_SIZE = 48
};

/* A shader that some run has created. */
typedef struct bisect_shader {
    uint64_t hash;
    char stage[BISECT_STAGE_SIZE];
    bool is_suspect; /* the passes changed it in the run with all of them */
    bool is_chosen;  /* for the next run */
    bool changed_by[WHITTLE_MAX_STEPS];
    size_t next_step; /* while the log is read */
} bisect_shader;

/* How a run ended. */
typedef struct bisect_ending {
    cli_outcome outcome;
    int status;
} bisect_ending;

typedef struct bisection {
    cli_launch launch;
    char **command;
    double timeout;
    uint64_t repeats;
    bool shows_output;
    whittle_passes passes;

    bisect_shader *shaders; /* in the order of their hashes */
    size_t shader_count;
    bisect_ending without, with;
    json_t *verdicts; /* by settings: whether the run ended as `with` did */
    unsigned run_count, match_count;
    bool stopped; /* by a failure that has been reported, or an interrupt */
} bisection;

/* Runs the command without the passes and with them, and finds the suspects. False after saying why
 * there is nothing to search. */
bool bisect_run_both_ends(bisection *search);

/* Whether these passes, on the chosen shaders, make the command end as all passes on all do. False
 * once the search has stopped. */
bool bisect_matches(bisection *search, const whittle_passes *passes);

/* The chosen shaders as `only` takes them, for the caller to free. */
char *bisect_list_chosen(const bisection *search, size_t *count);

/* Such as "exit status 1", for the caller to free. */
char *bisect_describe(bisect_ending ending);

#endif
