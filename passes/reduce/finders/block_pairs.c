/* Merges a block into its only predecessor, one pair at a time, since a fault may need a split. */
#include "passes/reduce/finder.h"

static bool can_merge(const ir_block *block, const ir_block *next)
{
    if (next->pred_count != 1 || next->is_merge)
        return false;
    bool is_loop_header = ir_is_loop_header(block);
    uint32_t end = ir_terminator(next)->op;
    if (is_loop_header &&
        (ir_merge_inst(next) || (end != SpvOpBranch && end != SpvOpBranchConditional)))
        return false;
    if (!next->is_continue)
        return true;
    /* Dead code outside the loop may name the block, and may not name a continue target. */
    if (block->function->structured_count < block->function->order_count)
        return false;
    /* The block becomes the continue target, which for a header means a loop of one block. */
    if (is_loop_header)
        return block == next->loop && block->preds[block->pred_count - 1] == next &&
               !block->is_continue && !block->is_merge;
    return block->header == next->loop && !block->is_merge && !block->is_continue;
}

static void find(reduce_context *context)
{
    ir_for_each_function(function, context->module) {
        if (function->block_count < 2 || !reduce_is_structured(function))
            continue;
        ir_for_each_in_order(block, function) {
            if (block->reachable && ir_terminator(block)->op == SpvOpBranch &&
                can_merge(block, block->succs[0]))
                reduce_offer(context, ir_terminator(block), 0);
        }
    }
}

static void apply(reduce_context *context, ir_inst *branch, uint32_t detail)
{
    (void)detail;
    ir_module *module = context->module;
    ir_block *block = branch->block;
    ir_block *next = ir_arg_block(module, branch, 0);
    if (!can_merge(block, next))
        return;
    if (next->is_continue) {
        ir_set_arg(module, ir_merge_inst(next->loop), 1, ir_block_id(block));
        block->is_continue = true;
    }
    ir_inst *loop_merge = ir_merge_inst(block);
    ir_for_each_phi(phi, next)
        ir_replace(module, phi, ir_arg(module, phi, 0));
    ir_remove(module, branch);
    while (next->label.next != &next->label)
        ir_move(module, next->label.next, &block->label);
    if (loop_merge)
        ir_move(module, loop_merge, ir_terminator(block));
    ir_successors_rename_pred(block, next);
    ir_block_remove(next);
}

const reduce_finder reduce_block_pairs = {
    .name = "block pairs",
    .find = find,
    .apply = apply,
    .keeps_meaning = true,
};
