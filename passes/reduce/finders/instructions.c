/* Removes an instruction from a function: a store, a call, a value. A constant takes the place of
 * its result, in all uses at once. What no constant can stand for goes only after its users. */
#include "passes/reduce/finder.h"

typedef bool selector(ir_module *module, const ir_inst *inst);

static void find_where(reduce_context *context, selector *selects)
{
    ir_insts insts = reduce_body_instructions(context);
    for (uint32_t at = 0; at < insts.count; at++) {
        ir_inst *inst = insts.items[at];
        if (!ir_has_trait(inst, IR_TERMINATOR | IR_MERGE) && selects(context->module, inst) &&
            !reduce_is_fragile(context, inst))
            reduce_offer(context, inst, 0);
    }
}

static void remove_if_unused(reduce_context *context, ir_inst *inst, uint32_t detail)
{
    (void)detail;
    if (!inst->result || !ir_use_count(context->module, inst->result))
        ir_remove(context->module, inst);
}

static bool is_value(ir_module *module, const ir_inst *inst)
{
    return inst->op == SpvOpVariable || ir_effect_of(module, inst) != IR_EFFECT_UNKNOWN;
}

static bool is_effect(ir_module *module, const ir_inst *inst)
{
    return !is_value(module, inst);
}

static bool is_write(ir_module *module, const ir_inst *inst)
{
    return inst->op != SpvOpFunctionCall && is_effect(module, inst);
}

static bool is_no_call(ir_module *module, const ir_inst *inst)
{
    (void)module;
    return inst->op != SpvOpFunctionCall;
}

/* A call of a function that does nothing but return. */
static bool is_hollow_call(ir_module *module, const ir_inst *inst)
{
    if (inst->op != SpvOpFunctionCall)
        return false;
    const ir_function *callee = ir_arg_function(module, inst, 0);
    return callee->block_count && ir_is_return(ir_entry_block(callee)->label.next);
}

#define FINDER(finder, title, selects, edit)                                                       \
    static void find_##finder(reduce_context *context)                                             \
    {                                                                                              \
        find_where(context, selects);                                                              \
    }                                                                                              \
    const reduce_finder reduce_##finder = {.name = (title), .find = find_##finder, .apply = (edit)};

FINDER(writes, "writes", is_write, reduce_remove)
FINDER(effects, "effects", is_effect, reduce_remove)
FINDER(values, "values", is_value, reduce_remove)
FINDER(instructions, "instructions", is_no_call, reduce_remove)
FINDER(dead_values, "dead values", is_value, remove_if_unused)
FINDER(hollow_calls, "hollow calls", is_hollow_call, remove_if_unused)
