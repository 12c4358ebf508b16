/* Reads index.jsonl in one pass, and keeps a summary of each record.
 *
 * A record that a crash or a full disk cut short is left out, wherever it stands; any other fault
 * is an error. Records and members that this release does not know are passed over. A record may
 * name one that was lost.
 *
 * Create infos are most of an index, and only a build needs them. They stay in the file, unparsed.
 */
#include "cli/capture/index.h"

#include "capture/format.h"
#include "cli/support/message.h"
#include "layer/stages.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    HASH_DIGITS = 16,
    LONGEST_CHARACTER = 4
};

/* What may be one record, and where it stands in the file. */
typedef struct piece {
    const char *text;
    size_t size;
    off_t offset;
    size_t line;
} piece;

static const char hex_digits[] = "0123456789abcdef";

bool capture_get_unsigned(const json_t *value, uint64_t *number)
{
    const char *text = json_string_value(value);
    if (!text) {
        *number = (uint64_t)json_integer_value(value);
        return json_is_integer(value) && json_integer_value(value) >= 0;
    }
    size_t digits = strncmp(text, "0x", 2) == 0 ? strspn(text + 2, hex_digits) : 0;
    *number = strtoull(text, NULL, 16);
    return digits > 0 && digits <= HASH_DIGITS && !text[2 + digits];
}

