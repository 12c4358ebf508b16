/* The files of `whittle opt`: which are read, and where and in what format each result goes. */
#include "cli/opt.h"

#include "cli/support/file.h"
#include "cli/support/message.h"
#include "cli/support/module_file.h"

#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void add_file(opt_files *files, const char *input, char *output, opt_format format)
{
    if (files->count == files->capacity) {
        files->capacity = files->capacity * 2 + 1;
        files->items =
            cli_allocated(reallocarray(files->items, files->capacity, sizeof *files->items));
    }
    opt_file *file = &files->items[files->count++];
    file->input = cli_format("%s", input);
    file->output = output;
    file->format = format;
}

/* Where the name's ".spv" or ".spvasm" starts, or NULL. */
static const char *module_suffix(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && (strcasecmp(dot, ".spv") == 0 || strcasecmp(dot, ".spvasm") == 0) ? dot : NULL;
}

/* A file whose result has the path `name` in the output folder. */
static void add_to_folder(const opt_request *request, opt_files *files, const char *input,
                          const char *name)
{
    char *output = NULL;
    if (request->output) {
        const char *suffix = request->format == OPT_AS_INPUT ? NULL : module_suffix(name);
        size_t length = strlen(request->output);
        output =
            cli_format("%s%s%.*s%s", request->output, request->output[length - 1] == '/' ? "" : "/",
                       (int)(suffix ? (size_t)(suffix - name) : strlen(name)), name,
                       (const char *[]){"", ".spv", ".spvasm"}[request->format]);
    }
    add_file(files, input, output, request->format);
}

static int compare_entries(const FTSENT **first, const FTSENT **second)
{
    return strcmp((*first)->fts_name, (*second)->fts_name);
}

static bool add_folder(const opt_request *request, opt_files *files, char *folder)
{
    struct stat output = {0};
    if (request->output)
        stat(request->output, &output);
    FTS *walk = cli_allocated(fts_open((char *[]){folder, NULL}, FTS_LOGICAL, compare_entries));
    bool readable = true;
    for (FTSENT *entry; (entry = fts_read(walk));) {
        if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR) {
            cli_error("cannot read %s: %s", entry->fts_path, strerror(entry->fts_errno));
            readable = false;
        } else if (entry->fts_info == FTS_D) {
            /* The results of an earlier run are no inputs. */
            if (entry->fts_level > 0 && entry->fts_statp->st_ino == output.st_ino &&
                entry->fts_statp->st_dev == output.st_dev)
                fts_set(walk, entry, FTS_SKIP);
        } else if (entry->fts_info != FTS_DP && module_suffix(entry->fts_name)) {
            const char *name = entry->fts_path + strlen(folder);
            add_to_folder(request, files, entry->fts_path, name + strspn(name, "/"));
        }
    }
    fts_close(walk);
    return readable;
}

static int compare_outputs(const void *first, const void *second)
{
    return strcmp(((const opt_file *)first)->output, ((const opt_file *)second)->output);
}

static int check_outputs_differ(opt_files *files)
{
    qsort(files->items, files->count, sizeof *files->items, compare_outputs);
    for (const opt_file *file = files->items + 1; file < files->items + files->count; file++) {
        if (compare_outputs(file - 1, file) == 0)
            return cli_error("%s and %s would both be written to %s; nothing was written",
                             file[-1].input, file->input, file->output);
    }
    return CLI_DONE;
}

static int list_for_folder(const opt_request *request, opt_files *files)
{
    const char *output = request->output;
    if (output && (strcmp(output, "-") == 0 || (module_suffix(output) && !cli_is_folder(output))))
        return cli_usage_error("for several modules, -o must name a folder, not '%s'", output);
    for (size_t i = 0; i < request->input_count; i++) {
        char *input = request->inputs[i];
        size_t count = files->count;
        if (strcmp(input, "-") == 0)
            return cli_usage_error("standard input must be the only input, and go to one file");
        if (!cli_is_folder(input))
            add_to_folder(request, files, input, basename(input));
        else if (!add_folder(request, files, input))
            return CLI_FAILED;
        else if (files->count == count)
            return cli_error("there is no .spv or .spvasm file in %s", input);
    }
    if (!output)
        return CLI_DONE;
    int status = check_outputs_differ(files);
    return status == CLI_DONE && !cli_make_folder(output) ? CLI_FAILED : status;
}

static opt_format single_format(const opt_request *request)
{
    if (request->format != OPT_AS_INPUT)
        return request->format;
    if (request->output)
        return cli_is_assembly_path(request->output) ? OPT_ASSEMBLY : OPT_BINARY;
    return isatty(STDOUT_FILENO) ? OPT_ASSEMBLY : OPT_AS_INPUT;
}

int opt_list_files(const opt_request *request, opt_files *files)
{
    const char *output = request->output ? request->output : "-";
    *files = (opt_files){.is_batch = request->input_count > 1 || cli_is_folder(request->inputs[0])};
    if (files->is_batch || output[strlen(output) - 1] == '/' || cli_is_folder(output))
        return list_for_folder(request, files);
    add_file(files, request->inputs[0], cli_format("%s", output), single_format(request));
    return CLI_DONE;
}

void opt_free_files(opt_files *files)
{
    for (size_t i = 0; i < files->count; i++) {
        free(files->items[i].input);
        free(files->items[i].output);
    }
    free(files->items);
}
