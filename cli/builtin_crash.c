/* --crash: the driver still goes wrong in the same way when it builds the shader's pipeline.
 *
 * The way is the outcome, the signal or the result, and the place of a crash, so that a reduction
 * does not slip from one bug to another. The first failure that is seen decides it.
 */
#include "cli/builtin_subject.h"

#include "capture/format.h"
#include "cli/support/message.h"
#include "cli/support/module_file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct crash_test {
    cli_subject subject;
    double timeout;      /* the user's, or 0 */
    replay_verdict last; /* of the last test */
    replay_verdict wanted;
    bool ignores_place;
    char error[REPLAY_TEXT_SIZE]; /* why the last test has no verdict, if so */
    struct slot {
        const cli_process *process;
        replay_job *job;
    } slots[CLI_MAX_PROCESSES + 1]; /* one more for the probes */
} crash_test;

static struct slot *slot_of(crash_test *test, const cli_process *process)
{
    struct slot *slot = test->slots;
    while (slot->process && slot->process != process)
        slot++;
    slot->process = process;
    return slot;
}

static double timeout_of(const crash_test *test)
{
    const recorded_pipeline *pipeline = &test->subject.index->pipelines[test->subject.pipeline];
    double recorded = fmin((double)pipeline->nanoseconds / 1e9, REPLAY_DEFAULT_TIMEOUT);
    return test->timeout > 0 ? test->timeout : cli_timeout_after(recorded, 1);
}

static bool start(cli_tester *tester, const char *path, cli_process_options options,
                  cli_process *process)
{
    (void)options; /* a replay times the build alone, and not the making of the device */
    crash_test *test = tester->state;
    cli_module candidate;
    if (!cli_load_module(path, NULL, &candidate))
        return false;
    replay_options replay = {
        .code = {.swapped = test->subject.code, .swap = &candidate},
        .driver = tester->options.builtin.driver,
        .device = tester->options.builtin.device,
        .timeout = timeout_of(test),
        .quiet = true,
    };
    struct slot *slot = slot_of(test, process);
    replay_free(slot->job);
    slot->job = replay_start(process, test->subject.index, &test->subject.pipeline, 1, &replay);
    free(candidate.words);
    return slot->job != NULL;
}

static bool is_fault(replay_outcome outcome)
{
    return outcome == REPLAY_FAILED || outcome == REPLAY_CRASHED || outcome == REPLAY_HUNG;
}

static bool is_interesting(cli_tester *tester, const cli_process *process)
{
    crash_test *test = tester->state;
    replay_job *job = slot_of(test, process)->job;
    bool has_verdict = replay_finish(job, process);
    memcpy(test->error, job->error, sizeof test->error);
    test->last = has_verdict ? job->verdicts[0] : (replay_verdict){.outcome = REPLAY_UNSUPPORTED};
    if (!is_fault(test->last.outcome))
        return false;
    if (!is_fault(test->wanted.outcome)) {
        test->wanted = test->last;
        test->subject.evidence = cli_format(
            "%s%s%s%s%s\non %s", replay_outcome_name(test->last.outcome),
            *test->last.detail ? ": " : "", test->last.detail, *test->last.place ? " in " : "",
            test->last.place, job->identity.description);
    }
    return test->last.outcome == test->wanted.outcome && test->last.status == test->wanted.status &&
           strcmp(test->last.detail, test->wanted.detail) == 0 &&
           (test->ignores_place || strcmp(test->last.place, test->wanted.place) == 0);
}

static char *describe_refusal(const cli_tester *tester)
{
    const crash_test *test = tester->state;
    if (*test->error)
        return cli_format("%s", test->error);
    if (test->last.outcome == REPLAY_BUILT)
        return cli_format("the driver builds its pipeline");
    return cli_format("its pipeline's outcome is '%s'%s%s%s",
                      replay_outcome_name(test->last.outcome), *test->last.detail ? ": " : "",
                      test->last.detail,
                      is_fault(test->last.outcome) ? ", which is not the first failure" : "");
}

