/* whittle list: a row for each shader of a capture. */
#include "capture/format.h"
#include "cli/capture/index.h"
#include "cli/command.h"
#include "cli/support/message.h"
#include "layer/stages.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A later one hides an earlier one. */
typedef enum row_status {
    ROW_UNUSED,
    ROW_OK,
    ROW_FAILED,
    ROW_UNFINISHED
} row_status;

static const char *const status_names[] = {"unused", "ok", "failed", "unfinished"};

/* What the driver made of some code, or of a pipeline and those that link it. */
typedef struct driver_use {
    row_status status;
    uint64_t nanoseconds;
} driver_use;

/* There is one for each code of the index. A shader's covers its variants too. */
typedef struct row {
    const recorded_code *code;
    const char *name;
    uint32_t stages;
    uint64_t size, size_after;
    size_t pipeline_count, variant_count;
    driver_use use;
    const json_t *rewrite;
    const recorded_pipeline *last_pipeline;
    size_t last_stage;
    struct row *next_variant; /* a shader's first variant, or a variant's next */
} row;

typedef enum sort_key {
    BY_CAPTURE,
    BY_HASH,
    BY_STAGE,
    BY_NAME,
    BY_SIZE,
    BY_AFTER,
    BY_PIPELINES,
    BY_TIME,
    BY_STATUS,
    SORT_KEY_COUNT
} sort_key;

static const char *const sort_names[] = {"capture", "hash",      "stage", "name",  "size",
                                         "after",   "pipelines", "time",  "status"};

typedef struct list_request {
    sort_key key;
    bool reverse, json, variants;
} list_request;

static void add_use(driver_use *total, driver_use more)
{
    total->nanoseconds += more.nanoseconds;
    if (more.status > total->status)
        total->status = more.status;
}

static void add_stage(row *to, const recorded_pipeline *pipeline, size_t stage, driver_use use)
{
    to->stages |= pipeline->stages[stage].stage;
    if (!to->name)
        to->name = pipeline->name;
    if (to->last_pipeline == pipeline)
        return;
    to->last_pipeline = pipeline;
    to->last_stage = stage;
    to->pipeline_count++;
    add_use(&to->use, use);
}

/* Backwards, so that a library has heard from all the pipelines that link it. */
static void add_pipelines(const capture_index *index, row *rows)
{
    driver_use *uses = cli_allocated(calloc(index->pipeline_count + 1, sizeof *uses));
    for (size_t i = index->pipeline_count; i-- > 0;) {
        const recorded_pipeline *pipeline = &index->pipelines[i];
        row_status status = pipeline->result < 0 ? ROW_FAILED : ROW_OK;
        add_use(&uses[i],
                (driver_use){pipeline->finished ? status : ROW_UNFINISHED, pipeline->nanoseconds});
        for (size_t j = 0; j < pipeline->library_count; j++)
            add_use(&uses[pipeline->libraries[j]], uses[i]);
        for (size_t j = 0; j < pipeline->stage_count; j++) {
            size_t code = pipeline->stages[j].code;
            if (code == CAPTURE_NONE)
                continue;
            add_stage(&rows[code], pipeline, j, uses[i]);
            add_stage(&rows[index->codes[code].parent], pipeline, j, uses[i]);
        }
    }
    free(uses);
}

/* For a module that no pipeline uses, or whose own record was lost. */
static void ask_file(const capture_index *index, size_t code, row *shader)
{
    cli_module module;
    char *error = NULL;
    if (!capture_load_code(index, code, &module, &error)) {
        free(error);
        return;
    }
    shader->size = module.word_count * sizeof *module.words;
    if (!shader->pipeline_count)
        shader->stages = stages_of_module(preamble_of(module.words, shader->size));
    free(module.words);
}

static row *make_rows(const capture_index *index)
{
    row *rows = cli_allocated(calloc(index->code_count + 1, sizeof *rows));
    for (size_t i = 0; i < index->code_count; i++) {
        const recorded_code *code = &index->codes[i];
        rows[i] = (row){code, code->name, .size = code->size, .rewrite = code->rewrite};
    }
    add_pipelines(index, rows);
    for (size_t i = index->code_count; i-- > 0;) {
        row *shader = &rows[index->codes[i].parent];
        if (!rows[i].size || !rows[i].pipeline_count) {
            cli_progress("reading shader %zu of %zu", index->code_count - i, index->code_count);
            ask_file(index, i, &rows[i]);
        }
        if (shader == &rows[i]) {
            shader->size_after = shader->variant_count ? shader->size_after : shader->size;
            continue;
        }
        rows[i].next_variant = shader->next_variant;
        shader->next_variant = &rows[i];
        shader->variant_count++;
        shader->rewrite = shader->rewrite ? shader->rewrite : rows[i].rewrite;
        /* A variant that only waited in a module for a pipeline's values never went down. */
        bool went_down = rows[i].pipeline_count || !shader->pipeline_count;
        if (rows[i].size > shader->size_after && (went_down || !shader->size_after))
            shader->size_after = rows[i].size;
    }
    cli_progress_end();
    return rows;
}

