/* What the generator's files share.
 *
 * A program is written in one pass, straight to words. Nothing random may depend on the form, and
 * one argument list holds at most one call that draws random numbers, since C leaves their order
 * open.
 */
#ifndef TESTS_GENERATOR_INTERNAL_H
#define TESTS_GENERATOR_INTERNAL_H

#include "generator.h"

#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/spirv.h>

enum {
    GEN_MAX_TYPES = 160,
    GEN_MAX_PARTS = 4,
    GEN_MAX_LOCALS = 8,
    GEN_MAX_PARAMETERS = 3,
    GEN_PRIVATES = 2,
    GEN_MAX_PATH = 4,
    GEN_HASH = 0, /* the local that everything is mixed into */

    /* The buffer: a slice that each invocation owns, then input, then counters for atomics. */
    GEN_INVOCATIONS = 16,
    GEN_SLICE_WORDS = 32,
    GEN_INPUT_START = 512,
    GEN_INPUT_WORDS = 256,
    GEN_COUNTERS_START = 1000,

    /* Floats are whole numbers below 2^bits, so that no order of evaluation rounds. */
    GEN_STORED_FLOAT_BITS = 6
};

/* An `operands, count` pair of arguments. */
#define GEN_LIST(...)                                                                              \
    (const uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)
#define GEN_PUT(words, op, ...) gen_put(words, op, GEN_LIST(__VA_ARGS__))
#define GEN_DO(g, op, ...) GEN_PUT(&(g)->body, op, __VA_ARGS__)
#define GEN_OP(g, op, type, ...) gen_op(g, op, (type)->id, GEN_LIST(__VA_ARGS__))
#define GEN_GLSL(g, op, type, ...) GEN_OP(g, SpvOpExtInst, type, (g)->glsl, op, __VA_ARGS__)
#define GEN_GLOBAL(g, op, type, ...) gen_global(g, op, type, GEN_LIST(__VA_ARGS__))
#define GEN_PICK(g, ...) gen_pick(g, GEN_LIST(__VA_ARGS__))

typedef uint32_t gen_id;

typedef struct gen_words {
    uint32_t *data;
    size_t count, capacity;
} gen_words;

typedef enum gen_kind {
    GEN_VOID,
    GEN_BOOL,
    GEN_INT,
    GEN_FLOAT,
    GEN_VECTOR,
    GEN_MATRIX,
    GEN_ARRAY,
    GEN_STRUCT
} gen_kind;

typedef struct gen_type {
    gen_kind kind;
    gen_id id;
    uint32_t width; /* of a number */
    bool is_signed;
    uint32_t count; /* of parts; 0 for a scalar */
    const struct gen_type *parts[GEN_MAX_PARTS];
} gen_type;

typedef struct gen_variable {
    const gen_type *type;
    gen_id pointer; /* 0 if it lives in SSA values */
    SpvStorageClass storage;
    bool addressed; /* in memory in both forms, so that its indices may vary */
} gen_variable;

/* What is known at one point of a function. */
typedef struct gen_state {
    gen_id values[GEN_MAX_LOCALS];
    gen_id held_value, held_pointer; /* kept for as long as they dominate; 0 if there is none */
} gen_state;

typedef struct gen_edge {
    struct gen_edge *next;
    gen_id from;
    gen_state state;
} gen_edge;

/* A block to come, with the branches to it so far. */
typedef struct gen_label {
    gen_id id;
    gen_edge *edges;
} gen_label;

/* What statements at one point may do. A construct restores it when it ends. */
typedef struct gen_scope {
    gen_label *break_to, *loop_exit, *continue_to;
    gen_id counter;    /* the innermost loop's: a variable or a phi, by the form */
    uint32_t writable; /* bit i: local i has a phi in every enclosing loop's header */
    unsigned depth;
    unsigned runs; /* at most, for each call of the function */
    bool may_return, may_kill;
    bool uniform; /* all invocations are here together */
} gen_scope;

typedef struct gen_function {
    gen_id id;
    const gen_type *result;
    const gen_type *parameters[GEN_MAX_PARAMETERS];
    uint32_t parameter_count;
    bool has_inout;  /* a last parameter that points to a uint */
    bool convergent; /* must be called by all invocations together */
    bool kills, called, is_main;
    unsigned steps;   /* statements run by a call, at most */
    unsigned inlined; /* statements once every callee is inlined */
    gen_words words;
} gen_function;

