/* Inlining of one call. */
#ifndef IR_INLINE_H
#define IR_INLINE_H

#include "ir/flow.h"

/* What a call's place must allow for. */
typedef struct ir_callee {
    bool has_single_exit; /* one reachable return outside all constructs; see ir_merge_returns */
    bool may_abort;       /* a block ends in a kill or the like, which no continue construct may */
    bool copies_argument;
    uint32_t depth; /* of its deepest construct */
    size_t words;
} ir_callee;

ir_callee ir_study_callee(ir_function *function);

/* For a call that lies in `depth` constructs. */
static inline bool ir_can_inline(const ir_callee *callee, bool in_continue, uint32_t depth)
{
    return callee->has_single_exit && !callee->copies_argument &&
           !(callee->may_abort && in_continue) && depth + callee->depth < IR_MAX_NESTING;
}

/* False for a loop header that chooses between two blocks of its body: only a header may do that
 * without a selection, so its branch cannot move to another block. */
bool ir_block_can_take_inlining(const ir_block *block);

/* Replaces the call with a copy of its callee, and leaves in `renamed` the ids of that copy. New
 * ids come from ir_new_id. It splits the call's block, so take a block's calls last to first.
 * `markers` cover the call. */
void ir_inline_call(ir_inst *call, ir_markers markers, ir_map *renamed);

#endif
