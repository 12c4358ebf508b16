/* Runs the tests of a search, and the first kind of test: the user's command. */
#include "cli/reduce_tester.h"

#include "cli/reduce_scratch.h"
#include "cli/support/message.h"

#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    FIRST_TIMEOUT = 3600, /* seconds */
    LEAST_TIMEOUT = 10,
    TIMEOUT_FACTOR = 10,
    HEAD_BYTES = 256,
    SHOWN_OUTPUT = 4000 /* bytes from the end of each stream */
};

/* ---- The user's command ---- */

/* A shell runs a script that lacks "#!" itself, and so such tests work with spirv-reduce. */
static bool inspect_script(cli_tester *tester)
{
    static char shell[] = "/bin/sh";
    const char *path = tester->options.command[0];
    FILE *file = strchr(path, '/') && access(path, X_OK) == 0 ? fopen(path, "re") : NULL;
    if (!file)
        return true;
    char head[HEAD_BYTES + 1] = {0};
    size_t size = fread(head, 1, HEAD_BYTES, file);
    fclose(file);
    bool has_mark = strncmp(head, "\xef\xbb\xbf#!", strlen("\xef\xbb\xbf#!")) == 0;
    bool names_interpreter = strncmp(head, "#!", strlen("#!")) == 0;
    if (has_mark || (names_interpreter && head[strcspn(head, "\r\n")] == '\r')) {
        cli_error("cannot run %s: its first line %s", path,
                  has_mark ? "starts with a byte order mark" : "ends in CRLF, as saved on Windows");
        return false;
    }
    if (size && strlen(head) == size && !names_interpreter)
        tester->state = shell;
    return true;
}

static bool start_command(cli_tester *tester, const char *path, cli_process_options options,
                          cli_process *process)
{
    size_t count = 0;
    while (tester->options.command[count])
        count++;
    const char **arguments = cli_allocated(calloc(count + 3, sizeof *arguments));
    arguments[0] = tester->state; /* the shell, if it needs one */
    memcpy(arguments + 1, tester->options.command, count * sizeof *arguments);
    arguments[count + 1] = path;
    options.argv = arguments[0] ? arguments : arguments + 1;
    bool started = cli_process_start(process, &options);
    if (!started && count > 0 && strchr(tester->options.command[0], ' '))
        cli_note("no shell splits the test's command; give each of its arguments apart");
    free(arguments);
    return started;
}

static bool command_succeeded(cli_tester *tester, const cli_process *process)
{
    (void)tester;
    return cli_process_succeeded(process);
}

static const cli_test_kind user_command = {
    .name = "a test",
    .takes_command = true,
    .open = inspect_script,
    .start = start_command,
    .is_interesting = command_succeeded,
};

/* ---- Options ---- */

bool cli_take_test_option(cli_test_options *options, int option, const char *argument)
{
    switch (option) {
    case CLI_TEST_JOBS:
        return cli_parse_number("--jobs", argument, 1, CLI_MAX_PROCESSES, &options->jobs);
    case CLI_TEST_STEP_LIMIT:
        return cli_parse_number("--step-limit", argument, 0, UINT64_MAX, &options->step_limit);
    case CLI_TEST_TIMEOUT:
        return cli_parse_seconds("--timeout", argument, &options->timeout);
    case CLI_TEST_FILE_PREFIX:
        options->file_prefix = argument;
        return true;
    default:
        return cli_take_builtin_option(&options->builtin, option, argument);
    }
}

bool cli_take_test_command(cli_test_options *options, char **command)
{
    if (!cli_choose_builtin(options))
        return false;
    if (!options->kind)
        options->kind = &user_command;
    options->command = command;
    if (options->kind->takes_command == (command[0] != NULL))
        return true;
    if (command[0])
        cli_usage_error("%s takes no command, but '%s' follows", options->kind->name, command[0]);
    else
        cli_usage_error("%s needs a command, after --", options->kind->name);
    return false;
}

/* ---- Running ---- */

bool cli_tester_open(cli_tester *tester)
{
    if (!tester->options.jobs)
        tester->options.jobs = 1;
    tester->started = cli_seconds();
    if (!cli_adopt_capture_target(tester))
        return false;
    cli_defer_interrupts();
    tester->scratch = cli_scratch_open(tester->options.file_prefix, tester->output_path);
    if (!tester->scratch)
        return false;
    if (tester->options.kind->open && !tester->options.kind->open(tester)) {
        cli_scratch_close(tester->scratch);
        return false;
    }
    tester->processes = cli_allocated(calloc(tester->options.jobs, sizeof(cli_process)));
    return true;
}

void cli_tester_close(cli_tester *tester)
{
    if (tester->options.kind->close)
        tester->options.kind->close(tester);
    cli_scratch_close(tester->scratch);
    free(tester->processes);
}

void cli_tester_show_progress(const cli_tester *tester)
{
    const char *task = tester->task ? tester->task : "";
    if (tester->calls && tester->best_size)
        cli_progress("%s%zu bytes, %" PRIu64 " test calls, %.1f a second", task, tester->best_size,
                     tester->calls, (double)tester->calls / (cli_seconds() - tester->started));
    else
        cli_progress("%stest call %" PRIu64, task, tester->calls + 1);
}

double cli_timeout_after(double seconds, uint64_t jobs)
{
    /* The jobs may have to share one processor. */
    return fmax(LEAST_TIMEOUT, seconds * (double)(TIMEOUT_FACTOR + jobs - 1));
}

