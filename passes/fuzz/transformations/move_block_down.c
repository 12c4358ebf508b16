/* Swaps a block with the next in the binary, unless it dominates that. */
#include "passes/fuzz/transformation.h"

enum {
    BLOCK
};

static bool applicable(fuzzer *fuzz, const fuzz_field *fields)
{
    const fuzz_node *node = fuzz_find_node(fuzz, fields[BLOCK].value);
    const fuzz_node *next = node ? fuzz_node_of(fuzz, node->block->next) : NULL;
    /* Dominators come first, so a neighbour that dominates does so immediately. */
    return next && next->idom != node;
}

static void apply(fuzzer *fuzz, const fuzz_field *fields)
{
    ir_block *block = fuzz_find_node(fuzz, fields[BLOCK].value)->block;
    ir_block_move(block->next, block);
}

const fuzz_kind fuzz_move_block_down = {
    .description = {"move-block-down", "Swap a block with the next one in the binary", NULL},
    .fields = {{"block", FUZZ_ID, NULL}},
    .weight = 3,
    .propose = fuzz_propose_block,
    .applicable = applicable,
    .apply = apply,
};
