/* Folds constants and applies the rules of ir/fold.h, and removes what that leaves unused.
 *
 * One walk sees every operand before its users. It skips the blocks that constant conditions cut
 * off, and ignores their edges in phis, so a chain of such conditions resolves at once. Only a
 * loop's phis can become simple after they were passed, and then the walk is repeated.
 *
 * Cost: linear in the function.
 */
#include "ir/analysis.h"
#include "ir/branches.h"
#include "ir/build.h"
#include "ir/effects.h"
#include "ir/fold.h"
#include "ir/liveness.h"
#include "ir/types.h"
#include "passes/catalog.h"

enum {
    MOST_WALKS = 4,
    MOST_REWRITES = 16
};

typedef struct block_state {
    bool can_run;
    const ir_block *only_target;
} block_state;

typedef struct simplifier {
    ir_module *module;
    ir_folder *folder;
    block_state *blocks; /* by order */
} simplifier;

static bool edge_can_run(const simplifier *state, const ir_block *from, const ir_block *to)
{
    const block_state *source = &state->blocks[from->order];
    if (from->order >= to->order)
        return from->reachable;
    return source->can_run && (!source->only_target || source->only_target == to);
}

/* The one value that a phi can have, where an undefined one may be any. 0 if there are more. */
static ir_id only_value(const simplifier *state, const ir_inst *phi)
{
    ir_module *module = state->module;
    const ir_inst *value = NULL;
    for (uint32_t index = 0; index < phi->count; index += 2) {
        const ir_inst *incoming = ir_arg_def(module, phi, index);
        if (incoming == value || incoming == phi || (value && incoming->op == SpvOpUndef) ||
            !edge_can_run(state, ir_use_block(module, phi, index), phi->block))
            continue;
        if (value && value->op != SpvOpUndef)
            return 0;
        value = incoming;
    }
    if (!value || !value->block)
        return value ? value->result : 0;
    return value->block != phi->block && ir_dominates(value->block, phi->block) ? value->result : 0;
}

static bool simplify_phi(const simplifier *state, ir_inst *phi)
{
    ir_id value = only_value(state, phi);
    if (value)
        ir_replace(state->module, phi, value);
    return value != 0;
}

/* A variable that is given an undefined value may as well keep the one that it has. */
static bool stores_undefined(ir_module *module, const ir_inst *store)
{
    return ir_arg_def(module, store, 1)->op == SpvOpUndef && !ir_is_ordered_access(module, store) &&
           ir_storage_class(module, ir_arg_def(module, store, 0)->type) == SpvStorageClassFunction;
}

/* `if (!c) a else b` is `if (c) b else a`. */
static void drop_negation(ir_module *module, ir_inst *branch)
{
    const ir_inst *condition = ir_arg_def(module, branch, 0);
    if (condition->op == SpvOpLogicalNot && branch->count == 3)
        ir_rewrite(
            module, branch, SpvOpBranchConditional,
            IR_OPERANDS(ir_arg(module, condition, 0), branch->operands[2], branch->operands[1]));
}

/* As a load and a store, a copy to or from a local variable no longer keeps that in memory. */
static void split_copy(ir_module *module, ir_inst *copy)
{
    ir_id target = ir_arg_def(module, copy, 0)->type;
    ir_id source = ir_arg_def(module, copy, 1)->type;
    ir_id type = ir_pointee(module, target);
    if (!type || type != ir_pointee(module, source) ||
        ir_value_kind_of(module, type) != IR_VALUE_PLAIN || ir_is_ordered_access(module, copy) ||
        (ir_storage_class(module, target) != SpvStorageClassFunction &&
         ir_storage_class(module, source) != SpvStorageClassFunction))
        return;
    ir_id value = ir_build(ir_before(copy), SpvOpLoad, type, ir_arg(module, copy, 1));
    ir_rewrite(module, copy, SpvOpStore, IR_OPERANDS(ir_arg(module, copy, 0), value));
}

static void simplify_inst(const simplifier *state, ir_inst *inst)
{
    ir_module *module = state->module;
    if (inst->op == SpvOpPhi) {
        simplify_phi(state, inst);
    } else if (inst->op == SpvOpUndef) {
        ir_replace(module, inst, ir_undef(module, inst->type));
    } else if (inst->op == SpvOpStore && stores_undefined(module, inst)) {
        ir_remove(module, inst);
    } else if (inst->op == SpvOpCopyMemory) {
        split_copy(module, inst);
    } else if (inst->op == SpvOpBranchConditional) {
        drop_negation(module, inst);
    } else if (inst->type && ir_use_count(module, inst->result)) {
        ir_id result = inst->result;
        for (uint32_t round = 0; round < MOST_REWRITES && result == inst->result; round++)
            result = ir_simplify(state->folder, inst);
        if (result && result != inst->result)
            ir_replace(module, inst, result);
    }
}

static void walk(const simplifier *state, ir_function *function)
{
    ir_for_each_in_order(block, function) {
        block_state *current = &state->blocks[block->order];
        current->can_run = block->order == 0;
        for (uint32_t index = 0; index < block->pred_count && !current->can_run; index++) {
            const ir_block *pred = block->preds[index];
            /* Only a kernel's loop, which needs no header, can be entered from behind. */
            current->can_run = (pred->order < block->order || !state->module->is_shader) &&
                               edge_can_run(state, pred, block);
        }
        if (!current->can_run)
            continue;
        ir_for_each_inst(inst, block)
            simplify_inst(state, inst);
        current->only_target = ir_certain_target(block);
    }
}

/* Inner loops first, since an outer phi is simple only once theirs are gone. */
static bool simplify_loop_phis(const simplifier *state, const ir_function *function)
{
    bool changed = false;
    for (uint32_t at = function->order_count; function->loop_count && at-- > 0;) {
        ir_block *block = function->order[at];
        if (!state->blocks[at].can_run || !ir_is_loop_header(block))
            continue;
        ir_for_each_phi(phi, block)
            changed |= simplify_phi(state, phi);
    }
    return changed;
}

static void simplify(pass_context *context, ir_function *function)
{
    ir_module *module = context->module;
    ir_analyze(function, IR_DOMINATORS);
    simplifier state = {module, ir_folder_new(module),
                        ir_scratch(module, block_state, function->order_count)};
    uint32_t walks = 0;
    do
        walk(&state, function);
    while (simplify_loop_phis(&state, function) && ++walks < MOST_WALKS);
    ir_remove_unused(function);
}

const pass_info pass_simplify = {
    .description = {"simplify-instructions", "Fold constants and apply exact algebraic rules",
                    NULL},
    .run_on_function = simplify,
    .needs_verified_input = true,
};
