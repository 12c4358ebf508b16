/* Moves out of a loop what gives the same value in every iteration.
 *
 * Only instructions that are harmless anywhere move, so no load does, and only those that no
 * selection within the loop guards, so little is computed that was not before.
 *
 * Cost: linear in the function, plus the loops that each moved instruction leaves.
 */
#include "ir/analysis.h"
#include "ir/edit.h"
#include "ir/effects.h"
#include "ir/flow.h"
#include "passes/catalog.h"

/* The loop that runs the block in each of its iterations, up to a break. */
static ir_block *unguarded_loop(ir_block *block)
{
    ir_block *loop = ir_innermost_loop(block);
    return loop == block || loop == block->header ? loop : NULL;
}

static bool is_invariant(ir_module *module, const ir_inst *inst, const ir_block *loop)
{
    ir_for_each_id_operand(index, inst) {
        const ir_block *home = ir_arg_def(module, inst, index)->block;
        if (home && home->order >= loop->order)
            return false;
    }
    return true;
}

static void hoist(ir_module *module, ir_inst *inst)
{
    ir_block *home = inst->block;
    for (const ir_block *loop;
         (loop = unguarded_loop(home)) && ir_preheader(loop) && is_invariant(module, inst, loop);) {
        ir_spend(module, 1);
        home = ir_preheader(loop);
    }
    if (home != inst->block)
        ir_move(module, inst, ir_block_end(home));
}

static void hoist_invariants(pass_context *context, ir_function *function)
{
    ir_module *module = context->module;
    if (!function->loop_count)
        return;
    ir_analyze(function, IR_CONSTRUCTS);
    if (function->not_structured)
        return;
    ir_for_each_in_order(block, function) {
        if (!block->reachable || !unguarded_loop(block))
            continue;
        for (ir_inst *inst = block->label.next, *next = NULL; inst != &block->label; inst = next) {
            next = inst->next;
            if (inst->type && inst->op != SpvOpPhi && ir_effect_of(module, inst) == IR_EFFECT_NONE)
                hoist(module, inst);
        }
    }
}

const pass_info pass_loop_invariants = {
    .description = {"loop-invariant-code-motion", "Move what a loop does not change out of it",
                    NULL},
    .run_on_function = hoist_invariants,
    .needs_verified_input = true,
};
