/* Makes a synonym with a phi that takes the same value on every edge into the block of AT. */
#include "passes/fuzz/synonym.h"

enum {
    MAX_PREDECESSORS = 32
};

static bool applicable(fuzzer *fuzz, const fuzz_field *fields)
{
    if (!fuzz_can_make_synonym(fuzz, fields))
        return false;
    const fuzz_node *node = fuzz_node_of(fuzz, fuzz_find_point(fuzz, fields[FUZZ_AT])->block);
    uint32_t count = 0;
    for (const fuzz_edge *edge = node->preds; edge && count <= MAX_PREDECESSORS; edge = edge->next)
        count++;
    return count && count <= MAX_PREDECESSORS && !node->has_stray_edge &&
           ir_def(fuzz->module, fields[FUZZ_VALUE].value)->block != node->block;
}

static void apply(fuzzer *fuzz, const fuzz_field *fields)
{
    ir_module *module = fuzz->module;
    ir_inst *point = fuzz_find_point(fuzz, fields[FUZZ_AT]);
    ir_id value = fields[FUZZ_VALUE].value;
    uint32_t operands[2 * MAX_PREDECESSORS];
    uint32_t count = 0;
    for (const fuzz_edge *edge = fuzz_node_of(fuzz, point->block)->preds; edge; edge = edge->next) {
        operands[count++] = value;
        operands[count++] = ir_block_id(edge->from->block);
    }
    const ir_inst *phi = ir_insert(module, fuzz_block_top(point->block), SpvOpPhi,
                                   ir_type_of(module, value), fuzz_fresh(fuzz), operands, count);
    fuzz_finish_synonym(fuzz, fields, phi->result, point);
}

const fuzz_kind fuzz_add_phi_synonym = {
    .description = {"add-phi-synonym", "Pass a value through a new phi", NULL},
    .fields = {{"at", FUZZ_POSITION, NULL}, {"value", FUZZ_ID, NULL}},
    .fresh_count = 1,
    .weight = 3,
    .follow_up = &fuzz_replace_with_synonym,
    .propose = fuzz_propose_synonym,
    .applicable = applicable,
    .apply = apply,
};
