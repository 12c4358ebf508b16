/* Nests the constructs, and checks that every edge keeps to them.
 *
 * Passes rely on a construct being entered at its header and left by its merge, a break or a
 * continue. Kernels need not keep these rules, and some shaders that programs ship do not, so a
 * breach is no failure here: it is left in function->not_structured.
 */
#include "ir/cfg.h"

static const char *open_construct(ir_block *header)
{
    ir_block *merge = header->merge;
    const ir_block *outer = header->header;
    if (merge->is_merge || merge->order <= header->order ||
        (outer && merge->order >= outer->merge->order))
        return "its constructs overlap";
    if (header->depth >= IR_MAX_NESTING)
        ir_fail(header->function->module, WHITTLE_LIMIT, "constructs nest deeper than %u",
                IR_MAX_NESTING);
    uint32_t other_branch = ir_is_loop_header(header) ? SpvOpBranch : SpvOpSwitch;
    if (ir_terminator(header)->op != SpvOpBranchConditional &&
        ir_terminator(header)->op != other_branch)
        return "a merge does not fit its branch";
    merge->is_merge = true;
    if (!ir_is_loop_header(header))
        return NULL;
    ir_block *target = ir_loop_continue(header);
    if (!ir_construct_contains(header, target))
        return "a continue target lies outside its loop";
    target->is_continue = true;
    return NULL;
}

static const char *nest_constructs(ir_function *function)
{
    const char *breach = NULL;
    ir_block *header = NULL;
    bool in_continue = false;
    ir_for_each_in_order(block, function) {
        if (header && block == header->merge) {
            in_continue = header->in_continue;
            header = header->header;
        }
        if (block->is_continue && (block->is_merge || !header || !ir_is_loop_header(header) ||
                                   ir_loop_continue(header) != block))
            breach = "a construct reaches into a continue target";
        in_continue |= block->is_continue;
        block->header = header;
        block->loop = header ? ir_innermost_loop(header) : NULL;
        block->breakable = header ? ir_innermost_breakable(header) : NULL;
        block->depth = header ? header->depth + 1 : 0;
        block->in_continue = in_continue;
        if (block->merge && block->order < function->structured_count && !breach) {
            breach = open_construct(block);
            header = breach ? header : block;
            in_continue |= block->is_continue; /* it may be its own continue target */
        }
    }
    return breach;
}

static bool edge_is_structured(ir_block *from, const ir_block *to)
{
    const ir_block *construct = from->merge ? from : from->header;
    const ir_block *loop = ir_innermost_loop(from);
    if (to->order <= from->order)
        return to == loop && construct == loop && from->order >= ir_loop_continue(loop)->order;
    if (to->is_continue && loop && to == ir_loop_continue(loop))
        return true;
    if (!to->is_merge)
        return to->header == construct;
    const ir_block *breakable = ir_innermost_breakable(from);
    return (construct && to == construct->merge) || (loop && to == loop->merge) ||
           (breakable && to == breakable->merge);
}

/* A branch may do without a selection construct if all its targets but one leave a construct or
 * are shared with another forward branch, as a case that is fallen into is. */
static bool needs_selection(ir_block *block)
{
    const ir_block *loop = ir_innermost_loop(block);
    uint32_t free_targets = 0;
    for (uint32_t index = 0; index < block->succ_count; index++) {
        const ir_block *succ = block->succs[index];
        bool is_shared = succ->pred_count > 1 && succ->preds[1]->order < succ->order;
        bool leaves = succ->is_merge || (loop && succ == ir_loop_continue(loop));
        free_targets += !leaves && succ->order > block->order && !is_shared;
    }
    return free_targets > 1 || ir_terminator(block)->op == SpvOpSwitch;
}

static uint32_t count_back_edges(const ir_block *header)
{
    uint32_t count = 0;
    for (uint32_t index = 0; index < header->pred_count; index++) {
        uint32_t order = header->preds[index]->order;
        count += order >= header->order && order < header->function->structured_count;
    }
    return count;
}

static const char *check_edges(const ir_function *function)
{
    for (uint32_t at = 0; at < function->structured_count; at++) {
        ir_block *block = function->order[at];
        bool is_loop = block->merge && ir_is_loop_header(block);
        for (uint32_t index = 0; index < block->succ_count; index++) {
            if (!edge_is_structured(block, block->succs[index]))
                return "a branch crosses the edge of a construct";
        }
        if (block->succ_count > 1 && !block->merge && needs_selection(block))
            return "a selection has no merge";
        if (is_loop && count_back_edges(block) != 1)
            return "a loop has no single back edge";
    }
    return NULL;
}

void ir_find_constructs(ir_function *function)
{
    const char *breach = nest_constructs(function);
    function->not_structured = breach ? breach : check_edges(function);
}
