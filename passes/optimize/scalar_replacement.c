/* Splits a struct or array variable into a variable for each member.
 *
 *     %p = OpAccessChain %ptr %light %int_1 %i    becomes    %p = OpAccessChain %ptr %light_1 %i
 *
 * Members can then be promoted, or die, one by one. Every chain must start with a constant index.
 * An array whose length a pipeline may choose is never split.
 *
 * Cost: linear in the function for each level of nesting.
 */
#include "ir/annotations.h"
#include "ir/build.h"
#include "ir/effects.h"
#include "ir/pointers.h"
#include "ir/types.h"
#include "passes/catalog.h"

#include <string.h>

enum {
    MOST_MEMBERS = 4096,
    MOST_MEMBERS_COPIED = 32, /* loading or storing the whole takes an access for each member */
    MOST_LEVELS = 8
};

typedef struct member_slot {
    ir_id variable; /* made on first need */
    bool is_relaxed;
} member_slot;

typedef struct split {
    ir_module *module;
    ir_inst *variable;
    ir_id type;
    uint32_t count;
    member_slot *members; /* one array serves each variable in turn */
    uint32_t capacity;
} split;

static bool initializer_can_split(ir_module *module, const ir_inst *variable)
{
    if (variable->count < 2)
        return true;
    SpvOp op = ir_op_of(module, ir_arg(module, variable, 1));
    return op == SpvOpConstantComposite || op == SpvOpSpecConstantComposite ||
           op == SpvOpConstantNull;
}

static bool is_worth_splitting(const split *state)
{
    ir_module *module = state->module;
    bool has_chain = false;
    ir_for_each_use(use, module, state->variable->result) {
        const ir_inst *user = use->inst;
        uint32_t member = 0;
        if (ir_has_trait(user, IR_CHAIN) && use->index == 0 && user->count > 1) {
            if (!ir_constant_index(module, state->type, ir_arg(module, user, 1), &member))
                return false;
            has_chain = true;
        } else if ((user->op == SpvOpLoad || user->op == SpvOpStore) && use->index == 0) {
            if (state->count > MOST_MEMBERS_COPIED || ir_is_ordered_access(module, user))
                return false;
        } else if (!ir_is_debug_op(module, user, IR_DEBUG_DECLARE)) {
            return false;
        }
    }
    return has_chain && initializer_can_split(module, state->variable);
}

/* A variable of physical pointers must say whether they alias. */
static void decorate_member(const split *state, uint32_t index, ir_id member)
{
    ir_module *module = state->module;
    ir_id type = ir_member_type(module, state->type, index);
    ir_copy_value_decorations(module, state->variable->result, member);
    if (state->members[index].is_relaxed)
        ir_decorate(module, member, SpvDecorationRelaxedPrecision);
    while (ir_op_of(module, type) == SpvOpTypeArray)
        type = ir_member_type(module, type, 0);
    if (ir_op_of(module, type) == SpvOpTypePointer &&
        ir_storage_class(module, type) == SpvStorageClassPhysicalStorageBuffer)
        ir_decorate(module, member, SpvDecorationAliasedPointer);
}

static ir_id member_variable(const split *state, uint32_t index)
{
    ir_module *module = state->module;
    if (state->members[index].variable)
        return state->members[index].variable;
    ir_id type = ir_member_type(module, state->type, index);
    uint32_t operands[] = {SpvStorageClassFunction, 0};
    if (state->variable->count > 1) {
        const ir_inst *whole = ir_arg_def(module, state->variable, 1);
        operands[1] = whole->count ? ir_arg(module, whole, index) : ir_null(module, type);
        operands[1] = ir_op_of(module, operands[1]) == SpvOpUndef ? 0 : operands[1];
    }
    ir_id member = ir_build_list(ir_before(state->variable), SpvOpVariable,
                                 ir_pointer_type(module, SpvStorageClassFunction, type), operands,
                                 operands[1] ? 2 : 1);
    decorate_member(state, index, member);
    return state->members[index].variable = member;
}

static void split_chain(const split *state, ir_inst *chain)
{
    ir_module *module = state->module;
    uint32_t index = 0;
    ir_constant_index(module, state->type, ir_arg(module, chain, 1), &index);
    ir_id member = member_variable(state, index);
    if (chain->count == 2 && chain->type == ir_type_of(module, member)) {
        ir_replace(module, chain, member);
        return;
    }
    ir_set_arg(module, chain, 0, member);
    ir_remove_operands(module, chain, 1, 1);
}

