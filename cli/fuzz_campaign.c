/* A campaign: for each shader and seed, tests a variant, and shrinks it if it is interesting.
 *
 * A finding is saved as FOLDER/GROUP/HASH-SEED.spv with its log. GROUP names the test and the kinds
 * of transformation that are left, since findings that need the same kinds are likely to be one
 * bug. No name depends on the rest of the run, so jobs with other seeds can share the folder.
 */
#include "cli/capture/index.h"
#include "cli/fuzz.h"
#include "cli/support/file.h"
#include "cli/support/message.h"

#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan_core.h>

enum {
    MAX_GROUP_NAME = 200, /* within what file systems allow */
    DEFAULT_TIMEOUT = 60,
    TASK_SIZE = 100
};

typedef struct campaign {
    const fuzz_request *request;
    json_t *groups; /* from a group's name to its count of findings */
    uint64_t shaders, variants, findings, skipped, timeouts;
    size_t shader_count;  /* of all that are to be tried */
    char task[TASK_SIZE]; /* for the progress line */
    bool failed;
} campaign;

static void describe_task(campaign *run, uint64_t seed)
{
    snprintf(run->task, sizeof run->task,
             "shader %" PRIu64 " of %zu, seed %" PRIu64 ", %" PRIu64 " findings: ", run->shaders,
             run->shader_count, seed, run->findings);
}

static bool has_kind(const fuzz_log *log, size_t kind)
{
    for (size_t index = 0; index < log->count; index++) {
        if (log->records[index].kind == kind)
            return true;
    }
    return false;
}

/* "crash/add-dead-block+split-block" */
static char *name_group(const cli_test_kind *test, const fuzz_log *log)
{
    char kinds[MAX_GROUP_NAME] = "";
    const whittle_description *kind;
    for (size_t index = 0; (kind = fuzz_kind_description(index)); index++) {
        size_t length = strlen(kinds);
        if (has_kind(log, index))
            (void)snprintf(kinds + length, sizeof kinds - length, "%s%s", length ? "+" : "",
                           kind->name);
    }
    bool is_built_in = strncmp(test->name, "--", 2) == 0;
    return cli_format("%s/%s", is_built_in ? test->name + 2 : "test", *kinds ? kinds : "unchanged");
}

/* `tester` is NULL if the finding did not repeat. */
static bool save_finding(campaign *run, const char *group, const fuzz_input *input, uint64_t seed,
                         cli_tester *tester, const fuzz_variant *variant)
{
    char *folder = cli_format("%s/%s", run->request->output, group);
    char *path =
        cli_format("%s/" CAPTURE_HASH "-%" PRIu64 ".spv", folder, variant->log.input_hash, seed);
    char *log_path = cli_format("%s.log", path);
    bool saved = cli_make_folder(folder) && cli_fuzz_save(input, variant, path, log_path) &&
                 (!tester || cli_fuzz_report(input, tester, variant, path));
    if (saved) {
        cli_progress_end();
        printf("%s\n", path);
        fflush(stdout);
        json_int_t count = json_integer_value(json_object_get(run->groups, group));
        json_object_set_new(run->groups, group, json_integer(count + 1));
        run->findings++;
    }
    free(log_path);
    free(path);
    free(folder);
    return saved;
}

/* Shrinks a variant that was interesting twice, and saves it. Returns whether to go on. */
static bool shrink_and_save(campaign *run, cli_tester *tester, const fuzz_input *input,
                            uint64_t seed, fuzz_variant *variant)
{
    search state = cli_fuzz_shrink(input, tester, variant);
    char *group = name_group(tester->options.kind, &variant->log);
    bool saved = state.end == SEARCH_FLAKY ? save_finding(run, "flaky", input, seed, NULL, variant)
                                           : save_finding(run, group, input, seed, tester, variant);
    free(group);
    search_free(&state);
    return saved && state.end != SEARCH_STOPPED && state.end != SEARCH_NO_MEMORY;
}

