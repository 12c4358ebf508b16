/* Replaces a call with a copy of its callee, which must be small and have one return. The nodes of
 * the copy, with their facts, are made from the callee's. */
#include "ir/inline.h"
#include "ir/types.h"
#include "passes/fuzz/transformation.h"

enum {
    CALL
};

static bool applicable(fuzzer *fuzz, const fuzz_field *fields)
{
    ir_module *module = fuzz->module;
    const ir_inst *call = fuzz_find_inst(fuzz, fields[CALL]);
    if (!call || call->op != SpvOpFunctionCall || !fuzz_can_split(fuzz, call) ||
        (ir_op_of(module, call->type) != SpvOpTypeVoid && !fuzz_is_portable(fuzz, call->result)))
        return false;
    ir_function *function = fuzz_find_function(fuzz, ir_arg(module, call, 0));
    const fuzz_node *node = fuzz_node_of(fuzz, call->block);
    if (!function || !fuzz_is_small(function) || !fuzz_can_nest(node))
        return false;
    ir_callee callee = ir_study_callee(function);
    return callee.depth <= FUZZ_MAX_NESTING &&
           ir_can_inline(&callee, node->in_continue, FUZZ_MAX_NESTING);
}

static ir_block *copy_of(fuzzer *fuzz, const ir_map *renamed, const ir_block *block)
{
    return ir_def(fuzz->module, ir_map_get(renamed, ir_block_id(block)))->block;
}

static fuzz_node *node_of_copy(fuzzer *fuzz, const ir_map *renamed, const fuzz_node *node)
{
    return fuzz_node_of(fuzz, copy_of(fuzz, renamed, node->block));
}

/* The callee's first block has gone into `site`. Returns the node of the block that returned. */
static fuzz_node *copy_nodes(fuzzer *fuzz, ir_function *callee, const ir_map *renamed,
                             fuzz_node *site)
{
    ir_for_each_block(block, callee) {
        const fuzz_node *node = fuzz_node_of(fuzz, block);
        if (!node || !node->idom)
            continue;
        fuzz_node *copy = fuzz_add_node(fuzz, copy_of(fuzz, renamed, block), node);
        copy->is_dead |= site->is_dead;
        copy->in_continue |= site->in_continue;
    }
    fuzz_node *exit = site;
    ir_for_each_block(block, callee) {
        const fuzz_node *node = fuzz_node_of(fuzz, block);
        if (!node || !node->idom)
            continue;
        fuzz_node *copy = node_of_copy(fuzz, renamed, node);
        copy->idom = node_of_copy(fuzz, renamed, node->idom);
        copy->header = node->header ? node_of_copy(fuzz, renamed, node->header) : site->header;
        copy->preds = NULL;
        for (const fuzz_edge *edge = node->preds; edge; edge = edge->next)
            fuzz_add_edge(fuzz, node_of_copy(fuzz, renamed, edge->from), copy);
        if (ir_is_return(ir_terminator(block)))
            exit = copy;
    }
    return exit;
}

static void apply(fuzzer *fuzz, const fuzz_field *fields)
{
    ir_inst *call = fuzz_find_inst(fuzz, fields[CALL]);
    ir_function *callee = ir_arg_function(fuzz->module, call, 0);
    /* With a block of its own after the call, no other node refers to the one that is taken apart.
     */
    fuzz_node *after = fuzz_split(fuzz, call->next);
    fuzz_node *site = after->idom;
    ir_map *renamed = ir_map_new(fuzz->module);
    ir_inline_call(call, ir_markers_at(call), renamed);
    if (after->block->prev == site->block)
        return;
    fuzz_node *rest = fuzz_add_node(fuzz, after->block->prev, after);
    fuzz_set_only_edge(fuzz, copy_nodes(fuzz, callee, renamed, site), rest);
    fuzz_set_only_edge(fuzz, rest, after);
}

const fuzz_kind fuzz_inline_call = {
    .description = {"inline-call", "Replace a call with a copy of its callee", NULL},
    .fields = {{"call", FUZZ_ID, NULL}},
    .fresh_count = 1,
    .site = FUZZ_AT_CALL,
    .weight = 2,
    .propose = fuzz_propose_position,
    .applicable = applicable,
    .apply = apply,
};
