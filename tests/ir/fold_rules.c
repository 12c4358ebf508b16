/* What the rules make of instructions whose operands are not all constants. */
#include "tests/ir/fold_terms.h"

#include <criterion/criterion.h>

Test(simplify, sums_and_products)
{
    TERMS_CHECK(NULL, {"IAdd(u32:0, u32:x)", "u32:x"}, {"IAdd(u32:3, u32:x)", "IAdd(u32:x, u32:3)"},
                {"IAdd.i32(u32:x, u32:0)", "Bitcast.i32(u32:x)"}, {"IMul(u8:x, u8:0)", "u8:0"},
                {"ISub(u32:x, u32:x)", "u32:0"}, {"Not(Not(u32:x))", "u32:x"},
                {"ISub(IAdd(u32x2:x, u32x2:5/1), u32x2:2/2)", "IAdd(u32x2:x, u32x2:3/0xffffffff)"},
                {"SNegate(ISub(i16:3, i16:x))", "IAdd(i16:x, i16:-3)"},
                {"ISub(i32:10, IAdd(i32:x, i32:4))", "ISub(i32:6, i32:x)"},
                {"IMul(ShiftLeftLogical(u64:x, u32:2), u64:3)", "IMul(u64:x, u64:12)"},
                {"IAdd(IMul(u32:x, u32:3), u32:x)", "IMul(u32:x, u32:4)"},
                {"ISub(IAdd(u32:x, u32:5), IAdd(u32:x, u32:2))", "u32:3"},
                {"ISub(IAdd(u32:x, u32:y), u32:y)", "u32:x"},
                {"IAdd(ISub(u32:x, u32:y), u32:y)", "u32:x"},
                {"ISub(u32:x, IAdd(u32:x, u32:y))", "SNegate(u32:y)"},
                {"IAdd(SNegate(u32:x), u32:y)", "ISub(u32:y, u32:x)"},
                {"IMul(IAdd(u32:x, u32:1), u32:2)", NULL}, {"UDiv(u32:x, u32:1)", "u32:x"},
                {"UDiv(UDiv(u32:x, u32:3), u32:5)", "UDiv(u32:x, u32:15)"},
                {"SDiv(SDiv(i8:x, i8:16), i8:8)", NULL}, {"UDiv(u32:x, u32:x)", NULL});
}

Test(simplify, decorations_limit_the_rules)
{
    TERMS_CHECK(
        NULL, {"IAdd@NoSignedWrap(IAdd(i32:x, i32:1), i32:2)", "IAdd(i32:x, i32:3)"},
        {"ShiftRightLogical@RelaxedPrecision(ShiftRightLogical(u32:x, u32:16), u32:2)", NULL},
        {"FMul@NoContraction(f32:x, f32:1)", NULL},
        {"FAdd@NoContraction(f32:x, FNegate(f32:y))", "FSub@NoContraction(f32:x, f32:y)"},
        {"FNegate(FMul@NoContraction(f32:x, f32:2))", NULL});
}

Test(simplify, bits)
{
    TERMS_CHECK(NULL, {"BitwiseAnd(u16:x, u16:0xffff)", "u16:x"},
                {"BitwiseOr(i8:x, i8:-1)", "i8:-1"},
                {"BitwiseXor(BitwiseXor(u32:x, u32:y), u32:x)", "u32:y"},
                {"BitwiseAnd(u32:x, BitwiseOr(u32:y, u32:x))", "u32:x"},
                {"BitwiseOr(u32:x, Not(u32:x))", "u32:0xffffffff"},
                {"BitwiseAnd(BitwiseAnd(u32:x, u32:6), u32:3)", "BitwiseAnd(u32:x, u32:2)"},
                {"BitwiseAnd(ShiftRightLogical(u32:x, u32:24), u32:255)",
                 "ShiftRightLogical(u32:x, u32:24)"},
                {"BitwiseAnd(ShiftRightArithmetic(u32:x, u32:24), u32:255)", NULL},
                {"BitwiseAnd(BitwiseOr(ShiftLeftLogical(u32:x, u32:8), u32:y), u32:255)",
                 "BitwiseAnd(u32:y, u32:255)"},
                {"ShiftLeftLogical(ShiftLeftLogical(u32:x, u32:20), u32:20)", "u32:0"},
                {"ShiftRightArithmetic(ShiftRightArithmetic(i32:x, i32:20), i32:20)",
                 "ShiftRightArithmetic(i32:x, i32:31)"},
                {"UMod(BitwiseAnd(u32:x, u32:7), u32:8)", "BitwiseAnd(u32:x, u32:7)"});
}

