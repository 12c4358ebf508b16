/* --keep-defined: refuses edits that could add undefined behaviour.
 *
 * A hazard is a loop, an index, a divisor or another operand with a limited domain, a barrier, or
 * a read of shared memory. The input is taken to be free of undefined behaviour. It stays so while
 * everything that its remaining hazards depend on is as it was: values, the earlier stores that
 * those are loaded from, and the branches that decide whether any of these runs.
 *
 * So each such fact has a print. One walk back from the hazards records them, and a second, after
 * the edits, must find the same. The first walk also knows which instructions are to be removed. It
 * leaves out their hazards, and rescues those that another hazard needs.
 */
#include "passes/reduce/dependence.h"

#include <string.h>

typedef enum fact_kind {
    KEPT,     /* of a value: it stays, and so do its hazards */
    RUNS,     /* the same of a function */
    VALUE,    /* what an id is */
    RANGE,    /* the same, but for what a mask hides */
    HAZARD,   /* an instruction's operands that have a limited domain */
    CONTROL,  /* of a label: which branches decide whether the block runs */
    DECISION, /* of a label: where its terminator goes */
    RESULT,   /* of a function: what it returns */
    CONTENT,  /* of memory, up to a time: what is written to it */
    WRITTEN,  /* the same, but only where. Of a function or the barriers: that they happen */
    FACT_KIND_COUNT
} fact_kind;

typedef struct fact {
    fact_kind kind;
    ir_id id;
    uint32_t until;
} fact;

/* Its time counts from the start of the function, which depends on the calls that stay. */
typedef struct shared_read {
    fact wanted;
    ir_id function;
} shared_read;

typedef struct reduce_hazards {
    ir_module *module;
    reduce_context *context;
    reduce_dependence now;
    const reduce_dependence *base;       /* from before the edits */
    const struct reduce_hazards *before; /* in the second walk */
    ir_map *prints[FACT_KIND_COUNT];     /* of the facts that are needed, or their times; never 0 */
    bool *doomed;                        /* by key_of: what is to be removed */
    ir_map *output_writes;               /* by variable: a print of where it is written */
    IR_VECTOR(fact) pending;
    IR_VECTOR(shared_read) reads;
} reduce_hazards;

static _Noreturn void refuse(ir_module *module, ir_id id)
{
    ir_fail(module, WHITTLE_UNSUPPORTED, "a change to %%%u could add undefined behaviour", id);
}

/* Before any edit, an instruction without a result is known by its place in the input. */
static uint32_t key_of(const ir_module *module, const ir_inst *inst)
{
    if (inst->result || !inst->block || (inst->flags & IR_INST_OWNS_WORDS))
        return inst->result;
    return module->input_bound + (uint32_t)(inst->operands - module->first_function->begin);
}

static bool is_doomed(const reduce_hazards *walk, const ir_inst *inst)
{
    return !walk->before && walk->doomed[key_of(walk->module, inst)];
}

static void need(reduce_hazards *walk, fact_kind kind, ir_id id)
{
    if (!ir_map_get(walk->prints[kind], id))
        ir_push(walk->module, &walk->pending, (fact){kind, id, 0});
}

static void settle(reduce_hazards *walk, fact_kind kind, ir_id id, uint64_t print)
{
    uint32_t short_print = (uint32_t)(print >> 32 ^ print) | 1;
    ir_map_set(walk->prints[kind], id, short_print);
    if (walk->before && kind >= VALUE && ir_map_get(walk->before->prints[kind], id) != short_print)
        refuse(walk->module, id);
}

static uint64_t print_of(const ir_inst *inst)
{
    uint64_t print = inst->op;
    for (uint32_t index = 0; index < inst->count; index++)
        print = ir_hash_step(print, inst->operands[index]);
    return print;
}

/* A function's own memory goes by the function's time, and all else by the shader's. */
static bool is_local(const reduce_hazards *walk, ir_id memory)
{
    const ir_inst *def = ir_find_def(walk->module, memory);
    return def && def->block && def->op != SpvOpFunction;
}

/* As `reader` can find it, at the latest at that time of its function. */
static void need_memory(reduce_hazards *walk, fact_kind kind, ir_id memory, const ir_inst *reader,
                        uint32_t latest)
{
    fact wanted = {kind, memory, latest};
    if (is_local(walk, memory))
        ir_push(walk->module, &walk->pending, wanted);
    else
        ir_push(walk->module, &walk->reads,
                (shared_read){wanted, ir_function_id(reader->block->function)});
}

static uint32_t latest_of(const reduce_hazards *walk, const ir_inst *inst)
{
    return inst->result ? ir_map_get(walk->base->latest, inst->result) : UINT32_MAX;
}

static void need_operand(reduce_hazards *walk, const ir_inst *inst, uint32_t index, uint32_t latest)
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
        need_operand(walk, call, index, event->latest);
    }
}

/* Of one call, or of all if `only` is NULL. */
static void need_of_calls(reduce_hazards *walk, ir_id function, const ir_inst *only)
{
    for (const reduce_event *call = walk->base->events[function]; call; call = call->next) {
        ir_spend(walk->module, 1);
        if (!only || call->inst == only)
            need_of_call(walk, call);
    }
}

