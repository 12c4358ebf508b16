/* The parts of ir_analyze. For ir/ alone. */
#ifndef IR_CFG_H
#define IR_CFG_H

#include "ir/analysis.h"

/* `array`, or a new one if it cannot hold `count` blocks. */
ir_block **ir_reserve_blocks(ir_module *module, ir_block **array, uint32_t *capacity, size_t count);

void ir_find_constructs(ir_function *function);
void ir_find_dominators(ir_function *function);

#endif
