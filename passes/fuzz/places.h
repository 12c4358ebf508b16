/* How records name instructions, and where new ones may go.
 *
 * The position %41 is the instruction that defines %41, and %41+2 is the second one after it, in
 * its block, that has no result. Lines and merge instructions do not count. Most of what the fuzzer
 * inserts has a result, so deleting a record seldom moves the position of another.
 */
#ifndef PASSES_FUZZ_PLACES_H
#define PASSES_FUZZ_PLACES_H

#include "passes/fuzz/graph.h"
#include "passes/fuzz/log.h"

/* A merge instruction gets the position of its branch. */
fuzz_field fuzz_position_of(fuzzer *fuzz, const ir_inst *inst);

/* NULL unless the position names an instruction in a block that has a node. */
ir_inst *fuzz_find_inst(fuzzer *fuzz, fuzz_field position);

/* What to insert before, so that new code runs just ahead of `inst`; NULL if none may. */
ir_inst *fuzz_point_before(fuzzer *fuzz, ir_inst *inst);

/* Both steps. */
ir_inst *fuzz_find_point(fuzzer *fuzz, fuzz_field position);

/* Where an operand must be available: for a phi, at the end of the predecessor. May be NULL. */
ir_inst *fuzz_point_of_use(fuzzer *fuzz, ir_inst *inst, uint32_t index);

/* Whether a value may be used just before `point`. May miss one that is defined far above. */
bool fuzz_is_available(fuzzer *fuzz, ir_id value, const ir_inst *point);

/* The instruction that runs before `inst` on every path, or NULL. */
ir_inst *fuzz_step_back(fuzzer *fuzz, const ir_inst *inst);

/* The very first place in a block, for a phi or a variable. */
ir_inst *fuzz_block_top(const ir_block *block);

/* The function of any number that a record gives, if it can be transformed; else NULL. */
ir_function *fuzz_find_function(fuzzer *fuzz, ir_id id);

/* Whether a function may be copied or analysed anew for one record. */
bool fuzz_is_small(ir_function *function);

/* Proposals of just a first field: the position of `at`, or its block. */
void fuzz_propose_position(fuzzer *fuzz, ir_inst *at, fuzz_field *fields);
void fuzz_propose_block(fuzzer *fuzz, ir_inst *at, fuzz_field *fields);

#endif
