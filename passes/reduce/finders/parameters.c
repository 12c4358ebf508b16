/* Removes a parameter, and its argument from every call. A constant takes its place in the body. */
#include "passes/reduce/finder.h"

/* Marks count a function's calls, and flag the parameters that are to go. */

static void find(reduce_context *context)
{
    ir_module *module = context->module;
    ir_insts insts = reduce_body_instructions(context);
    for (uint32_t at = 0; at < insts.count; at++) {
        if (insts.items[at]->op == SpvOpFunctionCall) {
            ir_id callee = insts.items[at]->operands[0];
            ir_map_set(context->marks, callee, ir_map_get(context->marks, callee) + 1);
        }
    }
    ir_for_each_function(function, module) {
        ir_id id = ir_function_id(function);
        if (ir_map_get(context->marks, id) != ir_use_count(module, id) ||
            ir_has_decoration(module, id, SpvDecorationLinkageAttributes))
            continue;
        ir_for_each_inst_reverse(inst, &function->head) {
            if (inst->op == SpvOpFunctionParameter && !reduce_is_fragile(context, inst) &&
                (!ir_use_count(module, inst->result) || reduce_has_stand_in(context, inst->type)))
                reduce_offer(context, inst, 0);
        }
    }
}

static void apply(reduce_context *context, ir_inst *parameter, uint32_t detail)
{
    (void)detail;
    ir_map_set(context->marks, parameter->result, 1);
}

/* A call and a function type both have one operand, and then one for each parameter. */
static ir_words kept_operands(reduce_context *context, const ir_inst *inst, ir_function *function)
{
    ir_module *module = context->module;
    ir_words kept = {0};
    ir_push(module, &kept, ir_arg(module, inst, 0));
    uint32_t index = 1;
    ir_for_each_inst(parameter, &function->head) {
        if (parameter->op != SpvOpFunctionParameter)
            continue;
        if (!ir_map_get(context->marks, parameter->result))
            ir_push(module, &kept, ir_arg(module, inst, index));
        index++;
    }
    return kept;
}

static void shorten_function(reduce_context *context, ir_function *function)
{
    ir_module *module = context->module;
    const ir_inst *type = ir_arg_def(module, &function->head.label, 1);
    ir_words kept = kept_operands(context, type, function);
    if (kept.count == type->count)
        return;
    ir_set_arg(module, &function->head.label, 1,
               ir_global(module, SpvOpTypeFunction, 0, kept.items, kept.count));
    ir_for_each_inst(parameter, &function->head) {
        if (parameter->op != SpvOpFunctionParameter ||
            !ir_map_get(context->marks, parameter->result))
            continue;
        if (ir_use_count(module, parameter->result))
            ir_replace(module, parameter, reduce_stand_in(context, parameter->type));
        else
            ir_remove(module, parameter);
    }
}

static void remove_marked(reduce_context *context)
{
    ir_module *module = context->module;
    ir_insts insts = reduce_body_instructions(context);
    for (uint32_t at = 0; at < insts.count; at++) {
        ir_inst *call = insts.items[at];
        if (call->op != SpvOpFunctionCall)
            continue;
        ir_words kept = kept_operands(context, call, ir_arg_function(module, call, 0));
        if (kept.count != call->count)
            ir_rewrite(module, call, SpvOpFunctionCall, kept.items, kept.count);
    }
    ir_for_each_function(function, module)
        shorten_function(context, function);
}

const reduce_finder reduce_parameters = {
    .name = "parameters",
    .find = find,
    .apply = apply,
    .finish = remove_marked,
};
