/* The builder, and the types and constants that a module shares. */
#ifndef IR_BUILD_H
#define IR_BUILD_H

#include "ir/edit.h"

/* A cursor: new instructions go before `before`. */
typedef struct ir_builder {
    ir_module *module;
    ir_inst *before;
} ir_builder;

static inline ir_builder ir_before(ir_inst *inst)
{
    return (ir_builder){inst->block->function->module, inst};
}

/* After everything that the block holds, so also the place for its terminator. */
static inline ir_builder ir_append_to(ir_block *block)
{
    return ir_before(&block->label);
}

/* Returns the result's id, or 0. `type` is 0 for an opcode without one. */
static inline ir_id ir_build_list(ir_builder at, SpvOp op, ir_id type, const uint32_t *operands,
                                  uint32_t count)
{
    return ir_insert(at.module, at.before, op, type, 0, operands, count)->result;
}

#define ir_build(at, op, type, ...) ir_build_list(at, op, type, IR_OPERANDS(__VA_ARGS__))

/* Mixes a word into the hash of an instruction. The high half is the good one. */
static inline uint64_t ir_hash_step(uint64_t hash, uint32_t word)
{
    return ((hash << 27 | hash >> 37) ^ word) * UINT64_C(0x9e3779b97f4a7c15);
}

/* Finds a type, constant or OpUndef that has no decoration, or 0. Never a struct. */
ir_id ir_find_global(ir_module *module, SpvOp op, ir_id type, const uint32_t *operands,
                     uint32_t count);

/* The same, but adds it at the end of the globals if there is none. */
ir_id ir_global(ir_module *module, SpvOp op, ir_id type, const uint32_t *operands, uint32_t count);

/* Brackets work on a function that makes constants just to look at them. The end removes those that
 * found no use, and unless the function has changed, none of it counts as a change. */
typedef struct ir_trial {
    uint32_t version;
    ir_id first_new;
} ir_trial;

ir_trial ir_trial_begin(const ir_module *module);
void ir_trial_end(ir_trial trial, const ir_function *function);

ir_id ir_bool_type(ir_module *module);
ir_id ir_uint_type(ir_module *module); /* of 32 bits */
ir_id ir_pointer_type(ir_module *module, SpvStorageClass storage, ir_id pointee);

ir_id ir_bool(ir_module *module, bool value);
ir_id ir_uint(ir_module *module, uint32_t value);
ir_id ir_null(ir_module *module, ir_id type);
ir_id ir_undef(ir_module *module, ir_id type);

/* A boolean, integer or float constant from its bits, which are cut to the type's width. */
ir_id ir_scalar(ir_module *module, ir_id type, uint64_t bits);

/* The one or two words that spell such a number in a constant or a switch. */
uint32_t ir_scalar_words(ir_module *module, ir_id type, uint64_t bits, uint32_t words[2]);

/* A value for a phi's edge on which it is never read: undefined, or null where that is illegal. */
ir_id ir_filler(ir_module *module, ir_id type);

#endif
