/* Decides where each return goes, before anything is edited. */
#include "ir/return_plan.h"

/* Each `if (c) return;` without a wrapper nests the rest of the function one level deeper, and
 * drivers recurse on that. */
enum {
    MOST_NESTED_JOINS = 100
};

/* By a block's order. */
typedef struct block_plan {
    landing *guard;     /* if it heads a loop or switch that a return leaves */
    landing *join;      /* if it heads a selection that must merge at a join */
    landing *enclosing; /* the innermost join whose selection it will lie in */
    bool holds_return;  /* it heads a selection with a return, outside all loops and switches */
    bool is_bypassed;
    ir_block *merge_of; /* the header, if it is a merge */
} block_plan;

static landing *new_landing(const return_plan *plan, ir_block *header, landing *target)
{
    landing *result = ir_scratch(plan->function->module, landing, 1);
    result->exit.header = header;
    result->onward = (return_edge){.origin = header, .source = result};
    result->target = target;
    return result;
}

static void connect(return_edge *edge, landing *target)
{
    edge->side.next = target->exit.side_edges;
    target->exit.side_edges = &edge->side;
}

static void connect_block(const return_plan *plan, ir_block *block, landing *target)
{
    IR_REQUIRE(plan->function->module, target, "no construct holds the return in %%%u",
               ir_block_id(block));
    return_edge *edge = ir_scratch(plan->function->module, return_edge, 1);
    *edge = (return_edge){.side.from = block, .origin = block};
    connect(edge, target);
}

static landing *add_join(return_plan *plan, ir_block *header, landing *target)
{
    landing *join = new_landing(plan, header, target);
    join->depth = target ? target->depth + 1 : 1;
    ir_push(plan->function->module, &plan->joins, join);
    return join;
}

static bool returns(const ir_block *block)
{
    return ir_is_return(ir_terminator(block));
}

/* A break leaves a loop from within a switch too, so such a switch needs no guard. */
static ir_block *construct_to_leave(const ir_block *block)
{
    return block->loop ? block->loop : block->breakable;
}

static void mark_way_out(const return_plan *plan, block_plan *blocks, ir_block *block)
{
    for (ir_block *header; (header = construct_to_leave(block)); block = header) {
        if (blocks[header->order].guard)
            return;
        blocks[header->order].guard = new_landing(plan, header, NULL);
    }
    for (block = block->header; block && !blocks[block->order].holds_return; block = block->header)
        blocks[block->order].holds_return = true;
}

static uint32_t count_forward_preds(const ir_block *block)
{
    uint32_t count = 0;
    while (count < block->pred_count && block->preds[count]->order < block->order)
        count++;
    return count;
}

static void connect_guards(return_plan *plan, block_plan *blocks)
{
    ir_exit **exit_of = plan->closure.exit_of;
    ir_for_each_in_order(block, plan->function) {
        ir_block *header = block->header;
        if (header) {
            landing *guard = blocks[header->order].guard;
            ir_set_exit(&plan->closure, block, guard ? &guard->exit : exit_of[header->order]);
        }
        if (returns(block) && block->breakable)
            connect_block(plan, block, blocks[construct_to_leave(block)->order].guard);
        if (block->merge)
            blocks[block->merge->order].merge_of = block;

        header = blocks[block->order].merge_of;
        landing *guard = header ? blocks[header->order].guard : NULL;
        if (!guard)
            continue;
        guard->exit.pred_count = count_forward_preds(block);
        guard->exit.outer = exit_of[header->order];
        if (header->breakable)
            guard->target = blocks[construct_to_leave(header)->order].guard;
        ir_push(plan->function->module, &plan->guards, guard);
    }
}

/* `if (a) { if (b) return; x; } return;` needs no wrapper: the edges into the last block can be
 * returns of their own. */
static void find_bypassed_merges(const ir_function *function, block_plan *blocks)
{
    for (uint32_t at = function->order_count; at-- > 0;) {
        const ir_block *block = function->order[at];
        const ir_block *header = blocks[at].merge_of;
        const ir_inst *first = block->label.next;
        while (ir_has_trait(first, IR_LINE))
            first = first->next;
        blocks[at].is_bypassed =
            header && blocks[header->order].holds_return &&
            (first->op == SpvOpReturn ||
             (first->op == SpvOpBranch && blocks[block->succs[0]->order].is_bypassed));
    }
}

