/* What constant expressions fold to, and which must stay. */
#include "tests/ir/fold_terms.h"

#include <criterion/criterion.h>

Test(fold, integers_wrap_at_their_width)
{
    TERMS_CHECK(NULL, {"IAdd(u8:200, u8:100)", "u8:44"}, {"ISub(i16:-32768, i16:1)", "i16:32767"},
                {"IMul(i8:-3, i8:5)", "i8:-15"}, {"SNegate(i32:-2147483648)", "i32:-2147483648"},
                {"IMul(u64:0x100000001, u64:0x100000001)", "u64:0x200000001"},
                {"IAdd(u32x2:1/2, u32x2:null)", "u32x2:1/2"}, {"SDiv(i8:-7, i8:2)", "i8:-3"},
                {"UDiv(u8:249, u8:2)", "u8:124"}, {"UMod(u64:10, u64:4)", "u64:2"},
                {"SMod(i32:7, i32:4)", "i32:3"}, {"SConvert.i64(u8:255)", "i64:-1"},
                {"UConvert.u64(i8:-1)", "u64:255"}, {"SConvert.i8(i32:384)", "i8:-128"},
                {"SLessThan.b(u8:255, u8:0)", "b:1"}, {"ULessThan.b(i8:-1, i8:0)", "b:0"},
                {"SGreaterThanEqual.bx2(i64x2:-1/4, i64x2:0/4)", "bx2:0/1"},
                {"Any.b(bx3:0/0/1)", "b:1"}, {"All.b(bx3:1/0/1)", "b:0"},
                {"LogicalNot(bx2:1/0)", "bx2:0/1"});
}

Test(fold, bits)
{
    TERMS_CHECK(
        NULL, {"ShiftRightArithmetic(u16:0x8000, u64:15)", "u16:0xffff"},
        {"ShiftLeftLogical(u64:1, u8:63)", "u64:0x8000000000000000"},
        {"BitFieldInsert(u32:0xffff, u32:0x12, u32:4, u32:8)", "u32:0xf12f"},
        {"BitFieldInsert(u32:7, u32:1, u32:32, u32:0)", "u32:7"},
        {"BitFieldSExtract(i32x2:0xf0/0x70, u32:4, u32:4)", "i32x2:-1/7"},
        {"BitFieldUExtract(u32:0xf0, u32:0, u32:32)", "u32:0xf0"},
        {"BitReverse(u32:6)", "u32:0x60000000"}, {"BitCount(i32:-1)", "i32:32"},
        {"Bitcast.u16x4(u64:0x4000300020001)", "u16x4:1/2/3/4"},
        {"Bitcast.f32(u8x4:0/0/0x80/0x3f)", "f32:1"},
        {"Bitcast.u32(f32:#7fc00001)", "u32:0x7fc00001"},
        {"IAddCarry.pair(u32:0xffffffff, u32:2)", "CompositeConstruct.pair(u32:1, u32:1)"},
        {"ISubBorrow.pair(u32:3, u32:2)", "CompositeConstruct.pair(u32:1, u32:0)"},
        {"UMulExtended.pair(u32:0x80000001, u32:4)", "CompositeConstruct.pair(u32:4, u32:2)"},
        {"CompositeExtract.u32(SMulExtended.pair(u32:0xffffffff, u32:4), 1)", "u32:0xffffffff"},
        {"GLSL_FindSMsb(i32x3:-1/-2/5)", "i32x3:-1/0/2"},
        {"GLSL_FindILsb(i32x2:0/12)", "i32x2:-1/2"},
        {"GLSL_SClamp(i16:-9, i16:-3, i16:4)", "i16:-3"});
}

Test(fold, what_is_undefined_stays)
{
    TERMS_CHECK(NULL, {"UDiv(u32:1, u32:0)", NULL}, {"SRem(i64:1, i64:0)", NULL},
                {"UDiv(u32x2:4/4, u32x2:2/0)", NULL}, {"SDiv(i8:-128, i8:-1)", NULL},
                {"SMod(i32:-7, i32:4)", NULL}, {"ShiftLeftLogical(u16:1, u32:16)", NULL},
                {"ShiftRightLogical(u32:1, i32:-1)", NULL},
                {"BitFieldUExtract(u32:1, u32:30, u32:3)", NULL},
                {"GLSL_UClamp(u32:1, u32:5, u32:4)", NULL}, {"ConvertFToU.u32(f32:-1)", NULL},
                {"ConvertFToS.i32(f32:2147483648)", NULL}, {"ConvertFToU.u64(f64:1e30)", NULL},
                {"VectorExtractDynamic.u32(u32x2:1/2, u32:2)", NULL},
                {"IAdd(u32:spec, u32:1)", NULL}, {"UDiv(u32:8, u32:spec)", NULL});
}

