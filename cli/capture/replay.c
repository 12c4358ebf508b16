/* Runs builds in a child, and turns the way in which the child ended into a verdict.
 *
 * The child writes its verdicts into shared memory, so those before a crash are kept. It sets an
 * alarm for each pipeline, whose signal ends it if the driver hangs.
 */
#include "cli/capture/replay.h"

#include "cli/capture/build.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>

enum {
    MOST_PER_CHILD = 4096,
    SECONDS_PER_CHILD = 3, /* after which it starts no more builds, so that results show */
    SECONDS_FOR_DEVICE = 60
};

typedef struct child_work {
    replay_job *job;
    const capture_index *index;
    const size_t *pipelines;
    const replay_options *options;
    double timeout;
} child_work;

const char *replay_outcome_name(replay_outcome outcome)
{
    static const char *const names[] = {"built", "failed",      "crashed",
                                        "hung",  "unsupported", "damaged"};
    return names[outcome];
}

const char *replay_result_name(int32_t result)
{
#define NAME(result)                                                                               \
    case result:                                                                                   \
        return #result
    switch (result) {
        NAME(VK_ERROR_OUT_OF_HOST_MEMORY);
        NAME(VK_ERROR_OUT_OF_DEVICE_MEMORY);
        NAME(VK_ERROR_INITIALIZATION_FAILED);
        NAME(VK_ERROR_DEVICE_LOST);
        NAME(VK_ERROR_LAYER_NOT_PRESENT);
        NAME(VK_ERROR_EXTENSION_NOT_PRESENT);
        NAME(VK_ERROR_FEATURE_NOT_PRESENT);
        NAME(VK_ERROR_UNKNOWN);
        NAME(VK_ERROR_VALIDATION_FAILED_EXT);
        NAME(VK_ERROR_INVALID_SHADER_NV);
    default:
        return NULL;
    }
}

void replay_choose_driver(const char *manifest)
{
    /* A program may change its folder before it loads Vulkan. */
    char *path = manifest ? realpath(manifest, NULL) : NULL;
    if (manifest) {
        setenv("VK_DRIVER_FILES", path ? path : manifest, true);
        setenv("VK_ICD_FILENAMES", path ? path : manifest, true);
    }
    free(path);
}

static void set_alarm(double seconds)
{
    struct itimerval timer = {.it_value.tv_sec = (time_t)seconds};
    timer.it_value.tv_usec = (suseconds_t)((seconds - (double)timer.it_value.tv_sec) * 1e6);
    setitimer(ITIMER_REAL, &timer, NULL);
}

static void build_in_turn(const child_work *work, const replay_device *device)
{
    replay_job *job = work->job;
    const recorded_pipeline *all = work->index->pipelines;
    double stop = cli_seconds() + SECONDS_PER_CHILD;
    do {
        replay_build build;
        job->started = cli_seconds();
        job->building = true;
        set_alarm(work->timeout);
        replay_build_pipeline(&build, device, work->index, work->pipelines[job->count],
                              &work->options->code);
        replay_release(&build);
        job->verdicts[job->count] = build.verdict;
        job->building = false;
        job->count++;
    } while (job->count < job->capacity && cli_seconds() < stop &&
             all[work->pipelines[job->count]].device == all[work->pipelines[0]].device);
}

static int run_child(void *argument)
{
    const child_work *work = argument;
    replay_job *job = work->job;
    const json_t *recorded =
        json_array_get(work->index->devices, work->index->pipelines[work->pipelines[0]].device);
    if (!recorded) {
        job->verdicts[job->count++] =
            (replay_verdict){REPLAY_DAMAGED, .detail = "the record of its device is missing"};
        return CLI_DONE;
    }
    if (work->options->quiet) /* Thousands of crashes may be on their way. */
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    replay_choose_driver(work->options->driver);
    replay_watch_for_crash(job->place);
    setvbuf(stdout, NULL, _IONBF, 0); /* for what layers print before a crash */
    set_alarm(SECONDS_FOR_DEVICE);
    replay_device device;
    char *error = NULL;
    if (replay_open_device(&device, recorded, work->options->device, &error)) {
        job->identity = device.identity;
        job->has_device = true;
        build_in_turn(work, &device);
    } else {
        snprintf(job->error, sizeof job->error, "%s", capture_printable(error));
    }
    set_alarm(work->timeout);
    replay_close_device(&device);
    free(error);
    return CLI_DONE;
}

static size_t job_size(size_t capacity)
{
    return sizeof(replay_job) + capacity * sizeof(replay_verdict);
}

replay_job *replay_start(cli_process *process, const capture_index *index, const size_t *pipelines,
                         size_t count, const replay_options *options)
{
    size_t capacity = count < MOST_PER_CHILD ? count : MOST_PER_CHILD;
    replay_job *job = cli_shared_memory(job_size(capacity));
    job->capacity = capacity;
    child_work work = {job, index, pipelines, options,
                       options->timeout > 0 ? options->timeout : REPLAY_DEFAULT_TIMEOUT};
    cli_process_options child = {
        .function = run_child,
        .argument = &work,
        /* For a driver that takes the alarm's signal for itself. */
        .timeout = SECONDS_FOR_DEVICE + SECONDS_PER_CHILD + 2 * work.timeout,
        .output = options->quiet ? CLI_OUTPUT_DISCARD : CLI_OUTPUT_TO_STDERR,
    };
    if (cli_process_start(process, &child))
        return job;
    replay_free(job);
    return NULL;
}

static replay_verdict verdict_of_end(const cli_process *process)
{
    bool signalled = process->outcome == CLI_SIGNALLED;
    if (process->outcome == CLI_TIMED_OUT || (signalled && process->status == SIGALRM))
        return (replay_verdict){.outcome = REPLAY_HUNG};
    replay_verdict verdict = {REPLAY_CRASHED, .status = signalled ? process->status : 0};
    if (signalled)
        snprintf(verdict.detail, sizeof verdict.detail, "%s", strsignal(process->status));
    else
        snprintf(verdict.detail, sizeof verdict.detail, "exit status %d", process->status);
    return verdict;
}

bool replay_finish(replay_job *job, const cli_process *process)
{
    replay_verdict verdict = verdict_of_end(process);
    if (process->outcome == CLI_CANCELLED) {
        snprintf(job->error, sizeof job->error, "interrupted");
        return false;
    }
    if (job->building) {
        verdict.seconds = process->started + process->seconds - job->started;
        if (verdict.outcome == REPLAY_CRASHED)
            snprintf(verdict.place, sizeof verdict.place, "%s", capture_printable(job->place));
        job->verdicts[job->count++] = verdict;
    }
    if (job->count == 0 && !*job->error)
        snprintf(job->error, sizeof job->error, "the driver %s before there was a device%s%.100s",
                 replay_outcome_name(verdict.outcome), *verdict.detail ? ": " : "", verdict.detail);
    return job->count > 0;
}

replay_job *replay_run(const capture_index *index, const size_t *pipelines, size_t count,
                       const replay_options *options)
{
    cli_process process;
    replay_job *job = replay_start(&process, index, pipelines, count, options);
    if (!job)
        return NULL;
    cli_process_wait_any(&process, 1);
    if (replay_finish(job, &process))
        return job;
    cli_error("%s", job->error);
    replay_free(job);
    return NULL;
}

void replay_free(replay_job *job)
{
    if (job)
        munmap(job, job_size(job->capacity));
}
