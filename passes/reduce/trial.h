/* A trial: one candidate, made from a module by some of one finder's opportunities.
 *
 * The module is an immutable buffer that each trial parses anew, so nothing is ever undone. */
#ifndef PASSES_REDUCE_TRIAL_H
#define PASSES_REDUCE_TRIAL_H

#include "passes/reduce/finder.h"

/* Clean-ups that follow a trial's edits, so that what those freed costs no test of its own. */
enum reduce_tidying {
    REDUCE_TIDY_DEBUG = 1 << 0,
    REDUCE_TIDY_UNREACHABLE = 1 << 1,
    REDUCE_TIDY_VALUES = 1 << 2,
    REDUCE_TIDY_CONSTRUCTS = 1 << 3,
    REDUCE_TIDY_BLOCKS = 1 << 4,
    REDUCE_TIDY_CALLS = 1 << 5,
    REDUCE_TIDY_FUNCTIONS = 1 << 6,
    REDUCE_TIDY_INTERFACE = 1 << 7,
    REDUCE_TIDY_GLOBALS = 1 << 8,
    REDUCE_TIDYING_COUNT = 9,
    REDUCE_TIDY_ALL = (1 << REDUCE_TIDYING_COUNT) - 1
};

typedef struct reduce_trial {
    const uint32_t *words;
    size_t word_count;
    const reduce_options *options;
    const reduce_finder *finder; /* NULL to tidy only */
    unsigned tidying;
    bool verifies; /* false for a module that fails ir_verify itself */
} reduce_trial;

/* Lists the finder's opportunities as keys that know them again in later modules. The caller frees
 * them. NULL if there are none. */
uint64_t *reduce_list(const reduce_trial *trial, size_t *count);

/* Applies the opportunities that are SEARCH_TAKEN, as a search_subject's `make`. The candidate's
 * key ignores how ids are numbered. If it is refused, `message` says why. */
search_offer reduce_make(const reduce_trial *trial, uint8_t *states, search_candidate *candidate,
                         uint64_t *cost, char message[WHITTLE_MESSAGE_SIZE]);

/* What every accepted candidate must lower, so that reduction ends: its words, and then its
 * operands that are not constants. */
uint64_t reduce_cost(ir_module *module);

#endif
