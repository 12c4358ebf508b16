/* --differs: two sides give different results, and each gives its own again on a second run.
 *
 * A side is a driver, an environment and some code. Its result is the buffers after a dispatch or,
 * with --app, the command's output and exit status. Each run has a process of its own, since a
 * driver reads its environment once.
 */
#include "cli/builtin_subject.h"

#include "cli/capture/dispatch.h"
#include "cli/support/file.h"
#include "cli/support/message.h"
#include "cli/support/module_file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* A test's exit status. */
enum {
    DIFFERS,
    SAME,
    NOT_COMPARED
};

enum {
    SHOWN_CHARACTERS = 200
};

static const double default_tolerance = 1e-3;

typedef struct differs_test {
    cli_subject subject;
    cli_launch launch;    /* with --app */
    bool compares_passes; /* so the second side goes without them */
    const char *path;     /* of the candidate that is being started */
} differs_test;

typedef struct side {
    const cli_tester *tester;
    const char *name;
    const char *driver, *device;
    const char *const *environment;
    const cli_module *code;
    bool skips_passes;
    const replay_buffers *buffers; /* NULL with --app */
    int file;                      /* takes the result */
    replay_identity *identity;     /* in shared memory */
    char *result;
    size_t size;
} side;

/* ---- One run ---- */

static int dispatch(void *argument)
{
    const side *run = argument;
    const cli_subject *subject = run->tester->state;
    cli_module module = cli_copy_module(run->code);
    if (!run->skips_passes)
        cli_subject_optimize(subject, &module);
    cli_apply_environment(run->environment);
    replay_choose_driver(run->driver);
    dup2(STDERR_FILENO, STDOUT_FILENO); /* our output is the evidence, and layers print there */

    replay_device device;
    char *error = NULL;
    replay_code code = {.swapped = subject->code, .swap = &module};
    if (replay_open_device(&device, cli_subject_device(subject), run->device, &error)) {
        *run->identity = device.identity;
        error = replay_dispatch(&device, subject->index, subject->pipeline, &code, run->buffers);
    }
    replay_close_device(&device);
    free(module.words);
    if (error) {
        cli_error("on %s: %s", run->name, capture_printable(error));
        free(error);
        return CLI_FAILED;
    }
    return write(run->file, run->buffers->bytes, run->buffers->size) != (ssize_t)run->buffers->size;
}

static bool run_dispatch(side *run)
{
    int status = cli_call_in_fork(dispatch, run);
    if (WIFSIGNALED(status))
        cli_error("%s crashed: %s", run->name, strsignal(WTERMSIG(status)));
    return status == 0;
}

static bool run_command(const side *run)
{
    const differs_test *test = run->tester->state;
    cli_app_setup setup = {run->driver, run->environment, run->skips_passes, run->file};
    int status;
    if (!cli_app_run(run->tester, &test->launch, run->code, &setup, &status))
        return false;
    lseek(run->file, 0, SEEK_END);
    if (WIFSIGNALED(status))
        dprintf(run->file, "\n(signal %d)\n", WTERMSIG(status));
    else
        dprintf(run->file, "\n(exit status %d)\n", WEXITSTATUS(status));
    return true;
}

static bool run_side(side *run)
{
    run->file = memfd_create("result", MFD_CLOEXEC);
    run->result = NULL;
    if (run->buffers ? run_dispatch(run) : run_command(run)) {
        lseek(run->file, 0, SEEK_SET);
        run->result = cli_read_descriptor(run->file, "a result", &run->size);
    }
    close(run->file);
    return run->result != NULL;
}

/* ---- Comparing ---- */

static bool has_same_bytes(const side *first, const side *second)
{
    return first->size == second->size && memcmp(first->result, second->result, first->size) == 0;
}

static bool repeats(const side *earlier)
{
    side again = *earlier;
    if (!run_side(&again))
        return false;
    bool same = has_same_bytes(earlier, &again);
    if (!same)
        cli_error("the result does not repeat: %s gives another on a second run", earlier->name);
    free(again.result);
    return same;
}

