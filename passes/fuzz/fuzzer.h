/* The state of one run over a module, and the facts that transformations leave for later ones.
 *
 * No fact is stored in a log: replaying the records establishes them again.
 */
#ifndef PASSES_FUZZ_FUZZER_H
#define PASSES_FUZZ_FUZZER_H

#include "ir/build.h"

enum {
    FUZZ_MAX_SOURCES = 12
};

/* The first few loads of what no compiler can know; see fuzz_is_source. */
typedef struct fuzz_sources {
    uint32_t count;
    ir_id ids[FUZZ_MAX_SOURCES];
} fuzz_sources;

typedef struct fuzz_function {
    bool is_solitary; /* all that it runs is; see fuzz_is_solitary */
    SpvOp kill;       /* OpKill or OpTerminateInvocation if it holds one, else OpNop */
    ir_id last_call;  /* to it; the others follow by `previous_call` */
    fuzz_sources sources;
} fuzz_function;

typedef struct fuzz_facts {
    struct fuzz_node *node;  /* of a block that can be transformed, by its label */
    fuzz_function *function; /* of a function that an entry point can reach */
    ir_id previous_call;
    ir_id original;     /* of a synonym: what stands for all that have its value */
    ir_id next_synonym; /* from the original through its synonyms, the newest first */
    bool is_irrelevant; /* no result depends on this value, or on what this variable holds */
    bool is_written;    /* a pointer that the input stores through */
    bool is_data;       /* a type: numbers and booleans, in any aggregate */
    bool is_taken;      /* it has been defined, so it is not fresh even when it is gone */
} fuzz_facts;

/* Where a transformation is worth proposing. */
typedef enum fuzz_site {
    FUZZ_ANYWHERE,
    FUZZ_IN_DEAD_BLOCK,
    FUZZ_AT_CALL,
    FUZZ_SITE_COUNT
} fuzz_site;

typedef struct fuzzer {
    ir_module *module;
    fuzz_facts *facts;
    uint32_t fact_capacity;
    bool has_one_entry_point;
    bool has_collective_operations; /* subgroup operations, barriers or the like */
    uint32_t visit;                 /* stamps the nodes of one walk */
    ir_id next_fresh, fresh_end;    /* what is left of the ids of the record at hand */

    /* For proposals alone. */
    uint64_t random_state;
    fuzz_sources repeatable_sources; /* of any function */
    ir_words sites[FUZZ_SITE_COUNT]; /* ids; some may be gone */
    ir_inst *focus;                  /* where the last transformation invites its follow-up */
} fuzzer;

/* Verifies the module, and learns what there is to know about the input. */
void fuzz_start(fuzzer *fuzz, ir_module *module);

/* Of any id below the bound. The pointer lasts until an id is next made. */
fuzz_facts *fuzz_facts_of(fuzzer *fuzz, ir_id id);

static inline fuzz_function *fuzz_function_of(fuzzer *fuzz, const ir_function *function)
{
    return fuzz_facts_of(fuzz, ir_function_id(function))->function;
}

/* Makes a function, whose callees are known already, a target for transformations. */
void fuzz_learn_function(fuzzer *fuzz, ir_function *function);

/* Takes note of an id that a record has defined, if it has. No scratch mark may be pending. */
void fuzz_learn_id(fuzzer *fuzz, ir_id id);

/* Whether an instruction means the same whichever invocations run it together, and however often
 * it stands in the module: no derivative, subgroup operation, barrier, kill or unknown effect. */
bool fuzz_is_solitary(fuzzer *fuzz, const ir_inst *inst);

/* Records that a new value equals `value` wherever both are available. */
void fuzz_add_synonym(fuzzer *fuzz, ir_id synonym, ir_id value);
ir_id fuzz_original(fuzzer *fuzz, ir_id value);

/* The next id of the record at hand. */
ir_id fuzz_fresh(fuzzer *fuzz);

/* Builds an instruction under the next such id. */
#define fuzz_build(fuzz, before, op, type, ...)                                                    \
    (ir_insert((fuzz)->module, before, op, type, fuzz_fresh(fuzz), IR_OPERANDS(__VA_ARGS__))       \
         ->result)

/* A number below `limit`, or 0. For proposals alone. */
uint32_t fuzz_random(fuzzer *fuzz, uint32_t limit);

#endif
