/* The reducer: makes a module smaller while a search's judge finds it interesting. */
#ifndef PASSES_REDUCE_REDUCE_H
#define PASSES_REDUCE_REDUCE_H

#include "passes/reduce/search.h"

#include <whittle.h>

typedef struct reduce_options {
    uint32_t target_function; /* edit nothing outside the function with this id; 0 for all */
    bool keep_interface;      /* keep what a pipeline's other stages and layout meet */
    bool keep_defined;        /* add no undefined behaviour; see defined.c */
    const whittle_specialization *specialization; /* the values to freeze; NULL for the defaults */

    /* Judges candidates before they are tested, or the outcome of a run of plain removals. NULL
     * leaves out the moves that only it can judge. `is_expected` is false for those; with any other
     * move, a refusal is a fault of ours. */
    bool (*is_valid)(void *user, const search_candidate *candidate, bool is_expected);
    void *user;
    bool validates_all; /* each plain removal too */
} reduce_options;

/* Whether the reducer can work on the module with these options; else `message` says why not.
 * With `is_valid`, the module must have passed the validator. */
bool reduce_accepts(const uint32_t *words, size_t word_count, const reduce_options *options,
                    char message[WHITTLE_MESSAGE_SIZE]);

/* Goes on from the search's best candidate, a module that reduce_accepts, until no move is left or
 * the search ends. What stays of the module keeps its ids. */
void reduce_module(search *state, const reduce_options *options);

#endif
