/* Sparse conditional constant propagation, after Wegman and Zadeck.
 *
 * It assumes that no block runs and no value varies until it sees otherwise, so it finds constants
 * that a loop carries around, which one walk in dominator order cannot:
 *
 *     %x = OpPhi %int %one %entry %y %latch          ; both are 1
 *     %y = OpIMul %int %x %x
 *
 * It replaces values only. The branches that this decides are left to eliminate-dead-branches.
 *
 * Most values vary at first sight and are never visited again, so only the others watch their
 * operands, and no use lists are needed.
 *
 * Cost: linear. A value changes at most three times, and a block's exits twice.
 */
#include "ir/analysis.h"
#include "ir/branches.h"
#include "ir/build.h"
#include "ir/effects.h"
#include "ir/fold_lanes.h"
#include "passes/catalog.h"

#include <string.h>

/* A value is UNSEEN, then an OpUndef, a constant, or VARIES. A block is UNSEEN until it runs; then
 * it is NO_EXIT, the label of its only exit, or VARIES. */
#define UNSEEN 0
#define NO_EXIT (UINT32_MAX - 1)
#define VARIES UINT32_MAX

typedef struct watcher {
    const ir_inst *inst;
    uint32_t index; /* of the operand */
    uint32_t next;
} watcher;

typedef struct propagation {
    ir_module *module;
    ir_folder *folder;
    ir_map *states;
    ir_map *first_watcher; /* by value or label: one more than an index in `watchers` */
    IR_VECTOR(watcher) watchers;
    ir_insts hopeful; /* values that did not vary at first sight */
    ir_words changed; /* values and labels whose watchers have yet to be told */
    ir_blocks reached;
    ir_words operands;
} propagation;

static uint32_t value_of(const propagation *state, ir_id id)
{
    const ir_inst *def = ir_def(state->module, id);
    if (def->block && def->op != SpvOpFunctionParameter && def->op != SpvOpFunction)
        return ir_map_get(state->states, id);
    bool is_known =
        ir_is_fixed_constant(def) || def->op == SpvOpUndef || def->op == SpvOpExtInstImport;
    return is_known ? id : VARIES;
}

/* A module may declare one constant twice, and after freezing it usually does. */
static bool same_constant(ir_module *module, ir_id first, ir_id second)
{
    ir_lanes left;
    ir_lanes right;
    return ir_read_lanes(module, first, &left) && ir_read_lanes(module, second, &right) &&
           memcmp(left.bits, right.bits, left.shape.count * sizeof *left.bits) == 0;
}

static inline void set_state(propagation *state, ir_id id, uint32_t value)
{
    ir_map_set(state->states, id, value);
    if (ir_map_get(state->first_watcher, id))
        ir_push(state->module, &state->changed, id);
}

static void meet(propagation *state, const ir_inst *inst, uint32_t value)
{
    ir_module *module = state->module;
    uint32_t old = ir_map_get(state->states, inst->result);
    if (value == UNSEEN || value == old || old == VARIES)
        return;
    if (old != UNSEEN && value != VARIES) {
        if (ir_op_of(module, value) == SpvOpUndef || same_constant(module, old, value))
            return;
        value = ir_op_of(module, old) == SpvOpUndef ? value : VARIES;
    }
    set_state(state, inst->result, value);
}

static void visit_phi_edge(propagation *state, const ir_inst *phi, uint32_t index)
{
    uint32_t exit = ir_map_get(state->states, ir_arg(state->module, phi, index | 1));
    if (exit == VARIES || exit == ir_block_id(phi->block))
        meet(state, phi, value_of(state, ir_arg(state->module, phi, index & ~1U)));
}

static uint32_t evaluate(propagation *state, const ir_inst *inst)
{
    ir_module *module = state->module;
    if (!ir_has_trait(inst, IR_PURE | IR_GUARDED | IR_EXTENDED))
        return VARIES;
    uint64_t condition = 0;
    if (inst->op == SpvOpSelect) {
        uint32_t selector = value_of(state, ir_arg(module, inst, 0));
        if (selector != UNSEEN && selector != VARIES &&
            ir_scalar_bits(module, selector, &condition))
            return value_of(state, ir_arg(module, inst, condition ? 1 : 2));
    }
    state->operands.count = 0;
    for (uint32_t index = 0; index < inst->count; index++) {
        uint32_t operand = inst->operands[index];
        if (ir_operand_is_id(inst, index)) {
            operand = value_of(state, ir_resolve(module, operand));
            if (operand == UNSEEN || operand == VARIES)
                return operand;
        }
        ir_push(module, &state->operands, operand);
    }
    ir_spend(module, inst->count);
    ir_id folded = inst->count ? ir_fold_inst(state->folder, inst, state->operands.items) : 0;
    return folded ? folded : VARIES;
}

static uint32_t find_exit(const propagation *state, const ir_inst *terminator)
{
    ir_module *module = state->module;
    if (terminator->op != SpvOpBranchConditional && terminator->op != SpvOpSwitch)
        return VARIES;
    uint32_t selector = value_of(state, ir_arg(module, terminator, 0));
    if (selector == UNSEEN)
        return NO_EXIT;
    const ir_block *target = selector == VARIES ? NULL : ir_target_for(terminator->block, selector);
    return target ? ir_block_id(target) : VARIES;
}

