/* Turns the returns of a small function into breaks, as the optimizer does. That makes flags, phis
 * and guards at every level, and lets the function be inlined. */
#include "ir/returns.h"
#include "passes/fuzz/transformation.h"

enum {
    FUNCTION
};

static void propose(fuzzer *fuzz, ir_inst *at, fuzz_field *fields)
{
    (void)fuzz;
    fields[FUNCTION].value = ir_function_id(at->block->function);
}

static bool applicable(fuzzer *fuzz, const fuzz_field *fields)
{
    ir_function *function = fuzz_find_function(fuzz, fields[FUNCTION].value);
    return function && function->return_count > 1 && fuzz_is_small(function);
}

static void apply(fuzzer *fuzz, const fuzz_field *fields)
{
    ir_function *function = fuzz_find_function(fuzz, fields[FUNCTION].value);
    /* A block that only returned may become the way out for all. */
    ir_for_each_block(block, function) {
        if (ir_is_return(ir_terminator(block)))
            fuzz_facts_of(fuzz, ir_block_id(block))->node = NULL;
    }
    ir_merge_returns(function);
    fuzz_build_graph(fuzz, function);
}

const fuzz_kind fuzz_merge_returns = {
    .description = {"merge-returns", "Give a function a single return", NULL},
    .fields = {{"function", FUZZ_ID, NULL}},
    .fresh_count = 1,
    .weight = 1,
    .propose = propose,
    .applicable = applicable,
    .apply = apply,
};
