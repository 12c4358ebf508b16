/* Time per byte at one size and at ten times that, and peak memory, through the library. */
#include "bench.h"

#include <malloc.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    GROWTH = 10,
    LARGE_MODULES = 3,
    SMALL_MODULES = LARGE_MODULES * GROWTH,
    ALLOWED_FACTOR = 16,
    ALLOWED_EXTRA = 64 << 10
};

static const generator_options small_sizes[] = {
    {.shape = GENERATOR_FUNCTIONS, .bytes = 40000},
    {.shape = GENERATOR_LONG_FUNCTION, .bytes = 40000},
    {.shape = GENERATOR_RETURNING_LOOPS, .count = 200},
    {.shape = GENERATOR_NESTING, .count = 90},
    {.shape = GENERATOR_CALL_TREE, .count = 20},
};

typedef struct usage {
    size_t now, peak;
} usage;

static void *allocate(void *user, size_t size)
{
    usage *used = user;
    void *memory = malloc(size);
    used->now += malloc_usable_size(memory);
    used->peak = used->now > used->peak ? used->now : used->peak;
    return memory;
}

static void release(void *user, void *memory)
{
    ((usage *)user)->now -= malloc_usable_size(memory);
    free(memory);
}

typedef struct totals {
    double seconds, input_bytes, output_bytes;
    double memory; /* the largest share of the allowance */
    whittle_status status;
} totals;

static void measure(const whittle_passes *passes, cli_module module, totals *sum)
{
    usage used = {0};
    whittle_allocator allocator = {allocate, release, &used};
    whittle_options options = {.passes = passes, .allocator = &allocator};
    whittle_result result = {0};
    bench_timer timer = bench_start();
    whittle_optimize(module.words, module.word_count, &options, &result);
    sum->seconds += bench_stop(timer);
    double bytes = (double)(module.word_count * sizeof(uint32_t));
    sum->input_bytes += bytes;
    sum->output_bytes += result.words ? (double)(result.word_count * sizeof(uint32_t)) : bytes;
    sum->memory = fmax(sum->memory, (double)used.peak / (ALLOWED_FACTOR * bytes + ALLOWED_EXTRA));
    sum->status = result.status > sum->status ? result.status : sum->status;
    whittle_release(&result, &allocator);
}

/* The best of the rounds, which is one without page faults. The modules take turns, since the
 * processor learns the branches of a small one that is repeated, and of a large one cannot. */
static totals measure_size(const bench_options *options, const whittle_passes *passes,
                           generator_options program, size_t count)
{
    cli_module modules[SMALL_MODULES];
    for (size_t i = 0; i < count; i++) {
        program.seed = options->seed + i;
        modules[i] = bench_generate(program);
    }
    totals best = {.seconds = INFINITY};
    for (size_t round = 0; round < 2 + options->rounds; round++) {
        totals sum = {0};
        for (size_t i = 0; i < count; i++)
            measure(passes, modules[i], &sum);
        best = sum.seconds < best.seconds ? sum : best;
    }
    for (size_t i = 0; i < count; i++)
        free(modules[i].words);
    return best;
}

static void print_shape(const bench_options *options, const whittle_passes *passes,
                        generator_options program, bool per_output)
{
    totals small = measure_size(options, passes, program, SMALL_MODULES);
    program.bytes *= GROWTH;
    program.count *= GROWTH;
    totals large = measure_size(options, passes, program, LARGE_MODULES);
    double small_cost = small.seconds / (per_output ? small.output_bytes : small.input_bytes);
    double large_cost = large.seconds / (per_output ? large.output_bytes : large.input_bytes);
    whittle_status status = small.status > large.status ? small.status : large.status;
    printf("%-16s %-6s %8.0f %8.0f %8.2f %8.2f %7.2fx %7.0f%%  %s\n",
           generator_shape_names[program.shape], generator_form_names[program.form],
           large.input_bytes / LARGE_MODULES / 1e3, large.output_bytes / LARGE_MODULES / 1e3,
           small_cost * 1e9, large_cost * 1e9, large_cost / small_cost,
           100 * fmax(small.memory, large.memory),
           status == WHITTLE_CHANGED ? "" : whittle_status_name(status));
}

static bool print_table(const bench_options *options, const char *list, bool per_output)
{
    whittle_passes passes;
    if (!bench_parse_passes(list, &passes))
        return false;
    printf("== Scaling under %s: ns per %s byte (target 1.5x), and peak memory as a share of "
           "%dx + %d KB\n",
           list, per_output ? "output" : "input", ALLOWED_FACTOR, ALLOWED_EXTRA >> 10);
    printf("%-23s %8s %8s %8s %8s %8s %8s\n", "", "KB in", "KB out", "at 1x", "at 10x", "growth",
           "memory");
    for (size_t i = 0; i < sizeof small_sizes / sizeof *small_sizes; i++) {
        generator_options program = small_sizes[i];
        for (program.form = 0; program.form < GENERATOR_FORM_COUNT; program.form++)
            print_shape(options, &passes, program, per_output);
    }
    return true;
}

bool bench_scaling(const bench_options *options)
{
    /* The heap keeps its pages from one round to the next. */
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, INT32_MAX);
    if (options->passes)
        return print_table(options, options->passes, false);
    return print_table(options, "default", false) && print_table(options, "O", true);
}
