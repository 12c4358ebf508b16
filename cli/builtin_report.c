/* Writes RESULT.capture: the reduced shader in its pipeline, its disassembly, and report.txt. */
#include "cli/builtin_subject.h"

#include "capture/format.h"
#include "cli/support/file.h"
#include "cli/support/message.h"
#include "cli/support/module_file.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define REPORT "report.txt"
#define REPORT_START "Shader:    "
#define AFTER_PASSES "after-passes"

static bool holds(const char *folder, const char *name)
{
    char *path = cli_format("%s/%s", folder, name);
    bool exists = access(path, F_OK) == 0;
    free(path);
    return exists;
}

static void remove_from(const char *folder, const char *stem, const char *suffix)
{
    char *path = cli_format("%s/%s%s", folder, stem, suffix);
    unlink(path);
    free(path);
}

static void remove_both_forms(const char *folder, const char *stem)
{
    remove_from(folder, stem, ".spv");
    remove_from(folder, stem, ".spvasm");
}

/* A shader that no pipeline uses has no index, so only the report names it. */
static void remove_reported_shader(const char *folder)
{
    char *path = cli_format("%s/" REPORT, folder);
    char *report = cli_read_file(path, NULL);
    char stem[CAPTURE_FILE_NAME_SIZE];
    if (report && sscanf(report, REPORT_START "%16[0-9a-f]", stem) == 1)
        remove_both_forms(folder, stem);
    free(report);
    free(path);
}

static void remove_capture(const char *folder)
{
    capture_index *earlier = capture_open(folder);
    for (size_t i = 0; earlier && i < earlier->code_count; i++) {
        char *stem = cli_format(CAPTURE_HASH, earlier->codes[i].original);
        remove_both_forms(folder, stem);
        free(stem);
    }
    capture_close(earlier);
    remove_from(folder, CAPTURE_INDEX, "");
}

/* Removes the files that an earlier run wrote there, and no others. */
static bool clear_folder(const char *folder, const cli_subject *subject)
{
    bool is_input = cli_is_same_file(folder, subject->index->folder);
    bool has_index = holds(folder, CAPTURE_INDEX);
    bool has_report = holds(folder, REPORT);
    if (is_input || (has_index && !has_report)) {
        cli_error("no reproducer is written, since %s holds %s", folder,
                  is_input ? "the input" : "another capture");
        return false;
    }
    if (has_index)
        remove_capture(folder);
    if (has_report) {
        remove_reported_shader(folder);
        remove_both_forms(folder, AFTER_PASSES);
    }
    return true;
}

static bool save_both_forms(const char *folder, const char *stem, const cli_module *module)
{
    char *binary = cli_format("%s/%s.spv", folder, stem);
    char *assembly = cli_format("%sasm", binary);
    bool saved = cli_save_binary(binary, module) && cli_save_assembly(assembly, module, true);
    free(assembly);
    free(binary);
    return saved;
}

static void print_test(FILE *text, const cli_tester *tester)
{
    const cli_builtin_options *options = &tester->options.builtin;
    const char *const rows[][2] = {
        {"driver", options->driver},
        {"device", options->device},
        {"passes", options->passes},
        {"against-driver", options->against_driver},
        {"against-device", options->against_device},
    };
    fprintf(text, "Test:      %s", tester->options.kind->name);
    if (options->differs && options->app)
        fputs(" --app", text);
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        if (rows[i][1]) {
            fprintf(text, " --%s ", rows[i][0]);
            cli_print_quoted(text, rows[i][1]);
        }
    }
    for (const char *const *change = options->against_environment; *change; change++) {
        fputs(" --against-env ", text);
        cli_print_quoted(text, *change);
    }
    if (options->has_tolerance)
        fprintf(text, " --tolerance %g", options->tolerance);
    if (options->data_seed)
        fprintf(text, " --data-seed %" PRIu64, options->data_seed);
    for (char **word = tester->options.command; *word; word++) {
        fputs(word == tester->options.command ? " -- " : " ", text);
        cli_print_quoted(text, *word);
    }
    fputc('\n', text);
}

