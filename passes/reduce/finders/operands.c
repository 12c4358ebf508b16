/* Replaces one operand with a constant or an undefined value. */
#include "passes/reduce/dependence.h"

/* A store or a branch has no id of its own to ask about. */
static bool is_fragile(reduce_context *context, const ir_inst *inst, uint32_t index)
{
    ir_module *module = context->module;
    bool has_own = inst->result && inst->op != SpvOpFunctionCall;
    return context->hazards &&
           (reduce_is_risky_operand(module, inst, index) ||
            reduce_is_fragile(context, has_own ? inst : ir_arg_def(module, inst, index)));
}

static void find_operands(reduce_context *context, uint32_t least_uses)
{
    ir_module *module = context->module;
    ir_insts insts = reduce_body_instructions(context);
    for (uint32_t at = 0; at < insts.count; at++) {
        ir_inst *inst = insts.items[at];
        ir_for_each_id_operand(index, inst) {
            const ir_inst *def = ir_arg_def(module, inst, index);
            if (def->block && def->op != SpvOpFunction && reduce_has_stand_in(context, def->type) &&
                ir_use_count(module, def->result) >= least_uses &&
                !is_fragile(context, inst, index))
                reduce_offer(context, inst, index);
        }
    }
}

/* With one use, this would be the removal of the value. */
static void find_shared_operands(reduce_context *context)
{
    find_operands(context, 2);
}

static void find_any_operands(reduce_context *context)
{
    if (!context->options->keep_defined)
        find_operands(context, 1);
}

static void make_constant(reduce_context *context, ir_inst *inst, uint32_t index)
{
    ir_id type = ir_arg_def(context->module, inst, index)->type;
    ir_set_arg(context->module, inst, index, reduce_stand_in(context, type));
}

static void make_undefined(reduce_context *context, ir_inst *inst, uint32_t index)
{
    ir_id type = ir_arg_def(context->module, inst, index)->type;
    ir_set_arg(context->module, inst, index, ir_undef(context->module, type));
}

const reduce_finder reduce_operands_to_constants = {
    .name = "operands to constants",
    .find = find_shared_operands,
    .apply = make_constant,
};
const reduce_finder reduce_operands_to_undefs = {
    .name = "operands to undefs",
    .find = find_any_operands,
    .apply = make_undefined,
};
