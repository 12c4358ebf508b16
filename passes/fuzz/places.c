/* Positions and availability. */
#include "passes/fuzz/places.h"

#include "ir/analysis.h"
#include "ir/effects.h"
#include "ir/flow.h"
#include "ir/types.h"

enum {
    MAX_SMALL_FUNCTION = 400, /* instructions */
    MAX_ANCHOR_SEARCH = 32,
    MAX_SEARCH_IN_BLOCK = 512
};

static bool counts_as_offset(const ir_inst *inst)
{
    return !inst->result && inst->op != SpvOpLine && inst->op != SpvOpNoLine &&
           !ir_has_trait(inst, IR_MERGE);
}

/* An id of the input is the better anchor, since it does not depend on another record. */
fuzz_field fuzz_position_of(fuzzer *fuzz, const ir_inst *inst)
{
    while (!inst->result && !counts_as_offset(inst))
        inst = inst->next;
    if (inst->result)
        return (fuzz_field){inst->result, 0};
    fuzz_field nearest = {0};
    for (uint32_t steps = 0, offset = 0;; steps++, inst = inst->prev) {
        offset += counts_as_offset(inst);
        if (inst->result && inst->result < fuzz->module->input_bound)
            return (fuzz_field){inst->result, offset};
        if (!nearest.value)
            nearest = (fuzz_field){inst->result, offset};
        if (inst->op == SpvOpLabel || (nearest.value && steps >= MAX_ANCHOR_SEARCH))
            return nearest;
    }
}

ir_inst *fuzz_find_inst(fuzzer *fuzz, fuzz_field position)
{
    ir_inst *inst = ir_find_def(fuzz->module, position.value);
    if (!inst || !inst->block || !fuzz_node_of(fuzz, inst->block))
        return NULL;
    for (uint32_t left = position.offset; left; left -= counts_as_offset(inst)) {
        ir_spend(fuzz->module, 1);
        inst = inst->next;
        if (inst->op == SpvOpLabel)
            return NULL;
    }
    return inst;
}

ir_inst *fuzz_point_before(fuzzer *fuzz, ir_inst *inst)
{
    /* Debug instructions may stand among phis and variables. */
    if (!inst || inst->op == SpvOpLabel || inst->op == SpvOpPhi || inst->op == SpvOpVariable ||
        inst->op == IR_OP_UNTYPED_VARIABLE || ir_is_debug(fuzz->module, inst))
        return NULL;
    return ir_has_trait(inst, IR_TERMINATOR) ? ir_block_end(inst->block) : inst;
}

ir_inst *fuzz_find_point(fuzzer *fuzz, fuzz_field position)
{
    return fuzz_point_before(fuzz, fuzz_find_inst(fuzz, position));
}

ir_inst *fuzz_point_of_use(fuzzer *fuzz, ir_inst *inst, uint32_t index)
{
    if (inst->op != SpvOpPhi)
        return fuzz_point_before(fuzz, inst);
    ir_block *pred = ir_use_block(fuzz->module, inst, index);
    return fuzz_node_of(fuzz, pred) ? ir_block_end(pred) : NULL;
}

bool fuzz_is_available(fuzzer *fuzz, ir_id value, const ir_inst *point)
{
    const ir_inst *def = ir_find_def(fuzz->module, value);
    if (!def || !def->type || def->op == SpvOpFunction)
        return false;
    if (!def->block)
        return true;
    if (def->block->function != point->block->function)
        return false;
    if (def->op == SpvOpFunctionParameter || def->op == SpvOpVariable)
        return true;
    if (def->block != point->block) {
        const fuzz_node *node = fuzz_node_of(fuzz, def->block);
        return node && def->op != SpvOpSampledImage &&
               fuzz_dominates(node, fuzz_node_of(fuzz, point->block));
    }
    for (uint32_t steps = 0; steps < MAX_SEARCH_IN_BLOCK && point->op != SpvOpLabel; steps++) {
        point = point->prev;
        if (point == def)
            return true;
    }
    return false;
}

ir_inst *fuzz_step_back(fuzzer *fuzz, const ir_inst *inst)
{
    if (inst->op != SpvOpLabel)
        return inst->prev;
    const fuzz_node *idom = fuzz_node_of(fuzz, inst->block)->idom;
    return idom ? ir_terminator(idom->block) : NULL;
}

ir_inst *fuzz_block_top(const ir_block *block)
{
    ir_inst *first = block->label.next;
    while (first->flags & IR_INST_BEFORE_LABEL)
        first = first->next;
    return first;
}

ir_function *fuzz_find_function(fuzzer *fuzz, ir_id id)
{
    const ir_inst *def = ir_find_def(fuzz->module, id);
    return def && fuzz_facts_of(fuzz, id)->function ? def->block->function : NULL;
}

bool fuzz_is_small(ir_function *function)
{
    uint32_t count = 0;
    ir_for_each_block(block, function) {
        ir_for_each_inst(inst, block) {
            if (++count > MAX_SMALL_FUNCTION)
                return false;
        }
    }
    return true;
}

void fuzz_propose_position(fuzzer *fuzz, ir_inst *at, fuzz_field *fields)
{
    fields[0] = fuzz_position_of(fuzz, at);
}

void fuzz_propose_block(fuzzer *fuzz, ir_inst *at, fuzz_field *fields)
{
    (void)fuzz;
    fields[0].value = ir_block_id(at->block);
}
