/* Targets for fuzzing: each hands any bytes to one reader of the product, and aborts on a fault.
 *
 * libFuzzer drives them for scripts/harden, and a seeded loop does among the ordinary tests.
 */
#ifndef TESTS_HARDENING_TARGETS_TARGET_H
#define TESTS_HARDENING_TARGETS_TARGET_H

#include "cli/support/spirv_tools.h"
#include "tests/generator/generator.h"

#include <whittle.h>

enum {
    TARGET_MAX_INPUT = 32 << 10
};

/* Its bytes have room for TARGET_MAX_INPUT. */
typedef struct target_input {
    uint8_t *bytes;
    size_t size;
} target_input;

typedef struct hardening_target {
    const char *name;
    bool is_text;
    void (*make_seed)(target_input *input, uint64_t seed);
    void (*mutate)(target_input *input, uint64_t *random);

    /* Returns whether the product accepted the input, which shows how deep a run has gone. */
    bool (*run)(const uint8_t *bytes, size_t size);
} hardening_target;

extern const hardening_target target_passes, target_finders, target_variants;
extern const hardening_target target_log, target_settings, target_index;

/* NULL past the last one. */
const hardening_target *target_at(size_t index);

static inline size_t target_pick(uint64_t *random, size_t count)
{
    return count ? generator_random(random) % count : 0;
}

_Noreturn void target_fail(const char *claim, const char *detail);

/* Cuts what does not fit. */
void target_set_input(target_input *input, const void *bytes, size_t size);

/* Puts `size` bytes, which may lie in the input, in place of `removed` ones, if they fit. */
void target_splice(target_input *input, size_t at, size_t removed, const void *bytes, size_t size);

/* A small program that the seed picks. The caller frees its words. */
cli_module target_generate(uint64_t seed);

/* Damage that mostly leaves a module fit to be parsed, and a text's tokens whole. */
void target_mutate_module(target_input *input, uint64_t *random);
void target_mutate_text(target_input *input, uint64_t *random);

#endif
