/* The fuzzer on modules of 40 KB: the whole call, with parsing, both verifications and output. */
#include "passes/fuzz/fuzz.h"
#include "bench.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MODULE_BYTES = 40000,
    SEEDS = 15,
    LEAST_COUNT = 200,
    MOST_COUNT = 20000
};

static bool time_count(const bench_options *options, cli_module module, const char *name,
                       size_t count)
{
    double making[SEEDS];
    double replaying[SEEDS];
    for (size_t round = 0; round < SEEDS; round++) {
        fuzz_variant made;
        fuzz_variant replayed;
        bench_timer timer = bench_start();
        fuzz_generate(module.words, module.word_count,
                      &(fuzz_options){options->seed + round, count, 0}, &made);
        making[round] = bench_stop(timer);
        timer = bench_start();
        fuzz_replay(module.words, module.word_count, made.log.records, made.log.count, &replayed);
        replaying[round] = bench_stop(timer);
        bool is_whole = replayed.status == WHITTLE_CHANGED && replayed.log.count == count;
        if (!is_whole)
            cli_error("%s: only %zu of %zu transformations. %s", name, made.log.count, count,
                      made.message);
        fuzz_variant_free(&made);
        fuzz_variant_free(&replayed);
        if (!is_whole)
            return false;
    }
    double median = bench_median(making, SEEDS);
    printf("%-22s %7zu %10.2f %10.2f %10.2f %12.1f\n", name, count, median * 1e3,
           making[SEEDS - 1] * 1e3, bench_median(replaying, SEEDS) * 1e3,
           median * 1e6 / (double)count);
    return true;
}

bool bench_fuzzer(const bench_options *options)
{
    printf("\nThe fuzzer, over %d seeds\n%-22s %7s %10s %10s %10s %12s\n", SEEDS, "40 KB of",
           "records", "median ms", "worst ms", "replay ms", "us a record");
    bool complete = true;
    for (generator_shape shape = GENERATOR_FUNCTIONS; shape <= GENERATOR_LONG_FUNCTION; shape++) {
        for (generator_form form = 0; form < GENERATOR_FORM_COUNT; form++) {
            generator_options program = generator_early_returns(options->seed, form, MODULE_BYTES);
            program.shape = shape;
            cli_module module = bench_generate(program);
            char *name =
                cli_format("%s, %s", generator_shape_names[shape], generator_form_names[form]);
            for (size_t count = LEAST_COUNT; complete && count <= MOST_COUNT; count *= 10)
                complete = time_count(options, module, name, count);
            free(name);
            free(module.words);
        }
    }
    return complete;
}
