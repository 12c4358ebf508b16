/* Removal of the blocks that cannot run.
 *
 * A header that can run must still name a merge and a continue target, and its loop must still have
 * a back edge. Those blocks stay, emptied. In a continue construct they branch on, since every path
 * there must reach the back edge, even a dead one. On an edge from such a stub a phi takes itself,
 * which is legal for every type.
 *
 * Cost: linear in the function.
 */
#include "ir/analysis.h"
#include "ir/edit.h"
#include "ir/flow.h"

typedef struct stub {
    bool kept;
    ir_block *branches_to;
    ir_block *first_source, *next_source; /* lists the stubs that branch to a block */
} stub;

static bool has_live_back_edge(const ir_block *header)
{
    for (uint32_t index = 0; index < header->pred_count; index++) {
        const ir_block *pred = header->preds[index];
        if (pred->reachable && pred->order >= header->order)
            return true;
    }
    return false;
}

/* Where a stub must lead, or NULL if it can be a dead end. */
static ir_block *stub_target(const stub *stubs, const ir_block *block)
{
    ir_block *loop = block->loop;
    /* The latch is the continue target, or a merge that a live continue construct ends in. */
    if (loop && block->header == loop && block->order >= ir_loop_continue(loop)->order)
        return stubs[loop->order].first_source || has_live_back_edge(loop) ? NULL : loop;
    if (!loop || !block->in_continue || !block->function->module->is_shader)
        return NULL;
    return block->header == loop ? ir_loop_continue(loop) : block->header->merge;
}

static stub *plan_stubs(ir_function *function)
{
    stub *stubs = ir_scratch(function->module, stub, function->order_count);
    ir_for_each_in_order(block, function) {
        if (block->reachable && block->merge) {
            stubs[block->merge->order].kept = true;
            if (ir_is_loop_header(block))
                stubs[ir_loop_continue(block)->order].kept = true;
        }
        stub *own = &stubs[block->order];
        if (!block->reachable && own->kept && (own->branches_to = stub_target(stubs, block))) {
            own->next_source = stubs[own->branches_to->order].first_source;
            stubs[own->branches_to->order].first_source = block;
        }
    }
    return stubs;
}

static void trim_phis(ir_block *block, const stub *stubs, ir_map *live_preds, ir_words *operands)
{
    ir_module *module = block->function->module;
    for (uint32_t index = 0; index < block->pred_count; index++) {
        if (block->preds[index]->reachable)
            ir_map_set(live_preds, ir_block_id(block->preds[index]), ir_block_id(block));
    }
    ir_for_each_phi(phi, block) {
        bool stays = true;
        operands->count = 0;
        for (uint32_t index = 0; index < phi->count; index += 2) {
            ir_id value = ir_arg(module, phi, index);
            ir_id pred = ir_arg(module, phi, index + 1);
            if (ir_map_get(live_preds, pred) == ir_block_id(block)) {
                ir_push(module, operands, value);
                ir_push(module, operands, pred);
            } else if (value != phi->result ||
                       stubs[ir_use_block(module, phi, index)->order].branches_to != block) {
                stays = false;
            }
        }
        for (const ir_block *source = stubs[block->order].first_source; source;
             source = stubs[source->order].next_source) {
            ir_push(module, operands, phi->result);
            ir_push(module, operands, ir_block_id(source));
        }
        if (!stays || operands->count != phi->count)
            ir_rewrite(module, phi, SpvOpPhi, operands->items, operands->count);
    }
}

static void make_stub(ir_module *module, ir_block *block, const ir_block *target)
{
    ir_inst *terminator = ir_terminator(block);
    while (terminator->prev != &block->label)
        ir_remove(module, terminator->prev);
    if (!target && terminator->op != SpvOpUnreachable)
        ir_rewrite(module, terminator, SpvOpUnreachable, NULL, 0);
    if (target &&
        (terminator->op != SpvOpBranch || ir_arg(module, terminator, 0) != ir_block_id(target)))
        ir_set_branch(block, target);
}

void ir_remove_unreachable(ir_function *function)
{
    ir_module *module = function->module;
    ir_analyze(function, IR_CONSTRUCTS);
    ir_mark mark = ir_scratch_mark(module);
    const stub *stubs = plan_stubs(function);
    ir_map *live_preds = ir_map_new(module);
    ir_words operands = {0};
    ir_for_each_in_order(block, function) {
        if (block->reachable && ir_next_phi(&block->label))
            trim_phis(block, stubs, live_preds, &operands);
    }
    ir_for_each_in_order(block, function) {
        if (block->reachable)
            continue;
        if (stubs[block->order].kept)
            make_stub(module, block, stubs[block->order].branches_to);
        else
            ir_block_remove(block);
    }
    ir_scratch_release(module, mark);
    ir_sort_blocks(function); /* with fewer edges, a block may have a dominator that lay after it */
}

void ir_remove_stray_blocks(ir_function *function)
{
    ir_analyze(function, IR_CONSTRUCTS);
    if (function->structured_count < function->order_count) {
        ir_remove_unreachable(function);
        ir_analyze(function, IR_CONSTRUCTS);
    }
}
