/* What may go once nothing uses it. */
#ifndef IR_LIVENESS_H
#define IR_LIVENESS_H

#include "ir/annotations.h"

/* Whether a global has neither a use nor a meaning of its own. A WorkgroupSize constant has one,
 * since it overrides LocalSize; so does what another module may link to. */
static inline bool ir_global_is_unused(ir_module *module, const ir_inst *inst)
{
    return inst->result && !ir_use_count(module, inst->result) &&
           !ir_has_trait(inst->next, IR_CONTINUATION) &&
           !ir_has_decoration(module, inst->result, SpvDecorationBuiltIn) &&
           !ir_has_decoration(module, inst->result, SpvDecorationLinkageAttributes);
}

#endif
