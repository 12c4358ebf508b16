/* `whittle opt`: runs passes on files, on several threads, and reports what happened. */
#include "cli/opt.h"

#include "cli/command.h"
#include "cli/support/file.h"
#include "cli/support/message.h"
#include "cli/support/module_file.h"
#include "ir/module.h"

#include <libgen.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_PASSES = 64 /* the bits of whittle_result's changed_by */
};

typedef struct pass_time {
    double seconds;
    size_t runs, changes;
} pass_time;

/* What all threads share. */
typedef struct opt_run {
    const opt_request *request;
    const opt_files *files;
    atomic_size_t next_file, changed, failed, bytes_before, bytes_after;

    /* Only with --time-passes, which uses one thread. */
    pass_time times[MAX_PASSES];
    double seconds;
} opt_run;

/* One module on its way through the passes. */
typedef struct opt_job {
    opt_run *run;
    const opt_file *file;
    double pass_started;
    bool pass_changed, invalid;
} opt_job;

static size_t pass_index(const char *name)
{
    size_t index = 0;
    while (strcmp(whittle_pass_at(index)->name, name) != 0)
        index++;
    return index;
}

/* `when` completes "invalid ...". */
static bool validate(const opt_job *job, const cli_module *module, const char *when,
                     const char *pass)
{
    char *error;
    if (cli_validate(module, &job->run->request->target, &error))
        return true;
    cli_error("%s: invalid %s%s: %s", job->file->input, when, pass, error);
    free(error);
    return false;
}

static void inspect_snapshot(opt_job *job, const whittle_event *event)
{
    const opt_request *request = job->run->request;
    const cli_module module = {(uint32_t *)event->words, event->word_count};
    double started = cli_seconds();
    if (request->print_after >> pass_index(event->pass) & 1) {
        char *error = NULL;
        char *text = cli_disassemble(&module, !request->raw_ids, &error);
        fprintf(stderr, "; %s after %s%s\n%s\n", job->file->input, event->pass,
                job->pass_changed ? "" : " (unchanged)", text ? text : error);
        free(text);
        free(error);
    }
    if (request->validate_each && job->pass_changed && !job->invalid)
        job->invalid = !validate(job, &module, "after ", event->pass);
    if (request->time_passes)
        job->run->seconds -= cli_seconds() - started;
}

static void on_event(void *user, const whittle_event *event)
{
    opt_job *job = user;
    const opt_request *request = job->run->request;
    switch (event->kind) {
    case WHITTLE_PASS_BEGIN:
        if (request->time_passes)
            job->pass_started = cli_seconds();
        break;
    case WHITTLE_PASS_END:
        job->pass_changed = event->changed;
        if (request->time_passes) {
            double seconds = cli_seconds() - job->pass_started;
            pass_time *time = &job->run->times[pass_index(event->pass)];
            *time = (pass_time){time->seconds + seconds, time->runs + 1,
                                time->changes + event->changed};
        }
        break;
    case WHITTLE_PASS_DECLINED:
        if (!request->quiet)
            cli_note("%s: %s declined: %s", job->file->input, event->pass, event->text);
        break;
    case WHITTLE_PASS_OUTPUT:
        inspect_snapshot(job, event);
        break;
    }
}

static bool has_spec_id(ir_module *module, uint32_t id)
{
    ir_for_each_in_list(inst, ir_section_list(module, IR_DECORATIONS)) {
        if (inst->op == SpvOpDecorate && inst->count > 2 &&
            inst->operands[1] == SpvDecorationSpecId && inst->operands[2] == id)
            return true;
    }
    return false;
}

/* Vulkan ignores a value that no constant takes, but typed for one module it is likely a slip. */
static void note_unused_values(ir_module *module, void *context)
{
    const opt_job *job = context;
    const whittle_specialization *specialization = &job->run->request->specialization;
    for (size_t i = 0; i < specialization->value_count; i++) {
        if (!has_spec_id(module, specialization->values[i].id))
            cli_note("%s: no constant has SpecId %u", job->file->input,
                     specialization->values[i].id);
    }
}

/* False after saying why it failed. */
static bool optimize(opt_job *job, const cli_module *input, whittle_result *result)
{
    const opt_request *request = job->run->request;
    if (request->values && !request->quiet && !job->run->files->is_batch)
        ir_with_module(input->words, input->word_count, NULL, note_unused_values, job,
                       result->message);
    whittle_options options = {
        .passes = &request->passes,
        .specialization = &request->specialization,
        .verify = request->verify_each,
        .snapshots = request->print_after || request->validate_each,
        .on_event = on_event,
        .user = job,
    };
    double started = cli_seconds();
    whittle_status status = whittle_optimize(input->words, input->word_count, &options, result);
    if (request->time_passes)
        job->run->seconds += cli_seconds() - started;
    if (status == WHITTLE_CHANGED || status == WHITTLE_UNCHANGED)
        return !job->invalid;
    cli_error("%s: %s: %s", job->file->input, whittle_status_name(status), result->message);
    return false;
}

