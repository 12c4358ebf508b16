/* Names and decorations, found by their target. The first query indexes them, and expands
 * decoration groups into plain decorations; that alone does not count as a change. */
#ifndef IR_ANNOTATIONS_H
#define IR_ANNOTATIONS_H

#include "ir/module.h"

typedef struct ir_annotation {
    ir_inst *inst;
    struct ir_annotation *next;
} ir_annotation;

ir_annotation *ir_first_annotation(ir_module *module, ir_id target);

/* Makes use counts exact where groups name the ids. */
void ir_expand_groups(ir_module *module);

/* An id's names and decorations, its members' too. The current one may be removed. */
#define ir_for_each_annotation(annotation, module, target)                                         \
    for (ir_annotation *annotation = ir_first_annotation(module, target); annotation;              \
         annotation = annotation->next)

/* Whether an annotation decorates the id itself, rather than naming it or touching a member. */
bool ir_is_plain_decoration(const ir_inst *annotation);

/* NULL if there is none. A decoration's parameters start at operand 2, a member's at 3. */
ir_inst *ir_find_decoration(ir_module *module, ir_id target, SpvDecoration decoration);
ir_inst *ir_find_member_decoration(ir_module *module, ir_id target, uint32_t member,
                                   SpvDecoration decoration);

static inline bool ir_has_decoration(ir_module *module, ir_id target, SpvDecoration decoration)
{
    return ir_find_decoration(module, target, decoration) != NULL;
}

/* Whether it has any decoration, on itself or on a member. */
bool ir_is_decorated(ir_module *module, ir_id target);
bool ir_same_decorations(ir_module *module, ir_id first, ir_id second);

/* Adds a decoration without parameters, unless it is there. */
void ir_decorate(ir_module *module, ir_id target, SpvDecoration decoration);
void ir_copy_decorations(ir_module *module, ir_id from, ir_id to);

/* For an id that stands for the same value, such as a phi: NonUniform and RelaxedPrecision. */
void ir_copy_value_decorations(ir_module *module, ir_id from, ir_id to);

/* Its OpName, or NULL. */
const char *ir_name(ir_module *module, ir_id target);

#endif
