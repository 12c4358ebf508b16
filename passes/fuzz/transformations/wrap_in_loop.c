/* Puts a region into a loop that runs once.
 *
 *     a; b;    ->    do { a; b; } while (false);
 *
 * The region still dominates what follows it, so no value needs repair.
 */
#include "passes/fuzz/region.h"

enum {
    WHEN = FUZZ_REGION_FIELDS
};

static bool applicable(fuzzer *fuzz, const fuzz_field *fields)
{
    fuzz_region region;
    /* A handle or a pointer that leaves a loop would need a phi that SPIR-V does not have. */
    return fuzz_find_region(fuzz, fields, &region) && fuzz_can_nest(region.nodes.items[0]) &&
           fuzz_outputs_are_portable(fuzz, &region);
}

static void apply(fuzzer *fuzz, const fuzz_field *fields)
{
    fuzz_region region;
    fuzz_find_region(fuzz, fields, &region);
    fuzz_cut_region(fuzz, &region);

    fuzz_node *header = fuzz_add_block(fuzz, region.before, region.before->header);
    fuzz_node *latch = fuzz_add_block(fuzz, region.last, header);
    fuzz_nest_region(&region, header);
    latch->is_continue = latch->in_continue = region.after->is_merge = true;
    fuzz_set_only_edge(fuzz, header, region.first);
    fuzz_set_only_edge(fuzz, latch, region.after);
    fuzz_add_edge(fuzz, latch, header);

    fuzz_branch(fuzz, region.before, header);
    ir_build(ir_append_to(header->block), SpvOpLoopMerge, 0, ir_block_id(region.after->block),
             ir_block_id(latch->block), SpvLoopControlMaskNone);
    fuzz_branch(fuzz, header, region.first);
    fuzz_branch(fuzz, region.last, latch);
    fuzz_branch(fuzz, latch, region.after);
    fuzz_guard(fuzz, latch, fields[WHEN].value, region.after, header);
}

const fuzz_kind fuzz_wrap_in_loop = {
    .description = {"wrap-in-loop", "Put a region into a loop that runs once", NULL},
    .fields = {{"from", FUZZ_POSITION, NULL},
               {"to", FUZZ_POSITION, NULL},
               {"when", FUZZ_CHOICE, fuzz_truth_values}},
    .fresh_count = 4,
    .weight = 4,
    .follow_up = &fuzz_obscure_constant,
    .propose = fuzz_propose_region,
    .applicable = applicable,
    .apply = apply,
};
