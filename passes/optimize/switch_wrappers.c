/* Removes a switch with a single case, or a loop that never repeats, if its breaks can do without.
 *
 * They can if only the end of the body leads to the merge. They also can if the other breaks all
 * end one selection's arms, since that selection can then take in the rest of the body:
 *
 *     switch (0) { default: if (c) { a; break; } b; }        if (c) { a; } else { b; }
 *
 * Cost: linear in the blocks.
 */
#include "ir/analysis.h"
#include "ir/edit.h"
#include "ir/flow.h"
#include "passes/catalog.h"

static bool is_wrapper(const ir_block *block)
{
    if (!block->merge || !block->reachable || block->succ_count != 1)
        return false;
    if (ir_is_loop_header(block))
        return !ir_loop_continue(block)->reachable;
    return ir_terminator(block)->op == SpvOpSwitch;
}

/* Counts the edges into a merge; they must be plain branches, or come from `header` itself. */
static uint32_t count_plain_edges(const ir_block *merge, const ir_block *header)
{
    uint32_t count = 0;
    for (uint32_t index = 0; index < merge->pred_count; index++) {
        const ir_block *pred = merge->preds[index];
        if (pred->order < merge->order)
            count += pred == header || ir_terminator(pred)->op == SpvOpBranch ? 1 : 2;
    }
    return count;
}

/* False if the breaks need the wrapper. Else `selection` is the one that holds them, if any. */
static bool find_breaking_selection(const ir_block *wrapper, ir_block **selection)
{
    const ir_block *merge = wrapper->merge;
    for (uint32_t index = 0; index < merge->pred_count; index++) {
        ir_block *pred = merge->preds[index];
        if (pred == wrapper || pred->order >= merge->order)
            continue;
        ir_block *construct = pred->merge ? pred : pred->header;
        if (!pred->reachable || (!pred->merge && pred->succ_count > 1))
            return false;
        if (construct == wrapper)
            continue;
        if ((*selection && *selection != construct) || construct->header != wrapper ||
            ir_innermost_breakable(construct) == construct)
            return false;
        *selection = construct;
    }
    if (!*selection)
        return true;
    const ir_block *inner_merge = (*selection)->merge;
    return count_plain_edges(inner_merge, *selection) <= 1;
}

static void remove_wrappers(pass_context *context, ir_function *function)
{
    ir_module *module = context->module;
    ir_analyze(function, IR_CONSTRUCTS);
    if (function->not_structured)
        return;
    bool changed = false;
    uint32_t edited_until = 0; /* what lies in an edited wrapper is not as it was analysed */
    ir_for_each_in_order(block, function) {
        ir_block *selection = NULL;
        if (block->order < edited_until || !is_wrapper(block) ||
            !find_breaking_selection(block, &selection))
            continue;
        ir_remove(module, ir_merge_inst(block));
        ir_set_branch(block, block->succs[0]);
        if (selection) {
            ir_set_arg(module, ir_merge_inst(selection), 0, ir_block_id(block->merge));
            edited_until = block->merge->order;
        }
        changed = true;
    }
    if (changed)
        ir_remove_unreachable(function);
}

const pass_info pass_switch_wrappers = {
    .description = {"remove-switch-wrappers",
                    "Remove one-case switches and loops that never repeat", NULL},
    .run_on_function = remove_wrappers,
    .needs_verified_input = true,
};
