/* What constants make of branches. */
#ifndef IR_BRANCHES_H
#define IR_BRANCHES_H

#include "ir/module.h"

/* The target that the block's terminator takes if its condition or selector is `value`. NULL if
 * that is no fixed constant, or the terminator chooses nothing. */
ir_block *ir_target_for(const ir_block *block, ir_id value);

/* The one block that the terminator can lead to, or NULL. The CFG must be at hand. */
ir_block *ir_certain_target(const ir_block *block);

#endif
