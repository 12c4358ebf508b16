/* SSA construction for any number of variables: says which value each has where, and makes the
 * phis that this takes. It knows nothing of loads and stores.
 *
 * Note every access, in dominator order. Then walk the blocks in that order again, with
 * ir_ssa_enter and a read or write for each access, and call ir_ssa_finish.
 */
#ifndef IR_SSA_H
#define IR_SSA_H

#include "ir/analysis.h"

typedef struct ir_ssa ir_ssa;

/* In scratch memory. The function's dominators must be current, and its edges stay as they are. */
ir_ssa *ir_ssa_new(ir_function *function, uint32_t variable_count);

/* `initial` may be 0 for an undefined value. Phis take the value decorations of `like`. */
void ir_ssa_declare(ir_ssa *ssa, uint32_t variable, ir_id type, ir_id initial, ir_id like);

/* An access that does both is a read and then a write. */
void ir_ssa_note_read(ir_ssa *ssa, uint32_t variable, ir_block *block);
void ir_ssa_note_write(ir_ssa *ssa, uint32_t variable, ir_block *block);
void ir_ssa_place_phis(ir_ssa *ssa);

/* Every reachable block must be entered, with or without accesses. */
void ir_ssa_enter(ir_ssa *ssa, ir_block *block);
ir_id ir_ssa_read(ir_ssa *ssa, uint32_t variable);
void ir_ssa_write(ir_ssa *ssa, uint32_t variable, ir_id value);

void ir_ssa_finish(ir_ssa *ssa);

#endif
