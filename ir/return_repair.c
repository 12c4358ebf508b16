/* Repairs the values that guards cut off from their uses.
 *
 * A value from inside a guarded construct no longer dominates what follows it, since returning
 * edges now lead there too. Most values take a phi at the guard. The others:
 *
 *     pointer, handle, storage-only number    computed again at the use, where that is the same
 *     variable pointer                        a phi, with null on returning edges
 *     storage-only integer                    widened, passed through a phi, and narrowed
 *
 * A call or a load from writable memory is never repeated, and a 16-bit float is never widened,
 * which could flush it to zero.
 */
#include "ir/return_plan.h"

#include "ir/build.h"
#include "ir/effects.h"
#include "ir/flow.h"
#include "ir/types.h"

enum {
    LONGEST_RECOMPUTATION = 16
};

typedef enum repair {
    REPAIR_NOT_NEEDED,
    REPAIR_BY_PHI,
    REPAIR_BY_CLONE,
    REPAIR_BY_WIDENING,
    REPAIR_IMPOSSIBLE
} repair;

static bool keeps_dominance(return_plan *plan, const ir_inst *def, const ir_exit *exit,
                            const ir_block *block)
{
    if (!plan->has_dominators)
        ir_analyze(plan->function, IR_DOMINATORS);
    plan->has_dominators = true;
    for (const ir_block *passed = NULL; ir_is_past_exit(exit, block);
         passed = exit->header, exit = exit->outer) {
        for (const ir_side_edge *edge = exit->side_edges; edge; edge = edge->next) {
            const ir_block *origin = ((const return_edge *)edge)->origin;
            ir_spend(plan->function->module, 1);
            if (origin != passed && !ir_dominates(def->block, origin))
                return false;
        }
    }
    return true;
}

static bool can_run_again(ir_module *module, const ir_inst *inst)
{
    return inst->op == SpvOpSampledImage || inst->op == SpvOpImageTexelPointer ||
           (inst->op != SpvOpPhi && ir_effect_of(module, inst) <= IR_EFFECT_GUARDED);
}

// NOLINTBEGIN(misc-no-recursion): no deeper than LONGEST_RECOMPUTATION
static repair choose_repair(return_plan *plan, const ir_inst *def, const ir_block *block,
                            uint32_t depth)
{
    ir_module *module = plan->function->module;
    const ir_exit *exit = ir_exit_between(&plan->closure, def, block);
    if (!exit)
        return REPAIR_NOT_NEEDED;
    ir_value_kind kind = ir_kind_of_result(module, def);
    if (kind == IR_VALUE_PLAIN)
        return REPAIR_BY_PHI;
    if (keeps_dominance(plan, def, exit, block))
        return REPAIR_NOT_NEEDED;

    bool clonable = depth < LONGEST_RECOMPUTATION && can_run_again(module, def);
    ir_for_each_id_operand(index, def) {
        clonable = clonable && choose_repair(plan, ir_arg_def(module, def, index), block,
                                             depth + 1) != REPAIR_IMPOSSIBLE;
    }
    if (clonable)
        return REPAIR_BY_CLONE;
    if (kind == IR_VALUE_POINTER && ir_type_allows_phi(module, def->type))
        return REPAIR_BY_PHI;
    bool is_integer = kind == IR_VALUE_STORAGE_ONLY &&
                      ir_op_of(module, ir_scalar_type(module, def->type)) == SpvOpTypeInt;
    return is_integer ? REPAIR_BY_WIDENING : REPAIR_IMPOSSIBLE;
}

static ir_id pass_widened(return_plan *plan, ir_inst *def, ir_exit *exit, ir_inst *before)
{
    ir_module *module = plan->function->module;
    ir_id wide_type = ir_global(module, SpvOpTypeInt, 0, IR_OPERANDS(32, 1));
    if (ir_op_of(module, def->type) == SpvOpTypeVector)
        wide_type = ir_global(module, SpvOpTypeVector, 0,
                              IR_OPERANDS(wide_type, ir_member_count(module, def->type)));
    ir_id wide =
        ir_build(ir_before(ir_block_end(def->block)), SpvOpSConvert, wide_type, def->result);
    wide = ir_close_value(&plan->closure, wide, exit, before->block);
    return ir_build(ir_before(before), SpvOpSConvert, def->type, wide);
}

/* What stands for `def` at `before`. */
static ir_id restore(return_plan *plan, ir_inst *def, ir_inst *before, uint32_t depth)
{
    ir_module *module = plan->function->module;
    ir_exit *exit = ir_exit_between(&plan->closure, def, before->block);
    switch (choose_repair(plan, def, before->block, depth)) {
    case REPAIR_BY_PHI:
        return ir_close_value(&plan->closure, def->result, exit, before->block);
    case REPAIR_BY_WIDENING:
        return pass_widened(plan, def, exit, before);
    case REPAIR_BY_CLONE:
        break;
    default:
        return def->result;
    }
    ir_inst *clone = ir_insert_clone(module, before, def, 0, NULL);
    ir_for_each_id_operand(index, clone)
        ir_set_arg(module, clone, index,
                   restore(plan, ir_arg_def(module, clone, index), clone, depth + 1));
    ir_localize_handles(module, clone);
    return clone->result;
}
// NOLINTEND(misc-no-recursion)

bool ir_plan_repairs(return_plan *plan)
{
    ir_module *module = plan->function->module;
    if (plan->guards.count)
        plan->escapes = ir_find_escapes(&plan->closure);
    for (uint32_t at = 0; at < plan->escapes.count; at++) {
        const ir_use *use = &plan->escapes.items[at];
        if (choose_repair(plan, ir_arg_def(module, use->inst, use->index),
                          ir_use_block(module, use->inst, use->index), 0) == REPAIR_IMPOSSIBLE)
            return false;
    }
    return true;
}

void ir_repair_values(return_plan *plan)
{
    ir_module *module = plan->function->module;
    for (uint32_t at = 0; at < plan->escapes.count; at++) {
        ir_inst *user = plan->escapes.items[at].inst;
        uint32_t index = plan->escapes.items[at].index;
        ir_block *block = ir_use_block(module, user, index);
        bool is_last = user->op == SpvOpPhi || user == ir_terminator(block);
        ir_set_arg(module, user, index,
                   restore(plan, ir_arg_def(module, user, index),
                           is_last ? ir_block_end(block) : user, 0));
    }
}
