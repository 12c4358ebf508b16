/* Edits of the control flow. */
#include "ir/flow.h"

#include "ir/analysis.h"
#include "ir/edit.h"
#include "ir/effects.h"
#include "ir/types.h"

#include <string.h>

ir_inst *ir_block_start(ir_block *block)
{
    ir_module *module = block->function->module;
    ir_inst *last = &block->label;
    ir_for_each_inst(inst, block) {
        if (inst->op == SpvOpPhi || inst->op == SpvOpVariable || inst->op == IR_OP_UNTYPED_VARIABLE)
            last = inst;
        else if (!ir_is_debug(module, inst))
            break;
    }
    return last->next;
}

ir_inst *ir_block_end(ir_block *block)
{
    ir_inst *merge = ir_merge_inst(block);
    return merge ? merge : ir_terminator(block);
}

/* The index of the value that comes from `pred`, else the operand count. */
static uint32_t find_pair(ir_module *module, const ir_inst *phi, const ir_block *pred)
{
    uint32_t index = 0;
    while (index < phi->count && ir_arg(module, phi, index + 1) != ir_block_id(pred))
        index += 2;
    ir_spend(module, index / 8);
    return index;
}

ir_id ir_phi_value(ir_module *module, const ir_inst *phi, const ir_block *pred)
{
    uint32_t index = find_pair(module, phi, pred);
    return index < phi->count ? ir_arg(module, phi, index) : 0;
}

void ir_phi_add(ir_module *module, ir_inst *phi, ir_id value, const ir_block *pred)
{
    ir_mark mark = ir_scratch_mark(module);
    uint32_t count = phi->count;
    uint32_t *operands = ir_scratch(module, uint32_t, count + 2);
    ir_spend(module, count);
    memcpy(operands, phi->operands, count * sizeof *operands);
    operands[count] = value;
    operands[count + 1] = ir_block_id(pred);
    ir_rewrite(module, phi, SpvOpPhi, operands, count + 2);
    ir_scratch_release(module, mark);
}

void ir_phis_remove_pred(ir_block *block, const ir_block *pred)
{
    ir_module *module = block->function->module;
    ir_for_each_phi(phi, block) {
        uint32_t index = find_pair(module, phi, pred);
        if (index < phi->count)
            ir_remove_operands(module, phi, index, 2);
    }
}

void ir_phis_rename_pred(ir_block *block, const ir_block *pred, const ir_block *new_pred)
{
    ir_module *module = block->function->module;
    ir_for_each_phi(phi, block) {
        uint32_t index = find_pair(module, phi, pred);
        if (index < phi->count)
            ir_set_arg(module, phi, index + 1, ir_block_id(new_pred));
    }
}

void ir_successors_rename_pred(ir_block *block, const ir_block *old_pred)
{
    ir_module *module = block->function->module;
    const ir_inst *terminator = ir_terminator(block);
    ir_for_each_id_operand(index, terminator) {
        if (index >= ir_first_target(terminator))
            ir_phis_rename_pred(ir_arg_block(module, terminator, index), old_pred, block);
    }
}

void ir_redirect(ir_block *block, const ir_block *from, const ir_block *to)
{
    ir_module *module = block->function->module;
    ir_inst *terminator = ir_terminator(block);
    ir_spend(module, terminator->count);
    ir_for_each_id_operand(index, terminator) {
        if (ir_arg(module, terminator, index) == ir_block_id(from))
            ir_set_arg(module, terminator, index, ir_block_id(to));
    }
}

void ir_set_branch(ir_block *block, const ir_block *target)
{
    ir_module *module = block->function->module;
    ir_inst *merge = ir_merge_inst(block);
    if (merge && merge->op == SpvOpSelectionMerge)
        ir_remove(module, merge);
    ir_rewrite(module, ir_terminator(block), SpvOpBranch, IR_OPERANDS(ir_block_id(target)));
}

