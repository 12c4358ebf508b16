/* Values and operands. */
#include "passes/fuzz/values.h"

#include "ir/annotations.h"
#include "ir/effects.h"
#include "ir/types.h"

enum {
    MAX_VALUE_SEARCH = 64
};

bool fuzz_is_data_type(fuzzer *fuzz, ir_id type)
{
    return fuzz_facts_of(fuzz, type)->is_data;
}

bool fuzz_is_simple_type(fuzzer *fuzz, ir_id type)
{
    return fuzz_is_data_type(fuzz, type) &&
           ir_scalar_width(fuzz->module, ir_scalar_type(fuzz->module, type));
}

bool fuzz_is_float_type(fuzzer *fuzz, ir_id type)
{
    return type && ir_op_of(fuzz->module, ir_scalar_type(fuzz->module, type)) == SpvOpTypeFloat;
}

bool fuzz_is_portable(fuzzer *fuzz, ir_id value)
{
    const ir_inst *def = ir_find_def(fuzz->module, value);
    if (!def || def->op == SpvOpFunction || !fuzz_is_data_type(fuzz, def->type))
        return false;
    ir_for_each_annotation(annotation, fuzz->module, value) {
        if (!ir_is_plain_decoration(annotation->inst))
            continue;
        uint32_t decoration = annotation->inst->operands[1];
        if (decoration != SpvDecorationRelaxedPrecision && decoration != SpvDecorationNoContraction)
            return false;
    }
    return true;
}

bool fuzz_can_use(fuzzer *fuzz, ir_id value, ir_id type, const ir_inst *point)
{
    return fuzz_is_portable(fuzz, value) && ir_type_of(fuzz->module, value) == type &&
           fuzz_is_available(fuzz, value, point);
}

bool fuzz_can_use_or_null(fuzzer *fuzz, ir_id value, ir_id type, const ir_inst *point)
{
    return !value || fuzz_can_use(fuzz, value, type, point);
}

ir_id fuzz_value_or_null(fuzzer *fuzz, ir_id value, ir_id type)
{
    return value ? value : ir_null(fuzz->module, type);
}

/* Members are chosen by constants, and descriptors may have to be. In memory that others write,
 * drivers store a whole vector when its component is not a constant. */
static bool is_free_index(ir_module *module, const ir_inst *chain, uint32_t index)
{
    ir_id pointer_type = ir_arg_def(module, chain, 0)->type;
    ir_id type = pointer_type ? ir_pointee(module, pointer_type) : 0;
    if (!index || !type)
        return false;
    bool is_inside_block = false;
    for (uint32_t at = 1; at < index; at++) {
        uint64_t member = 0;
        is_inside_block |= ir_op_of(module, type) == SpvOpTypeStruct;
        ir_scalar_bits(module, ir_arg(module, chain, at), &member);
        type = ir_member_type(module, type, (uint32_t)member);
    }
    SpvOp op = ir_op_of(module, type);
    bool is_array = op == SpvOpTypeArray || op == SpvOpTypeRuntimeArray;
    switch (ir_storage_class(module, pointer_type)) {
    case SpvStorageClassFunction:
    case SpvStorageClassPrivate:
        return op == SpvOpTypeVector ||
               (is_array && ir_value_kind_of(module, type) == IR_VALUE_PLAIN);
    case SpvStorageClassWorkgroup:
        return is_array;
    case SpvStorageClassUniform:
    case SpvStorageClassStorageBuffer:
        return is_array && is_inside_block;
    default:
        return false;
    }
}

static bool takes_any_value(ir_module *module, const ir_inst *inst, uint32_t index)
{
    switch (inst->op) {
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
        return is_free_index(module, inst, index);
    case SpvOpStore:
        return index == 1;
    case SpvOpBranchConditional:
    case SpvOpSwitch:
    case SpvOpReturnValue:
    case SpvOpFunctionCall:
    case SpvOpUDiv:
    case SpvOpSDiv:
    case SpvOpUMod:
    case SpvOpSRem:
    case SpvOpSMod:
        return true;
    default:
        return ir_effect_of(module, inst) == IR_EFFECT_NONE;
    }
}

bool fuzz_is_free_operand(fuzzer *fuzz, const ir_inst *inst, uint32_t index)
{
    if (!ir_operand_is_id(inst, index))
        return false;
    ir_id value = ir_arg(fuzz->module, inst, index);
    return fuzz_is_portable(fuzz, value) &&
           fuzz_is_simple_type(fuzz, ir_type_of(fuzz->module, value)) &&
           takes_any_value(fuzz->module, inst, index);
}

ir_inst *fuzz_find_user(fuzzer *fuzz, fuzz_field position, uint32_t index)
{
    ir_inst *inst = fuzz_find_inst(fuzz, position);
    return inst && fuzz_is_free_operand(fuzz, inst, index) && fuzz_point_of_use(fuzz, inst, index)
               ? inst
               : NULL;
}

