/* Shrinks a fuzz log with the reducer's search. Its items are the records, any subset of which
 * replays to an equivalent module. */
#include "cli/fuzz.h"
#include "cli/support/message.h"

#include <stdlib.h>
#include <string.h>

typedef struct shrinker {
    const fuzz_input *input;
    const fuzz_log *log;
    fuzz_record *kept; /* room for all of the log's */
} shrinker;

static void replay_kept(const shrinker *job, const uint8_t *states, fuzz_variant *variant)
{
    size_t count = 0;
    for (size_t index = 0; index < job->log->count; index++) {
        if (states[index] != SEARCH_TAKEN)
            job->kept[count++] = job->log->records[index];
    }
    const cli_module *module = &job->input->module;
    fuzz_replay(module->words, module->word_count, job->kept, count, variant);
}

// NOLINTNEXTLINE(readability-non-const-parameter): the search gives the type.
static search_offer make_candidate(void *context, uint8_t *states, search_candidate *candidate)
{
    const shrinker *job = context;
    fuzz_variant variant;
    replay_kept(job, states, &variant);
    cli_module module = cli_fuzz_module(job->input, &variant);
    candidate->size = module.word_count * sizeof *module.words;
    candidate->bytes =
        memcpy(cli_allocated(malloc(candidate->size)), module.words, candidate->size);
    fuzz_variant_free(&variant);
    return variant.status > WHITTLE_UNCHANGED ? SEARCH_REFUSED : SEARCH_OFFERED;
}

static bool is_valid(void *context, const search_candidate *candidate)
{
    const fuzz_input *input = ((const shrinker *)context)->input;
    cli_module module = cli_candidate_module(candidate);
    return !input->validates || cli_validate(&module, &input->target, NULL);
}

/* Records that the search passed over changed no byte of some candidate. Most no longer apply, but
 * one may be undone by another, as when a hint is set twice. */
static void drop_idle_records(const shrinker *job, uint8_t *states, const search_candidate *best)
{
    for (size_t index = 0; index < job->log->count; index++) {
        if (states[index] != SEARCH_MOOT)
            continue;
        search_candidate without = {0};
        states[index] = SEARCH_TAKEN;
        make_candidate((void *)job, states, &without);
        if (without.size != best->size || memcmp(without.bytes, best->bytes, best->size) != 0)
            states[index] = SEARCH_MOOT;
        free(without.bytes);
    }
}

/* Returns whether the log got shorter. */
static bool shrink_once(const fuzz_input *input, search *state, fuzz_variant *variant)
{
    size_t count = variant->log.count;
    shrinker job = {input, &variant->log, cli_allocated(calloc(count + 1, sizeof *job.kept))};
    uint8_t *states = cli_allocated(calloc(count + 1, 1));
    search_sweep(state, &(search_subject){&job, count, make_candidate, is_valid}, states, count);
    drop_idle_records(&job, states, &state->best);
    fuzz_variant smaller;
    replay_kept(&job, states, &smaller);
    fuzz_variant_free(variant);
    *variant = smaller;
    free(states);
    free(job.kept);
    return variant->log.count < count;
}

search cli_fuzz_shrink(const fuzz_input *input, cli_tester *tester, fuzz_variant *variant)
{
    search state = cli_tester_search(tester);
    cli_module module = cli_fuzz_module(input, variant);
    search_start(&state, module.words, module.word_count * sizeof *module.words);
    while (state.end == SEARCH_GOING && shrink_once(input, &state, variant))
        continue;
    search_recheck(&state);
    return state;
}
