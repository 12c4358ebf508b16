/* What an instruction does, for those who would remove, merge or move it. */
#ifndef IR_EFFECTS_H
#define IR_EFFECTS_H

#include "ir/module.h"

/* The set that an extended instruction belongs to; IR_SET_NONE for any other instruction. */
ir_set_kind ir_ext_set(ir_module *module, const ir_inst *inst);

/* Whether it is this instruction of NonSemantic.Shader.DebugInfo or OpenCL.DebugInfo.100, which
 * number them alike. */
bool ir_is_debug_op(ir_module *module, const ir_inst *inst, uint32_t number);

enum ir_debug_op {
    IR_DEBUG_INFO_NONE = 0,
    IR_DEBUG_GLOBAL_VARIABLE = 18,
    IR_DEBUG_FUNCTION = 20,
    IR_DEBUG_SCOPE = 23,
    IR_DEBUG_NO_SCOPE = 24,
    IR_DEBUG_INLINED_AT = 25,
    IR_DEBUG_DECLARE = 28,
    IR_DEBUG_VALUE = 29,
    IR_DEBUG_FUNCTION_DEFINITION = 101,
    IR_DEBUG_LINE = 103,
    IR_DEBUG_NO_LINE = 104
};

/* OpLine, OpNoLine, or any instruction of the debug-info sets. DebugPrintf is none. */
bool ir_is_debug(ir_module *module, const ir_inst *inst);

/* Each entry allows less than the one before. */
typedef enum ir_effect {
    IR_EFFECT_NONE,       /* a function of its operands: it may run anywhere that they are known */
    IR_EFFECT_GUARDED,    /* the same, but it may misbehave or cost much where it did not run */
    IR_EFFECT_READS,      /* depends on memory that can change; may go if unused */
    IR_EFFECT_CONVERGENT, /* depends on other invocations; may go if unused */
    IR_EFFECT_UNKNOWN     /* stays where it is */
} ir_effect;

ir_effect ir_effect_of(ir_module *module, const ir_inst *inst);

/* Whether it makes an image, a sampler or a sampled image, or takes an acceleration structure from
 * an array. Those must be in the block of their users. Such an instruction can always be repeated
 * there. */
bool ir_is_block_local(ir_module *module, const ir_inst *inst);

/* Follows access chains and copies to what they start from: a variable, a parameter, a phi... */
ir_inst *ir_pointer_base(ir_module *module, ir_id pointer);

/* Whether nothing can change what a pointer points to while an invocation runs. */
bool ir_points_to_read_only(ir_module *module, ir_id pointer);

/* A load, store or copy that must happen as written: volatile, coherent or the like. */
bool ir_is_ordered_access(ir_module *module, const ir_inst *inst);

#endif
