/* Removes the types, constants, variables and imports that nothing uses, with their decorations.
 * Users come after what they use, so one backward walk frees whole chains. */
#include "passes/reduce/finder.h"

static void find(reduce_context *context)
{
    ir_for_each_global_reverse(inst, context->module) {
        if (inst->result || inst->op == SpvOpTypeForwardPointer)
            reduce_offer(context, inst, 0);
    }
    ir_for_each_in_list(inst, ir_section_list(context->module, IR_PREAMBLE)) {
        if (inst->op == SpvOpExtInstImport)
            reduce_offer(context, inst, 0);
    }
}

static void apply(reduce_context *context, ir_inst *inst, uint32_t detail)
{
    (void)detail;
    ir_module *module = context->module;
    if (inst->op == SpvOpTypeForwardPointer) {
        if (ir_use_count(module, inst->operands[0]) == 1)
            ir_remove(module, inst);
    } else if (!ir_use_count(module, inst->result) && !ir_has_trait(inst, IR_EXTENDED) &&
               !reduce_is_pinned(context, inst)) {
        ir_remove(module, inst);
    }
}

const reduce_finder reduce_unused_globals = {
    .name = "unused globals",
    .find = find,
    .apply = apply,
};
