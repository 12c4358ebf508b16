/* Joins a block with its only successor where it is that one's only predecessor, and leads branches
 * past empty arms:
 *
 *     if (c) { break; }        becomes one OpBranchConditional, without a selection
 *
 * A merge block is never joined to a block inside its construct: that would move code to where
 * other invocations run it too.
 *
 * Cost: linear in the function.
 */
#include "ir/analysis.h"
#include "ir/edit.h"
#include "ir/flow.h"
#include "passes/catalog.h"

static bool is_empty_arm(const ir_block *block)
{
    return block->label.next->op == SpvOpBranch && block->pred_count == 1 && !block->is_merge &&
           !block->is_continue;
}

/* Each edge may be taken over once, or phis could not tell the arms apart. */
static void skip_empty_arm(ir_block *header, uint32_t side)
{
    ir_module *module = header->function->module;
    ir_block *arm = header->succs[side];
    const ir_block *other = header->succs[!side];
    if (!is_empty_arm(arm) || other->removed)
        return;
    ir_block *target = arm->succs[0];
    const ir_block *loop = header->loop;
    bool leaves_loop =
        loop && !header->in_continue && (target == loop->merge || target == ir_loop_continue(loop));
    if (target == other || (target != header->merge && !(leaves_loop && other == header->merge)))
        return;
    ir_redirect(header, arm, target);
    ir_block_replace(arm, header);
    if (target != header->merge)
        ir_remove(module, ir_merge_inst(header));
}

static void skip_empty_arms(ir_function *function)
{
    ir_for_each_in_order(block, function) {
        const ir_inst *merge = block->removed ? NULL : ir_merge_inst(block);
        if (!merge || merge->op != SpvOpSelectionMerge || block->succ_count != 2 ||
            !block->reachable || ir_terminator(block)->op != SpvOpBranchConditional)
            continue;
        skip_empty_arm(block, 0);
        skip_empty_arm(block, 1);
    }
}

static bool can_absorb(const ir_block *block, const ir_block *next)
{
    if (next->pred_count != 1 || next->is_merge)
        return false;
    if (ir_is_loop_header(block)) {
        /* An OpLoopMerge must stay before a branch of its own. */
        uint32_t end = ir_terminator(next)->op;
        bool closes_loop = next->succ_count &&
                           (next->succs[0] == block || next->succs[next->succ_count - 1] == block);
        return !next->merge && (end == SpvOpBranch || end == SpvOpBranchConditional) &&
               (!next->is_continue || closes_loop);
    }
    /* The block becomes the continue target, so it must be at the end of the loop's body. */
    return !next->is_continue || (block->header == next->header && !block->is_merge &&
                                  !block->is_continue && block->pred_count == 1);
}

static void absorb(ir_block *block, ir_block *next)
{
    ir_module *module = block->function->module;
    ir_inst *loop_merge = ir_merge_inst(block);
    ir_for_each_phi(phi, next)
        ir_replace(module, phi, ir_arg(module, phi, 0));
    ir_remove(module, ir_terminator(block));
    while (next->label.next != &next->label)
        ir_move(module, next->label.next, &block->label);
    if (loop_merge)
        ir_move(module, loop_merge, ir_terminator(block));
    block->is_continue |= next->is_continue;
    ir_block_replace(next, block);
}

static void merge_blocks(pass_context *context, ir_function *function)
{
    ir_module *module = context->module;
    ir_remove_stray_blocks(function);
    if (function->not_structured && function->loop_count)
        return;
    if (!function->not_structured)
        skip_empty_arms(function);
    ir_analyze(function, IR_CONSTRUCTS);
    ir_for_each_in_order(block, function) {
        while (!block->removed && block->reachable && ir_terminator(block)->op == SpvOpBranch) {
            ir_block *next = ir_arg_block(module, ir_terminator(block), 0);
            if (!can_absorb(block, next))
                break;
            absorb(block, next);
        }
    }
}

const pass_info pass_merge_blocks = {
    .description = {"merge-blocks", "Join blocks that always run together, and skip empty ones",
                    NULL},
    .run_on_function = merge_blocks,
    .needs_verified_input = true,
};
