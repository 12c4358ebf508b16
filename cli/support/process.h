/* Child processes, one or several at a time, all driven from one thread.
 *
 * Each child leads a process group, which ends when the child does, when its time is up, or when
 * the tool gets SIGINT, SIGTERM or SIGHUP. So nothing that a child started is left behind.
 */
#ifndef CLI_SUPPORT_PROCESS_H
#define CLI_SUPPORT_PROCESS_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

enum {
    CLI_MAX_PROCESSES = 256
};

typedef enum cli_output {
    CLI_OUTPUT_DISCARD,
    CLI_OUTPUT_CAPTURE,
    CLI_OUTPUT_TO_STDERR /* both streams, since the tool's standard output is for its results */
} cli_output;

typedef struct cli_process_options {
    const char *const *argv;        /* ends with NULL; argv[0] is looked up in PATH, no shell */
    const char *const *environment; /* changes: "NAME=value", or "NAME" to unset; ends with NULL */
    const char *folder;             /* to start in; NULL for ours */
    const char *input;              /* a file for standard input; NULL for an empty one */
    double timeout;                 /* in seconds; 0 for none */
    cli_output output;

    /* In place of argv: a fork of the tool calls this, with every signal at its default, and exits
     * with what it returns. */
    int (*function)(void *argument);
    void *argument;
} cli_process_options;

typedef enum cli_outcome {
    CLI_EXITED,
    CLI_SIGNALLED,
    CLI_TIMED_OUT,
    CLI_CANCELLED /* by cli_process_cancel, or by an interrupt */
} cli_outcome;

/* All zeros is one that is not running. */
typedef struct cli_process {
    pid_t pid; /* 0 unless it is running */

    /* Once it has ended. */
    cli_outcome outcome;
    int status; /* the exit status, or the signal */
    double seconds;
    char *output, *errors; /* with CLI_OUTPUT_CAPTURE; see cli_process_free */
    size_t output_size;

    double started, timeout;
    int output_file, errors_file;
} cli_process;

/* False, after saying why, if the program cannot be started. */
bool cli_process_start(cli_process *process, const cli_process_options *options);

/* Waits until one of those that are running ends, and returns it. NULL if none is running. */
cli_process *cli_process_wait_any(cli_process *processes, size_t count);

/* Starts it and waits for it. */
bool cli_process_run(cli_process *process, const cli_process_options *options);

/* Ends it now, if it is running. */
void cli_process_cancel(cli_process *process);

/* Frees the captured output. */
void cli_process_free(cli_process *process);

static inline bool cli_process_succeeded(const cli_process *process)
{
    return process->outcome == CLI_EXITED && process->status == 0;
}

/* Zeroed memory that forks share with the tool, to be released with munmap. */
void *cli_shared_memory(size_t size);

/* By default an interrupt ends the children and then the tool. After this call the first one ends
 * only the children, as CLI_CANCELLED, so that the command can save its work. */
void cli_defer_interrupts(void);
bool cli_interrupted(void);

#endif
