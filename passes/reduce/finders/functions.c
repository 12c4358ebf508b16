/* Removes a function that nothing calls. */
#include "passes/reduce/finder.h"

static void find(reduce_context *context)
{
    ir_for_each_function(function, context->module) {
        ir_id id = ir_function_id(function);
        bool is_exported = context->options->keep_interface &&
                           ir_has_decoration(context->module, id, SpvDecorationLinkageAttributes);
        if (!ir_use_count(context->module, id) && !is_exported)
            reduce_offer(context, &function->head.label, 0);
    }
}

static void apply(reduce_context *context, ir_inst *inst, uint32_t detail)
{
    (void)context, (void)detail;
    ir_function_remove(inst->block->function);
}

const reduce_finder reduce_unused_functions = {
    .name = "unused functions",
    .find = find,
    .apply = apply,
};