/* A module-scope variable, or one access chain into it by constants. */
static bool is_fixed_address(fuzzer *fuzz, const ir_inst *pointer)
{
    if (ir_has_trait(pointer, IR_CHAIN)) {
        for (uint32_t index = 1; index < pointer->count; index++) {
            if (!ir_is_fixed_constant(ir_arg_def(fuzz->module, pointer, index)))
                return false;
        }
        pointer = ir_arg_def(fuzz->module, pointer, 0);
    }
    return pointer->op == SpvOpVariable && !pointer->block;
}

static bool is_uniform_input(ir_module *module, const ir_inst *variable)
{
    const ir_inst *built_in = ir_find_decoration(module, variable->result, SpvDecorationBuiltIn);
    uint32_t which = built_in ? ir_literal(module, built_in, 2) : SpvBuiltInMax;
    return which == SpvBuiltInWorkgroupId || which == SpvBuiltInNumWorkgroups;
}

bool fuzz_is_source(fuzzer *fuzz, const ir_inst *inst)
{
    ir_module *module = fuzz->module;
    if (inst->op != SpvOpLoad || !fuzz_is_portable(fuzz, inst->result) ||
        ir_scalar_width(module, ir_scalar_type(module, inst->type)) != 32)
        return false;
    const ir_inst *pointer = ir_arg_def(module, inst, 0);
    if (!pointer->type || !ir_pointee(module, pointer->type))
        return false;
    bool may_vary = !fuzz->has_collective_operations;
    switch (ir_storage_class(module, pointer->type)) {
    case SpvStorageClassInput:
        return may_vary || (is_fixed_address(fuzz, pointer) &&
                            is_uniform_input(module, ir_pointer_base(module, pointer->result)));
    case SpvStorageClassUniform:
    case SpvStorageClassStorageBuffer:
    case SpvStorageClassPushConstant:
        return may_vary ||
               (is_fixed_address(fuzz, pointer) && ir_points_to_read_only(module, pointer->result));
    default:
        return false;
    }
}

/* A descriptor need not be valid, or its range long enough, where the shader did not read it. */
bool fuzz_can_load_again(fuzzer *fuzz, const ir_inst *load)
{
    const ir_inst *pointer = ir_arg_def(fuzz->module, load, 0);
    SpvStorageClass storage = ir_storage_class(fuzz->module, pointer->type);
    return (storage == SpvStorageClassInput || storage == SpvStorageClassPushConstant) &&
           load->count == 1 && is_fixed_address(fuzz, pointer);
}

ir_id fuzz_add_variable(fuzzer *fuzz, ir_function *function, ir_id type, ir_id initializer)
{
    ir_module *module = fuzz->module;
    ir_inst *first = fuzz_block_top(ir_entry_block(function));
    ir_id pointer_type = ir_pointer_type(module, SpvStorageClassFunction, type);
    const uint32_t operands[] = {SpvStorageClassFunction, initializer};
    return ir_insert(module, first, SpvOpVariable, pointer_type, fuzz_fresh(fuzz), operands,
                     initializer ? 2 : 1)
        ->result;
}

void fuzz_swap_args(fuzzer *fuzz, ir_inst *inst, uint32_t first, uint32_t second)
{
    ir_module *module = fuzz->module;
    ir_id was_first = ir_arg(module, inst, first);
    ir_set_arg(module, inst, first, ir_arg(module, inst, second));
    ir_set_arg(module, inst, second, was_first);
}

uint32_t fuzz_pick_operand(fuzzer *fuzz, const ir_inst *inst)
{
    if (inst->op == SpvOpStore)
        return 1;
    uint32_t index = ir_has_trait(inst, IR_TERMINATOR) ? 0 : fuzz_random(fuzz, inst->count);
    return inst->op == SpvOpPhi ? index & ~1U : index;
}

ir_id fuzz_pick_value(fuzzer *fuzz, ir_id type, const ir_inst *point)
{
    ir_id picked = 0;
    uint32_t seen = 0;
    for (uint32_t steps = 0; steps < MAX_VALUE_SEARCH; steps++) {
        point = fuzz_step_back(fuzz, point);
        if (!point)
            break;
        if (point->type == type && fuzz_random(fuzz, ++seen) == 0)
            picked = point->result;
    }
    return fuzz_is_portable(fuzz, picked) ? picked : 0;
}

const ir_inst *fuzz_propose_use(fuzzer *fuzz, ir_inst *at, fuzz_field *fields)
{
    uint32_t index = fuzz_pick_operand(fuzz, at);
    if (!fuzz_is_free_operand(fuzz, at, index))
        return NULL;
    fields[0] = fuzz_position_of(fuzz, at);
    fields[1].value = index;
    return fuzz_point_of_use(fuzz, at, index);
}