static void split_load(const split *state, ir_inst *load)
{
    ir_module *module = state->module;
    ir_id parts[MOST_MEMBERS_COPIED];
    for (uint32_t index = 0; index < state->count; index++)
        parts[index] =
            ir_build(ir_before(load), SpvOpLoad, ir_member_type(module, state->type, index),
                     member_variable(state, index));
    ir_rewrite(module, load, SpvOpCompositeConstruct, parts, state->count);
}

static void split_store(const split *state, ir_inst *store)
{
    ir_module *module = state->module;
    for (uint32_t index = 0; index < state->count; index++) {
        ir_id part =
            ir_build(ir_before(store), SpvOpCompositeExtract,
                     ir_member_type(module, state->type, index), ir_arg(module, store, 1), index);
        ir_build(ir_before(store), SpvOpStore, 0, member_variable(state, index), part);
    }
    ir_remove(module, store);
}

/* Only the non-semantic set lets a declaration name a member. */
static void split_declare(const split *state, ir_inst *declare)
{
    ir_module *module = state->module;
    uint32_t *operands = ir_scratch(module, uint32_t, declare->count + 1);
    for (uint32_t index = 0; index < declare->count; index++)
        operands[index] = declare->operands[index];
    for (uint32_t index = 0; index < state->count && !module->has_literal_ext_set; index++) {
        if (!state->members[index].variable)
            continue;
        operands[3] = state->members[index].variable;
        operands[declare->count] = ir_uint(module, index);
        ir_build_list(ir_before(declare), SpvOpExtInst, declare->type, operands,
                      declare->count + 1U);
    }
    ir_remove(module, declare);
}

static void reset_members(split *state)
{
    if (state->count >= state->capacity) {
        state->capacity = 2 * state->count + 1;
        state->members = ir_scratch(state->module, member_slot, state->capacity);
    }
    memset(state->members, 0, state->count * sizeof *state->members);
    ir_for_each_annotation(annotation, state->module, state->type) {
        const ir_inst *inst = annotation->inst;
        ir_spend(state->module, 1);
        if (inst->op == SpvOpMemberDecorate && inst->operands[1] < state->count &&
            inst->operands[2] == SpvDecorationRelaxedPrecision)
            state->members[inst->operands[1]].is_relaxed = true;
    }
}

static void split_variable(split *state)
{
    ir_module *module = state->module;
    reset_members(state);
    ir_for_each_use(use, module, state->variable->result) {
        ir_spend(module, 16);
        if (ir_has_trait(use->inst, IR_CHAIN))
            split_chain(state, use->inst);
        else if (use->inst->op == SpvOpLoad)
            split_load(state, use->inst);
        else if (use->inst->op == SpvOpStore)
            split_store(state, use->inst);
    }
    ir_for_each_use(use, module, state->variable->result) {
        if (use->inst->op == SpvOpExtInst)
            split_declare(state, use->inst);
    }
    ir_remove(module, state->variable);
}

/* Members are put before their variable, so one walk splits one level. */
static bool split_one_level(ir_function *function)
{
    ir_module *module = function->module;
    split state = {.module = module};
    bool has_uses = false;
    bool changed = false;
    ir_for_each_variable(inst, function) {
        ir_id type = ir_pointee(module, inst->type);
        if (!type ||
            (ir_op_of(module, type) != SpvOpTypeStruct && ir_op_of(module, type) != SpvOpTypeArray))
            continue;
        if (!has_uses)
            ir_analyze_uses(function);
        has_uses = true;
        state.variable = inst;
        state.type = type;
        state.count = ir_member_count(module, type);
        if (state.count <= MOST_MEMBERS && ir_value_kind_of(module, type) == IR_VALUE_PLAIN &&
            is_worth_splitting(&state)) {
            split_variable(&state);
            changed = true;
        }
    }
    return changed;
}

static void replace_aggregates(pass_context *context, ir_function *function)
{
    /* With addresses, a pointer to one member leads to the others. */
    if (ir_has_capability(context->module, SpvCapabilityAddresses))
        return;
    for (uint32_t level = 0; level < MOST_LEVELS && split_one_level(function);)
        level++;
}

const pass_info pass_scalar_replacement = {
    .description = {"scalar-replacement", "Split struct and array variables into their members",
                    NULL},
    .run_on_function = replace_aggregates,
    .needs_verified_input = true,
};
