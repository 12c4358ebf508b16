/* --keep-defined: each function settles one kind of fact, and lists what that needs. */
#include "passes/reduce/walk.h"

#include <string.h>

static uint64_t print_of(const ir_inst *inst)
{
    uint64_t print = inst->op;
    for (uint32_t index = 0; index < inst->count; index++)
        print = ir_hash_step(print, inst->operands[index]);
    return print;
}

/* What comes from a block that cannot run is no part of it; the clean-ups rewrite that. */
static void trace_phi(reduce_hazards *walk, const ir_inst *phi)
{
    uint64_t print = 0;
    for (uint32_t index = 0; index < phi->count; index += 2) {
        if (!ir_arg_block(walk->module, phi, index + 1)->reachable)
            continue;
        print += ir_hash_step(ir_hash_step(0, phi->operands[index]), phi->operands[index + 1]);
        reduce_need_operand(walk, phi, index, latest_of(walk, phi));
        need(walk, DECISION, phi->operands[index + 1]);
    }
    settle(walk, VALUE, phi->result, print);
    need(walk, KEPT, phi->result);
}

static void trace_value(reduce_hazards *walk, const ir_inst *def)
{
    bool is_opaque = def->op == SpvOpVariable || def->op == SpvOpFunctionParameter ||
                     def->op == SpvOpFunctionCall;
    settle(walk, VALUE, def->result, is_opaque ? 0 : print_of(def));
    need(walk, KEPT, def->result);
    if (def->op == SpvOpFunctionParameter)
        reduce_need_of_calls(walk, ir_function_id(def->block->function));
    if (def->op == SpvOpFunctionCall)
        need(walk, RESULT, ir_function_id(ir_arg_function(walk->module, def, 0)));
    ir_for_each_id_operand(index, def) {
        if (!is_opaque || def->op == SpvOpVariable)
            reduce_need_operand(walk, def, index, latest_of(walk, def));
    }
}

static void trace_range(reduce_hazards *walk, const ir_inst *def)
{
    need(walk, KEPT, def->result);
    if (mask_of(walk->module, def)) {
        settle(walk, RANGE, def->result, ir_hash_step(def->op, def->operands[1]));
    } else if (def->op == SpvOpIAdd || def->op == SpvOpIMul || def->op == SpvOpBitcast) {
        settle(walk, RANGE, def->result, print_of(def));
        ir_for_each_id_operand(index, def)
            need(walk, RANGE, def->operands[index]);
    } else {
        settle(walk, RANGE, def->result, 0);
        need(walk, VALUE, def->result);
    }
}

static void trace_control(reduce_hazards *walk, const ir_block *block)
{
    ir_id header = block->header ? ir_block_id(block->header) : 0;
    ir_id exit = ir_map_get(walk->now.exit_before, ir_block_id(block));
    settle(walk, CONTROL, ir_block_id(block),
           ir_hash_step(ir_hash_step(block->reachable, header), exit));
    if (header)
        need(walk, DECISION, header);
    if (exit)
        need(walk, DECISION, exit);
    if (block == ir_entry_block(block->function))
        reduce_need_of_calls(walk, ir_function_id(block->function));
    else
        need(walk, CONTROL, ir_block_id(ir_entry_block(block->function)));
}

/* Its construct stays, and a loop stays one. */
static void keep_header(reduce_hazards *walk, const ir_block *header)
{
    need(walk, RUNS, ir_block_id(header));
    if (!is_doomed(walk, ir_merge_inst(header)))
        return;
    reduce_keep(walk, ir_merge_inst(header));
    for (uint32_t index = 0; index < header->pred_count; index++) {
        if (header->preds[index]->order >= header->order && header->preds[index]->reachable)
            need(walk, DECISION, ir_block_id(header->preds[index]));
    }
}

static void trace_decision(reduce_hazards *walk, const ir_block *block)
{
    const ir_inst *terminator = ir_terminator(block);
    settle(walk, DECISION, ir_block_id(block), print_of(terminator));
    need(walk, CONTROL, ir_block_id(block));
    if (block->merge && block->reachable)
        keep_header(walk, block);
    if (terminator->op != SpvOpBranch && terminator->count)
        need(walk, VALUE, terminator->operands[0]);
}

static void trace_result(reduce_hazards *walk, ir_function *function)
{
    uint64_t print = 0;
    ir_for_each_block(block, function) {
        if (block->reachable && ir_terminator(block)->op == SpvOpReturnValue) {
            print += ir_hash_step(0, ir_block_id(block));
            need(walk, DECISION, ir_block_id(block));
        }
    }
    settle(walk, RESULT, ir_function_id(function), print);
}

/* A call writes what its callee does. The arguments are checked as the callee needs them. */
static void need_write(reduce_hazards *walk, fact wanted, const reduce_event *write)
{
    ir_module *module = walk->module;
    const ir_inst *inst = write->inst;
    bool is_call = inst->op == SpvOpFunctionCall;
    uint32_t compared = is_call ? 0 : wanted.kind == CONTENT ? inst->count : 1;
    if ((inst->flags & IR_INST_REMOVED) ||
        memcmp(inst->operands, write->original.operands, compared * sizeof(ir_id)) != 0)
        refuse(module, wanted.id);
    if (inst->result)
        need(walk, KEPT, inst->result);
    else if (is_doomed(walk, inst))
        reduce_keep(walk, inst);
    need(walk, CONTROL, ir_block_id(inst->block));
    ir_for_each_id_operand(index, inst) {
        if (index < compared)
            reduce_need_operand(walk, inst, index, write->latest);
    }
    if (!is_call || inst->operands[0] == wanted.id)
        return;
    ir_for_each_inst(parameter, &ir_arg_function(module, inst, 0)->head) {
        if (reduce_is_pointer(module, parameter))
            need_writes(walk, (fact){wanted.kind, parameter->result, UINT32_MAX});
    }
}

static void trace_writes(reduce_hazards *walk, fact wanted)
{
    ir_module *module = walk->module;
    if (ir_map_get(walk->prints[wanted.kind], wanted.id) > wanted.until)
        return;
    bool local = is_local(walk, wanted.id);
    for (const reduce_event *write = walk->base->events[wanted.id]; write; write = write->next) {
        ir_id function = ir_function_id(write->original.block->function);
        uint32_t start = local ? 0 : ir_map_get(walk->base->first_start, function);
        ir_spend(module, 1);
        if (reduce_add_times(start, write->earliest) > wanted.until)
            continue;
        need_write(walk, wanted, write);
        if (!local)
            need_writes(walk, (fact){WRITTEN, function, wanted.until});
    }
}

void reduce_trace(reduce_hazards *walk, fact wanted)
{
    if (wanted.kind == CONTENT || wanted.kind == WRITTEN) {
        trace_writes(walk, wanted);
        return;
    }
    if (ir_map_get(walk->prints[wanted.kind], wanted.id))
        return;
    const ir_inst *def = ir_def(walk->module, wanted.id);
    switch (wanted.kind) {
    case KEPT:
        settle(walk, KEPT, wanted.id, 0);
        reduce_keep(walk, def);
        break;
    case RUNS:
        settle(walk, RUNS, wanted.id, 0);
        reduce_keep_inside(walk, def);
        break;
    case RANGE:
        trace_range(walk, def);
        break;
    case CONTROL:
        trace_control(walk, def->block);
        break;
    case DECISION:
        trace_decision(walk, def->block);
        break;
    case RESULT:
        trace_result(walk, def->block->function);
        break;
    default:
        (def->op == SpvOpPhi ? trace_phi : trace_value)(walk, def);
    }
}
