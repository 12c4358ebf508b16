/* Finds a shader's capture, its pipelines, and the values that they specialize it with. */
#include "cli/builtin_subject.h"

#include "capture/format.h"
#include "cli/support/message.h"
#include "cli/support/module_file.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vulkan/vulkan_core.h>

enum {
    HASH_DIGITS = 16,
    PROBE_TIMEOUT = 600
};

static bool lies_in_capture(const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    char *index = cli_format("%.*s" CAPTURE_INDEX, (int)(name - path), path);
    bool found = strspn(name, "0123456789abcdefABCDEF") == HASH_DIGITS &&
                 name[HASH_DIGITS] == '.' && access(index, F_OK) == 0;
    free(index);
    return found;
}

/* The last capture stays open, since a campaign asks for it once for each of its shaders. */
static const capture_index *capture_of(const char *path)
{
    static capture_index *last;
    char *copy = cli_allocated(strdup(path));
    const char *folder = dirname(copy);
    if (last && strcmp(last->folder, folder) != 0) {
        capture_close(last);
        last = NULL;
    }
    if (!last)
        last = capture_open(folder);
    free(copy);
    return last;
}

static int urgency(const recorded_pipeline *pipeline)
{
    return pipeline->finished ? pipeline->result < 0 : 2;
}

static int compare_by_urgency(const void *a, const void *b, void *context)
{
    const recorded_pipeline *all = context;
    size_t left = *(const size_t *)a;
    size_t right = *(const size_t *)b;
    int difference = urgency(&all[right]) - urgency(&all[left]);
    return difference ? difference : (left > right) - (left < right);
}

static void find_pipelines(cli_subject *subject)
{
    subject->pipelines =
        capture_pipelines_of(subject->index, subject->code, &subject->pipeline_count);
    qsort_r(subject->pipelines, subject->pipeline_count, sizeof *subject->pipelines,
            compare_by_urgency, subject->index->pipelines);
    subject->pipeline = subject->pipeline_count ? subject->pipelines[0] : CAPTURE_NONE;
}

const json_t *cli_subject_device(const cli_subject *subject)
{
    const capture_index *index = subject->index;
    return json_array_get(index->devices, subject->pipeline == CAPTURE_NONE
                                              ? json_array_size(index->devices) - 1
                                              : index->pipelines[subject->pipeline].device);
}

bool cli_adopt_capture_target(cli_tester *tester)
{
    if (!lies_in_capture(tester->input_path))
        return true;
    cli_subject subject = {.index = capture_of(tester->input_path)};
    char *error = NULL;
    if (subject.index &&
        capture_find_code(subject.index, tester->input_path, &subject.code, &error))
        find_pipelines(&subject);
    if (subject.pipelines && cli_subject_device(&subject)) {
        cli_target recorded = capture_target(cli_subject_device(&subject));
        tester->target.relaxations |= recorded.relaxations;
        if (!tester->target.environment)
            tester->target.environment = recorded.environment;
    }
    free(subject.pipelines);
    free(error);
    return subject.index != NULL;
}

static void read_specialization(cli_subject *subject, const json_t *stage)
{
    const json_t *constants = json_object_get(stage, "specialization");
    size_t count = json_array_size(constants);
    whittle_spec_value *values = cli_allocated(calloc(count + 1, sizeof *values));
    for (size_t i = 0; i < count; i++) {
        const json_t *constant = json_array_get(constants, i);
        values[i].id = (uint32_t)json_integer_value(json_object_get(constant, "id"));
        capture_get_unsigned(json_object_get(constant, "value"), &values[i].bits);
    }
    free((void *)subject->specialization.values);
    subject->specialization = (whittle_specialization){
        values, count, capture_get_string(stage, "entry_point"), WHITTLE_ANY_MODEL};
}

static bool is_user(const cli_subject *subject, size_t pipeline)
{
    for (size_t i = 0; i < subject->pipeline_count; i++) {
        if (subject->pipelines[i] == pipeline)
            return true;
    }
    return false;
}

/* The pipeline, or the library in it, that has the shader as a stage; and which stage that is. */
static const recorded_pipeline *find_stage(const cli_subject *subject, size_t *stage)
{
    for (size_t at = subject->pipeline;;) {
        const recorded_pipeline *pipeline = &subject->index->pipelines[at];
        for (*stage = 0; *stage < pipeline->stage_count; ++*stage) {
            if (capture_stage_uses(subject->index, &pipeline->stages[*stage], subject->code))
                return pipeline;
        }
        const size_t *library = pipeline->libraries;
        while (!is_user(subject, *library))
            library++;
        at = *library;
    }
}

