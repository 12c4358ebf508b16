/* Replaces a constant with its type's null, which is shorter and can be shared; or with an equal
 * one. A constant's mark counts the uses where any value would do. */
#include "passes/reduce/finder.h"

/* Whether any value would do there. Indices of members, scopes and the like must stay as they are.
 */
static bool takes_any_value(ir_module *module, const ir_inst *inst, uint32_t index)
{
    switch (inst->op) {
    case SpvOpStore:
    case SpvOpVariable:
    case SpvOpFunctionCall:
    case SpvOpReturnValue:
    case SpvOpBranchConditional:
    case SpvOpSwitch:
    case SpvOpImageWrite:
        return true;
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain:
        return false;
    case SpvOpImageGather:
        return index == 1;
    default:
        return ir_effect_of(module, inst) <= IR_EFFECT_GUARDED && inst->op != SpvOpLoad;
    }
}

static void find(reduce_context *context)
{
    ir_module *module = context->module;
    ir_insts insts = reduce_body_instructions(context);
    for (uint32_t at = 0; at < insts.count; at++) {
        const ir_inst *inst = insts.items[at];
        ir_for_each_id_operand(index, inst) {
            ir_id id = inst->operands[index];
            if (!ir_def(module, id)->block && takes_any_value(module, inst, index))
                ir_map_set(context->marks, id, ir_map_get(context->marks, id) + 1);
        }
    }
    ir_for_each_global_reverse(inst, module) {
        if ((!ir_has_trait(inst, IR_CONSTANT) && inst->op != SpvOpUndef) ||
            !ir_use_count(module, inst->result) || reduce_is_pinned(context, inst) ||
            reduce_is_fragile(context, inst))
            continue;
        ir_id twin =
            ir_find_global(module, (SpvOp)inst->op, inst->type, inst->operands, inst->count);
        if (twin && twin != inst->result && !ir_is_decorated(module, inst->result))
            reduce_offer(context, inst, twin);
        else if (inst->count && reduce_has_stand_in(context, inst->type) &&
                 ir_map_get(context->marks, inst->result) == ir_use_count(module, inst->result))
            reduce_offer(context, inst, 0);
    }
}

/* A twin is declared first, so it is still there. */
static void apply(reduce_context *context, ir_inst *inst, uint32_t twin)
{
    ir_module *module = context->module;
    if (twin) {
        ir_map_set(context->marks, twin,
                   ir_map_get(context->marks, twin) + ir_map_get(context->marks, inst->result));
        ir_replace(module, inst, twin);
    } else if (ir_map_get(context->marks, inst->result) == ir_use_count(module, inst->result)) {
        ir_replace(module, inst, reduce_stand_in(context, inst->type));
    }
}

const reduce_finder reduce_constants = {.name = "constants", .find = find, .apply = apply};
