/* Which values the fuzzer may copy and pass around, and which operands may take them. */
#ifndef PASSES_FUZZ_VALUES_H
#define PASSES_FUZZ_VALUES_H

#include "passes/fuzz/places.h"

/* Numbers and booleans in any aggregate. Such a type has a null, and may be a phi's. */
bool fuzz_is_data_type(fuzzer *fuzz, ir_id type);

/* A scalar or a vector of those. */
bool fuzz_is_simple_type(fuzzer *fuzz, ir_id type);

bool fuzz_is_float_type(fuzzer *fuzz, ir_id type);

/* Whether a copy of the value serves its users as well: data, with no decoration that they need. */
bool fuzz_is_portable(fuzzer *fuzz, ir_id value);

/* Whether it is a portable value of this type, and available at `point`. */
bool fuzz_can_use(fuzzer *fuzz, ir_id value, ir_id type, const ir_inst *point);

/* The same for a field in which 0 stands for the type's null, and that field's value. */
bool fuzz_can_use_or_null(fuzzer *fuzz, ir_id value, ir_id type, const ir_inst *point);
ir_id fuzz_value_or_null(fuzzer *fuzz, ir_id value, ir_id type);

/* Whether an operand is a simple value that need not be a constant, or stay the id that it is. */
bool fuzz_is_free_operand(fuzzer *fuzz, const ir_inst *inst, uint32_t index);

/* The instruction of a record's operand if that is free and has a point of use, else NULL. */
ir_inst *fuzz_find_user(fuzzer *fuzz, fuzz_field position, uint32_t index);

/* Whether an opaque condition can be made from the result: a load of 32-bit numbers from outside
 * the shader. With collective operations in the module, a driver must see that it is uniform. */
bool fuzz_is_source(fuzzer *fuzz, const ir_inst *inst);

/* Whether a source may be loaded where the shader did not load it. */
bool fuzz_can_load_again(fuzzer *fuzz, const ir_inst *load);

/* A fresh Function variable. `initializer` may be 0. */
ir_id fuzz_add_variable(fuzzer *fuzz, ir_function *function, ir_id type, ir_id initializer);

void fuzz_swap_args(fuzzer *fuzz, ir_inst *inst, uint32_t first, uint32_t second);

/* For proposals: an id operand of `inst`, as an index; and a nearby value of a type, or 0. */
uint32_t fuzz_pick_operand(fuzzer *fuzz, const ir_inst *inst);
ir_id fuzz_pick_value(fuzzer *fuzz, ir_id type, const ir_inst *point);

/* Proposes the first two fields: `at`, and a free operand of it. Returns its point of use, or NULL.
 */
const ir_inst *fuzz_propose_use(fuzzer *fuzz, ir_inst *at, fuzz_field *fields);

#endif
