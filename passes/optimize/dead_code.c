/* Removes whatever no effect depends on: values, cycles of them, stores to variables that are never
 * read, and whole selections and loops.
 *
 * Everything starts out dead. An effect is live; so are a live instruction's operands and the
 * construct around it; and so is every branch that steers a live construct. A dead construct's
 * header then branches straight to its merge.
 *
 * Cost: linear in the function.
 */
#include "ir/analysis.h"
#include "ir/edit.h"
#include "ir/effects.h"
#include "ir/flow.h"
#include "ir/liveness.h"
#include "passes/catalog.h"

typedef struct block_marks {
    bool is_reached; /* it matters whether it runs */
    bool branch_is_live;
} block_marks;

typedef struct pending_store {
    ir_inst *store;
    uint32_t next;
} pending_store;

typedef struct marker {
    ir_module *module;
    ir_function *function;
    ir_map *is_live;
    ir_map *first_store; /* by variable: one more than an index in `stores` */
    IR_VECTOR(pending_store) stores;
    block_marks *blocks; /* by order */
    ir_insts pending;
} marker;

static void mark_value(marker *state, ir_inst *def)
{
    if (!def->block || def->op == SpvOpLabel || def->op == SpvOpFunction ||
        ir_map_get(state->is_live, def->result))
        return;
    ir_map_set(state->is_live, def->result, 1);
    ir_push(state->module, &state->pending, def);
}

static void mark_branch(marker *state, const ir_block *block)
{
    if (state->blocks[block->order].branch_is_live || !block->reachable)
        return;
    state->blocks[block->order].branch_is_live = true;
    ir_push(state->module, &state->pending, ir_terminator(block));
}

static void mark_edges_into(marker *state, const ir_block *block, uint32_t before)
{
    for (uint32_t index = 0; index < block->pred_count; index++) {
        if (block->preds[index]->order < before)
            mark_branch(state, block->preds[index]);
    }
}

/* The branches in a range that are not those of the constructs nested in it. */
static void mark_own_branches(marker *state, uint32_t at, uint32_t end)
{
    while (at < end) {
        const ir_block *block = state->function->order[at];
        /* A construct that is never left cannot be skipped. */
        if (!block->merge || !block->merge->reachable)
            mark_branch(state, block);
        at = block->merge ? block->merge->order : at + 1;
    }
}

static void mark_construct(marker *state, const ir_block *header)
{
    mark_own_branches(state, header->order + 1, header->merge->order);
    mark_edges_into(state, header->merge, header->merge->order);
    if (ir_is_loop_header(header) && ir_loop_continue(header) != header)
        mark_edges_into(state, ir_loop_continue(header), header->merge->order);
}

static void visit(marker *state, ir_inst *inst)
{
    ir_module *module = state->module;
    ir_block *block = inst->block;
    ir_for_each_id_operand(index, inst)
        mark_value(state, ir_arg_def(module, inst, index));
    if (inst->op == SpvOpPhi)
        mark_edges_into(state, block, UINT32_MAX);
    if (inst->op == SpvOpVariable) {
        for (uint32_t link = ir_map_get(state->first_store, inst->result); link;
             link = state->stores.items[link - 1].next)
            ir_push(module, &state->pending, state->stores.items[link - 1].store);
    }
    if (state->function->not_structured || block == &state->function->head)
        return;
    if (block->merge && inst == ir_terminator(block))
        mark_construct(state, block);
    if (!state->blocks[block->order].is_reached) {
        state->blocks[block->order].is_reached = true;
        if (ir_is_loop_header(block))
            mark_branch(state, block);
        if (block->header)
            mark_branch(state, block->header);
    }
}

/* The Function variable that a plain store writes, or 0. */
static ir_id stored_variable(ir_module *module, const ir_inst *inst)
{
    if (inst->op != SpvOpStore)
        return 0;
    const ir_inst *base = ir_pointer_base(module, ir_arg(module, inst, 0));
    return base->op == SpvOpVariable && base->block && !ir_is_ordered_access(module, inst)
               ? base->result
               : 0;
}