#define ASCENDING(a, b) (((a) > (b)) - ((a) < (b)))

/* Amounts put the largest first, and statuses the worst. */
static int compare_by(sort_key key, const row *a, const row *b)
{
    switch (key) {
    case BY_HASH:
        return ASCENDING(a->code->original, b->code->original);
    case BY_STAGE:
        return ASCENDING(a->stages, b->stages);
    case BY_NAME:
        return strcmp(a->name ? a->name : "", b->name ? b->name : "");
    case BY_SIZE:
        return ASCENDING(b->size, a->size);
    case BY_AFTER:
        return ASCENDING(b->size_after, a->size_after);
    case BY_PIPELINES:
        return ASCENDING(b->pipeline_count, a->pipeline_count);
    case BY_TIME:
        return ASCENDING(b->use.nanoseconds, a->use.nanoseconds);
    case BY_STATUS:
        return ASCENDING(b->use.status, a->use.status);
    default:
        return 0;
    }
}

static int compare_rows(const void *left, const void *right, void *context)
{
    const list_request *request = context;
    const row *a = *(const row *const *)left;
    const row *b = *(const row *const *)right;
    int order = compare_by(request->key, a, b);
    order = order ? order : ASCENDING(a, b);
    return request->reverse ? -order : order;
}

typedef struct stage_text {
    char name[CAPTURE_STAGE_NAME_SIZE];
} stage_text;

static stage_text stage_column(uint32_t stages)
{
    stage_text column;
    text_buffer text = TEXT_BUFFER(column.name);
    if (stages & (stages - 1))
        text_append(&text, "several");
    else if (stages)
        stages_print(&text, stages, "");
    else
        text_append(&text, "-");
    return column;
}

static json_t *stage_names(uint32_t stages)
{
    json_t *names = json_array();
    for (; stages; stages &= stages - 1)
        json_array_append_new(names, json_string(stage_column(stages & -stages).name));
    return names;
}

/* The values of the first pipeline that uses the variant. */
static json_t *specialization_of(const row *variant)
{
    if (!variant->last_pipeline)
        return json_array();
    json_t *record = capture_record(variant->last_pipeline);
    if (!record)
        cli_note("the record of pipeline %016" PRIx64 " is damaged, so its values are left out",
                 variant->last_pipeline->id);
    json_t *stage = json_array_get(json_object_get(record, "stages"), variant->last_stage);
    json_t *values = json_incref(json_object_get(stage, "specialization"));
    json_decref(record);
    return values ? values : json_array();
}

static json_int_t as_json_number(uint64_t number)
{
    return number > INT64_MAX ? INT64_MAX : (json_int_t)number;
}

static json_t *row_as_json(const row *entry)
{
    const recorded_code *code = entry->code;
    char file[CAPTURE_FILE_NAME_SIZE];
    capture_file_name(file, code->original, code->variant, "spv");
    return cli_allocated(json_pack(
        "{so ss sI sI sI ss sO? sO? sO?}", "hash",
        json_sprintf(CAPTURE_HASH, code->variant ? code->variant : code->original), "file", file,
        "size", as_json_number(entry->size), "pipelines", as_json_number(entry->pipeline_count),
        "driver_nanoseconds", as_json_number(entry->use.nanoseconds), "status",
        status_names[entry->use.status], "rewrite", json_object_get(entry->rewrite, "status"),
        "message", json_object_get(entry->rewrite, "message"), "changed_by",
        json_object_get(entry->rewrite, "changed_by")));
}

static json_t *shader_as_json(const row *shader)
{
    json_t *variants = json_array();
    for (const row *variant = shader->next_variant; variant; variant = variant->next_variant) {
        json_t *object = row_as_json(variant);
        json_object_set_new(object, "specialization", specialization_of(variant));
        json_array_append_new(variants, object);
    }
    json_t *object = row_as_json(shader);
    json_object_update_new(object,
                           json_pack("{ss? so sI so}", "name", shader->name, "stages",
                                     stage_names(shader->stages), "size_after",
                                     as_json_number(shader->size_after), "variants", variants));
    return object;
}

static void print_json(row *const *shaders, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        json_t *object = shader_as_json(shaders[i]);
        fputs(i ? ",\n" : "[\n", stdout);
        json_dumpf(object, stdout, 0);
        json_decref(object);
    }
    puts(count ? "\n]" : "[]");
}

static void print_use(const row *entry)
{
    printf(" %9zu %9.1f  %s", entry->pipeline_count, (double)entry->use.nanoseconds / 1e6,
           status_names[entry->use.status]);
}

