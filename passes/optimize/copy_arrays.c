/* Reads an array or struct where it came from, rather than from a copy that is never changed.
 *
 *     %all = OpLoad %array %uniform
 *     OpStore %copy %all
 *     %p = OpAccessChain %ptr %copy %i        becomes    %p = OpAccessChain %ptr2 %uniform %i
 *
 * The source must be memory that nothing writes. A constant becomes the variable's initializer.
 *
 * Cost: linear in the function.
 */
#include "ir/annotations.h"
#include "ir/build.h"
#include "ir/effects.h"
#include "ir/pointers.h"
#include "ir/types.h"
#include "passes/catalog.h"

typedef struct propagator {
    ir_module *module;
    ir_accesses accesses;
    ir_map *pointees; /* what each chain would point to in the source */
} propagator;

/* Looks through the rebuilding of a value in a type with another layout. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as the limit that it is given
static ir_id copied_from(ir_module *module, ir_id value, uint32_t depth)
{
    const ir_inst *def = ir_def(module, value);
    if (def->op == SpvOpCopyLogical)
        return ir_arg(module, def, 0);
    if (def->op != SpvOpCompositeConstruct || depth == 0)
        return value;
    ir_id whole = 0;
    for (uint32_t index = 0; index < def->count; index++) {
        const ir_inst *part =
            ir_def(module, copied_from(module, ir_arg(module, def, index), depth - 1));
        ir_spend(module, 4);
        if (part->op != SpvOpCompositeExtract || part->count != 2 || part->operands[1] != index ||
            (whole && ir_arg(module, part, 0) != whole))
            return value;
        whole = ir_arg(module, part, 0);
    }
    bool same_shape = whole && ir_member_count(module, ir_type_of(module, whole)) == def->count &&
                      ir_op_of(module, ir_type_of(module, whole)) == ir_op_of(module, def->type);
    return same_shape ? whole : value;
}

/* The loads must keep their types, and the source must be known wherever the copy is read. */
static bool source_serves(propagator *state, const ir_inst *variable, const ir_inst *source)
{
    ir_module *module = state->module;
    const ir_accesses *accesses = &state->accesses;
    ir_map_set(state->pointees, variable->result, ir_pointee(module, source->type));
    for (uint32_t index = 0; index < accesses->chains.count; index++) {
        const ir_inst *chain = accesses->chains.items[index];
        ir_id base = ir_map_get(state->pointees, ir_arg(module, chain, 0));
        ir_map_set(state->pointees, chain->result, ir_type_after_chain(module, base, chain));
    }
    for (uint32_t index = 0; index < accesses->loads.count; index++) {
        const ir_inst *load = accesses->loads.items[index];
        if (ir_map_get(state->pointees, ir_arg(module, load, 0)) != load->type)
            return false;
    }
    const ir_inst *store = accesses->stores.items[0];
    const ir_use *first = ir_first_use(module, variable->result);
    for (const ir_use *use = first; use && source->block; use = use->next) {
        if (first->inst != store || !ir_dominates(store->block, use->inst->block))
            return false;
    }
    return true;
}

/* Push constants and arrays of descriptors may be indexed only by dynamically uniform values, and
 * the chains would lack a NonUniform that the source has. */
static bool may_be_indexed_freely(ir_module *module, const ir_inst *source)
{
    ir_id pointee = ir_pointee(module, source->type);
    return ir_storage_class(module, source->type) == SpvStorageClassUniform &&
           !ir_has_decoration(module, source->result, SpvDecorationNonUniform) &&
           (source->op != SpvOpVariable || ir_op_of(module, pointee) == SpvOpTypeStruct);
}

static void propagate(propagator *state, ir_inst *variable)
{
    ir_module *module = state->module;
    const ir_accesses *accesses = &state->accesses;
    if (!ir_find_accesses(module, variable->result, &state->accesses) ||
        accesses->stores.count != 1)
        return;
    ir_inst *store = accesses->stores.items[0];
    if (ir_arg(module, store, 0) != variable->result)
        return;
    const ir_inst *value = ir_def(module, copied_from(module, ir_arg(module, store, 1), 4));
    if (ir_has_trait(value, IR_CONSTANT) && value->type == ir_pointee(module, variable->type)) {
        ir_rewrite(module, variable, SpvOpVariable,
                   IR_OPERANDS(SpvStorageClassFunction, value->result));
        ir_remove(module, store);
        return;
    }
    if (value->op != SpvOpLoad || ir_effect_of(module, value) != IR_EFFECT_GUARDED ||
        accesses->declares.count)
        return;
    const ir_inst *source = ir_arg_def(module, value, 0);
    if (!may_be_indexed_freely(module, source) || !source_serves(state, variable, source))
        return;
    ir_remove(module, store);
    ir_for_each_use(use, module, variable->result) {
        if (use->inst != store)
            ir_set_arg(module, use->inst, use->index, source->result);
    }
    ir_retype_chains(module, &accesses->chains);
    ir_remove(module, variable);
}

static void propagate_copies(pass_context *context, ir_function *function)
{
    propagator state = {.module = context->module};
    ir_for_each_variable(inst, function) {
        ir_id type = ir_pointee(state.module, inst->type);
        /* A vector is cheaper to load once than component by component. */
        if (inst->count > 1 || !type || !ir_member_count(state.module, type) ||
            ir_op_of(state.module, type) == SpvOpTypeVector)
            continue;
        if (!state.pointees) {
            state.pointees = ir_map_new(context->module);
            ir_analyze(function, IR_DOMINATORS);
            ir_analyze_uses(function);
        }
        propagate(&state, inst);
    }
}

const pass_info pass_copy_arrays = {
    .description = {"copy-propagate-arrays", "Read from the source of a copy that is never changed",
                    NULL},
    .run_on_function = propagate_copies,
    .needs_verified_input = true,
};
