/* Promotes Function variables to SSA values.
 *
 * A variable qualifies if it is only loaded and stored, whole or through constant indices. Those
 * become extracts and inserts, so a vector stays one value. A DebugDeclare becomes a DebugValue at
 * each store.
 *
 * Cost: that of ir/ssa.c.
 */
#include "ir/build.h"
#include "ir/effects.h"
#include "ir/pointers.h"
#include "ir/ssa.h"
#include "ir/types.h"
#include "passes/catalog.h"

enum {
    LONGEST_PATH = 16,
    MOST_MEMBERS_INSERTED = 32 /* a driver may copy the whole value for each insert */
};

typedef struct variable {
    ir_inst *def, *declare;
    ir_id type;
    bool is_kept;
} variable;

typedef struct promoter {
    ir_module *module;
    ir_map *owner; /* for a variable or a chain into it: one more than its index */
    IR_VECTOR(variable) variables;
    ir_insts accesses; /* in dominator order, then those that cannot run */
    ir_insts chains;
    ir_ssa *ssa;
} promoter;

static variable *owner_of(const promoter *state, ir_id pointer)
{
    uint32_t position = ir_map_get(state->owner, pointer);
    return position ? &state->variables.items[position - 1] : NULL;
}

/* Writes the literal indices from the variable to a pointer so that they end at `end`. */
static uint32_t *path_to(ir_module *module, ir_id pointer, uint32_t *end, uint32_t room)
{
    for (const ir_inst *chain = ir_def(module, pointer); chain->op != SpvOpVariable;
         chain = ir_arg_def(module, chain, 0)) {
        if (chain->count > room)
            return NULL;
        room -= chain->count;
        for (uint32_t index = chain->count; --index > 0;) {
            uint64_t bits = 0;
            ir_scalar_bits(module, ir_arg(module, chain, index), &bits);
            *--end = (uint32_t)bits;
        }
    }
    return end;
}

static bool chain_is_constant(ir_module *module, const ir_inst *chain)
{
    ir_id type = ir_pointee(module, ir_arg_def(module, chain, 0)->type);
    for (uint32_t index = 1; index < chain->count; index++) {
        uint32_t member = 0;
        if (!ir_constant_index(module, type, ir_arg(module, chain, index), &member))
            return false;
        type = ir_member_type(module, type, member);
    }
    uint32_t path[LONGEST_PATH];
    return type == ir_pointee(module, chain->type) &&
           path_to(module, chain->result, path + LONGEST_PATH, LONGEST_PATH);
}

static bool access_fits(ir_module *module, const ir_inst *access, const variable *owner)
{
    const ir_inst *pointer = ir_arg_def(module, access, 0);
    bool is_store = access->op == SpvOpStore;
    ir_id type = is_store ? ir_arg_def(module, access, 1)->type : access->type;
    return type == ir_pointee(module, pointer->type) && !ir_is_ordered_access(module, access) &&
           (!is_store || pointer == owner->def ||
            ir_member_count(module, owner->type) <= MOST_MEMBERS_INSERTED);
}

static void note_use(promoter *state, ir_inst *inst, uint32_t index, variable *owner)
{
    ir_module *module = state->module;
    if (index == 0 && (inst->op == SpvOpLoad || inst->op == SpvOpStore)) {
        owner->is_kept = !access_fits(module, inst, owner);
        ir_push(module, &state->accesses, inst);
    } else if (index == 0 && ir_has_trait(inst, IR_CHAIN)) {
        owner->is_kept = !chain_is_constant(module, inst);
        ir_map_set(state->owner, inst->result, ir_map_get(state->owner, owner->def->result));
        ir_push(module, &state->chains, inst);
    } else if (index == 3 && ir_is_debug_op(module, inst, IR_DEBUG_DECLARE)) {
        if (!owner->declare && ir_arg(module, inst, 3) == owner->def->result)
            owner->declare = inst;
        ir_push(module, &state->chains, inst);
    } else {
        owner->is_kept = true;
    }
}

static void note_uses(promoter *state, ir_block *block)
{
    ir_for_each_inst(inst, block) {
        ir_for_each_id_operand(index, inst) {
            variable *owner = owner_of(state, inst->operands[index]);
            if (owner && !owner->is_kept)
                note_use(state, inst, index, owner);
        }
    }
}

static void find_variables(promoter *state, ir_function *function)
{
    ir_module *module = state->module;
    ir_for_each_variable(inst, function) {
        ir_id type = ir_pointee(module, inst->type);
        if (type && ir_value_kind_of(module, type) == IR_VALUE_PLAIN) {
            ir_push(module, &state->variables, (variable){.def = inst, .type = type});
            ir_map_set(state->owner, inst->result, state->variables.count);
        }
    }
}

static uint32_t number_of(const promoter *state, const ir_inst *access)
{
    return ir_map_get(state->owner, access->operands[0]) - 1;
}

