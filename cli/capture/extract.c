/* Writes a small capture that stands alone: some pipelines, their libraries, devices and code. */
#include "cli/capture/replay.h"

#include "capture/format.h"
#include "cli/support/file.h"
#include "cli/support/message.h"

#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

typedef struct extraction {
    const capture_index *index;
    const replay_code *code;
    const char *folder;
    FILE *records;
    json_t *written; /* the ids of devices and the hashes of code, as keys */
} extraction;

static void put_record(const extraction *work, json_t *record)
{
    json_dumpf(record, work->records, JSON_COMPACT);
    fputc('\n', work->records);
    json_decref(record);
}

static bool is_new(const extraction *work, const char *key)
{
    return !json_object_get(work->written, key) &&
           json_object_set(work->written, key, json_true()) == 0;
}

static bool write_in_folder(const extraction *work, const char *name, const void *bytes,
                            size_t size)
{
    char *path = cli_format("%s/%s", work->folder, name);
    bool written = cli_write_file(path, bytes, size);
    free(path);
    return written;
}

static bool put_stage(const extraction *work, const recorded_stage *stage, json_t *object)
{
    cli_module module;
    char *error = NULL;
    if (!replay_load_stage(work->index, stage, work->code, &module, &error)) {
        cli_error("%s", error);
        free(error);
        return false;
    }
    size_t size = module.word_count * sizeof *module.words;
    uint64_t hash = XXH3_64bits(module.words, size);
    char name[CAPTURE_FILE_NAME_SIZE];
    capture_file_name(name, hash, 0, "spv");
    json_object_set_new(object, "shader", json_sprintf(CAPTURE_HASH, hash));
    json_object_del(object, "variant");
    bool written = true;
    if (is_new(work, name)) {
        written = write_in_folder(work, name, module.words, size);
        put_record(work, json_pack("{si ss sO sI}", "version", CAPTURE_VERSION, "type", "shader",
                                   "shader", json_object_get(object, "shader"), "size",
                                   (json_int_t)size));
    }
    free(module.words);
    return written;
}

static bool put_pipeline(const extraction *work, const recorded_pipeline *pipeline)
{
    json_t *record = capture_record(pipeline);
    if (!record) {
        cli_error("the record of pipeline " CAPTURE_HASH " is not JSON", pipeline->id);
        return false;
    }
    json_t *device = json_array_get(work->index->devices, pipeline->device);
    if (device && is_new(work, capture_get_string(device, "id")))
        put_record(work, json_incref(device));
    bool written = true;
    for (size_t i = 0; written && i < pipeline->stage_count; i++) {
        if (pipeline->stages[i].code != CAPTURE_NONE)
            written = put_stage(work, &pipeline->stages[i],
                                json_array_get(json_object_get(record, "stages"), i));
    }
    put_record(work, record);
    if (pipeline->finished)
        put_record(work, json_pack("{si ss so si sI si}", "version", CAPTURE_VERSION, "type", "end",
                                   "pipeline", json_sprintf(CAPTURE_HASH, pipeline->id), "result",
                                   pipeline->result, "nanoseconds",
                                   (json_int_t)(pipeline->nanoseconds & INT64_MAX), "batch", 1));
    return written;
}

static bool *with_libraries(const capture_index *index, const size_t *pipelines, size_t count)
{
    bool *needed = cli_allocated(calloc(index->pipeline_count + 1, sizeof *needed));
    for (size_t i = 0; i < count; i++)
        needed[pipelines[i]] = true;
    for (size_t i = index->pipeline_count; i-- > 0;) {
        for (size_t j = 0; needed[i] && j < index->pipelines[i].library_count; j++)
            needed[index->pipelines[i].libraries[j]] = true;
    }
    return needed;
}

bool replay_extract(const capture_index *index, const size_t *pipelines, size_t count,
                    const replay_code *code, const char *folder)
{
    char *text = NULL;
    size_t size = 0;
    extraction work = {index, code, folder, cli_allocated(open_memstream(&text, &size)),
                       cli_allocated(json_object())};
    bool *needed = with_libraries(index, pipelines, count);
    bool written = cli_make_folder(folder);
    for (size_t i = 0; written && i < index->pipeline_count; i++) {
        if (needed[i]) {
            cli_progress("extracting pipeline %zu of %zu", i + 1, index->pipeline_count);
            written = put_pipeline(&work, &index->pipelines[i]);
        }
    }
    cli_progress_end();
    fclose(work.records);
    written = written && write_in_folder(&work, CAPTURE_INDEX, cli_allocated(text), size);
    json_decref(work.written);
    free(needed);
    free(text);
    return written;
}
