/* Finds, checks and cuts regions. Their size is bounded, and so is the cost. */
#include "passes/fuzz/region.h"

#include "ir/annotations.h"
#include "ir/flow.h"

enum {
    MAX_BLOCKS = 32,
    MAX_INSTS = 200,
    MAX_PROPOSED_STEPS = 24
};

/* The next instruction at the same depth of nesting, or NULL. */
static ir_inst *step_forward(fuzzer *fuzz, const ir_inst *inst)
{
    if (!ir_has_trait(inst, IR_MERGE | IR_TERMINATOR))
        return inst->next;
    const ir_inst *leader = ir_merge_inst(inst->block) ? ir_merge_inst(inst->block) : inst;
    if (leader == inst && inst->op != SpvOpBranch && !ir_has_trait(inst, IR_MERGE))
        return NULL;
    const fuzz_node *next = fuzz_node_of(fuzz, ir_arg_block(fuzz->module, leader, 0));
    bool stays = next && next->header == fuzz_node_of(fuzz, inst->block)->header;
    return stays && !next->is_continue ? next->block->label.next : NULL;
}

static bool ends_statement(const ir_inst *inst)
{
    return inst->prev->op == SpvOpStore || inst->prev->op == SpvOpLabel;
}

/* Regions of whole statements have few values that cross their edges. */
void fuzz_propose_region(fuzzer *fuzz, ir_inst *at, fuzz_field *fields)
{
    bool by_statements = fuzz_random(fuzz, 2);
    for (uint32_t steps = 0; by_statements && steps < MAX_PROPOSED_STEPS && !ends_statement(at);
         steps++)
        at = at->prev;
    uint32_t length = 1 + fuzz_random(fuzz, MAX_PROPOSED_STEPS);
    ir_inst *end = at;
    for (uint32_t steps = 0; steps < 2 * MAX_PROPOSED_STEPS; steps++) {
        ir_inst *next = step_forward(fuzz, end);
        if (!next || (steps >= length && (!by_statements || ends_statement(end))))
            break;
        end = next;
    }
    fields[FUZZ_FROM] = fuzz_position_of(fuzz, at);
    fields[FUZZ_TO] = fuzz_position_of(fuzz, end);
}

static bool reach_block(fuzzer *fuzz, fuzz_region *region, ir_block *block)
{
    fuzz_node *node = fuzz_node_of(fuzz, block);
    if (!node || node->has_stray_edge || node->has_stray_header || block == region->from->block)
        return false;
    if (node->visit != fuzz->visit) {
        node->visit = fuzz->visit;
        ir_push(fuzz->module, &region->nodes, node);
    }
    return region->nodes.count <= MAX_BLOCKS;
}

static bool collect_block(fuzzer *fuzz, fuzz_region *region, ir_inst *inst)
{
    ir_module *module = fuzz->module;
    for (; inst != region->to; inst = inst->next) {
        if (region->insts.count == MAX_INSTS ||
            (inst->op != SpvOpLabel && !fuzz_is_solitary(fuzz, inst)))
            return false;
        ir_push(module, &region->insts, inst);
        ir_map_set(region->is_inside, inst->result, inst->result);
        if (!ir_has_trait(inst, IR_MERGE | IR_TERMINATOR))
            continue;
        ir_for_each_id_operand(index, inst) {
            const ir_inst *def = ir_arg_def(module, inst, index);
            if (def->op == SpvOpLabel && !reach_block(fuzz, region, def->block))
                return false;
        }
        if (ir_has_trait(inst, IR_TERMINATOR)) {
            region->has_exit |= ir_is_return(inst) || inst->op == SpvOpUnreachable;
            return inst->block != region->to->block;
        }
    }
    return true;
}

/* A break, a continue or a fall-through leads to a block that fails this. */
static bool belongs(const fuzzer *fuzz, const fuzz_node *node, const fuzz_node *start)
{
    if (!node->idom || node->idom->visit != fuzz->visit)
        return false;
    if (node->header == start->header)
        return !node->is_continue;
    return node->header && node->header->visit == fuzz->visit;
}

static void find_outputs(fuzzer *fuzz, fuzz_region *region)
{
    ir_module *module = fuzz->module;
    ir_map *uses = ir_map_new(module);
    for (uint32_t at = 0; at < region->insts.count; at++) {
        const ir_inst *inst = region->insts.items[at];
        ir_for_each_id_operand(index, inst) {
            ir_id id = ir_arg(module, inst, index);
            ir_map_set(uses, id, ir_map_get(uses, id) + 1);
        }
    }
    for (uint32_t at = 0; at < region->insts.count; at++) {
        ir_inst *inst = region->insts.items[at];
        if (inst->type && ir_use_count(module, inst->result) > ir_map_get(uses, inst->result))
            ir_push(module, &region->outputs, inst);
    }
}

bool fuzz_find_region(fuzzer *fuzz, const fuzz_field *fields, fuzz_region *region)
{
    ir_inst *from = fuzz_find_point(fuzz, fields[FUZZ_FROM]);
    ir_inst *to = fuzz_find_point(fuzz, fields[FUZZ_TO]);
    if (!from || !to || from == to || !fuzz_can_split(fuzz, from) || !fuzz_can_split(fuzz, to))
        return false;
    *region = (fuzz_region){.from = from, .to = to, .is_inside = ir_map_new(fuzz->module)};
    fuzz_node *start = fuzz_node_of(fuzz, from->block);
    start->visit = ++fuzz->visit;
    ir_push(fuzz->module, &region->nodes, start);
    for (uint32_t at = 0; at < region->nodes.count; at++) {
        if (!collect_block(fuzz, region, at ? &region->nodes.items[at]->block->label : from))
            return false;
    }
    for (uint32_t at = 1; at < region->nodes.count; at++) {
        if (!belongs(fuzz, region->nodes.items[at], start))
            return false;
    }
    const fuzz_node *end = fuzz_node_of(fuzz, to->block);
    if (end->visit != fuzz->visit || end->header != start->header)
        return false;
    find_outputs(fuzz, region);
    return true;
}

bool fuzz_outputs_are_portable(fuzzer *fuzz, const fuzz_region *region)
{
    for (uint32_t at = 0; at < region->outputs.count; at++) {
        ir_id output = region->outputs.items[at]->result;
        if (!fuzz_is_portable(fuzz, output) || !fuzz_is_available(fuzz, output, region->to))
            return false;
    }
    return true;
}

void fuzz_cut_region(fuzzer *fuzz, fuzz_region *region)
{
    region->after = fuzz_split(fuzz, region->to);
    region->last = region->after->idom;
    region->first = fuzz_split(fuzz, region->from);
    region->before = region->first->idom;
    for (uint32_t at = 0; at < region->nodes.count; at++) {
        if (region->nodes.items[at] == region->after)
            region->nodes.items[at] = region->last;
    }
}

void fuzz_nest_region(fuzz_region *region, fuzz_node *header)
{
    for (uint32_t at = 0; at < region->nodes.count; at++) {
        if (region->nodes.items[at]->header == region->before->header)
            region->nodes.items[at]->header = header;
    }
}

void fuzz_redefine(fuzzer *fuzz, ir_inst *output, ir_inst *before, SpvOp op,
                   const uint32_t *operands, uint32_t count)
{
    ir_module *module = fuzz->module;
    ir_inst *arithmetic_only =
        ir_find_decoration(module, output->result, SpvDecorationNoContraction);
    if (arithmetic_only)
        ir_remove(module, arithmetic_only);
    ir_rewrite(module, output, op, operands, count);
    ir_move(module, output, before);
}
