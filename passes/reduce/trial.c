/* Makes candidates. Cost: linear in the module, for each. */
#include "passes/reduce/trial.h"

#include "ir/inspect.h"

#include <string.h>

enum {
    MOST_TIDYING_ROUNDS = 32
};

/* In the order of reduce_tidying's bits, in which each tends to make work for those after it. */
static const reduce_finder *const tidying_finders[REDUCE_TIDYING_COUNT] = {
    &reduce_debug_info,        &reduce_unreachable_blocks, &reduce_dead_values,
    &reduce_hollow_constructs, &reduce_block_pairs,        &reduce_hollow_calls,
    &reduce_unused_functions,  &reduce_unused_interface,   &reduce_unused_globals,
};

static reduce_context open_context(ir_module *module, const reduce_trial *trial)
{
    ir_open_all(module);
    return (reduce_context){
        .module = module,
        .options = trial->options,
        .drops_unreachable = trial->tidying & REDUCE_TIDY_UNREACHABLE,
        .drops_values = trial->tidying & REDUCE_TIDY_VALUES,
    };
}

static void find(reduce_context *context, const reduce_finder *finder)
{
    context->found = context->deferred = (reduce_opportunities){0};
    context->marks = ir_map_new(context->module);
    context->reflowed = ir_map_new(context->module);
    finder->find(context);
}

static bool minds_hazards(const reduce_context *context, const reduce_finder *finder)
{
    return context->options->keep_defined && !finder->keeps_meaning;
}

/* Which removals are safe depends on which are made together, so that is settled later. */
static bool only_removes(const reduce_finder *finder)
{
    return finder->apply == reduce_remove || finder == &reduce_slices || finder == &reduce_loops;
}

static void find_safe(reduce_context *context, const reduce_finder *finder)
{
    if (minds_hazards(context, finder) && !only_removes(finder))
        reduce_record_hazards(context, NULL);
    find(context, finder);
}

static const uint8_t *safe_states(reduce_context *context, const reduce_finder *finder,
                                  const uint8_t *states)
{
    if (!minds_hazards(context, finder) || !only_removes(finder))
        return states;
    uint8_t *safe = ir_scratch(context->module, uint8_t, context->found.count);
    reduce_record_hazards(context, memcpy(safe, states, context->found.count));
    return safe;
}

static bool is_gone(const reduce_opportunity *opportunity)
{
    const ir_inst *inst = opportunity->inst;
    return inst && ((inst->flags & IR_INST_REMOVED) || (inst->block && inst->block->removed));
}

/* With NULL `states`, all of them. */
static void apply(reduce_context *context, const reduce_finder *finder, const uint8_t *states)
{
    uint32_t version = context->module->version;
    for (uint32_t index = 0; index < context->found.count; index++) {
        const reduce_opportunity *opportunity = &context->found.items[index];
        if ((!states || states[index] == SEARCH_TAKEN) && !is_gone(opportunity))
            finder->apply(context, opportunity->inst, opportunity->detail);
    }
    if (finder->finish && context->found.count)
        finder->finish(context);
    if (context->module->version != version) {
        reduce_mend_flow(context);
        ir_settle(context->module);
    }
}

/* These finders keep the module's meaning, so they get no hazards to mind. */
static void tidy(reduce_context context, unsigned tidying)
{
    ir_module *module = context.module;
    context.hazards = NULL;
    for (uint32_t round = 0; round < MOST_TIDYING_ROUNDS; round++) {
        uint32_t version = module->version;
        for (uint32_t index = 0; index < REDUCE_TIDYING_COUNT; index++) {
            if (!(tidying >> index & 1))
                continue;
            ir_mark mark = ir_scratch_mark(module);
            find(&context, tidying_finders[index]);
            apply(&context, tidying_finders[index], NULL);
            ir_scratch_release(module, mark);
        }
        if (module->version == version)
            return;
        tidying &= ~(unsigned)(REDUCE_TIDY_DEBUG | REDUCE_TIDY_UNREACHABLE);
    }
}

uint64_t reduce_cost(ir_module *module)
{
    ir_open_all(module);
    uint32_t variable_operands = 0;
    ir_for_each_function(function, module) {
        ir_for_each_block(block, function) {
            ir_for_each_inst(inst, block) {
                ir_for_each_id_operand(index, inst)
                    variable_operands += ir_arg_def(module, inst, index)->block != NULL;
            }
        }
    }
    return (uint64_t)module->word_count << 32 | variable_operands;
}

/* ---- A hash in which each id counts as the place of its first mention ---- */

typedef struct digest {
    ir_map *places;
    uint32_t id_count;
    uint64_t hash;
} digest;