/* Shows the line of each output in which they part. */
static char *describe_outputs(side sides[2])
{
    if (has_same_bytes(&sides[0], &sides[1]))
        return NULL;
    size_t start = 0;
    for (size_t at = 0;
         at < sides[0].size && at < sides[1].size && sides[0].result[at] == sides[1].result[at];
         at++) {
        if (sides[0].result[at] == '\n')
            start = at + 1;
    }
    char *lines[2];
    for (size_t i = 0; i < 2; i++) {
        const char *line = sides[i].result + start;
        size_t length = strcspn(line, "\n");
        lines[i] = capture_printable(
            cli_format("%.*s", length < SHOWN_CHARACTERS ? (int)length : SHOWN_CHARACTERS, line));
    }
    char *text = cli_format("the command gives '%s' against '%s'", lines[0], lines[1]);
    free(lines[0]);
    free(lines[1]);
    return text;
}

static char *describe_difference(const cli_builtin_options *options, side sides[2])
{
    if (!sides[0].buffers)
        return describe_outputs(sides);
    return replay_compare_buffers(sides[0].buffers, sides[0].result, sides[1].result,
                                  options->has_tolerance ? options->tolerance : default_tolerance);
}

static void print_devices(FILE *stream, const side sides[2])
{
    if (sides[0].buffers)
        fprintf(stream, "on %s\nagainst %s\n", sides[0].identity->description,
                sides[1].identity->description);
}

static int compare(const cli_builtin_options *options, side sides[2])
{
    if (!run_side(&sides[0]) || !run_side(&sides[1]))
        return NOT_COMPARED;
    char *difference = describe_difference(options, sides);
    int status = NOT_COMPARED;
    if (!difference) {
        cli_note("both sides give the same result%s",
                 sides[0].buffers ? "; --data-seed N gives them other data, and --app the program's"
                                  : "");
        print_devices(stderr, sides);
        status = SAME;
    } else if (repeats(&sides[0]) && repeats(&sides[1])) {
        puts(difference);
        print_devices(stdout, sides);
        status = DIFFERS;
    }
    free(difference);
    return status;
}

static int compare_candidate(const cli_tester *tester, const cli_module *candidate,
                             const replay_buffers *buffers)
{
    const differs_test *test = tester->state;
    const cli_builtin_options *options = &tester->options.builtin;
    replay_identity *identities = cli_shared_memory(2 * sizeof *identities);
    side sides[2] = {{tester, "the tested side", options->driver, options->device,
                      .code = candidate, .buffers = buffers, .identity = identities}};
    sides[1] = sides[0];
    sides[1].name = "the other side";
    sides[1].environment = options->against_environment;
    sides[1].skips_passes = test->compares_passes;
    sides[1].identity = identities + 1;
    if (options->against_driver)
        sides[1].driver = options->against_driver;
    if (options->against_driver || options->against_device)
        sides[1].device = options->against_device;
    if (tester->compares_with_input)
        sides[1].code = &test->subject.input;
    int status = compare(options, sides);
    free(sides[0].result);
    free(sides[1].result);
    return status;
}

/* The buffers follow from the candidate, so the final one needs nothing of the input. */
static int run_test(void *argument)
{
    const cli_tester *tester = argument;
    const differs_test *test = tester->state;
    cli_module candidate;
    if (!cli_load_module(test->path, NULL, &candidate))
        return NOT_COMPARED;
    replay_buffers buffers = {0};
    char message[WHITTLE_MESSAGE_SIZE];
    int status = NOT_COMPARED;
    if (tester->options.kind->takes_command)
        status = compare_candidate(tester, &candidate, NULL);
    else if (replay_seed_buffers(tester->compares_with_input ? &test->subject.input : &candidate,
                                 tester->options.builtin.data_seed, &buffers, message))
        status = compare_candidate(tester, &candidate, &buffers);
    else
        cli_error("%s; --differs --app can test it in the program", message);
    replay_free_buffers(&buffers);
    free(candidate.words);
    return status;
}

/* ---- The kind ---- */

static bool start(cli_tester *tester, const char *path, cli_process_options options,
                  cli_process *process)
{
    ((differs_test *)tester->state)->path = path;
    options.function = run_test;
    options.argument = tester;
    return cli_process_start(process, &options);
}

