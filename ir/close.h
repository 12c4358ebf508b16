/* Closing a construct: the values that leave it pass through phis where it ends. */
#ifndef IR_CLOSE_H
#define IR_CLOSE_H

#include "ir/analysis.h"

/* An edge into an exit's block on which the construct's values need not exist. */
typedef struct ir_side_edge {
    ir_block *from;
    struct ir_side_edge *next;
} ir_side_edge;

/* The one way out of a construct. */
typedef struct ir_exit {
    ir_block *header;
    ir_block *block;     /* gets the phis: the merge, or a new block that takes over its edges */
    uint32_t pred_count; /* how many of the merge's predecessors lead there */
    bool reuses_phis;    /* the block has phis that may serve, which are yet to be looked at */
    ir_side_edge *side_edges;
    struct ir_exit *outer;
} ir_exit;

/* Whether `block` lies at or after the exit. */
static inline bool ir_is_past_exit(const ir_exit *exit, const ir_block *block)
{
    return exit && exit->header->merge->order <= block->order;
}

/* It reads the function's IR_CONSTRUCTS as a snapshot, so edits may come between its calls. */
typedef struct ir_closure {
    ir_function *function;
    ir_exit **exit_of; /* by a block's order: where values defined in it first leave */
    uint32_t *end_of;  /* the same exits' ends; UINT32_MAX for none */
    ir_map *phis;      /* a value's phi at its first exit */
    ir_words operands;
} ir_closure;

typedef IR_VECTOR(ir_use) ir_escapes;

ir_closure ir_closure_new(ir_function *function);

/* The first exit between a definition and a use in `block`, or NULL. */
static inline ir_exit *ir_exit_between(const ir_closure *closure, const ir_inst *def,
                                       const ir_block *block)
{
    /* Whether an operand is global, or from inside an exit, cannot be predicted; that it has not
     * escaped can. So this takes one branch, on that. */
    const ir_block *home = def->block ? def->block : &closure->function->head;
    uint32_t order = home->function == closure->function ? home->order : 0;
    return closure->end_of[order] <= block->order ? closure->exit_of[order] : NULL;
}

static inline void ir_set_exit(ir_closure *closure, const ir_block *block, ir_exit *exit)
{
    closure->exit_of[block->order] = exit;
    closure->end_of[block->order] = exit ? exit->header->merge->order : UINT32_MAX;
}

/* The reachable uses that lie past an exit of their value, in the structured order. */
ir_escapes ir_find_escapes(const ir_closure *closure);

/* What stands for `value` in `block`: a phi at each exit from `exit` on that lies before it. */
ir_id ir_close_value(ir_closure *closure, ir_id value, ir_exit *exit, const ir_block *block);

/* Closes every loop, but for values whose type no phi may have: those stay as they are. Returns
 * false, having changed nothing, if the function is not structured. Keeps the analyses. */
bool ir_close_loops(ir_function *function);

#endif