static void mark_effects(marker *state, ir_block *block)
{
    ir_module *module = state->module;
    for (ir_inst *inst = block->label.next; inst != ir_block_end(block); inst = inst->next) {
        ir_id variable = stored_variable(module, inst);
        if (variable) {
            ir_push(module, &state->stores,
                    (pending_store){inst, ir_map_get(state->first_store, variable)});
            ir_map_set(state->first_store, variable, state->stores.count);
        } else if (ir_is_removable(module, inst) || ir_is_debug(module, inst)) {
            continue;
        } else if (inst->result) {
            mark_value(state, inst);
        } else {
            ir_push(module, &state->pending, inst);
        }
    }
    if (!block->succ_count || state->function->not_structured)
        mark_branch(state, block);
}

/* Debug info describes what is live, and keeps nothing alive. */
static bool describes_dead_value(const marker *state, const ir_inst *inst)
{
    ir_for_each_id_operand(index, inst) {
        const ir_inst *def = ir_find_def(state->module, inst->operands[index]);
        if (!def || (def->block && def->block != &def->block->function->head &&
                     !ir_is_debug(state->module, def) && !ir_map_get(state->is_live, def->result)))
            return true;
    }
    return false;
}

static bool is_dead(const marker *state, const ir_inst *inst)
{
    ir_module *module = state->module;
    if (inst->result && ir_map_get(state->is_live, inst->result))
        return false;
    if (ir_is_debug(module, inst))
        return describes_dead_value(state, inst);
    return inst->result != 0;
}

static void sweep(const marker *state)
{
    ir_module *module = state->module;
    ir_function *function = state->function;
    for (uint32_t index = 0; index < state->stores.count; index++) {
        ir_inst *store = state->stores.items[index].store;
        if (!ir_map_get(state->is_live, stored_variable(module, store)))
            ir_remove(module, store);
    }
    bool skips_constructs = false;
    ir_for_each_in_order(block, function) {
        if (!block->reachable)
            continue;
        ir_for_each_inst(inst, block) {
            if (is_dead(state, inst))
                ir_remove(module, inst);
        }
        if (block->merge && !state->blocks[block->order].branch_is_live) {
            ir_remove(module, ir_merge_inst(block));
            ir_set_branch(block, block->merge);
            skips_constructs = true;
        } else if (block->succ_count && !state->blocks[block->order].branch_is_live) {
            ir_rewrite(module, ir_terminator(block), SpvOpUnreachable, NULL, 0);
        }
    }
    if (skips_constructs)
        ir_remove_unreachable(function);
}

static void remove_dead_code(pass_context *context, ir_function *function)
{
    ir_module *module = context->module;
    /* Without constructs and variables, only an unused result can be dead. */
    if (function->block_count == 1 && !ir_next_variable(&ir_entry_block(function)->label) &&
        !module->has_debug_info && pass_has_settled(&pass_simplify, function))
        return;
    ir_analyze(function, IR_CONSTRUCTS);
    if (function->reachable_count < function->order_count) {
        ir_remove_unreachable(function);
        ir_analyze(function, IR_CONSTRUCTS);
    }
    marker state = {
        .module = module,
        .function = function,
        .is_live = ir_map_new(module),
        .first_store = ir_map_new(module),
        .blocks = ir_scratch(module, block_marks, function->order_count),
    };
    ir_for_each_in_order(block, function)
        mark_effects(&state, block);
    if (!function->not_structured)
        mark_own_branches(&state, 0, function->structured_count);
    while (state.pending.count)
        visit(&state, ir_pop(&state.pending));
    sweep(&state);
}

const pass_info pass_dead_code = {
    .description = {"eliminate-dead-code-aggressive", "Remove code that no effect depends on",
                    NULL},
    .run_on_function = remove_dead_code,
    .needs_verified_input = true,
};
