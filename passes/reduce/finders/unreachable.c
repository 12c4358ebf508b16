/* Removes a block that no edge and no construct leads to. While another such block still needs it,
 * it is only cut short. */
#include "passes/reduce/finder.h"

static void find(reduce_context *context)
{
    ir_for_each_function(function, context->module) {
        ir_analyze(function, IR_CFG);
        for (uint32_t at = function->structured_count; at < function->order_count; at++)
            reduce_offer(context, &function->order[at]->label, 0);
    }
}

static void apply(reduce_context *context, ir_inst *label, uint32_t detail)
{
    (void)detail;
    ir_module *module = context->module;
    ir_block *block = label->block;
    ir_inst *merge = ir_merge_inst(block);
    if (merge)
        ir_remove(module, merge);
    for (uint32_t index = 0; index < block->succ_count; index++)
        ir_phis_remove_pred(block->succs[index], block);
    ir_rewrite(module, ir_terminator(block), SpvOpUnreachable, NULL, 0);
    ir_map_set(context->marks, label->result, 1);
    reduce_note_flow(context, block);
}

/* What other blocks still name, or use a value of, stays for now. */
static void remove_marked(reduce_context *context)
{
    ir_module *module = context->module;
    for (uint32_t at = context->found.count; at-- > 0;) {
        ir_block *block = context->found.items[at].inst->block;
        if (!ir_map_get(context->marks, ir_block_id(block)))
            continue;
        ir_for_each_inst_reverse(inst, block) {
            if (inst->op != SpvOpUnreachable &&
                !(inst->result && ir_use_count(module, inst->result)))
                ir_remove(module, inst);
        }
        if (!ir_use_count(module, ir_block_id(block)) && block->label.next == ir_terminator(block))
            ir_block_remove(block);
    }
}

const reduce_finder reduce_unreachable_blocks = {
    .name = "unreachable blocks",
    .find = find,
    .apply = apply,
    .finish = remove_marked,
    .keeps_meaning = true,
};