static void print_evidence(FILE *text, const char *evidence)
{
    const char *title = "Result:";
    for (const char *line = evidence; line && *line; title = "") {
        int length = (int)strcspn(line, "\n");
        fprintf(text, "%-10s %.*s\n", title, length, line);
        line += length + (line[length] == '\n');
    }
}

static void print_recorded_device(FILE *text, const json_t *device)
{
    char *line = cli_format(
        "%s, %s %s (vendor %#llx, device %#llx, driver version %#llx)",
        capture_get_string(device, "name"), capture_get_string(device, "driver"),
        capture_get_string(device, "driver_info"),
        (unsigned long long)json_integer_value(json_object_get(device, "vendor_id")),
        (unsigned long long)json_integer_value(json_object_get(device, "device_id")),
        (unsigned long long)json_integer_value(json_object_get(device, "driver_version")));
    fprintf(text, "Captured:  on %s\n", capture_printable(line));
    free(line);
}

static bool write_report(const cli_tester *tester, const char *folder, const char *stem,
                         size_t size, bool is_changed_by_passes)
{
    const cli_subject *subject = tester->state;
    char *bytes = NULL;
    size_t length = 0;
    FILE *text = cli_allocated(open_memstream(&bytes, &length));
    fprintf(text, REPORT_START "%s.spv, %zu bytes, reduced from " CAPTURE_HASH ", %zu bytes\n",
            stem, size, cli_subject_hash(subject), subject->input.word_count * sizeof(uint32_t));
    print_test(text, tester);
    print_evidence(text, subject->evidence);
    if (is_changed_by_passes)
        fputs("Passes:    they turn it into " AFTER_PASSES ".spv\n", text);
    print_recorded_device(text, cli_subject_device(subject));
    fprintf(text, "Whittle:   %s", whittle_version());
    if (subject->pipeline != CAPTURE_NONE)
        fputs("; 'whittle replay' builds the pipeline from this folder", text);
    fputc('\n', text);
    fclose(text);
    char *path = cli_format("%s/" REPORT, folder);
    bool written = cli_write_file(path, cli_allocated(bytes), length);
    free(path);
    free(bytes);
    return written;
}

static bool fill_folder(const cli_tester *tester, const cli_module *result, const char *folder)
{
    const cli_subject *subject = tester->state;
    size_t size = result->word_count * sizeof *result->words;
    char *stem = cli_format(CAPTURE_HASH, (uint64_t)XXH3_64bits(result->words, size));
    cli_module optimized = cli_copy_module(result);
    cli_subject_optimize(subject, &optimized);
    bool is_changed = optimized.word_count != result->word_count ||
                      memcmp(optimized.words, result->words, size) != 0;
    replay_code code = {.swapped = subject->code, .swap = result};
    bool written = write_report(tester, folder, stem, size, is_changed) &&
                   save_both_forms(folder, stem, result) &&
                   (!is_changed || save_both_forms(folder, AFTER_PASSES, &optimized)) &&
                   (subject->pipeline == CAPTURE_NONE ||
                    replay_extract(subject->index, &subject->pipeline, 1, &code, folder));
    free(optimized.words);
    free(stem);
    return written;
}

bool cli_subject_report(cli_tester *tester, const cli_module *result, const char *result_path)
{
    if (cli_is_stream(result_path) || access(result_path, F_OK) != 0)
        return true;
    char *folder = cli_format("%s.capture", result_path);
    bool written = cli_make_folder(folder) && clear_folder(folder, tester->state) &&
                   fill_folder(tester, result, folder);
    cli_progress_end();
    if (written)
        cli_note("the reproducer is in %s", folder);
    free(folder);
    return written;
}
