/* Child processes. Output is captured in memory files, which never block a child. SIGCHLD and
 * interrupts wake the waiting thread through a semaphore, whichever thread they reach. */
#include "cli/support/process.h"

#include "cli/support/file.h"
#include "cli/support/message.h"

#include <errno.h>
#include <fcntl.h>
#include <semaphore.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    STREAM_COUNT = 3
};

static const double longest_wait_seconds = 3600;

static volatile sig_atomic_t groups[CLI_MAX_PROCESSES]; /* of the running children, or 0 */
static volatile sig_atomic_t interrupts_deferred, interrupted;
static sem_t wake;

static void on_signal(int number)
{
    int saved_errno = errno;
    if (number != SIGCHLD) {
        for (size_t i = 0; i < CLI_MAX_PROCESSES; i++) {
            if (groups[i])
                kill(-groups[i], SIGKILL);
        }
        if (!interrupts_deferred || interrupted) {
            signal(number, SIG_DFL);
            raise(number);
        }
        interrupted = true;
    }
    sem_post(&wake);
    errno = saved_errno;
}

static void install_handlers(void)
{
    static const int signals[] = {SIGCHLD, SIGINT, SIGTERM, SIGHUP};
    static bool installed;
    if (installed)
        return;
    installed = true;
    sem_init(&wake, 0, 0);
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART | SA_NOCLDSTOP};
    for (size_t i = 0; i < sizeof signals / sizeof signals[0]; i++) {
        /* Under nohup, a hangup stays ignored. */
        struct sigaction old;
        sigaction(signals[i], NULL, &old);
        if (signals[i] == SIGCHLD || old.sa_handler != SIG_IGN)
            sigaction(signals[i], &action, NULL);
    }
}

void cli_defer_interrupts(void)
{
    interrupts_deferred = true;
    install_handlers();
}

bool cli_interrupted(void)
{
    return interrupted;
}

static bool replace_group(pid_t old, pid_t group)
{
    for (size_t i = 0; i < CLI_MAX_PROCESSES; i++) {
        if (groups[i] == old) {
            groups[i] = group;
            return true;
        }
    }
    return false;
}

static size_t count_strings(const char *const *strings)
{
    size_t count = 0;
    while (strings && strings[count])
        count++;
    return count;
}

/* Whether one of the changes is to the variable of `entry`. */
static bool is_overridden(const char *entry, const char *const *changes)
{
    size_t length = strcspn(entry, "=");
    for (; changes && *changes; changes++) {
        if (strcspn(*changes, "=") == length && strncmp(*changes, entry, length) == 0)
            return true;
    }
    return false;
}

/* The caller frees the array; the strings are borrowed. Of two changes, the later counts. */
static const char **changed_environment(const char *const *changes)
{
    size_t size = count_strings((const char *const *)environ) + count_strings(changes) + 1;
    const char **entries = cli_allocated(calloc(size, sizeof *entries));
    size_t count = 0;
    for (char **entry = environ; entry && *entry; entry++) {
        if (!is_overridden(*entry, changes))
            entries[count++] = *entry;
    }
    for (; changes && *changes; changes++) {
        if (strchr(*changes, '=') && !is_overridden(*changes, changes + 1))
            entries[count++] = *changes;
    }
    return entries;
}

/* What a child starts with. */
typedef struct child_setup {
    int streams[STREAM_COUNT];
    const char **environment;
} child_setup;

/* Both return 0 or an error number. */
static int spawn_program(pid_t *pid, const cli_process_options *options, const child_setup *setup)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int stream = 0; stream < STREAM_COUNT; stream++)
        posix_spawn_file_actions_adddup2(&actions, setup->streams[stream], stream);
    if (options->folder)
        posix_spawn_file_actions_addchdir_np(&actions, options->folder);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    int error = posix_spawnp(pid, options->argv[0], &actions, &attributes,
                             (char *const *)options->argv, (char *const *)setup->environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static int fork_function(pid_t *pid, const cli_process_options *options, const child_setup *setup)
{
    /* Until the child has dropped our handlers, a signal would make it end its siblings. */
    sigset_t all, old;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &old);
    fflush(NULL);
    *pid = fork();
    int error = *pid < 0 ? errno : 0;
    if (*pid != 0) {
        if (!error)
            setpgid(*pid, *pid);
        pthread_sigmask(SIG_SETMASK, &old, NULL);
        return error;
    }
    setpgid(0, 0);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &all, NULL);
    for (int stream = 0; stream < STREAM_COUNT; stream++)
        dup2(setup->streams[stream], stream);
    environ = (char **)setup->environment;
    int status = options->folder && chdir(options->folder) != 0
                     ? cli_error("cannot enter %s: %s", options->folder, strerror(errno))
                     : options->function(options->argument);
    fflush(NULL);
    _exit(status);
}

