/* A seeded generator of SPIR-V programs whose results are defined.
 *
 * A compute program runs as one workgroup on the test driver's buffer, and a fragment program over
 * its image. Every value is hashed into the output, so a miscompile shows as another result. The
 * two forms of one seed compute the same result, unless `bytes` ends them at different points.
 */
#ifndef TESTS_GENERATOR_GENERATOR_H
#define TESTS_GENERATOR_GENERATOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum generator_form {
    GENERATOR_MEMORY, /* as glslang writes: Function variables, pointer parameters, names */
    GENERATOR_SSA,    /* phis, values that escape loops, merge blocks that head the next loop */
    GENERATOR_FORM_COUNT
} generator_form;

typedef enum generator_shape {
    GENERATOR_FUNCTIONS,       /* `count` small functions, or as many as fill `bytes` */
    GENERATOR_LONG_FUNCTION,   /* one function of about `bytes` */
    GENERATOR_RETURNING_LOOPS, /* `count` loops in a row that each return */
    GENERATOR_NESTING,         /* constructs `count` deep, with a return in each */
    GENERATOR_CALL_TREE,       /* `count` functions that each call the one below twice */
    GENERATOR_UBERSHADER,      /* about `bytes`; constant 0 picks one part in eight */
    GENERATOR_SHAPE_COUNT
} generator_shape;

/* Without any, a program has 32-bit integers, arrays, structs, calls and all control flow. */
enum generator_feature {
    GENERATOR_SPECIALIZATION = 1 << 0,
    GENERATOR_VECTORS = 1 << 1,
    GENERATOR_FLOATS = 1 << 2,   /* with vectors, matrices too */
    GENERATOR_WIDTHS = 1 << 3,   /* 8-, 16- and 64-bit types */
    GENERATOR_FOLDABLE = 1 << 4, /* constant expressions and algebraic identities */
    GENERATOR_SHARED = 1 << 5,   /* shared memory and barriers */
    GENERATOR_ATOMICS = 1 << 6,
    GENERATOR_SUBGROUPS = 1 << 7,
    GENERATOR_DEAD_BLOCKS = 1 << 8, /* blocks that nothing names, which spirv-opt refuses */
    GENERATOR_LINES = 1 << 9,       /* OpLine */
    GENERATOR_SPIRV_1_5 = 1 << 10,  /* in place of 1.3: the interface lists every global */
    GENERATOR_FRAGMENT = 1 << 11,   /* with discard, derivatives and textures */
    GENERATOR_ALL_FEATURES = (1 << 12) - 1
};

typedef struct generator_options {
    uint64_t seed;
    generator_form form;
    generator_shape shape;
    uint32_t features;
    size_t bytes;
    unsigned count;
} generator_options;

enum {
    GENERATOR_MAX_CONSTANTS = 24,
    GENERATOR_UBERSHADER_PARTS = 8
};

/* A value for a specialization constant, under which the result is defined too. */
typedef struct generator_constant {
    uint64_t bits;
    uint32_t id;
    uint32_t size; /* in bytes */
} generator_constant;

typedef struct generator_program {
    uint32_t *words; /* the caller frees them */
    size_t word_count;
    generator_constant constants[GENERATOR_MAX_CONSTANTS];
    uint32_t constant_count;
} generator_program;

generator_program generator_generate(const generator_options *options);

/* A small program, with features that the seed picks. */
generator_options generator_varied(uint64_t seed, generator_form form);

/* A compute program of about `bytes`, most of whose functions return early. */
generator_options generator_early_returns(uint64_t seed, generator_form form, size_t bytes);

/* The next number of the sequence that `state` seeds; the same on every machine. */
uint64_t generator_random(uint64_t *state);

extern const char *const generator_form_names[GENERATOR_FORM_COUNT];
extern const char *const generator_shape_names[GENERATOR_SHAPE_COUNT];

#endif
