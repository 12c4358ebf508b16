/* Moves a region into a function of its own, and calls that.
 *
 * The values and variables that it uses become parameters. The values that are used after it come
 * back as the result, in a struct if there are several. A copy of a dead block is dead.
 */
#include "ir/annotations.h"
#include "ir/types.h"
#include "passes/fuzz/region.h"

enum {
    MAX_VALUES = 16 /* that go in, and that come out */
};

typedef struct outline {
    fuzz_region region;
    ir_words inputs;
    ir_map *renamed;
    ir_function *function;
} outline;

/* A pointer argument must be a whole variable. */
static bool can_be_argument(fuzzer *fuzz, const ir_inst *def)
{
    ir_module *module = fuzz->module;
    if (fuzz_is_portable(fuzz, def->result))
        return true;
    return (def->op == SpvOpVariable || def->op == SpvOpFunctionParameter) &&
           fuzz_is_data_type(fuzz, ir_pointee(module, def->type)) &&
           ir_storage_class(module, def->type) == SpvStorageClassFunction &&
           !ir_has_decoration(module, def->result, SpvDecorationVolatile);
}

static bool find_inputs(fuzzer *fuzz, outline *plan)
{
    ir_module *module = fuzz->module;
    ir_map *seen = ir_map_new(module);
    for (uint32_t at = 0; at < plan->region.insts.count; at++) {
        const ir_inst *inst = plan->region.insts.items[at];
        ir_for_each_id_operand(index, inst) {
            const ir_inst *def = ir_arg_def(module, inst, index);
            if (!def->block || def->op == SpvOpFunction || def->op == SpvOpLabel ||
                ir_map_get(plan->region.is_inside, def->result) || ir_map_get(seen, def->result))
                continue;
            if (!can_be_argument(fuzz, def))
                return false;
            ir_map_set(seen, def->result, 1);
            ir_push(module, &plan->inputs, def->result);
        }
    }
    return plan->inputs.count <= MAX_VALUES;
}

static bool find_outline(fuzzer *fuzz, const fuzz_field *fields, outline *plan)
{
    *plan = (outline){0};
    /* Debug scopes belong to their function. */
    if (fuzz->module->has_debug_info || !fuzz_find_region(fuzz, fields, &plan->region) ||
        plan->region.has_exit || plan->region.outputs.count > MAX_VALUES)
        return false;
    /* A type with a layout may not be the member of a struct without one. */
    for (uint32_t at = 0; at < plan->region.outputs.count; at++) {
        if (!fuzz_is_simple_type(fuzz, plan->region.outputs.items[at]->type))
            return false;
    }
    return fuzz_outputs_are_portable(fuzz, &plan->region) && find_inputs(fuzz, plan);
}

static bool applicable(fuzzer *fuzz, const fuzz_field *fields)
{
    outline plan;
    return find_outline(fuzz, fields, &plan);
}

/* The region's blocks, each after its dominator. */
static void sort_nodes(fuzzer *fuzz, fuzz_region *region)
{
    fuzz_node **nodes = region->nodes.items;
    region->before->visit = ++fuzz->visit;
    for (uint32_t placed = 0; placed < region->nodes.count; placed++) {
        uint32_t next = placed;
        while (nodes[next]->idom->visit != fuzz->visit)
            next++;
        fuzz_node *node = nodes[next];
        for (; next > placed; next--)
            nodes[next] = nodes[next - 1];
        nodes[placed] = node;
        node->visit = fuzz->visit;
    }
}

static void name_copies(ir_module *module, outline *plan)
{
    plan->renamed = ir_map_new(module);
    for (uint32_t at = 0; at < plan->inputs.count; at++)
        ir_map_set(plan->renamed, plan->inputs.items[at], ir_new_id(module));
    for (uint32_t at = 0; at < plan->region.nodes.count; at++) {
        ir_block *block = plan->region.nodes.items[at]->block;
        ir_map_set(plan->renamed, ir_block_id(block), ir_new_id(module));
        ir_for_each_inst(inst, block) {
            if (inst->result)
                ir_map_set(plan->renamed, inst->result, ir_new_id(module));
        }
    }
}

static ir_id result_type(ir_module *module, const ir_insts *outputs)
{
    uint32_t types[MAX_VALUES];
    for (uint32_t at = 0; at < outputs->count; at++)
        types[at] = outputs->items[at]->type;
    if (outputs->count == 1)
        return types[0];
    if (!outputs->count)
        return ir_global(module, SpvOpTypeVoid, 0, NULL, 0);
    return ir_global(module, SpvOpTypeStruct, 0, types, outputs->count);
}

