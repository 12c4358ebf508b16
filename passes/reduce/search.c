/* The search is group testing. A chunk of items that can go doubles the next chunk. A chunk that
 * cannot holds a needed item, which bisection finds: where the first half goes, the second is known
 * to hold it, with no call. So k needed items among n cost about k * log2(n / k) calls.
 *
 * The cursor is a plain value, and most verdicts are refusals. For several jobs, the search thus
 * runs ahead as if each candidate were refused, and rewinds to the first that was not.
 */
#include "passes/reduce/search.h"

#include <stdlib.h>
#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    FIRST_RECHECK = 32, /* steps; then at each doubling */
    FIRST_KEY_CAPACITY = 256,
    FEW_NEEDED = 2
};

/* ---- Sets of keys ---- */

static uint64_t *find_slot(const search_keys *keys, uint64_t key)
{
    size_t at = (key >> 32 ^ key) & (keys->capacity - 1);
    while (keys->slots[at] && keys->slots[at] != key)
        at = (at + 1) & (keys->capacity - 1);
    return &keys->slots[at];
}

bool search_has_key(const search_keys *keys, uint64_t key)
{
    return keys->count && *find_slot(keys, key);
}

static void *allocate(search *state, size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        state->end = SEARCH_NO_MEMORY;
    return memory;
}

void search_add_key(search *state, search_keys *keys, uint64_t key)
{
    if (2 * keys->count >= keys->capacity) {
        search_keys larger = {NULL, keys->count,
                              keys->capacity ? 2 * keys->capacity : FIRST_KEY_CAPACITY};
        larger.slots = allocate(state, larger.capacity, sizeof key);
        if (!larger.slots)
            return;
        for (size_t at = 0; at < keys->capacity; at++)
            *find_slot(&larger, keys->slots[at]) = keys->slots[at];
        free(keys->slots);
        *keys = larger;
    }
    uint64_t *slot = find_slot(keys, key);
    keys->count += !*slot;
    *slot = key;
}

/* ---- The cursor ---- */

typedef struct cursor {
    size_t position;    /* the open items before it are decided */
    size_t suspect_end; /* if past `position`: one of the open items up to here is needed */
    size_t chunk;       /* how many to try where none is suspect */
    size_t needed;      /* found so far */
    size_t run;         /* items taken since the last needed one */
    bool tries_rest;    /* first see whether the last needed item was the last of all */
    bool gives_up;      /* at the first refusal */
} cursor;

/* The items to try next: the open ones from the cursor's position up to `end`. */
typedef struct chunk {
    size_t end, count;
} chunk;

static chunk open_items(const uint8_t *states, size_t first, size_t end, size_t most)
{
    chunk found = {first, 0};
    for (size_t item = first; item < end && found.count < most; item++) {
        if (states[item] == SEARCH_OPEN)
            found = (chunk){item + 1, found.count + 1};
    }
    return found;
}

/* Empty at the end. An item that it finds to be needed is marked in `states`. */
static chunk next_chunk(cursor *at, uint8_t *states, size_t count)
{
    chunk suspects = open_items(states, at->position, at->suspect_end, SIZE_MAX);
    if (suspects.count > 1)
        return open_items(states, at->position, count, suspects.count / 2);
    if (suspects.count == 1) {
        states[suspects.end - 1] = SEARCH_NEEDED;
        /* Needed items come in clusters, so a long run says little about the next. */
        at->chunk = at->run < 4 ? 1 : 2;
        at->tries_rest = ++at->needed == 1 || (at->run && at->needed <= FEW_NEEDED);
        at->position = suspects.end;
        at->run = 0;
    }
    at->suspect_end = 0;
    return open_items(states, at->position, count, at->tries_rest ? SIZE_MAX : at->chunk);
}

static void note_refused(cursor *at, chunk tried)
{
    if (at->gives_up)
        at->position = tried.end;
    else if (!at->tries_rest || tried.count <= 2 * at->chunk)
        at->suspect_end = tried.end;
    at->tries_rest = false;
}

static void note_passed(cursor *at, chunk tried)
{
    if (!at->suspect_end)
        at->chunk = 2 * tried.count;
    at->position = tried.end;
    at->run += tried.count;
    at->tries_rest = false;
}

/* ---- Batches ---- */

/* What holds if a candidate turns out to be the first interesting one. */
typedef struct outlook {
    cursor at;
    uint8_t *states;
} outlook;

typedef struct sweep {
    search *state;
    const search_subject *subject;
    uint8_t *states;
    cursor at;
    search_candidate *candidates;
    outlook *outlooks;
    size_t pending;
} sweep;

static void mark_chunk(uint8_t *states, size_t first, chunk items, search_state mark)
{
    for (size_t item = first; item < items.end; item++) {
        if (states[item] == SEARCH_OPEN)
            states[item] = (uint8_t)mark;
    }
}

static search_offer screen(const sweep *run, search_candidate *candidate)
{
    search *state = run->state;
    const search_subject *subject = run->subject;
    if (candidate->size == state->best.size && state->best.bytes &&
        memcmp(candidate->bytes, state->best.bytes, candidate->size) == 0)
        return SEARCH_SAME;
    if (!candidate->key)
        candidate->key = XXH3_64bits(candidate->bytes, candidate->size) | 1;
    bool is_known = search_has_key(&state->refused, candidate->key);
    for (size_t index = 0; index < run->pending; index++)
        is_known |= run->candidates[index].key == candidate->key;
    return is_known || (subject->admits && !subject->admits(subject->context, candidate))
               ? SEARCH_REFUSED
               : SEARCH_OFFERED;
}

