/* Questions that the words of a closed function or section answer faster than opening it would. A
 * yes may be wrong, and whatever is open gets one. */
#ifndef IR_PEEK_H
#define IR_PEEK_H

#include "ir/module.h"

bool ir_may_have_unused_constants(const ir_module *module);

/* Whether a value from inside a loop may be used after it, other than by a phi at its merge. */
bool ir_may_have_escapes(const ir_function *function);

#endif
