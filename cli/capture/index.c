/* Opens a capture's files, and answers questions about what it holds. */
#include "cli/capture/index.h"

#include "capture/format.h"
#include "cli/support/file.h"
#include "cli/support/message.h"
#include "layer/stages.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <vulkan/vulkan_core.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* A link could lead out of the folder, and a pipe or a device could never end. */
static int open_own_file(const char *path, char **error)
{
    int file = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    struct stat status;
    if (file < 0 && errno != ELOOP)
        *error = cli_format("cannot read %s: %s", path, strerror(errno));
    else if (file < 0 || fstat(file, &status) != 0 || !S_ISREG(status.st_mode))
        *error = cli_format("%s is a link or a special file, which a capture may not hold", path);
    else if (status.st_size >= CLI_MAX_FILE_SIZE)
        *error = cli_format("cannot read %s: it is past the limit of %d MiB", path,
                            CLI_MAX_FILE_SIZE >> 20);
    else
        return file;
    if (file >= 0)
        close(file);
    return -1;
}

static char *read_own_file(const char *folder, const char *name, size_t *size, char **error)
{
    char *path = cli_format("%s/%s", folder, name);
    int file = open_own_file(path, error);
    char *bytes = NULL;
    if (file >= 0) {
        bytes = cli_read_descriptor(file, path, size);
        if (!bytes)
            *error = cli_format("cannot read %s", path);
        close(file);
    }
    free(path);
    return bytes;
}

static char *folder_of(const char *path)
{
    char *copy = cli_allocated(strdup(path));
    if (cli_is_folder(path) || access(path, F_OK) != 0)
        return copy;
    char *folder = cli_allocated(strdup(dirname(copy)));
    free(copy);
    return folder;
}

capture_index *capture_open(const char *path)
{
    char *folder = folder_of(path);
    char *error = NULL;
    char *index_path = cli_format("%s/" CAPTURE_INDEX, folder);
    int file = open_own_file(index_path, &error);
    capture_index *index = file >= 0 ? capture_read(file, &error) : NULL;
    if (file < 0)
        cli_error("%s is not a capture: %s", folder, error);
    else if (!index)
        cli_error("%s, %s", index_path, error);
    else if (index->cut_count)
        cli_note("%s: left out %zu record%s that a crash or a full disk cut short", index_path,
                 index->cut_count, index->cut_count == 1 ? "" : "s");
    if (index)
        index->folder = folder;
    else
        free(folder);
    free(index_path);
    free(error);
    return index;
}

capture_index *capture_parse(const char *text, size_t size, char **error)
{
    int file = memfd_create(CAPTURE_INDEX, MFD_CLOEXEC);
    if (pwrite(file, text, size, 0) != (ssize_t)size)
        exit(cli_error("cannot hold an index in memory: %s", strerror(errno)));
    return capture_read(file, error);
}

json_t *capture_record(const recorded_pipeline *pipeline)
{
    char *text = cli_allocated(malloc(pipeline->record_size));
    ssize_t size = pread(pipeline->file, text, pipeline->record_size, pipeline->offset);
    json_t *record = size > 0 ? json_loadb(text, (size_t)size, 0, NULL) : NULL;
    free(text);
    return record;
}

/* A variant goes by its file's name, and by its own hash. */
static bool code_matches(const recorded_code *code, const char *text)
{
    char name[CAPTURE_FILE_NAME_SIZE];
    capture_file_name(name, code->original, code->variant, "spv");
    size_t length = strlen(text);
    const char *own_hash = code->variant ? strchr(name, '.') + 1 : name;
    if (code->variant && strchr(text, '.') && strncasecmp(name, text, length) == 0)
        return true;
    return (!code->variant || !strchr(text, '.')) && strncasecmp(own_hash, text, length) == 0;
}

static size_t count_matches(const capture_index *index, const char *text, bool variants,
                            size_t *code)
{
    size_t count = 0;
    for (size_t i = 0; *text && i < index->code_count; i++) {
        if ((index->codes[i].variant != 0) == variants && code_matches(&index->codes[i], text)) {
            *code = i;
            count++;
        }
    }
    return count;
}

bool capture_find_code(const capture_index *index, const char *text, size_t *code, char **error)
{
    const char *slash = strrchr(text, '/');
    const char *name = slash ? slash + 1 : text;
    if (strncasecmp(name, "0x", 2) == 0)
        name += 2;
    const json_t *place = strstr(name, ".spv") ? json_object_get(index->places, name) : NULL;
    if (place) {
        *code = (size_t)json_integer_value(place);
        return true;
    }
    size_t count = count_matches(index, name, false, code);
    if (count == 0)
        count = count_matches(index, name, true, code);
    if (count == 0)
        *error =
            cli_format("the capture has no shader '%s'; 'whittle list' shows those it has", text);
    else if (count > 1)
        *error = cli_format("'%s' fits %zu shaders; give more digits", text, count);
    return count == 1;
}

