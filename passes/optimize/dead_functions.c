/* Removes the functions that no entry point or export can reach.
 *
 * Cost: linear in the module.
 */
#include "ir/analysis.h"
#include "ir/edit.h"
#include "passes/catalog.h"

static void remove_dead_functions(pass_context *context)
{
    ir_module *module = context->module;
    const ir_function *first = module->first_function;
    if (!first || (!first->next && ir_use_count(module, ir_function_id(first))))
        return;
    ir_functions live = ir_live_functions(module);
    ir_map *is_live = ir_map_new(module);
    for (uint32_t index = 0; index < live.count; index++)
        ir_map_set(is_live, ir_function_id(live.items[index]), 1);
    ir_for_each_function(function, module) {
        if (!ir_map_get(is_live, ir_function_id(function)))
            ir_function_remove(function);
    }
}

const pass_info pass_dead_functions = {
    .description = {"eliminate-dead-functions", "Remove functions that nothing can call", NULL},
    .run_on_module = remove_dead_functions,
    .needs_verified_input = true,
};
