/* What an instruction does: its opcode's traits, refined by its operands. */
#include "ir/effects.h"

#include "ir/annotations.h"
#include "ir/types.h"

#include <spirv/unified1/GLSL.std.450.h>

ir_set_kind ir_ext_set(ir_module *module, const ir_inst *inst)
{
    if (!ir_has_trait(inst, IR_EXTENDED))
        return IR_SET_NONE;
    const ir_inst *import = ir_arg_def(module, inst, 0);
    IR_REQUIRE(module, import->op == SpvOpExtInstImport, "%%%u is no instruction set",
               inst->operands[0]);
    if (!module->set_kinds)
        module->set_kinds = ir_map_new_lasting(module);
    if (!ir_map_get(module->set_kinds, import->result)) {
        const ir_set_info *set = ir_find_set(ir_string(module, import, 0));
        ir_map_set(module->set_kinds, import->result, set ? set->kind : IR_SET_OTHER);
    }
    return (ir_set_kind)ir_map_get(module->set_kinds, import->result);
}

bool ir_is_debug_op(ir_module *module, const ir_inst *inst, uint32_t number)
{
    return module->has_debug_info && ir_ext_set(module, inst) == IR_SET_DEBUG_INFO &&
           inst->operands[1] == number;
}

bool ir_is_debug(ir_module *module, const ir_inst *inst)
{
    return ir_has_trait(inst, IR_LINE) ||
           (module->has_debug_info && ir_ext_set(module, inst) == IR_SET_DEBUG_INFO);
}

bool ir_is_block_local(ir_module *module, const ir_inst *inst)
{
    if (inst->op != SpvOpLoad)
        return inst->op == SpvOpSampledImage || inst->op == SpvOpImage;
    SpvOp type = ir_op_of(module, inst->type);
    bool is_handle = type == SpvOpTypeImage || type == SpvOpTypeSampler ||
                     type == SpvOpTypeSampledImage ||
                     (type == SpvOpTypeAccelerationStructureKHR &&
                      ir_arg_def(module, inst, 0)->op != SpvOpVariable);
    return is_handle && ir_storage_class(module, ir_arg_def(module, inst, 0)->type) ==
                            SpvStorageClassUniformConstant;
}

static bool derives_pointer(const ir_inst *inst)
{
    return ir_has_trait(inst, IR_CHAIN) || inst->op == SpvOpCopyObject ||
           inst->op == SpvOpPtrAccessChain || inst->op == SpvOpInBoundsPtrAccessChain;
}

ir_inst *ir_pointer_base(ir_module *module, ir_id pointer)
{
    ir_inst *def = ir_def(module, pointer);
    while (derives_pointer(def)) {
        ir_spend(module, 1);
        def = ir_arg_def(module, def, 0);
    }
    return def;
}

/* What the module says anywhere about a variable, its block or its block's members. */
enum memory_fact {
    FACTS_KNOWN = 1,
    IS_VOLATILE = 2,
    IS_READ_ONLY = 4
};

typedef struct decoration_summary {
    bool is_volatile, coherent, aliased, buffer_block, changing_built_in;
} decoration_summary;

/* A demotion changes the first. In ray-tracing stages, any call can change the others. */
static bool built_in_can_change(ir_module *module, uint32_t built_in)
{
    return built_in == SpvBuiltInHelperInvocation ||
           ir_has_capability(module, SpvCapabilityRayTracingKHR) ||
           ir_has_capability(module, SpvCapabilityRayTracingNV);
}

static decoration_summary summarize(ir_module *module, ir_id id)
{
    decoration_summary summary = {0};
    ir_for_each_annotation(annotation, module, id) {
        const ir_inst *inst = annotation->inst;
        if (inst->op != SpvOpDecorate && inst->op != SpvOpMemberDecorate)
            continue;
        uint32_t at = inst->op == SpvOpDecorate ? 1 : 2;
        uint32_t decoration = inst->operands[at];
        ir_spend(module, 1);
        summary.is_volatile |= decoration == SpvDecorationVolatile;
        summary.coherent |= decoration == SpvDecorationCoherent;
        summary.aliased |= decoration == SpvDecorationAliased;
        summary.buffer_block |= decoration == SpvDecorationBufferBlock;
        if (decoration == SpvDecorationBuiltIn)
            summary.changing_built_in |=
                built_in_can_change(module, ir_literal(module, inst, at + 1));
    }
    return summary;
}

static bool declares_volatile_member(ir_module *module)
{
    ir_for_each_in_list(inst, ir_section_list(module, IR_DECORATIONS)) {
        if (inst->op == SpvOpMemberDecorate && inst->operands[2] == SpvDecorationVolatile)
            return true;
    }
    return false;
}

static uint32_t find_memory_facts(ir_module *module, const ir_inst *base)
{
    decoration_summary own = summarize(module, base->result);
    SpvStorageClass storage = ir_storage_class(module, base->type);
    if (storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate)
        return own.is_volatile ? IS_VOLATILE : 0;
    ir_id type = ir_pointee(module, base->type);
    if (!type)
        return IS_VOLATILE;
    while (ir_op_of(module, type) == SpvOpTypeArray ||
           ir_op_of(module, type) == SpvOpTypeRuntimeArray) {
        ir_spend(module, 1);
        type = ir_member_type(module, type, 0);
    }
    decoration_summary block = summarize(module, type);
    if (storage == SpvStorageClassUniformConstant)
        return IS_READ_ONLY; /* Volatile on an image is about its texels */
    if (own.is_volatile || block.is_volatile || own.coherent || block.coherent)
        return IS_VOLATILE;
    bool is_declared = base->op == SpvOpVariable;
    if (storage == SpvStorageClassInput)
        return is_declared && !own.changing_built_in && !block.changing_built_in ? IS_READ_ONLY : 0;
    if (storage == SpvStorageClassPushConstant ||
        (storage == SpvStorageClassUniform && is_declared && !block.buffer_block && !own.aliased))
        return IS_READ_ONLY;
    /* A buffer that is only marked NonWritable may be written through another binding. */
    return module->has_volatile_members ? IS_VOLATILE : 0;
}

