/* The soft-float against the host's arithmetic, in each rounding mode. */
#include "ir/fold_real.h"

#include "tests/generator/generator.h"
#include "tests/ir/fold_terms.h"

#include <criterion/criterion.h>
#include <fenv.h>
#include <inttypes.h>
#include <math.h>

enum {
    SAMPLES = 50000
};

typedef enum operation {
    ADD,
    MULTIPLY,
    DIVIDE,
    FROM_INTEGER,
    NARROW,
    OPERATION_COUNT
} operation;

static const int host_modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD};

typedef union number {
    uint64_t bits;
    double wide;
    float single;
} number;

/* Sparse fractions and exponents near 1 make ties, carries and cancellation common. */
static uint64_t random_float(uint64_t *seed, uint32_t width)
{
    uint64_t bits = generator_random(seed) >> (64 - width);
    uint64_t kind = generator_random(seed);
    uint64_t fraction = (UINT64_C(1) << ir_fraction_width(width)) - 1;
    if (kind & 1)
        bits &= ~fraction | (generator_random(seed) & (kind >> 7) & (kind << 5));
    if (kind & 2)
        bits ^= fraction;
    if (kind & 12)
        bits = (bits & ~ir_infinity_bits(width)) |
               (ir_one_bits(width) - (kind >> 58) / (1 + (kind & 16)) * (fraction + 1));
    return bits;
}

/* The volatile accesses keep the compiler from moving the arithmetic past a change of mode. */
static uint64_t on_host(operation kind, uint32_t width, uint64_t left_bits, uint64_t right_bits)
{
    volatile number left = {left_bits};
    volatile number right = {right_bits};
    volatile number result = {0};
    if (kind == NARROW)
        result.single = (float)left.wide;
    else if (kind == FROM_INTEGER && width == 32)
        result.single = (float)(int64_t)left.bits;
    else if (kind == FROM_INTEGER)
        result.wide = (double)(int64_t)left.bits;
    else if (kind == DIVIDE && width == 32)
        result.single = left.single / right.single;
    else if (kind == DIVIDE)
        result.wide = left.wide / right.wide;
    else if (width == 32)
        result.single = kind == ADD ? left.single + right.single : left.single * right.single;
    else
        result.wide = kind == ADD ? left.wide + right.wide : left.wide * right.wide;
    return result.bits;
}

/* False where an operand is not finite, or the result is not this code's to give. */
static bool in_software(operation kind, ir_float_format format, uint64_t left_bits,
                        uint64_t right_bits, ir_real *result)
{
    ir_real left;
    ir_real right;
    if (kind == FROM_INTEGER) {
        bool negative = left_bits >> 63;
        *result = ir_real_make(negative, negative ? -left_bits : left_bits, 0);
        return true;
    }
    if (kind == NARROW)
        return ir_real_unpack((ir_float_format){64, format.rounding, true}, left_bits, result);
    if (!ir_real_unpack(format, left_bits, &left) || !ir_real_unpack(format, right_bits, &right) ||
        (kind == DIVIDE && !right.significand))
        return false;
    if (kind == ADD)
        *result = ir_real_add(left, right);
    else
        *result = kind == DIVIDE ? ir_real_divide(left, right) : ir_real_multiply(left, right);
    /* Only a conversion can round down, so the sign of x - x in that mode never matters. */
    return result->significand || format.rounding != IR_ROUND_DOWN;
}

static void compare_with_host(operation kind, uint32_t width, ir_rounding rounding)
{
    uint64_t seed = kind * 1000 + width + rounding;
    ir_float_format format = {width, rounding, true};
    size_t compared = 0;
    for (size_t sample = 0; sample < SAMPLES; sample++) {
        uint64_t left = random_float(&seed, kind >= FROM_INTEGER ? 64 : width);
        uint64_t right = random_float(&seed, width);
        ir_real real;
        if (!in_software(kind, format, left, right, &real))
            continue;
        feclearexcept(FE_ALL_EXCEPT);
        uint64_t expected = on_host(kind, width, left, right);
        int raised = fetestexcept(FE_OVERFLOW | FE_INEXACT);
        uint64_t bits = 0;
        uint64_t exact_bits = 0;
        bool packs = ir_real_pack(format, real, &bits);
        bool is_exact =
            ir_real_pack((ir_float_format){width, IR_ROUND_NEVER, true}, real, &exact_bits);
        if (packs != !(raised & FE_OVERFLOW) || (packs && bits != expected) || is_exact != !raised)
            cr_assert_fail("operation %d in mode %d on %" PRIx64 " and %" PRIx64 " gives %" PRIx64
                           ", not %" PRIx64,
                           kind, rounding, left, right, bits, expected);
        compared += packs;
    }
    cr_assert(compared > SAMPLES / 2);
}

Test(soft_float, agrees_with_the_host_in_every_rounding_mode)
{
    for (ir_rounding rounding = IR_ROUND_TO_EVEN; rounding < IR_ROUND_NEVER; rounding++) {
        cr_assert(fesetround(host_modes[rounding]) == 0);
        for (operation kind = ADD; kind < OPERATION_COUNT; kind++) {
            compare_with_host(kind, 32, rounding);
            if (kind != NARROW)
                compare_with_host(kind, 64, rounding);
        }
    }
}

Test(soft_float, every_half_has_its_value_and_rounds_to_integers)
{
    ir_float_format half = {16, IR_ROUND_NEVER, true};
    for (uint64_t bits = 0; bits < 0x7c00; bits++) {
        int field = (int)(bits >> 10);
        double value =
            field ? ldexp((double)(1024 + bits % 1024), field - 25) : ldexp((double)bits, -24);
        ir_real real;
        number wide;
        uint64_t again = 0;
        uint64_t even = 0;
        uint64_t up = 0;
        bool agrees = ir_real_unpack(half, bits, &real) && ir_real_pack(half, real, &again) &&
                      ir_real_pack((ir_float_format){.width = 64}, real, &wide.bits) &&
                      ir_real_to_integer(real, IR_ROUND_TO_EVEN, &even) &&
                      ir_real_to_integer(real, IR_ROUND_UP, &up);
        if (!agrees || again != bits || wide.wide != value || (double)even != nearbyint(value) ||
            (double)up != ceil(value))
            cr_assert_fail("the half %" PRIx64, bits);
    }
}

Test(soft_float, folding_neither_heeds_nor_touches_the_hosts_state)
{
    const char *expressions[] = {"FAdd(f32:16777216, f32:3)", "FDiv(f64:1, f64:3)",
                                 "FDiv(f32:1, f32:0)", "FMul(f32:#7f000000, f32:4)",
                                 "ConvertUToF.f32(u32:0xffffffff)"};
    cli_module program =
        terms_program(expressions, sizeof expressions / sizeof *expressions, false);
    cli_module expected = test_run_passes(program, "ccp").module;
    cr_assert(test_count_ops(expected, SpvOpFAdd) == 0);
    for (size_t mode = 1; mode < 4; mode++) {
        fesetround(host_modes[mode]);
        feclearexcept(FE_ALL_EXCEPT);
        cli_module folded = test_try_passes(program, "ccp", NULL).module;
        cr_assert(!fetestexcept(FE_ALL_EXCEPT));
        cr_assert(test_identical(folded, expected));
    }
}
