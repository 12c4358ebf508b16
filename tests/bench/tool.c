/* Every command and preset on tiny, large and many inputs, as a Markdown table.
 *
 * Each input is a folder that the commands run in. It has `capture`, with a pipeline for each
 * shader, and `in`, which is its one shader or else the same folder.
 */
#include "bench.h"

#include "cli/support/file.h"
#include "cli/support/module_file.h"
#include "cli/support/process.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    LARGE_BYTES = 5000000,
    LARGE_LOOPS = 6200, /* of about that size */
    MANY_FILES = 10000,
    GENERATOR_WORD = 2,
    MOST_ARGUMENTS = 16,
    TIMEOUT = 120
};

/* A command that takes longer than this is timed once. */
static const double quick_seconds = 0.05;

enum input_bit {
    TINY = 1 << 0,
    FUNCTIONS = 1 << 1,
    LONG = 1 << 2,
    MANY = 1 << 3,
    INPUT_COUNT = 4,
    SINGLE = TINY | FUNCTIONS | LONG,
    ALL = SINGLE | MANY
};

static const struct {
    const char *title;
    generator_options program; /* all zeros for the example of the manual */
    size_t count;
} input_kinds[INPUT_COUNT] = {
    {"Tiny", {0}, 1},
    {"5 MB of functions", {.shape = GENERATOR_FUNCTIONS, .bytes = LARGE_BYTES}, 1},
    {"5 MB in one function", {.shape = GENERATOR_RETURNING_LOOPS, .count = LARGE_LOOPS}, 1},
    {"10,000 tiny files", {0}, MANY_FILES},
};

typedef struct input {
    char *folder;
    cli_module module;
} input;

static double time_library(const input *on, const char *preset);
static double time_layer(const input *on, const char *preset);

/* A row may use what an earlier one wrote. The validator takes minutes on one long function, and
 * lavapipe does on 5 MB. */
static const struct {
    const char *what; /* a command, unless the row has a function */
    unsigned inputs;
    double (*time)(const input *on, const char *preset);
    const char *title;
} rows[] = {
    {"default", SINGLE, time_library, "The library, "},
    {"O", SINGLE, time_library, "The library, "},
    {"specialize", SINGLE, time_library, "The library, "},
    {"default", SINGLE, time_layer, "The layer, "},
    {"O", SINGLE, time_layer, "The layer, "},
    {"specialize", SINGLE, time_layer, "The layer, "},
    {"whittle passes", .inputs = TINY},
    {"spirv-opt in -o out.spv", .inputs = TINY},
    {"whittle opt in -o out", .inputs = ALL},
    {"whittle opt --passes O in -o out", .inputs = ALL},
    {"whittle opt --passes specialize in -o out", .inputs = ALL},
    {"whittle opt in -o out.spvasm", .inputs = SINGLE},
    {"whittle opt out.spvasm -o out.spv", .inputs = SINGLE},
    {"whittle cfg in", .inputs = SINGLE},
    {"sh app", .inputs = ALL},
    {"whittle run -- sh app", .inputs = ALL},
    {"whittle run --capture new -- sh app", .inputs = ALL},
    {"whittle bisect -- sh app-fails", .inputs = ALL},
    {"whittle list capture", .inputs = ALL},
    {"whittle replay capture", .inputs = TINY | MANY},
    {"whittle replay capture --extract part", .inputs = ALL},
    {"whittle reduce in -o out.spv -- sh adds", .inputs = TINY | FUNCTIONS},
    {"whittle reduce in -o out.spv --skip-validation -- sh adds", .inputs = TINY | LONG},
    {"whittle fuzz in -o variant --seed 1", .inputs = TINY | FUNCTIONS},
    {"whittle fuzz in -o variant --seed 1 --skip-validation", .inputs = SINGLE},
    {"whittle fuzz in -o out.spv --replay variant.log --skip-validation", .inputs = SINGLE},
    {"whittle fuzz in -o out.spv --shrink variant.log --skip-validation -- sh differs",
     .inputs = SINGLE},
    {"whittle fuzz capture -o found --seeds 1 --skip-validation -- false", .inputs = SINGLE},
};

