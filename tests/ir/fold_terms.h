/* Expressions in a line, for the tests of the folding engine.
 *
 *     IAdd(u32:x, u32:1)            an opcode; the result has its first operand's type
 *     ConvertSToF.f32(i32:-3)       or the type after a dot
 *     GLSL_Floor(f32x2:1.5/-2)      a function of GLSL.std.450, on a vector constant
 *     CompositeExtract.f32(f32x4:v, 2)     a bare number is a literal
 *     FMul@NoContraction(...)       a decoration
 *
 * After a type and a colon stands a value, #bits of a float, null, undef or spec. A single letter
 * is a value that is known only at run time, and so is a constant after a question mark. Equal text
 * within one expression is one instruction.
 *
 * The types are b, i8 to i64, u8 to u64, f16 to f64, vectors such as bx2, the 2x2 matrix m2, the
 * struct pair of two u32, the array arr of three f32, and the struct nest of an arr and an f32x2.
 */
#ifndef TESTS_IR_FOLD_TERMS_H
#define TESTS_IR_FOLD_TERMS_H

#include "tests/support/modules.h"

typedef struct terms_row {
    const char *input;
    const char *expected; /* NULL if the input must stay */
} terms_row;

/* Simplifies each input until nothing applies, and compares. `mode` is NULL, or an execution mode
 * such as "RoundingModeRTZ 32". */
void terms_check(const char *mode, const terms_row *rows, size_t count);

#define TERMS_CHECK(mode, ...)                                                                     \
    terms_check(mode, (terms_row[]){__VA_ARGS__},                                                  \
                sizeof((terms_row[]){__VA_ARGS__}) / sizeof(terms_row))

/* A compute shader that writes the bits of each scalar expression to two words of the test
 * driver's buffer, from word 2 on. With `hidden`, no operand is a constant. */
cli_module terms_program(const char *const *expressions, size_t count, bool hidden);

/* Such a program, simplified; `rewrites` grows by how often something applied. */
cli_module terms_simplify(cli_module program, size_t *rewrites);

#endif
