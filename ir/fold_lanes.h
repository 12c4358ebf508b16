/* What the parts of the folding engine share: scalars and vectors, seen as lanes of bits. */
#ifndef IR_FOLD_LANES_H
#define IR_FOLD_LANES_H

#include "ir/fold.h"
#include "ir/fold_real.h"
#include "ir/types.h"

enum {
    IR_MAX_LANES = 4,
    IR_MAX_LANE_ARGS = 4,
    IR_MAX_FOLDED_MEMBERS = 256 /* of a null or replicated composite that is spelled out */
};

#define IR_UNDEFINED_LANE UINT32_MAX /* in an OpVectorShuffle */

/* What the entry points ask for one width. Where they differ, only what suits all is done. */
typedef struct ir_float_controls {
    ir_float_format format;
    bool rounding_is_declared;
    bool flushes_denormals;
} ir_float_controls;

struct ir_folder {
    ir_module *module;
    ir_inst *specializing;         /* see ir_folder_specialize */
    ir_float_controls controls[3]; /* by width / 32 */
};

typedef enum ir_lane_kind {
    IR_LANE_NONE, /* any other type, a longer vector, or a float that is not IEEE's */
    IR_LANE_BOOL,
    IR_LANE_INT,
    IR_LANE_FLOAT
} ir_lane_kind;

typedef struct ir_shape {
    ir_id scalar;
    uint8_t kind, width, count;
} ir_shape;

/* Bits are zero-extended. A scalar fills every lane, so that it can stand beside a vector. */
typedef struct ir_lanes {
    ir_shape shape;
    uint64_t bits[IR_MAX_LANES];
} ir_lanes;

/* One lane of an operation. */
typedef struct ir_lane_call {
    const ir_folder *folder;
    uint32_t op; /* an opcode, or the number of a GLSL.std.450 function */
    uint32_t width, result_width;
    ir_rounding rounding; /* of a float result */
    uint64_t args[IR_MAX_LANE_ARGS];
} ir_lane_call;

/* False where the result is undefined or the driver's to choose. It may have excess high bits. */
typedef bool ir_lane_function(const ir_lane_call *call, uint64_t *result);

/* By the kind of the first operand. */
ir_lane_function ir_fold_integer_lane, ir_fold_float_lane;
ir_lane_function ir_fold_glsl_integer_lane, ir_fold_glsl_float_lane;

static inline uint64_t ir_width_mask(uint32_t width)
{
    return width < 64 ? (UINT64_C(1) << width) - 1 : UINT64_MAX;
}

static inline int64_t ir_sign_extend(uint64_t bits, uint32_t width)
{
    return (int64_t)((bits ^ ir_sign_bit(width)) - ir_sign_bit(width));
}

static inline const ir_float_controls *ir_controls(const ir_folder *folder, uint32_t width)
{
    return &folder->controls[width / 32];
}

ir_shape ir_shape_of(ir_module *module, ir_id type);

/* False unless `id` is a fixed constant with a shape. */
bool ir_read_lanes(ir_module *module, ir_id id, ir_lanes *lanes);

/* These make constants, or give 0 for a type that may have none. */
ir_id ir_make_constant(ir_folder *folder, SpvOp op, ir_id type, const uint32_t *operands,
                       uint32_t count);
ir_id ir_make_lanes(ir_folder *folder, ir_id type, const uint64_t *bits);
ir_id ir_make_splat(ir_folder *folder, ir_id type, uint64_t bits);

/* A member of a fixed constant or of an OpUndef, else 0. */
ir_id ir_constant_member(ir_folder *folder, ir_id composite, uint32_t index);

/* ir_fold for the opcodes that take composites apart or put them together. */
ir_id ir_fold_composite(ir_folder *folder, SpvOp op, ir_id type, const uint32_t *operands,
                        uint32_t count);

/* ir_fold for products of vectors and matrices. */
ir_id ir_fold_product(ir_folder *folder, SpvOp op, ir_id type, const uint32_t *operands);

/* The GLSL.std.450 functions that work across lanes. */
bool ir_fold_glsl_vector(const ir_folder *folder, uint32_t number, const ir_lanes *arg,
                         uint64_t result[IR_MAX_LANES]);

#endif
