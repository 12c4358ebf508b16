/* The search: of some numbered items, take away as many as a test allows, in few calls of it.
 *
 * It knows nothing of modules. An item may be an edit of a shader or a record of a fuzzer's log.
 * The subject turns a set of items into a candidate's bytes, and the judge tests those.
 * With a test that repeats, the result and the count of steps do not depend on the judge's `jobs`.
 */
#ifndef PASSES_REDUCE_SEARCH_H
#define PASSES_REDUCE_SEARCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct search_candidate {
    void *bytes; /* from malloc */
    size_t size;
    uint64_t key; /* equal for candidates that must get the same verdict; 0 to hash the bytes */
} search_candidate;

#define SEARCH_STOP SIZE_MAX

typedef struct search_judge {
    void *context;
    size_t jobs; /* the most candidates in one call; 0 means 1 */

    /* The index of the first interesting candidate, `count` if none is, or SEARCH_STOP. */
    size_t (*first_interesting)(void *context, const search_candidate *candidates, size_t count);

    /* Optional. Is told of each new best. False stops the search. */
    bool (*improved)(void *context, const search_candidate *best);
} search_judge;

typedef enum search_end {
    SEARCH_GOING, /* or complete, once the caller has no more to ask */
    SEARCH_STEP_LIMIT,
    SEARCH_STOPPED, /* by the judge or the subject */
    SEARCH_FLAKY,   /* the best candidate was tested again, and was not interesting */
    SEARCH_NO_MEMORY
} search_end;

/* A set of keys; all zeros is an empty one. */
typedef struct search_keys {
    uint64_t *slots;
    size_t count, capacity;
} search_keys;

/* Set the first three fields, and zero the rest. It may serve many subjects in turn. */
typedef struct search {
    search_judge judge;
    uint64_t step_limit; /* 0 for none */
    bool rechecks;       /* test the best again now and then, to notice a flaky test */

    search_end end;
    search_candidate best; /* empty until one is accepted, or given to search_start */
    uint64_t steps;        /* the candidates that one job would have tested */
    uint64_t accepted;

    search_keys refused;
    uint64_t checked_at;
} search;

typedef enum search_offer {
    SEARCH_OFFERED,
    SEARCH_SAME,   /* the new items change nothing, so they are passed over */
    SEARCH_REFUSED /* known to be of no use without a test */
} search_offer;

typedef enum search_state {
    SEARCH_OPEN,   /* to be tried */
    SEARCH_TAKEN,  /* away, in the best candidate */
    SEARCH_NEEDED, /* the test failed without it */
    SEARCH_MOOT    /* passed over */
} search_state;

typedef struct search_subject {
    void *context;
    size_t count;

    /* Makes the candidate with every item away whose state is SEARCH_TAKEN: those of the best, and
     * some more. It may set open items to SEARCH_MOOT that this candidate leaves no meaning. */
    search_offer (*make)(void *context, uint8_t *states, search_candidate *candidate);

    /* Optional. A costly check, asked only of a candidate that is about to be tested. */
    bool (*admits)(void *context, const search_candidate *candidate);
} search_subject;

/* Takes a copy of a candidate that is known to be interesting as the best. */
void search_start(search *state, const void *bytes, size_t size);

/* Decides each open item once, in order, and updates `states`. It starts with `first_chunk` items
 * at a time: all if most should go, 1 if few. Returns whether it took any. */
bool search_sweep(search *state, const search_subject *subject, uint8_t *states,
                  size_t first_chunk);

/* Tries all open items together, and nothing else. */
bool search_try_all(search *state, const search_subject *subject, uint8_t *states);

/* Tests the best again, if the search `rechecks` and has gone on since it last did. */
void search_recheck(search *state);

void search_free(search *state);

bool search_has_key(const search_keys *keys, uint64_t key);
void search_add_key(search *state, search_keys *keys, uint64_t key);

#endif
