/* Copies of whole blocks, for inlining and unrolling.
 *
 * First give every block's ids new names, then override those that should stand for something that
 * exists, such as a parameter or a loop's phi, and then copy.
 */
#ifndef IR_CLONE_H
#define IR_CLONE_H

#include "ir/module.h"

/* Maps the block's label and results to new ids. */
void ir_rename_block(ir_block *block, ir_map *renamed);

/* What an id stands for in the copy. */
static inline ir_id ir_renamed(const ir_map *renamed, ir_id id)
{
    ir_id name = ir_map_get(renamed, id);
    return name ? name : id;
}

/* Copies the instructions before `end` to `before`, but for those whose new name is defined. */
void ir_clone_insts(ir_block *block, const ir_inst *end, ir_inst *before, const ir_map *renamed);

/* A copy of the whole block, before `before`. */
ir_block *ir_clone_block(ir_block *block, ir_block *before, const ir_map *renamed);

/* In words. */
size_t ir_block_size(ir_block *block);

#endif