typedef struct generator {
    generator_options options;
    generator_program program;
    uint64_t random;
    gen_id bound;

    gen_words interface, names, decorations, globals;
    void *interned; /* a tsearch tree */
    gen_type types[GEN_MAX_TYPES];
    size_t type_count;
    const gen_type *void_type, *bool_type, *uint_type, *int_type, *float_type;
    gen_id spec_ids[GENERATOR_MAX_CONSTANTS]; /* by SpecId */
    gen_id glsl, file, buffer, invocation, invocation_count, shared, pixel, color;
    gen_id texture, texture_type;
    gen_variable privates[GEN_PRIVATES];

    gen_function *functions;
    size_t function_count, first_callable, function_words;

    /* The function being written. */
    gen_function function;
    gen_words variables, body;
    gen_variable locals[GEN_MAX_LOCALS];
    uint32_t local_count;
    gen_id inout, own_private, invocation_value;
    gen_id block; /* 0 where nothing can be reached */
    gen_state state;
    gen_scope scope;
    int budget; /* statements left */
    bool only_constants;
} generator;

/* ---- emit.c ---- */

void *gen_reallocate(void *memory, size_t size);
uint32_t gen_below(generator *g, uint32_t limit);
bool gen_chance(generator *g, uint32_t percent);
uint32_t gen_pick(generator *g, const uint32_t *choices, size_t count);

/* Whether all of these features are on. */
bool gen_has(const generator *g, uint32_t features);
bool gen_in_ssa(const generator *g);

/* In the shapes that scale, no branch may be decided before the program runs: one certain return
 * would let an optimizer drop all that follows it. */
bool gen_keeps_code_alive(const generator *g);

gen_id gen_new_id(generator *g);
void gen_append(gen_words *words, const uint32_t *data, size_t count);
void gen_put(gen_words *words, SpvOp op, const uint32_t *operands, size_t count);

/* Adds a string, or more operands, to the instruction that starts at `start`, the last one. */
void gen_extend_text(gen_words *words, size_t start, const char *text);
void gen_extend(gen_words *words, size_t start, const uint32_t *operands, size_t count);

gen_id gen_op(generator *g, SpvOp op, gen_id type, const uint32_t *operands, size_t count);

/* A type (`type` 0) or constant, declared once. */
gen_id gen_global(generator *g, SpvOp op, gen_id type, const uint32_t *operands, size_t count);
gen_id gen_global_variable(generator *g, gen_id type, SpvStorageClass storage, gen_id initializer);
void gen_name(generator *g, gen_id id, const char *prefix);

/* ---- types.c ---- */

const gen_type *gen_scalar_type(generator *g, gen_kind kind, uint32_t width, bool is_signed);
const gen_type *gen_repeated_type(generator *g, gen_kind kind, const gen_type *part,
                                  uint32_t count);
const gen_type *gen_scalar_of(const gen_type *type);

/* `scalar`, or a vector of it as long as `like`. */
const gen_type *gen_shaped_like(generator *g, const gen_type *like, const gen_type *scalar);
const gen_type *gen_random_integer_type(generator *g);
const gen_type *gen_random_number_type(generator *g);
const gen_type *gen_random_type(generator *g);
gen_id gen_pointer_type(generator *g, SpvStorageClass storage, gen_id pointee);

/* ---- constants.c ---- */

gen_id gen_uint(generator *g, uint32_t value);

/* These two fill every component of a scalar, vector or matrix. */
gen_id gen_integer_constant(generator *g, const gen_type *type, uint64_t value);
gen_id gen_float_constant(generator *g, const gen_type *type, double value);
gen_id gen_random_constant(generator *g, const gen_type *type, uint32_t float_bits);

typedef enum gen_spec_role {
    GEN_SPEC_PART,
    GEN_SPEC_TRIPS,
    GEN_SPEC_LENGTH,
    GEN_SPEC_INVOCATIONS,
    GEN_SPEC_ROLE_COUNT
} gen_spec_role;

/* A uint from `low` to `high`, which is its default. */
gen_id gen_spec_bounded(generator *g, gen_spec_role role, uint32_t low, uint32_t high);

/* Any scalar: a specialization constant, or operations on some. */
gen_id gen_spec_value(generator *g, const gen_type *type, unsigned depth);

/* ---- flow.c ---- */

gen_label gen_new_label(generator *g);

/* Records that the current block branches to `label`. */
void gen_edge_to(generator *g, gen_label *label);
void gen_branch(generator *g, gen_label *label);
void gen_branch_if(generator *g, gen_id condition, gen_label *if_true, gen_label *if_false);
void gen_terminate(generator *g, SpvOp op);

/* Starts the block, with its phis. One that nothing branches to is closed as unreachable. */
void gen_place(generator *g, gen_label *label);

