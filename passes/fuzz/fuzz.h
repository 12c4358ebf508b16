/* The metamorphic fuzzer: a shader in, a shader that computes the same out.
 *
 * Both calls are thread-safe, and their output depends on their arguments alone.
 */
#ifndef PASSES_FUZZ_FUZZ_H
#define PASSES_FUZZ_FUZZ_H

#include "passes/fuzz/log.h"

typedef struct fuzz_options {
    uint64_t seed;
    size_t count;      /* of transformations; 0 for a number that suits the module's size */
    uint64_t disabled; /* bit i: never propose kind i */
} fuzz_options;

typedef struct fuzz_variant {
    whittle_status status; /* WHITTLE_UNCHANGED if no transformation applied */
    uint32_t *words;       /* from malloc; NULL unless WHITTLE_CHANGED */
    size_t word_count;
    fuzz_log log; /* the records that applied */
    char message[WHITTLE_MESSAGE_SIZE];
} fuzz_variant;

/* As in a log's header, and as a capture names a shader. */
uint64_t fuzz_hash_module(const uint32_t *words, size_t word_count);

/* Makes fewer transformations than asked for only if the module runs out of places for them. */
whittle_status fuzz_generate(const uint32_t *words, size_t word_count, const fuzz_options *options,
                             fuzz_variant *variant);

/* Skips the records that do not apply, so any records give a valid and equivalent module. */
whittle_status fuzz_replay(const uint32_t *words, size_t word_count, const fuzz_record *records,
                           size_t count, fuzz_variant *variant);

void fuzz_variant_free(fuzz_variant *variant);

#endif