/* With a tester of its own, since a test holds on to the first failure that it sees. */
static bool pursue(campaign *run, const cli_test_options *test, const fuzz_input *input,
                   uint64_t seed, fuzz_variant *variant)
{
    describe_task(run, seed);
    cli_tester tester = cli_fuzz_tester(*test, input);
    cli_verdict verdict = CLI_NO_VERDICT;
    bool goes_on = false;
    if (cli_tester_open(&tester)) {
        cli_module module = cli_fuzz_module(input, variant);
        char *name = cli_format("on a second run, seed %" PRIu64 " of %s", seed, input->path);
        verdict = cli_tester_try(&tester, &module, name);
        if (verdict == CLI_INTERESTING)
            goes_on = shrink_and_save(run, &tester, input, seed, variant);
        else if (verdict == CLI_NOT_INTERESTING)
            goes_on = save_finding(run, "flaky", input, seed, NULL, variant);
        free(name);
        cli_tester_close(&tester);
    }
    if (verdict == CLI_NO_VERDICT)
        cli_note("seed %" PRIu64 " of %s was interesting once, but is not confirmed; try it again",
                 seed, input->path);
    return goes_on;
}

static search_candidate candidate_of(cli_module module)
{
    return (search_candidate){module.words, module.word_count * sizeof *module.words, 0};
}

/* Tests as many seeds at once as there are jobs. Returns how many it has dealt with; 0 to stop. */
static size_t try_seeds(campaign *run, cli_tester *tester, fuzz_input *input, uint64_t first_seed)
{
    describe_task(run, first_seed);
    fuzz_variant variants[CLI_MAX_PROCESSES];
    search_candidate candidates[CLI_MAX_PROCESSES];
    fuzz_options options = run->request->options;
    size_t count = 0;
    bool is_sound = true;
    for (;
         is_sound && count < tester->options.jobs && count <= run->request->last_seed - first_seed;
         count++) {
        options.seed = first_seed + count;
        fuzz_generate(input->module.words, input->module.word_count, &options, &variants[count]);
        is_sound = cli_fuzz_check(input, &variants[count]);
        candidates[count] = candidate_of(cli_fuzz_module(input, &variants[count]));
    }
    size_t done = 0;
    if (is_sound) {
        size_t found = cli_tester_search(tester).judge.first_interesting(tester, candidates, count);
        if (found == count)
            done = count;
        else if (found < count &&
                 pursue(run, &tester->options, input, first_seed + found, &variants[found]))
            done = found + 1;
        run->failed |= !done;
    } else {
        cli_note("%s is skipped from seed %" PRIu64 " on", input->path, first_seed);
        run->skipped++;
    }
    for (size_t index = 0; index < count; index++)
        fuzz_variant_free(&variants[index]);
    run->variants += done;
    return done;
}

static bool original_is_sound(campaign *run, cli_tester *tester, const fuzz_input *input)
{
    search_candidate original = candidate_of(input->module);
    size_t found = cli_tester_search(tester).judge.first_interesting(tester, &original, 1);
    run->failed |= found == SEARCH_STOP;
    if (found == 0) {
        cli_note("%s is skipped: it is interesting as it is, which is a job for `whittle reduce`",
                 input->path);
        run->skipped++;
    }
    return found == 1;
}

static void try_test(campaign *run, const cli_test_kind *kind, fuzz_input *input)
{
    cli_test_options test = run->request->test;
    test.kind = kind;
    test.timeout = test.timeout > 0 ? test.timeout : DEFAULT_TIMEOUT;
    uint64_t seed = run->request->options.seed;
    /* After a finding, a new tester is open to other failures again. */
    for (bool goes_on = !run->failed; goes_on;) {
        cli_tester tester = cli_fuzz_tester(test, input);
        if (!cli_tester_open(&tester)) {
            run->failed |= cli_interrupted();
            run->skipped += !cli_interrupted();
            return;
        }
        bool is_first = seed == run->request->options.seed;
        goes_on = !is_first || original_is_sound(run, &tester, input);
        /* A miscompiled variant may loop for ever. Only for --crash is that worth waiting for. */
        if (is_first && kind != &cli_test_crash && run->request->test.timeout <= 0)
            test.timeout = tester.options.timeout =
                cli_timeout_after(tester.testing_seconds, tester.options.jobs);
        for (uint64_t findings = run->findings; goes_on && findings == run->findings;) {
            size_t done = try_seeds(run, &tester, input, seed);
            goes_on = done && done <= run->request->last_seed - seed;
            seed += done;
        }
        run->timeouts += tester.timeouts;
        cli_tester_close(&tester);
    }
}

