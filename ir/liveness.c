/* Removal of what nothing uses. */
#include "ir/liveness.h"

#include "ir/edit.h"
#include "ir/effects.h"

#include <string.h>

bool ir_is_removable(ir_module *module, const ir_inst *inst)
{
    return inst->op == SpvOpVariable || ir_effect_of(module, inst) != IR_EFFECT_UNKNOWN;
}

void ir_remove_unused(ir_function *function)
{
    ir_module *module = function->module;
    /* Definitions come before their uses, so going backwards frees operands before reaching them.
     */
    for (ir_block *block = function->tail.prev; block != &function->head; block = block->prev) {
        ir_for_each_inst_reverse(inst, block) {
            if (inst->result && !ir_use_count(module, inst->result) &&
                ir_is_removable(module, inst))
                ir_remove(module, inst);
        }
    }
}

static uint32_t first_listed(ir_module *module, const ir_inst *entry_point)
{
    return 2 + (uint32_t)strlen(ir_string(module, entry_point, 2)) / 4 + 1;
}

ir_map *ir_count_listings(ir_module *module)
{
    ir_map *counts = ir_map_new(module);
    ir_for_each_in_list(inst, ir_section_list(module, IR_PREAMBLE)) {
        if (inst->op != SpvOpEntryPoint)
            continue;
        for (uint32_t index = first_listed(module, inst); index < inst->count; index++) {
            ir_id id = ir_arg(module, inst, index);
            ir_map_set(counts, id, ir_map_get(counts, id) + 1);
        }
    }
    return counts;
}

void ir_unlist_variables(ir_module *module, const ir_map *variables)
{
    ir_for_each_in_list(inst, ir_section_list(module, IR_PREAMBLE)) {
        if (inst->op != SpvOpEntryPoint)
            continue;
        uint32_t *kept = ir_scratch(module, uint32_t, inst->count);
        uint32_t count = 0;
        uint32_t first = first_listed(module, inst);
        for (uint32_t index = 0; index < inst->count; index++) {
            if (index < first || !ir_map_get(variables, inst->operands[index]))
                kept[count++] = inst->operands[index];
        }
        if (count < inst->count)
            ir_rewrite(module, inst, SpvOpEntryPoint, kept, count);
    }
}
