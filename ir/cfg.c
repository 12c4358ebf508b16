/* The control-flow graph and its structured order.
 *
 * The depth-first walk visits a header's merge first and its continue target second. All that
 * follows a construct is thus finished before the construct is entered, which makes the construct
 * one range of the reversed post-order.
 *
 * Cost: linear in blocks and edges.
 */
#include "ir/cfg.h"

#define UNVISITED UINT32_MAX

/* The arrays outlive scratch memory, and are reused while they are large enough. */
ir_block **ir_reserve_blocks(ir_module *module, ir_block **array, uint32_t *capacity, size_t count)
{
    if (array && count <= *capacity)
        return array;
    *capacity = (uint32_t)(count + (array ? count / 2 : 0));
    return ir_new(module, ir_block *, *capacity);
}

static void find_successors(ir_module *module, ir_block *block, ir_block **edges)
{
    const ir_inst *terminator = ir_terminator(block);
    const ir_inst *merge = ir_merge_inst(block);
    block->merge = merge ? ir_arg_block(module, merge, 0) : NULL;
    block->succs = edges;
    uint32_t count = 0;
    for (uint32_t index = ir_next_id_operand(terminator, ir_first_target(terminator));
         index < terminator->count; index = ir_next_id_operand(terminator, index + 1)) {
        ir_block *target = ir_arg_block(module, terminator, index);
        /* For now, `preds` marks the last block that was found to branch here. */
        if (target->preds == edges)
            continue;
        target->preds = edges;
        target->pred_count++;
        edges[count++] = target;
    }
    block->succ_count = count;
}

static void find_edges(ir_function *function)
{
    ir_module *module = function->module;
    size_t most_edges = 0;
    for (ir_block *block = function->head.next; block != &function->tail; block = block->next) {
        const ir_inst *terminator = ir_terminator(block);
        most_edges += terminator->count - ir_first_target(terminator);
        block->preds = NULL;
        block->pred_count = 0;
        block->order = UNVISITED;
        block->reachable = block->is_merge = block->is_continue = false;
    }
    ir_spend(module, most_edges + function->block_count);
    function->edges =
        ir_reserve_blocks(module, function->edges, &function->edge_capacity, 2 * most_edges);

    ir_block **next = function->edges;
    for (ir_block *block = function->head.next; block != &function->tail; block = block->next) {
        find_successors(module, block, next);
        next += block->succ_count;
    }
}

/* Each list is in the structured order, so forward edges come before back edges. */
static void find_predecessors(ir_function *function)
{
    ir_block **next = function->tail.prev->succs + function->tail.prev->succ_count;
    ir_for_each_in_order(block, function) {
        block->preds = next;
        next += block->pred_count;
        block->pred_count = 0;
    }
    ir_for_each_in_order(block, function) {
        for (uint32_t index = 0; index < block->succ_count; index++) {
            ir_block *succ = block->succs[index];
            succ->preds[succ->pred_count++] = block;
        }
    }
}

/* While a block is on the walk's stack, its `order` counts the edges that it has yet to follow. */
static inline void push(ir_block **stack, uint32_t *depth, ir_block *block)
{
    block->order = block->succ_count + (block->merge ? 1 + ir_is_loop_header(block) : 0);
    stack[(*depth)++] = block;
}

static inline ir_block *next_edge(ir_block *block)
{
    uint32_t edge = --block->order;
    if (edge < block->succ_count)
        return block->succs[edge];
    return edge == block->succ_count && ir_is_loop_header(block) ? ir_loop_continue(block)
                                                                 : block->merge;
}

static void find_order(ir_function *function)
{
    uint32_t total = function->block_count;
    ir_block **order = function->order =
        ir_reserve_blocks(function->module, function->order, &function->order_capacity, total);
    /* The stack grows from the front of the array, and the finished blocks from its back. */
    uint32_t depth = 0;
    uint32_t first = total;
    push(order, &depth, ir_entry_block(function));
    while (depth) {
        ir_block *block = order[depth - 1];
        if (block->order == 0) {
            depth--;
            order[--first] = block;
            continue;
        }
        ir_block *next = next_edge(block);
        if (next->order == UNVISITED)
            push(order, &depth, next);
    }

    uint32_t count = 0;
    for (; first < total; first++) {
        order[count] = order[first];
        order[count]->order = count;
        count++;
    }
    function->structured_count = count;
    function->order_count = total;
    for (ir_block *block = function->head.next; count < total; block = block->next) {
        if (block->order == UNVISITED) {
            block->order = count;
            order[count++] = block;
        }
    }
}

static void find_reachable(ir_function *function)
{
    ir_entry_block(function)->reachable = true;
    /* One round is enough unless a merge edge has led the walk into an irreducible loop. */
    for (bool again = true; again;) {
        again = false;
        function->reachable_count = 0;
        ir_spend(function->module, function->order_count);
        ir_for_each_in_order(block, function) {
            if (!block->reachable)
                continue;
            function->reachable_count++;
            for (uint32_t index = 0; index < block->succ_count; index++) {
                ir_block *succ = block->succs[index];
                again |= !succ->reachable && succ->order < block->order;
                succ->reachable = true;
            }
        }
    }
}

static void find_cfg(ir_function *function)
{
    if (!function->block_count) {
        function->order_count = function->structured_count = function->reachable_count = 0;
        return;
    }
    find_edges(function);
    find_order(function);
    find_predecessors(function);
    find_reachable(function);
    IR_REQUIRE(function->module, !ir_entry_block(function)->pred_count,
               "a branch leads to the first block of %%%u", ir_function_id(function));
}

void ir_analyze(ir_function *function, unsigned analyses)
{
    ir_function_open(function);
    unsigned missing = (analyses | IR_CFG) & ~(unsigned)function->analyses;
    if (!missing)
        return;
    function->module->analysis_builds++;
    if (missing & IR_CFG)
        find_cfg(function);
    if (missing & IR_CONSTRUCTS)
        ir_find_constructs(function);
    if (missing & IR_DOMINATORS)
        ir_find_dominators(function);
    function->analyses |= missing;
}
