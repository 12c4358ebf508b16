/* Dominators over real edges, by the semi-dominator method with path compression.
 *
 * Intersecting paths in the tree would be shorter to write, but is quadratic on the chains of
 * breaks that merged returns make. Nothing here recurses.
 */
#include "ir/cfg.h"

/* Indexed by depth-first number, from 1. */
typedef struct node {
    ir_block *block;
    uint32_t parent, ancestor; /* in the depth-first tree; the second gets compressed */
    uint32_t semi, least_semi; /* its own, and the least on the path that `ancestor` skips */
    uint32_t idom, size, next_edge, offset, used;
} node;

/* A block's dom_begin holds its depth-first number until the intervals are known. */
static void number_depth_first(ir_function *function, node *nodes)
{
    ir_for_each_in_order(block, function) {
        block->dom_begin = block->dom_end = 0;
        block->idom = NULL;
    }
    uint32_t count = 1;
    nodes[1].block = ir_entry_block(function);
    nodes[1].block->dom_begin = 1;
    for (uint32_t at = 1; at;) {
        node *current = &nodes[at];
        if (current->next_edge == current->block->succ_count) {
            at = current->parent;
            continue;
        }
        ir_block *succ = current->block->succs[current->next_edge++];
        if (!succ->dom_begin) {
            nodes[++count] = (node){.block = succ, .parent = at, .ancestor = at};
            at = succ->dom_begin = count;
        }
    }
}

/* The least semi-dominator on the path up from `from`, among nodes numbered above `limit`. */
static uint32_t least_semi_above(node *nodes, uint32_t *path, uint32_t from, uint32_t limit)
{
    uint32_t depth = 0;
    for (uint32_t at = from; nodes[at].ancestor > limit; at = nodes[at].ancestor)
        path[depth++] = at;
    while (depth--) {
        node *current = &nodes[path[depth]];
        const node *above = &nodes[current->ancestor];
        if (above->least_semi < current->least_semi)
            current->least_semi = above->least_semi;
        current->ancestor = above->ancestor;
    }
    return nodes[from].least_semi;
}

static void find_idoms(ir_module *module, node *nodes, uint32_t count)
{
    uint32_t *path = ir_scratch(module, uint32_t, count);
    for (uint32_t at = count; at > 1; at--) {
        const ir_block *block = nodes[at].block;
        uint32_t semi = nodes[at].parent;
        for (uint32_t index = 0; index < block->pred_count; index++) {
            uint32_t pred = block->preds[index]->dom_begin;
            uint32_t candidate = pred > at ? least_semi_above(nodes, path, pred, at) : pred;
            if (candidate && candidate < semi)
                semi = candidate;
        }
        nodes[at].semi = nodes[at].least_semi = semi;
    }
    for (uint32_t at = 2; at <= count; at++) {
        uint32_t idom = nodes[at].parent;
        for (; idom > nodes[at].semi; idom = nodes[idom].idom)
            ir_spend(module, 1);
        nodes[at].idom = idom;
        nodes[at].block->idom = nodes[idom].block;
    }
}

/* Siblings follow the structured order, so a walk of the tree meets a block after all its
 * predecessors but those of back edges. */
static void find_intervals(ir_function *function, node *nodes, uint32_t count)
{
    for (uint32_t at = count; at >= 1; at--)
        nodes[nodes[at].idom].size += ++nodes[at].size;
    ir_for_each_in_order(block, function) {
        if (!block->idom)
            continue;
        node *child = &nodes[block->dom_begin];
        child->offset = 1 + nodes[child->idom].used;
        nodes[child->idom].used += child->size;
    }
    for (uint32_t at = 1; at <= count; at++) {
        ir_block *block = nodes[at].block;
        block->dom_begin = block->idom ? block->idom->dom_begin + nodes[at].offset : 0;
        block->dom_end = block->dom_begin + nodes[at].size;
        function->dominator_order[block->dom_begin] = block;
    }
}

void ir_find_dominators(ir_function *function)
{
    ir_module *module = function->module;
    uint32_t count = function->reachable_count;
    if (!count)
        return;
    function->dominator_order =
        ir_reserve_blocks(module, function->dominator_order, &function->dominator_capacity, count);
    ir_mark mark = ir_scratch_mark(module);
    node *nodes = ir_scratch(module, node, count + 1);
    number_depth_first(function, nodes);
    find_idoms(module, nodes, count);
    find_intervals(function, nodes, count);
    ir_scratch_release(module, mark);
}
