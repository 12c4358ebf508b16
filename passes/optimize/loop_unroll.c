/* Unrolls a loop completely, if it asks for that or gets no larger by it.
 *
 * The loop must have one exit, whose test constants decide, and no `continue`. The trip count comes
 * from running the loop's constant part on the folding engine, so no pattern of counter is assumed.
 * Copies go in front of the loop, and the loop's own blocks serve as the last, leaving iteration.
 * Values that are used after the loop thus keep their ids, whether or not a phi could carry them.
 *
 * Cost: linear in the loops' size, times the iterations tried.
 */
#include "ir/analysis.h"
#include "ir/branches.h"
#include "ir/build.h"
#include "ir/clone.h"
#include "ir/effects.h"
#include "ir/flow.h"
#include "ir/fold.h"
#include "ir/types.h"
#include "passes/catalog.h"

enum {
    MOST_HINTED_TRIPS = 256,
    MOST_TRIPS = 16,
    MOST_FOLDED_OPERANDS = 8,
    MOST_ROUNDS = 4
};

/* Costs, in instructions. A software driver cuts the shader apart at every barrier. */
enum {
    BARRIER_COST = 64,
    DEFERRED_GROWTH = 48
};

typedef struct loop {
    ir_module *module;
    ir_folder *folder;
    ir_map *values; /* constants while the loop is run, new names while it is copied */
    ir_block *header, *preheader, *latch;
    ir_block *exit, *stay; /* the block with the test, and its successor in the loop */
    ir_block **blocks;
    uint32_t block_count;
    ir_words carried;
    bool defers; /* see defer_unrolling */
} loop;

static size_t cost_of(const ir_inst *inst)
{
    return inst->op == SpvOpControlBarrier ? BARRIER_COST : 1;
}

static bool is_plain_in(const ir_block *block, const ir_block *header)
{
    return block == header || (block->header == header && !block->merge);
}

static bool find_shape(loop *state, ir_block *header)
{
    const ir_block *merge = header->merge;
    const ir_block *target = ir_loop_continue(header);
    state->header = header;
    state->preheader = ir_preheader(header);
    if (!state->preheader || header->is_merge || (header->is_continue && target != header) ||
        !merge->pred_count || (merge->pred_count > 1 && merge->preds[1]->order < merge->order))
        return false;
    state->latch = header->preds[1];
    ir_block *exit = state->exit = merge->preds[0];
    if (!state->latch->reachable || !exit->reachable || exit->succ_count != 2 ||
        ir_terminator(exit)->op != SpvOpBranchConditional)
        return false;
    state->stay = exit->succs[exit->succs[0] == merge];
    state->blocks = header->function->order + header->order;
    state->block_count = merge->order - header->order;
    bool tests_in_selection =
        exit->header == header && exit->merge == state->stay && !ir_is_loop_header(exit);
    if ((!is_plain_in(exit, header) && !tests_in_selection) ||
        (exit != header && header->succ_count > 1))
        return false;
    const ir_block *last = target->preds[0];
    return target == header || (target->pred_count == 1 && is_plain_in(last, header) &&
                                (last == exit || last->succ_count == 1));
}

/* Maps the header's phis to what they take from `pred`, all at once. */
static void carry(loop *state, const ir_block *pred)
{
    state->carried.count = 0;
    ir_for_each_phi(phi, state->header)
        ir_push(state->module, &state->carried,
                ir_renamed(state->values, ir_phi_value(state->module, phi, pred)));
}

static void set_phis(const loop *state)
{
    const ir_inst *phi = &state->header->label;
    for (uint32_t index = 0; index < state->carried.count && (phi = ir_next_phi(phi)); index++)
        ir_map_set(state->values, phi->result, state->carried.items[index]);
}

/* Returns whether the instruction would fold away. */
static bool evaluate(const loop *state, const ir_inst *inst)
{
    ir_module *module = state->module;
    uint32_t operands[MOST_FOLDED_OPERANDS];
    bool is_constant = inst->type && inst->op != SpvOpPhi && inst->count <= MOST_FOLDED_OPERANDS;
    for (uint32_t index = 0; is_constant && index < inst->count; index++) {
        operands[index] = inst->operands[index];
        if (ir_operand_is_id(inst, index)) {
            operands[index] = ir_renamed(state->values, ir_arg(module, inst, index));
            is_constant = !ir_def(module, operands[index])->block;
        }
    }
    ir_id value = is_constant
                      ? ir_fold(state->folder, (SpvOp)inst->op, inst->type, operands, inst->count)
                      : 0;
    if (inst->result)
        ir_map_set(state->values, inst->result, value);
    return value != 0;
}

/* Runs one block of an iteration, and returns the cost of what its copy would keep. */
static size_t run_block(const loop *state, ir_block *block)
{
    size_t kept = 0;
    ir_for_each_inst(inst, block) {
        ir_spend(state->module, 4);
        if (inst->op != SpvOpPhi || block != state->header)
            kept += evaluate(state, inst) ? 0 : cost_of(inst);
    }
    /* The loop's own branches go, and with them the labels. */
    if (is_plain_in(block, state->header))
        return kept - 1 - (block == state->header);
    return kept + 1;
}

