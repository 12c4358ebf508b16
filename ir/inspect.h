/* The verifier and the printer. */
#ifndef IR_INSPECT_H
#define IR_INSPECT_H

#include "ir/module.h"

#include <stdio.h>

/* Opens everything and checks links, counts, phis, dominance, structured control flow and the kept
 * analyses. Types are left to spirv-val. Fails with `status` and the offending instruction. */
void ir_verify(ir_module *module, whittle_status status);

/* One line, cut to fit, with literals as numbers: "%7 = OpIAdd %2 %5 %6". */
void ir_format(const ir_inst *inst, char *text, size_t size);

/* These can be called from a debugger. */
void ir_print_function(ir_function *function, FILE *stream);
void ir_print(ir_module *module, FILE *stream);

#endif