/* ---- What stays, and its hazards ---- */

/* The constant that bounds the result whatever the other operand is, or 0. */
static ir_id mask_of(ir_module *module, const ir_inst *def)
{
    bool masks = def->op == SpvOpBitwiseAnd || def->op == SpvOpBitwiseOr || def->op == SpvOpUMod;
    return masks && ir_is_fixed_constant(ir_arg_def(module, def, 1)) ? def->operands[1] : 0;
}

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

static void keep(reduce_hazards *walk, const ir_inst *inst)
{
    ir_module *module = walk->module;
    if (!walk->before)
        walk->doomed[key_of(module, inst)] = false;
    if (!inst->block || inst->block->label.op != SpvOpLabel || !inst->block->reachable)
        return;
    need_risky_operands(walk, inst);
    if (inst->op == SpvOpControlBarrier || inst->op == SpvOpUnreachable)
        need(walk, CONTROL, ir_block_id(inst->block));
    if (inst->op == SpvOpFunctionCall) {
        need(walk, RUNS, inst->operands[0]);
        need_of_calls(walk, inst->operands[0], inst);
    }
    ir_for_each_id_operand(index, inst) {
        const ir_inst *def = ir_arg_def(module, inst, index);
        if (def->block && def->type && def->op != SpvOpFunction &&
            !(is_doomed(walk, def) && reduce_has_stand_in(walk->context, def->type)))
            need(walk, KEPT, def->result);
        if (index == 0 && reduce_is_pointer(module, def))
            need_safe_access(walk, inst, def);
    }
}

/* A value counts only once something uses it, if the clean-up is going to remove the rest. */
static void keep_function(reduce_hazards *walk, ir_function *function)
{
    ir_for_each_block(block, function) {
        for (uint32_t index = 0; index < block->succ_count && block->reachable; index++) {
            if (block->succs[index]->order <= block->order)
                need(walk, DECISION, ir_block_id(block));
        }
        ir_for_each_inst(inst, block) {
            if (is_doomed(walk, inst))
                continue;
            if (!inst->result)
                keep(walk, inst);
            else if (!walk->context->drops_values || inst->op == SpvOpPhi ||
                     ir_effect_of(walk->module, inst) == IR_EFFECT_UNKNOWN)
                need(walk, KEPT, inst->result);
        }
    }
}

/* ---- Facts. Each function settles one, and lists what that needs. ---- */

static void trace_value(reduce_hazards *walk, const ir_inst *def)
{
    bool is_opaque = def->op == SpvOpVariable || def->op == SpvOpFunctionParameter ||
                     def->op == SpvOpFunctionCall;
    settle(walk, VALUE, def->result, is_opaque ? 0 : print_of(def));
    need(walk, KEPT, def->result);
    if (def->op == SpvOpFunctionParameter)
        need_of_calls(walk, ir_function_id(def->block->function), NULL);
    if (def->op == SpvOpFunctionCall)
        need(walk, RESULT, def->operands[0]);
    ir_for_each_id_operand(index, def) {
        if (!is_opaque || def->op == SpvOpVariable)
            need_operand(walk, def, index, latest_of(walk, def));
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
        need_of_calls(walk, ir_function_id(block->function), NULL);
    else
        need(walk, CONTROL, ir_block_id(ir_entry_block(block->function)));
}

static void trace_decision(reduce_hazards *walk, const ir_block *block)
{
    const ir_inst *terminator = ir_terminator(block);
    settle(walk, DECISION, ir_block_id(block), print_of(terminator));
    need(walk, CONTROL, ir_block_id(block));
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
        keep(walk, inst);
    need(walk, CONTROL, ir_block_id(inst->block));
    ir_for_each_id_operand(index, inst) {
        if (index < compared)
            need_operand(walk, inst, index, write->latest);
    }
    if (!is_call || inst->operands[0] == wanted.id)
        return;
    ir_for_each_inst(parameter, &ir_arg_function(module, inst, 0)->head) {
        if (reduce_is_pointer(module, parameter))
            ir_push(module, &walk->pending, (fact){wanted.kind, parameter->result, UINT32_MAX});
    }
}

static void trace_writes(reduce_hazards *walk, fact wanted)
{
    ir_module *module = walk->module;
    if (ir_map_get(walk->prints[wanted.kind], wanted.id) >= wanted.until)
        return;
    ir_map_set(walk->prints[wanted.kind], wanted.id, wanted.until);
    bool local = is_local(walk, wanted.id);
    for (const reduce_event *write = walk->base->events[wanted.id]; write; write = write->next) {
        ir_id function = ir_function_id(write->original.block->function);
        uint32_t start = local ? 0 : ir_map_get(walk->base->first_start, function);
        ir_spend(module, 1);
        if (reduce_add_times(start, write->earliest) > wanted.until)
            continue;
        need_write(walk, wanted, write);
        if (!local)
            ir_push(module, &walk->pending, (fact){WRITTEN, function, wanted.until});
    }
}

static void trace(reduce_hazards *walk, fact wanted)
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
        keep(walk, def);
        break;
    case RUNS:
        settle(walk, RUNS, wanted.id, 0);
        keep_function(walk, def->block->function);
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
        trace_value(walk, def);
    }
}

