/* Adds a break or a continue that is never taken.
 *
 *     OpBranch %next    ->    OpBranchConditional %true %next %merge
 *
 * The new edge can lift the target's dominator. The blocks that it lifts it past dominate less than
 * before, so none of their values may be used outside them.
 */
#include "ir/flow.h"
#include "passes/fuzz/transformation.h"

enum {
    BLOCK,
    WHEN
};

enum {
    MAX_BYPASSED_INSTS = 200
};

typedef struct jump {
    fuzz_node *from, *next, *target;
    fuzz_node *header;    /* of the loop or switch */
    fuzz_node *dominator; /* of the target, once the edge is there */
} jump;

static fuzz_node *merge_operand(fuzzer *fuzz, const fuzz_node *header, uint32_t index)
{
    return fuzz_node_of(fuzz, ir_arg_block(fuzz->module, ir_merge_inst(header->block), index));
}

static bool find_target(fuzzer *fuzz, const fuzz_field *fields, bool continues, jump *edge)
{
    fuzz_node *from = fuzz_find_node(fuzz, fields[BLOCK].value);
    if (!from || from->in_continue || ir_terminator(from->block)->op != SpvOpBranch ||
        ir_merge_inst(from->block))
        return false;
    fuzz_node *header = from->header;
    while (header && !ir_is_loop_header(header->block) &&
           (continues || ir_terminator(header->block)->op != SpvOpSwitch))
        header = header->header;
    if (!header)
        return false;
    *edge = (jump){
        .from = from,
        .next = fuzz_node_of(fuzz, ir_arg_block(fuzz->module, ir_terminator(from->block), 0)),
        .target = merge_operand(fuzz, header, continues),
        .header = header,
    };
    return edge->target && edge->target != edge->next && edge->target != header;
}

static fuzz_node *common_dominator(fuzzer *fuzz, fuzz_node *first, fuzz_node *second)
{
    fuzz->visit++;
    for (uint32_t steps = 0; first && steps < FUZZ_MAX_CLIMB; steps++, first = first->idom)
        first->visit = fuzz->visit;
    for (uint32_t steps = 0; second && steps < FUZZ_MAX_CLIMB; steps++, second = second->idom) {
        if (second->visit == fuzz->visit)
            return second;
    }
    return NULL;
}

static bool bypassed_values_stay_inside(fuzzer *fuzz, const jump *edge)
{
    ir_module *module = fuzz->module;
    const fuzz_node *merge = merge_operand(fuzz, edge->header, 0);
    ir_map *uses = ir_map_new(module);
    uint32_t count = 0;
    /* Upwards, so that a value's users in these blocks are counted before it is reached. */
    for (const fuzz_node *node = edge->target->idom; node != edge->dominator; node = node->idom) {
        /* Only the target's dominator may change. */
        if (!ir_is_loop_header(edge->header->block) ||
            (merge && merge != edge->target && merge->idom == node))
            return false;
        ir_for_each_inst_reverse(inst, node->block) {
            if (++count > MAX_BYPASSED_INSTS ||
                (inst->result &&
                 ir_use_count(module, inst->result) != ir_map_get(uses, inst->result)))
                return false;
            ir_for_each_id_operand(index, inst) {
                ir_id id = ir_arg(module, inst, index);
                ir_map_set(uses, id, ir_map_get(uses, id) + 1);
            }
        }
    }
    return true;
}

static bool find_jump(fuzzer *fuzz, const fuzz_field *fields, bool continues, jump *edge)
{
    if (!find_target(fuzz, fields, continues, edge))
        return false;
    ir_for_each_phi(phi, edge->target->block) {
        if (!fuzz_is_data_type(fuzz, phi->type))
            return false;
    }
    edge->dominator = common_dominator(fuzz, edge->from, edge->target->idom);
    return edge->dominator && bypassed_values_stay_inside(fuzz, edge);
}

static void add_jump(fuzzer *fuzz, const fuzz_field *fields, bool continues)
{
    jump edge;
    if (!find_jump(fuzz, fields, continues, &edge))
        return;
    ir_for_each_phi(phi, edge.target->block)
        ir_phi_add(fuzz->module, phi, ir_null(fuzz->module, phi->type), edge.from->block);
    fuzz_guard(fuzz, edge.from, fields[WHEN].value, edge.next, edge.target);
    fuzz_add_edge(fuzz, edge.from, edge.target);
    edge.target->idom = edge.dominator;
}

static bool can_break(fuzzer *fuzz, const fuzz_field *fields)
{
    return find_jump(fuzz, fields, false, &(jump){0});
}

static bool can_continue(fuzzer *fuzz, const fuzz_field *fields)
{
    return find_jump(fuzz, fields, true, &(jump){0});
}

static void add_break(fuzzer *fuzz, const fuzz_field *fields)
{
    add_jump(fuzz, fields, false);
}

static void add_continue(fuzzer *fuzz, const fuzz_field *fields)
{
    add_jump(fuzz, fields, true);
}

const fuzz_kind fuzz_add_dead_break = {
    .description = {"add-dead-break", "Add a break from a loop or switch that is never taken",
                    NULL},
    .fields = {{"block", FUZZ_ID, NULL}, {"when", FUZZ_CHOICE, fuzz_truth_values}},
    .fresh_count = 1,
    .weight = 6,
    .follow_up = &fuzz_obscure_constant,
    .propose = fuzz_propose_block,
    .applicable = can_break,
    .apply = add_break,
};

const fuzz_kind fuzz_add_dead_continue = {
    .description = {"add-dead-continue", "Add a continue that is never taken", NULL},
    .fields = {{"block", FUZZ_ID, NULL}, {"when", FUZZ_CHOICE, fuzz_truth_values}},
    .fresh_count = 1,
    .weight = 6,
    .follow_up = &fuzz_obscure_constant,
    .propose = fuzz_propose_block,
    .applicable = can_continue,
    .apply = add_continue,
};