static void declare_function(fuzzer *fuzz, outline *plan)
{
    ir_module *module = fuzz->module;
    uint32_t types[1 + MAX_VALUES] = {result_type(module, &plan->region.outputs)};
    for (uint32_t at = 0; at < plan->inputs.count; at++)
        types[1 + at] = ir_type_of(module, plan->inputs.items[at]);
    ir_id type = ir_global(module, SpvOpTypeFunction, 0, types, 1 + plan->inputs.count);
    plan->function = ir_function_append(module, types[0], fuzz_fresh(fuzz), type);
    for (uint32_t at = 0; at < plan->inputs.count; at++) {
        ir_id parameter = ir_map_get(plan->renamed, plan->inputs.items[at]);
        ir_insert(module, &plan->function->head.label, SpvOpFunctionParameter, types[1 + at],
                  parameter, NULL, 0);
        ir_copy_value_decorations(module, plan->inputs.items[at], parameter);
    }
}

static void return_outputs(fuzzer *fuzz, const outline *plan, ir_block *block)
{
    const ir_insts *outputs = &plan->region.outputs;
    uint32_t values[MAX_VALUES] = {0};
    for (uint32_t at = 0; at < outputs->count; at++)
        values[at] = ir_map_get(plan->renamed, outputs->items[at]->result);
    if (outputs->count > 1)
        values[0] = ir_build_list(ir_append_to(block), SpvOpCompositeConstruct,
                                  ir_return_type(plan->function), values, outputs->count);
    ir_insert(fuzz->module, &block->label, outputs->count ? SpvOpReturnValue : SpvOpReturn, 0, 0,
              values, outputs->count > 0);
}

static void copy_blocks(fuzzer *fuzz, const outline *plan)
{
    const fuzz_region *region = &plan->region;
    for (uint32_t at = 0; at < region->nodes.count; at++) {
        ir_block *block = region->nodes.items[at]->block;
        ir_block *copy =
            ir_block_insert(&plan->function->tail, ir_map_get(plan->renamed, ir_block_id(block)));
        ir_for_each_inst(inst, block) {
            if (inst == ir_terminator(region->last->block))
                return_outputs(fuzz, plan, copy);
            else
                ir_insert_clone(fuzz->module, &copy->label, inst,
                                ir_map_get(plan->renamed, inst->result), plan->renamed);
        }
        /* The new function's graph takes the fact from this node. */
        fuzz_facts_of(fuzz, ir_block_id(copy))->node = region->nodes.items[at];
    }
}

static void replace_region_by_call(fuzzer *fuzz, const outline *plan)
{
    ir_module *module = fuzz->module;
    const fuzz_region *region = &plan->region;
    uint32_t operands[1 + MAX_VALUES] = {ir_function_id(plan->function)};
    for (uint32_t at = 0; at < plan->inputs.count; at++)
        operands[1 + at] = plan->inputs.items[at];
    ir_inst *end = ir_terminator(region->before->block);
    ir_id call = ir_insert(module, end, SpvOpFunctionCall, ir_return_type(plan->function),
                           fuzz_fresh(fuzz), operands, 1 + plan->inputs.count)
                     ->result;
    bool is_struct = region->outputs.count > 1;
    for (uint32_t at = 0; at < region->outputs.count; at++)
        fuzz_redefine(fuzz, region->outputs.items[at], end,
                      is_struct ? SpvOpCompositeExtract : SpvOpCopyObject,
                      (const uint32_t[]){call, at}, 1 + is_struct);
    fuzz_branch(fuzz, region->before, region->after);
    fuzz_set_only_edge(fuzz, region->before, region->after);
    for (uint32_t at = 0; at < region->nodes.count; at++)
        ir_block_remove(region->nodes.items[at]->block);
}

static void apply(fuzzer *fuzz, const fuzz_field *fields)
{
    outline plan;
    find_outline(fuzz, fields, &plan);
    fuzz_cut_region(fuzz, &plan.region);
    sort_nodes(fuzz, &plan.region);
    name_copies(fuzz->module, &plan);
    declare_function(fuzz, &plan);
    copy_blocks(fuzz, &plan);
    replace_region_by_call(fuzz, &plan);
    fuzz_learn_function(fuzz, plan.function);
}

const fuzz_kind fuzz_outline_function = {
    .description = {"outline-function", "Move a region into a new function", NULL},
    .fields = {{"from", FUZZ_POSITION, NULL}, {"to", FUZZ_POSITION, NULL}},
    .fresh_count = 4,
    .weight = 3,
    .propose = fuzz_propose_region,
    .applicable = applicable,
    .apply = apply,
};