Test(fold, floats_round_correctly)
{
    TERMS_CHECK(
        NULL, {"FAdd(f32:16777216, f32:3)", "f32:16777220"}, {"FAdd(f16:2048, f16:1)", "f16:2048"},
        {"FSub(f32:2, f32:2)", "f32:0"}, {"FAdd(f32:-0.0, f32:-0.0)", "f32:-0.0"},
        {"FMul(f64:-0.0, f64:3)", "f64:-0.0"}, {"FDiv(f32:1, f32:3)", "f32:#3eaaaaab"},
        {"FMod(f32:7, f32:4)", "f32:3"}, {"VectorTimesScalar(f32x2:1/2, f32:3)", "f32x2:3/6"},
        {"ConvertUToF.f32(u64:0xffffffffffffffff)", "f32:#5f800000"},
        {"ConvertSToF.f16(i8:-128)", "f16:-128"}, {"ConvertFToS.i8(f32:-128.9)", "i8:-128"},
        {"ConvertFToU.u32(f32:-0.5)", "u32:0"}, {"FConvert.f32(f64:0.1)", "f32:0.1"},
        {"FOrdEqual.b(f32:0, f32:-0.0)", "b:1"}, {"FUnordLessThan.b(f32:3, f32:#7f800000)", "b:1"},
        {"Dot.f32(f32x2:1/2, f32x2:3/4)", "f32:11"},
        {"MatrixTimesVector.f32x2(CompositeConstruct.m2(f32x2:1/2, f32x2:3/4), f32x2:1/10)",
         "f32x2:31/42"},
        {"VectorTimesMatrix(f32x2:1/10, CompositeConstruct.m2(f32x2:1/2, f32x2:3/4))",
         "f32x2:21/43"},
        {"Transpose(OuterProduct.m2(f32x2:1/2, f32x2:3/5))",
         "CompositeConstruct.m2(f32x2:3/5, f32x2:6/10)"});
}

Test(fold, floats_that_drivers_disagree_on_stay)
{
    TERMS_CHECK(NULL, {"FAdd(f32:#7fc00000, f32:2)", NULL}, {"FMul(f32:#1, f32:2)", NULL},
                {"FMul(f32:1e-30, f32:1e-10)", NULL}, {"FMul(f32:1e30, f32:1e30)", NULL},
                {"FDiv(f32:1, f32:0)", NULL}, {"FDiv(f32:2e38, f32:2e38)", NULL},
                {"FOrdEqual.b(f32:#1, f32:0)", NULL}, {"FConvert.f16(f32:0.1)", NULL},
                {"QuantizeToF16(f32:0.1)", NULL}, {"FMod(f32:-7, f32:4)", NULL},
                {"Dot.f32(f32x2:0.1/0.2, f32x2:3/7)", NULL}, {"GLSL_Round(f32:2.5)", NULL},
                {"GLSL_FMin(f32:0, f32:-0.0)", NULL}, {"GLSL_Sin(f32:1)", NULL},
                {"GLSL_Fma(f32:0.1, f32:3, f32:1)", NULL}, {"GLSL_Fract(f32:-1e-20)", NULL});
}

Test(fold, exact_glsl_functions)
{
    TERMS_CHECK(NULL, {"GLSL_Floor(f32x3:-0.5/1.5/1e30)", "f32x3:-1/1/1e30"},
                {"GLSL_Ceil(f64:-0.5)", "f64:-0.0"}, {"GLSL_Round(f32:2.6)", "f32:3"},
                {"GLSL_RoundEven(f16x2:2.5/3.5)", "f16x2:2/4"},
                {"GLSL_Fract(f32:-1.25)", "f32:0.75"}, {"GLSL_FSign(f32x3:-4/0/9)", "f32x3:-1/0/1"},
                {"GLSL_FClamp(f32x2:-4/9, f32x2:1/1, f32x2:2/2)", "f32x2:1/2"},
                {"GLSL_Step(f32x2:1/1, f32x2:0.5/1)", "f32x2:0/1"},
                {"GLSL_FMix(f32:2, f32:4, f32:0.25)", "f32:2.5"},
                {"GLSL_Fma(f32:2, f32:3, f32:0.1)", "f32:6.1"},
                {"GLSL_PackHalf2x16.u32(f32x2:1/-2)", "u32:0xc0003c00"},
                {"GLSL_UnpackHalf2x16.f32x2(u32:0xc0003c00)", "f32x2:1/-2"},
                {"GLSL_PackDouble2x32.f64(u32x2:0/0x3ff00000)", "f64:1"});
}

Test(fold, float_controls_are_honoured)
{
    TERMS_CHECK("RoundingModeRTZ 32", {"FAdd(f32:16777216, f32:3)", "f32:16777218"},
                {"ConvertUToF.f32(u32:0xffffffff)", "f32:#4f7fffff"},
                {"FAdd(f16:2048, f16:3)", "f16:2052"});
    TERMS_CHECK("RoundingModeRTE 16", {"FConvert.f16(f32:0.1)", "f16:#2e66"});
    TERMS_CHECK("DenormPreserve 32", {"FMul(f32:#3, f32:0.5)", "f32:#2"},
                {"FMul(f64:#3, f64:0.5)", NULL});
    TERMS_CHECK("DenormFlushToZero 32", {"FMul(f32:x, f32:1)", NULL},
                {"FMul(f64:x, f64:1)", "f64:x"});
}

Test(fold, composites)
{
    TERMS_CHECK(NULL, {"CompositeExtract.f32(nest:null, 0, 2)", "f32:0"},
                {"CompositeInsert.nest(f32:5, nest:null, 1, 0)",
                 "CompositeConstruct.nest(arr:null, f32x2:5/0)"},
                {"CompositeConstruct.u32x4(u32:1, u32x2:2/3, u32:4)", "u32x4:1/2/3/4"},
                {"VectorShuffle.u32x3(u32x2:1/2, u32x4:3/4/5/6, 5, 0, 2)", "u32x3:6/1/3"},
                {"VectorInsertDynamic(u32x2:1/2, u32:9, u64:1)", "u32x2:1/9"},
                {"Select.u32x2(bx2:1/0, u32x2:1/2, u32x2:3/4)", "u32x2:1/4"},
                {"CompositeConstruct.u32x2(u32:spec, u32:1)", NULL});
}
