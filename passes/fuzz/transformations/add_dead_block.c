/* Adds a block that never runs.
 *
 *     %5 = OpLabel               %5 = OpLabel
 *          OpBranch %8    ->          OpSelectionMerge %8 None
 *                                     OpBranchConditional %true %8 %100
 *                              %100 = OpLabel
 *                                     OpBranch %8
 *
 * The successor becomes a merge block, so it must not be one yet, and must be entered from here.
 */
#include "ir/flow.h"
#include "passes/fuzz/transformation.h"

enum {
    BLOCK,
    WHEN
};

static fuzz_node *successor_of(fuzzer *fuzz, const fuzz_node *node)
{
    return fuzz_node_of(fuzz, ir_arg_block(fuzz->module, ir_terminator(node->block), 0));
}

static bool applicable(fuzzer *fuzz, const fuzz_field *fields)
{
    const fuzz_node *node = fuzz_find_node(fuzz, fields[BLOCK].value);
    if (!node || ir_terminator(node->block)->op != SpvOpBranch || ir_merge_inst(node->block))
        return false;
    /* Neither a back edge nor a fall-through leads to a block that this one dominates. */
    const fuzz_node *successor = successor_of(fuzz, node);
    return !successor->is_merge && !successor->is_continue && !successor->has_stray_header &&
           successor->idom == node && fuzz_can_nest(node);
}

static void apply(fuzzer *fuzz, const fuzz_field *fields)
{
    ir_module *module = fuzz->module;
    fuzz_node *node = fuzz_find_node(fuzz, fields[BLOCK].value);
    fuzz_node *successor = successor_of(fuzz, node);
    fuzz_node *dead = fuzz_add_block(fuzz, node, node);
    dead->is_dead = true;
    fuzz_branch(fuzz, dead, successor);
    fuzz_add_edge(fuzz, dead, successor);
    ir_for_each_phi(phi, successor->block)
        ir_phi_add(module, phi, ir_phi_value(module, phi, node->block), dead->block);
    fuzz_guard(fuzz, node, fields[WHEN].value, successor, dead);
    fuzz_set_merge(fuzz, node, successor);
}

const fuzz_kind fuzz_add_dead_block = {
    .description = {"add-dead-block", "Branch around a new block that never runs", NULL},
    .fields = {{"block", FUZZ_ID, NULL}, {"when", FUZZ_CHOICE, fuzz_truth_values}},
    .fresh_count = 1,
    .weight = 10,
    .follow_up = &fuzz_obscure_constant,
    .propose = fuzz_propose_block,
    .applicable = applicable,
    .apply = apply,
};
