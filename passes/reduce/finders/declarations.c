/* Removes a capability, an extension, an execution mode or the like. What needs each is spread over
 * the whole specification, so the validator decides. */
#include "passes/reduce/finder.h"

static bool is_optional(reduce_context *context, const ir_inst *inst)
{
    bool keeps_modes = context->options->keep_interface || context->options->keep_defined;
    switch (inst->op) {
    case SpvOpCapability:
        /* The others imply these, and drivers look for them by name. */
        return inst->operands[0] != SpvCapabilityShader && inst->operands[0] != SpvCapabilityKernel;
    case SpvOpExtension:
    case SpvOpTypeForwardPointer:
        return true;
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId:
        return !keeps_modes;
    default:
        return !keeps_modes && ir_has_trait(inst, IR_CONSTANT) &&
               !ir_use_count(context->module, inst->result) &&
               ir_has_decoration(context->module, inst->result, SpvDecorationBuiltIn);
    }
}

/* What is needed by a later one comes after it. */
static void find(reduce_context *context)
{
    ir_for_each_global_reverse(inst, context->module) {
        if (is_optional(context, inst))
            reduce_offer(context, inst, 0);
    }
    for (int extensions = 0; extensions < 2; extensions++) {
        ir_for_each_in_list_reverse(inst, ir_section_list(context->module, IR_PREAMBLE)) {
            if ((inst->op == SpvOpExtension) == extensions && is_optional(context, inst))
                reduce_offer(context, inst, inst->count > 1 ? inst->operands[inst->count - 1] : 0);
        }
    }
}

const reduce_finder reduce_declarations = {
    .name = "declarations",
    .find = find,
    .apply = reduce_remove,
    .asks_validator = true,
};
