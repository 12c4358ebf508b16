/* Replaces a value with an earlier one of its type. That takes a link out of a chain which a test
 * needs unbroken, or lets two chains share their start. */
#include "passes/reduce/finder.h"

static bool can_be_replaced(reduce_context *context, const ir_inst *inst)
{
    ir_module *module = context->module;
    return inst->type && inst->block->reachable && ir_use_count(module, inst->result) &&
           !reduce_is_fragile(context, inst) &&
           ((inst->op == SpvOpVariable && !context->options->keep_defined) ||
            ir_value_kind_of(module, inst->type) == IR_VALUE_PLAIN);
}

/* Parameters count as lying in the entry block. */
static bool dominates(const ir_inst *def, const ir_block *block)
{
    return def->op == SpvOpFunctionParameter || ir_dominates(def->block, block);
}

static void analyze_all(ir_module *module)
{
    ir_for_each_function(function, module)
        ir_analyze(function, IR_DOMINATORS);
}

/* Its own operands. */
static void find_bypasses(reduce_context *context)
{
    ir_module *module = context->module;
    analyze_all(module);
    ir_insts insts = reduce_body_instructions(context);
    for (uint32_t at = 0; at < insts.count; at++) {
        ir_inst *inst = insts.items[at];
        if (!can_be_replaced(context, inst))
            continue;
        ir_for_each_id_operand(index, inst) {
            const ir_inst *def = ir_arg_def(module, inst, index);
            /* Another value or a constant of its own may be just what a phi passes on. */
            bool is_phi = inst->op == SpvOpPhi;
            if (def->type != inst->type || def->op == SpvOpFunction || def->op == SpvOpUndef ||
                def->op == SpvOpConstantNull)
                continue;
            if (def->block ? dominates(def, inst->block) && !(is_phi && def->block == inst->block)
                           : is_phi)
                reduce_offer(context, inst, def->result);
        }
    }
}

/* The first value of its type in the function. Marks hold that by type. */
static void find_dominating(reduce_context *context)
{
    ir_module *module = context->module;
    analyze_all(module);
    ir_for_each_function(function, module) {
        ir_map_clear(context->marks);
        for (ir_block *block = &function->head; block != &function->tail; block = block->next) {
            ir_for_each_inst(inst, block) {
                ir_id first = ir_map_get(context->marks, inst->type);
                if (first && can_be_replaced(context, inst) &&
                    dominates(ir_def(module, first), block))
                    reduce_offer(context, inst, first);
                else if (!first && inst->type)
                    ir_map_set(context->marks, inst->type, inst->result);
            }
        }
    }
}

static void apply(reduce_context *context, ir_inst *inst, uint32_t earlier)
{
    ir_replace(context->module, inst, earlier);
}

const reduce_finder reduce_bypasses = {.name = "bypasses", .find = find_bypasses, .apply = apply};
const reduce_finder reduce_dominating_values = {
    .name = "dominating values",
    .find = find_dominating,
    .apply = apply,
};