static void reach(propagation *state, ir_block *block)
{
    if (ir_map_get(state->states, ir_block_id(block)) != UNSEEN)
        return;
    ir_map_set(state->states, ir_block_id(block), NO_EXIT);
    ir_push(state->module, &state->reached, block);
}

static void visit_terminator(propagation *state, const ir_inst *terminator)
{
    const ir_block *block = terminator->block;
    uint32_t old = ir_map_get(state->states, ir_block_id(block));
    uint32_t exit = old == VARIES ? VARIES : find_exit(state, terminator);
    if (exit == old)
        return;
    exit = old == NO_EXIT ? exit : VARIES;
    set_state(state, ir_block_id(block), exit);
    for (uint32_t index = 0; index < block->succ_count; index++) {
        if (exit == VARIES || exit == ir_block_id(block->succs[index]))
            reach(state, block->succs[index]);
    }
}

static void visit(propagation *state, const ir_inst *inst)
{
    if (ir_has_trait(inst, IR_TERMINATOR))
        visit_terminator(state, inst);
    else if (inst->result && ir_map_get(state->states, inst->result) != VARIES)
        meet(state, inst, evaluate(state, inst));
}

static void watch_operands(propagation *state, const ir_inst *inst)
{
    ir_for_each_id_operand(index, inst) {
        ir_id operand = ir_arg(state->module, inst, index);
        ir_push(state->module, &state->watchers,
                (watcher){inst, index, ir_map_get(state->first_watcher, operand)});
        ir_map_set(state->first_watcher, operand, state->watchers.count);
    }
}

static void enter_block(propagation *state, ir_block *block)
{
    ir_for_each_inst(inst, block) {
        if (inst->op != SpvOpPhi)
            visit(state, inst);
        for (uint32_t index = 0; inst->op == SpvOpPhi && index < inst->count; index += 2)
            visit_phi_edge(state, inst, index);
        if (inst->result && ir_map_get(state->states, inst->result) != VARIES) {
            watch_operands(state, inst);
            ir_push(state->module, &state->hopeful, inst);
        }
    }
    if (ir_map_get(state->states, ir_block_id(block)) != VARIES)
        watch_operands(state, ir_terminator(block));
}

static void tell_watchers(propagation *state, ir_id id)
{
    for (uint32_t link = ir_map_get(state->first_watcher, id); link;) {
        watcher current = state->watchers.items[link - 1];
        if (current.inst->op == SpvOpPhi)
            visit_phi_edge(state, current.inst, current.index);
        else
            visit(state, current.inst);
        link = current.next;
    }
}

static void propagate(propagation *state, ir_function *function)
{
    reach(state, ir_entry_block(function));
    while (state->reached.count || state->changed.count) {
        if (state->changed.count)
            tell_watchers(state, ir_pop(&state->changed));
        else
            enter_block(state, ir_pop(&state->reached));
    }
}

static void replace_constants(const propagation *state)
{
    ir_module *module = state->module;
    for (uint32_t index = 0; index < state->hopeful.count; index++) {
        ir_inst *inst = state->hopeful.items[index];
        const ir_inst *value = ir_find_def(module, ir_map_get(state->states, inst->result));
        if (value && ir_is_fixed_constant(value) && value->type == inst->type)
            ir_replace(module, inst, value->result);
    }
}

/* Whether it can be a constant while no other value of the function is. */
static bool may_start_constants(ir_module *module, const ir_inst *inst)
{
    bool needs_all = inst->op != SpvOpPhi && inst->op != SpvOpSelect;
    if (!ir_has_trait(inst, IR_PURE | IR_GUARDED | IR_EXTENDED) || ir_has_trait(inst, IR_CHAIN))
        return false;
    ir_for_each_id_operand(index, inst) {
        bool is_global = !ir_arg_def(module, inst, index)->block;
        if (is_global != needs_all || inst->op == SpvOpSelect)
            return is_global;
    }
    return needs_all && !ir_is_debug(module, inst);
}

static bool has_work(ir_function *function)
{
    ir_for_each_block(block, function) {
        ir_for_each_inst(inst, block) {
            if (may_start_constants(function->module, inst))
                return true;
        }
    }
    return false;
}

static void propagate_constants(pass_context *context, ir_function *function)
{
    ir_module *module = context->module;
    /* Without loops, one walk in order finds all that this would. */
    if ((!function->loop_count && pass_has_settled(&pass_simplify, function)) ||
        !has_work(function))
        return;
    ir_trial trial = ir_trial_begin(module);
    propagation state = {.module = module, .folder = ir_folder_new(module)};
    state.states = ir_map_new(module);
    state.first_watcher = ir_map_new(module);
    ir_analyze(function, IR_CFG);
    propagate(&state, function);
    replace_constants(&state);
    ir_trial_end(trial, function);
}

const pass_info pass_ccp = {
    .description = {"ccp", "Propagate constants through phis and branches", NULL},
    .run_on_function = propagate_constants,
    .needs_verified_input = true,
};
