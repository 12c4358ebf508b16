/* IEEE 754 arithmetic for 16, 32 and 64 bits, in integer code. The host's rounding mode,
 * flush-to-zero state and traps are the application's, so its float unit is never used. */
#ifndef IR_FOLD_REAL_H
#define IR_FOLD_REAL_H

#include <stdbool.h>
#include <stdint.h>

/* The first four are SPIR-V's FPRoundingMode. */
typedef enum ir_rounding {
    IR_ROUND_TO_EVEN,
    IR_ROUND_TO_ZERO,
    IR_ROUND_UP,
    IR_ROUND_DOWN,
    IR_ROUND_NEVER /* an inexact result is refused */
} ir_rounding;

typedef struct ir_float_format {
    uint32_t width;
    ir_rounding rounding;
    bool keeps_denormals; /* else they are refused */
} ir_float_format;

/* The finite number significand * 2^exponent. Unless the significand is 0, its top bit is bit 62.
 * Bit 0 is set if any lower bit was lost, which is all that one rounding needs to know. */
typedef struct ir_real {
    uint64_t significand;
    int32_t exponent;
    bool negative;
} ir_real;

static inline uint32_t ir_fraction_width(uint32_t width)
{
    if (width == 64)
        return 52;
    return width == 32 ? 23 : 10;
}

static inline uint64_t ir_sign_bit(uint32_t width)
{
    return UINT64_C(1) << (width - 1);
}

static inline uint64_t ir_infinity_bits(uint32_t width)
{
    return ir_sign_bit(width) - (UINT64_C(1) << ir_fraction_width(width));
}

static inline uint64_t ir_one_bits(uint32_t width)
{
    return (ir_infinity_bits(width) >> 1) & ir_infinity_bits(width);
}

/* False for an infinity, a NaN, or a denormal that the format does not keep. */
bool ir_real_unpack(ir_float_format format, uint64_t bits, ir_real *real);

/* Rounds. False if it overflows, or underflows in a format that keeps no denormals. */
bool ir_real_pack(ir_float_format format, ir_real real, uint64_t *bits);

ir_real ir_real_make(bool negative, uint64_t significand, int32_t exponent);

/* Their operands have at most 53 significant bits, as unpacked numbers do. */
ir_real ir_real_add(ir_real left, ir_real right);
ir_real ir_real_multiply(ir_real left, ir_real right);
ir_real ir_real_divide(ir_real dividend, ir_real divisor); /* which is not 0 */

/* The magnitude of the number rounded to an integer. False if that needs over 64 bits. */
bool ir_real_to_integer(ir_real real, ir_rounding rounding, uint64_t *magnitude);

/* The upper half of a 128-bit product. */
uint64_t ir_multiply_high(uint64_t left, uint64_t right);

#endif
