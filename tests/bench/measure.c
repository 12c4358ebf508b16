/* Clocks, statistics and sizes. */
#include "bench.h"

#include <spirv/unified1/spirv.h>
#include <stdlib.h>
#include <time.h>

static double processor_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

bench_timer bench_start(void)
{
    bench_timer timer = {.processor = processor_seconds()};
    timer.wall = cli_seconds();
    return timer;
}

double bench_stop(bench_timer timer)
{
    double wall = cli_seconds() - timer.wall;
    double processor = processor_seconds() - timer.processor;
    return processor < wall ? processor : wall;
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double bench_median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_doubles);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

size_t bench_body_instructions(cli_module module)
{
    size_t count = 0;
    for (size_t at = 5; at < module.word_count; at += module.words[at] >> SpvWordCountShift)
        count += count > 0 || (module.words[at] & SpvOpCodeMask) == SpvOpFunction;
    return count;
}

bool bench_parse_passes(const char *list, whittle_passes *passes)
{
    char message[1000];
    if (whittle_parse_passes(list, passes, message, sizeof message))
        return true;
    cli_error("%s", message);
    return false;
}
