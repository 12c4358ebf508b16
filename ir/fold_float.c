/* One lane of an operation on floats.
 *
 * Basic arithmetic is rounded correctly. An operation that drivers may build from several steps is
 * folded only where no step rounds, so that every way of building it agrees. Drivers differ on
 * NaNs, on denormals that no mode preserves and on which zero is the smaller, so those stay.
 */
#include "ir/fold_lanes.h"

#include <spirv/unified1/GLSL.std.450.h>

/* A computation in one format. After a step is refused, later values mean nothing. */
typedef struct calculator {
    ir_float_format format;
    bool refused;
} calculator;

static calculator calculator_for(const ir_folder *folder, uint32_t width, ir_rounding rounding)
{
    calculator state = {.format = ir_controls(folder, width)->format};
    state.format.rounding = rounding;
    return state;
}

static ir_real unpack(calculator *state, uint64_t bits)
{
    ir_real real = {0};
    state->refused |= !ir_real_unpack(state->format, bits, &real);
    return real;
}

static uint64_t pack(calculator *state, ir_real real)
{
    uint64_t bits = 0;
    state->refused |= !ir_real_pack(state->format, real, &bits);
    return bits;
}

static uint64_t refuse(calculator *state)
{
    state->refused = true;
    return 0;
}

static uint64_t magnitude_of(const calculator *state, uint64_t bits)
{
    return bits & (ir_sign_bit(state->format.width) - 1);
}

static uint64_t add(calculator *state, uint64_t left, uint64_t right)
{
    return pack(state, ir_real_add(unpack(state, left), unpack(state, right)));
}

static uint64_t subtract(calculator *state, uint64_t left, uint64_t right)
{
    return add(state, left, right ^ ir_sign_bit(state->format.width));
}

static uint64_t multiply(calculator *state, uint64_t left, uint64_t right)
{
    return pack(state, ir_real_multiply(unpack(state, left), unpack(state, right)));
}

/* Vulkan allows 2.5 ULP around this, for a divisor whose reciprocal is a normal number. */
static uint64_t divide(calculator *state, uint64_t left, uint64_t right)
{
    ir_real divisor = unpack(state, right);
    uint64_t reciprocal = 0;
    if (!divisor.significand ||
        !ir_real_pack((ir_float_format){.width = state->format.width},
                      ir_real_divide(ir_real_make(false, 1, 0), divisor), &reciprocal))
        return refuse(state);
    return pack(state, ir_real_divide(unpack(state, left), divisor));
}

static uint64_t round_to_whole(calculator *state, uint64_t bits, ir_rounding rounding)
{
    ir_real real = unpack(state, bits);
    uint64_t magnitude = 0;
    if (real.exponent >= 0)
        return bits;
    ir_real_to_integer(real, rounding, &magnitude);
    return pack(state, ir_real_make(real.negative, magnitude, 0));
}

/* A number that orders floats, infinities too. */
static int64_t rank(calculator *state, uint64_t bits)
{
    uint64_t magnitude = magnitude_of(state, bits);
    if (magnitude != ir_infinity_bits(state->format.width))
        unpack(state, bits);
    return bits == magnitude ? (int64_t)magnitude : -(int64_t)magnitude;
}

static uint64_t extreme(calculator *state, uint64_t left, uint64_t right, bool largest)
{
    if (rank(state, left) == rank(state, right) && left != right)
        return refuse(state);
    return (rank(state, left) > rank(state, right)) == largest ? left : right;
}

static uint64_t clamp(calculator *state, uint64_t value, uint64_t low, uint64_t high)
{
    if (rank(state, low) > rank(state, high))
        return refuse(state);
    return extreme(state, extreme(state, value, low, true), high, false);
}

/* With NaNs refused, each unordered comparison is the ordered one before it. */
static uint64_t compare(calculator *state, uint32_t op, uint64_t left_bits, uint64_t right_bits)
{
    int64_t left = rank(state, left_bits);
    int64_t right = rank(state, right_bits);
    switch (op - op % 2) {
    case SpvOpFOrdEqual:
        return left == right;
    case SpvOpFOrdNotEqual:
        return left != right;
    case SpvOpFOrdLessThan:
        return left < right;
    case SpvOpFOrdGreaterThan:
        return left > right;
    case SpvOpFOrdLessThanEqual:
        return left <= right;
    case SpvOpFOrdGreaterThanEqual:
        return left >= right;
    default:
        return refuse(state);
    }
}

static uint64_t convert_to_integer(calculator *state, const ir_lane_call *call)
{
    ir_real real = unpack(state, call->args[0]);
    uint64_t limit = real.negative ? 0 : ir_width_mask(call->result_width);
    if (call->op == SpvOpConvertFToS)
        limit = ir_sign_bit(call->result_width) - !real.negative;
    uint64_t magnitude = 0;
    if (!ir_real_to_integer(real, IR_ROUND_TO_ZERO, &magnitude) || magnitude > limit)
        return refuse(state);
    return real.negative ? -magnitude : magnitude;
}

static uint64_t convert(calculator *state, uint64_t bits, ir_float_format target)
{
    uint64_t converted = 0;
    state->refused |= !ir_real_pack(target, unpack(state, bits), &converted);
    return converted;
}

/* x - y * floor(x / y). Drivers differ on negative operands, and where y divides x. */
static uint64_t modulo(calculator *state, uint64_t left, uint64_t right)
{
    if (rank(state, left) <= 0 || rank(state, right) <= 0)
        return refuse(state);
    state->format.rounding = IR_ROUND_NEVER;
    uint64_t times = round_to_whole(state, divide(state, left, right), IR_ROUND_DOWN);
    uint64_t rest = subtract(state, left, multiply(state, right, times));
    return rest ? rest : refuse(state);
}