static void digest_word(digest *sum, uint32_t word, bool is_id)
{
    if (is_id && word && !ir_map_get(sum->places, word))
        ir_map_set(sum->places, word, ++sum->id_count);
    sum->hash = ir_hash_step(sum->hash, is_id ? ir_map_get(sum->places, word) : word);
}

static void digest_inst(digest *sum, const ir_inst *inst)
{
    digest_word(sum, (uint32_t)inst->count << 16 | inst->op, false);
    digest_word(sum, inst->type, true);
    digest_word(sum, inst->result, true);
    for (uint32_t index = 0; index < inst->count; index++)
        digest_word(sum, inst->operands[index], ir_operand_is_id(inst, index));
}

static uint64_t digest_module(ir_module *module)
{
    digest sum = {.places = ir_map_new(module)};
    for (ir_section_kind kind = IR_PREAMBLE; kind < IR_SECTION_COUNT; kind++) {
        ir_for_each_in_list(inst, ir_section_list(module, kind))
            digest_inst(&sum, inst);
    }
    ir_for_each_function(function, module) {
        for (ir_block *block = &function->head; block; block = block->next) {
            digest_inst(&sum, &block->label);
            ir_for_each_inst(inst, block)
                digest_inst(&sum, inst);
        }
    }
    return sum.hash | 1;
}

/* ---- Listing ---- */

typedef struct listing {
    const reduce_trial *trial;
    uint64_t *keys;
    size_t count;
} listing;

/* Finders that share their edit share their keys. An instruction without a result is known by its
 * first operand; a few such keys are equal, which delays those opportunities and loses none. */
static uint64_t key_of(const reduce_finder *finder, const reduce_opportunity *opportunity)
{
    uint64_t key = ir_hash_step((uintptr_t)finder->apply, opportunity->detail);
    const ir_inst *inst = opportunity->inst;
    if (inst) {
        key = ir_hash_step(ir_hash_step(key, inst->op), inst->result);
        if (!inst->result && inst->count)
            key = ir_hash_step(
                key, inst->operands[ir_has_trait(inst, IR_TERMINATOR) ? inst->count - 1 : 0]);
    }
    return key | 1;
}

static void list(ir_module *module, void *job)
{
    listing *result = job;
    reduce_context context = open_context(module, result->trial);
    find_safe(&context, result->trial->finder);
    if (!context.found.count)
        return;
    result->keys = ir_allocate(module, context.found.count * sizeof *result->keys);
    result->count = context.found.count;
    for (uint32_t index = 0; index < context.found.count; index++)
        result->keys[index] = key_of(result->trial->finder, &context.found.items[index]);
}

uint64_t *reduce_list(const reduce_trial *trial, size_t *count)
{
    listing result = {.trial = trial};
    char message[WHITTLE_MESSAGE_SIZE];
    ir_with_module(trial->words, trial->word_count, NULL, list, &result, message);
    *count = result.count;
    return result.keys;
}

/* ---- Making ---- */

typedef struct making {
    const reduce_trial *trial;
    uint8_t *states;
    search_candidate *candidate;
    uint64_t cost;
} making;

static void make(ir_module *module, void *job)
{
    making *result = job;
    const reduce_trial *trial = result->trial;
    reduce_context context = open_context(module, trial);
    if (trial->finder) {
        find_safe(&context, trial->finder);
        apply(&context, trial->finder, safe_states(&context, trial->finder, result->states));
    }
    bool guards = context.hazards && module->version;
    if (guards)
        reduce_check_hazards(&context);
    tidy(context, trial->tidying);
    if (guards)
        reduce_initialize_variables(&context);
    if (!module->version)
        return;
    if (trial->options->keep_defined)
        reduce_define_new_undefs(&context);
    if (trial->verifies)
        ir_verify(module, WHITTLE_INTERNAL);
    for (uint32_t index = 0; index < context.found.count; index++) {
        if (result->states[index] == SEARCH_OPEN && is_gone(&context.found.items[index]))
            result->states[index] = SEARCH_MOOT;
    }
    result->cost = reduce_cost(module);
    result->candidate->key = digest_module(module);
    result->candidate->size = module->word_count * sizeof(uint32_t);
    result->candidate->bytes = ir_emit_copy(module);
}

search_offer reduce_make(const reduce_trial *trial, uint8_t *states, search_candidate *candidate,
                         uint64_t *cost, char message[WHITTLE_MESSAGE_SIZE])
{
    making result = {.trial = trial, .candidate = candidate};
    result.states = states;
    whittle_status status =
        ir_with_module(trial->words, trial->word_count, NULL, make, &result, message);
    *cost = result.cost;
    if (status == WHITTLE_UNCHANGED)
        return SEARCH_SAME;
    return status == WHITTLE_CHANGED ? SEARCH_OFFERED : SEARCH_REFUSED;
}
