/* Makes a Private variable a Function variable of the one entry point's function that uses it.
 *
 * That function runs once for each invocation, so both kinds live equally long. In any other
 * function a Private variable keeps its value from call to call, and stays.
 *
 * Cost: linear in the globals and the entry points' functions.
 */
#include "ir/build.h"
#include "ir/liveness.h"
#include "ir/pointers.h"
#include "ir/types.h"
#include "passes/catalog.h"

typedef struct localizer {
    ir_module *module;
    ir_map *listings, *moved;
    ir_accesses accesses;
} localizer;

static bool is_private(const ir_inst *inst)
{
    return inst->op == SpvOpVariable && inst->operands[0] == SpvStorageClassPrivate;
}

static bool is_used_only_here(const localizer *state, const ir_inst *variable)
{
    uint32_t uses = ir_map_get(state->listings, variable->result);
    ir_for_each_use(use, state->module, variable->result)
        uses++;
    return uses == ir_use_count(state->module, variable->result);
}

static void localize(localizer *state, ir_inst *variable, ir_function *function)
{
    ir_module *module = state->module;
    if (!is_used_only_here(state, variable) ||
        ir_has_decoration(module, variable->result, SpvDecorationLinkageAttributes) ||
        !ir_find_accesses(module, variable->result, &state->accesses))
        return;
    ir_id pointee = ir_pointee(module, variable->type);
    uint32_t operands[] = {SpvStorageClassFunction, variable->operands[variable->count - 1]};
    ir_map_set(state->moved, variable->result, 1);
    ir_move(module, variable, ir_entry_block(function)->label.next);
    ir_set_type(module, variable, ir_pointer_type(module, SpvStorageClassFunction, pointee));
    ir_rewrite(module, variable, SpvOpVariable, operands, variable->count);
    ir_retype_chains(module, &state->accesses.chains);
}

static void localize_into(localizer *state, ir_function *function)
{
    ir_module *module = state->module;
    ir_analyze_uses(function);
    ir_for_each_block(block, function) {
        ir_for_each_inst(inst, block) {
            if (inst->op != SpvOpLoad && inst->op != SpvOpStore && !ir_has_trait(inst, IR_CHAIN))
                continue;
            ir_inst *base = ir_arg_def(module, inst, 0);
            if (is_private(base) && ir_first_use(module, base->result)->inst == inst)
                localize(state, base, function);
        }
    }
}

static bool has_private_variable(ir_module *module)
{
    ir_for_each_global(inst, module) {
        if (is_private(inst))
            return true;
    }
    return false;
}

static void private_to_local(pass_context *context)
{
    ir_module *module = context->module;
    if (!has_private_variable(module))
        return;
    localizer state = {
        .module = module, .listings = ir_count_listings(module), .moved = ir_map_new(module)};
    ir_for_each_in_list(inst, ir_section_list(module, IR_PREAMBLE)) {
        if (inst->op == SpvOpEntryPoint)
            localize_into(&state, ir_arg_function(module, inst, 1));
    }
    ir_unlist_variables(module, state.moved);
}

const pass_info pass_private_to_local = {
    .description = {"private-to-local",
                    "Move Private variables into the one entry point using them", NULL},
    .run_on_module = private_to_local,
    .needs_verified_input = true,
};
