/* Edits. Each keeps use counts, annotations and the module's size right, records progress, and
 * drops the analyses that it outdates. */
#ifndef IR_EDIT_H
#define IR_EDIT_H

#include "ir/module.h"

/* Expands to the `operands, count` arguments of a call. */
#define IR_OPERANDS(...)                                                                           \
    (const uint32_t[]){__VA_ARGS__}, (uint32_t)(sizeof((uint32_t[]){__VA_ARGS__}) / 4)

ir_id ir_new_id(ir_module *module);

/* Raises the bound, so that ids below it which nothing defines can be given to new instructions. */
void ir_reserve_ids(ir_module *module, uint32_t bound);

/* ---- Instructions ---- */

/* Puts a new instruction before `before`; a list's head stands for its end. Where the opcode has a
 * result, `result` is an unused id, or 0 for a new one. Operands may be defined later. */
ir_inst *ir_insert(ir_module *module, ir_inst *before, SpvOp op, ir_id type, ir_id result,
                   const uint32_t *operands, uint32_t count);

/* The same with a copy of `source` and its decorations. Id operands that are keys of `renamed`,
 * which may be NULL, are replaced by their values. */
ir_inst *ir_insert_clone(ir_module *module, ir_inst *before, const ir_inst *source, ir_id result,
                         const ir_map *renamed);

/* Its names and decorations go with it. Remaining uses are the caller's to remove. */
void ir_remove(ir_module *module, ir_inst *inst);

/* Within a function, or within the globals. */
void ir_move(ir_module *module, ir_inst *inst, ir_inst *before);

void ir_set_arg(ir_module *module, ir_inst *inst, uint32_t index, ir_id id);
void ir_set_type(ir_module *module, ir_inst *inst, ir_id type);

/* Gives the instruction another opcode and operands. It keeps its type and result if the opcode
 * has them. `operands` may be its own. */
void ir_rewrite(ir_module *module, ir_inst *inst, SpvOp op, const uint32_t *operands,
                uint32_t count);

/* Drops `count` operands from `first` on. */
void ir_remove_operands(ir_module *module, ir_inst *inst, uint32_t first, uint32_t count);

/* Makes every use of `inst`'s result a use of `id`, and removes `inst`, in constant time: ir_arg
 * follows the replacement, and ir_settle writes it into the operands. Not for types. */
void ir_replace(ir_module *module, ir_inst *inst, ir_id id);

/* The pipeline calls this after each pass. */
void ir_settle(ir_module *module);

/* ---- Blocks and functions ---- */

/* An empty block before `before`, which may be a function's tail. `id` is unused, or 0. */
ir_block *ir_block_insert(ir_block *before, ir_id id);
void ir_block_move(ir_block *block, ir_block *before);

/* With its instructions. Phis and branches that name it are the caller's to mend. */
void ir_block_remove(ir_block *block);

/* The same, but what names it will name `by`, as after ir_replace. */
void ir_block_replace(ir_block *block, const ir_block *by);

/* An open function with no parameters or blocks, at the end of the module. */
ir_function *ir_function_append(ir_module *module, ir_id return_type, ir_id id, ir_id type);
void ir_function_remove(ir_function *function);

#endif
