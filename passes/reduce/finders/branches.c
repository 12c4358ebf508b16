/* Makes a conditional branch or a switch always take one of its targets. Its construct dissolves
 * with it, unless something inside still breaks out of that. */
#include "passes/reduce/finder.h"

static bool is_selection_header(const ir_block *block)
{
    return block->merge && !ir_is_loop_header(block);
}

/* The target that leads to the most instructions, before the paths meet again. */
static ir_block *larger_target(const ir_block *block, const uint32_t *weights)
{
    ir_block *best = NULL;
    uint32_t most = 0;
    for (uint32_t index = 0; index < block->succ_count; index++) {
        ir_block *target = block->succs[index];
        /* A loop keeps its back edge. */
        if (target->order <= block->order)
            return target;
        uint32_t weight = target->is_merge || target->is_continue ? 0 : 1 + weights[target->order];
        if (!best || weight > most) {
            best = target;
            most = weight;
        }
    }
    return best;
}

/* For each block, the instructions from it to the end of its arm. */
static uint32_t *weigh_arms(ir_function *function)
{
    const reduce_extent *extents = reduce_measure_constructs(function);
    uint32_t *weights = ir_scratch(function->module, uint32_t, function->order_count);
    for (uint32_t at = function->structured_count; at-- > 0;) {
        const ir_block *block = function->order[at];
        const ir_block *next = block->merge ? block->merge : larger_target(block, weights);
        weights[at] = extents[at].weight + (block->merge != NULL);
        if (next && next->order > at && (block->merge || !(next->is_merge || next->is_continue)))
            weights[at] += weights[next->order];
    }
    return weights;
}

static void find_in(reduce_context *context, ir_function *function, bool wants_larger)
{
    const uint32_t *weights = weigh_arms(function);
    ir_for_each_in_order(block, function) {
        if (!block->reachable || !block->succ_count || ir_terminator(block)->op == SpvOpBranch ||
            reduce_is_fragile(context, &block->label))
            continue;
        const ir_block *larger = larger_target(block, weights);
        for (uint32_t index = 0; index < block->succ_count; index++) {
            const ir_block *target = block->succs[index];
            /* Going straight to the merge is the removal of the construct. */
            bool is_other =
                target != larger && larger->order > block->order && target != block->merge;
            if (wants_larger ? target == larger : is_other)
                reduce_offer(context, &block->label, ir_block_id(target));
        }
    }
}

static void find(reduce_context *context, bool wants_larger)
{
    ir_for_each_function(function, context->module) {
        if (reduce_is_structured(function))
            find_in(context, function, wants_larger);
    }
}

static void find_larger(reduce_context *context)
{
    find(context, true);
}

static void find_smaller(reduce_context *context)
{
    find(context, false);
}

/* Whether every edge to the merge would be legal between plain blocks. */
static bool can_dissolve(const ir_block *header)
{
    for (uint32_t index = 0; index < header->merge->pred_count; index++) {
        const ir_block *pred = header->merge->preds[index];
        if (pred != header && pred->order < header->function->structured_count &&
            (pred->header != header || pred->merge || pred->succ_count > 1))
            return false;
    }
    return true;
}

static void apply(reduce_context *context, ir_inst *label, uint32_t target)
{
    ir_module *module = context->module;
    ir_block *block = label->block;
    ir_inst *terminator = ir_terminator(block);
    if (ir_map_get(context->marks, label->result))
        return;
    ir_map_set(context->marks, label->result, 1);
    if (!is_selection_header(block) || can_dissolve(block)) {
        ir_set_branch(block, ir_def(module, target)->block);
    } else if (terminator->op == SpvOpSwitch) {
        ir_id selector = reduce_stand_in(context, ir_arg_def(module, terminator, 0)->type);
        if (terminator->count > 2 || selector != terminator->operands[0])
            ir_rewrite(module, terminator, SpvOpSwitch, IR_OPERANDS(selector, target));
    } else if (target != ir_block_id(block->merge)) {
        ir_id never = reduce_stand_in(context, ir_bool_type(module));
        ir_rewrite(module, terminator, SpvOpBranchConditional,
                   IR_OPERANDS(never, ir_block_id(block->merge), target));
    }
    reduce_note_flow(context, block);
}

const reduce_finder reduce_larger_branches = {
    .name = "larger branches",
    .find = find_larger,
    .apply = apply,
};
const reduce_finder reduce_smaller_branches = {
    .name = "smaller branches",
    .find = find_smaller,
    .apply = apply,
};