enum {
    ROW_COUNT = sizeof rows / sizeof *rows
};

/* ---- The inputs ---- */

static void write_text(const char *folder, const char *name, const char *text)
{
    char *path = cli_format("%s/%s", folder, name);
    if (!cli_write_file(path, text, strlen(text)))
        exit(CLI_FAILED);
    free(path);
}

static void print_records(FILE *index, size_t number, uint64_t hash, size_t size)
{
    fprintf(index,
            "{\"version\":1,\"type\":\"shader\",\"shader\":\"%016" PRIx64 "\",\"size\":%zu}\n"
            "{\"version\":1,\"type\":\"pipeline\",\"id\":\"%016zx\","
            "\"device\":\"d000000000000000\",\"kind\":\"compute\",\"stages\":[{"
            "\"stage\":\"compute\",\"entry_point\":\"main\",\"shader\":\"%016" PRIx64 "\","
            "\"specialization\":[],\"info\":{\"sType\":18}}],\"info\":{\"sType\":29,\"layout\":{"
            "\"sType\":30,\"setLayoutCount\":1,\"pSetLayouts\":[{\"sType\":32,\"bindingCount\":1,"
            "\"pBindings\":[{\"descriptorType\":7,\"descriptorCount\":1,\"stageFlags\":32}]}]}}}\n"
            "{\"version\":1,\"type\":\"end\",\"pipeline\":\"%016zx\",\"result\":0,"
            "\"nanoseconds\":1000,\"batch\":1}\n",
            hash, size, number, hash, number);
}

/* The copies differ in their headers. Returns the last one's hash. */
static uint64_t write_capture(const input *made, size_t count)
{
    char *text;
    size_t length;
    FILE *index = cli_allocated(open_memstream(&text, &length));
    fputs("{\"version\":1,\"type\":\"device\",\"id\":\"d000000000000000\",\"instance_version\":"
          "4198400,\"device_version\":4198400,\"extensions\":[],\"features\":[]}\n",
          index);
    size_t size = made->module.word_count * sizeof(uint32_t);
    uint64_t hash = 0;
    for (size_t number = 1; number <= count; number++) {
        made->module.words[GENERATOR_WORD] = (uint32_t)number;
        hash = XXH3_64bits(made->module.words, size);
        char *path = cli_format("%s/capture/%016" PRIx64 ".spv", made->folder, hash);
        if (!cli_save_binary(path, &made->module))
            exit(CLI_FAILED);
        print_records(index, number, hash, size);
        free(path);
    }
    fclose(index);
    write_text(made->folder, "capture/index.jsonl", text);
    free(text);
    return hash;
}

static input make_input(size_t kind, uint64_t seed)
{
    generator_options program = input_kinds[kind].program;
    program.seed = seed;
    input made = {.folder = cli_make_temporary_folder()};
    if (!made.folder)
        exit(CLI_FAILED);
    if (program.bytes || program.count)
        made.module = bench_generate(program);
    else if (!cli_load_module(BENCH_EXAMPLE, NULL, &made.module))
        exit(CLI_FAILED);
    char *capture = cli_format("%s/capture", made.folder);
    if (!cli_make_folder(capture))
        exit(CLI_FAILED);
    uint64_t hash = write_capture(&made, input_kinds[kind].count);
    char *link = cli_format("%s/in", made.folder);
    char *shader = cli_format("%s/%016" PRIx64 ".spv", capture, hash);
    if (symlink(input_kinds[kind].count > 1 ? capture : shader, link) != 0)
        exit(cli_error("cannot make %s", link));

    char *fails =
        cli_format("sh app; ! grep -q '%016" PRIx64 ".*changed by' $VK_WHITTLE_LOG_FILE", hash);
    write_text(made.folder, "app", "exec '" BENCH_CLIENT "' capture/*.spv");
    write_text(made.folder, "app-fails", fails);
    write_text(made.folder, "adds", "LC_ALL=C exec grep -qaP '\\x80\\0\\x05\\0' \"$1\"");
    write_text(made.folder, "differs", "! cmp -s \"$1\" in");
    free(fails);
    free(shader);
    free(link);
    free(capture);
    return made;
}

/* ---- Timing ---- */