static cli_verdict probe(cli_tester *tester)
{
    static cli_process process; /* one address, and so one slot */
    const crash_test *test = tester->state;
    if (!cli_subject_probe(tester, tester->input_path, &process))
        return CLI_NO_VERDICT;
    if (is_interesting(tester, &process))
        return CLI_INTERESTING;
    if (*test->error)
        cli_error("%s", test->error);
    return *test->error ? CLI_NO_VERDICT : CLI_NOT_INTERESTING;
}

/* The driver may have failed on what the passes made of the shader, and not on the shader. */
static void suggest_variant(const cli_subject *subject)
{
    const recorded_pipeline *pipeline = &subject->index->pipelines[subject->pipelines[0]];
    for (size_t i = 0; i < pipeline->stage_count; i++) {
        const recorded_stage *stage = &pipeline->stages[i];
        if (!capture_stage_uses(subject->index, stage, subject->code) ||
            stage->code == subject->code)
            continue;
        char name[CAPTURE_FILE_NAME_SIZE];
        const recorded_code *variant = &subject->index->codes[stage->code];
        capture_file_name(name, variant->original, variant->variant, "spv");
        cli_note("the layer had changed it; what the driver got is %s/%s", subject->index->folder,
                 name);
    }
}

static void explain_no_fault(const cli_tester *tester)
{
    const crash_test *test = tester->state;
    if (test->last.outcome == REPLAY_BUILT)
        cli_error("%s is not interesting: the driver builds its pipeline%s", tester->input_path,
                  test->subject.pipeline_count > 1 ? "s" : "");
    else
        cli_error("cannot test %s: its pipeline is %s: %s", tester->input_path,
                  replay_outcome_name(test->last.outcome), test->last.detail);
    suggest_variant(&test->subject);
    cli_note("if the driver fails only at a draw or a dispatch, use --app");
}

static bool find_fault(cli_tester *tester)
{
    crash_test *test = tester->state;
    cli_verdict verdict = CLI_NOT_INTERESTING;
    for (size_t i = 0; i < test->subject.pipeline_count && verdict == CLI_NOT_INTERESTING; i++) {
        cli_subject_use_pipeline(tester, test->subject.pipelines[i]);
        verdict = probe(tester);
    }
    if (verdict == CLI_NOT_INTERESTING)
        explain_no_fault(tester);
    if (verdict != CLI_INTERESTING)
        return false;
    cli_note("the driver %.*s", (int)strcspn(test->subject.evidence, "\n"), test->subject.evidence);
    if (test->wanted.outcome == REPLAY_HUNG)
        cli_note("each test that hangs takes %g s; --timeout changes that", timeout_of(test));

    /* A corrupted heap brings a driver down in another place each time. */
    verdict = *test->wanted.place ? probe(tester) : CLI_INTERESTING;
    test->ignores_place = verdict == CLI_NOT_INTERESTING;
    return verdict != CLI_NO_VERDICT;
}

static void close_test(cli_tester *tester)
{
    crash_test *test = tester->state;
    for (size_t i = 0; i <= CLI_MAX_PROCESSES; i++)
        replay_free(test->slots[i].job);
    cli_subject_close(tester);
}

/* The fuzzer's input is meant to build; any doubt about the driver must not pass for that. */
static bool can_build(cli_tester *tester)
{
    const crash_test *test = tester->state;
    cli_verdict verdict = probe(tester);
    if (verdict != CLI_NOT_INTERESTING || test->last.outcome == REPLAY_BUILT)
        return verdict != CLI_NO_VERDICT;
    explain_no_fault(tester);
    return false;
}

static bool open_test(cli_tester *tester)
{
    crash_test *test = cli_subject_open(tester, sizeof *test, true);
    if (!test)
        return false;
    test->timeout = tester->options.timeout;
    if (tester->compares_with_input ? can_build(tester) : find_fault(tester))
        return true;
    close_test(tester);
    return false;
}

const cli_test_kind cli_test_crash = {
    .name = "--crash",
    .open = open_test,
    .start = start,
    .is_interesting = is_interesting,
    .describe_refusal = describe_refusal,
    .finish = cli_subject_report,
    .close = close_test,
};
