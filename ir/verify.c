/* The verifier. It checks the rules of SPIR-V that passes rely on, and, once the module has been
 * edited, the IR's own bookkeeping. */
#include "ir/inspect.h"

#include "ir/analysis.h"
#include "ir/build.h"
#include "ir/decode.h"
#include "ir/types.h"

typedef struct verifier {
    ir_module *module;
    whittle_status status;
    ir_map *seen;  /* local ids that are defined so far, in the order of the binary */
    ir_map *preds; /* predecessors that the phi at hand has yet to name */
    uint32_t *uses;
    size_t words;
} verifier;

static _Noreturn void reject(const verifier *state, const ir_inst *inst, const char *problem)
{
    char text[100];
    ir_format(inst, text, sizeof text);
    ir_fail(state->module, state->status, "%s: %s", problem, text);
}

static inline void check(const verifier *state, bool holds, const ir_inst *inst,
                         const char *problem)
{
    if (!holds)
        reject(state, inst, problem);
}

/* ---- Bookkeeping ---- */

static void tally(verifier *state, const ir_inst *inst, const ir_block *block)
{
    const ir_module *module = state->module;
    check(state,
          inst->next->prev == inst && inst->block == block && !(inst->flags & IR_INST_REMOVED),
          inst, "broken links");
    check(state, !inst->result || ir_find_def(module, inst->result) == inst, inst,
          "not its id's definition");
    state->words += ir_inst_words(inst);
    state->uses[inst->type] += inst->type != 0;
    ir_for_each_id_operand(index, inst) {
        check(state, ir_find_def(module, inst->operands[index]), inst, "an operand is not defined");
        state->uses[inst->operands[index]] += index >= ir_first_counted_operand(inst->op);
    }
}

static void tally_function(verifier *state, ir_function *function)
{
    uint32_t blocks = function->block_count;
    uint32_t returns = function->return_count;
    uint32_t loops = function->loop_count;
    uint32_t calls = function->call_count;
    for (ir_block *block = &function->head; block; block = block->next) {
        tally(state, &block->label, block);
        blocks -= block->label.op == SpvOpLabel;
        check(state,
              block->label.op != SpvOpLabel || ir_has_trait(block->label.prev, IR_TERMINATOR),
              &block->label, "no terminator");
        ir_for_each_inst(inst, block) {
            tally(state, inst, block);
            returns -= ir_is_return(inst);
            loops -= inst->op == SpvOpLoopMerge;
            calls -= inst->op == SpvOpFunctionCall;
        }
    }
    check(state, !blocks && !returns && !loops && !calls, &function->head.label, "a wrong summary");
}

static void check_bookkeeping(verifier *state)
{
    ir_module *module = state->module;
    state->uses = ir_scratch(module, uint32_t, module->bound);
    state->words = IR_HEADER_WORDS;
    for (ir_section_kind kind = IR_PREAMBLE; kind < IR_SECTION_COUNT; kind++) {
        ir_for_each_in_list(inst, ir_section_list(module, kind))
            tally(state, inst, NULL);
    }
    ir_for_each_function(function, module)
        tally_function(state, function);
    for (ir_id id = 0; id < module->bound; id++) {
        if (state->uses[id] != ir_use_count(module, id) ||
            (state->uses[id] && !module->ids[id].def))
            ir_fail(module, state->status, "%%%u has %u uses, but %u are counted or it is gone", id,
                    state->uses[id], ir_use_count(module, id));
    }
    if (state->words != module->word_count)
        ir_fail(module, state->status, "the module's size is miscounted");
}

static uint64_t digest_analyses(const ir_function *function, unsigned analyses)
{
    uint64_t hash = function->order_count;
    for (uint32_t at = 0; at < function->structured_count; at++) {
        const ir_block *block = function->order[at];
        hash = ir_hash_step(hash, ir_block_id(block));
        hash = ir_hash_step(hash, block->pred_count * 2 + block->reachable);
        for (uint32_t index = 0; index < block->succ_count; index++)
            hash = ir_hash_step(hash, ir_block_id(block->succs[index]));
        if (analyses & IR_CONSTRUCTS)
            hash = ir_hash_step(hash, block->header ? ir_block_id(block->header) : 0);
        if (analyses & IR_DOMINATORS)
            hash = ir_hash_step(hash, block->idom ? ir_block_id(block->idom) : 0);
    }
    return hash;
}

static void refresh_analyses(const verifier *state, ir_function *function)
{
    unsigned kept = function->version ? function->analyses : 0;
    uint64_t before = kept ? digest_analyses(function, kept) : 0;
    if (kept)
        function->analyses = 0;
    ir_analyze(function, IR_CONSTRUCTS | IR_DOMINATORS);
    check(state, !kept || before == digest_analyses(function, kept), &function->head.label,
          "an outdated analysis was kept");
}

/* ---- SPIR-V's rules ---- */

static void check_phi(const verifier *state, const ir_inst *phi)
{
    const ir_block *block = phi->block;
    check(state, phi->count == 2 * block->pred_count, phi, "not one value for each predecessor");
    ir_map_clear(state->preds);
    for (uint32_t index = 0; index < block->pred_count; index++)
        ir_map_set(state->preds, ir_block_id(block->preds[index]), 1);
    for (uint32_t index = 0; index < phi->count; index += 2) {
        ir_id parent = phi->operands[index + 1];
        check(state, ir_map_get(state->preds, parent), phi, "not one value for each predecessor");
        ir_map_set(state->preds, parent, 0);
        check(state, ir_type_of(state->module, phi->operands[index]) == phi->type, phi,
              "a value of another type");
    }
}