static int spawn(cli_process *process, const cli_process_options *options)
{
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    int input = options->input ? open(options->input, O_RDONLY | O_CLOEXEC) : nothing;
    int output = options->output == CLI_OUTPUT_TO_STDERR ? STDERR_FILENO : nothing;
    int errors = output;
    if (options->output == CLI_OUTPUT_CAPTURE) {
        output = process->output_file = memfd_create("output", MFD_CLOEXEC);
        errors = process->errors_file = memfd_create("errors", MFD_CLOEXEC);
    }
    int error = errno;
    if (input >= 0 && output >= 0 && errors >= 0) {
        child_setup setup = {{input, output, errors}, changed_environment(options->environment)};
        error = (options->function ? fork_function : spawn_program)(&process->pid, options, &setup);
        free(setup.environment);
    }
    if (options->input)
        close(input);
    close(nothing);
    return error;
}

/* Closes a memory file and returns its text. NULL if there is no file. */
static char *take_output(int file, size_t *size)
{
    if (file < 0)
        return NULL;
    lseek(file, 0, SEEK_SET);
    char *text = cli_read_descriptor(file, "a program's output", size);
    close(file);
    return text ? text : cli_allocated(calloc(1, 1));
}

static void collect_output(cli_process *process)
{
    process->pid = 0;
    process->output = take_output(process->output_file, &process->output_size);
    process->errors = take_output(process->errors_file, NULL);
}

bool cli_process_start(cli_process *process, const cli_process_options *options)
{
    install_handlers();
    *process = (cli_process){
        .started = cli_seconds(),
        .timeout = options->timeout,
        .output_file = -1,
        .errors_file = -1,
    };
    int error = spawn(process, options);
    if (!error && replace_group(0, process->pid))
        return true;
    cli_error("cannot run %s: %s", options->function ? "a child process" : options->argv[0],
              strerror(error ? error : EAGAIN));
    if (error)
        collect_output(process);
    cli_process_cancel(process);
    cli_process_free(process);
    return false;
}

/* The group is ended before its leader is reaped, while its id cannot belong to anyone else. */
static cli_process *finish(cli_process *process, cli_outcome outcome)
{
    kill(-process->pid, SIGKILL);
    kill(process->pid, SIGKILL); /* it may have left the group */
    replace_group(process->pid, 0);
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(process->pid, &status, 0));
    process->outcome = outcome == CLI_EXITED && WIFSIGNALED(status) ? CLI_SIGNALLED : outcome;
    process->status = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
    process->seconds = cli_seconds() - process->started;
    collect_output(process);
    return process;
}

static bool has_ended(const cli_process *process)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)process->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
           info.si_pid != 0;
}

static void sleep_until_woken(double deadline)
{
    struct timespec until = {.tv_sec = (time_t)deadline};
    until.tv_nsec = (long)((deadline - (double)until.tv_sec) * 1e9);
    sem_clockwait(&wake, CLOCK_MONOTONIC, &until);
}

cli_process *cli_process_wait_any(cli_process *processes, size_t count)
{
    for (;;) {
        double now = cli_seconds();
        double deadline = now + longest_wait_seconds;
        bool any_running = false;
        for (cli_process *process = processes; process != processes + count; process++) {
            if (!process->pid)
                continue;
            any_running = true;
            /* In this order, a child that an interrupt ended is never taken for one that crashed.
             */
            if (has_ended(process) || interrupted)
                return finish(process, interrupted ? CLI_CANCELLED : CLI_EXITED);
            double time_up = process->timeout > 0 ? process->started + process->timeout : deadline;
            if (time_up <= now)
                return finish(process, CLI_TIMED_OUT);
            if (time_up < deadline)
                deadline = time_up;
        }
        if (!any_running)
            return NULL;
        sleep_until_woken(deadline);
    }
}

bool cli_process_run(cli_process *process, const cli_process_options *options)
{
    return cli_process_start(process, options) && cli_process_wait_any(process, 1);
}

void cli_process_cancel(cli_process *process)
{
    if (process->pid)
        finish(process, CLI_CANCELLED);
}

void cli_process_free(cli_process *process)
{
    free(process->output);
    free(process->errors);
    process->output = process->errors = NULL;
}

void *cli_shared_memory(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return cli_allocated(memory == MAP_FAILED ? NULL : memory);
}