static landing *join_after(const block_plan *blocks, const ir_block *block)
{
    const block_plan *entry = &blocks[block->order];
    return entry->join ? entry->join : entry->enclosing;
}

/* Code after a selection can move into it only if a single plain edge leads there. */
static bool merge_can_move(const block_plan *blocks, const ir_block *merge)
{
    uint32_t count = count_forward_preds(merge);
    for (uint32_t index = 0; index < count; index++) {
        const ir_block *pred = merge->preds[index];
        if (pred != blocks[merge->order].merge_of && ir_terminator(pred)->op != SpvOpBranch)
            return false;
    }
    return count <= 1 || blocks[merge->order].is_bypassed;
}

/* Finds the joins for the code outside all loops and switches. False if it needs a wrapper. */
static bool nest_joins(return_plan *plan, block_plan *blocks, uint32_t most_joins)
{
    ir_for_each_in_order(block, plan->function) {
        block_plan *entry = &blocks[block->order];
        const ir_block *header = entry->merge_of;
        if (block->breakable || block->order == 0) {
            entry->enclosing = NULL;
        } else if (header && !blocks[header->order].holds_return) {
            landing *guard = blocks[header->order].guard;
            entry->enclosing = blocks[header->order].enclosing;
            if (guard && guard->exit.pred_count)
                entry->enclosing = guard->join = add_join(plan, NULL, entry->enclosing);
        } else if (header ? !merge_can_move(blocks, block) : count_forward_preds(block) != 1) {
            return false;
        } else if (block->pred_count) {
            entry->enclosing = join_after(blocks, block->preds[0]);
        }
        if (entry->holds_return)
            entry->join = add_join(plan, block, entry->enclosing);
        if (join_after(blocks, block) && join_after(blocks, block)->depth > most_joins)
            return false;
    }
    return true;
}

static void connect_bypassing_edges(return_plan *plan, const block_plan *blocks, ir_block *merge)
{
    ir_push(plan->function->module, &plan->bypassed, merge);
    for (uint32_t index = 0; index < merge->pred_count; index++) {
        ir_block *pred = merge->preds[index];
        if (!blocks[pred->order].is_bypassed)
            connect_block(plan, pred, join_after(blocks, pred));
    }
}

static void connect_joins(return_plan *plan, const block_plan *blocks)
{
    ir_for_each_in_order(block, plan->function) {
        const block_plan *entry = &blocks[block->order];
        landing *target = plan->wrapper ? plan->wrapper : entry->enclosing;
        if (block->breakable)
            continue;
        if (entry->guard) {
            entry->guard->join = plan->wrapper ? NULL : entry->guard->join;
            entry->guard->target = entry->guard->join ? entry->guard->join : target;
        } else if (entry->is_bypassed && !plan->wrapper) {
            connect_bypassing_edges(plan, blocks, block);
        } else if (returns(block)) {
            connect_block(plan, block, target);
        }
    }
}

static void connect_onward(const landings *list)
{
    for (uint32_t index = 0; index < list->count; index++) {
        landing *from = list->items[index];
        if (from->target)
            connect(&from->onward, from->target);
    }
}

const char *ir_plan_returns(return_plan *plan)
{
    ir_function *function = plan->function;
    block_plan *blocks = ir_scratch(function->module, block_plan, function->order_count);
    uint32_t deepest = 0;
    ir_for_each_in_order(block, function) {
        deepest = block->depth > deepest ? block->depth : deepest;
        if (!returns(block))
            continue;
        if (block->in_continue)
            return "it returns from a continue construct";
        mark_way_out(plan, blocks, block);
    }
    uint32_t room = IR_MAX_NESTING - deepest;
    if (room == 0)
        return "its constructs are nested to the limit";

    plan->closure = ir_closure_new(function);
    connect_guards(plan, blocks);
    find_bypassed_merges(function, blocks);
    if (!nest_joins(plan, blocks, room < MOST_NESTED_JOINS ? room : MOST_NESTED_JOINS)) {
        plan->joins.count = 0;
        plan->wrapper = add_join(plan, NULL, NULL);
    }
    connect_joins(plan, blocks);
    connect_onward(&plan->guards);
    connect_onward(&plan->joins);
    return NULL;
}

void ir_plan_unstructured_returns(return_plan *plan)
{
    landing *join = add_join(plan, NULL, NULL);
    ir_function *function = plan->function;
    for (ir_block *block = function->tail.prev; block != &function->head; block = block->prev) {
        if (returns(block))
            connect_block(plan, block, join);
    }
}
