/* Closing constructs.
 *
 * A value that is used after a construct dominates the construct's merge, and so every edge that
 * leads there from inside. One phi at the merge can therefore stand for it in all later uses, and
 * no dominators are needed to place it.
 *
 * Cost: linear in the function, plus the exits that each escaping use lies past.
 */
#include "ir/close.h"

#include "ir/annotations.h"
#include "ir/build.h"
#include "ir/types.h"

#include <string.h>

ir_closure ir_closure_new(ir_function *function)
{
    ir_closure closure = {
        .function = function,
        .exit_of = ir_scratch(function->module, ir_exit *, function->order_count),
        .end_of = ir_scratch(function->module, uint32_t, function->order_count),
        .phis = ir_map_new(function->module),
    };
    memset(closure.end_of, 0xff, function->order_count * sizeof *closure.end_of);
    return closure;
}

static inline void note_escape(const ir_closure *closure, ir_escapes *escapes, ir_inst *inst,
                               uint32_t index, const ir_block *block)
{
    ir_module *module = closure->function->module;
    const ir_inst *def = ir_def(module, ir_resolve(module, inst->operands[index]));
    if (ir_exit_between(closure, def, block) && def->op != SpvOpLabel && block->reachable)
        ir_push(module, escapes, (ir_use){.inst = inst, .index = index});
}

ir_escapes ir_find_escapes(const ir_closure *closure)
{
    ir_module *module = closure->function->module;
    ir_escapes escapes = {0};
    uint32_t first_end = UINT32_MAX;
    ir_for_each_in_order(block, closure->function) {
        uint32_t end = closure->end_of[block->order];
        first_end = end < first_end ? end : first_end;
        ir_inst *inst = &block->label;
        ir_for_each_phi(phi, block) {
            for (uint32_t index = 0; index < phi->count; index += 2)
                note_escape(closure, &escapes, phi, index, ir_use_block(module, phi, index));
            inst = phi;
        }
        if (block->order < first_end)
            continue;
        for (inst = inst->next; inst != &block->label; inst = inst->next) {
            ir_for_each_id_operand(index, inst)
                note_escape(closure, &escapes, inst, index, block);
        }
    }
    return escapes;
}

/* The one value that a phi takes from inside the construct and keeps around a back edge, or 0. */
static ir_id closed_value(ir_module *module, const ir_inst *phi)
{
    ir_id value = 0;
    for (uint32_t index = 0; index < phi->count; index += 2) {
        const ir_block *pred = ir_use_block(module, phi, index);
        ir_id incoming = ir_arg(module, phi, index);
        if (!pred->reachable || incoming == phi->result)
            continue;
        if (pred->order >= phi->block->order || (value && incoming != value))
            return 0;
        value = incoming;
    }
    return value;
}

static void note_existing_phis(ir_closure *closure, ir_exit *exit)
{
    ir_module *module = closure->function->module;
    exit->reuses_phis = false;
    ir_for_each_phi(phi, exit->block) {
        ir_id value = closed_value(module, phi);
        if (value && ir_exit_between(closure, ir_def(module, value), exit->block) == exit &&
            !ir_map_get(closure->phis, value) &&
            (ir_same_decorations(module, value, phi->result) ||
             (!ir_is_decorated(module, phi->result) &&
              !ir_has_decoration(module, value, SpvDecorationNonUniform))))
            ir_map_set(closure->phis, value, phi->result);
    }
}

static ir_id add_phi(ir_closure *closure, ir_id value, const ir_exit *exit)
{
    ir_module *module = closure->function->module;
    const ir_block *merge = exit->header->merge;
    ir_id type = ir_type_of(module, value);
    ir_id phi = ir_new_id(module);
    ir_words *operands = &closure->operands;
    operands->count = 0;
    for (uint32_t index = 0; index < exit->pred_count; index++) {
        const ir_block *pred = merge->preds[index];
        ir_id incoming = pred->order < merge->order ? value : phi;
        ir_push(module, operands, pred->reachable ? incoming : ir_filler(module, type));
        ir_push(module, operands, ir_block_id(pred));
    }
    ir_id filler = exit->side_edges ? ir_filler(module, type) : 0;
    for (const ir_side_edge *edge = exit->side_edges; edge; edge = edge->next) {
        ir_push(module, operands, filler);
        ir_push(module, operands, ir_block_id(edge->from));
    }
    ir_spend(module, 16U * operands->count);
    ir_insert(module, exit->block->label.next, SpvOpPhi, type, phi, operands->items,
              operands->count);
    ir_copy_value_decorations(module, value, phi);
    ir_map_set(closure->phis, value, phi);
    return phi;
}

ir_id ir_close_value(ir_closure *closure, ir_id value, ir_exit *exit, const ir_block *block)
{
    for (; ir_is_past_exit(exit, block); exit = exit->outer) {
        ir_spend(closure->function->module, 1);
        if (exit->reuses_phis)
            note_existing_phis(closure, exit);
        ir_id phi = ir_map_get(closure->phis, value);
        value = phi ? phi : add_phi(closure, value, exit);
    }
    return value;
}

bool ir_close_loops(ir_function *function)
{
    ir_module *module = function->module;
    ir_analyze(function, IR_CONSTRUCTS);
    if (function->not_structured)
        return false;
    ir_mark mark = ir_scratch_mark(module);
    ir_closure closure = ir_closure_new(function);
    ir_exit *next_exit = ir_scratch(module, ir_exit, function->loop_count);
    for (uint32_t at = 0; at < function->structured_count; at++) {
        ir_block *block = function->order[at];
        if (block->loop)
            ir_set_exit(&closure, block, closure.exit_of[block->loop->order]);
        if (!block->merge || !ir_is_loop_header(block))
            continue;
        *next_exit = (ir_exit){.header = block,
                               .block = block->merge,
                               .pred_count = block->merge->pred_count,
                               .reuses_phis = true,
                               .outer = closure.exit_of[at]};
        ir_set_exit(&closure, block, next_exit++);
    }

    ir_escapes escapes = ir_find_escapes(&closure);
    if (escapes.count)
        ir_section_list(module, IR_GLOBALS);
    for (uint32_t at = 0; at < escapes.count; at++) {
        const ir_use *use = &escapes.items[at];
        const ir_inst *def = ir_arg_def(module, use->inst, use->index);
        const ir_block *block = ir_use_block(module, use->inst, use->index);
        if (ir_kind_of_result(module, def) == IR_VALUE_PLAIN)
            ir_set_arg(module, use->inst, use->index,
                       ir_close_value(&closure, def->result, ir_exit_between(&closure, def, block),
                                      block));
    }
    ir_scratch_release(module, mark);
    return true;
}
