/* Replaces an instruction with an equal one that dominates it.
 *
 * That covers functions of their operands, and loads from memory that nothing writes. Phis and
 * handles are matched only within a block. Decorations must agree, so that no NoContraction is lost
 * and no RelaxedPrecision spreads.
 *
 * In dominator order, an entry that does not dominate the current block never will again, and is
 * simply overwritten. So one table without scopes is enough.
 *
 * Cost: linear in the function.
 */
#include "ir/analysis.h"
#include "ir/annotations.h"
#include "ir/build.h"
#include "ir/effects.h"
#include "passes/catalog.h"

typedef struct numbering {
    ir_module *module;
    ir_inst **slots;
    uint32_t mask;
} numbering;

static inline uint32_t word_of(ir_module *module, const ir_inst *inst, uint32_t index)
{
    uint32_t word = inst->operands[index];
    return ir_operand_is_id(inst, index) ? ir_resolve(module, word) : word;
}

/* 1 if its two operands are to be read the other way round, so that `a + b` meets `b + a`. */
static inline uint32_t swap_of(ir_module *module, const ir_inst *inst)
{
    return ir_has_trait(inst, IR_COMMUTES) && word_of(module, inst, 0) > word_of(module, inst, 1);
}

static bool are_equal(ir_module *module, const ir_inst *first, const ir_inst *second)
{
    if (first->op != second->op || first->type != second->type || first->count != second->count)
        return false;
    uint32_t swap = swap_of(module, first) ^ swap_of(module, second);
    for (uint32_t index = 0; index < first->count; index++) {
        if (word_of(module, first, index) != word_of(module, second, index ^ swap))
            return false;
    }
    return ir_same_decorations(module, first->result, second->result);
}

static void number(const numbering *state, ir_inst *inst)
{
    ir_module *module = state->module;
    uint64_t hash = ir_hash_step(inst->op, inst->type);
    uint32_t swap = swap_of(module, inst);
    for (uint32_t index = 0; index < inst->count; index++)
        hash = ir_hash_step(hash, word_of(module, inst, index ^ swap));
    uint32_t slot = (uint32_t)(hash >> 32) & state->mask;
    for (; state->slots[slot] && !are_equal(module, state->slots[slot], inst);
         slot = (slot + 1) & state->mask)
        ir_spend(module, 1);

    const ir_inst *earlier = state->slots[slot];
    if (earlier && (earlier->block == inst->block ||
                    (inst->op != SpvOpPhi && !ir_is_block_local(module, inst) &&
                     ir_dominates(earlier->block, inst->block))))
        ir_replace(module, inst, earlier->result);
    else
        state->slots[slot] = inst;
}

static void number_values(pass_context *context, ir_function *function)
{
    ir_module *module = context->module;
    ir_analyze(function, IR_DOMINATORS);
    ir_insts candidates = {0};
    for (uint32_t at = 0; at < function->reachable_count; at++) {
        ir_for_each_inst(inst, function->dominator_order[at]) {
            if (inst->type &&
                (ir_effect_of(module, inst) <= IR_EFFECT_GUARDED || inst->op == SpvOpSampledImage))
                ir_push(module, &candidates, inst);
        }
    }
    uint32_t size = 8;
    while (size < 4 * candidates.count)
        size *= 2;
    numbering state = {module, ir_scratch(module, ir_inst *, size), size - 1};
    for (uint32_t index = 0; index < candidates.count; index++)
        number(&state, candidates.items[index]);
}

const pass_info pass_value_numbering = {
    .description = {"redundancy-elimination", "Reuse values that are already computed", NULL},
    .run_on_function = number_values,
    .needs_verified_input = true,
};
