/* New numbers for all of a module's ids. */
#ifndef IR_RENUMBER_H
#define IR_RENUMBER_H

#include "ir/module.h"

/* Numbers the ids from 1, in the order in which the binary first names them, and lowers the bound.
 * Every node, id and analysis from before the call is void afterwards. All functions are open. */
void ir_renumber(ir_module *module);

#endif
