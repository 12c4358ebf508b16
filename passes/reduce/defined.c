/* --keep-defined: refuses edits that could add undefined behaviour.
 *
 * A hazard is a loop, an index, a divisor or another operand with a limited domain, a barrier, or
 * a read of shared memory. The input is taken to be free of undefined behaviour. It stays so while
 * everything that its remaining hazards depend on is as it was: values, the earlier stores that
 * those are loaded from, and the branches that decide whether any of these runs.
 *
 * So each such fact has a print. One walk back from the hazards records them, and a second, after
 * the edits, must find the same. The first walk also knows which instructions and constructs are to
 * be removed. It leaves out their hazards, and rescues those that another hazard needs.
 */
#include "passes/reduce/walk.h"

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
        .awaited = ir_map_new(module),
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
        need_writes(walk, wanted);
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
        while (walk->pending.count)
            reduce_trace(walk, ir_pop(&walk->pending));
        if (!walk->deferred.count)
            need_shared_reads(walk, starts);
        facts emptied = walk->pending;
        walk->pending = walk->deferred;
        walk->deferred = emptied;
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
