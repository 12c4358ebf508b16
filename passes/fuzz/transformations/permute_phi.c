/* Swaps two of a phi's pairs of value and predecessor. */
#include "passes/fuzz/transformation.h"

enum {
    PHI,
    FIRST,
    SECOND
};

static void propose(fuzzer *fuzz, ir_inst *at, fuzz_field *fields)
{
    const ir_inst *phi = at->op == SpvOpPhi ? at : ir_next_phi(&at->block->label);
    if (!phi)
        return;
    fields[PHI].value = phi->result;
    fields[FIRST].value = fuzz_random(fuzz, phi->count / 2);
    fields[SECOND].value = fuzz_random(fuzz, phi->count / 2);
}

static bool applicable(fuzzer *fuzz, const fuzz_field *fields)
{
    const ir_inst *phi = fuzz_find_inst(fuzz, fields[PHI]);
    return phi && phi->op == SpvOpPhi && fields[FIRST].value != fields[SECOND].value &&
           fields[FIRST].value < phi->count / 2U && fields[SECOND].value < phi->count / 2U;
}

static void apply(fuzzer *fuzz, const fuzz_field *fields)
{
    ir_inst *phi = fuzz_find_inst(fuzz, fields[PHI]);
    for (uint32_t half = 0; half < 2; half++)
        fuzz_swap_args(fuzz, phi, 2 * fields[FIRST].value + half, 2 * fields[SECOND].value + half);
}

const fuzz_kind fuzz_permute_phi = {
    .description = {"permute-phi", "Swap two of a phi's inputs", NULL},
    .fields = {{"phi", FUZZ_ID, NULL}, {"first", FUZZ_NUMBER, NULL}, {"second", FUZZ_NUMBER, NULL}},
    .weight = 2,
    .propose = propose,
    .applicable = applicable,
    .apply = apply,
};
