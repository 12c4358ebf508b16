/* The call graph. */
#include "ir/analysis.h"

#include "ir/annotations.h"
#include "ir/effects.h"
#include "ir/types.h"

enum visit {
    ENTERED = 1,
    FINISHED
};

typedef struct call_walk {
    ir_module *module;
    ir_map *visits;
    ir_functions pending, finished;
    int64_t unexplained; /* uses of functions that are neither calls nor seen so far */
} call_walk;

static void push_function(call_walk *walk, ir_function *function)
{
    ir_id id = ir_function_id(function);
    uint32_t visit = ir_map_get(walk->visits, id);
    IR_REQUIRE(walk->module, visit != ENTERED, "%%%u calls itself", id);
    if (!visit)
        ir_push(walk->module, &walk->pending, function);
}

static void push_callees(call_walk *walk, ir_function *function)
{
    uint32_t calls = function->call_count;
    for (ir_block *block = function->head.next; calls && block; block = block->next) {
        ir_for_each_inst(inst, block) {
            if (inst->op != SpvOpFunctionCall)
                continue;
            push_function(walk, ir_arg_function(walk->module, inst, 0));
            calls--;
        }
    }
}

static void push_named_functions(call_walk *walk, ir_inst *list)
{
    ir_module *module = walk->module;
    ir_for_each_in_list(inst, list) {
        if (ir_has_trait(inst, IR_PURE | IR_TERMINATOR | IR_CHAIN | IR_TYPE) ||
            ir_is_debug_op(module, inst, IR_DEBUG_FUNCTION_DEFINITION))
            continue;
        ir_for_each_id_operand(index, inst) {
            const ir_inst *def = ir_arg_def(module, inst, index);
            if (def->op != SpvOpFunction)
                continue;
            walk->unexplained--;
            push_function(walk, def->block->function);
        }
    }
}

ir_functions ir_live_functions(ir_module *module)
{
    call_walk walk = {.module = module, .visits = ir_map_new(module)};
    push_named_functions(&walk, ir_section_list(module, IR_PREAMBLE));
    push_named_functions(&walk, ir_section_list(module, IR_GLOBALS));
    ir_for_each_function(function, module) {
        ir_function_open(function);
        push_named_functions(&walk, &function->tail.label);
        walk.unexplained +=
            (int64_t)ir_use_count(module, ir_function_id(function)) - function->call_count;
    }
    if (ir_has_capability(module, SpvCapabilityLinkage)) {
        ir_for_each_function(function, module) {
            if (ir_has_decoration(module, ir_function_id(function), SpvDecorationLinkageAttributes))
                ir_push(module, &walk.pending, function);
        }
    }
    bool only_calls_name_functions = walk.unexplained == 0;
    while (walk.pending.count) {
        ir_function *function = walk.pending.items[walk.pending.count - 1];
        uint32_t visit = ir_map_get(walk.visits, ir_function_id(function));
        if (visit) {
            walk.pending.count--;
            if (visit == ENTERED)
                ir_push(module, &walk.finished, function);
            ir_map_set(walk.visits, ir_function_id(function), FINISHED);
            continue;
        }
        ir_map_set(walk.visits, ir_function_id(function), ENTERED);
        if (only_calls_name_functions) {
            push_callees(&walk, function);
            continue;
        }
        ir_for_each_block(block, function)
            push_named_functions(&walk, &block->label);
    }
    return walk.finished;
}
