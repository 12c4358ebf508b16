/* --app: the user's command still exits 0 while the layer swaps the candidate in.
 *
 * A command that never creates the shader would find every candidate interesting. So a run counts
 * only if the layer's log shows the swap.
 */
#include "cli/builtin_subject.h"

#include "cli/support/file.h"
#include "cli/support/message.h"
#include "cli/support/module_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct app_test {
    cli_subject subject;
    cli_launch launch;
    const char *path; /* of the candidate that is being started */
} app_test;

/* The user's list stays, or other shaders would change too. */
static char *skip_also(const char *hash)
{
    const char *inherited = getenv(SETTING_VARIABLE_PREFIX "SKIP");
    char *list = cli_format("%s,%s", inherited ? inherited : "none", hash);
    for (char *quote; (quote = strpbrk(list, "\"'"));) /* they may only enclose a whole value */
        *quote = ' ';
    return list;
}

bool cli_app_prepare(cli_tester *tester, cli_launch *launch)
{
    cli_subject *subject = tester->state;
    const char *given = tester->options.builtin.passes;
    char *hash = cli_format(CAPTURE_HASH, cli_subject_hash(subject));
    char *skipped = skip_also(hash);
    char *recorded = cli_subject_recorded_passes(subject);
    const char *inherited = cli_launch_get(launch, "passes");
    const char *passes = given ? given : inherited ? inherited : recorded;

    /* A variant has been through the passes already. */
    bool skips = !given && subject->index->codes[subject->code].variant;
    bool prepared = cli_launch_set(launch, "passes", passes) &&
                    (!given || cli_launch_set(launch, "only", hash)) &&
                    (!skips || cli_launch_set(launch, "skip", skipped)) &&
                    cli_launch_set(launch, "capture", "off") &&
                    cli_launch_set(launch, "log", "info") && cli_launch_environment(launch);
    if (!skips)
        whittle_parse_passes(passes, &subject->passes, NULL, 0);
    free(recorded);
    free(skipped);
    free(hash);
    return prepared;
}

typedef struct app_run {
    const cli_tester *tester;
    const cli_launch *launch;
    const cli_app_setup *setup;
    char *hash, *folder, *log;
} app_run;

static int become_command(void *argument)
{
    const app_run *run = argument;
    char **command = run->tester->options.command;
    cli_apply_environment((const char *const *)run->launch->environment);
    cli_apply_environment(run->setup->environment);
    replay_choose_driver(run->setup->driver);
    setenv(SETTING_VARIABLE_PREFIX "REPLACE", run->folder, true);
    setenv(SETTING_VARIABLE_PREFIX "LOG_FILE", run->log, true);
    if (run->setup->skips_passes) {
        char *skipped = skip_also(run->hash);
        setenv(SETTING_VARIABLE_PREFIX "SKIP", skipped, true);
        free(skipped);
    }
    dup2(run->setup->output, STDOUT_FILENO);
    execvp(command[0], command);
    return cli_error("cannot run %s: %s", command[0], strerror(errno));
}

static bool was_swapped(const app_run *run)
{
    const char *program = run->tester->options.command[0];
    if (access(run->log, F_OK) != 0) {
        cli_launch_note_not_loaded(program);
        return false;
    }
    char *log = cli_read_file(run->log, NULL);
    bool found = false;
    for (char *rest = log, *line; !found && (line = strsep(&rest, "\n"));)
        found = strstr(line, run->hash) && strstr(line, ", replaced, ");
    if (!found)
        cli_error("%s did not create shader %s, so there was nothing to swap", program, run->hash);
    free(log);
    return found;
}

bool cli_app_run(const cli_tester *tester, const cli_launch *launch, const cli_module *module,
                 const cli_app_setup *setup, int *status)
{
    app_run run = {.tester = tester, .launch = launch, .setup = setup};
    run.hash = cli_format(CAPTURE_HASH, cli_subject_hash(tester->state));
    run.folder = cli_format("%s/%ld", launch->folder, (long)getpid());
    run.log = cli_format("%s/log", run.folder);
    char *path = cli_format("%s/%s.spv", run.folder, run.hash);
    cli_remove_folder(run.folder); /* of a test that timed out, and had this process id */
    bool ran = cli_make_folder(run.folder) && cli_save_binary(path, module);
    if (ran)
        *status = cli_call_in_fork(become_command, &run);
    ran = ran && was_swapped(&run);
    cli_remove_folder(run.folder);
    free(path);
    free(run.log);
    free(run.folder);
    free(run.hash);
    return ran;
}

static int run_test(void *argument)
{
    const cli_tester *tester = argument;
    const app_test *test = tester->state;
    cli_app_setup setup = {.driver = tester->options.builtin.driver, .output = STDOUT_FILENO};
    cli_module candidate;
    int status = 0;
    if (!cli_load_module(test->path, NULL, &candidate))
        return CLI_FAILED;
    bool ran = cli_app_run(tester, &test->launch, &candidate, &setup, &status);
    free(candidate.words);
    if (ran && WIFSIGNALED(status))
        return cli_error("%s ended with signal %d (%s)", tester->options.command[0],
                         WTERMSIG(status), strsignal(WTERMSIG(status)));
    return ran ? WEXITSTATUS(status) : CLI_FAILED;
}

static bool start(cli_tester *tester, const char *path, cli_process_options options,
                  cli_process *process)
{
    ((app_test *)tester->state)->path = path;
    options.function = run_test;
    options.argument = tester;
    return cli_process_start(process, &options);
}

static bool is_interesting(cli_tester *tester, const cli_process *process)
{
    (void)tester;
    return cli_process_succeeded(process);
}

static void close_test(cli_tester *tester)
{
    cli_launch_free(&((app_test *)tester->state)->launch);
    cli_subject_close(tester);
}

static bool open_test(cli_tester *tester)
{
    app_test *test = cli_subject_open(tester, sizeof *test, false);
    if (!test)
        return false;
    test->subject.evidence = cli_format("the command exits 0");
    if (cli_app_prepare(tester, &test->launch))
        return true;
    close_test(tester);
    return false;
}

const cli_test_kind cli_test_app = {
    .name = "--app",
    .takes_command = true,
    .keeps_interface = true,
    .open = open_test,
    .start = start,
    .is_interesting = is_interesting,
    .finish = cli_subject_report,
    .close = close_test,
};