static const ir_float_format exact_half = {16, IR_ROUND_NEVER, false};

static uint64_t compute(calculator *state, const ir_lane_call *call)
{
    uint64_t left = call->args[0];
    uint64_t right = call->args[1];
    switch (call->op) {
    case SpvOpFNegate:
        rank(state, left);
        return left ^ ir_sign_bit(call->width);
    case SpvOpFAdd:
        return add(state, left, right);
    case SpvOpFSub:
        return subtract(state, left, right);
    case SpvOpFMul:
    case SpvOpVectorTimesScalar:
        return multiply(state, left, right);
    case SpvOpFDiv:
        return divide(state, left, right);
    case SpvOpFMod:
    case SpvOpFRem:
        return modulo(state, left, right);
    case SpvOpConvertFToS:
    case SpvOpConvertFToU:
        return convert_to_integer(state, call);
    case SpvOpFConvert:
        return convert(state, left,
                       calculator_for(call->folder, call->result_width, call->rounding).format);
    case SpvOpQuantizeToF16:
        convert(state, left, exact_half);
        return left;
    case SpvOpIsNan:
    case SpvOpIsInf:
        unpack(state, left);
        return false;
    default:
        return compare(state, call->op, left, right);
    }
}

bool ir_fold_float_lane(const ir_lane_call *call, uint64_t *result)
{
    calculator state = calculator_for(call->folder, call->width, call->rounding);
    *result = compute(&state, call);
    return !state.refused;
}

/* Both x * (1 - a) + y * a and x + (y - x) * a are in use. */
static uint64_t mix(calculator *state, uint64_t from, uint64_t to, uint64_t share)
{
    uint64_t rest = subtract(state, ir_one_bits(state->format.width), share);
    uint64_t blended = add(state, multiply(state, from, rest), multiply(state, to, share));
    uint64_t stepped = add(state, from, multiply(state, subtract(state, to, from), share));
    return blended == stepped ? blended : refuse(state);
}

/* Round may take a half either way. */
static uint64_t round_nearest(calculator *state, uint64_t bits)
{
    uint64_t rounded = round_to_whole(state, bits, IR_ROUND_TO_EVEN);
    uint64_t half = pack(state, ir_real_make(false, 1, -1));
    return magnitude_of(state, subtract(state, bits, rounded)) == half ? refuse(state) : rounded;
}

static uint64_t compute_glsl(calculator *state, const ir_lane_call *call)
{
    const uint64_t *args = call->args;
    uint64_t one = ir_one_bits(call->width);
    switch (call->op) {
    case GLSLstd450Round:
        return round_nearest(state, args[0]);
    case GLSLstd450RoundEven:
        return round_to_whole(state, args[0], IR_ROUND_TO_EVEN);
    case GLSLstd450Trunc:
        return round_to_whole(state, args[0], IR_ROUND_TO_ZERO);
    case GLSLstd450Floor:
        return round_to_whole(state, args[0], IR_ROUND_DOWN);
    case GLSLstd450Ceil:
        return round_to_whole(state, args[0], IR_ROUND_UP);
    case GLSLstd450Fract:
        return subtract(state, args[0], round_to_whole(state, args[0], IR_ROUND_DOWN));
    case GLSLstd450FAbs:
        rank(state, args[0]);
        return magnitude_of(state, args[0]);
    case GLSLstd450FSign:
        if (!rank(state, args[0]))
            return args[0] ? refuse(state) : 0;
        return one | (args[0] & ir_sign_bit(call->width));
    case GLSLstd450FMin:
    case GLSLstd450NMin:
        return extreme(state, args[0], args[1], false);
    case GLSLstd450FMax:
    case GLSLstd450NMax:
        return extreme(state, args[0], args[1], true);
    case GLSLstd450FClamp:
    case GLSLstd450NClamp:
        return clamp(state, args[0], args[1], args[2]);
    case GLSLstd450Step:
        return rank(state, args[1]) < rank(state, args[0]) ? 0 : one;
    case GLSLstd450FMix:
        return mix(state, args[0], args[1], args[2]);
    case GLSLstd450Fma: {
        /* Fused or not, an exact product leaves one rounding. */
        uint64_t product = multiply(state, args[0], args[1]);
        state->format.rounding = call->rounding;
        return add(state, product, args[2]);
    }
    default:
        return refuse(state);
    }
}

bool ir_fold_glsl_float_lane(const ir_lane_call *call, uint64_t *result)
{
    calculator state = calculator_for(call->folder, call->width, IR_ROUND_NEVER);
    *result = compute_glsl(&state, call);
    return !state.refused;
}

bool ir_fold_glsl_vector(const ir_folder *folder, uint32_t number, const ir_lanes *arg,
                         uint64_t result[IR_MAX_LANES])
{
    calculator single = calculator_for(folder, 32, IR_ROUND_NEVER);
    calculator half = {.format = exact_half};
    if (arg->shape.width != 32)
        return false;
    for (uint32_t lane = 0; lane < 2; lane++) {
        if (number == GLSLstd450PackHalf2x16)
            result[0] |= convert(&single, arg->bits[lane], half.format) << (16 * lane);
        else if (number == GLSLstd450UnpackHalf2x16)
            result[lane] = convert(&half, (arg->bits[0] >> (16 * lane)) & 0xffff, single.format);
        else
            return false;
    }
    return !single.refused && !half.refused;
}
