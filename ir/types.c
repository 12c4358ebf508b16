/* Questions about types, constants and what the module declares. */
#include "ir/types.h"

#include "ir/annotations.h"

bool ir_has_capability(ir_module *module, SpvCapability capability)
{
    if (capability < 64)
        return (module->low_capabilities >> capability) & 1;
    ir_for_each_in_list(inst, ir_section_list(module, IR_PREAMBLE)) {
        if (inst->op == SpvOpMemoryModel)
            break;
        ir_spend(module, 1);
        if (inst->op == SpvOpCapability && inst->operands[0] == capability)
            return true;
    }
    return false;
}

ir_id ir_scalar_type(ir_module *module, ir_id type)
{
    const ir_inst *def = ir_def(module, type);
    return def->op == SpvOpTypeVector ? def->operands[0] : type;
}

uint32_t ir_scalar_width(ir_module *module, ir_id type)
{
    const ir_inst *def = ir_def(module, type);
    if (def->op == SpvOpTypeInt || def->op == SpvOpTypeFloat)
        return def->operands[0];
    return def->op == SpvOpTypeBool;
}

uint32_t ir_member_count(ir_module *module, ir_id type)
{
    const ir_inst *def = ir_def(module, type);
    uint64_t length = 0;
    switch (def->op) {
    case SpvOpTypeStruct:
        return ir_has_trait(def->next, IR_CONTINUATION) ? 0 : def->count;
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
        return def->operands[1];
    case SpvOpTypeArray:
        return ir_scalar_bits(module, ir_arg(module, def, 1), &length) && length <= UINT32_MAX
                   ? (uint32_t)length
                   : 0;
    default:
        return 0;
    }
}

ir_id ir_member_type(ir_module *module, ir_id type, uint32_t index)
{
    const ir_inst *def = ir_def(module, type);
    IR_REQUIRE(module, ir_has_trait(def, IR_TYPE), "%%%u is no type", type);
    return ir_arg(module, def, def->op == SpvOpTypeStruct ? index : 0);
}

ir_id ir_pointee(ir_module *module, ir_id type)
{
    const ir_inst *def = ir_def(module, type);
    return def->op == SpvOpTypePointer ? def->operands[1] : 0;
}

SpvStorageClass ir_storage_class(ir_module *module, ir_id pointer_type)
{
    return (SpvStorageClass)ir_literal(module, ir_def(module, pointer_type), 0);
}

static bool number_is_plain(ir_module *module, const ir_inst *type)
{
    uint32_t width = type->operands[0];
    if (type->op == SpvOpTypeFloat)
        return width >= 32 || type->count > 1 || ir_has_capability(module, SpvCapabilityFloat16);
    return width >= 32 ||
           ir_has_capability(module, width == 8 ? SpvCapabilityInt8 : SpvCapabilityInt16);
}

/* An unknown part is a pointer declared ahead, which only physical ones may be. */
static ir_value_kind kind_of_part(ir_module *module, ir_id type)
{
    ir_value_kind kind = (ir_value_kind)ir_map_get(module->value_kinds, type);
    if (kind)
        return kind;
    return ir_op_of(module, type) == SpvOpTypePointer ? IR_VALUE_PLAIN : IR_VALUE_OPAQUE;
}

static ir_value_kind kind_from_parts(ir_module *module, const ir_inst *type)
{
    switch (type->op) {
    case SpvOpTypeBool:
        return IR_VALUE_PLAIN;
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
        return number_is_plain(module, type) ? IR_VALUE_PLAIN : IR_VALUE_STORAGE_ONLY;
    case SpvOpTypeVector:
        return kind_of_part(module, type->operands[0]);
    case SpvOpTypePointer:
        return type->operands[0] == SpvStorageClassPhysicalStorageBuffer ||
                       ir_has_capability(module, SpvCapabilityAddresses)
                   ? IR_VALUE_PLAIN
                   : IR_VALUE_POINTER;
    case SpvOpTypeMatrix:
    case SpvOpTypeArray:
    case SpvOpTypeCooperativeMatrixNV:
    case IR_OP_TYPE_COOPERATIVE_MATRIX:
        return kind_of_part(module, type->operands[0]) == IR_VALUE_PLAIN ? IR_VALUE_PLAIN
                                                                         : IR_VALUE_OPAQUE;
    case SpvOpTypeStruct:
        for (uint32_t index = 0; index < type->count; index++) {
            if (kind_of_part(module, type->operands[index]) != IR_VALUE_PLAIN)
                return IR_VALUE_OPAQUE;
        }
        return ir_has_trait(type->next, IR_CONTINUATION) ? IR_VALUE_OPAQUE : IR_VALUE_PLAIN;
    default:
        return IR_VALUE_OPAQUE;
    }
}

