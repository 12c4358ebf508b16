/* One lane of an operation on integers or booleans. */
#include "ir/fold_lanes.h"

#include <spirv/unified1/GLSL.std.450.h>

static int64_t signed_arg(const ir_lane_call *call, uint32_t index)
{
    return ir_sign_extend(call->args[index], call->width);
}

static bool divide(const ir_lane_call *call, uint64_t *result)
{
    if (!(call->args[1] & ir_width_mask(call->width)))
        return false;
    if (call->op == SpvOpUDiv || call->op == SpvOpUMod) {
        *result =
            call->op == SpvOpUDiv ? call->args[0] / call->args[1] : call->args[0] % call->args[1];
        return true;
    }
    int64_t dividend = signed_arg(call, 0);
    int64_t divisor = signed_arg(call, 1);
    if (divisor == -1 && call->args[0] == ir_sign_bit(call->width))
        return false;
    /* Vulkan leaves this undefined at run time, and drivers do differ. */
    if (call->op != SpvOpSDiv && (dividend < 0 || divisor < 0) && !call->folder->specializing)
        return false;
    int64_t rest = dividend % divisor;
    if (call->op == SpvOpSMod && rest && (rest < 0) != (divisor < 0))
        rest += divisor;
    *result = (uint64_t)(call->op == SpvOpSDiv ? dividend / divisor : rest);
    return true;
}

static bool shift(const ir_lane_call *call, uint64_t *result)
{
    uint64_t distance = call->args[1];
    if (distance >= call->width)
        return false;
    if (call->op == SpvOpShiftLeftLogical)
        *result = call->args[0] << distance;
    else if (call->op == SpvOpShiftRightLogical)
        *result = call->args[0] >> distance;
    else
        *result = (uint64_t)(signed_arg(call, 0) >> distance);
    return true;
}

static bool bit_field(const ir_lane_call *call, uint64_t *result)
{
    bool inserts = call->op == SpvOpBitFieldInsert;
    uint64_t offset = call->args[1 + inserts];
    uint64_t count = call->args[2 + inserts];
    if (count > call->width || offset > call->width - count)
        return false;
    *result = inserts ? call->args[0] : 0;
    if (!count)
        return true;
    uint64_t mask = ir_width_mask((uint32_t)count);
    if (inserts)
        *result = (*result & ~(mask << offset)) | (call->args[1] & mask) << offset;
    else
        *result = (call->args[0] >> offset) & mask;
    if (call->op == SpvOpBitFieldSExtract)
        *result = (uint64_t)ir_sign_extend(*result, (uint32_t)count);
    return true;
}

static uint64_t reverse_bits(uint64_t bits, uint32_t width)
{
    uint64_t reversed = 0;
    for (uint32_t bit = 0; bit < width; bit++)
        reversed = reversed << 1 | ((bits >> bit) & 1);
    return reversed;
}

static uint64_t high_product(const ir_lane_call *call)
{
    uint64_t left = call->args[0];
    uint64_t right = call->args[1];
    uint64_t high = call->width == 64 ? ir_multiply_high(left, right) : left * right >> call->width;
    if (call->op == SpvOpSMulExtended)
        high -= (signed_arg(call, 0) < 0 ? right : 0) + (signed_arg(call, 1) < 0 ? left : 0);
    return high;
}

static bool convert_to_float(const ir_lane_call *call, uint64_t *result)
{
    bool negative = call->op == SpvOpConvertSToF && signed_arg(call, 0) < 0;
    uint64_t magnitude = negative ? -(uint64_t)signed_arg(call, 0) : call->args[0];
    ir_float_format format = ir_controls(call->folder, call->result_width)->format;
    format.rounding = call->rounding;
    return ir_real_pack(format, ir_real_make(negative, magnitude, 0), result);
}

static bool give(uint64_t *result, uint64_t value)
{
    *result = value;
    return true;
}

static bool compare(const ir_lane_call *call, uint64_t *result)
{
    /* From OpUGreaterThan on they alternate, unsigned then signed. */
    uint32_t is_signed = call->op >= SpvOpUGreaterThan && (call->op - SpvOpUGreaterThan) % 2;
    uint64_t bias = is_signed ? ir_sign_bit(call->width) : 0;
    uint64_t left = call->args[0] ^ bias;
    uint64_t right = call->args[1] ^ bias;
    switch (call->op - is_signed) {
    case SpvOpIEqual:
    case SpvOpLogicalEqual:
        return give(result, left == right);
    case SpvOpINotEqual:
    case SpvOpLogicalNotEqual:
        return give(result, left != right);
    case SpvOpUGreaterThan:
        return give(result, left > right);
    case SpvOpUGreaterThanEqual:
        return give(result, left >= right);
    case SpvOpULessThan:
        return give(result, left < right);
    case SpvOpULessThanEqual:
        return give(result, left <= right);
    default:
        return false;
    }
}

