/* Rules of SPIR-V that a right edit can break from afar. */
#ifndef IR_LEGALIZE_H
#define IR_LEGALIZE_H

#include "ir/module.h"

/* For a module in which values have been replaced or variables made, before it is emitted. Mends
 * negative constant indices, and fails if there are too many local variables. */
void ir_legalize(ir_module *module);

#endif
