/* The fuzzer's own view of the control flow. */
#include "passes/fuzz/graph.h"

#include "ir/analysis.h"
#include "ir/effects.h"
#include "ir/flow.h"

fuzz_node *fuzz_find_node(fuzzer *fuzz, ir_id label)
{
    const ir_inst *def = ir_find_def(fuzz->module, label);
    return def && def->op == SpvOpLabel ? fuzz_node_of(fuzz, def->block) : NULL;
}

fuzz_node *fuzz_add_node(fuzzer *fuzz, ir_block *block, const fuzz_node *like)
{
    fuzz_node *node = ir_new(fuzz->module, fuzz_node, 1);
    *node = *like;
    node->block = block;
    fuzz_facts_of(fuzz, ir_block_id(block))->node = node;
    return node;
}

static fuzz_node *node_or_null(fuzzer *fuzz, const ir_block *block)
{
    return block ? fuzz_node_of(fuzz, block) : NULL;
}

void fuzz_add_edge(fuzzer *fuzz, fuzz_node *from, fuzz_node *to)
{
    fuzz_edge *edge = ir_new(fuzz->module, fuzz_edge, 1);
    *edge = (fuzz_edge){from, to->preds};
    to->preds = edge;
}

void fuzz_set_only_edge(fuzzer *fuzz, fuzz_node *from, fuzz_node *to)
{
    to->idom = from;
    to->preds = NULL;
    fuzz_add_edge(fuzz, from, to);
}

static void note_stray_headers(fuzzer *fuzz, const ir_function *function)
{
    for (uint32_t at = function->structured_count; at < function->order_count; at++) {
        const ir_inst *merge = ir_merge_inst(function->order[at]);
        if (!merge)
            continue;
        ir_for_each_id_operand(index, merge) {
            fuzz_node *named = fuzz_find_node(fuzz, merge->operands[index]);
            if (named)
                named->has_stray_header = true;
        }
    }
}

void fuzz_build_graph(fuzzer *fuzz, ir_function *function)
{
    ir_analyze(function, IR_CONSTRUCTS | IR_DOMINATORS);
    ir_for_each_in_order(block, function) {
        const fuzz_node *old = fuzz_node_of(fuzz, block);
        fuzz_facts_of(fuzz, ir_block_id(block))->node = NULL;
        if (!block->reachable)
            continue;
        fuzz_node *idom = node_or_null(fuzz, block->idom);
        fuzz_add_node(fuzz, block,
                      &(fuzz_node){.idom = idom,
                                   .header = node_or_null(fuzz, block->header),
                                   .is_dead = (old && old->is_dead) || (idom && idom->is_dead),
                                   .is_merge = block->is_merge,
                                   .is_continue = block->is_continue,
                                   .in_continue = block->in_continue});
    }
    ir_for_each_in_order(block, function) {
        fuzz_node *node = fuzz_node_of(fuzz, block);
        for (uint32_t index = 0; node && index < block->pred_count; index++) {
            fuzz_node *pred = fuzz_node_of(fuzz, block->preds[index]);
            if (pred)
                fuzz_add_edge(fuzz, pred, node);
            else
                node->has_stray_edge = true;
        }
    }
    note_stray_headers(fuzz, function);
}

static bool node_is_right(fuzzer *fuzz, const fuzz_node *node, const ir_block *block)
{
    uint32_t pred_count = 0;
    for (const fuzz_edge *edge = node->preds; edge; edge = edge->next)
        pred_count++;
    return node->block == block && node->idom == node_or_null(fuzz, block->idom) &&
           node->header == node_or_null(fuzz, block->header) && node->is_merge == block->is_merge &&
           node->is_continue == block->is_continue && node->in_continue == block->in_continue &&
           (node->has_stray_edge || pred_count == block->pred_count);
}