/* ---- The walks ---- */

/* An output is sure to be written as before only by the same stores, outside all constructs. */
static void note_output_writes(reduce_hazards *walk, ir_id variable)
{
    uint64_t print = 0;
    for (const reduce_event *write = walk->now.events[variable]; write; write = write->next) {
        const ir_block *block = write->inst->block;
        bool is_doubtful = block->header || walk->now.events[ir_function_id(block->function)] ||
                           ir_map_get(walk->now.exit_before, ir_block_id(block));
        print += ir_hash_step(walk->before && is_doubtful, write->inst->operands[0]);
    }
    ir_map_set(walk->output_writes, variable, (uint32_t)(print >> 32));
}

static reduce_hazards *new_walk(reduce_context *context, const reduce_hazards *before)
{
    ir_module *module = context->module;
    reduce_hazards *walk = ir_scratch(module, reduce_hazards, 1);
    *walk = (reduce_hazards){
        .module = module,
        .context = context,
        .now = reduce_find_dependence(module),
        .base = before ? before->base : &walk->now,
        .before = before,

        .output_writes = ir_map_new(module),
    };
    for (fact_kind kind = 0; kind < FACT_KIND_COUNT; kind++)
        walk->prints[kind] = ir_map_new(module);
    return walk;
}

static void find_last_starts(const reduce_hazards *walk, ir_map *starts)
{
    for (uint32_t at = walk->now.functions.count; at-- > 0;) {
        ir_id function = ir_function_id(walk->now.functions.items[at]);
        for (const reduce_event *call = walk->base->events[function]; call; call = call->next) {
            const ir_block *block = call->original.block;
            uint32_t start = reduce_add_times(ir_map_get(starts, ir_function_id(block->function)),
                                              call->repeats ? call->latest : call->earliest);
            if (ir_map_get(walk->prints[KEPT], call->original.result) &&
                start > ir_map_get(starts, function))
                ir_map_set(starts, function, start);
        }
    }
}

/* Lists the reads that reach further than what is traced. */
static void need_shared_reads(reduce_hazards *walk, ir_map *starts)
{
    find_last_starts(walk, starts);
    ir_spend(walk->module, walk->reads.count);
    for (uint32_t at = 0; at < walk->reads.count; at++) {
        fact wanted = walk->reads.items[at].wanted;
        wanted.until =
            reduce_add_times(wanted.until, ir_map_get(starts, walk->reads.items[at].function));
        if (wanted.until > ir_map_get(walk->prints[wanted.kind], wanted.id))
            ir_push(walk->module, &walk->pending, wanted);
    }
}

static void run_walk(reduce_hazards *walk)
{
    for (uint32_t at = 0; at < walk->now.functions.count; at++) {
        ir_id function = ir_function_id(walk->now.functions.items[at]);
        if (!walk->base->events[function])
            need(walk, RUNS, function);
    }
    ir_map *starts = ir_map_new(walk->module);
    while (walk->pending.count) {
        trace(walk, ir_pop(&walk->pending));
        if (!walk->pending.count)
            need_shared_reads(walk, starts);
    }
    ir_for_each_global(inst, walk->module) {
        if (inst->op == SpvOpVariable && inst->operands[0] == SpvStorageClassOutput)
            note_output_writes(walk, inst->result);
    }
    walk->context->hazards = walk;
}

void reduce_record_hazards(reduce_context *context, uint8_t *removals)
{
    reduce_hazards *walk = new_walk(context, NULL);
    const ir_module *module = context->module;
    size_t code_words = module->first_function
                            ? (size_t)(module->last_function->end - module->first_function->begin)
                            : 0;
    walk->doomed = ir_scratch(context->module, bool, module->input_bound + code_words + 1);
    const reduce_opportunity *found = context->found.items;
    for (uint32_t at = 0; removals && at < context->found.count; at++) {
        if (removals[at] == SEARCH_TAKEN && found[at].inst->block)
            walk->doomed[key_of(context->module, found[at].inst)] = true;
    }
    run_walk(walk);
    for (uint32_t at = 0; removals && at < context->found.count; at++) {
        if (found[at].inst->block && !is_doomed(walk, found[at].inst))
            removals[at] = SEARCH_NEEDED;
    }
}

void reduce_check_hazards(reduce_context *context)
{
    run_walk(new_walk(context, context->hazards));
}

bool reduce_is_fragile(reduce_context *context, const ir_inst *inst)
{
    const reduce_hazards *hazards = context->hazards;
    if (hazards && inst->op == SpvOpLabel)
        return ir_map_get(hazards->prints[DECISION], inst->result);
    return hazards && inst->result &&
           (ir_map_get(hazards->prints[VALUE], inst->result) ||
            ir_map_get(hazards->prints[RANGE], inst->result));
}

bool reduce_lost_write(reduce_context *context, ir_id variable)
{
    const reduce_hazards *after = context->hazards;
    return ir_map_get(after->output_writes, variable) !=
           ir_map_get(after->before->output_writes, variable);
}
