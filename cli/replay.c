/* whittle replay: builds a capture's pipelines without the program. */
#include "cli/capture/replay.h"
#include "capture/format.h"
#include "cli/command.h"
#include "cli/support/message.h"
#include "cli/support/module_file.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    SHOWN_STAGES = 6
};

typedef struct replay_request {
    replay_options options;
    const char *capture;
    const char *hash;
    const char *swap;
    const char *extract;
    bool json;
    bool unfinished;
} replay_request;

static bool take_option(replay_request *request, int option)
{
    switch (option) {
    case 'd':
        request->options.device = optarg;
        return true;
    case 'D':
        request->options.driver = optarg;
        return true;
    case 't':
        return cli_parse_seconds("--timeout", optarg, &request->options.timeout);
    case 'O':
        request->options.code.original = true;
        return true;
    case 's':
        request->swap = optarg;
        return true;
    case 'u':
        request->unfinished = true;
        return true;
    case 'x':
        request->extract = optarg;
        return true;
    case 'j':
        request->json = true;
        return true;
    default:
        cli_usage_hint();
        return false;
    }
}

static int parse_arguments(int argc, char **argv, replay_request *request)
{
    static const struct option options[] = {
        {"device", required_argument, NULL, 'd'},
        {"driver", required_argument, NULL, 'D'},
        {"timeout", required_argument, NULL, 't'},
        {"original", no_argument, NULL, 'O'},
        {"swap", required_argument, NULL, 's'},
        {"unfinished", no_argument, NULL, 'u'},
        {"extract", required_argument, NULL, 'x'},
        {"json", no_argument, NULL, 'j'},
        {0},
    };
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        if (!take_option(request, option))
            return CLI_USAGE;
    }
    if (optind == argc || argc - optind > 2)
        return cli_usage_error("give a capture, and at most one hash");
    request->capture = argv[optind];
    request->hash = argv[optind + 1];
    size_t length = strlen(request->capture);
    if (!request->hash && length > 4 && strcmp(request->capture + length - 4, ".spv") == 0)
        request->hash = request->capture;
    if (request->swap && !request->hash)
        return cli_usage_error("--swap needs the hash of the shader to stand in for");
    return CLI_DONE;
}

static void print_row(const capture_index *index, const recorded_pipeline *pipeline,
                      const replay_verdict *verdict)
{
    printf("%-11s %10.1f ms  %-14s", replay_outcome_name(verdict->outcome), verdict->seconds * 1e3,
           pipeline->kind);
    for (size_t i = 0; i < pipeline->stage_count && i < SHOWN_STAGES; i++) {
        size_t code = pipeline->stages[i].code;
        if (code != CAPTURE_NONE)
            printf(" " CAPTURE_HASH, index->codes[code].original);
    }
    if (pipeline->stage_count > SHOWN_STAGES)
        printf(" and %zu more", pipeline->stage_count - SHOWN_STAGES);
    if (pipeline->library_count)
        printf(" links %zu", pipeline->library_count);
    if (pipeline->name)
        printf(" \"%s\"", capture_printable(pipeline->name));
    printf("%s%s%s%s\n", *verdict->detail ? "  " : "", verdict->detail,
           *verdict->place ? " in " : "", verdict->place);
}

static void print_json(const capture_index *index, const recorded_pipeline *pipeline,
                       const replay_verdict *verdict)
{
    json_t *shaders = json_array();
    for (size_t i = 0; i < pipeline->stage_count; i++) {
        size_t code = pipeline->stages[i].code;
        if (code != CAPTURE_NONE)
            json_array_append_new(shaders, json_sprintf(CAPTURE_HASH, index->codes[code].original));
    }
    /* json_string gives null for text that was cut inside a character. */
    json_t *row = json_pack(
        "{so so? ss? so ss si so? so? sI}", "pipeline", json_sprintf(CAPTURE_HASH, pipeline->id),
        "kind", json_string(pipeline->kind), "name", pipeline->name, "shaders", shaders, "outcome",
        replay_outcome_name(verdict->outcome), "status", verdict->status, "detail",
        json_string(verdict->detail), "place", json_string(verdict->place), "nanoseconds",
        (json_int_t)(verdict->seconds * 1e9));
    json_dumpf(row, stdout, JSON_COMPACT);
    putchar('\n');
    json_decref(row);
}

static void note_device(const replay_job *job, replay_identity *last)
{
    if (!job->has_device || memcmp(&job->identity, last, sizeof *last) == 0)
        return;
    *last = job->identity;
    cli_note("on %s", last->description);
    if (*last->lacks)
        cli_note("the program had these, and this device has not: %s", last->lacks);
}

static int summarize(const size_t totals[REPLAY_OUTCOME_COUNT], size_t count)
{
    char others[REPLAY_TEXT_SIZE] = "";
    size_t length = 0;
    for (replay_outcome outcome = REPLAY_FAILED; outcome < REPLAY_OUTCOME_COUNT; outcome++) {
        if (totals[outcome])
            length += (size_t)snprintf(others + length, sizeof others - length, ", %zu %s",
                                       totals[outcome], replay_outcome_name(outcome));
    }
    cli_note("%zu of %zu built%s", totals[REPLAY_BUILT], count, others);
    return totals[REPLAY_BUILT] == count ? CLI_DONE : CLI_FAILED;
}