static uint32_t memory_facts(ir_module *module, ir_id pointer)
{
    const ir_inst *base = ir_pointer_base(module, pointer);
    if (!module->memory_facts) {
        module->memory_facts = ir_map_new_lasting(module);
        /* Such a member may lie at any depth, so it taints all writable memory. */
        module->has_volatile_members = declares_volatile_member(module);
    }
    uint32_t facts = ir_map_get(module->memory_facts, base->result);
    if (!facts) {
        facts = find_memory_facts(module, base) | FACTS_KNOWN;
        ir_map_set(module->memory_facts, base->result, facts);
    }
    return facts;
}

bool ir_points_to_read_only(ir_module *module, ir_id pointer)
{
    return (memory_facts(module, pointer) & IS_READ_ONLY) != 0;
}

bool ir_is_ordered_access(ir_module *module, const ir_inst *inst)
{
    uint32_t pointers = inst->op == SpvOpCopyMemory ? 2 : 1;
    uint32_t mask_at = inst->op == SpvOpLoad ? 1 : 2;
    uint32_t harmless = SpvMemoryAccessAlignedMask | SpvMemoryAccessNontemporalMask;
    if (inst->count > mask_at && (pointers == 2 || (inst->operands[mask_at] & ~harmless)))
        return true;
    for (uint32_t index = 0; index < pointers; index++) {
        if (memory_facts(module, ir_arg(module, inst, index)) & IS_VOLATILE)
            return true;
    }
    return false;
}

static ir_effect effect_of_glsl(uint32_t number)
{
    switch (number) {
    case GLSLstd450Modf:
    case GLSLstd450Frexp:
        return IR_EFFECT_UNKNOWN; /* they store through a pointer */
    case GLSLstd450InterpolateAtCentroid:
    case GLSLstd450InterpolateAtSample:
    case GLSLstd450InterpolateAtOffset:
        return IR_EFFECT_CONVERGENT; /* drivers take derivatives for them */
    default:
        return number < GLSLstd450Count ? IR_EFFECT_NONE : IR_EFFECT_UNKNOWN;
    }
}

/* Texels are volatile by an operand, or by a decoration of wherever the handle came from. */
static bool image_read_is_ordered(ir_module *module, const ir_inst *inst)
{
    uint32_t ordering = SpvImageOperandsVolatileTexelMask | SpvImageOperandsMakeTexelVisibleMask;
    const ir_inst *handle = ir_arg_def(module, inst, 0);
    if ((inst->count > 2 && (inst->operands[2] & ordering)) || handle->op != SpvOpLoad)
        return true;
    const ir_inst *base = ir_pointer_base(module, ir_arg(module, handle, 0));
    return base->op != SpvOpVariable || summarize(module, base->result).is_volatile;
}

/* These promise something of a result that need hold only where the program computes it. */
static bool makes_promise(ir_module *module, ir_id result)
{
    ir_for_each_annotation(annotation, module, result) {
        const ir_inst *inst = annotation->inst;
        ir_spend(module, 1);
        if (inst->op != SpvOpDecorate && inst->op != SpvOpDecorateId)
            continue;
        uint32_t decoration = inst->operands[1];
        if (decoration == SpvDecorationNoSignedWrap || decoration == SpvDecorationNoUnsignedWrap ||
            decoration == SpvDecorationUniform || decoration == SpvDecorationUniformId)
            return true;
    }
    return false;
}

static inline ir_effect effect_of_pure(ir_module *module, const ir_inst *inst)
{
    return module->ids[inst->result].annotated && makes_promise(module, inst->result)
               ? IR_EFFECT_GUARDED
               : IR_EFFECT_NONE;
}

ir_effect ir_effect_of(ir_module *module, const ir_inst *inst)
{
    if (ir_has_trait(inst, IR_PURE))
        return effect_of_pure(module, inst);
    if (ir_has_trait(inst, IR_GUARDED))
        return IR_EFFECT_GUARDED;
    if (inst->op == SpvOpLoad) {
        if (ir_is_ordered_access(module, inst))
            return IR_EFFECT_UNKNOWN;
        return ir_points_to_read_only(module, ir_arg(module, inst, 0)) ? IR_EFFECT_GUARDED
                                                                       : IR_EFFECT_READS;
    }
    if (inst->op == SpvOpImageRead || inst->op == SpvOpImageSparseRead)
        return image_read_is_ordered(module, inst) ? IR_EFFECT_UNKNOWN : IR_EFFECT_READS;
    if (ir_has_trait(inst, IR_READS))
        return IR_EFFECT_READS;
    if (ir_has_trait(inst, IR_CONVERGENT))
        return IR_EFFECT_CONVERGENT;
    if (ir_ext_set(module, inst) != IR_SET_GLSL)
        return IR_EFFECT_UNKNOWN;
    ir_effect effect = effect_of_glsl(inst->operands[1]);
    return effect == IR_EFFECT_NONE ? effect_of_pure(module, inst) : effect;
}
