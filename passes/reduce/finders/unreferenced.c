/* Removes an instruction that nothing refers to: a name, a source, a hint, a store, an unused value
 * or type. A name or a hint counts as a reference, so this takes the smallest steps of all, and
 * reaches what a test holds on to when the clean-ups fail. */
#include "passes/reduce/finder.h"

/* A decoration that only allows or forbids an optimization, or is for tools. */
static bool is_hint(const ir_inst *inst)
{
    bool is_of_member = inst->op == SpvOpMemberDecorate || inst->op == SpvOpMemberDecorateString;
    if (!is_of_member && !ir_is_plain_decoration(inst))
        return false;
    switch (inst->operands[is_of_member ? 2 : 1]) {
    case SpvDecorationRelaxedPrecision:
    case SpvDecorationNoSignedWrap:
    case SpvDecorationNoUnsignedWrap:
    case SpvDecorationNoContraction:
    case SpvDecorationNonUniform:
    case SpvDecorationUserSemantic:
    case SpvDecorationUserTypeGOOGLE:
        return true;
    default:
        return false;
    }
}

static bool is_referenced(ir_module *module, const ir_inst *inst)
{
    if (!inst->result)
        return false;
    ir_for_each_annotation(annotation, module, inst->result) {
        if (ir_has_trait(annotation->inst, IR_IN_DEBUG) || is_hint(annotation->inst))
            return true;
    }
    return ir_use_count(module, inst->result) > 0;
}

static bool is_removable_global(reduce_context *context, const ir_inst *inst, bool with_constants)
{
    if (!inst->result)
        return inst->op == SpvOpLine || inst->op == SpvOpNoLine;
    return (with_constants || !ir_has_trait(inst, IR_CONSTANT)) &&
           !is_referenced(context->module, inst) && !reduce_is_pinned(context, inst);
}

static void find(reduce_context *context, bool with_constants)
{
    ir_module *module = context->module;
    ir_for_each_in_list_reverse(inst, ir_section_list(module, IR_DEBUG)) {
        if (!is_referenced(module, inst) && inst->next->op != SpvOpSourceContinued)
            reduce_offer(context, inst, inst->op == SpvOpMemberName ? inst->operands[1] : 0);
    }
    ir_for_each_in_list(inst, ir_section_list(module, IR_DECORATIONS)) {
        /* A defined result can rest on these. */
        bool is_kept = context->options->keep_defined && inst->op == SpvOpDecorate &&
                       (inst->operands[1] == SpvDecorationNoContraction ||
                        inst->operands[1] == SpvDecorationNonUniform);
        if (is_hint(inst) && !is_kept)
            reduce_offer(context, inst, inst->operands[1]);
    }
    ir_for_each_global(inst, module) {
        if (is_removable_global(context, inst, with_constants))
            reduce_offer(context, inst, 0);
    }
    ir_insts insts = reduce_body_instructions(context);
    for (uint32_t at = 0; at < insts.count; at++) {
        ir_inst *inst = insts.items[at];
        if (!ir_has_trait(inst, IR_TERMINATOR | IR_MERGE) && !is_referenced(module, inst))
            reduce_offer(context, inst, 0);
    }
}

static void find_without_constants(reduce_context *context)
{
    find(context, false);
}

static void find_with_constants(reduce_context *context)
{
    find(context, true);
}

const reduce_finder reduce_unreferenced = {
    .name = "unreferenced",
    .find = find_without_constants,
    .apply = reduce_remove,
};
const reduce_finder reduce_unreferenced_with_constants = {
    .name = "unreferenced, with constants",
    .find = find_with_constants,
    .apply = reduce_remove,
};
