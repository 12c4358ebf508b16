/* The layer beside SPIRV-Tools, module by module.
 *
 * The two take turns, so each starts with caches that the other has used, as a layer does after a
 * driver. Each round has a new device, and a module's time is its median over the rounds.
 */
#include "bench.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    WORST_SHOWN = 10
};

typedef struct contest {
    const char *passes;
    const char *const *peer_flags;
    const char *const *sets;
    double target;
    bool compares_quality;
} contest;

typedef struct side {
    double rounds[BENCH_MAX_ROUNDS];
    double seconds;
    size_t instructions;
} side;

typedef struct entry {
    const bench_module *module;
    side ours, peer;
    size_t output_words;
    whittle_status status;
    bool refused; /* by the peer */
    double loss;  /* what the worst are sorted by */
} entry;

/* Both get a module that has just been read, as from a file. */
static cli_module fresh_copy(cli_module module)
{
    size_t size = module.word_count * sizeof(uint32_t);
    return (cli_module){memcpy(cli_allocated(malloc(size)), module.words, size), module.word_count};
}

static void time_ours(entry *row, size_t round)
{
    cli_module input = fresh_copy(row->module->code);
    row->ours.rounds[round] = bench_create_module(input, &row->output_words);
    free(input.words);
}

/* SPIRV-Tools crashes on some generated programs, so a child process tries each first. */
static bool crashes_peer(const contest *rules, cli_module module)
{
    pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        bench_run_peer(rules->peer_flags, module, &module);
        _exit(0);
    }
    int status = 0;
    return child > 0 && waitpid(child, &status, 0) == child && WIFSIGNALED(status);
}

static void time_peer(const contest *rules, entry *row, size_t round)
{
    cli_module input = fresh_copy(row->module->code);
    cli_module output;
    row->peer.rounds[round] = bench_run_peer(rules->peer_flags, input, &output);
    row->refused = !output.words;
    row->peer.instructions = bench_body_instructions(output);
    free(output.words);
    free(input.words);
}

/* The library's output stands in for the layer's, which cannot be copied without being timed. */
static void inspect_ours(const whittle_passes *passes, entry *row)
{
    cli_module code = row->module->code;
    whittle_result result;
    row->status = whittle_optimize(code.words, code.word_count,
                                   &(whittle_options){.passes = passes}, &result);
    if (row->status == WHITTLE_CHANGED)
        code = (cli_module){result.words, result.word_count};
    if (code.word_count != row->output_words)
        exit(cli_error("the layer and the library disagree on %s", row->module->name));
    row->ours.instructions = bench_body_instructions(code);
    whittle_release(&result, NULL);
}

static int by_loss(const void *a, const void *b)
{
    double first = ((const entry *)a)->loss;
    double second = ((const entry *)b)->loss;
    return (first < second) - (first > second);
}

static void print_worst(entry *rows, size_t count, const char *title)
{
    qsort(rows, count, sizeof *rows, by_loss);
    printf("  %s\n", title);
    for (const entry *row = rows; row < rows + count && row < rows + WORST_SHOWN; row++)
        printf("    %9.1f us %6.1fx %6zu : %6zu instructions  %s\n", row->ours.seconds * 1e6,
               row->peer.seconds / row->ours.seconds, row->ours.instructions,
               row->peer.instructions, row->module->name);
}

static double instruction_ratio(const entry *row)
{
    return fmax(1, (double)row->ours.instructions) / fmax(1, (double)row->peer.instructions);
}

static void print_losses(const contest *rules, entry *rows, size_t count)
{
    for (size_t i = 0; i < count; i++)
        rows[i].loss = rows[i].ours.seconds - rows[i].peer.seconds / rules->target;
    print_worst(rows, count, "most time beyond the target:");
    if (!rules->compares_quality)
        return;
    for (size_t i = 0; i < count; i++)
        rows[i].loss = instruction_ratio(&rows[i]);
    print_worst(rows, count, "most instructions beside the peer:");
}