static bool start_test(cli_tester *tester, size_t job, const void *bytes, size_t size)
{
    cli_tester_show_progress(tester);
    cli_process *process = &tester->processes[job];
    char *path = cli_interrupted() ? NULL : cli_scratch_write(tester->scratch, job, bytes, size);
    cli_process_options options = {
        .timeout = tester->options.timeout > 0 ? tester->options.timeout : FIRST_TIMEOUT,
        .output = CLI_OUTPUT_CAPTURE,
    };
    bool started = path && tester->options.kind->start(tester, path, options, process);
    free(path);
    if (started) {
        cli_scratch_watch(tester->scratch, job, process->pid);
        tester->calls++;
    }
    return started;
}

static void end_test(cli_tester *tester, size_t job)
{
    cli_process_cancel(&tester->processes[job]);
    cli_process_free(&tester->processes[job]);
    cli_scratch_release(tester->scratch, job);
}

static cli_verdict verdict_of(cli_tester *tester, const cli_process *process)
{
    if (process->outcome == CLI_CANCELLED)
        return CLI_NO_VERDICT;
    if (tester->options.kind->is_interesting(tester, process))
        return CLI_INTERESTING;
    tester->timeouts += process->outcome == CLI_TIMED_OUT;
    return CLI_NOT_INTERESTING;
}

static void show_stream(const char *title, const char *text)
{
    size_t length = text ? strlen(text) : 0;
    if (!length)
        return;
    cli_note("%sthe test's %s:", length > SHOWN_OUTPUT ? "the end of " : "", title);
    fprintf(stderr, "%s%s", text + (length > SHOWN_OUTPUT ? length - SHOWN_OUTPUT : 0),
            text[length - 1] == '\n' ? "" : "\n");
}

static char *describe_end(const cli_process *process)
{
    if (process->outcome == CLI_TIMED_OUT)
        return cli_format("the test timed out after %g s", process->timeout);
    if (process->outcome == CLI_SIGNALLED)
        return cli_format("the test was ended by signal %d (%s)", process->status,
                          strsignal(process->status));
    return cli_format("the test exited with status %d", process->status);
}

static void explain_refusal(const cli_tester *tester, const cli_process *process, const char *name)
{
    const cli_test_kind *kind = tester->options.kind;
    char *cause = kind->describe_refusal ? kind->describe_refusal(tester) : describe_end(process);
    cli_error("%s is not interesting: %s", name, cause);
    free(cause);
    show_stream("output", process->output);
    show_stream("messages", process->errors);
}

cli_verdict cli_tester_try(cli_tester *tester, const cli_module *module, const char *name)
{
    cli_verdict verdict = CLI_NO_VERDICT;
    tester->best_size = module->word_count * sizeof *module->words;
    if (start_test(tester, 0, module->words, tester->best_size)) {
        const cli_process *process = cli_process_wait_any(tester->processes, 1);
        tester->testing_seconds += process->seconds;
        verdict = verdict_of(tester, process);
        if (verdict == CLI_NOT_INTERESTING)
            explain_refusal(tester, process, name);
        if (verdict == CLI_INTERESTING && tester->options.timeout <= 0)
            tester->options.timeout = cli_timeout_after(process->seconds, tester->options.jobs);
    }
    end_test(tester, 0);
    return verdict;
}

/* Once a candidate is interesting, only those before it still matter. */
static size_t await_first(cli_tester *tester, size_t count)
{
    size_t first = count;
    for (cli_process *process; (process = cli_process_wait_any(tester->processes, first));) {
        size_t job = (size_t)(process - tester->processes);
        cli_verdict verdict = verdict_of(tester, process);
        if (verdict == CLI_NO_VERDICT)
            return SEARCH_STOP;
        end_test(tester, job);
        while (verdict == CLI_INTERESTING && first > job)
            end_test(tester, --first);
    }
    return first;
}

static size_t first_interesting(void *context, const search_candidate *candidates, size_t count)
{
    cli_tester *tester = context;
    double begin = cli_seconds();
    size_t started = 0;
    while (started < count &&
           start_test(tester, started, candidates[started].bytes, candidates[started].size))
        started++;
    size_t first = started == count ? await_first(tester, count) : SEARCH_STOP;
    for (size_t job = 0; job < count; job++)
        end_test(tester, job);
    if (first < count)
        tester->best_size = candidates[first].size;
    tester->testing_seconds += cli_seconds() - begin;
    return first;
}

search cli_tester_search(cli_tester *tester)
{
    return (search){
        .judge = {tester, tester->options.jobs, first_interesting, NULL},
        .step_limit = tester->options.step_limit,
        .rechecks = true,
    };
}

int cli_tester_summarize(const cli_tester *tester, const search *state, const char *result)
{
    static const char *const reasons[] = {
        [SEARCH_GOING] = "complete",
        [SEARCH_STEP_LIMIT] = "stopped at the step limit",
        [SEARCH_STOPPED] = "stopped by an error",
        [SEARCH_FLAKY] = "stopped by a flaky test",
        [SEARCH_NO_MEMORY] = "out of memory",
    };
    cli_progress_end();
    if (state->end == SEARCH_FLAKY)
        cli_error("the test is flaky: it found the result interesting once, but not again. Make it "
                  "repeat its check until the verdict is sure");
    if (tester->timeouts)
        cli_note("%" PRIu64 " of the tests timed out after %g s; --timeout gives them longer",
                 tester->timeouts, tester->options.timeout);
    bool was_interrupted = state->end == SEARCH_STOPPED && cli_interrupted();
    cli_note("%s: %s, %" PRIu64 " test calls, %.2f s (%.2f s in tests)",
             was_interrupted ? "interrupted" : reasons[state->end], result, tester->calls,
             cli_seconds() - tester->started, tester->testing_seconds);
    return state->end == SEARCH_GOING || state->end == SEARCH_STEP_LIMIT ? CLI_DONE : CLI_FAILED;
}
