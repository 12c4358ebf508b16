/* Following a pointer through its access chains. The function's use lists must be at hand. */
#ifndef IR_POINTERS_H
#define IR_POINTERS_H

#include "ir/analysis.h"

/* Everything that a pointer and the chains derived from it are used for. */
typedef struct ir_accesses {
    ir_insts chains; /* each after the one that it starts from */
    ir_insts loads, stores;
    ir_insts declares; /* DebugDeclare */
} ir_accesses;

/* Fills `accesses`, whose memory it reuses. False if there is any other use, or an access that
 * ir_is_ordered_access. */
bool ir_find_accesses(ir_module *module, ir_id pointer, ir_accesses *accesses);

/* The type that a chain's indices lead to from `type`. */
ir_id ir_type_after_chain(ir_module *module, ir_id type, const ir_inst *chain);

/* Gives chains the types that follow from their bases', after the first base has changed. */
void ir_retype_chains(ir_module *module, const ir_insts *chains);

/* A chain's index, if it is a constant that lies within `type`. */
bool ir_constant_index(ir_module *module, ir_id type, ir_id index, uint32_t *value);

#endif
