/* Merging a function's returns. */
#ifndef IR_RETURNS_H
#define IR_RETURNS_H

#include "ir/module.h"

/* Leaves the function at most one return; in a shader, outside every construct. Returns NULL, or
 * the reason why it could not. */
const char *ir_merge_returns(ir_function *function);

#endif
