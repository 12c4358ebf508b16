/* Removes the constants that nothing uses. A name or a decoration is no use, and goes with them.
 *
 * Parts are declared before what is made of them, so going backwards frees a part before reaching
 * it. The scan has counted all uses, so no function is opened.
 *
 * Cost: linear in the globals.
 */
#include "ir/edit.h"
#include "ir/liveness.h"
#include "ir/peek.h"
#include "passes/catalog.h"

IR_HOT static void remove_dead_constants(pass_context *context)
{
    ir_module *module = context->module;
    if (!module->version && !ir_may_have_unused_constants(module))
        return;
    ir_expand_groups(module);
    ir_for_each_global_reverse(inst, module) {
        if (ir_has_trait(inst, IR_CONSTANT) && ir_global_is_unused(module, inst))
            ir_remove(module, inst);
    }
}

const pass_info pass_dead_constants = {
    .description = {"eliminate-dead-const", "Remove constants that nothing uses", NULL},
    .run_on_module = remove_dead_constants,
    .opens_globals = true,
};
