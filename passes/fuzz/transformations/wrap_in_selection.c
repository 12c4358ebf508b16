/* Puts a region into the arm of a selection that is always taken. The other arm is a dead block.
 *
 *     a; b;    ->    if (true) { a; b; } else { }
 *
 * A value that is used after the region leaves it through a phi, which takes over its id.
 */
#include "passes/fuzz/region.h"

enum {
    ARM = FUZZ_REGION_FIELDS
};

enum {
    THEN,
    ELSE,
    CASE,
    DEFAULT
};

static const char *const arms[] = {"then", "else", "case", "default", NULL};

static bool applicable(fuzzer *fuzz, const fuzz_field *fields)
{
    fuzz_region region;
    return fuzz_find_region(fuzz, fields, &region) && fuzz_can_nest(region.nodes.items[0]) &&
           fuzz_outputs_are_portable(fuzz, &region);
}

static void rename_operands(ir_module *module, ir_block *block, const ir_map *renamed)
{
    ir_for_each_inst(inst, block) {
        ir_for_each_id_operand(index, inst) {
            ir_id id = ir_map_get(renamed, ir_arg(module, inst, index));
            if (id)
                ir_set_arg(module, inst, index, id);
        }
    }
}

static void pass_outputs_through_phis(fuzzer *fuzz, const fuzz_region *region,
                                      const fuzz_node *dead)
{
    ir_module *module = fuzz->module;
    ir_map *renamed = ir_map_new(module);
    for (uint32_t at = 0; at < region->outputs.count; at++) {
        ir_inst *output = region->outputs.items[at];
        ir_map_set(renamed, output->result,
                   ir_insert_clone(module, output, output, 0, NULL)->result);
    }
    for (uint32_t at = 0; at < region->outputs.count; at++) {
        ir_inst *output = region->outputs.items[at];
        ir_id null = ir_null(module, output->type);
        fuzz_redefine(fuzz, output, region->after->block->label.next, SpvOpPhi,
                      IR_OPERANDS(ir_map_get(renamed, output->result),
                                  ir_block_id(region->last->block), null,
                                  ir_block_id(dead->block)));
    }
    for (uint32_t at = 0; at < region->nodes.count; at++)
        rename_operands(module, region->nodes.items[at]->block, renamed);
}

static void switch_to_region(fuzzer *fuzz, const fuzz_region *region, const fuzz_node *dead,
                             bool by_default)
{
    ir_id selector = ir_uint(fuzz->module, by_default);
    ir_id default_target = ir_block_id((by_default ? region->first : dead)->block);
    ir_id case_target = ir_block_id((by_default ? dead : region->first)->block);
    fuzz->focus = ir_terminator(region->before->block);
    ir_rewrite(fuzz->module, fuzz->focus, SpvOpSwitch,
               IR_OPERANDS(selector, default_target, 0, case_target));
}

static void apply(fuzzer *fuzz, const fuzz_field *fields)
{
    fuzz_region region;
    fuzz_find_region(fuzz, fields, &region);
    fuzz_cut_region(fuzz, &region);
    fuzz_nest_region(&region, region.before);

    fuzz_node *dead = fuzz_add_block(fuzz, region.before, region.before);
    dead->is_dead = true;
    fuzz_branch(fuzz, dead, region.after);
    fuzz_add_edge(fuzz, dead, region.after);
    region.after->idom = region.before;
    pass_outputs_through_phis(fuzz, &region, dead);

    uint32_t arm = fields[ARM].value;
    if (arm == THEN || arm == ELSE)
        fuzz_guard(fuzz, region.before, arm == THEN, region.first, dead);
    else
        switch_to_region(fuzz, &region, dead, arm == DEFAULT);
    fuzz_set_merge(fuzz, region.before, region.after);
}

const fuzz_kind fuzz_wrap_in_selection = {
    .description = {"wrap-in-selection", "Put a region into an if or a switch that always runs it",
                    NULL},
    .fields = {{"from", FUZZ_POSITION, NULL},
               {"to", FUZZ_POSITION, NULL},
               {"arm", FUZZ_CHOICE, arms}},
    .fresh_count = 3,
    .weight = 6,
    .follow_up = &fuzz_obscure_constant,
    .propose = fuzz_propose_region,
    .applicable = applicable,
    .apply = apply,
};