ir_value_kind ir_value_kind_of(ir_module *module, ir_id type)
{
    const ir_inst *def = ir_def(module, type);
    if (def->op == SpvOpTypeBool || def->op == SpvOpTypeInt || def->op == SpvOpTypeFloat ||
        def->op == SpvOpTypePointer || !ir_has_trait(def, IR_TYPE))
        return kind_from_parts(module, def);
    if (!module->value_kinds)
        module->value_kinds = ir_map_new_lasting(module);
    if (!ir_map_get(module->value_kinds, type)) {
        /* Parts are declared first, so a walk in order needs no recursion. It starts after the
         * last type that is known. */
        const ir_inst *head = ir_section_list(module, IR_GLOBALS);
        const ir_inst *inst = def;
        while (inst->prev != head && !ir_map_get(module->value_kinds, inst->prev->result))
            inst = inst->prev;
        for (; inst != def->next; inst = inst->next) {
            if (ir_has_trait(inst, IR_TYPE) && inst->result)
                ir_map_set(module->value_kinds, inst->result, kind_from_parts(module, inst));
        }
    }
    return (ir_value_kind)ir_map_get(module->value_kinds, type);
}

/* A matrix's layout is stated on its struct, which a driver finds only by following the chain. */
static bool may_point_into_matrix(ir_module *module, const ir_inst *def)
{
    if ((!ir_has_trait(def, IR_CHAIN) && def->op != SpvOpPtrAccessChain) ||
        !ir_pointee(module, def->type))
        return false;
    const ir_inst *part = ir_def(module, ir_pointee(module, def->type));
    while (part->op == SpvOpTypeArray || part->op == SpvOpTypeRuntimeArray ||
           part->op == SpvOpTypeMatrix || part->op == SpvOpTypeVector) {
        ir_spend(module, 1);
        part = ir_arg_def(module, part, 0);
    }
    return part->op == SpvOpTypeFloat;
}

ir_value_kind ir_kind_of_result(ir_module *module, const ir_inst *def)
{
    ir_value_kind kind = def->type ? ir_value_kind_of(module, def->type) : IR_VALUE_OPAQUE;
    if (kind != IR_VALUE_PLAIN || !module->is_shader)
        return kind;
    if (def->op == SpvOpFConvert &&
        ir_has_decoration(module, def->result, SpvDecorationFPRoundingMode))
        return IR_VALUE_STORAGE_ONLY;
    return may_point_into_matrix(module, def) ? IR_VALUE_OPAQUE : IR_VALUE_PLAIN;
}

bool ir_type_allows_phi(ir_module *module, ir_id type)
{
    ir_value_kind kind = ir_value_kind_of(module, type);
    if (kind != IR_VALUE_POINTER)
        return kind == IR_VALUE_PLAIN;
    SpvStorageClass storage = ir_storage_class(module, type);
    if (storage == SpvStorageClassStorageBuffer &&
        ir_has_capability(module, SpvCapabilityVariablePointersStorageBuffer))
        return true;
    return (storage == SpvStorageClassStorageBuffer || storage == SpvStorageClassWorkgroup) &&
           ir_has_capability(module, SpvCapabilityVariablePointers);
}

bool ir_scalar_bits(ir_module *module, ir_id id, uint64_t *bits)
{
    const ir_inst *def = ir_def(module, id);
    if (!ir_is_fixed_constant(def))
        return false;
    uint32_t width = ir_scalar_width(module, def->type);
    if (width - 1 >= 64)
        return false;
    *bits = def->op == SpvOpConstantTrue;
    if (def->op != SpvOpConstant)
        return def->count == 0;
    *bits = def->operands[0];
    if (width > 32)
        *bits |= (uint64_t)ir_literal(module, def, 1) << 32;
    *bits &= UINT64_MAX >> (64 - width);
    return true;
}