void fuzz_check_graph(fuzzer *fuzz)
{
    ir_for_each_function(function, fuzz->module) {
        ir_analyze(function, IR_CONSTRUCTS | IR_DOMINATORS);
        ir_for_each_block(block, function) {
            const fuzz_node *node = fuzz_node_of(fuzz, block);
            if (node && !node_is_right(fuzz, node, block))
                ir_fail(fuzz->module, WHITTLE_INTERNAL, "the fuzzer has lost track of block %%%u",
                        ir_block_id(block));
        }
    }
}

bool fuzz_dominates(const fuzz_node *above, const fuzz_node *below)
{
    if (!above->idom)
        return above->block->function == below->block->function;
    for (uint32_t steps = 0; below && below != above && steps < FUZZ_MAX_CLIMB; steps++)
        below = below->idom;
    return below == above;
}

bool fuzz_can_nest(const fuzz_node *node)
{
    for (uint32_t depth = 0; node && depth < FUZZ_MAX_NESTING; depth++)
        node = node->header;
    return !node;
}

bool fuzz_can_split(fuzzer *fuzz, const ir_inst *first)
{
    const ir_block *block = first->block;
    /* The back edge would lead to the upper half, and the merge instruction go with the lower. */
    if (ir_is_loop_header(block))
        return false;
    if (!fuzz->module->has_debug_info || block != ir_entry_block(block->function))
        return true;
    for (const ir_inst *inst = first; inst != &block->label; inst = inst->next) {
        if (ir_is_debug_op(fuzz->module, inst, IR_DEBUG_FUNCTION_DEFINITION))
            return false;
    }
    return true;
}

fuzz_node *fuzz_split(fuzzer *fuzz, ir_inst *first)
{
    fuzz_node *lower = fuzz_node_of(fuzz, first->block);
    fuzz_node *upper = fuzz_add_node(fuzz, first->block, lower);
    lower->block = ir_block_split(first, fuzz_fresh(fuzz));
    fuzz_facts_of(fuzz, ir_block_id(lower->block))->node = lower;
    lower->is_merge = lower->is_continue = lower->has_stray_edge = lower->has_stray_header = false;
    fuzz_set_only_edge(fuzz, upper, lower);
    fuzz_branch(fuzz, upper, lower);
    return lower;
}

fuzz_node *fuzz_add_block(fuzzer *fuzz, fuzz_node *pred, fuzz_node *header)
{
    ir_block *block = ir_block_insert(pred->block->next, fuzz_fresh(fuzz));
    fuzz_node *node = fuzz_add_node(
        fuzz, block,
        &(fuzz_node){.header = header, .is_dead = pred->is_dead, .in_continue = pred->in_continue});
    fuzz_set_only_edge(fuzz, pred, node);
    return node;
}

void fuzz_branch(fuzzer *fuzz, const fuzz_node *from, const fuzz_node *to)
{
    if (ir_has_trait(ir_terminator(from->block), IR_TERMINATOR))
        ir_remove(fuzz->module, ir_terminator(from->block));
    ir_build(ir_append_to(from->block), SpvOpBranch, 0, ir_block_id(to->block));
}

void fuzz_guard(fuzzer *fuzz, const fuzz_node *from, bool when, const fuzz_node *taken,
                const fuzz_node *other)
{
    ir_id condition = ir_bool(fuzz->module, when);
    ir_id if_true = ir_block_id((when ? taken : other)->block);
    ir_id if_false = ir_block_id((when ? other : taken)->block);
    fuzz->focus = ir_terminator(from->block);
    ir_rewrite(fuzz->module, fuzz->focus, SpvOpBranchConditional,
               IR_OPERANDS(condition, if_true, if_false));
}

void fuzz_set_merge(fuzzer *fuzz, const fuzz_node *header, fuzz_node *merge)
{
    ir_insert(fuzz->module, ir_terminator(header->block), SpvOpSelectionMerge, 0, 0,
              IR_OPERANDS(ir_block_id(merge->block), SpvSelectionControlMaskNone));
    merge->is_merge = true;
}
