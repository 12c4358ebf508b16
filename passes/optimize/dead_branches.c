/* Resolves branches on constants, and removes the blocks that can then no longer run.
 *
 * A construct stays while edges need it: a switch keeps its one case for the breaks inside, and a
 * loop keeps its back edge. remove-switch-wrappers and loop-unroll finish those.
 *
 * Cost: linear in the blocks and phis.
 */
#include "ir/analysis.h"
#include "ir/branches.h"
#include "ir/edit.h"
#include "ir/flow.h"
#include "passes/catalog.h"

/* Such a branch is legal only because its target ends a construct or starts a case. */
static bool is_left_to_conditionally(const ir_block *target, const ir_block *header)
{
    for (uint32_t index = 0; index < target->pred_count; index++) {
        const ir_block *pred = target->preds[index];
        if (pred != header && pred->succ_count > 1 && pred->order < target->order)
            return true;
    }
    return false;
}

/* Whether the edges to the other targets can go without leaving some branch illegal. */
static bool other_edges_can_go(const ir_block *block, const ir_block *target)
{
    for (uint32_t index = 0; index < block->succ_count; index++) {
        const ir_block *other = block->succs[index];
        if (other != target &&
            (other->order <= block->order ||
             (!other->is_merge && !other->is_continue && is_left_to_conditionally(other, block))))
            return false;
    }
    return true;
}

static void resolve(ir_block *block, const ir_block *target)
{
    ir_module *module = block->function->module;
    ir_inst *end = ir_terminator(block);
    bool enters_selection =
        module->is_shader && block->merge && !ir_is_loop_header(block) && target != block->merge;
    if (module->is_shader && !other_edges_can_go(block, target))
        return;
    if (enters_selection && end->op == SpvOpSwitch) {
        if (end->count > 2)
            ir_rewrite(module, end, SpvOpSwitch,
                       IR_OPERANDS(end->operands[0], ir_block_id(target)));
    } else if (!enters_selection || !is_left_to_conditionally(block->merge, block)) {
        ir_set_branch(block, target);
    }
}

static void remove_dead_branches(pass_context *context, ir_function *function)
{
    (void)context;
    ir_analyze(function, IR_CONSTRUCTS);
    uint32_t version = function->version;
    ir_for_each_in_order(block, function) {
        const ir_block *target = ir_certain_target(block);
        if (target && block->reachable && ir_terminator(block)->op != SpvOpBranch)
            resolve(block, target);
    }
    if (function->version != version || function->reachable_count < function->order_count)
        ir_remove_unreachable(function);
}

const pass_info pass_dead_branches = {
    .description = {"eliminate-dead-branches", "Resolve constant branches and remove dead blocks",
                    NULL},
    .run_on_function = remove_dead_branches,
    .needs_verified_input = true,
};
