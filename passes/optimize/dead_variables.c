/* Removes the Private and Workgroup variables that no code uses. What a pipeline can see stays,
 * used or not: interfaces, bindings and push constants.
 *
 * Cost: linear in the globals.
 */
#include "ir/edit.h"
#include "ir/liveness.h"
#include "passes/catalog.h"

static bool is_internal_variable(ir_module *module, const ir_inst *inst)
{
    return inst->op == SpvOpVariable &&
           (inst->operands[0] == SpvStorageClassPrivate ||
            inst->operands[0] == SpvStorageClassWorkgroup) &&
           !ir_has_decoration(module, inst->result, SpvDecorationAliased);
}

static void remove_dead_variables(pass_context *context)
{
    ir_module *module = context->module;
    ir_expand_groups(module);
    const ir_map *listings = ir_count_listings(module);
    ir_map *only_listed = ir_map_new(module);
    ir_insts unused = {0};
    ir_for_each_global_reverse(inst, module) {
        if (is_internal_variable(module, inst) &&
            ir_use_count(module, inst->result) == ir_map_get(listings, inst->result) &&
            !ir_has_meaning_unused(module, inst)) {
            ir_map_set(only_listed, inst->result, 1);
            ir_push(module, &unused, inst);
        }
    }
    if (unused.count)
        ir_unlist_variables(module, only_listed);
    while (unused.count)
        ir_remove(module, ir_pop(&unused));
}

const pass_info pass_dead_variables = {
    .description = {"eliminate-dead-variables", "Remove unused Private and Workgroup variables",
                    NULL},
    .run_on_module = remove_dead_variables,
};