static bool make_parent_folder(const char *path)
{
    char *copy = cli_format("%s", path);
    bool made = cli_make_folder(dirname(copy));
    free(copy);
    return made;
}

static bool save(const opt_job *job, const cli_module *module, bool input_is_assembly)
{
    const opt_file *file = job->file;
    if (!file->output)
        return true;
    if (!make_parent_folder(file->output))
        return false;
    if (file->format == OPT_ASSEMBLY || (file->format == OPT_AS_INPUT && input_is_assembly))
        return cli_save_assembly(file->output, module, !job->run->request->raw_ids);
    return cli_save_binary(file->output, module);
}

static bool process_file(opt_run *run, const opt_file *file)
{
    const opt_request *request = run->request;
    opt_job job = {.run = run, .file = file};
    cli_module input;
    bool is_assembly;
    if (!cli_load_any_module(file->input, &request->target, &input, &is_assembly))
        return false;

    whittle_result result = {0};
    bool done = (!request->validate || validate(&job, &input, "input", "")) &&
                optimize(&job, &input, &result);
    cli_module output = result.words ? (cli_module){result.words, result.word_count} : input;
    if (done && result.words && request->validate)
        done = validate(&job, &output, "output", "");
    done = done && save(&job, &output, is_assembly);
    if (done) {
        run->changed += result.words != NULL;
        run->bytes_before += input.word_count * sizeof *input.words;
        run->bytes_after += output.word_count * sizeof *output.words;
    }
    whittle_release(&result, NULL);
    free(input.words);
    return done;
}

static void *work(void *shared)
{
    opt_run *run = shared;
    for (size_t index; (index = run->next_file++) < run->files->count;) {
        if (run->files->is_batch && !run->request->quiet && !run->request->print_after)
            cli_progress("%zu of %zu modules", index, run->files->count);
        if (!process_file(run, &run->files->items[index]))
            run->failed++;
    }
    return NULL;
}

static void process_files(opt_run *run)
{
    const opt_request *request = run->request;
    size_t jobs = request->print_after || request->time_passes ? 1 : request->jobs;
    pthread_t *threads = cli_allocated(calloc(jobs, sizeof *threads));
    size_t started = 0;
    while (started + 1 < jobs && started + 1 < run->files->count &&
           pthread_create(&threads[started], NULL, work, run) == 0)
        started++;
    work(run);
    while (started > 0)
        pthread_join(threads[--started], NULL);
    free(threads);
    cli_progress_end();
}

static void print_time(const opt_run *run, const char *name, double seconds)
{
    fprintf(stderr, "%-36s %10.3f %5.1f%%", name, seconds * 1e3,
            run->seconds > 0 ? seconds / run->seconds * 100 : 0);
}

static void print_times(opt_run *run)
{
    fprintf(stderr, "%-36s %10s %6s %8s %8s\n", "PASS", "MS", "SHARE", "RUNS", "CHANGED");
    double rest = run->seconds;
    for (size_t i = 0; i < run->request->passes.count; i++) {
        size_t index = run->request->passes.steps[i];
        pass_time *time = &run->times[index];
        if (time->runs == 0)
            continue;
        print_time(run, whittle_pass_at(index)->name, time->seconds);
        fprintf(stderr, " %8zu %8zu\n", time->runs, time->changes);
        rest -= time->seconds;
        time->runs = 0; /* a pass that runs twice has one row */
    }
    print_time(run, "(parsing, checking and emitting)", rest);
    fputc('\n', stderr);
    print_time(run, "total", run->seconds);
    fputc('\n', stderr);
}

/* Without an output, the count is the result. */
static void print_summary(const opt_run *run)
{
    size_t count = run->files->count;
    char *summary =
        cli_format("%zu module%s: %zu changed, %zu unchanged, %zu failed; %zu -> %zu bytes", count,
                   count == 1 ? "" : "s", run->changed, count - run->changed - run->failed,
                   run->failed, run->bytes_before, run->bytes_after);
    if (!run->request->output)
        printf("%s; nothing written, as there is no -o\n", summary);
    else if (!run->request->quiet || run->failed)
        cli_note("%s", summary);
    free(summary);
}

static int run_opt(int argc, char **argv)
{
    opt_request request;
    opt_files files = {0};
    int status =
        opt_parse_request(argc, argv, &request) ? opt_list_files(&request, &files) : CLI_USAGE;
    if (status == CLI_DONE) {
        opt_run run = {.request = &request, .files = &files};
        process_files(&run);
        if (request.time_passes)
            print_times(&run);
        if (files.is_batch)
            print_summary(&run);
        status = run.failed ? CLI_FAILED : CLI_DONE;
    }
    opt_free_files(&files);
    free(request.values);
    return status;
}

const cli_command cli_command_opt = {
    .name = "opt",
    .summary = "Run the layer's passes on files or folders",
    .usage = "[OPTIONS] IN... [-o OUT]",
    .help = opt_help,
    .run = run_opt,
};
