/* Questions about types, constants and what the module declares. */
#ifndef IR_TYPES_H
#define IR_TYPES_H

#include "ir/module.h"

bool ir_has_capability(ir_module *module, SpvCapability capability);

/* Numbers that the oldest supported headers lack. */
enum {
    IR_OP_TYPE_UNTYPED_POINTER = 4417,
    IR_OP_UNTYPED_VARIABLE = 4418,
    IR_OP_TYPE_COOPERATIVE_MATRIX = 4456,
    IR_MODE_MAXIMALLY_RECONVERGES = 6023,
    IR_MODE_FP_FAST_MATH_DEFAULT = 6028
};

static inline SpvOp ir_op_of(ir_module *module, ir_id id)
{
    return (SpvOp)ir_def(module, id)->op;
}

/* A vector's component type, else the type itself. */
ir_id ir_scalar_type(ir_module *module, ir_id type);

/* Of an integer or a float; 1 for a boolean; else 0. */
uint32_t ir_scalar_width(ir_module *module, ir_id type);

/* Members, components, columns or elements. 0 for any other type, and for an array whose length
 * is not a plain constant. */
uint32_t ir_member_count(ir_module *module, ir_id type);

/* The type of such a member; also that of any array's element. */
ir_id ir_member_type(ir_module *module, ir_id type, uint32_t index);

/* Of an OpTypePointer. The first gives 0 for any other type. */
ir_id ir_pointee(ir_module *module, ir_id type);
SpvStorageClass ir_storage_class(ir_module *module, ir_id pointer_type);

/* What a value of a type can do. The later the entry, the less. */
typedef enum ir_value_kind {
    IR_VALUE_PLAIN = 1,    /* may be a phi, undefined or in a Function variable */
    IR_VALUE_STORAGE_ONLY, /* 8 or 16 bits, without the capability for arithmetic */
    IR_VALUE_POINTER,      /* a logical one */
    IR_VALUE_OPAQUE        /* handles, void, unknown types, and aggregates that are not plain */
} ir_value_kind;

ir_value_kind ir_value_kind_of(ir_module *module, ir_id type);

/* The same for one value, which SPIR-V may tie closer to its uses than others of its type. */
ir_value_kind ir_kind_of_result(ir_module *module, const ir_inst *def);

/* Whether OpPhi may have this type: a plain one, or a pointer that variable pointers cover. */
bool ir_type_allows_phi(ir_module *module, ir_id type);

/* A constant whose value no pipeline can change. */
static inline bool ir_is_fixed_constant(const ir_inst *inst)
{
    return (ir_ops[inst->op].traits & (IR_CONSTANT | IR_SPECIALIZED)) == IR_CONSTANT;
}

/* The zero-extended bits of a fixed boolean, integer or float constant. False for any other id. */
bool ir_scalar_bits(ir_module *module, ir_id id, uint64_t *bits);

#endif