/* How often the back edge is taken, if that is known and unrolling keeps `most_kept` at most. */
static bool count_trips(loop *state, uint32_t most_trips, size_t most_kept, uint32_t *trips)
{
    ir_module *module = state->module;
    size_t kept = 0;
    ir_map_clear(state->values);
    carry(state, state->preheader);
    for (*trips = 0; *trips <= most_trips; ++*trips) {
        set_phis(state);
        for (uint32_t index = 0; index < state->block_count; index++) {
            ir_block *block = state->blocks[index];
            kept += run_block(state, block);
            if (kept > most_kept)
                return false;
            if (block != state->exit)
                continue;
            ir_id test = ir_renamed(state->values, ir_arg(module, ir_terminator(block), 0));
            const ir_block *target = ir_target_for(block, test);
            if (target != state->stay)
                return target != NULL;
        }
        carry(state, state->latch);
    }
    return false;
}

/* Puts one whole iteration between `last`, which branches to the header, and the header. */
static ir_block *peel(loop *state, ir_block *last)
{
    ir_module *module = state->module;
    for (uint32_t index = 0; index < state->block_count; index++)
        ir_rename_block(state->blocks[index], state->values);
    set_phis(state);
    ir_block *first = NULL;
    ir_block *latch = NULL;
    for (uint32_t index = 0; index < state->block_count; index++) {
        ir_block *block = state->blocks[index];
        ir_block *copy = ir_clone_block(block, state->header, state->values);
        if (block == state->header) {
            first = copy;
            ir_remove(module, ir_merge_inst(copy));
        }
        if (block == state->exit) {
            if (ir_merge_inst(copy))
                ir_remove(module, ir_merge_inst(copy));
            ir_rewrite(module, ir_terminator(copy), SpvOpBranch,
                       IR_OPERANDS(ir_renamed(state->values, ir_block_id(state->stay))));
        }
        latch = block == state->latch ? copy : latch;
    }
    ir_redirect(last, state->header, first);
    ir_redirect(latch, first, state->header);
    carry(state, state->latch);
    return latch;
}

static void unroll(loop *state, uint32_t trips)
{
    ir_module *module = state->module;
    ir_block *last = state->preheader;
    ir_map_clear(state->values);
    carry(state, state->preheader);
    for (uint32_t trip = 0; trip < trips; trip++)
        last = peel(state, last);
    uint32_t index = 0;
    ir_for_each_phi(phi, state->header)
        ir_replace(module, phi, state->carried.items[index++]);
    ir_remove(module, ir_merge_inst(state->header));
    ir_set_branch(state->exit, state->header->merge);
}

static bool try_to_unroll(loop *state, ir_block *header)
{
    ir_module *module = state->module;
    uint32_t control = ir_merge_inst(header)->operands[2];
    if ((control & SpvLoopControlDontUnrollMask) || !find_shape(state, header))
        return false;
    size_t words = 0;
    size_t cost = 0;
    for (uint32_t index = 0; index < state->block_count; index++) {
        words += ir_block_size(state->blocks[index]);
        cost++;
        ir_for_each_inst(inst, state->blocks[index])
            cost += cost_of(inst);
    }
    ir_spend(module, cost);
    uint32_t trips = 0;
    bool is_hinted = control & SpvLoopControlUnrollMask;
    size_t most_kept = cost;
    if (is_hinted)
        most_kept = state->defers ? cost + DEFERRED_GROWTH : SIZE_MAX;
    if (!count_trips(state, is_hinted ? MOST_HINTED_TRIPS : MOST_TRIPS, most_kept, &trips))
        return false;
    size_t growth = is_hinted ? words * trips : 0;
    if (growth > module->growth_left)
        return false;
    module->growth_left -= growth;
    unroll(state, trips);
    return true;
}

/* Inner loops go first. One that holds an unrolled loop waits for the next round. */
static bool unroll_round(loop *state, ir_function *function)
{
    uint32_t first_unrolled = UINT32_MAX;
    for (uint32_t at = function->structured_count; at-- > 0;) {
        ir_block *block = function->order[at];
        if (block->reachable && ir_is_loop_header(block) && block->merge->order < first_unrolled &&
            try_to_unroll(state, block))
            first_unrolled = at;
    }
    return first_unrolled != UINT32_MAX;
}

static bool has_nest(const ir_function *function)
{
    ir_for_each_in_order(block, function) {
        if (block->loop && ir_is_loop_header(block))
            return true;
    }
    return false;
}

static void unroll_loops(pass_context *context, ir_function *function)
{
    ir_module *module = context->module;
    if (!function->loop_count)
        return;
    ir_trial trial = ir_trial_begin(module);
    loop state = {
        .module = module, .values = ir_map_new(module), .defers = context->defers_unrolling};
    for (uint32_t round = 0; round < MOST_ROUNDS && function->loop_count; round++) {
        ir_analyze(function, IR_CONSTRUCTS);
        state.folder = ir_folder_new(module);
        if (function->not_structured || (state.defers && has_nest(function)) ||
            !unroll_round(&state, function))
            break;
        ir_remove_unreachable(function);
    }
    ir_trial_end(trial, function);
}

const pass_info pass_loop_unroll = {
    .description = {"loop-unroll", "Unroll loops that ask for it or get smaller", NULL},
    .run_on_function = unroll_loops,
    .needs_verified_input = true,
};

/* The driver sees the same hints and trip counts, and knows what copies cost it. Some drivers
 * decline, and take a third longer over what is unrolled for them. Beside a nest, even a loop that
 * shrinks stays, since its loss can make them copy the nest. */
static void defer_unrolling(pass_context *context)
{
    context->defers_unrolling = true;
}

const pass_info pass_defer_unrolling = {
    .description = {"defer-unrolling",
                    "From here on, leave all but simple, small loops for the driver to unroll",
                    NULL},
    .run_on_module = defer_unrolling,
    .opens_globals = true,
};
