/* What the benchmark's files share. */
#ifndef TESTS_BENCH_BENCH_H
#define TESTS_BENCH_BENCH_H

#include "cli/support/message.h"
#include "cli/support/spirv_tools.h"
#include "tests/generator/generator.h"

#include <whittle.h>

enum {
    BENCH_MAX_ROUNDS = 99,
    BENCH_MAX_SETS = 16
};

typedef struct bench_options {
    const char *sets[BENCH_MAX_SETS + 1]; /* ends with NULL */
    const char *passes;                   /* in place of a section's own, or NULL */
    uint64_t rounds, seed;
    bool alone; /* without the peer */
} bench_options;

/* ---- measure.c ---- */

typedef struct bench_timer {
    double processor, wall;
} bench_timer;

/* Gives the lesser of wall time, which is fine-grained, and processor time, which leaves out the
 * time that other processes took. */
bench_timer bench_start(void);
double bench_stop(bench_timer timer);

/* Sorts them. */
double bench_median(double *values, size_t count);

/* From each OpFunction to its OpFunctionEnd. */
size_t bench_body_instructions(cli_module module);

/* False, after saying why, if this build lacks one of them. */
bool bench_parse_passes(const char *list, whittle_passes *passes);

/* ---- sets.c ---- */

typedef struct bench_module {
    char *name;
    cli_module code;
} bench_module;

/* No two modules are the same, so that no cache helps. */
typedef struct bench_set {
    bench_module *modules;
    size_t count;
    bool generated;
} bench_set;

/* `name` is a folder or one of the names in --help. False after saying why. */
bool bench_load_set(const char *name, uint64_t seed, bench_set *set);
void bench_free_set(bench_set *set);
cli_module bench_generate(generator_options options);

/* ---- null_link.c: the built layer, over a driver that does nothing ---- */

void bench_open_layer(const char *passes);
void bench_close_layer(void);

/* Times vkCreateShaderModule, and tells how many words reached the driver. */
double bench_create_module(cli_module module, size_t *words_handed_down);

/* The same with a compute pipeline after it, for which `specialize` waits. */
double bench_create_pipeline(cli_module module, size_t *words_handed_down);

/* ---- peer.c ---- */

/* NULL if the build has none. */
const char *bench_peer_version(void);

/* Times SPIRV-Tools' optimizer, less its set-up. `flags` end with NULL. The caller frees the
 * output, whose words are NULL if the peer refused the module. */
double bench_run_peer(const char *const *flags, cli_module module, cli_module *output);

/* ---- The sections. Each returns false after saying why it could not run. ---- */

bool bench_default(const bench_options *options);
bool bench_optimizer(const bench_options *options);
bool bench_ubershader(const bench_options *options);
bool bench_fuzzer(const bench_options *options);
bool bench_tool(const bench_options *options);
bool bench_scaling(const bench_options *options);

#endif
