/* Removes unused types, along with the unused constants that would keep them. Unlike
 * eliminate-dead-const, it keeps every constant that a pipeline can set.
 *
 * Cost: linear in the globals.
 */
#include "ir/edit.h"
#include "ir/liveness.h"
#include "passes/catalog.h"

static void remove_dead_types(pass_context *context)
{
    ir_module *module = context->module;
    ir_expand_groups(module);
    ir_for_each_global_reverse(inst, module) {
        if ((ir_has_trait(inst, IR_TYPE | IR_CONSTANT) || inst->op == SpvOpUndef) &&
            ir_global_is_unused(module, inst) &&
            !ir_has_decoration(module, inst->result, SpvDecorationSpecId))
            ir_remove(module, inst);
    }
}

const pass_info pass_dead_types = {
    .description = {"eliminate-dead-types", "Remove unused types, and constants without a SpecId",
                    NULL},
    .run_on_module = remove_dead_types,
};
