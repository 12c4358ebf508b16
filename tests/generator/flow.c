/* Blocks and branches. Each edge carries the locals' values, so a block gets its phis as it starts.
 * A value that all edges agree on gets none, which is how values come to escape constructs. */
#include "internal.h"

#include <stdlib.h>

gen_label gen_new_label(generator *g)
{
    return (gen_label){.id = gen_new_id(g)};
}

void gen_edge_to(generator *g, gen_label *label)
{
    if (label->edges && label->edges->from == g->block)
        return;
    gen_edge *edge = gen_reallocate(NULL, sizeof *edge);
    *edge = (gen_edge){.next = label->edges, .from = g->block, .state = g->state};
    label->edges = edge;
}

void gen_branch(generator *g, gen_label *label)
{
    if (!g->block)
        return;
    gen_edge_to(g, label);
    GEN_DO(g, SpvOpBranch, label->id);
    g->block = 0;
}

void gen_branch_if(generator *g, gen_id condition, gen_label *if_true, gen_label *if_false)
{
    gen_edge_to(g, if_true);
    gen_edge_to(g, if_false);
    GEN_DO(g, SpvOpBranchConditional, condition, if_true->id, if_false->id);
    g->block = 0;
}

void gen_terminate(generator *g, SpvOp op)
{
    gen_put(&g->body, op, NULL, 0);
    g->block = 0;
}

static bool edges_agree(const gen_label *label, uint32_t local)
{
    for (const gen_edge *edge = label->edges; edge; edge = edge->next) {
        if (edge->state.values[local] != label->edges->state.values[local])
            return false;
    }
    return true;
}

/* Returns the offset of two more operands, left for a back edge, if one is wanted. */
static size_t finish_phi(generator *g, size_t start, bool for_back_edge)
{
    if (!for_back_edge)
        return 0;
    gen_extend(&g->body, start, GEN_LIST(0, 0));
    return g->body.count - 2;
}

static size_t put_phi(generator *g, const gen_label *label, uint32_t local, bool for_back_edge)
{
    size_t start = g->body.count;
    g->state.values[local] = gen_op(g, SpvOpPhi, g->locals[local].type->id, NULL, 0);
    for (const gen_edge *edge = label->edges; edge; edge = edge->next)
        gen_extend(&g->body, start, GEN_LIST(edge->state.values[local], edge->from));
    return finish_phi(g, start, for_back_edge);
}

static void start_block(generator *g, const gen_label *label)
{
    GEN_DO(g, SpvOpLabel, label->id);
    g->block = label->id;
    if (!label->edges)
        return;
    g->state = label->edges->state;
    for (const gen_edge *edge = label->edges; edge; edge = edge->next) {
        if (edge->state.held_value != g->state.held_value)
            g->state.held_value = 0;
        if (edge->state.held_pointer != g->state.held_pointer)
            g->state.held_pointer = 0;
    }
}

static void drop_edges(gen_label *label)
{
    while (label->edges) {
        gen_edge *edge = label->edges;
        label->edges = edge->next;
        free(edge);
    }
}

void gen_place(generator *g, gen_label *label)
{
    start_block(g, label);
    if (!label->edges) {
        gen_terminate(g, SpvOpUnreachable);
        return;
    }
    /* A needless phi now and then, as a pass that closes loops leaves them. */
    uint32_t needless = gen_below(g, 16 * GEN_MAX_LOCALS);
    for (uint32_t i = 0; i < g->local_count; i++) {
        if (!g->locals[i].pointer && (i == needless || !edges_agree(label, i)))
            put_phi(g, label, i, false);
    }
    drop_edges(label);
}

gen_back_edge gen_place_header(generator *g, gen_label *label, gen_id start)
{
    gen_back_edge back = {0};
    start_block(g, label);
    for (uint32_t i = 0; i < g->local_count; i++) {
        if (!g->locals[i].pointer && ((g->scope.writable >> i & 1) || !edges_agree(label, i)))
            back.locals[i] = put_phi(g, label, i, true);
    }
    if (gen_in_ssa(g)) {
        size_t phi = g->body.count;
        g->scope.counter = gen_op(g, SpvOpPhi, g->uint_type->id, NULL, 0);
        for (const gen_edge *edge = label->edges; edge; edge = edge->next)
            gen_extend(&g->body, phi, GEN_LIST(start, edge->from));
        back.counter = finish_phi(g, phi, true);
    }
    drop_edges(label);
    return back;
}

static void complete_phi(generator *g, size_t offset, const gen_type *type, gen_id value,
                         gen_id from)
{
    if (!offset)
        return;
    g->body.data[offset] = value ? value : gen_global(g, SpvOpUndef, type->id, NULL, 0);
    g->body.data[offset + 1] = from;
}

/* `counter` is 0 if the back edge cannot be reached. */
void gen_close_back_edge(generator *g, const gen_back_edge *edge, gen_id from, gen_id counter)
{
    for (uint32_t i = 0; i < g->local_count; i++)
        complete_phi(g, edge->locals[i], g->locals[i].type, counter ? g->state.values[i] : 0, from);
    complete_phi(g, edge->counter, g->uint_type, counter, from);
}