static void start_last_column(const row *entry)
{
    printf("%*s", (int)(sizeof "unfinished" + 1 - strlen(status_names[entry->use.status])), "");
}

static void print_variant(const row *variant, int stage_width)
{
    printf("  " CAPTURE_HASH "%*s %8s %8" PRIu64, variant->code->variant, stage_width, "", "",
           variant->size);
    print_use(variant);
    json_t *values = specialization_of(variant);
    if (json_array_size(values))
        start_last_column(variant);
    for (size_t i = 0; i < json_array_size(values); i++) {
        uint64_t id;
        uint64_t value;
        capture_get_unsigned(json_object_get(json_array_get(values, i), "id"), &id);
        capture_get_unsigned(json_object_get(json_array_get(values, i), "value"), &value);
        printf("%s%" PRIu64 "=%" PRIu64, i ? " " : "", id, value);
    }
    putchar('\n');
    json_decref(values);
}

static void print_shader(const row *shader, int stage_width)
{
    printf(CAPTURE_HASH "  %-*s %8" PRIu64 " %8" PRIu64, shader->code->original, stage_width,
           stage_column(shader->stages).name, shader->size, shader->size_after);
    print_use(shader);
    const char *message = capture_get_string(shader->rewrite, "message");
    const char *name = shader->name ? shader->name : "";
    char *last =
        *message ? cli_format("%s%s(%s)", name, *name ? " " : "", message) : cli_format("%s", name);
    if (*last)
        start_last_column(shader);
    puts(capture_printable(last));
    free(last);
}

static void print_table(row *const *shaders, size_t count, bool variants)
{
    int stage_width = (int)strlen("STAGE");
    for (size_t i = 0; i < count; i++) {
        int width = (int)strlen(stage_column(shaders[i]->stages).name);
        stage_width = width > stage_width ? width : stage_width;
    }
    printf("%-16s  %-*s %8s %8s %9s %9s  %-10s  %s\n", "HASH", stage_width, "STAGE", "SIZE",
           "AFTER", "PIPELINES", "DRIVER_MS", "STATUS", "NAME");
    for (size_t i = 0; i < count; i++) {
        print_shader(shaders[i], stage_width);
        for (const row *variant = shaders[i]->next_variant; variants && variant;
             variant = variant->next_variant)
            print_variant(variant, stage_width);
    }
}

static void list(const capture_index *index, list_request *request)
{
    row *rows = make_rows(index);
    row **shaders = cli_allocated(calloc(index->code_count + 1, sizeof(row *)));
    size_t count = 0;
    for (size_t i = 0; i < index->code_count; i++) {
        if (!index->codes[i].variant)
            shaders[count++] = &rows[i];
    }
    qsort_r((void *)shaders, count, sizeof(row *), compare_rows, request);
    if (request->json)
        print_json(shaders, count);
    else
        print_table(shaders, count, request->variants);
    free((void *)shaders);
    free(rows);
}

static bool parse_sort_key(const char *text, sort_key *key)
{
    for (*key = BY_CAPTURE; *key < SORT_KEY_COUNT; ++*key) {
        if (strcasecmp(text, sort_names[*key]) == 0)
            return true;
    }
    cli_usage_error("--sort takes hash, stage, name, size, after, pipelines, time or status, "
                    "not '%s'",
                    text);
    return false;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        {"sort", required_argument, NULL, 's'},
        {"reverse", no_argument, NULL, 'r'},
        {"variants", no_argument, NULL, 'v'},
        {"json", no_argument, NULL, 'j'},
        {0},
    };
    list_request request = {0};
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        if (option == '?')
            return cli_usage_hint();
        if (option == 's' && !parse_sort_key(optarg, &request.key))
            return CLI_USAGE;
        request.reverse |= option == 'r';
        request.variants |= option == 'v';
        request.json |= option == 'j';
    }
    if (argc - optind != 1)
        return cli_usage_error("give one capture");
    capture_index *index = capture_open(argv[optind]);
    if (!index)
        return CLI_FAILED;
    list(index, &request);
    capture_close(index);
    return CLI_DONE;
}

const cli_command cli_command_list = {
    .name = "list",
    .summary = "Show the shaders of a capture",
    .usage = "CAPTURE [OPTIONS]",
    .help = "Prints each shader's hash, stage, size in bytes before and after the passes,\n"
            "pipelines, the driver's time for them, status and name. The status is\n"
            "'unfinished' if a pipeline never returned from the driver, 'failed' if the\n"
            "driver refused one, 'unused' if there is none, and otherwise 'ok'.\n\n"
            "Options:\n"
            "  --sort KEY            By hash, stage or name; or, largest or worst first, by\n"
            "                        size, after, pipelines, time or status.\n"
            "  --reverse             Turn the order around.\n"
            "  --variants            Add a row for each variant that was handed down, with\n"
            "                        its specialization values.\n"
            "  --json                Print an array with an object for each shader.\n",
    .run = run,
};
