/* Dominators, constructs and predecessors of the reachable blocks, kept exact through every edit.
 *
 * The IR's analyses are rebuilt after a change of control flow, which would make a long log
 * quadratic. Here an edit touches a few nodes, and a query walks a bounded way and then says no.
 *
 * Other nodes refer to a block by its end: as their dominator, header or predecessor. So when a
 * block is split, its node goes with the lower half, and nothing else needs to be told.
 */
#ifndef PASSES_FUZZ_GRAPH_H
#define PASSES_FUZZ_GRAPH_H

#include "passes/fuzz/fuzzer.h"

enum {
    FUZZ_MAX_NESTING = 12, /* far below what any driver handles, since calls add to it */
    FUZZ_MAX_CLIMB = 128   /* steps up the dominator tree */
};

typedef struct fuzz_edge {
    struct fuzz_node *from;
    struct fuzz_edge *next;
} fuzz_edge;

typedef struct fuzz_node {
    ir_block *block;
    struct fuzz_node *idom;
    struct fuzz_node *header; /* of the innermost construct; a header lies outside its own */
    fuzz_edge *preds;
    uint32_t visit;
    bool is_dead; /* the fact that it never runs */
    bool is_merge, is_continue, in_continue;
    bool has_stray_edge;   /* an unreachable block branches here, and is not among `preds` */
    bool has_stray_header; /* an unreachable header names it as its merge or continue target */
} fuzz_node;

/* NULL for a block that is unreachable, or whose function is. */
static inline fuzz_node *fuzz_node_of(fuzzer *fuzz, const ir_block *block)
{
    return fuzz_facts_of(fuzz, ir_block_id(block))->node;
}

/* The same for any number that a record gives as a label. */
fuzz_node *fuzz_find_node(fuzzer *fuzz, ir_id label);

/* Gives a block a node that starts as a copy of `like`. */
fuzz_node *fuzz_add_node(fuzzer *fuzz, ir_block *block, const fuzz_node *like);

/* Analyses the whole function. A block that was dead stays so, and so is all that it dominates. */
void fuzz_build_graph(fuzzer *fuzz, ir_function *function);

/* Fails unless the nodes agree with a fresh analysis. */
void fuzz_check_graph(fuzzer *fuzz);

/* May miss a dominator that lies far above. */
bool fuzz_dominates(const fuzz_node *above, const fuzz_node *below);

/* Whether one more construct around the block stays within the nesting that drivers handle. */
bool fuzz_can_nest(const fuzz_node *node);

bool fuzz_can_split(fuzzer *fuzz, const ir_inst *first);

/* Moves `first` and what follows into a fresh block, to which the old one then branches. Returns
 * the lower half, whose `idom` is the upper. */
fuzz_node *fuzz_split(fuzzer *fuzz, ir_inst *first);

/* A fresh, empty block after `pred`, which is to be its only predecessor. */
fuzz_node *fuzz_add_block(fuzzer *fuzz, fuzz_node *pred, fuzz_node *header);

/* Notes an edge. Phis, terminators and dominators are the caller's. */
void fuzz_add_edge(fuzzer *fuzz, fuzz_node *from, fuzz_node *to);

/* Makes `from` the only predecessor of `to`, and its dominator. */
void fuzz_set_only_edge(fuzzer *fuzz, fuzz_node *from, fuzz_node *to);

/* Ends a block, which may have a terminator yet, with a plain branch. */
void fuzz_branch(fuzzer *fuzz, const fuzz_node *from, const fuzz_node *to);

/* Turns a block's plain branch into one on the constant `when`, which always goes to `taken`. The
 * branch becomes the focus, so that its condition can be obscured. */
void fuzz_guard(fuzzer *fuzz, const fuzz_node *from, bool when, const fuzz_node *taken,
                const fuzz_node *other);

/* Makes a block the header of a selection. */
void fuzz_set_merge(fuzzer *fuzz, const fuzz_node *header, fuzz_node *merge);

#endif
