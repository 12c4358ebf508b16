/* What the rules of ir_simplify share. A rule answers as ir_simplify does, so 0 lets the next try.
 */
#ifndef IR_SIMPLIFY_RULES_H
#define IR_SIMPLIFY_RULES_H

#include "ir/edit.h"
#include "ir/fold_lanes.h"

/* The instruction at hand. */
typedef struct ir_subject {
    ir_folder *folder;
    ir_module *module;
    ir_inst *inst;
    const ir_inst *left, *right; /* the definitions of its first two ids; both the first if alone */
} ir_subject;

typedef ir_id ir_rule(const ir_subject *subject);

/* simplify_integer.c */
ir_rule ir_simplify_sum, ir_simplify_product, ir_simplify_quotient, ir_simplify_shift;
ir_rule ir_simplify_bitwise, ir_simplify_comparison;

/* simplify_logic.c */
ir_rule ir_simplify_negation, ir_simplify_equivalence, ir_simplify_select, ir_simplify_over_select;

/* simplify_cast.c */
ir_rule ir_simplify_bitcast, ir_simplify_resize, ir_simplify_signedness;

/* simplify_float.c */
ir_rule ir_simplify_float, ir_simplify_glsl;

/* simplify_composite.c */
ir_rule ir_simplify_extract, ir_simplify_insert, ir_simplify_construct, ir_simplify_dynamic;
ir_rule ir_simplify_chain, ir_simplify_copy;

/* simplify_vector.c: for a construct, shuffle or insert that gives a vector, and for an extract
 * from one. */
ir_rule ir_simplify_vector, ir_simplify_lane;

static inline const ir_inst *ir_part(const ir_subject *subject, const ir_inst *inst, uint32_t index)
{
    return ir_arg_def(subject->module, inst, index);
}

/* Rewrites the subject, unless it is that already. Promises about overflow are dropped. */
ir_id ir_become_list(const ir_subject *subject, SpvOp op, const uint32_t *operands, uint32_t count);
#define ir_become(subject, op, ...) ir_become_list(subject, op, IR_OPERANDS(__VA_ARGS__))

/* The subject has the bits of `value`, whose type may differ in its signedness. */
ir_id ir_become_value(const ir_subject *subject, const ir_inst *value);

static inline ir_id ir_become_splat(const ir_subject *subject, uint64_t bits)
{
    return ir_make_splat(subject->folder, subject->inst->type, bits);
}

/* Whether the subject may take over `inner`'s operands. RelaxedPrecision would cut them short. */
bool ir_may_absorb(const ir_subject *subject, const ir_inst *inner);

/* Whether it is a fixed constant with these bits, cut to its width, in every lane. */
bool ir_is_splat(ir_module *module, const ir_inst *def, uint64_t bits);

/* The scalar that an OpCompositeConstruct repeats in every lane, or NULL. */
const ir_inst *ir_repeated_scalar(ir_module *module, const ir_inst *def);

static inline bool ir_is_used_once(const ir_subject *subject, const ir_inst *def)
{
    return ir_use_count(subject->module, def->result) == 1;
}

#endif