static double seconds_of_children(void)
{
    struct rusage used;
    getrusage(RUSAGE_CHILDREN, &used);
    return (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
           (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e6;
}

static double time_command(const input *on, const char *command)
{
    for (const char *const *name = (const char *const[]){"out", "new", "part", NULL}; *name;
         name++) {
        char *path = cli_format("%s/%s", on->folder, *name);
        cli_remove_folder(path);
        free(path);
    }
    char *words = cli_format("%s", command);
    const char *argv[MOST_ARGUMENTS + 1] = {0};
    char *rest = words;
    for (size_t i = 0; i < MOST_ARGUMENTS; i++)
        argv[i] = strsep(&rest, " ");
    if (strcmp(argv[0], "whittle") == 0)
        argv[0] = BENCH_TOOL;
    cli_process process;
    cli_process_options options = {
        .argv = argv, .folder = on->folder, .timeout = TIMEOUT, .output = CLI_OUTPUT_CAPTURE};
    double before = seconds_of_children();
    if (!cli_process_run(&process, &options) || !cli_process_succeeded(&process))
        exit(cli_error("'%s' fails in %s\n%s", command, on->folder,
                       process.errors ? process.errors : ""));
    cli_process_free(&process);
    free(words);
    return seconds_of_children() - before;
}

static double time_library(const input *on, const char *preset)
{
    whittle_passes passes;
    bench_parse_passes(preset, &passes);
    whittle_result result;
    bench_timer timer = bench_start();
    whittle_status status = whittle_optimize(on->module.words, on->module.word_count,
                                             &(whittle_options){.passes = &passes}, &result);
    whittle_release(&result, NULL);
    double seconds = bench_stop(timer);
    if (status != WHITTLE_CHANGED)
        exit(cli_error("the library leaves a module %s", whittle_status_name(status)));
    return seconds;
}

static double time_layer(const input *on, const char *preset)
{
    size_t words;
    bench_open_layer(preset);
    double seconds = bench_create_pipeline(on->module, &words);
    bench_close_layer();
    if (words == on->module.word_count)
        exit(cli_error("the layer leaves a module as it is under %s", preset));
    return seconds;
}

static double time_row(const bench_options *options, const input *on, size_t row)
{
    double seconds[BENCH_MAX_ROUNDS];
    size_t count = 0;
    do
        seconds[count++] = (rows[row].time ? rows[row].time : time_command)(on, rows[row].what);
    while (count < options->rounds && seconds[0] < quick_seconds);
    return bench_median(seconds, count);
}

static void print_table(double seconds[ROW_COUNT][INPUT_COUNT])
{
    fputs("\n== Processor time in ms, with that of tests, programs and the driver\n\n| What |",
          stdout);
    for (size_t kind = 0; kind < INPUT_COUNT; kind++)
        printf(" %s |", input_kinds[kind].title);
    puts("\n|---|--:|--:|--:|--:|");
    for (size_t row = 0; row < ROW_COUNT; row++) {
        printf("| %s`%s` |", rows[row].title ? rows[row].title : "", rows[row].what);
        for (size_t kind = 0; kind < INPUT_COUNT; kind++) {
            double milliseconds = seconds[row][kind] * 1e3;
            if (rows[row].inputs >> kind & 1)
                printf(" %.*f", (milliseconds < 10) + (milliseconds < 1), milliseconds);
            fputs(" |", stdout);
        }
        putchar('\n');
    }
}

/* One input at a time, so that its files are gone before the system writes them to disk. */
bool bench_tool(const bench_options *options)
{
    double seconds[ROW_COUNT][INPUT_COUNT] = {0};
    for (size_t kind = 0; kind < INPUT_COUNT; kind++) {
        input on = make_input(kind, options->seed);
        for (size_t row = 0; row < ROW_COUNT; row++) {
            cli_progress("%s: %s", input_kinds[kind].title, rows[row].what);
            if (rows[row].inputs >> kind & 1)
                seconds[row][kind] = time_row(options, &on, row);
        }
        cli_remove_folder(on.folder);
        free(on.folder);
        free(on.module.words);
    }
    cli_progress_end();
    print_table(seconds);
    return true;
}
