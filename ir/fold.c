/* Evaluates instructions whose operands are constants.
 *
 * Most operations work lane by lane: this file reads the operands and loops, and fold_integer.c and
 * fold_float.c compute one lane. What SPIR-V leaves undefined, or drivers do differently, is not
 * folded. Types are not verified beforehand, so operands that do not fit are not folded either.
 */
#include "ir/fold_lanes.h"

#include "ir/annotations.h"
#include "ir/effects.h"

#include <spirv/unified1/GLSL.std.450.h>

typedef struct mode_counts {
    uint32_t preserve, flush, to_even, to_zero;
} mode_counts;

static ir_float_controls controls_for(uint32_t width, mode_counts modes, uint32_t entry_points)
{
    ir_rounding rounding = IR_ROUND_TO_EVEN;
    if (modes.to_zero)
        rounding = modes.to_zero == entry_points ? IR_ROUND_TO_ZERO : IR_ROUND_NEVER;
    return (ir_float_controls){
        .format = {width, rounding, modes.preserve && modes.preserve == entry_points},
        .rounding_is_declared = entry_points && modes.to_even + modes.to_zero == entry_points,
        .flushes_denormals = modes.flush != 0,
    };
}

static const ir_folder *read_execution_modes(ir_module *module)
{
    mode_counts modes[3] = {0};
    uint32_t entry_points = 0;
    ir_for_each_in_list(inst, ir_section_list(module, IR_PREAMBLE)) {
        ir_spend(module, 1);
        entry_points += inst->op == SpvOpEntryPoint;
        if (inst->op != SpvOpExecutionMode || inst->count != 3 || inst->operands[2] > 64)
            continue;
        mode_counts *counts = &modes[inst->operands[2] / 32];
        counts->preserve += inst->operands[1] == SpvExecutionModeDenormPreserve;
        counts->flush += inst->operands[1] == SpvExecutionModeDenormFlushToZero;
        counts->to_even += inst->operands[1] == SpvExecutionModeRoundingModeRTE;
        counts->to_zero += inst->operands[1] == SpvExecutionModeRoundingModeRTZ;
    }
    ir_folder *folder = ir_new(module, ir_folder, 1);
    *folder = (ir_folder){.module = module};
    for (uint32_t index = 0; index < 3; index++)
        folder->controls[index] = controls_for(16U << index, modes[index], entry_points);
    return folder;
}

ir_folder *ir_folder_new(ir_module *module)
{
    if (!module->folder)
        module->folder = read_execution_modes(module);
    ir_folder *folder = ir_scratch(module, ir_folder, 1);
    *folder = *module->folder;
    return folder;
}

void ir_folder_specialize(ir_folder *folder, ir_inst *global)
{
    folder->specializing = global;
}

/* An instruction whose operands are all scalar or vector constants. */
typedef struct evaluation {
    ir_shape shape; /* of the result */
    ir_rounding rounding;
    uint32_t arg_count;
    ir_lanes args[IR_MAX_LANE_ARGS];
    uint64_t result[IR_MAX_LANES];
} evaluation;

static bool begin(ir_folder *folder, evaluation *state, ir_id type, const uint32_t *operands,
                  uint32_t count)
{
    *state = (evaluation){.shape = ir_shape_of(folder->module, type), .arg_count = count};
    if (!state->shape.kind || !count || count > IR_MAX_LANE_ARGS)
        return false;
    for (uint32_t index = 0; index < count; index++) {
        if (!ir_read_lanes(folder->module, operands[index], &state->args[index]))
            return false;
    }
    /* Left to themselves, some drivers truncate to a half and others round. */
    const ir_float_controls *controls = ir_controls(folder, state->shape.width);
    ir_shape source = state->args[0].shape;
    bool converts = source.kind != IR_LANE_FLOAT || source.width != state->shape.width;
    bool is_open = converts && state->shape.width == 16 && !controls->rounding_is_declared;
    state->rounding = is_open ? IR_ROUND_NEVER : controls->format.rounding;
    return true;
}

static bool map_lanes(const ir_folder *folder, evaluation *state, uint32_t op,
                      ir_lane_function *function)
{
    ir_lane_call call = {
        .folder = folder,
        .op = op,
        .width = state->args[0].shape.width,
        .result_width = state->shape.width,
        .rounding = state->rounding,
    };
    for (uint32_t lane = 0; lane < state->shape.count; lane++) {
        for (uint32_t index = 0; index < state->arg_count; index++) {
            const ir_lanes *arg = &state->args[index];
            if (arg->shape.count != state->shape.count && arg->shape.count != 1)
                return false;
            call.args[index] = arg->bits[lane];
        }
        if (!function(&call, &state->result[lane]))
            return false;
    }
    return true;
}

/* Lower lanes hold the lower bits. */
static bool cast_bits(evaluation *state)
{
    ir_shape from = state->args[0].shape;
    ir_shape to = state->shape;
    if (from.width * from.count != to.width * to.count || from.kind == IR_LANE_BOOL)
        return false;
    for (uint32_t bit = 0; bit < (uint32_t)to.width * to.count; bit += 8) {
        uint64_t byte = (state->args[0].bits[bit / from.width] >> (bit % from.width)) & 0xff;
        state->result[bit / to.width] |= byte << (bit % to.width);
    }
    return true;
}

static bool evaluate(const ir_folder *folder, evaluation *state, SpvOp op)
{
    const ir_lanes *first = &state->args[0];
    if (op == SpvOpBitcast)
        return cast_bits(state);
    if (op == SpvOpAny || op == SpvOpAll) {
        uint64_t true_lanes = 0;
        for (uint32_t lane = 0; lane < first->shape.count; lane++)
            true_lanes += first->bits[lane];
        state->result[0] = op == SpvOpAny ? true_lanes != 0 : true_lanes == first->shape.count;
        return true;
    }
    bool of_floats = first->shape.kind == IR_LANE_FLOAT;
    return map_lanes(folder, state, op, of_floats ? ir_fold_float_lane : ir_fold_integer_lane);
}