/* A child has one device, so each device's pipelines go together. */
static int compare_by_device(const void *a, const void *b, void *context)
{
    const recorded_pipeline *all = context;
    size_t left = *(const size_t *)a;
    size_t right = *(const size_t *)b;
    if (all[left].device != all[right].device)
        return all[left].device < all[right].device ? -1 : 1;
    return (left > right) - (left < right);
}

static int build_all(const capture_index *index, size_t *pipelines, size_t count,
                     const replay_request *request)
{
    size_t totals[REPLAY_OUTCOME_COUNT] = {0};
    replay_identity identity = {0};
    qsort_r(pipelines, count, sizeof *pipelines, compare_by_device, index->pipelines);
    for (size_t done = 0; done < count;) {
        cli_progress("%zu of %zu pipelines", done, count);
        replay_job *job = replay_run(index, pipelines + done, count - done, &request->options);
        cli_progress_end();
        if (!job)
            return CLI_FAILED;
        note_device(job, &identity);
        for (size_t i = 0; i < job->count; i++) {
            const recorded_pipeline *pipeline = &index->pipelines[pipelines[done++]];
            (request->json ? print_json : print_row)(index, pipeline, &job->verdicts[i]);
            totals[job->verdicts[i].outcome]++;
        }
        fflush(stdout);
        replay_free(job);
    }
    return summarize(totals, count);
}

static int extract(const capture_index *index, const size_t *pipelines, size_t count,
                   const replay_request *request)
{
    char *path = cli_format("%s/" CAPTURE_INDEX, request->extract);
    bool taken = access(path, F_OK) == 0;
    free(path);
    if (taken)
        return cli_error("%s already holds a capture", request->extract);
    bool written =
        replay_extract(index, pipelines, count, &request->options.code, request->extract);
    return written ? CLI_DONE : CLI_FAILED;
}

static size_t keep_unfinished(const capture_index *index, size_t *pipelines, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (!index->pipelines[pipelines[i]].finished)
            pipelines[kept++] = pipelines[i];
    }
    return kept;
}

static int replay_selection(const capture_index *index, size_t code, replay_request *request)
{
    size_t count;
    size_t *pipelines = capture_pipelines_of(index, code, &count);
    if (request->unfinished)
        count = keep_unfinished(index, pipelines, count);
    int status = CLI_FAILED;
    cli_module swap = {0};
    if (count == 0) {
        cli_error("the capture has no %spipeline%s", request->unfinished ? "unfinished " : "",
                  request->hash ? " that uses this shader" : "");
    } else {
        cli_target target =
            capture_target(json_array_get(index->devices, index->pipelines[pipelines[0]].device));
        request->options.code.swapped = code;
        request->options.code.swap = request->swap ? &swap : NULL;
        if (!request->swap || cli_load_module(request->swap, &target, &swap))
            status = request->extract ? extract(index, pipelines, count, request)
                                      : build_all(index, pipelines, count, request);
        request->options.code.swap = NULL;
    }
    free(swap.words);
    free(pipelines);
    return status;
}

static int run(int argc, char **argv)
{
    replay_request request = {0};
    int status = parse_arguments(argc, argv, &request);
    if (status != CLI_DONE)
        return status;
    if (request.options.driver && access(request.options.driver, R_OK) != 0)
        return cli_error("cannot read the driver's manifest %s", request.options.driver);
    capture_index *index = capture_open(request.capture);
    if (!index)
        return CLI_FAILED;
    size_t code = CAPTURE_NONE;
    char *error = NULL;
    if (request.hash && !capture_find_code(index, request.hash, &code, &error))
        status = cli_error("%s", error);
    else
        status = replay_selection(index, code, &request);
    free(error);
    capture_close(index);
    return status;
}

const cli_command cli_command_replay = {
    .name = "replay",
    .summary = "Build a capture's pipelines on this machine's driver",
    .usage = "CAPTURE [HASH] [OPTIONS]",
    .help = "Builds every pipeline and shader object, or those that use the shader whose hash\n"
            "starts with HASH, and reports each as built, failed, crashed, hung, unsupported\n"
            "or damaged. Exits 0 if all are built. The Vulkan loader's variables apply.\n\n"
            "Options:\n"
            "  --device DEVICE       A number from 0, or part of a name. By default, one like\n"
            "                        the recorded device, or else the first.\n"
            "  --driver MANIFEST     The driver to use, by its JSON manifest.\n"
            "  --timeout SECONDS     When a pipeline counts as hung. By default 60.\n"
            "  --unfinished          Only the pipelines that never returned from the driver.\n"
            "  --original            Use the program's code, not what the layer handed down.\n"
            "  --swap FILE           Use this binary or assembly in place of shader HASH.\n"
            "  --extract FOLDER      Build nothing; write a capture of just these pipelines.\n"
            "  --json                Print one JSON object for each pipeline.\n",
    .run = run,
};