/* Where a loop header's phis take their values from the back edge, as offsets into the body. */
typedef struct gen_back_edge {
    size_t locals[GEN_MAX_LOCALS];
    size_t counter;
} gen_back_edge;

/* Starts a loop header, with a phi for each writable local and a counter from `start`. */
gen_back_edge gen_place_header(generator *g, gen_label *label, gen_id start);
void gen_close_back_edge(generator *g, const gen_back_edge *edge, gen_id from, gen_id counter);

/* ---- variables.c ---- */

typedef struct gen_part {
    const gen_variable *variable;
    const gen_type *type;
    uint32_t path[GEN_MAX_PATH]; /* literal indices */
    uint32_t length;
    gen_id first_index; /* if not 0, stands for path[0] */
} gen_part;

gen_id gen_function_variable(generator *g, gen_id type);
void gen_add_local(generator *g, const gen_type *type, gen_id value, bool addressed);
gen_part gen_whole(const gen_variable *variable);
gen_part gen_random_part(generator *g, bool for_writing);

/* False if it finds none. */
bool gen_find_part(generator *g, const gen_type *type, gen_part *part);
gen_id gen_address(generator *g, const gen_part *part);
gen_id gen_read(generator *g, const gen_part *part);
void gen_write(generator *g, const gen_part *part, gen_id value);

gen_id gen_invocation(generator *g);
gen_id gen_counter(generator *g);
gen_id gen_buffer_pointer(generator *g, gen_id index);
gen_id gen_read_input(generator *g, gen_id any_index);

/* A word of the output that this invocation owns. */
gen_id gen_output_pointer(generator *g, gen_id any_index);

/* ---- values.c, integers.c, floats.c ---- */

gen_id gen_value(generator *g, const gen_type *type, unsigned depth);
gen_id gen_leaf(generator *g, const gen_type *type);
gen_id gen_integer(generator *g, const gen_type *type, unsigned depth);
gen_id gen_float(generator *g, const gen_type *type, uint32_t bits, unsigned depth);
uint32_t gen_exact_bits(const gen_type *type);
gen_id gen_condition(generator *g, const gen_type *type, unsigned depth);

/* True for about one invocation in eight, so that the code after an exit still runs. */
gen_id gen_rare_condition(generator *g);

/* A uint that all invocations agree on. */
gen_id gen_uniform_value(generator *g);
gen_id gen_masked(generator *g, const gen_type *type, gen_id value, uint64_t mask);
gen_id gen_convert_integer(generator *g, const gen_type *from, const gen_type *to, gen_id value);

/* A uint that depends on all of the value. */
gen_id gen_digest(generator *g, const gen_type *type, gen_id value);
gen_id gen_mix(generator *g, gen_id hash, gen_id value);

/* ---- statements.c: none of these ends a block ---- */

gen_id gen_read_hash(generator *g);
void gen_observe(generator *g, const gen_type *type, gen_id value);
void gen_mix_into(generator *g, gen_id pointer, gen_id value);
void gen_trace(generator *g);
void gen_hold(generator *g);
void gen_use_held(generator *g);
void gen_call(generator *g, gen_function *callee);
void gen_simple_statement(generator *g);

/* ---- invocations.c ---- */

/* Each returns false where the features or the scope rule it out. */
bool gen_convergent_statement(generator *g);
bool gen_shared_statement(generator *g);
gen_id gen_shared_pointer(generator *g, gen_id index);

/* ---- control.c, loops.c ----
 * `may_end` lets no path reach the end. A construct returns its merge block, not yet placed. */

typedef void gen_filler(generator *g, bool may_end, void *context);

void gen_return(generator *g);
void gen_return_if_rare(generator *g);
void gen_diverge(generator *g);
void gen_statement(generator *g, bool may_end);
gen_filler gen_block;
gen_label gen_if(generator *g, gen_id condition, gen_filler *fill, void *context);

/* Case i of `count` is taken for selector i. Nothing falls through. */
gen_label gen_dispatch(generator *g, gen_id value, uint32_t count, gen_filler *fill, void *context);

/* `entry` is the previous construct's merge block, not yet placed, or NULL. */
gen_label gen_loop(generator *g, gen_label *entry, bool may_end, gen_filler *fill, void *context);

/* ---- functions.c, shapes.c ---- */

/* With a random signature, unless it is `main`. */
void gen_begin_function(generator *g, bool is_main);
void gen_end_function(generator *g);
void gen_statements(generator *g, int count);

/* Calls those from `first_callable` on that nothing has called yet. */
void gen_call_leftovers(generator *g);
void gen_write_functions(generator *g);

#endif
