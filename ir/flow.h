/* Edits of the control flow, with the upkeep of phis that they need. */
#ifndef IR_FLOW_H
#define IR_FLOW_H

#include "ir/module.h"

/* The first place in a block for an instruction that is neither a phi nor a variable. */
ir_inst *ir_block_start(ir_block *block);

/* The last such place: before the merge instruction, if any, else before the terminator. */
ir_inst *ir_block_end(ir_block *block);

/* The value that a phi takes from `pred`, or 0. */
ir_id ir_phi_value(ir_module *module, const ir_inst *phi, const ir_block *pred);
void ir_phi_add(ir_module *module, ir_inst *phi, ir_id value, const ir_block *pred);

/* Both act on all the phis of `block`. */
void ir_phis_remove_pred(ir_block *block, const ir_block *pred);
void ir_phis_rename_pred(ir_block *block, const ir_block *pred, const ir_block *new_pred);

/* Tells the phis of `block`'s successors that their edge from `old_pred` now comes from it. */
void ir_successors_rename_pred(ir_block *block, const ir_block *old_pred);

/* Points the terminator's edges to `from` at `to`. Phis are left alone. */
void ir_redirect(ir_block *block, const ir_block *from, const ir_block *to);

/* Makes the terminator a plain branch and drops a selection's merge. Phis are left alone. */
void ir_set_branch(ir_block *block, const ir_block *target);

/* Copies into its block those operands of `inst` that ir_is_block_local and are not there. */
void ir_localize_handles(ir_module *module, ir_inst *inst);

/* The source line and the debug scope that cover a place. Each lasts to the end of its block. */
typedef struct ir_markers {
    const ir_inst *line, *scope; /* NULL where there is none */
    bool line_is_later;
} ir_markers;

/* Makes them those that hold after `inst`. */
void ir_markers_step(ir_module *module, ir_markers *markers, const ir_inst *inst);

/* Those that cover `inst`. It walks back to find them, so use the above for many in one block. */
ir_markers ir_markers_at(const ir_inst *inst);

/* Moves `first` and all after it into a new block that follows, and returns that; `id` is unused,
 * or 0. The old block is left without a terminator. Source lines, debug scopes and sampled images
 * are restated in the new block. */
ir_block *ir_block_split(ir_inst *first, ir_id id);

/* The same, for a caller who knows what covers `first`. */
ir_block *ir_block_split_under(ir_inst *first, ir_id id, ir_markers markers);

/* Deletes the blocks that cannot run, but for those that a header names: a merge stays as a bare
 * OpUnreachable, or in a continue construct as a bare branch. Drops phi operands whose edge is
 * gone.
 */
void ir_remove_unreachable(ir_function *function);

/* The same, but only if there are blocks that not even a merge or continue edge leads to. Those
 * obey no rule of structure, yet name other blocks. Leaves IR_CONSTRUCTS current. */
void ir_remove_stray_blocks(ir_function *function);

/* Lays the blocks out in the structured order, where dominators come first. */
void ir_sort_blocks(ir_function *function);

#endif