/* Adds the candidate for a chunk to the batch, unless its fate is known, and moves on. */
static void propose(sweep *run, chunk items)
{
    const search_subject *subject = run->subject;
    search_candidate *candidate = &run->candidates[run->pending];
    outlook *hope = &run->outlooks[run->pending];
    memcpy(hope->states, run->states, subject->count);
    mark_chunk(hope->states, run->at.position, items, SEARCH_TAKEN);
    hope->at = run->at;
    note_passed(&hope->at, items);

    *candidate = (search_candidate){0};
    search_offer offer = subject->make(subject->context, hope->states, candidate);
    if (offer == SEARCH_OFFERED)
        offer = screen(run, candidate);
    if (offer == SEARCH_OFFERED)
        run->pending++;
    else
        free(candidate->bytes);
    if (offer == SEARCH_SAME) {
        mark_chunk(run->states, run->at.position, items, SEARCH_MOOT);
        run->at = hope->at;
    } else {
        note_refused(&run->at, items);
    }
}

static size_t job_count(const search *state)
{
    return state->judge.jobs ? state->judge.jobs : 1;
}

static uint64_t next_recheck(const search *state)
{
    return state->checked_at < FIRST_RECHECK / 2 ? FIRST_RECHECK : 2 * state->checked_at;
}

/* False once every item is decided. */
static bool fill_batch(sweep *run)
{
    search *state = run->state;
    run->pending = 0;
    while (state->end == SEARCH_GOING) {
        chunk items = next_chunk(&run->at, run->states, run->subject->count);
        if (!items.count)
            return run->pending > 0;
        if (state->step_limit && state->steps + run->pending >= state->step_limit) {
            if (!run->pending)
                state->end = SEARCH_STEP_LIMIT;
            return run->pending > 0;
        }
        propose(run, items);
        if (run->pending == job_count(state))
            break;
    }
    return true;
}

static void accept(sweep *run, size_t index)
{
    search *state = run->state;
    free(state->best.bytes);
    state->best = run->candidates[index];
    run->candidates[index].bytes = NULL;
    run->at = run->outlooks[index].at;
    memcpy(run->states, run->outlooks[index].states, run->subject->count);
    state->steps++;
    state->accepted++;
    if (state->judge.improved && !state->judge.improved(state->judge.context, &state->best))
        state->end = SEARCH_STOPPED;
}

static void judge_batch(sweep *run)
{
    search *state = run->state;
    size_t first = SEARCH_STOP;
    if (state->end == SEARCH_GOING)
        first = state->judge.first_interesting(state->judge.context, run->candidates, run->pending);
    if (first == SEARCH_STOP && state->end == SEARCH_GOING)
        state->end = SEARCH_STOPPED;
    for (size_t index = 0; index < run->pending; index++) {
        if (index == first) {
            accept(run, index);
        } else if (index < first && first != SEARCH_STOP) {
            search_add_key(state, &state->refused, run->candidates[index].key);
            state->steps++;
        }
        free(run->candidates[index].bytes);
    }
    if (state->steps >= next_recheck(state))
        search_recheck(state);
}

static bool sweep_from(search *state, const search_subject *subject, uint8_t *states, cursor start)
{
    size_t jobs = job_count(state);
    uint64_t accepted = state->accepted;
    sweep run = {
        .state = state,
        .subject = subject,
        .at = start,
        .candidates = allocate(state, jobs, sizeof(search_candidate)),
        .outlooks = allocate(state, jobs, sizeof(outlook)),
    };
    run.states = states;
    uint8_t *hoped_states = allocate(state, jobs * subject->count, 1);
    if (run.candidates && run.outlooks && hoped_states) {
        for (size_t index = 0; index < jobs; index++)
            run.outlooks[index].states = hoped_states + index * subject->count;
        while (state->end == SEARCH_GOING && fill_batch(&run))
            judge_batch(&run);
    }
    free(hoped_states);
    free(run.outlooks);
    free(run.candidates);
    return state->accepted != accepted;
}

bool search_sweep(search *state, const search_subject *subject, uint8_t *states, size_t first_chunk)
{
    return sweep_from(state, subject, states, (cursor){.chunk = first_chunk ? first_chunk : 1});
}

bool search_try_all(search *state, const search_subject *subject, uint8_t *states)
{
    return sweep_from(state, subject, states, (cursor){.chunk = SIZE_MAX, .gives_up = true});
}

void search_start(search *state, const void *bytes, size_t size)
{
    void *copy = allocate(state, size, 1);
    free(state->best.bytes);
    state->best = (search_candidate){copy ? memcpy(copy, bytes, size) : NULL, copy ? size : 0, 0};
}

void search_recheck(search *state)
{
    if (!state->rechecks || !state->best.bytes || state->end != SEARCH_GOING ||
        state->checked_at == state->steps)
        return;
    state->checked_at = state->steps;
    size_t first = state->judge.first_interesting(state->judge.context, &state->best, 1);
    if (first != 0)
        state->end = first == SEARCH_STOP ? SEARCH_STOPPED : SEARCH_FLAKY;
}

void search_free(search *state)
{
    free(state->best.bytes);
    free(state->refused.slots);
    state->best = (search_candidate){0};
    state->refused = (search_keys){0};
}
