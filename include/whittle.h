/* Whittle's optimizer: SPIR-V words in, SPIR-V words out.
 *
 * Every function is thread-safe and keeps no state between calls. Output depends on the input and
 * the options alone.
 */
#ifndef WHITTLE_H
#define WHITTLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifndef WHITTLE_API
#define WHITTLE_API
#endif

enum {
    WHITTLE_MAX_STEPS = 127,
    WHITTLE_MESSAGE_SIZE = 200
};

/* For every status but WHITTLE_CHANGED, go on with the input. */
typedef enum whittle_status {
    WHITTLE_CHANGED,
    WHITTLE_UNCHANGED,
    WHITTLE_MALFORMED,   /* not valid SPIR-V */
    WHITTLE_UNSUPPORTED, /* SPIR-V that this build's headers do not know */
    WHITTLE_LIMIT,       /* past a limit on size, ids or work */
    WHITTLE_NO_MEMORY,
    WHITTLE_INTERNAL /* a fault of Whittle's own, caught before it reached the output */
} whittle_status;

/* `allocate` returns memory aligned as malloc's, or NULL. */
typedef struct whittle_allocator {
    void *(*allocate)(void *user, size_t size);
    void (*release)(void *user, void *memory);
    void *user;
} whittle_allocator;

/* Passes in the order in which they run, as indices for whittle_pass_at. Presets are expanded. */
typedef struct whittle_passes {
    uint8_t count;
    uint8_t steps[WHITTLE_MAX_STEPS];
} whittle_passes;

/* The value of the constant decorated with SpecId `id`. */
typedef struct whittle_spec_value {
    uint32_t id;
    uint64_t bits;    /* zero-extended; any value but 0 is true */
    const char *text; /* if not NULL, read in the constant's type in place of `bits` */
} whittle_spec_value;

/* What one pipeline stage makes of a module. */
typedef struct whittle_specialization {
    const whittle_spec_value *values;
    size_t value_count;
    const char *entry_point;  /* NULL keeps every entry point */
    uint32_t execution_model; /* SPIR-V's, or WHITTLE_ANY_MODEL */
} whittle_specialization;

#define WHITTLE_ANY_MODEL UINT32_MAX

typedef enum whittle_event_kind {
    WHITTLE_PASS_BEGIN,
    WHITTLE_PASS_END,
    WHITTLE_PASS_DECLINED, /* a pass left something alone; `text` says what and why */
    WHITTLE_PASS_OUTPUT    /* follows WHITTLE_PASS_END when `snapshots` is set */
} whittle_event_kind;

/* Its pointers are valid during the callback only. */
typedef struct whittle_event {
    whittle_event_kind kind;
    const char *pass;
    bool changed; /* WHITTLE_PASS_END */
    const char *text;
    const uint32_t *words; /* WHITTLE_PASS_OUTPUT */
    size_t word_count;
} whittle_event;

/* All zeros gives the default passes, and memory from malloc or, for large modules, mmap. */
typedef struct whittle_options {
    const whittle_passes *passes;
    const whittle_specialization *specialization;
    const whittle_allocator *allocator;
    bool verify;    /* check the IR of the input, and after every pass */
    bool snapshots; /* report the module after every pass */
    void (*on_event)(void *user, const whittle_event *event);
    void *user;
} whittle_options;

typedef struct whittle_result {
    whittle_status status;
    uint32_t *words; /* NULL unless WHITTLE_CHANGED; see whittle_release */
    size_t word_count;
    uint64_t changed_by;                /* bit i: whittle_pass_at(i) changed the module */
    char message[WHITTLE_MESSAGE_SIZE]; /* the cause of a failure, else empty */
} whittle_result;

/* `words` are in host byte order and are never written. `options` may be NULL. */
WHITTLE_API whittle_status whittle_optimize(const uint32_t *words, size_t word_count,
                                            const whittle_options *options, whittle_result *result);

/* Frees the result's words with the allocator that made them, NULL for malloc. */
WHITTLE_API void whittle_release(whittle_result *result, const whittle_allocator *allocator);

/* Reads passes and presets, separated by commas or blanks, in any letter case. `-name` takes a pass
 * out of those before it, and a list that starts with `+name` or `-name` edits the default.
 * On failure `passes` is left alone, and `message` gives the cause and the valid names (about
 * 1,000 bytes hold them all). */
WHITTLE_API bool whittle_parse_passes(const char *list, whittle_passes *passes, char *message,
                                      size_t message_size);

/* Whether the passes freeze specialization constants, and so need a pipeline's values. */
WHITTLE_API bool whittle_passes_specialize(const whittle_passes *passes);

typedef struct whittle_description {
    const char *name;
    const char *summary;
    const char *expansion; /* a preset's list; NULL for a pass */
} whittle_description;

/* Both return NULL past the last one. */
WHITTLE_API const whittle_description *whittle_pass_at(size_t index);
WHITTLE_API const whittle_description *whittle_preset_at(size_t index);

/* One or two words, such as "malformed". */
WHITTLE_API const char *whittle_status_name(whittle_status status);

/* Whittle's version, and the SPIR-V grammar that this build knows. */
WHITTLE_API const char *whittle_version(void);
WHITTLE_API const char *whittle_grammar_version(void);

#ifdef __cplusplus
}
#endif

#endif
