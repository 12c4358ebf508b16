/* What finders share, apart from the control flow. */
#include "passes/reduce/finder.h"

bool reduce_may_edit(const reduce_context *context, const ir_inst *inst)
{
    ir_id target = context->options->target_function;
    return !target || (inst && inst->block && inst->block->label.op == SpvOpLabel &&
                       ir_function_id(inst->block->function) == target);
}

void reduce_offer(reduce_context *context, ir_inst *inst, uint32_t detail)
{
    if (reduce_may_edit(context, inst))
        ir_push(context->module, &context->found, (reduce_opportunity){inst, detail});
}

ir_insts reduce_body_instructions(reduce_context *context)
{
    ir_module *module = context->module;
    ir_insts insts = {0};
    for (ir_function *function = module->last_function; function; function = function->prev) {
        for (ir_block *block = function->tail.prev; block != &function->head; block = block->prev) {
            ir_for_each_inst_reverse(inst, block)
                ir_push(module, &insts, inst);
        }
    }
    return insts;
}

/* A physical pointer has no null constant, and so has nothing that holds one. */
static bool is_nullable(reduce_context *context, ir_id type)
{
    ir_module *module = context->module;
    if (!context->nullable) {
        context->nullable = ir_map_new_lasting(module);
        ir_for_each_global(inst, module) {
            if (!ir_has_trait(inst, IR_TYPE) || !inst->result || inst->op == SpvOpTypePointer)
                continue;
            bool nullable = true;
            ir_for_each_id_operand(index, inst) {
                const ir_inst *part = ir_arg_def(module, inst, index);
                nullable &=
                    !ir_has_trait(part, IR_TYPE) || ir_map_get(context->nullable, part->result);
            }
            ir_map_set(context->nullable, inst->result, nullable);
        }
    }
    return ir_map_get(context->nullable, type);
}

bool reduce_has_stand_in(reduce_context *context, ir_id type)
{
    return type && ir_value_kind_of(context->module, type) == IR_VALUE_PLAIN &&
           (!context->options->keep_defined || is_nullable(context, type));
}

ir_id reduce_stand_in(reduce_context *context, ir_id type)
{
    if (!reduce_has_stand_in(context, type))
        return 0;
    return (is_nullable(context, type) ? ir_null : ir_undef)(context->module, type);
}

bool reduce_is_interface(const ir_inst *inst)
{
    return (inst->op == SpvOpVariable || inst->op == IR_OP_UNTYPED_VARIABLE) && !inst->block &&
           inst->operands[0] != SpvStorageClassPrivate &&
           inst->operands[0] != SpvStorageClassWorkgroup;
}

bool reduce_is_pinned(reduce_context *context, const ir_inst *inst)
{
    if (ir_has_trait(inst->next, IR_CONTINUATION))
        return true;
    if (reduce_is_interface(inst))
        return context->options->keep_interface;
    /* Such a constant is the size of the workgroup. */
    return ir_has_decoration(context->module, inst->result, SpvDecorationBuiltIn);
}

void reduce_remove(reduce_context *context, ir_inst *inst, uint32_t detail)
{
    (void)detail;
    if (!inst->result || !ir_use_count(context->module, inst->result))
        ir_remove(context->module, inst);
    else if (reduce_has_stand_in(context, inst->type))
        ir_replace(context->module, inst, reduce_stand_in(context, inst->type));
    else
        ir_map_set(context->marks, inst->result, 1);
}