static void check_operand(const verifier *state, const ir_inst *inst, uint32_t index)
{
    ir_module *module = state->module;
    const ir_inst *def = ir_def(module, inst->operands[index]);
    if (!def->block || def->op == SpvOpFunction || def->block == &def->block->function->tail)
        return;
    check(state, inst->block && def->block->function == inst->block->function, inst,
          "an operand belongs to another function");
    if (def->op == SpvOpLabel) {
        bool takes_label = inst->op == SpvOpPhi ? index % 2
                                                : ir_has_trait(inst, IR_MERGE) ||
                                                      (ir_has_trait(inst, IR_TERMINATOR) &&
                                                       index >= ir_first_target(inst));
        check(state, takes_label, inst, "a label is used as a value");
        return;
    }
    const ir_block *block = ir_use_block(module, inst, index);
    check(state, inst->op == SpvOpPhi || ir_map_get(state->seen, def->result), inst,
          "an operand is defined later");
    check(state, !block->reachable || ir_dominates(def->block, block), inst,
          "an operand's definition does not dominate it");
}

static void check_call(const verifier *state, const ir_inst *call)
{
    ir_module *module = state->module;
    ir_function *callee = ir_arg_function(module, call, 0);
    uint32_t index = 1;
    ir_for_each_inst(parameter, &callee->head)
        index += parameter->op == SpvOpFunctionParameter;
    ir_spend(module, index);
    check(state, index == call->count && call->type == ir_return_type(callee), call,
          "it does not fit its callee");
}

static void check_block(const verifier *state, ir_block *block)
{
    ir_module *module = state->module;
    bool phis_may_follow = true;
    ir_for_each_inst(inst, block) {
        if (inst->op == SpvOpPhi) {
            check(state, phis_may_follow, inst, "a phi follows other instructions");
            check_phi(state, inst);
        } else if (!ir_has_trait(inst, IR_LINE)) {
            phis_may_follow = false;
        }
        if (ir_has_trait(inst, IR_TERMINATOR | IR_MERGE))
            check(state, inst == ir_terminator(block) || inst == ir_merge_inst(block), inst,
                  "not at the end of its block");
        else if (inst->op == SpvOpFunctionCall)
            check_call(state, inst);
        else if (inst->op == SpvOpVariable)
            check(state, block == ir_entry_block(block->function), inst, "not in the first block");
        ir_for_each_id_operand(index, inst)
            check_operand(state, inst, index);
        if (inst->type)
            check(state, ir_has_trait(ir_def(module, inst->type), IR_TYPE), inst, "no type");
        ir_map_set(state->seen, inst->result, 1);
    }
    const ir_inst *end = ir_terminator(block);
    if (ir_is_return(end) && block->label.op == SpvOpLabel) {
        ir_id type = ir_return_type(block->function);
        check(state,
              end->count ? ir_type_of(module, end->operands[0]) == type
                         : ir_op_of(module, type) == SpvOpTypeVoid,
              end, "it does not fit its function");
    }
}

static void check_function(const verifier *state, ir_function *function)
{
    refresh_analyses(state, function);
    if (state->module->is_shader && function->block_count && function->not_structured)
        reject(state, &function->head.label, function->not_structured);
    for (ir_block *block = &function->head; block; block = block->next) {
        check(state, !block->idom || ir_map_get(state->seen, ir_block_id(block->idom)),
              &block->label, "it comes before its dominator");
        ir_map_set(state->seen, ir_block_id(block), 1);
        check_block(state, block);
    }
}

/* Passes walk types and constants without a guard against cycles. */
static void check_global(const verifier *state, const ir_inst *inst)
{
    ir_module *module = state->module;
    bool is_ordered = ir_has_trait(inst, IR_TYPE | IR_CONSTANT) || inst->op == SpvOpVariable;
    if (inst->type)
        check(state,
              ir_has_trait(ir_def(module, inst->type), IR_TYPE) &&
                  ir_map_get(state->seen, inst->type),
              inst, "its type is not declared before it");
    if (inst->op == SpvOpTypeForwardPointer) {
        uint32_t op = ir_op_of(module, inst->operands[0]);
        check(state, op == SpvOpTypePointer || op == IR_OP_TYPE_UNTYPED_POINTER, inst,
              "no pointer type");
        ir_map_set(state->seen, inst->operands[0], 1);
    }
    ir_for_each_id_operand(index, inst) {
        const ir_inst *def = ir_def(module, inst->operands[index]);
        check_operand(state, inst, index);
        check(state,
              !is_ordered || def->op == SpvOpFunction || ir_map_get(state->seen, def->result), inst,
              "an operand is defined later");
    }
    ir_map_set(state->seen, inst->result, 1);
}

void ir_verify(ir_module *module, whittle_status status)
{
    ir_open_all(module);
    ir_settle(module);
    ir_mark mark = ir_scratch_mark(module);
    uint64_t work_left = module->work_left;
    verifier state = {
        .module = module,
        .status = status,
        .seen = ir_map_new(module),
        .preds = ir_map_new(module),
    };
    if (module->version)
        check_bookkeeping(&state);
    ir_for_each_in_list(inst, ir_section_list(module, IR_PREAMBLE))
        check_global(&state, inst);
    ir_for_each_in_list(inst, ir_section_list(module, IR_DEBUG))
        ir_map_set(state.seen, inst->result, 1);
    ir_for_each_global(inst, module)
        check_global(&state, inst);
    ir_for_each_function(function, module)
        check_function(&state, function);
    ir_scratch_release(module, mark);
    module->work_left = work_left; /* so that verifying never decides the output */
}