static bool bitwise(const ir_lane_call *call, uint64_t *result)
{
    uint64_t left = call->args[0];
    uint64_t right = call->args[1];
    switch (call->op) {
    case SpvOpBitwiseOr:
    case SpvOpLogicalOr:
        return give(result, left | right);
    case SpvOpBitwiseAnd:
    case SpvOpLogicalAnd:
        return give(result, left & right);
    case SpvOpBitwiseXor:
        return give(result, left ^ right);
    case SpvOpNot:
    case SpvOpLogicalNot:
        return give(result, ~left);
    case SpvOpSelect:
        return give(result, left ? right : call->args[2]);
    case SpvOpBitReverse:
        return give(result, reverse_bits(left, call->width));
    case SpvOpBitCount:
        return give(result, (uint64_t)__builtin_popcountll(left));
    case SpvOpShiftLeftLogical:
    case SpvOpShiftRightLogical:
    case SpvOpShiftRightArithmetic:
        return shift(call, result);
    case SpvOpBitFieldInsert:
    case SpvOpBitFieldSExtract:
    case SpvOpBitFieldUExtract:
        return bit_field(call, result);
    default:
        return compare(call, result);
    }
}

/* For an operation with two results, this gives the second. */
bool ir_fold_integer_lane(const ir_lane_call *call, uint64_t *result)
{
    uint64_t left = call->args[0];
    uint64_t right = call->args[1];
    switch (call->op) {
    case SpvOpIAdd:
        return give(result, left + right);
    case SpvOpISub:
        return give(result, left - right);
    case SpvOpIMul:
        return give(result, left * right);
    case SpvOpSNegate:
        return give(result, -left);
    case SpvOpUDiv:
    case SpvOpSDiv:
    case SpvOpUMod:
    case SpvOpSRem:
    case SpvOpSMod:
        return divide(call, result);
    case SpvOpIAddCarry:
        return give(result, ((left + right) & ir_width_mask(call->width)) < left);
    case SpvOpISubBorrow:
        return give(result, left < right);
    case SpvOpUMulExtended:
    case SpvOpSMulExtended:
        return give(result, high_product(call));
    case SpvOpUConvert:
        return give(result, left);
    case SpvOpSConvert:
        return give(result, (uint64_t)signed_arg(call, 0));
    case SpvOpConvertSToF:
    case SpvOpConvertUToF:
        return convert_to_float(call, result);
    default:
        return bitwise(call, result);
    }
}

static uint64_t highest_bit(uint64_t bits)
{
    return bits ? 63U - (uint64_t)__builtin_clzll(bits) : UINT64_MAX;
}

/* A bias of the sign bit orders signed numbers. */
static bool clamp(const uint64_t args[3], uint64_t bias, uint64_t *result)
{
    *result = (args[0] ^ bias) < (args[1] ^ bias) ? args[1] : args[0];
    *result = (*result ^ bias) > (args[2] ^ bias) ? args[2] : *result;
    return (args[1] ^ bias) <= (args[2] ^ bias);
}

bool ir_fold_glsl_integer_lane(const ir_lane_call *call, uint64_t *result)
{
    uint64_t left = call->args[0];
    uint64_t right = call->args[1];
    int64_t value = signed_arg(call, 0);
    switch (call->op) {
    case GLSLstd450SAbs:
        return give(result, value < 0 ? -left : left);
    case GLSLstd450SSign:
        return give(result, value < 0 ? UINT64_MAX : value > 0);
    case GLSLstd450UMin:
        return give(result, left < right ? left : right);
    case GLSLstd450UMax:
        return give(result, left > right ? left : right);
    case GLSLstd450SMin:
        return give(result, value < signed_arg(call, 1) ? left : right);
    case GLSLstd450SMax:
        return give(result, value > signed_arg(call, 1) ? left : right);
    case GLSLstd450UClamp:
        return clamp(call->args, 0, result);
    case GLSLstd450SClamp:
        return clamp(call->args, ir_sign_bit(call->width), result);
    case GLSLstd450FindILsb:
        return give(result, highest_bit(left & -left));
    case GLSLstd450FindUMsb:
        return give(result, highest_bit(left));
    case GLSLstd450FindSMsb:
        return give(result, highest_bit((uint64_t)(value < 0 ? ~value : value)));
    default:
        return false;
    }
}