Test(simplify, comparisons_and_selects)
{
    TERMS_CHECK(
        NULL, {"SLessThanEqual.b(i32:x, i32:x)", "b:1"}, {"ULessThan.b(u32:x, u32:0)", "b:0"},
        {"SGreaterThan.b(i8:x, i8:127)", "b:0"}, {"SLessThan.b(i32:x, i32:0)", NULL},
        {"ULessThan.b(u32:4, u32:x)", "UGreaterThan.b(u32:x, u32:4)"},
        {"IEqual.b(ISub(u32:9, u32:x), u32:2)", "IEqual.b(u32:x, u32:7)"},
        {"FOrdEqual.b(f32:x, f32:x)", NULL},
        {"LogicalNot(FOrdLessThan.b(f32:x, f32:y))", "FUnordGreaterThanEqual.b(f32:x, f32:y)"},
        {"LogicalAnd(b:c, LogicalNot(b:c))", "b:0"}, {"LogicalEqual(b:c, b:0)", "LogicalNot(b:c)"},
        {"Select.b(b:c, b:1, b:0)", "b:c"}, {"Select.b(b:c, b:d, b:0)", "LogicalAnd(b:c, b:d)"},
        {"Select.u32(LogicalNot(b:c), u32:x, u32:y)", "Select.u32(b:c, u32:y, u32:x)"},
        {"Select.u32(b:c, Select.u32(b:c, u32:x, u32:y), u32:z)", "Select.u32(b:c, u32:x, u32:z)"},
        {"Select.u32x2(bx2:0/1, u32x2:x, u32x2:y)", "VectorShuffle(u32x2:x, u32x2:y, 2, 1)"},
        {"Select.u32x2(CompositeConstruct.bx2(b:c, b:c), u32x2:x, u32x2:y)", NULL},
        {"INotEqual.b(Select.u32(b:c, u32:1, u32:0), u32:0)", "b:c"},
        {"ConvertUToF.f32(Select.u32(b:c, u32:1, u32:0))", "Select.f32(b:c, f32:1, f32:0)"});
}

Test(simplify, casts)
{
    TERMS_CHECK(
        NULL, {"Bitcast.f32(Bitcast.u16x2(f32:x))", "f32:x"},
        {"IAdd(Bitcast.u32(i32:x), u32:y)", "IAdd.u32(i32:x, u32:y)"},
        {"Bitcast.i32(IMul(u32:x, u32:y))", "IMul.i32(u32:x, u32:y)"},
        {"UDiv(Bitcast.u32(i32:x), u32:y)", NULL}, {"SConvert.i8(SConvert.i64(i8:x))", "i8:x"},
        {"UConvert.u8(SConvert.i16(i64:x))", "UConvert.u8(i64:x)"},
        {"UConvert.u64(SConvert.i16(i8:x))", NULL}, {"UConvert.u32(UConvert.u8(u32:x))", NULL},
        {"FConvert.f32(FConvert.f64(f32:x))", "f32:x"},
        {"FConvert.f32(FConvert.f16(f32:x))", NULL});
}

Test(simplify, floats_keep_their_exact_values)
{
    TERMS_CHECK(NULL, {"FMul(f32:1, f32:x)", "f32:x"}, {"FAdd(f16:x, f16:-0.0)", "f16:x"},
                {"FSub(f64:x, f64:0)", "f64:x"}, {"FAdd(f32:x, f32:0)", NULL},
                {"FMul(f32:x, f32:0)", NULL}, {"FSub(f32:x, f32:x)", NULL},
                {"FDiv(f32:x, f32:x)", NULL}, {"FDiv(f32:x, f32:3)", NULL},
                {"FSub(f32:0, f32:x)", NULL}, {"FAdd(FAdd(f32:x, f32:1), f32:2)", NULL},
                {"FNegate(FSub(f32:x, f32:y))", NULL}, {"FNegate(FNegate(f32:x))", "f32:x"},
                {"FNegate(FMul(f32:x, f32:2))", "FMul(f32:x, f32:-2)"},
                {"FDiv(FNegate(f32:x), FNegate(f32:y))", "FDiv(f32:x, f32:y)"},
                {"FMul(CompositeConstruct.f32x2(f32:s, f32:s), f32x2:v)",
                 "VectorTimesScalar(f32x2:v, f32:s)"},
                {"GLSL_FAbs(FNegate(GLSL_FAbs(f32:x)))", "GLSL_FAbs(f32:x)"},
                {"GLSL_Floor(GLSL_Ceil(f32:x))", "GLSL_Ceil(f32:x)"},
                {"GLSL_UMin(GLSL_UMin(u32:x, u32:y), u32:z)", NULL});
}

#define LANE(vector, index) "CompositeExtract.f32(" #vector ", " #index ")"
#define TWO_INSERTS "CompositeInsert.f32x4(f32:t, CompositeInsert.f32x4(f32:u, f32x4:v, 0), 1)"

