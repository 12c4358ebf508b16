/* Removes names, sources, lines and the debug-info sets. Other non-semantic instructions stay, with
 * their strings: what DebugPrintf prints is output that the user asked for.
 *
 * Cost: linear. Functions are opened only if they can hold lines or debug info.
 */
#include "ir/edit.h"
#include "ir/effects.h"
#include "passes/catalog.h"

#include <string.h>

typedef struct stripper {
    ir_module *module;
    ir_words results; /* of the removed instructions */
    bool keeps_forward_references;
} stripper;

static void strip_list(stripper *state, ir_inst *list)
{
    ir_module *module = state->module;
    ir_for_each_in_list(inst, list) {
        if (!ir_is_debug(module, inst)) {
            state->keeps_forward_references |=
                ir_has_trait(inst, IR_EXTENDED) && inst->op != SpvOpExtInst;
            continue;
        }
        if (inst->result)
            ir_push(module, &state->results, inst->result);
        ir_remove(module, inst);
    }
}

/* Backwards, since the extensions come before the imports that need them. */
static void strip_preamble(const stripper *state)
{
    ir_module *module = state->module;
    bool keeps_non_semantic = false;
    ir_for_each_in_list_reverse(inst, ir_section_list(module, IR_PREAMBLE)) {
        if (inst->op != SpvOpExtInstImport && inst->op != SpvOpExtension)
            continue;
        const char *name = ir_string(module, inst, 0);
        if (inst->op == SpvOpExtension) {
            if ((!keeps_non_semantic && strcmp(name, "SPV_KHR_non_semantic_info") == 0) ||
                (!state->keeps_forward_references &&
                 strcmp(name, "SPV_KHR_relaxed_extended_instruction") == 0))
                ir_remove(module, inst);
            continue;
        }
        const ir_set_info *set = ir_find_set(name);
        if (set && set->kind == IR_SET_DEBUG_INFO && !ir_use_count(module, inst->result))
            ir_remove(module, inst);
        else
            keeps_non_semantic |= strncmp(name, "NonSemantic.", strlen("NonSemantic.")) == 0;
    }
}

static void strip_code(ir_module *module)
{
    stripper state = {.module = module};
    strip_list(&state, ir_section_list(module, IR_GLOBALS));
    ir_for_each_function(function, module) {
        ir_function_open(function);
        for (ir_block *block = &function->head; block; block = block->next)
            strip_list(&state, &block->label);
    }
    for (uint32_t index = 0; index < state.results.count; index++) {
        ir_id id = state.results.items[index];
        if (ir_use_count(module, id))
            ir_fail(module, WHITTLE_UNSUPPORTED, "the debug info %%%u has another use", id);
    }
    if (module->has_debug_info)
        strip_preamble(&state);
    module->has_debug_info = false;
}

static void strip_debug(pass_context *context)
{
    ir_module *module = context->module;
    if (module->has_lines || module->has_debug_info)
        strip_code(module);
    /* Backwards, so that a source goes before the string that names its file. */
    ir_for_each_in_list_reverse(inst, ir_section_list(module, IR_DEBUG)) {
        if (!inst->result || !ir_use_count(module, inst->result))
            ir_remove(module, inst);
    }
}

const pass_info pass_strip_debug = {
    .description = {"strip-debug", "Remove names, sources, lines and debug info", NULL},
    .run_on_module = strip_debug,
};
