/* Analyses of one function. Each is computed on request and kept, across passes too, until an edit
 * outdates it. Their results are fields of the blocks; see ir/module.h.
 *
 * Edits leave those fields readable, so analyse once, plan, then edit. Asking again after every
 * edit of the control flow is quadratic.
 */
#ifndef IR_ANALYSIS_H
#define IR_ANALYSIS_H

#include "ir/module.h"

enum ir_analysis {
    /* Successors, predecessors, reachability and the structured order: a reverse post-order over
     * real, merge and continue edges. In it a construct is the range from its header up to its
     * merge, and a continue construct is the end of its loop's range. The first structured_count
     * blocks of `order` are those that such edges reach; the rest follow. Predecessors are listed
     * in this order. */
    IR_CFG = 1,
    IR_CONSTRUCTS = 2,
    IR_DOMINATORS = 4 /* over real edges alone */
};

/* Opens the function, and computes those of the analyses that are not current. */
void ir_analyze(ir_function *function, unsigned analyses);

/* Every block that the last IR_CFG saw, in the structured order; also those removed since. */
#define ir_for_each_in_order(block, function)                                                      \
    for (ir_block **block##_at = (function)->order, *block;                                        \
         block##_at != (function)->order + (function)->order_count && (block = *block##_at);       \
         block##_at++)

/* Whether `block` is the header or lies in its construct. */
static inline bool ir_construct_contains(const ir_block *header, const ir_block *block)
{
    return header->order <= block->order && block->order < header->merge->order;
}

/* The loop whose iterations run `block`: itself if it is a loop header. NULL outside loops. */
static inline ir_block *ir_innermost_loop(ir_block *block)
{
    return block->merge && ir_is_loop_header(block) ? block : block->loop;
}

/* The same for loops and switches: what a `break` at the end of the block would leave. */
static inline ir_block *ir_innermost_breakable(ir_block *block)
{
    bool is_header =
        block->merge && (ir_is_loop_header(block) || ir_terminator(block)->op == SpvOpSwitch);
    return is_header ? block : block->breakable;
}

/* The one block that enters a loop, if it leads nowhere else. Else NULL. */
static inline ir_block *ir_preheader(const ir_block *header)
{
    bool has_one_entry = header->pred_count == 2 && header->preds[0]->order < header->order;
    return has_one_entry && header->preds[0]->succ_count == 1 ? header->preds[0] : NULL;
}

/* A block dominates itself. False if either is unreachable. */
static inline bool ir_dominates(const ir_block *above, const ir_block *below)
{
    return below->reachable && above->dom_begin <= below->dom_begin &&
           below->dom_begin < above->dom_end;
}

/* Where an operand is used: for a phi, at the end of the predecessor. */
static inline ir_block *ir_use_block(ir_module *module, const ir_inst *inst, uint32_t index)
{
    return inst->op == SpvOpPhi ? ir_arg_block(module, inst, index | 1) : inst->block;
}

typedef struct ir_use {
    ir_inst *inst;
    struct ir_use *next;
    uint32_t index; /* of the operand */
} ir_use;

/* Lists the operands of a function by the id that they name, in the order of the binary. The
 * module keeps one function's lists; they stay readable through edits until the next call. */
void ir_analyze_uses(ir_function *function);
ir_use *ir_first_use(const ir_module *module, ir_id id);

#define ir_for_each_use(use, module, id)                                                           \
    for (ir_use *use = ir_first_use(module, id); use; use = use->next)

/* The functions that entry points, exports and other module-scope instructions can reach, each
 * after its callees, in scratch memory. Fails on recursion. */
ir_functions ir_live_functions(ir_module *module);

#endif
