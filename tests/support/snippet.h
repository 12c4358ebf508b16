/* Small modules for tests, written as the parts that differ from a shared preamble.
 *
 * A part is assembly in which `;` separates instructions. Output is shown in the same form, with
 * the input's names for the ids that survive, and %1, %2... for new ones in the order in which the
 * functions mention them. Constructs have shorthands, where N is any suffix or none:
 *
 *     ifN %c { arm }                    labels %thenN and %endN; the arm brings its terminator
 *     forN %from %limit [hint] { body } counts %iN up from 0; %from is the block that it starts in;
 *                                       labels %headN, %bodyN, %latchN and %doneN
 *     doN { body }                      repeats while %d; the same labels
 *
 * The preamble, in snippet.c, declares:
 *
 *     %void %bool %uint %float %pair    %pair is a vector of two %uint
 *     %action %getter %mapper           void (), uint () and uint (uint)
 *     %true %false %u0..%u4 %undef      constants
 *     %x %y, %c %d, %f                  unknown values: uint, bool and float
 *     %local %private %shared %stored   pointers to %uint, in Function memory and so on
 *     %out                              a Workgroup variable
 *     %buffer                           the test driver's: struct { uint words[]; }
 */
#ifndef TESTS_SUPPORT_SNIPPET_H
#define TESTS_SUPPORT_SNIPPET_H

#include "ir/module.h"
#include "tests/support/modules.h"

#include <criterion/criterion.h>

/* Each part may be left out. */
typedef struct snippet {
    int minor_version;        /* 3 if left out */
    bool is_kernel;           /* it then lacks %private, %stored and %buffer */
    const char *capabilities; /* also extensions and imports */
    const char *memory_model;
    const char *entry_points; /* with their modes; if left out, %main is a compute shader */
    const char *annotations;  /* strings, names and decorations */
    const char *globals;
    const char *body; /* of %main, after the label %entry; a bare return if left out */
    const char *functions;
} snippet;

cli_module snippet_assemble(snippet parts);
#define SNIPPET(...) snippet_assemble((snippet){__VA_ARGS__})

/* The number of an id of the snippet that was last assembled. The name has no `%`. */
ir_id snippet_id(const char *name);

typedef struct outcome {
    cli_module input, output;
    bool changed;
    const char *declines;
    const char *text; /* the whole output */
    const char *body; /* of %main, as in a snippet */
} outcome;

/* Input and output must be valid, and the passes must not fail. */
outcome snippet_apply(const char *passes, snippet parts);

/* The same, asserting that nothing is declined and that the module does, or does not, change. */
outcome snippet_expect(const char *passes, snippet parts, bool changes);
#define CHANGES(passes, ...) snippet_expect(passes, (snippet){__VA_ARGS__}, true)
#define KEEPS(passes, ...) snippet_expect(passes, (snippet){__VA_ARGS__}, false)

void assert_body(outcome result, const char *expected);
void assert_has(outcome result, const char *part);
void assert_lacks(outcome result, const char *part);
void assert_count(outcome result, SpvOp op, size_t expected);

/* Input and output leave the same buffer on lavapipe, and not the one that they were given. */
void assert_same_results(outcome result);

/* `pattern` `count` times, with each `#` as the number of the copy and each `@` as the next. */
const char *snippet_repeat(const char *pattern, unsigned count);

/* The passes change the modules that `make` gives for two sizes, and at eight times the size they
 * build no more analyses and spend at most twelve times the work. */
void assert_scales(const char *passes, snippet (*make)(unsigned size));

/* Runs `job` on the IR of a module. Nothing may fail. */
void with_ir(cli_module input, ir_job *job, void *context);

#endif