static bool starts_line(ir_module *module, const ir_inst *inst)
{
    return inst->op == SpvOpLine || ir_is_debug_op(module, inst, IR_DEBUG_LINE);
}

static bool changes_line(ir_module *module, const ir_inst *inst)
{
    return starts_line(module, inst) || inst->op == SpvOpNoLine ||
           ir_is_debug_op(module, inst, IR_DEBUG_NO_LINE);
}

static bool changes_scope(ir_module *module, const ir_inst *inst)
{
    return ir_is_debug_op(module, inst, IR_DEBUG_SCOPE) ||
           ir_is_debug_op(module, inst, IR_DEBUG_NO_SCOPE);
}

void ir_markers_step(ir_module *module, ir_markers *markers, const ir_inst *inst)
{
    if (changes_line(module, inst)) {
        markers->line = starts_line(module, inst) ? inst : NULL;
        markers->line_is_later = true;
    } else if (changes_scope(module, inst)) {
        markers->scope = ir_is_debug_op(module, inst, IR_DEBUG_SCOPE) ? inst : NULL;
        markers->line_is_later = false;
    }
}

ir_markers ir_markers_at(const ir_inst *inst)
{
    ir_module *module = inst->block->function->module;
    const ir_inst *from = inst;
    bool needs_line = module->has_lines;
    bool needs_scope = module->has_debug_info;
    while ((needs_line || needs_scope) && from->prev != &inst->block->label) {
        ir_spend(module, 1);
        from = from->prev;
        needs_line &= !changes_line(module, from);
        needs_scope &= !changes_scope(module, from);
    }
    ir_markers markers = {0};
    for (; from != inst; from = from->next)
        ir_markers_step(module, &markers, from);
    return markers;
}

static void restate(ir_module *module, ir_markers markers, ir_inst *before)
{
    const ir_inst *later = markers.line_is_later ? markers.line : markers.scope;
    const ir_inst *earlier = markers.line_is_later ? markers.scope : markers.line;
    if (later)
        before = ir_insert_clone(module, before, later, 0, NULL);
    if (earlier)
        ir_insert_clone(module, before, earlier, 0, NULL);
}

// NOLINTNEXTLINE(misc-no-recursion): a sampled image is made of handles, which are loaded
static void localize_handles(ir_module *module, ir_inst *inst, uint32_t depth)
{
    ir_for_each_id_operand(index, inst) {
        const ir_inst *def = ir_find_def(module, ir_arg(module, inst, index));
        if (!def || def->block == inst->block || !ir_is_block_local(module, def))
            continue;
        ir_inst *clone = ir_insert_clone(module, inst, def, 0, NULL);
        ir_set_arg(module, inst, index, clone->result);
        if (depth < 3)
            localize_handles(module, clone, depth + 1);
    }
}

void ir_localize_handles(ir_module *module, ir_inst *inst)
{
    if (inst->op != SpvOpPhi)
        localize_handles(module, inst, 0);
}

ir_block *ir_block_split(ir_inst *first, ir_id id)
{
    return ir_block_split_under(first, id, ir_markers_at(first));
}

ir_block *ir_block_split_under(ir_inst *first, ir_id id, ir_markers markers)
{
    ir_block *block = first->block;
    ir_module *module = block->function->module;
    ir_block *rest = ir_block_insert(block->next, id);
    for (ir_inst *inst = first, *next = NULL; inst != &block->label; inst = next) {
        next = inst->next;
        ir_spend(module, 1);
        ir_move(module, inst, &rest->label);
        ir_localize_handles(module, inst);
    }
    restate(module, markers, rest->label.next);
    ir_successors_rename_pred(rest, block);
    return rest;
}

void ir_sort_blocks(ir_function *function)
{
    ir_analyze(function, IR_CFG);
    const ir_block *previous = &function->head;
    ir_for_each_in_order(block, function) {
        ir_block_move(block, previous->next);
        previous = block;
    }
}
