/* --keep-defined: an edit may remove a store, or send an invocation past one. So a variable gets a
 * null initializer unless its first use is a store to all of it, which dominates the others. */
#include "passes/reduce/finder.h"

typedef struct survey {
    ir_module *module;
    ir_map *first_store; /* by variable: the label of the block with that store */
    ir_map *unsafe;
} survey;

static void note_use(const survey *uses, const ir_inst *inst, uint32_t index)
{
    ir_module *module = uses->module;
    const ir_inst *variable = ir_arg_def(module, inst, index);
    if (variable->op != SpvOpVariable)
        return;
    ir_id label = ir_map_get(uses->first_store, variable->result);
    const ir_block *stored = label ? ir_def(module, label)->block : NULL;
    if (inst->op == SpvOpStore && index == 0) {
        if (!stored)
            ir_map_set(uses->first_store, variable->result, ir_block_id(inst->block));
    } else if (!stored || stored->function != inst->block->function ||
               !ir_dominates(stored, inst->block)) {
        ir_map_set(uses->unsafe, variable->result, 1);
    }
}

/* The constants come first: each edit of a global makes the next search for one start anew. */
static void initialize(reduce_context *context, ir_insts variables)
{
    ir_module *module = context->module;
    ir_id *values = ir_scratch(module, ir_id, variables.count);
    for (uint32_t at = 0; at < variables.count; at++)
        values[at] = reduce_stand_in(context, ir_pointee(module, variables.items[at]->type));
    for (uint32_t at = 0; at < variables.count; at++) {
        ir_inst *variable = variables.items[at];
        if (!values[at])
            continue;
        ir_rewrite(module, variable, SpvOpVariable, IR_OPERANDS(variable->operands[0], values[at]));
        if (!variable->block)
            ir_move(module, variable, ir_section_list(module, IR_GLOBALS));
    }
}

void reduce_initialize_variables(reduce_context *context)
{
    ir_module *module = context->module;
    survey uses = {module, ir_map_new(module), ir_map_new(module)};
    ir_insts variables = {0};
    ir_for_each_global(inst, module) {
        if (inst->op == SpvOpVariable)
            ir_push(module, &variables, inst);
    }
    ir_insts insts = reduce_body_instructions(context);
    while (insts.count) {
        ir_inst *inst = ir_pop(&insts);
        ir_analyze(inst->block->function, IR_DOMINATORS);
        if (inst->op == SpvOpVariable)
            ir_push(module, &variables, inst);
        ir_for_each_id_operand(index, inst) {
            if (inst->block->reachable && !ir_is_debug(module, inst))
                note_use(&uses, inst, index);
        }
    }
    ir_id target = context->options->target_function;
    ir_insts unset = {0};
    for (uint32_t at = 0; at < variables.count; at++) {
        ir_inst *variable = variables.items[at];
        uint32_t storage = variable->operands[0];
        bool is_own =
            storage == SpvStorageClassPrivate ||
            (variable->block && (!target || ir_function_id(variable->block->function) == target));
        if (variable->count > 1)
            continue;
        if (storage == SpvStorageClassOutput ? reduce_lost_write(context, variable->result)
                                             : is_own && ir_map_get(uses.unsafe, variable->result))
            ir_push(module, &unset, variable);
    }
    initialize(context, unset);
}

void reduce_define_new_undefs(reduce_context *context)
{
    ir_module *module = context->module;
    ir_for_each_global(inst, module) {
        if (inst->op != SpvOpUndef || inst->result < module->input_bound)
            continue;
        if (!reduce_has_stand_in(context, inst->type))
            ir_fail(module, WHITTLE_UNSUPPORTED, "%%%u would be undefined", inst->result);
        ir_rewrite(module, inst, SpvOpConstantNull, NULL, 0);
    }
}
