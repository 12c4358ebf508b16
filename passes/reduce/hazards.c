/* --keep-defined: finds what stays of a module, and the facts that its hazards rest on. */
#include "passes/reduce/walk.h"

/* As `reader` can find it, at the latest at that time of its function. */
static void need_memory(reduce_hazards *walk, fact_kind kind, ir_id memory, const ir_inst *reader,
                        uint32_t latest)
{
    fact wanted = {kind, memory, latest};
    if (is_local(walk, memory))
        need_writes(walk, wanted);
    else
        ir_push(walk->module, &walk->reads,
                (shared_read){wanted, ir_function_id(reader->block->function)});
}

void reduce_need_operand(reduce_hazards *walk, const ir_inst *inst, uint32_t index, uint32_t latest)
{
    ir_module *module = walk->module;
    const ir_inst *def = ir_arg_def(module, inst, index);
    need(walk, def->op == SpvOpLabel ? DECISION : VALUE, def->result);
    if (inst->block && reduce_is_pointer(module, def) && inst->op != SpvOpStore &&
        !ir_has_trait(inst, IR_CHAIN))
        need_memory(walk, CONTENT, reduce_memory_of(module, def->result), inst, latest);
}

/* ---- Calls ---- */

/* Passes on to a call what its callee is found to need. */
static void need_of_call(reduce_hazards *walk, const reduce_event *event)
{
    const ir_inst *call = event->inst;
    if (!ir_map_get(walk->prints[KEPT], call->result) || (call->flags & IR_INST_REMOVED))
        return;
    ir_function *callee = ir_arg_function(walk->module, call, 0);
    if (callee->block_count &&
        ir_map_get(walk->prints[CONTROL], ir_block_id(ir_entry_block(callee))))
        need(walk, CONTROL, ir_block_id(call->block));
    ir_for_each_inst(parameter, &callee->head) {
        if (!parameter->result || !ir_map_get(walk->prints[VALUE], parameter->result))
            continue;
        uint32_t index = ir_map_get(walk->now.position, parameter->result);
        uint32_t old_index = ir_map_get(walk->base->position, parameter->result);
        if (ir_arg(walk->module, call, index) !=
            ir_literal(walk->module, &event->original, old_index))
            refuse(walk->module, call->result);
        reduce_need_operand(walk, call, index, event->latest);
    }
}

void reduce_need_of_calls(reduce_hazards *walk, ir_id function)
{
    for (const reduce_event *call = walk->base->events[function]; call; call = call->next) {
        ir_spend(walk->module, 1);
        need_of_call(walk, call);
    }
}

/* ---- What stays, and its hazards ---- */

static void need_risky_operands(reduce_hazards *walk, const ir_inst *inst)
{
    ir_module *module = walk->module;
    uint64_t print = 0;
    ir_for_each_id_operand(index, inst) {
        if (!reduce_is_risky_operand(module, inst, index))
            continue;
        const ir_inst *def = ir_arg_def(module, inst, index);
        print = ir_hash_step(print, def->result);
        need(walk, RANGE, def->result);
        if (def->block && !mask_of(module, def))
            need(walk, CONTROL, ir_block_id(inst->block));
    }
    if (print && inst->result)
        settle(walk, HAZARD, inst->result, print);
}

static void need_safe_access(reduce_hazards *walk, const ir_inst *inst, const ir_inst *pointer)
{
    ir_id memory = reduce_memory_of(walk->module, pointer->result);
    if (!memory) {
        need(walk, VALUE, pointer->result);
        need(walk, CONTROL, ir_block_id(inst->block));
    } else if (inst->op != SpvOpStore && !ir_has_trait(inst, IR_CHAIN) &&
               ir_storage_class(walk->module, pointer->type) == SpvStorageClassWorkgroup) {
        need_memory(walk, WRITTEN, memory, inst, latest_of(walk, inst));
        need_memory(walk, WRITTEN, walk->base->barriers, inst, latest_of(walk, inst));
    }
}

/* A use alone rescues nothing that a constant can replace. */
static void keep_used(reduce_hazards *walk, const ir_inst *def)
{
    const ir_block *header = def->block->label.op == SpvOpLabel ? def->block->header : NULL;
    bool may_go =
        is_doomed(walk, def) || (header && !ir_map_get(walk->prints[RUNS], ir_block_id(header)));
    if (may_go && reduce_has_stand_in(walk->context, def->type))
        ir_map_set(walk->awaited, def->result, 1);
    else
        need(walk, KEPT, def->result);
}

void reduce_keep(reduce_hazards *walk, const ir_inst *inst)
{
    ir_module *module = walk->module;
    if (!walk->before)
        walk->doomed[key_of(module, inst)] = false;
    if (!inst->block || inst->block->label.op != SpvOpLabel || !inst->block->reachable)
        return;
    if (inst->block->header)
        need(walk, RUNS, ir_block_id(inst->block->header));
    need_risky_operands(walk, inst);
    if (inst->op == SpvOpControlBarrier || inst->op == SpvOpUnreachable)
        need(walk, CONTROL, ir_block_id(inst->block));
    if (inst->op == SpvOpFunctionCall) {
        need(walk, RUNS, inst->operands[0]);
        if (walk->base->events[inst->result])
            need_of_call(walk, walk->base->events[inst->result]);
    }
    ir_for_each_id_operand(index, inst) {
        const ir_inst *def = ir_arg_def(module, inst, index);
        if (def->block && def->type && def->op != SpvOpFunction)
            keep_used(walk, def);
        if (index == 0 && reduce_is_pointer(module, def))
            need_safe_access(walk, inst, def);
    }
}

static void keep_edges(reduce_hazards *walk, const ir_block *block)
{
    reduce_keep(walk, ir_terminator(block));
    for (uint32_t index = 0; index < block->succ_count; index++) {
        const ir_block *succ = block->succs[index];
        if (succ->order <= block->order && !(succ->merge && is_doomed(walk, ir_merge_inst(succ))))
            need(walk, DECISION, ir_block_id(block));
    }
}

/* A value counts only once something uses it, if the clean-up is going to remove the rest. */
static void keep_block(reduce_hazards *walk, ir_block *block)
{
    ir_for_each_inst(inst, block) {
        if (ir_has_trait(inst, IR_TERMINATOR) || is_doomed(walk, inst))
            continue;
        if (!inst->result)
            reduce_keep(walk, inst);
        else if (!walk->context->drops_values || inst->op == SpvOpPhi ||
                 ir_map_get(walk->awaited, inst->result) ||
                 ir_effect_of(walk->module, inst) == IR_EFFECT_UNKNOWN)
            need(walk, KEPT, inst->result);
    }
    /* A construct that never ends cannot give way to a branch to its merge. */
    if (!block->merge)
        keep_edges(walk, block);
    else if (!is_doomed(walk, &block->label) || ir_terminator(block->merge)->op == SpvOpUnreachable)
        need(walk, RUNS, ir_block_id(block));
}

void reduce_keep_inside(reduce_hazards *walk, const ir_inst *owner)
{
    if (owner->op == SpvOpLabel) {
        if (!walk->before)
            walk->doomed[owner->result] = false;
        keep_edges(walk, owner->block);
    }
    for (ir_id label = ir_map_get(walk->now.first_inside, owner->result); label;
         label = ir_map_get(walk->now.next_beside, label))
        keep_block(walk, ir_def(walk->module, label)->block);
}
