/* Removes an instruction from a function: a store, a call, a value. A constant takes the place of
 * its result, in all uses at once. What no constant can stand for goes only after its users. */
#include "passes/reduce/finder.h"

typedef bool selector(ir_module *module, const ir_inst *inst);

static void find_where(reduce_context *context, selector *selects)
{
    ir_insts insts = reduce_body_instructions(context);
    for (uint32_t at = 0; at < insts.count; at++) {
        ir_inst *inst = insts.items[at];
        if (!ir_has_trait(inst, IR_TERMINATOR | IR_MERGE) && selects(context->module, inst))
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

/* ---- All instructions in one search ----
 *
 * Calls are left out, since each on the way to a needed instruction would have to be found too. A
 * call goes when its callee has been emptied, and then so can the pointers that it was given. */

static void find_instructions(reduce_context *context)
{
    find_where(context, is_no_call);
}

/* Marks are on the functions that are empty, and on what could not go yet. */
static void remove_calls_of_emptied(reduce_context *context)
{
    ir_module *module = context->module;
    ir_functions callees_first = ir_live_functions(module);
    for (uint32_t at = 0; at < callees_first.count; at++) {
        ir_function *function = callees_first.items[at];
        bool is_empty = function->block_count > 0;
        for (ir_block *block = function->tail.prev; block != &function->head; block = block->prev) {
            ir_for_each_inst_reverse(inst, block) {
                ir_id key = inst->op == SpvOpFunctionCall ? inst->operands[0] : inst->result;
                if (ir_map_get(context->marks, key) && reduce_may_edit(context, inst))
                    reduce_remove(context, inst, 0);
                is_empty &=
                    (inst->flags & IR_INST_REMOVED) || ir_has_trait(inst, IR_TERMINATOR | IR_MERGE);
            }
        }
        ir_map_set(context->marks, ir_function_id(function), is_empty);
    }
}

const reduce_finder reduce_instructions = {
    .name = "instructions",
    .find = find_instructions,
    .apply = reduce_remove,
    .finish = remove_calls_of_emptied,
};

#define FINDER(finder, title, selects, edit)                                                       \
    static void find_##finder(reduce_context *context)                                             \
    {                                                                                              \
        find_where(context, selects);                                                              \
    }                                                                                              \
    const reduce_finder reduce_##finder = {.name = (title), .find = find_##finder, .apply = (edit)};

FINDER(writes, "writes", is_write, reduce_remove)
FINDER(effects, "effects", is_effect, reduce_remove)
FINDER(values, "values", is_value, reduce_remove)
FINDER(dead_values, "dead values", is_value, remove_if_unused)
FINDER(hollow_calls, "hollow calls", is_hollow_call, remove_if_unused)