const char *capture_get_string(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

/* 0 unless it is 16 hex digits. */
static uint64_t hash_of(const json_t *value)
{
    const char *text = json_string_value(value);
    bool valid = text && strspn(text, hex_digits) == HASH_DIGITS && !text[HASH_DIGITS];
    return valid ? strtoull(text, NULL, 16) : 0;
}

static size_t find_place(const capture_index *index, const char *key)
{
    const json_t *place = json_object_get(index->places, key);
    return place ? (size_t)json_integer_value(place) : CAPTURE_NONE;
}

static size_t find_id(const capture_index *index, uint64_t id, const char *type)
{
    char key[CAPTURE_FILE_NAME_SIZE];
    capture_file_name(key, id, 0, type);
    return find_place(index, key);
}

static void set_place(capture_index *index, uint64_t id, uint64_t variant, const char *type,
                      size_t place)
{
    char key[CAPTURE_FILE_NAME_SIZE];
    capture_file_name(key, id, variant, type);
    json_object_set_new_nocheck(index->places, key, json_integer((json_int_t)place));
}

size_t capture_find_pipeline(const capture_index *index, const json_t *id)
{
    return find_id(index, hash_of(id), "pipeline");
}

/* Makes room for one more element. The capacity is the power of two at or above the count. */
static void *with_room(void *array, size_t count, size_t size)
{
    if (count & (count - 1))
        return array;
    return cli_allocated(reallocarray(array, count ? 2 * count : 1, size));
}

static size_t intern_code(capture_index *index, uint64_t original, uint64_t variant, size_t parent)
{
    char key[CAPTURE_FILE_NAME_SIZE];
    capture_file_name(key, original, variant, "spv");
    size_t place = find_place(index, key);
    if (place != CAPTURE_NONE)
        return place;
    place = index->code_count++;
    index->codes = with_room(index->codes, place, sizeof *index->codes);
    index->codes[place] = (recorded_code){original, variant, .parent = variant ? parent : place};
    set_place(index, original, variant, "spv", place);
    return place;
}

/* The code that an object's "shader" and "variant" name, or CAPTURE_NONE if they name none. */
static size_t code_of(capture_index *index, const json_t *object)
{
    uint64_t original = hash_of(json_object_get(object, "shader"));
    uint64_t variant = hash_of(json_object_get(object, "variant"));
    if (!original || (!variant && json_object_get(object, "variant")))
        return CAPTURE_NONE;
    size_t parent = intern_code(index, original, 0, 0);
    return variant && variant != original ? intern_code(index, original, variant, parent) : parent;
}

static void set_name(char **name, const json_t *object)
{
    const char *text = capture_get_string(object, "name");
    if (!*text)
        return;
    free(*name);
    *name = cli_allocated(strdup(text));
}

/* The readers of records return NULL, or what is wrong. */
static const char bad_hash[] = "a hash is not 16 hex digits";

static const char *read_device(capture_index *index, json_t *record)
{
    uint64_t id = hash_of(json_object_get(record, "id"));
    if (!id || !json_is_array(json_object_get(record, "extensions")) ||
        !json_is_array(json_object_get(record, "features")))
        return "a device needs an id, extensions and features";
    set_place(index, id, 0, "device", json_array_size(index->devices));
    json_array_append(index->devices, record);
    return NULL;
}

static const char *read_code(capture_index *index, json_t *record, bool is_rewrite)
{
    size_t place = code_of(index, record);
    if (place == CAPTURE_NONE)
        return bad_hash;
    recorded_code *code = &index->codes[place];
    const json_t *size = json_object_get(record, "size");
    if (size && !capture_get_unsigned(size, &code->size))
        return "a size is not a whole number";
    if (is_rewrite) {
        json_decref(code->rewrite);
        code->rewrite = json_incref(record);
    }
    return NULL;
}

static const char *read_stage(capture_index *index, const json_t *object, recorded_stage *stage)
{
    if (!*capture_get_string(object, "stage"))
        return "a stage has no name";
    stage->stage = stage_named(text_of(capture_get_string(object, "stage")));
    stage->code = code_of(index, object);
    if (stage->code == CAPTURE_NONE)
        return json_object_get(object, "shader") ? bad_hash : NULL;
    set_name(&index->codes[index->codes[stage->code].parent].name, object);
    return NULL;
}

static void read_libraries(const capture_index *index, const json_t *library_info,
                           recorded_pipeline *pipeline)
{
    size_t i;
    const json_t *id;
    json_array_foreach(json_object_get(library_info, "pLibraries"), i, id) {
        size_t library = capture_find_pipeline(index, id);
        if (library == CAPTURE_NONE)
            continue;
        pipeline->libraries =
            with_room(pipeline->libraries, pipeline->library_count, sizeof *pipeline->libraries);
        pipeline->libraries[pipeline->library_count++] = library;
    }
}

static const char *read_pipeline(capture_index *index, const json_t *record, piece source)
{
    uint64_t id = hash_of(json_object_get(record, "id"));
    uint64_t device = hash_of(json_object_get(record, "device"));
    const json_t *stages = json_object_get(record, "stages");
    if (!id || !device || !json_is_array(stages) || !*capture_get_string(record, "kind"))
        return "a pipeline needs an id, a device, a kind and stages";

    index->pipelines = with_room(index->pipelines, index->pipeline_count, sizeof *index->pipelines);
    recorded_pipeline *pipeline = &index->pipelines[index->pipeline_count++];
    *pipeline = (recorded_pipeline){
        .id = id,
        .file = fileno(index->file),
        .offset = source.offset,
        .record_size = source.size,
        .device = find_id(index, device, "device"),
        .stages = cli_allocated(calloc(json_array_size(stages) + 1, sizeof *pipeline->stages)),
        .stage_count = json_array_size(stages),
    };
    snprintf(pipeline->kind, sizeof pipeline->kind, "%s", capture_get_string(record, "kind"));
    capture_printable(pipeline->kind);

    size_t i;
    const json_t *element;
    const json_t *info = json_object_get(record, "info");
    read_libraries(index, json_object_get(info, "pLibraryInfo"), pipeline);
    json_array_foreach(json_object_get(info, "pNext"), i, element)
        read_libraries(index, element, pipeline);
    set_place(index, id, 0, "pipeline", index->pipeline_count - 1);
    json_array_foreach(stages, i, element) {
        const char *fault = read_stage(index, element, &pipeline->stages[i]);
        if (fault)
            return fault;
    }
    return NULL;
}

static const char *read_end(capture_index *index, const json_t *record)
{
    uint64_t nanoseconds;
    uint64_t batch;
    const json_t *id = json_object_get(record, "pipeline");
    const json_t *result = json_object_get(record, "result");
    if (!hash_of(id) || !json_is_integer(result) ||
        !capture_get_unsigned(json_object_get(record, "nanoseconds"), &nanoseconds) ||
        !capture_get_unsigned(json_object_get(record, "batch"), &batch) || batch == 0)
        return "an end needs a pipeline, a result, nanoseconds and a batch";
    size_t place = capture_find_pipeline(index, id);
    if (place != CAPTURE_NONE) {
        index->pipelines[place].finished = true;
        index->pipelines[place].result = (int32_t)json_integer_value(result);
        index->pipelines[place].nanoseconds = nanoseconds / batch;
    }
    return NULL;
}

static void read_name(capture_index *index, const json_t *record)
{
    size_t pipeline = capture_find_pipeline(index, json_object_get(record, "pipeline"));
    size_t code = code_of(index, record);
    if (pipeline != CAPTURE_NONE)
        set_name(&index->pipelines[pipeline].name, record);
    if (code != CAPTURE_NONE)
        set_name(&index->codes[code].name, record);
}

static const char *read_record(capture_index *index, json_t *record, piece source)
{
    json_int_t version = json_integer_value(json_object_get(record, "version"));
    const char *type = capture_get_string(record, "type");
    if (version < 1 || !*type)
        return "it is not a record of a Whittle capture";
    if (version > CAPTURE_VERSION)
        return "its format version is newer than this release of Whittle";
    if (strcmp(type, "device") == 0)
        return read_device(index, record);
    if (strcmp(type, "shader") == 0 || strcmp(type, "rewrite") == 0)
        return read_code(index, record, strcmp(type, "rewrite") == 0);
    if (strcmp(type, "pipeline") == 0)
        return read_pipeline(index, record, source);
    if (strcmp(type, "end") == 0)
        return read_end(index, record);
    if (strcmp(type, "name") == 0)
        read_name(index, record);
    return NULL;
}

/* A cut record starts like a record, and is sound until its last character. */
static bool is_cut(const char *text, size_t size, const json_error_t *error)
{
    size_t start = strlen(CAPTURE_RECORD_START);
    return memcmp(text, CAPTURE_RECORD_START, size < start ? size : start) == 0 &&
           json_error_code(error) != json_error_end_of_input_expected &&
           (size_t)error->position + LONGEST_CHARACTER >= size;
}

/* Where the object that opens at `text` is closed, or `end`. */
static const char *closing_brace(const char *text, const char *end)
{
    size_t depth = 0;
    for (bool in_string = false; text < end; text++) {
        if (*text == '"')
            in_string = !in_string;
        else if (*text == '\\' && text + 1 < end)
            text++;
        else if (*text == '{' && !in_string)
            depth++;
        else if (*text == '}' && !in_string && --depth == 0)
            break;
    }
    return text;
}

/* The record with each `info` empty. NULL if it has to be read whole: for the libraries that it
 * names there, or to tell what is wrong with it. */
static json_t *load_without_infos(piece source)
{
    static const char key[] = ",\"info\":{";
    static const char libraries[] = "\"pLibraries\"";
    if (memmem(source.text, source.size, libraries, strlen(libraries)))
        return NULL;
    char *copy = cli_allocated(malloc(source.size));
    char *next = copy;
    const char *end = source.text + source.size;
    for (const char *text = source.text; text < end;) {
        const char *info = memmem(text, (size_t)(end - text), key, strlen(key));
        const char *kept_end = info ? info + strlen(key) : end;
        next = mempcpy(next, text, (size_t)(kept_end - text));
        text = info ? closing_brace(kept_end - 1, end) : end;
    }
    json_t *record = json_loadb(copy, (size_t)(next - copy), 0, NULL);
    free(copy);
    return record;
}

/* Returns NULL, or a message to free. */
static char *read_piece(capture_index *index, piece source)
{
    json_error_t error;
    json_t *record = load_without_infos(source);
    if (!record)
        record = json_loadb(source.text, source.size, 0, &error);
    if (!record && is_cut(source.text, source.size, &error)) {
        index->cut_count++;
        return NULL;
    }
    if (!record)
        return capture_printable(
            cli_format("line %zu: it is not JSON: %s", source.line, error.text));
    const char *fault = read_record(index, record, source);
    json_decref(record);
    return fault ? cli_format("line %zu: %s", source.line, fault) : NULL;
}

/* Another process may have appended its record to a cut one. */
static char *read_line(capture_index *index, piece line)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    const char *text = line.text;
    const char *end = text + line.size;
    if (line.offset == 0 && strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0)
        text += strlen(byte_order_mark);
    while (text < end && strchr(" \t\r\n", *text))
        text++;
    while (text < end && strchr(" \t\r\n", end[-1]))
        end--;
    char *error = NULL;
    while (text < end && !error) {
        const char *next = memmem(text + 1, (size_t)(end - text - 1), CAPTURE_RECORD_START,
                                  strlen(CAPTURE_RECORD_START));
        next = next ? next : end;
        off_t offset = line.offset + (text - line.text);
        error = read_piece(index, (piece){text, (size_t)(next - text), offset, line.line});
        text = next;
    }
    return error;
}

