/* Removes an entry point with its execution modes, unless it is the last. */
#include "passes/reduce/finder.h"

enum {
    FUNCTION_OPERAND = 1,
    TOTAL = 0 /* the mark that counts all entry points; a function's mark counts its own */
};

static void count(reduce_context *context, ir_id key, int change)
{
    ir_map_set(context->marks, key, ir_map_get(context->marks, key) + (uint32_t)change);
}

static void find(reduce_context *context)
{
    if (context->options->keep_interface)
        return;
    ir_for_each_in_list_reverse(inst, ir_section_list(context->module, IR_PREAMBLE)) {
        if (inst->op != SpvOpEntryPoint)
            continue;
        count(context, TOTAL, 1);
        count(context, inst->operands[FUNCTION_OPERAND], 1);
        reduce_offer(context, inst, inst->operands[FUNCTION_OPERAND]);
    }
    if (context->found.count == 1)
        context->found.count = 0;
}

static void apply(reduce_context *context, ir_inst *inst, uint32_t function)
{
    /* No test can want a module without one, so the search must look among the rest. */
    if (ir_map_get(context->marks, TOTAL) == 1)
        ir_fail(context->module, WHITTLE_UNSUPPORTED, "the last entry point stays");
    count(context, TOTAL, -1);
    count(context, function, -1);
    ir_remove(context->module, inst);
}

static void remove_orphaned_modes(reduce_context *context)
{
    ir_for_each_in_list(inst, ir_section_list(context->module, IR_PREAMBLE)) {
        if ((inst->op == SpvOpExecutionMode || inst->op == SpvOpExecutionModeId) &&
            !ir_map_get(context->marks, inst->operands[0]))
            ir_remove(context->module, inst);
    }
}

const reduce_finder reduce_entry_points = {
    .name = "entry points",
    .find = find,
    .apply = apply,
    .finish = remove_orphaned_modes,
};
