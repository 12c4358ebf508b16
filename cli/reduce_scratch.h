/* The candidates' files, one for each job. None outlives the tool, and no test does, however the
 * tool ends. */
#ifndef CLI_REDUCE_SCRATCH_H
#define CLI_REDUCE_SCRATCH_H

#include <stddef.h>
#include <sys/types.h>

typedef struct cli_scratch cli_scratch;

/* With a NULL prefix the files lie in a temporary folder. `output_path`, which may be NULL, is a
 * file that a kill may catch cli_write_file at. NULL after saying why. */
cli_scratch *cli_scratch_open(const char *prefix, const char *output_path);
void cli_scratch_close(cli_scratch *scratch);

/* Writes a job's file, and returns its path for the caller to free; or NULL after saying why. */
char *cli_scratch_write(cli_scratch *scratch, size_t job, const void *bytes, size_t size);

/* Notes the process group that tests a job's file. */
void cli_scratch_watch(cli_scratch *scratch, size_t job, pid_t group);

/* Removes the job's file, if it has one, once its test has ended. */
void cli_scratch_release(cli_scratch *scratch, size_t job);

#endif