static void try_input(campaign *run, fuzz_input input, bool may_be_compute)
{
    const cli_test_kind *given = run->request->test.kind;
    run->shaders++;
    describe_task(run, run->request->options.seed);
    input.task = run->task;
    run->failed |= !cli_fuzz_open_input(run->request, &input);
    if (given != &cli_test_differs)
        try_test(run, given ? given : &cli_test_crash, &input);
    if ((!given || given == &cli_test_differs) && may_be_compute)
        try_test(run, &cli_test_differs, &input);
    free(input.module.words);
}

/* `user` is a pipeline that uses it. */
static void try_code(campaign *run, const capture_index *index, size_t code,
                     const recorded_pipeline *user)
{
    char *path = cli_format("%s/" CAPTURE_HASH ".spv", index->folder, index->codes[code].original);
    fuzz_input input = {.path = path,
                        .target = capture_target(json_array_get(index->devices, user->device))};
    char *error = NULL;
    if (capture_load_code(index, code, &input.module, &error)) {
        try_input(run, input,
                  user->stage_count == 1 && user->stages[0].stage == VK_SHADER_STAGE_COMPUTE_BIT);
    } else {
        cli_note("%s", error);
        run->skipped++;
    }
    free(error);
    free(path);
}

/* By shader: the first pipeline that has it, or a variant of it, as a stage; or NULL. */
static const recorded_pipeline **find_first_users(const capture_index *index)
{
    const recorded_pipeline **users = cli_allocated(calloc(index->code_count + 1, sizeof(void *)));
    for (size_t i = index->pipeline_count; i-- > 0;) {
        const recorded_pipeline *pipeline = &index->pipelines[i];
        for (size_t j = 0; j < pipeline->stage_count; j++) {
            if (pipeline->stages[j].code != CAPTURE_NONE)
                users[index->codes[pipeline->stages[j].code].parent] = pipeline;
        }
    }
    return users;
}

static void try_capture(campaign *run, const capture_index *index)
{
    const recorded_pipeline **users = find_first_users(index);
    for (size_t code = 0; code < index->code_count; code++)
        run->shader_count += users[code] != NULL;
    for (size_t code = 0; code < index->code_count && !run->failed; code++) {
        if (users[code])
            try_code(run, index, code, users[code]);
    }
    free((void *)users);
}

static int summarize(const campaign *run, double seconds)
{
    const char *group;
    json_t *count;
    cli_progress_end();
    json_object_foreach(run->groups, group, count)
        cli_note("%5" JSON_INTEGER_FORMAT "  %s", json_integer_value(count), group);
    if (run->timeouts)
        cli_note("%" PRIu64 " tests timed out, and so gave no verdict; --timeout gives them longer",
                 run->timeouts);
    cli_note("%s%" PRIu64 " findings in %zu groups, from %" PRIu64 " tests of variants of %" PRIu64
             " shaders (%" PRIu64 " skipped), %.1f s",
             run->failed ? "stopped early: " : "", run->findings, json_object_size(run->groups),
             run->variants, run->shaders, run->skipped, seconds);
    return run->failed || run->findings || !run->variants ? CLI_FAILED : CLI_DONE;
}

int cli_fuzz_campaign(const fuzz_request *request)
{
    bool is_capture = cli_is_folder(request->input);
    capture_index *index = is_capture ? capture_open(request->input) : NULL;
    if (is_capture && !index)
        return CLI_FAILED;
    campaign run = {.request = request, .groups = cli_allocated(json_object())};
    double started = cli_seconds();
    run.failed = !cli_make_folder(request->output);
    if (index) {
        try_capture(&run, index);
        capture_close(index);
    } else if (!run.failed) {
        run.shader_count = 1;
        try_input(&run, (fuzz_input){.path = request->input, .target = request->target}, true);
    }
    int status = summarize(&run, cli_seconds() - started);
    json_decref(run.groups);
    return status;
}
