/* whittle run: starts a program with the layer on. The program keeps our terminal and process
 * group, so that it behaves as if it had been started by the shell. */
#include "cli/command.h"
#include "cli/launch.h"
#include "cli/support/message.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SIGNALLED_STATUS = 128 /* plus the signal, as in a shell */
};

/* Waits with `signals` blocked. One that a process sent us is meant for the program; one from the
 * terminal has reached it already. */
static int wait_for(pid_t child, const sigset_t *signals)
{
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t received;
        int number = sigwaitinfo(signals, &received);
        if (number > 0 && number != SIGCHLD && (received.si_code != SI_KERNEL || number == SIGHUP))
            kill(child, number);
    }
    return status;
}

/* The status as waitpid gives it, or false after saying why the program did not start. */
static bool run_in_foreground(char **argv, int *status)
{
    static const int awaited[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    sigset_t signals;
    sigset_t inherited;
    sigemptyset(&signals);
    for (size_t i = 0; i < sizeof awaited / sizeof *awaited; i++)
        sigaddset(&signals, awaited[i]);
    signal(SIGCHLD, SIG_DFL); /* if our parent ignored it, there would be no status */
    sigprocmask(SIG_BLOCK, &signals, &inherited);

    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    posix_spawnattr_setsigmask(&attributes, &inherited);
    pid_t child;
    int error = posix_spawnp(&child, argv[0], NULL, &attributes, argv, environ);
    posix_spawnattr_destroy(&attributes);
    if (error)
        cli_error("cannot run %s: %s", argv[0], strerror(error));
    else
        *status = wait_for(child, &signals);
    return !error;
}

static int run_with_layer(cli_launch *launch, char **argv)
{
    const char *const *changes = cli_launch_environment(launch);
    if (!changes)
        return CLI_FAILED;
    cli_apply_environment(changes);

    int status;
    if (!run_in_foreground(argv, &status))
        return CLI_FAILED;
    if (!cli_launch_layer_loaded(launch))
        cli_launch_note_not_loaded(argv[0]);
    if (WIFEXITED(status))
        return WEXITSTATUS(status);
    cli_note("%s ended with signal %d (%s)", argv[0], WTERMSIG(status),
             strsignal(WTERMSIG(status)));
    return SIGNALLED_STATUS + WTERMSIG(status);
}

static int run_command(cli_launch *launch, int argc, char **argv)
{
    struct option options[CLI_SETTING_OPTION_ROWS];
    cli_launch_options(options);
    for (int option; (option = getopt_long(argc, argv, "+", options, NULL)) != -1;) {
        if (!cli_launch_take_option(launch, option, argc, argv))
            return CLI_USAGE;
    }
    if (optind == argc)
        return cli_usage_error("the program to run is missing");
    return run_with_layer(launch, argv + optind);
}

static int run(int argc, char **argv)
{
    cli_launch launch = {0};
    int status = run_command(&launch, argc, argv);
    cli_launch_free(&launch);
    return status;
}

const cli_command cli_command_run = {
    .name = "run",
    .summary = "Run a program with the layer on",
    .usage = "[SETTINGS] -- PROGRAM [ARGUMENTS]",
    .help = "The layer is the one installed beside this tool. It goes ahead of the layers\n"
            "that the environment already names. The exit status is the program's, or 128\n"
            "plus the signal that ended it.\n\n"
            "  whittle run --log info -- vkcube\n"
            "  whittle run --passes specialize --capture shaders -- ./game\n",
    .print_more_help = cli_launch_print_options,
    .run = run,
};
