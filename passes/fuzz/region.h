/* A stretch of a function that is entered at one instruction and left at another, or by a return.
 * It may hold whole constructs. It holds only solitary instructions, so no derivative, subgroup
 * operation or barrier ever comes to lie in a construct or a function of the fuzzer's making. */
#ifndef PASSES_FUZZ_REGION_H
#define PASSES_FUZZ_REGION_H

#include "passes/fuzz/transformation.h"

/* The fields that such a transformation starts with. The region ends just before TO. */
enum {
    FUZZ_FROM,
    FUZZ_TO,
    FUZZ_REGION_FIELDS
};

/* In scratch memory. */
typedef struct fuzz_region {
    ir_inst *from, *to;
    IR_VECTOR(fuzz_node *) nodes; /* the one where it starts comes first */
    ir_insts insts;               /* with the labels, but for the first block's */
    ir_map *is_inside;            /* by result */
    ir_insts outputs;             /* those whose results are used outside */
    bool has_exit;                /* a return or OpUnreachable */

    /* Once it is cut: the blocks around it, and its own first and last. */
    fuzz_node *before, *first, *last, *after;
} fuzz_region;

void fuzz_propose_region(fuzzer *fuzz, ir_inst *at, fuzz_field *fields);

/* False if the fields name no region, or a large one. */
bool fuzz_find_region(fuzzer *fuzz, const fuzz_field *fields, fuzz_region *region);

/* Whether each output could leave through a phi or as a function's result. */
bool fuzz_outputs_are_portable(fuzzer *fuzz, const fuzz_region *region);

/* Splits at both ends, so that the region consists of whole blocks. Takes two fresh ids. */
void fuzz_cut_region(fuzzer *fuzz, fuzz_region *region);

/* Notes that a cut region now lies in the construct of `header`. */
void fuzz_nest_region(fuzz_region *region, fuzz_node *header);

/* Turns an output into an instruction that yields the same value, and moves it out of the region.
 * It keeps its id, so its users and its facts need not be found. */
void fuzz_redefine(fuzzer *fuzz, ir_inst *output, ir_inst *before, SpvOp op,
                   const uint32_t *operands, uint32_t count);

#endif
