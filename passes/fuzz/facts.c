/* What the fuzzer knows about ids, functions and the module. */
#include "passes/fuzz/fuzzer.h"

#include "ir/analysis.h"
#include "ir/annotations.h"
#include "ir/effects.h"
#include "ir/inspect.h"
#include "ir/types.h"
#include "passes/fuzz/graph.h"
#include "passes/fuzz/values.h"

#include <string.h>

enum {
    MAX_COMPONENTS = 4
};

fuzz_facts *fuzz_facts_of(fuzzer *fuzz, ir_id id)
{
    if (id >= fuzz->fact_capacity) {
        ir_module *module = fuzz->module;
        IR_REQUIRE(module, id < module->bound, "%%%u is past the id bound", id);
        uint32_t capacity = module->bound + module->bound / 2;
        fuzz_facts *facts = ir_new(module, fuzz_facts, capacity);
        memset(facts, 0, capacity * sizeof *facts);
        if (fuzz->facts)
            memcpy(facts, fuzz->facts, fuzz->fact_capacity * sizeof *facts);
        fuzz->facts = facts;
        fuzz->fact_capacity = capacity;
    }
    return &fuzz->facts[id];
}

ir_id fuzz_original(fuzzer *fuzz, ir_id value)
{
    ir_id original = fuzz_facts_of(fuzz, value)->original;
    return original ? original : value;
}

/* A synonym is always new, so two sets never have to be joined. */
void fuzz_add_synonym(fuzzer *fuzz, ir_id synonym, ir_id value)
{
    ir_id original = fuzz_original(fuzz, value);
    ir_id next = fuzz_facts_of(fuzz, original)->next_synonym;
    fuzz_facts_of(fuzz, synonym)->original = original;
    fuzz_facts_of(fuzz, synonym)->next_synonym = next;
    fuzz_facts_of(fuzz, original)->next_synonym = synonym;
}

ir_id fuzz_fresh(fuzzer *fuzz)
{
    if (fuzz->next_fresh == fuzz->fresh_end)
        ir_fail(fuzz->module, WHITTLE_INTERNAL, "a transformation ran out of ids");
    return fuzz->next_fresh++;
}

/* SplitMix64. */
uint32_t fuzz_random(fuzzer *fuzz, uint32_t limit)
{
    uint64_t bits = fuzz->random_state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return (uint32_t)(((bits ^ bits >> 31) >> 32) * limit >> 32);
}

bool fuzz_is_solitary(fuzzer *fuzz, const ir_inst *inst)
{
    ir_module *module = fuzz->module;
    switch (inst->op) {
    case SpvOpVariable:
    case SpvOpLoad:
    case SpvOpStore:
    case SpvOpCopyMemory:
    case SpvOpImageRead:
    case SpvOpImageWrite:
    case SpvOpSelectionMerge:
    case SpvOpLoopMerge:
    case SpvOpBranch:
    case SpvOpBranchConditional:
    case SpvOpSwitch:
    case SpvOpReturn:
    case SpvOpReturnValue:
    case SpvOpUnreachable:
        return true;
    case SpvOpFunctionCall: {
        const fuzz_function *callee = fuzz_function_of(fuzz, ir_arg_function(module, inst, 0));
        return callee && callee->is_solitary;
    }
    default:
        return (inst->op >= SpvOpAtomicLoad && inst->op <= SpvOpAtomicXor) ||
               ir_is_debug(module, inst) || ir_effect_of(module, inst) <= IR_EFFECT_READS;
    }
}

static bool is_kill(const ir_inst *inst)
{
    return inst->op == SpvOpKill || inst->op == SpvOpTerminateInvocation;
}

/* For what is not solitary. A derivative is defined only where control flow is uniform, and there
 * every driver must reconverge. What the others see depends on where a driver chooses to. */
static bool is_collective(ir_module *module, const ir_inst *inst)
{
    if (is_kill(inst) || inst->op == SpvOpDemoteToHelperInvocation || inst->op == SpvOpFunctionCall)
        return false;
    return ir_effect_of(module, inst) != IR_EFFECT_CONVERGENT ||
           strstr(ir_op_name(inst->op), "Group");
}

static bool is_data(fuzzer *fuzz, const ir_inst *type)
{
    if (ir_value_kind_of(fuzz->module, type->result) != IR_VALUE_PLAIN)
        return false;
    switch (type->op) {
    case SpvOpTypeBool:
    case SpvOpTypeInt:
        return true;
    case SpvOpTypeFloat:
        return type->count == 1; /* other encodings allow few instructions */
    case SpvOpTypeVector:
        return type->operands[1] <= MAX_COMPONENTS &&
               fuzz_facts_of(fuzz, type->operands[0])->is_data;
    case SpvOpTypeMatrix:
    case SpvOpTypeArray:
        return fuzz_facts_of(fuzz, type->operands[0])->is_data;
    case SpvOpTypeStruct:
        for (uint32_t index = 0; index < type->count; index++) {
            if (!fuzz_facts_of(fuzz, type->operands[index])->is_data)
                return false;
        }
        return true;
    default:
        return false;
    }
}

