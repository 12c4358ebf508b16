/* Turns a selection, switch or loop into a plain block that branches to what followed it. */
#include "passes/reduce/finder.h"

/* It does nothing, decides nothing, and ends at its merge. */
static bool is_hollow(const ir_block *header, const reduce_extent *extent)
{
    uint32_t weight = ir_is_loop_header(header) ? extent->weight : extent->inner_weight;
    return !weight && extent->reach == header->merge->order && !ir_next_phi(&header->merge->label);
}

/* By where they end, the last first: less depends on those, and each comes before those in it. */
static void find_in(reduce_context *context, ir_function *function, bool only_hollow)
{
    const reduce_extent *extents = reduce_measure_constructs(function);
    ir_block **header_of = reduce_headers_by_merge(function);
    for (uint32_t at = function->order_count; at-- > 0;) {
        ir_block *header = header_of[at];
        if (header && (!only_hollow || is_hollow(header, &extents[header->order])))
            reduce_offer(context, &header->label, 0);
    }
}

static void find(reduce_context *context, bool only_hollow)
{
    ir_for_each_function(function, context->module) {
        if (reduce_is_structured(function))
            find_in(context, function, only_hollow);
    }
}

static void find_all(reduce_context *context)
{
    find(context, false);
}

static void find_hollow(reduce_context *context)
{
    find(context, true);
}

static void apply(reduce_context *context, ir_inst *label, uint32_t detail)
{
    (void)detail;
    ir_block *header = label->block;
    ir_remove(context->module, ir_merge_inst(header));
    ir_set_branch(header, header->merge);
    reduce_note_flow(context, header);
}

const reduce_finder reduce_constructs = {.name = "constructs", .find = find_all, .apply = apply};
const reduce_finder reduce_hollow_constructs = {
    .name = "hollow constructs",
    .find = find_hollow,
    .apply = apply,
};
