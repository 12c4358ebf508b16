/* A killed process cannot clean up after itself. So a second one waits for the tool's death, and
 * then ends the tests and removes the files that the memory which they share still lists. */
#include "cli/reduce_scratch.h"

#include "cli/support/file.h"
#include "cli/support/message.h"
#include "cli/support/process.h"

#include <dirent.h>
#include <errno.h>
#include <libgen.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

struct cli_scratch {
    char *folder, *prefix;
    pid_t janitor;
    unsigned last_number;
    struct {
        unsigned number; /* of its file, or 0 */
        pid_t group;
    } jobs[CLI_MAX_PROCESSES];
};

static char *path_of(const cli_scratch *scratch, unsigned number)
{
    return cli_format("%s%04u.spv", scratch->prefix, number);
}

void cli_scratch_release(cli_scratch *scratch, size_t job)
{
    scratch->jobs[job].group = 0;
    if (!scratch->jobs[job].number)
        return;
    char *path = path_of(scratch, scratch->jobs[job].number);
    unlink(path);
    free(path);
    scratch->jobs[job].number = 0;
}

static void clean_up(cli_scratch *scratch)
{
    for (size_t job = 0; job < CLI_MAX_PROCESSES; job++) {
        if (scratch->jobs[job].group)
            kill(-scratch->jobs[job].group, SIGKILL);
        cli_scratch_release(scratch, job);
    }
    if (scratch->folder)
        cli_remove_folder(scratch->folder);
}

/* cli_write_file writes beside its target, under a name that starts with the writer's id. */
static void remove_unfinished(const char *output_path, pid_t tool)
{
    char *target = realpath(output_path, NULL);
    char *path = cli_format("%s", target ? target : output_path);
    char *prefix = cli_format(".whittle-%d-", tool);
    DIR *folder = opendir(dirname(path));
    for (struct dirent *entry; folder && (entry = readdir(folder));) {
        if (strncmp(entry->d_name, prefix, strlen(prefix)) == 0)
            unlinkat(dirfd(folder), entry->d_name, 0);
    }
    if (folder)
        closedir(folder);
    free(prefix);
    free(path);
    free(target);
}

static pid_t start_janitor(cli_scratch *scratch, const char *output_path)
{
    sigset_t all, old;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &old);
    pid_t tool = getpid();
    pid_t janitor = fork();
    if (janitor != 0) {
        pthread_sigmask(SIG_SETMASK, &old, NULL);
        return janitor;
    }
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGHUP);
    while (getppid() == tool)
        sigwaitinfo(&all, NULL);
    clean_up(scratch);
    if (output_path)
        remove_unfinished(output_path, tool);
    _exit(0);
}

cli_scratch *cli_scratch_open(const char *prefix, const char *output_path)
{
    char *folder = prefix ? NULL : cli_make_temporary_folder();
    if (!prefix && !folder)
        return NULL;
    cli_scratch *scratch = cli_shared_memory(sizeof *scratch);
    scratch->folder = folder;
    scratch->prefix = prefix ? cli_format("%s", prefix) : cli_format("%s/candidate_", folder);
    scratch->janitor = start_janitor(scratch, output_path);
    if (scratch->janitor > 0)
        return scratch;
    cli_error("cannot start a process: %s", strerror(errno));
    cli_scratch_close(scratch);
    return NULL;
}

void cli_scratch_close(cli_scratch *scratch)
{
    clean_up(scratch);
    if (scratch->janitor > 0) {
        kill(scratch->janitor, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(scratch->janitor, NULL, 0));
    }
    free(scratch->folder);
    free(scratch->prefix);
    munmap(scratch, sizeof *scratch);
}

char *cli_scratch_write(cli_scratch *scratch, size_t job, const void *bytes, size_t size)
{
    /* A file that is there already is the user's, or another run's. */
    char *path = NULL;
    FILE *file;
    do {
        free(path);
        path = path_of(scratch, ++scratch->last_number);
        file = fopen(path, "wxe");
    } while (!file && errno == EEXIST);
    if (file) {
        scratch->jobs[job].number = scratch->last_number;
        bool is_whole = fwrite(bytes, 1, size, file) == size;
        if (fclose(file) == 0 && is_whole)
            return path;
    }
    cli_error("cannot write %s: %s", path, strerror(errno));
    free(path);
    return NULL;
}

void cli_scratch_watch(cli_scratch *scratch, size_t job, pid_t group)
{
    scratch->jobs[job].group = group;
}
