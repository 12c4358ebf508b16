/* The folding engine: evaluation of constants, and the rules that simplify one instruction.
 * Every result is exactly the value that the instruction would have had. */
#ifndef IR_FOLD_H
#define IR_FOLD_H

#include "ir/module.h"

typedef struct ir_folder ir_folder;

/* Reads the module's float controls. It lives in scratch memory. */
ir_folder *ir_folder_new(ir_module *module);

/* The constant that an instruction with these operands gives, else 0. Id operands are resolved
 * ids; any that is not a fixed constant prevents folding. It may add constants, and nothing else.
 */
ir_id ir_fold(ir_folder *folder, SpvOp op, ir_id type, const uint32_t *operands, uint32_t count);

/* The same for `inst` as if it had these operands, minding its decorations. */
ir_id ir_fold_inst(ir_folder *folder, const ir_inst *inst, const uint32_t *operands);

/* From now on, folds on behalf of this specialization constant: every constant that is made is a
 * new one, put just before it. */
void ir_folder_specialize(ir_folder *folder, ir_inst *global);

/* Tries ir_fold and then the rules on an instruction of a function, other than a phi. Returns
 *   - 0 if nothing applies,
 *   - the instruction's own result if it was rewritten in place, to something cheaper or nearer to
 *     the canonical form, so that repeating this ends,
 *   - or another id of the same type, available there, that the caller may replace it with.
 * It adds no instruction to the function, and removes none. It may change a row of inserts that
 * nothing but this instruction uses. */
ir_id ir_simplify(ir_folder *folder, ir_inst *inst);

#endif