static void place_phis(promoter *state, ir_function *function)
{
    ir_module *module = state->module;
    state->ssa = ir_ssa_new(function, state->variables.count);
    for (uint32_t index = 0; index < state->variables.count; index++) {
        const variable *entry = &state->variables.items[index];
        ir_ssa_declare(state->ssa, index, entry->type,
                       entry->def->count > 1 ? ir_arg(module, entry->def, 1) : 0,
                       entry->def->result);
    }
    for (uint32_t index = 0; index < state->accesses.count; index++) {
        const ir_inst *access = state->accesses.items[index];
        uint32_t number = number_of(state, access);
        const variable *owner = &state->variables.items[number];
        if (owner->is_kept || !access->block->reachable)
            continue;
        if (access->op == SpvOpLoad || access->operands[0] != owner->def->result)
            ir_ssa_note_read(state->ssa, number, access->block);
        if (access->op == SpvOpStore)
            ir_ssa_note_write(state->ssa, number, access->block);
    }
    ir_ssa_place_phis(state->ssa);
}

static void describe_value(const variable *owner, ir_inst *before, ir_id value)
{
    ir_module *module = before->block->function->module;
    ir_inst *note = ir_insert_clone(module, before, owner->declare, 0, NULL);
    uint32_t *operands = ir_scratch(module, uint32_t, note->count);
    for (uint32_t index = 0; index < note->count; index++)
        operands[index] = note->operands[index];
    operands[1] = IR_DEBUG_VALUE;
    operands[3] = value;
    ir_rewrite(module, note, SpvOpExtInst, operands, note->count);
}

static void promote_access(promoter *state, ir_inst *access)
{
    ir_module *module = state->module;
    uint32_t number = number_of(state, access);
    const variable *owner = &state->variables.items[number];
    uint32_t words[LONGEST_PATH + 2];
    uint32_t *end = words + LONGEST_PATH + 2;
    uint32_t *path = path_to(module, access->operands[0], end, LONGEST_PATH);
    IR_REQUIRE(module, path, "a chain into %%%u has grown", owner->def->result);
    if (access->op == SpvOpLoad && path == end) {
        ir_replace(module, access, ir_ssa_read(state->ssa, number));
    } else if (access->op == SpvOpLoad) {
        *--path = ir_ssa_read(state->ssa, number);
        ir_rewrite(module, access, SpvOpCompositeExtract, path, (uint32_t)(end - path));
    } else {
        ir_id value = ir_arg(module, access, 1);
        if (path != end) {
            *--path = ir_ssa_read(state->ssa, number);
            *--path = value;
            value = ir_build_list(ir_before(access), SpvOpCompositeInsert, owner->type, path,
                                  (uint32_t)(end - path));
        }
        ir_ssa_write(state->ssa, number, value);
        if (owner->declare)
            describe_value(owner, access, value);
        ir_remove(module, access);
    }
}

static void promote_accesses(promoter *state, ir_function *function)
{
    ir_module *module = state->module;
    uint32_t entered = 0;
    for (uint32_t index = 0; index < state->accesses.count; index++) {
        ir_inst *access = state->accesses.items[index];
        if (state->variables.items[number_of(state, access)].is_kept)
            continue;
        if (access->block->reachable) {
            while (entered <= access->block->dom_begin)
                ir_ssa_enter(state->ssa, function->dominator_order[entered++]);
            promote_access(state, access);
        } else if (access->op == SpvOpLoad) {
            ir_replace(module, access, ir_undef(module, access->type));
        } else {
            ir_remove(module, access);
        }
    }
    while (entered < function->reachable_count)
        ir_ssa_enter(state->ssa, function->dominator_order[entered++]);
    ir_ssa_finish(state->ssa);
}

static void remove_variables(const promoter *state)
{
    for (uint32_t index = 0; index < state->chains.count; index++) {
        ir_inst *inst = state->chains.items[index];
        if (!owner_of(state, inst->operands[ir_has_trait(inst, IR_CHAIN) ? 0 : 3])->is_kept)
            ir_remove(state->module, inst);
    }
    for (uint32_t index = 0; index < state->variables.count; index++) {
        if (!state->variables.items[index].is_kept)
            ir_remove(state->module, state->variables.items[index].def);
    }
}

static void promote_variables(pass_context *context, ir_function *function)
{
    promoter state = {.module = context->module, .owner = ir_map_new(context->module)};
    find_variables(&state, function);
    if (!state.variables.count)
        return;
    ir_analyze(function, IR_DOMINATORS);
    for (uint32_t at = 0; at < function->reachable_count; at++)
        note_uses(&state, function->dominator_order[at]);
    ir_for_each_block(block, function) {
        if (!block->reachable)
            note_uses(&state, block);
    }
    /* A phi may name a chain that the walk had yet to meet. */
    ir_for_each_block(block, function) {
        ir_for_each_phi(phi, block) {
            ir_for_each_id_operand(index, phi) {
                variable *owner = owner_of(&state, phi->operands[index]);
                if (owner)
                    owner->is_kept = true;
            }
        }
    }
    place_phis(&state, function);
    promote_accesses(&state, function);
    remove_variables(&state);
}

const pass_info pass_ssa_rewrite = {
    .description = {"ssa-rewrite", "Promote Function variables to SSA values", NULL},
    .run_on_function = promote_variables,
    .needs_verified_input = true,
};
