/* IEEE 754 arithmetic in integer code: unpack, compute with ten spare bits, round once. */
#include "ir/fold_real.h"

enum {
    TOP_BIT = 62
};

static uint64_t shift_right_sticky(uint64_t bits, int32_t distance)
{
    if (distance >= 64)
        return bits != 0;
    return bits >> distance | (bits >> distance << distance != bits);
}

ir_real ir_real_make(bool negative, uint64_t significand, int32_t exponent)
{
    if (!significand)
        return (ir_real){.negative = negative};
    if (significand >> (TOP_BIT + 1))
        return (ir_real){shift_right_sticky(significand, 1), exponent + 1, negative};
    int32_t distance = __builtin_clzll(significand) - 1;
    return (ir_real){significand << distance, exponent - distance, negative};
}

/* The exponent of a denormal's lowest bit. */
static int32_t least_exponent(uint32_t width)
{
    uint32_t fraction_width = ir_fraction_width(width);
    return 1 - (int32_t)(ir_one_bits(width) >> fraction_width) - (int32_t)fraction_width;
}

bool ir_real_unpack(ir_float_format format, uint64_t bits, ir_real *real)
{
    uint32_t fraction_width = ir_fraction_width(format.width);
    uint64_t magnitude = bits & (ir_sign_bit(format.width) - 1);
    uint64_t field = magnitude >> fraction_width;
    if (magnitude >= ir_infinity_bits(format.width) ||
        (magnitude && !field && !format.keeps_denormals))
        return false;
    uint64_t scale = field ? field - 1 : 0; /* which leaves the hidden bit in place */
    *real = ir_real_make(bits != magnitude, magnitude - (scale << fraction_width),
                         least_exponent(format.width) + (int32_t)scale);
    return true;
}

/* The significand without its lowest `distance` bits, which is at least 1. */
static bool round_off(ir_real real, int32_t distance, ir_rounding rounding, uint64_t *kept)
{
    uint64_t lost = real.significand != 0; /* as a fraction of 2^64 */
    *kept = 0;
    if (distance < 64) {
        lost = real.significand << (64 - distance);
        *kept = real.significand >> distance;
    }
    if (rounding == IR_ROUND_TO_EVEN)
        *kept += (lost | (*kept & 1)) > ir_sign_bit(64);
    else if (rounding == (real.negative ? IR_ROUND_DOWN : IR_ROUND_UP))
        *kept += lost != 0;
    return rounding != IR_ROUND_NEVER || !lost;
}

bool ir_real_pack(ir_float_format format, ir_real real, uint64_t *bits)
{
    *bits = real.negative ? ir_sign_bit(format.width) : 0;
    if (!real.significand)
        return true;
    uint32_t fraction_width = ir_fraction_width(format.width);
    int32_t distance = TOP_BIT - (int32_t)fraction_width;
    int32_t scale = real.exponent + distance - least_exponent(format.width);
    if (scale < 0) {
        if (!format.keeps_denormals)
            return false;
        distance -= scale;
        scale = 0;
    }
    uint64_t infinity = ir_infinity_bits(format.width);
    uint64_t kept = 0;
    if ((uint64_t)scale >= infinity >> fraction_width ||
        !round_off(real, distance, format.rounding, &kept))
        return false;
    /* The hidden bit, and any carry out of it, add to the exponent's field. */
    uint64_t magnitude = ((uint64_t)scale << fraction_width) + kept;
    *bits |= magnitude;
    return magnitude < infinity;
}

ir_real ir_real_add(ir_real left, ir_real right)
{
    if (!left.significand && !right.significand)
        return (ir_real){.negative = left.negative && right.negative};
    if (!left.significand || !right.significand)
        return left.significand ? left : right;
    bool left_is_larger = left.exponent != right.exponent ? left.exponent > right.exponent
                                                          : left.significand > right.significand;
    ir_real large = left_is_larger ? left : right;
    ir_real small = left_is_larger ? right : left;
    uint64_t aligned = shift_right_sticky(small.significand, large.exponent - small.exponent);
    uint64_t sum = large.significand + (large.negative == small.negative ? aligned : -aligned);
    return ir_real_make(large.negative && sum, sum, large.exponent);
}

uint64_t ir_multiply_high(uint64_t left, uint64_t right)
{
    uint64_t low = (left & UINT32_MAX) * (right & UINT32_MAX);
    uint64_t first = (left >> 32) * (right & UINT32_MAX) + (low >> 32);
    uint64_t second = (left & UINT32_MAX) * (right >> 32) + (first & UINT32_MAX);
    return (left >> 32) * (right >> 32) + (first >> 32) + (second >> 32);
}

ir_real ir_real_multiply(ir_real left, ir_real right)
{
    uint64_t high = ir_multiply_high(left.significand, right.significand);
    bool lost = left.significand * right.significand != 0;
    return ir_real_make(left.negative != right.negative, high | lost,
                        left.exponent + right.exponent + 64);
}

ir_real ir_real_divide(ir_real dividend, ir_real divisor)
{
    uint64_t rest = dividend.significand;
    uint64_t quotient = 0;
    for (uint32_t step = 0; step <= TOP_BIT; step++) {
        bool fits = rest >= divisor.significand;
        quotient = quotient << 1 | fits;
        rest = (fits ? rest - divisor.significand : rest) << 1;
    }
    return ir_real_make(dividend.negative != divisor.negative, quotient | (rest != 0),
                        dividend.exponent - divisor.exponent - TOP_BIT);
}

bool ir_real_to_integer(ir_real real, ir_rounding rounding, uint64_t *magnitude)
{
    if (real.exponent < 0)
        return round_off(real, -real.exponent, rounding, magnitude);
    *magnitude = real.significand << (real.exponent & 1);
    return real.exponent <= 1 || !real.significand;
}
