/* Removes an input, output, binding or other variable that only entry points list. */
#include "passes/reduce/finder.h"

enum {
    FIRST_LISTED = 3, /* past the model, the function and the shortest name */
    DOOMED = UINT32_MAX
};

static void find(reduce_context *context)
{
    ir_module *module = context->module;
    ir_for_each_in_list(entry, ir_section_list(module, IR_PREAMBLE)) {
        ir_for_each_id_operand(index, entry) {
            ir_id id = entry->operands[index];
            if (entry->op == SpvOpEntryPoint && index >= FIRST_LISTED)
                ir_map_set(context->marks, id, ir_map_get(context->marks, id) + 1);
        }
    }
    ir_for_each_global_reverse(inst, module) {
        uint32_t listings = ir_map_get(context->marks, inst->result);
        if (listings && listings == ir_use_count(module, inst->result) &&
            !reduce_is_pinned(context, inst))
            reduce_offer(context, inst, 0);
    }
}

static void apply(reduce_context *context, ir_inst *variable, uint32_t detail)
{
    (void)detail;
    ir_map_set(context->marks, variable->result, DOOMED);
    ir_remove(context->module, variable);
}

static void unlist(reduce_context *context)
{
    ir_module *module = context->module;
    ir_for_each_in_list(entry, ir_section_list(module, IR_PREAMBLE)) {
        if (entry->op != SpvOpEntryPoint)
            continue;
        ir_words kept = {0};
        for (uint32_t index = 0; index < entry->count; index++) {
            if (!ir_operand_is_id(entry, index) ||
                ir_map_get(context->marks, entry->operands[index]) != DOOMED)
                ir_push(module, &kept, entry->operands[index]);
        }
        if (kept.count != entry->count)
            ir_rewrite(module, entry, SpvOpEntryPoint, kept.items, kept.count);
    }
}

const reduce_finder reduce_unused_interface = {
    .name = "unused interface",
    .find = find,
    .apply = apply,
    .finish = unlist,
};