capture_index *capture_read(int file, char **error)
{
    capture_index *index = cli_allocated(calloc(1, sizeof *index));
    index->file = cli_allocated(fdopen(file, "r"));
    index->devices = cli_allocated(json_array());
    index->places = cli_allocated(json_object());

    char *text = NULL;
    size_t capacity = 0;
    off_t offset = 0;
    size_t line = 0;
    *error = NULL;
    for (ssize_t size; !*error && (size = getline(&text, &capacity, index->file)) > 0;
         offset += size) {
        cli_progress("reading the capture: %zu pipelines", index->pipeline_count);
        *error = read_line(index, (piece){text, (size_t)size, offset, ++line});
    }
    if (!*error && !feof(index->file))
        *error = cli_format("line %zu: cannot read it: %s", line + 1, strerror(errno));
    cli_progress_end();
    free(text);
    if (!*error)
        return index;
    capture_close(index);
    return NULL;
}

void capture_close(capture_index *index)
{
    if (!index)
        return;
    for (size_t i = 0; i < index->code_count; i++) {
        free(index->codes[i].name);
        json_decref(index->codes[i].rewrite);
    }
    for (size_t i = 0; i < index->pipeline_count; i++) {
        free(index->pipelines[i].name);
        free(index->pipelines[i].stages);
        free(index->pipelines[i].libraries);
    }
    json_decref(index->devices);
    json_decref(index->places);
    free(index->codes);
    free(index->pipelines);
    fclose(index->file);
    free(index->folder);
    free(index);
}