static void add_source(fuzz_sources *sources, const ir_inst *load)
{
    if (sources->count < FUZZ_MAX_SOURCES)
        sources->ids[sources->count++] = load->result;
}

static void learn_body_id(fuzzer *fuzz, const ir_inst *def, const fuzz_node *node)
{
    ir_module *module = fuzz->module;
    ir_push(module, &fuzz->sites[FUZZ_ANYWHERE], def->result);
    if (node->is_dead)
        ir_push(module, &fuzz->sites[FUZZ_IN_DEAD_BLOCK], def->result);

    if (fuzz_is_source(fuzz, def)) {
        add_source(&fuzz_function_of(fuzz, def->block->function)->sources, def);
        if (fuzz_can_load_again(fuzz, def))
            add_source(&fuzz->repeatable_sources, def);
    }

    if (def->op != SpvOpFunctionCall)
        return;
    fuzz_function *callee = fuzz_function_of(fuzz, ir_arg_function(module, def, 0));
    if (callee) {
        ir_push(module, &fuzz->sites[FUZZ_AT_CALL], def->result);
        fuzz_facts_of(fuzz, def->result)->previous_call = callee->last_call;
        callee->last_call = def->result;
    }
}

void fuzz_learn_id(fuzzer *fuzz, ir_id id)
{
    const ir_inst *def = ir_find_def(fuzz->module, id);
    if (!def || fuzz_facts_of(fuzz, id)->is_taken)
        return;
    fuzz_facts_of(fuzz, id)->is_taken = true;
    const fuzz_node *node = def->block ? fuzz_node_of(fuzz, def->block) : NULL;
    if (node && !ir_is_debug(fuzz->module, def)) {
        learn_body_id(fuzz, def, node);
    } else if (ir_has_trait(def, IR_TYPE)) {
        bool answer = is_data(fuzz, def);
        fuzz_facts_of(fuzz, id)->is_data = answer;
    }
}

void fuzz_learn_function(fuzzer *fuzz, ir_function *function)
{
    ir_module *module = fuzz->module;
    fuzz_function *known = ir_new(module, fuzz_function, 1);
    *known = (fuzz_function){.is_solitary = true};
    fuzz_facts_of(fuzz, ir_function_id(function))->function = known;
    ir_for_each_block(block, function) {
        ir_for_each_inst(inst, block) {
            if (inst->op == SpvOpStore)
                fuzz_facts_of(fuzz, ir_arg(module, inst, 0))->is_written = true;
            if (is_kill(inst))
                known->kill = (SpvOp)inst->op;
            if (!fuzz_is_solitary(fuzz, inst)) {
                known->is_solitary = false;
                fuzz->has_collective_operations |= is_collective(module, inst);
            }
        }
    }
    fuzz_build_graph(fuzz, function);
}

void fuzz_start(fuzzer *fuzz, ir_module *module)
{
    *fuzz = (fuzzer){.module = module};
    if (!module->is_shader)
        ir_fail(module, WHITTLE_UNSUPPORTED, "it is not a shader");
    ir_verify(module, WHITTLE_MALFORMED);
    /* The first query expands decoration groups, which must not depend on who asks first. */
    for (ir_id id = 1; id < module->bound && !module->annotations; id++)
        ir_first_annotation(module, id);

    uint32_t entry_points = 0;
    ir_for_each_in_list(inst, ir_section_list(module, IR_PREAMBLE))
        entry_points += inst->op == SpvOpEntryPoint;
    fuzz->has_one_entry_point =
        entry_points == 1 && !ir_has_capability(module, SpvCapabilityLinkage);

    ir_for_each_global(inst, module)
        fuzz_learn_id(fuzz, inst->result);
    ir_functions live = ir_live_functions(module);
    for (uint32_t index = 0; index < live.count; index++) {
        if (live.items[index]->block_count)
            fuzz_learn_function(fuzz, live.items[index]);
    }
    ir_for_each_function(function, module) {
        ir_for_each_in_order(block, function) {
            fuzz_learn_id(fuzz, ir_block_id(block));
            ir_for_each_inst(inst, block)
                fuzz_learn_id(fuzz, inst->result);
        }
    }
}
