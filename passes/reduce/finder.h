/* What a finder is, and what finders share.
 *
 * A finder lists opportunities, always the same ones for the same module. A trial then applies any
 * subset of them in that order, so each must check again what earlier ones can have made false.
 * What it leaves is valid, once reduce_mend_flow has followed.
 */
#ifndef PASSES_REDUCE_FINDER_H
#define PASSES_REDUCE_FINDER_H

#include "ir/analysis.h"
#include "ir/annotations.h"
#include "ir/build.h"
#include "ir/effects.h"
#include "ir/flow.h"
#include "ir/types.h"
#include "passes/reduce/reduce.h"

typedef struct reduce_opportunity {
    ir_inst *inst; /* once this is removed, the opportunity is gone; NULL for the whole module */
    uint32_t detail;
} reduce_opportunity;

typedef IR_VECTOR(reduce_opportunity) reduce_opportunities;

/* All functions are open. */
typedef struct reduce_context {
    ir_module *module;
    const reduce_options *options;
    bool drops_unreachable; /* whether blocks go as soon as they cannot run */
    bool drops_values;      /* and values as soon as nothing uses them */
    struct reduce_hazards *hazards;
    ir_map *nullable;

    /* These start empty for each finder. */
    reduce_opportunities found;
    reduce_opportunities deferred; /* what `apply` leaves to `finish` */
    ir_map *marks;                 /* the finder's own notes */
    ir_map *reflowed;              /* functions that reduce_note_flow was called for */
} reduce_context;

typedef struct reduce_finder {
    const char *name;
    void (*find)(reduce_context *context);
    void (*apply)(reduce_context *context, ir_inst *inst, uint32_t detail);
    void (*finish)(reduce_context *context); /* optional: one walk for all that `apply` marked */
    bool asks_validator; /* the validator's consent is part of each precondition */
    bool keeps_meaning;  /* so --keep-defined need not check it */
} reduce_finder;

/* A file in finders/ has one kind of edit, and a finder for each choice of where to make it. */
#define REDUCE_FINDERS(ROW)                                                                        \
    ROW(entry_points)                                                                              \
    ROW(unused_interface)                                                                          \
    ROW(unused_functions)                                                                          \
    ROW(unused_globals)                                                                            \
    ROW(parameters)                                                                                \
    ROW(hollow_calls)                                                                              \
    ROW(dead_values)                                                                               \
    ROW(writes)                                                                                    \
    ROW(effects)                                                                                   \
    ROW(values)                                                                                    \
    ROW(instructions)                                                                              \
    ROW(bypasses)                                                                                  \
    ROW(dominating_values)                                                                         \
    ROW(operands_to_constants)                                                                     \
    ROW(operands_to_undefs)                                                                        \
    ROW(constants)                                                                                 \
    ROW(slices)                                                                                    \
    ROW(hollow_constructs)                                                                         \
    ROW(constructs)                                                                                \
    ROW(loops)                                                                                     \
    ROW(larger_branches)                                                                           \
    ROW(smaller_branches)                                                                          \
    ROW(cases)                                                                                     \
    ROW(block_pairs)                                                                               \
    ROW(unreachable_blocks)                                                                        \
    ROW(members)                                                                                   \
    ROW(declarations)                                                                              \
    ROW(unreferenced)                                                                              \
    ROW(unreferenced_with_constants)                                                               \
    ROW(debug_info)                                                                                \
    ROW(freezing)                                                                                  \
    ROW(inlining)                                                                                  \
    ROW(optimizations)

#define REDUCE_DECLARATION(name) extern const reduce_finder reduce_##name;
REDUCE_FINDERS(REDUCE_DECLARATION)

/* Whether it lies in the body of the target function, if there is one. */
bool reduce_may_edit(const reduce_context *context, const ir_inst *inst);

/* Lists an opportunity, if it may be edited. */
void reduce_offer(reduce_context *context, ir_inst *inst, uint32_t detail);

/* The instructions of all function bodies, the last first, so that users come before what they
 * use. */
ir_insts reduce_body_instructions(reduce_context *context);

/* A constant of the type, else an undefined value if the options allow it; else 0. */
bool reduce_has_stand_in(reduce_context *context, ir_id type);
ir_id reduce_stand_in(reduce_context *context, ir_id type);

/* An `apply` that removes the instruction, if it has no use or can have a stand-in. Else it marks
 * it. */
void reduce_remove(reduce_context *context, ir_inst *inst, uint32_t detail);

/* Whether a variable of module scope is one that a pipeline provides or reads. */
bool reduce_is_interface(const ir_inst *inst);

/* Whether nothing may remove this instruction of module scope, though nothing uses it. */
bool reduce_is_pinned(reduce_context *context, const ir_inst *inst);

/* ---- Control flow (flow.c) ---- */

/* Analyses a function, and tells whether its constructs can be edited. */
bool reduce_is_structured(ir_function *function);

/* Of a block, together with its construct if it is a header. */
typedef struct reduce_extent {
    uint32_t inner_weight; /* the construct's instructions, other than its control flow */
    uint32_t weight;       /* with the block's own */
    uint32_t reach;        /* the latest place in the order that it leads to */
} reduce_extent;

/* By the blocks' order, in scratch memory. */
reduce_extent *reduce_measure_constructs(ir_function *function);

/* By a block's order, the reachable header that it is the merge of, or NULL. In scratch memory. */
ir_block **reduce_headers_by_merge(ir_function *function);

/* An edit of a function's edges need not mind phis, dominance or block order, if it calls this. */
void reduce_note_flow(reduce_context *context, const ir_block *block);
void reduce_mend_flow(reduce_context *context);

/* ---- --keep-defined (defined.c, initializers.c) ---- */

/* Records what the module's freedom from undefined behaviour rests on. `removals`, unless NULL, are
 * the states of opportunities that remove their instruction, or their label's construct;
 * those that must not become SEARCH_NEEDED. */
void reduce_record_hazards(reduce_context *context, uint8_t *removals);

/* Whether it rests on this value, or on where this label's block branches. Always false without
 * --keep-defined. */
bool reduce_is_fragile(reduce_context *context, const ir_inst *inst);

/* Fails if edits have changed any of that which still matters. */
void reduce_check_hazards(reduce_context *context);

/* Whether the edits can have left some invocation without a write to this variable. */
bool reduce_lost_write(reduce_context *context, ir_id variable);

/* Passes put undefined values where none is read. This makes even those constants. */
void reduce_define_new_undefs(reduce_context *context);

/* Gives an initializer to each variable that might be read before it is written. */
void reduce_initialize_variables(reduce_context *context);

#endif