bool capture_stage_uses(const capture_index *index, const recorded_stage *stage, size_t code)
{
    return stage->code != CAPTURE_NONE &&
           (stage->code == code || index->codes[stage->code].parent == code);
}

size_t *capture_pipelines_of(const capture_index *index, size_t code, size_t *count)
{
    size_t *found = cli_allocated(calloc(index->pipeline_count + 1, sizeof *found));
    bool *uses = cli_allocated(calloc(index->pipeline_count + 1, sizeof *uses));
    *count = 0;
    for (size_t i = 0; i < index->pipeline_count; i++) {
        const recorded_pipeline *pipeline = &index->pipelines[i];
        uses[i] = code == CAPTURE_NONE;
        for (size_t j = 0; j < pipeline->stage_count; j++)
            uses[i] |= capture_stage_uses(index, &pipeline->stages[j], code);
        for (size_t j = 0; j < pipeline->library_count; j++)
            uses[i] |= uses[pipeline->libraries[j]];
        if (uses[i])
            found[(*count)++] = i;
    }
    free(uses);
    return found;
}

bool capture_load_code(const capture_index *index, size_t code, cli_module *module, char **error)
{
    const recorded_code *recorded = &index->codes[code];
    char name[CAPTURE_FILE_NAME_SIZE];
    capture_file_name(name, recorded->original, recorded->variant, "spv");
    if (!index->folder) {
        *error = cli_format("there is no folder to read %s from", name);
        return false;
    }
    size_t size = 0;
    void *bytes = read_own_file(index->folder, name, &size, error);
    if (!bytes)
        return false;
    if (XXH3_64bits(bytes, size) != (recorded->variant ? recorded->variant : recorded->original)) {
        *error = cli_format("%s/%s was changed: it no longer has that hash", index->folder, name);
    } else if (!looks_like_spirv(bytes, size)) {
        *error = cli_format("%s/%s is not SPIR-V", index->folder, name);
    } else {
        *module = (cli_module){bytes, size / sizeof(uint32_t)};
        return true;
    }
    free(bytes);
    return false;
}

static void add_true_members(json_t *names, json_t *object)
{
    const char *name;
    json_t *value;
    json_object_foreach(object, name, value) {
        if (json_is_true(value))
            json_object_set(names, name, value);
    }
}

json_t *capture_enabled_names(const json_t *device)
{
    json_t *names = cli_allocated(json_object());
    size_t i;
    json_t *element;
    json_array_foreach(json_object_get(device, "extensions"), i, element)
        json_object_set(names, json_string_value(element), json_true());
    json_array_foreach(json_object_get(device, "features"), i, element) {
        add_true_members(names, element);
        add_true_members(names, json_object_get(element, "features"));
    }
    return names;
}

static uint32_t minor_version(const json_t *device, const char *key, uint32_t most)
{
    uint32_t minor = VK_API_VERSION_MINOR(json_integer_value(json_object_get(device, key)));
    return minor < most ? minor : most;
}

cli_target capture_target(const json_t *device)
{
    static const char *const environments[] = {"vulkan1.0", "vulkan1.1", "vulkan1.2", "vulkan1.3",
#ifdef VK_API_VERSION_1_4
                                               "vulkan1.4"
#endif
    };
    static const struct {
        const char *name;
        unsigned relaxation;
    } relaxations[] = {
        {"VK_KHR_relaxed_block_layout", CLI_RELAX_BLOCK_LAYOUT},
        {"uniformBufferStandardLayout", CLI_UNIFORM_BUFFER_STANDARD_LAYOUT},
        {"scalarBlockLayout", CLI_SCALAR_BLOCK_LAYOUT},
        {"workgroupMemoryExplicitLayoutScalarBlockLayout", CLI_WORKGROUP_SCALAR_BLOCK_LAYOUT},
        {"maintenance4", CLI_ALLOW_LOCAL_SIZE_ID},
    };
    uint32_t minor = sizeof environments / sizeof *environments - 1;
    minor = minor_version(device, "instance_version", minor);
    minor = minor_version(device, "device_version", minor);
    json_t *enabled = capture_enabled_names(device);
    cli_target target = {.environment = environments[minor]};
    if (minor == 1 && json_object_get(enabled, "VK_KHR_spirv_1_4"))
        target.environment = "vulkan1.1spv1.4";
    for (size_t i = 0; i < sizeof relaxations / sizeof *relaxations; i++) {
        if (json_object_get(enabled, relaxations[i].name))
            target.relaxations |= relaxations[i].relaxation;
    }
    json_decref(enabled);
    return target;
}

char *capture_printable(char *text)
{
    for (unsigned char *at = (unsigned char *)text; *at; at++) {
        if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0) /* the C1 controls in UTF-8 */
            at[0] = at[1] = '?';
        else if (*at < ' ' || *at == 0x7f)
            *at = '?';
    }
    return text;
}