static ir_id fold_glsl(ir_folder *folder, ir_id type, const uint32_t *operands, uint32_t count)
{
    ir_inst probe = {.op = SpvOpExtInst, .operands = operands, .count = 2, .id_mask = 1};
    evaluation state;
    if (count < 3 || ir_ext_set(folder->module, &probe) != IR_SET_GLSL ||
        !begin(folder, &state, type, operands + 2, count - 2))
        return 0;
    uint32_t number = operands[1];
    bool known = false;
    if (number == GLSLstd450PackDouble2x32 || number == GLSLstd450UnpackDouble2x32)
        known = cast_bits(&state);
    else if (state.args[0].shape.count != state.shape.count)
        known = ir_fold_glsl_vector(folder, number, &state.args[0], state.result);
    else if (state.args[0].shape.kind == IR_LANE_FLOAT)
        known = map_lanes(folder, &state, number, ir_fold_glsl_float_lane);
    else
        known = map_lanes(folder, &state, number, ir_fold_glsl_integer_lane);
    return known ? ir_make_lanes(folder, type, state.result) : 0;
}

/* The result is a struct: the low half, then the carry or the high half. */
static ir_id fold_extended(ir_folder *folder, SpvOp op, ir_id type, const uint32_t *operands)
{
    const ir_inst *pair = ir_def(folder->module, type);
    evaluation state;
    if (pair->op != SpvOpTypeStruct || pair->count != 2 || pair->operands[0] != pair->operands[1] ||
        !begin(folder, &state, pair->operands[0], operands, 2) || !evaluate(folder, &state, op))
        return 0;
    SpvOp low_op = op == SpvOpIAddCarry ? SpvOpIAdd : SpvOpISub;
    if (op == SpvOpUMulExtended || op == SpvOpSMulExtended)
        low_op = SpvOpIMul;
    ir_id high = ir_make_lanes(folder, pair->operands[0], state.result);
    if (!high || !evaluate(folder, &state, low_op))
        return 0;
    ir_id low = ir_make_lanes(folder, pair->operands[0], state.result);
    return ir_make_constant(folder, SpvOpConstantComposite, type, (ir_id[]){low, high}, 2);
}

static ir_id fold_select(ir_folder *folder, ir_id type, const uint32_t *operands)
{
    ir_module *module = folder->module;
    uint64_t condition = 0;
    if (ir_scalar_bits(module, operands[0], &condition)) {
        const ir_inst *chosen = ir_def(module, operands[condition ? 1 : 2]);
        return ir_is_fixed_constant(chosen) && chosen->type == type ? chosen->result : 0;
    }
    evaluation state;
    bool known = begin(folder, &state, type, operands, 3) && evaluate(folder, &state, SpvOpSelect);
    return known ? ir_make_lanes(folder, type, state.result) : 0;
}

/* Whether the opcode computes a value from ids alone, and has as many as it takes. */
static bool takes_only_ids(SpvOp op, uint32_t count)
{
    const ir_op_info *info = &ir_ops[op];
    uint32_t mask = (1U << (count & 7)) - 1;
    return (info->traits & (IR_PURE | IR_GUARDED)) && count <= IR_MAX_LANE_ARGS &&
           count + 3 == info->plain_min && (info->use_mask >> 3 & mask) == mask;
}

ir_id ir_fold(ir_folder *folder, SpvOp op, ir_id type, const uint32_t *operands, uint32_t count)
{
    if (op == SpvOpExtInst)
        return fold_glsl(folder, type, operands, count);
    if (op >= SpvOpVectorExtractDynamic && op <= SpvOpTranspose)
        return ir_fold_composite(folder, op, type, operands, count);
    if ((uint32_t)op >= IR_OP_LIMIT || !takes_only_ids(op, count))
        return 0;
    if (op == SpvOpSelect)
        return fold_select(folder, type, operands);
    if (op >= SpvOpMatrixTimesScalar && op <= SpvOpDot)
        return ir_fold_product(folder, op, type, operands);
    if (op >= SpvOpIAddCarry && op <= SpvOpSMulExtended)
        return fold_extended(folder, op, type, operands);
    evaluation state;
    bool known = begin(folder, &state, type, operands, count) && evaluate(folder, &state, op);
    return known ? ir_make_lanes(folder, type, state.result) : 0;
}

ir_id ir_fold_inst(ir_folder *folder, const ir_inst *inst, const uint32_t *operands)
{
    ir_module *module = folder->module;
    if (inst->op < SpvOpConvertFToU || inst->op > SpvOpFConvert ||
        !module->ids[inst->result].annotated)
        return ir_fold(folder, (SpvOp)inst->op, inst->type, operands, inst->count);
    if (ir_has_decoration(module, inst->result, SpvDecorationSaturatedConversion))
        return 0;
    evaluation state;
    if (!begin(folder, &state, inst->type, operands, inst->count))
        return 0;
    const ir_inst *mode = ir_find_decoration(module, inst->result, SpvDecorationFPRoundingMode);
    if (mode) {
        if (state.shape.kind != IR_LANE_FLOAT || ir_literal(module, mode, 2) >= IR_ROUND_NEVER)
            return 0;
        state.rounding = (ir_rounding)mode->operands[2];
    }
    bool known = evaluate(folder, &state, (SpvOp)inst->op);
    return known ? ir_make_lanes(folder, inst->type, state.result) : 0;
}
