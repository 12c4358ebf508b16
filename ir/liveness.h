/* What may go once nothing uses it. */
#ifndef IR_LIVENESS_H
#define IR_LIVENESS_H

#include "ir/annotations.h"

/* Whether a global matters without a use. A WorkgroupSize constant does, since it overrides
 * LocalSize; so does what another module may link to, and the head of a continued instruction. */
static inline bool ir_has_meaning_unused(ir_module *module, const ir_inst *inst)
{
    return ir_has_trait(inst->next, IR_CONTINUATION) ||
           ir_has_decoration(module, inst->result, SpvDecorationBuiltIn) ||
           ir_has_decoration(module, inst->result, SpvDecorationLinkageAttributes);
}

static inline bool ir_global_is_unused(ir_module *module, const ir_inst *inst)
{
    return inst->result && !ir_use_count(module, inst->result) &&
           !ir_has_meaning_unused(module, inst);
}

/* Whether an instruction of a function has no effect but its result. */
bool ir_is_removable(ir_module *module, const ir_inst *inst);

/* Removes those whose result is unused, and what only they used, but for cycles through phis. */
void ir_remove_unused(ir_function *function);

/* Takes out of every entry point's interface the ids that are keys of `variables`. */
void ir_unlist_variables(ir_module *module, const ir_map *variables);

/* For each id, how many entry points list it in their interface. */
ir_map *ir_count_listings(ir_module *module);

#endif