// clang-format off
Test(simplify, vectors)
{
    TERMS_CHECK(NULL,
        {"CompositeExtract.f32(CompositeConstruct.f32x4(f32:s, f32x3:v), 2)", LANE(f32x3:v, 1)},
        {"CompositeExtract.f32(CompositeInsert.f32x2(f32:s, f32x2:v, 1), 1)", "f32:s"},
        {"CompositeExtract.f32(VectorShuffle(f32x2:v, f32x3:w, 0, 4), 1)", LANE(f32x3:w, 2)},
        {"CompositeConstruct.f32x2(" LANE(f32x2:v, 0) ", " LANE(f32x2:v, 1) ")", "f32x2:v"},
        {"CompositeConstruct.f32x2(" LANE(f32x3:v, 2) ", " LANE(f32x2:w, 0) ")",
         "VectorShuffle.f32x2(f32x3:v, f32x2:w, 2, 3)"},
        {"CompositeConstruct.f32x2(" LANE(f32x3:v, 2) ", f32:7)",
         "VectorShuffle.f32x2(f32x3:v, f32x2:0/7, 2, 4)"},
        {"CompositeConstruct.f32x3(" LANE(f32x2:v, 0) ", " LANE(f32x2:v, 1) ", f32:s)",
         "CompositeConstruct.f32x3(f32x2:v, f32:s)"},
        {"CompositeConstruct.f32x3(" LANE(f32x3:v, 0) ", f32:s, " LANE(f32x3:v, 2) ")",
         "CompositeInsert.f32x3(f32:s, f32x3:v, 1)"},
        {"CompositeInsert.f32x2(f32:s, CompositeInsert.f32x2(" LANE(f32x3:w, 2) ", f32x2:v, 1), 0)",
         "CompositeConstruct.f32x2(f32:s, " LANE(f32x3:w, 2) ")"},
        {"CompositeInsert.f32x3(f32:s, CompositeInsert.f32x3(f32:t, f32x3:v, 1), 1)",
         "CompositeInsert.f32x3(f32:s, f32x3:v, 1)"},
        {"CompositeInsert.f32x4(f32:s, " TWO_INSERTS ", 0)",
         "CompositeInsert.f32x4(f32:s, CompositeInsert.f32x4(f32:t, f32x4:v, 1), 0)"},
        {"FAdd(CompositeInsert.f32x4(f32:s, " TWO_INSERTS ", 0), " TWO_INSERTS ")", NULL},
        {"VectorShuffle(VectorShuffle(f32x2:v, f32x2:v, 1, 0), f32x2:w, 1, 0)", "f32x2:v"},
        {"VectorShuffle(f32x2:v, f32x2:w, 3, 2)", "VectorShuffle(f32x2:w, f32x2:w, 1, 0)"},
        {"VectorShuffle(f32x2:v, f32x2:w, 3, 0)", NULL},
        {"VectorExtractDynamic.f32(f32x2:v, u32:1)", LANE(f32x2:v, 1)},
        {"VectorInsertDynamic(f32x2:v, f32:s, u32:2)", NULL});
}
// clang-format on

Test(simplify, aggregates)
{
    TERMS_CHECK(
        NULL, {"CopyObject(nest:n)", "nest:n"}, {"Transpose(Transpose(m2:m))", "m2:m"},
        {"CompositeExtract.f32(nest:undef, 0, 1)", "f32:undef"},
        {"CompositeExtract.f32(CompositeInsert.nest(arr:a, nest:n, 0), 0, 2)",
         "CompositeExtract.f32(arr:a, 2)"},
        {"CompositeExtract.f32(CompositeInsert.nest(f32:s, nest:n, 0, 1), 0, 2)",
         "CompositeExtract.f32(nest:n, 0, 2)"},
        {"CompositeExtract.arr(CompositeInsert.nest(f32:s, nest:n, 0, 1), 0)", NULL},
        {"CompositeExtract.arr(CompositeInsert.nest(f32:s, CompositeConstruct.nest(arr:a, "
         "f32x2:v), 0, 1), 0)",
         "CompositeInsert.arr(f32:s, arr:a, 1)"},
        {"CompositeExtract.f32(CompositeExtract.arr(nest:n, 0), 1)",
         "CompositeExtract.f32(nest:n, 0, 1)"},
        {"CompositeConstruct.pair(CompositeExtract.u32(pair:p, 0), CompositeExtract.u32(pair:p, "
         "1))",
         "pair:p"},
        {"CompositeConstruct.pair(CompositeExtract.u32(u32x2:v, 0), CompositeExtract.u32(u32x2:v, "
         "1))",
         NULL},
        {"CompositeInsert.pair(u32:x, CompositeInsert.pair(u32:y, pair:p, 1), 0)",
         "CompositeConstruct.pair(u32:x, u32:y)"},
        {"CompositeInsert.arr(f32:s, arr:null, 1)", "CompositeConstruct.arr(f32:0, f32:s, f32:0)"},
        {"CompositeInsert.nest(CompositeExtract.f32(nest:n, 1, 0), nest:n, 1, 0)", "nest:n"},
        {"CompositeInsert.nest(CompositeExtract.f32(nest:n, 1, 0), nest:n, 1, 1)", NULL});
}