void cli_subject_use_pipeline(cli_tester *tester, size_t pipeline)
{
    cli_subject *subject = tester->state;
    subject->pipeline = pipeline;
    size_t number;
    const recorded_pipeline *owner = find_stage(subject, &number);
    json_decref(subject->record);
    subject->record = capture_record(owner);
    read_specialization(subject,
                        json_array_get(json_object_get(subject->record, "stages"), number));
    tester->specialization = &subject->specialization;

    /* Without what a later stage reads, the pipeline would be invalid. */
    uint32_t last_stages = VK_SHADER_STAGE_COMPUTE_BIT | VK_SHADER_STAGE_FRAGMENT_BIT;
    tester->keeps_interface = !(owner->stages[number].stage & last_stages);
}

static char *find_subject(cli_tester *tester, bool needs_pipeline)
{
    cli_subject *subject = tester->state;
    const char *path = tester->input_path;
    char *error = NULL;
    if (!capture_find_code(subject->index, path, &subject->code, &error) ||
        !capture_load_code(subject->index, subject->code, &subject->input, &error))
        return error;
    find_pipelines(subject);
    if (needs_pipeline && subject->pipeline == CAPTURE_NONE)
        return cli_format("no pipeline of the capture uses %s; --app needs none", path);
    if (subject->pipeline == CAPTURE_NONE)
        return NULL;
    cli_subject_use_pipeline(tester, subject->pipeline);
    return subject->record ? NULL : cli_format("the record of %s's pipeline is not JSON", path);
}

void *cli_subject_open(cli_tester *tester, size_t size, bool needs_pipeline)
{
    if (!lies_in_capture(tester->input_path)) {
        cli_error("%s needs a shader of a capture, CAPTURE/HASH.spv beside its " CAPTURE_INDEX
                  ", and %s is none",
                  tester->options.kind->name, tester->input_path);
        return NULL;
    }
    const capture_index *index = capture_of(tester->input_path);
    if (!index)
        return NULL;
    cli_subject *subject = tester->state = cli_allocated(calloc(1, size));
    subject->index = index;
    char *error = find_subject(tester, needs_pipeline);
    if (error) {
        cli_error("%s", error);
        free(error);
        cli_subject_close(tester);
        return NULL;
    }
    /* A cached binary would hide a change of the environment, and candidates are not worth one. A
     * program is left its cache, since it has many other shaders. */
    if (needs_pipeline) {
        setenv("MESA_SHADER_CACHE_DISABLE", "true", false);
        setenv("__GL_SHADER_DISK_CACHE", "0", false);
    }
    return subject;
}

void cli_subject_close(cli_tester *tester)
{
    cli_subject *subject = tester->state;
    free((void *)subject->specialization.values);
    json_decref(subject->record);
    free(subject->pipelines);
    free(subject->input.words);
    free(subject->evidence);
    free(subject);
    tester->state = NULL;
    tester->specialization = NULL;
}

uint64_t cli_subject_hash(const cli_subject *subject)
{
    return subject->index->codes[subject->code].original;
}

char *cli_subject_recorded_passes(const cli_subject *subject)
{
    whittle_passes passes = {0};
    size_t i;
    const json_t *name;
    json_array_foreach(json_object_get(cli_subject_device(subject), "passes"), i, name) {
        whittle_passes one = {0};
        if (i < WHITTLE_MAX_STEPS && json_is_string(name) &&
            whittle_parse_passes(json_string_value(name), &one, NULL, 0) && one.count == 1)
            passes.steps[passes.count++] = one.steps[0];
    }
    return cli_pass_list(&passes);
}

void cli_subject_optimize(const cli_subject *subject, cli_module *module)
{
    bool specializes = subject->record && whittle_passes_specialize(&subject->passes);
    whittle_options options = {.passes = &subject->passes,
                               .specialization = specializes ? &subject->specialization : NULL};
    whittle_result result;
    if (whittle_optimize(module->words, module->word_count, &options, &result) != WHITTLE_CHANGED)
        return;
    free(module->words);
    *module = (cli_module){result.words, result.word_count};
}

bool cli_subject_probe(cli_tester *tester, const char *path, cli_process *process)
{
    cli_process_options options = {
        .timeout = tester->options.timeout > 0 ? tester->options.timeout : PROBE_TIMEOUT,
        .output = CLI_OUTPUT_CAPTURE,
    };
    cli_tester_show_progress(tester);
    if (!tester->options.kind->start(tester, path, options, process))
        return false;
    tester->calls++;
    cli_process_wait_any(process, 1);
    tester->testing_seconds += process->seconds;
    if (process->outcome == CLI_CANCELLED)
        cli_process_free(process);
    return process->outcome != CLI_CANCELLED;
}

int cli_call_in_fork(int (*work)(void *argument), void *argument)
{
    fflush(NULL);
    pid_t child = fork();
    if (child < 0)
        _exit(cli_error("cannot start a process: %s", strerror(errno)));
    int status = 0;
    if (child == 0) {
        status = work(argument);
        fflush(NULL);
        _exit(status);
    }
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    return status;
}
