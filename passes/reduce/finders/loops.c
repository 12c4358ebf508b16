/* Turns a loop into a selection, whose body runs at most once.
 *
 *     for (a; b; c) { d; if (e) break; f; }     becomes     a; if (b) { d; if (e) {} f; c; }
 *
 * The first conditional break of the body itself becomes the selection's header, and later ones
 * leave that. An exit from a nested construct now leaves only that construct. The back edge goes
 * to the merge.
 */
#include "passes/reduce/finder.h"

static void find(reduce_context *context)
{
    ir_for_each_function(function, context->module) {
        if (!function->loop_count || !reduce_is_structured(function))
            continue;
        ir_for_each_in_order(block, function) {
            if (block->reachable && ir_is_loop_header(block))
                reduce_offer(context, ir_merge_inst(block), 0);
        }
    }
}

typedef struct loop {
    ir_block *header, *merge, *continue_target;
    bool has_selection;
} loop;

static bool is_exit(const loop *unrolled, const ir_block *target)
{
    return target == unrolled->merge || target == unrolled->continue_target;
}

/* For a block that lies in no other construct of the loop. */
static void straighten(ir_module *module, loop *unrolled, ir_block *block)
{
    if (block->succ_count && (block->succs[0] == unrolled->header ||
                              block->succs[block->succ_count - 1] == unrolled->header)) {
        ir_set_branch(block, unrolled->merge);
        return;
    }
    if (block->succ_count != 2)
        return;
    ir_block *first = block->succs[0], *second = block->succs[1];
    if (first != unrolled->merge && second != unrolled->merge) {
        ir_set_branch(block, is_exit(unrolled, first) ? second : first);
    } else if (!unrolled->has_selection && block->reachable) {
        ir_insert(module, ir_terminator(block), SpvOpSelectionMerge, 0, 0,
                  IR_OPERANDS(ir_block_id(unrolled->merge), SpvSelectionControlMaskNone));
        unrolled->has_selection = true;
    }
}

static void apply(reduce_context *context, ir_inst *loop_merge, uint32_t detail)
{
    (void)detail;
    ir_module *module = context->module;
    ir_block *header = loop_merge->block;
    loop unrolled = {header, header->merge, ir_loop_continue(header), false};
    ir_remove(module, loop_merge);
    ir_spend(module, header->merge->order - header->order);
    for (uint32_t at = header->order; at < header->merge->order; at++) {
        ir_block *block = header->function->order[at];
        const ir_block *construct = block->merge ? block : block->header;
        if (construct == header) {
            straighten(module, &unrolled, block);
            continue;
        }
        for (uint32_t index = 0; index < block->succ_count; index++) {
            if (is_exit(&unrolled, block->succs[index]))
                ir_redirect(block, block->succs[index], construct->merge);
        }
    }
    reduce_note_flow(context, header);
}

const reduce_finder reduce_loops = {.name = "loops", .find = find, .apply = apply};
