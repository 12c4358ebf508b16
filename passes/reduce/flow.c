/* Control flow for finders: how much a construct holds, and the repairs after an edit of edges. */
#include "passes/reduce/finder.h"

bool reduce_is_structured(ir_function *function)
{
    ir_analyze(function, IR_CONSTRUCTS);
    return function->block_count && !function->not_structured;
}

static void reach_to(reduce_extent *extent, uint32_t order)
{
    if (order > extent->reach)
        extent->reach = order;
}

reduce_extent *reduce_measure_constructs(ir_function *function)
{
    reduce_extent *extents = ir_scratch(function->module, reduce_extent, function->order_count);
    for (uint32_t at = function->structured_count; at-- > 0;) {
        ir_block *block = function->order[at];
        reduce_extent *extent = &extents[at];
        extent->weight = extent->inner_weight;
        ir_for_each_inst(inst, block)
            extent->weight += !ir_has_trait(inst, IR_TERMINATOR | IR_MERGE);
        for (uint32_t index = 0; index < block->succ_count; index++)
            reach_to(extent, block->succs[index]->order);
        if (!block->succ_count && block->reachable)
            reach_to(extent, UINT32_MAX);
        if (block->header) {
            extents[block->header->order].inner_weight += extent->weight;
            reach_to(&extents[block->header->order], extent->reach);
        }
    }
    return extents;
}

ir_block **reduce_headers_by_merge(ir_function *function)
{
    ir_block **header_of = ir_scratch(function->module, ir_block *, function->order_count);
    ir_for_each_in_order(block, function) {
        if (block->merge && block->reachable)
            header_of[block->merge->order] = block;
    }
    return header_of;
}

void reduce_note_flow(reduce_context *context, const ir_block *block)
{
    ir_map_set(context->reflowed, ir_function_id(block->function), 1);
}

static ir_id require_stand_in(reduce_context *context, ir_id type)
{
    ir_id stand_in = reduce_stand_in(context, type);
    if (!stand_in)
        ir_fail(context->module, WHITTLE_UNSUPPORTED, "nothing can stand in for a %%%u", type);
    return stand_in;
}

/* Leaves each phi one value for each predecessor. */
static void fit_phis(reduce_context *context, ir_block *block, ir_map *values)
{
    ir_module *module = context->module;
    ir_for_each_phi(phi, block) {
        ir_map_clear(values);
        for (uint32_t index = 0; index < phi->count; index += 2)
            ir_map_set(values, ir_arg(module, phi, index + 1), ir_arg(module, phi, index));
        uint32_t *operands = ir_scratch(module, uint32_t, 2 * block->pred_count);
        bool fits = phi->count == 2 * block->pred_count;
        for (uint32_t index = 0; index < block->pred_count; index++) {
            ir_id pred = ir_block_id(block->preds[index]);
            ir_id value = ir_map_get(values, pred);
            fits &= value != 0;
            operands[2 * index] = value ? value : require_stand_in(context, phi->type);
            operands[2 * index + 1] = pred;
        }
        if (!fits)
            ir_rewrite(module, phi, SpvOpPhi, operands, 2 * block->pred_count);
    }
}

static void restore_dominance(reduce_context *context, ir_inst *inst)
{
    ir_module *module = context->module;
    ir_for_each_id_operand(index, inst) {
        const ir_inst *def = ir_arg_def(module, inst, index);
        if (!def->block || def->block->label.op != SpvOpLabel || def->op == SpvOpLabel)
            continue;
        const ir_block *place = ir_use_block(module, inst, index);
        if (place->reachable && !ir_dominates(def->block, place))
            ir_set_arg(module, inst, index, require_stand_in(context, def->type));
    }
}

/* The validator enters a cycle of dead blocks anywhere, and may then see a back edge that leads to
 * no loop header. Older ones also refuse a dead block's branch to a continue target. So dead code
 * that stays loses its edges to live blocks and to earlier ones. */
static void isolate_dead_code(ir_function *function)
{
    ir_module *module = function->module;
    ir_analyze(function, IR_CFG);
    for (uint32_t at = function->structured_count; at < function->order_count; at++) {
        ir_block *block = function->order[at];
        bool goes_back = false;
        for (uint32_t index = 0; index < block->succ_count; index++)
            goes_back |= block->succs[index]->order <= at;
        if (block->merge && (goes_back || ir_is_loop_header(block)))
            ir_remove(module, ir_merge_inst(block));
        if (goes_back)
            ir_rewrite(module, ir_terminator(block), SpvOpUnreachable, NULL, 0);
    }
}

void reduce_mend_flow(reduce_context *context)
{
    ir_map *values = ir_map_new(context->module);
    ir_for_each_function(function, context->module) {
        if (!ir_map_get(context->reflowed, ir_function_id(function)))
            continue;
        if (!context->drops_unreachable)
            isolate_dead_code(function);
        ir_analyze(function, IR_DOMINATORS);
        ir_for_each_block(block, function) {
            fit_phis(context, block, values);
            ir_for_each_inst(inst, block)
                restore_dominance(context, inst);
        }
        if (context->drops_unreachable)
            ir_remove_unreachable(function);
        ir_sort_blocks(function);
    }
}