static bool is_interesting(cli_tester *tester, const cli_process *process)
{
    cli_subject *subject = tester->state;
    if (!cli_process_succeeded(process))
        return false;
    free(subject->evidence);
    subject->evidence = cli_format("%s", process->output);
    return true;
}

/* The fuzzer's input must be one that can be compared, with itself. */
static bool can_compare(cli_tester *tester)
{
    cli_process process;
    if (!cli_subject_probe(tester, tester->input_path, &process))
        return false;
    bool can = process.outcome == CLI_EXITED && process.status != NOT_COMPARED;
    if (!can)
        cli_error("cannot compare the results of %s%s", tester->input_path,
                  process.outcome == CLI_TIMED_OUT ? ": it runs too long" : "");
    fputs(can ? "" : process.errors, stderr);
    cli_process_free(&process);
    return can;
}

/* Perhaps only one pipeline's constants bring the difference out. The last is left for the tester
 * to try, and to explain. */
static bool choose_pipeline(cli_tester *tester)
{
    const cli_subject *subject = tester->state;
    bool found = false;
    for (size_t i = 1; i < subject->pipeline_count && !found; i++) {
        cli_process process;
        if (!cli_subject_probe(tester, tester->input_path, &process))
            return false;
        found = cli_process_succeeded(&process);
        cli_process_free(&process);
        if (!found)
            cli_subject_use_pipeline(tester, subject->pipelines[i]);
    }
    return true;
}

static bool prepare_dispatch(cli_tester *tester)
{
    differs_test *test = tester->state;
    cli_subject *subject = &test->subject;
    const recorded_pipeline *pipeline = &subject->index->pipelines[subject->pipeline];
    if (pipeline->stage_count != 1 || pipeline->stages[0].stage != VK_SHADER_STAGE_COMPUTE_BIT) {
        cli_error("%s is no compute shader; --differs --app can test it in the program",
                  tester->input_path);
        return false;
    }
    const char *given = tester->options.builtin.passes;
    char *recorded = cli_subject_recorded_passes(subject);
    if (test->compares_passes)
        whittle_parse_passes(given ? given : recorded, &subject->passes, NULL, 0);
    free(recorded);
    return true;
}

static void close_test(cli_tester *tester)
{
    cli_launch_free(&((differs_test *)tester->state)->launch);
    cli_subject_close(tester);
}

static bool prepare(cli_tester *tester, bool has_other_side)
{
    differs_test *test = tester->state;
    bool uses_app = tester->options.kind->takes_command;
    /* The second side's `skip` hides that of a settings file, so the first must not obey it. */
    if (uses_app && test->compares_passes && !cli_launch_get(&test->launch, "skip"))
        cli_launch_set(&test->launch, "skip", "none");
    if (!(uses_app ? cli_app_prepare(tester, &test->launch) : prepare_dispatch(tester)))
        return false;
    if (!has_other_side && test->subject.passes.count == 0) {
        cli_error("there is nothing to compare: give --passes, or one of the --against options");
        return false;
    }
    return tester->compares_with_input ? can_compare(tester) : uses_app || choose_pipeline(tester);
}

static bool open_test(cli_tester *tester)
{
    const cli_builtin_options *options = &tester->options.builtin;
    differs_test *test =
        cli_subject_open(tester, sizeof *test, !tester->options.kind->takes_command);
    if (!test)
        return false;
    bool has_other_side = tester->compares_with_input || options->against_driver ||
                          options->against_device || options->against_environment[0];
    test->compares_passes = options->passes || !has_other_side;
    if (prepare(tester, has_other_side))
        return true;
    close_test(tester);
    return false;
}

#define DIFFERS_KIND                                                                               \
    .name = "--differs", .keeps_defined = true, .open = open_test, .start = start,                 \
    .is_interesting = is_interesting, .finish = cli_subject_report, .close = close_test

const cli_test_kind cli_test_differs = {DIFFERS_KIND};
const cli_test_kind cli_test_app_differs = {DIFFERS_KIND, .takes_command = true,
                                            .keeps_interface = true};