static void print_totals(const contest *rules, const char *name, const entry *rows, size_t count)
{
    double ours = 0;
    double peer = 0;
    double bytes = 0;
    double logarithms = 0;
    size_t changed = 0;
    size_t failed = 0;
    for (const entry *row = rows; row < rows + count; row++) {
        ours += row->ours.seconds;
        peer += row->peer.seconds;
        bytes += (double)(row->module->code.word_count * sizeof(uint32_t));
        logarithms += log(instruction_ratio(row));
        changed += row->status == WHITTLE_CHANGED;
        failed += row->status > WHITTLE_UNCHANGED;
    }
    printf("%-9s %4zu modules (%zu changed, %zu failed), %.2f MB: Whittle %.2f ms (%.0f MB/s)",
           name, count, changed, failed, bytes / 1e6, ours * 1e3, bytes / 1e6 / ours);
    if (rules->peer_flags)
        printf(", peer %.1f ms: %.1fx (target %.0fx)", peer * 1e3, peer / ours, rules->target);
    if (rules->peer_flags && rules->compares_quality)
        printf(", instructions %.4f of the peer's", exp(logarithms / (double)count));
    printf("\n");
}

/* Returns how many rows are left. */
static size_t drop_refused(entry *rows, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (!rows[i].refused)
            rows[kept++] = rows[i];
        else if (i - kept < WORST_SHOWN)
            printf("  left out, since the peer refuses or crashes: %s\n", rows[i].module->name);
    }
    if (count - kept > WORST_SHOWN)
        printf("  and %zu more\n", count - kept - WORST_SHOWN);
    return kept;
}

static void run_set(const contest *rules, const bench_options *options,
                    const whittle_passes *passes, const char *name, const bench_set *set)
{
    entry *rows = cli_allocated(calloc(set->count, sizeof *rows));
    for (size_t i = 0; i < set->count && set->generated && rules->peer_flags; i++)
        rows[i].refused = crashes_peer(rules, set->modules[i].code);
    for (size_t round = 0; round < options->rounds; round++) {
        bench_open_layer(rules->passes);
        for (size_t i = 0; i < set->count; i++) {
            rows[i].module = &set->modules[i];
            time_ours(&rows[i], round);
            if (rules->peer_flags && !rows[i].refused)
                time_peer(rules, &rows[i], round);
        }
        bench_close_layer();
    }
    for (entry *row = rows; row < rows + set->count; row++) {
        row->ours.seconds = bench_median(row->ours.rounds, options->rounds);
        row->peer.seconds = bench_median(row->peer.rounds, options->rounds);
        inspect_ours(passes, row);
    }
    size_t count = drop_refused(rows, set->count);
    print_totals(rules, name, rows, count);
    if (rules->peer_flags && (rules->compares_quality || options->sets[0]))
        print_losses(rules, rows, count);
    free(rows);
}

static bool run_contest(contest rules, const bench_options *options)
{
    rules.passes = options->passes ? options->passes : rules.passes;
    rules.sets = options->sets[0] ? options->sets : rules.sets;
    rules.peer_flags = options->alone ? NULL : rules.peer_flags;
    whittle_passes passes;
    if (!bench_parse_passes(rules.passes, &passes))
        return false;
    printf("== vkCreateShaderModule under %s", rules.passes);
    if (rules.peer_flags && bench_peer_version())
        printf(", beside SPIRV-Tools %s", bench_peer_version());
    printf("\n");

    bool complete = true;
    for (const char *const *name = rules.sets; *name; name++) {
        bench_set set;
        if (bench_load_set(*name, options->seed, &set))
            run_set(&rules, options, &passes, *name, &set);
        else
            complete = false;
        bench_free_set(&set);
    }
    return complete;
}

bool bench_default(const bench_options *options)
{
    static const char *const flags[] = {"--merge-return", "--eliminate-dead-const", NULL};
    static const char *const sets[] = {"samples", "captured", "40k", "300k", NULL};
    return run_contest((contest){"default", flags, sets, 30, false}, options);
}

bool bench_optimizer(const bench_options *options)
{
    static const char *const flags[] = {"-O", NULL};
    static const char *const sets[] = {"samples", "captured", "varied", "40k", NULL};
    return run_contest((contest){"O", flags, sets, 20, true}, options);
}
