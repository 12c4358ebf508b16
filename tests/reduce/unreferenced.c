/* The finder of unreferenced instructions, round by round. */
#include "finders.h"

#include <criterion/criterion.h>

static const reduce_options defaults = {0};

#define FRAGMENT_PREAMBLE                                                                          \
    "OpCapability Shader %glsl = OpExtInstImport \"GLSL.std.450\" OpMemoryModel Logical GLSL450\n" \
    "OpEntryPoint Fragment %main \"main\" OpExecutionMode %main OriginUpperLeft\n"
#define MAIN_TYPE "%void = OpTypeVoid %action = OpTypeFunction %void\n"
#define MAIN(body)                                                                                 \
    "%main = OpFunction %void None %action %entry = OpLabel " body " OpReturn OpFunctionEnd"

static const char four_variables[] = FRAGMENT_PREAMBLE
    "OpSource GLSL 450 OpName %main \"main\"\n"
    "OpName %w \"w\" OpName %x \"x\" OpName %y \"y\" OpName %z \"z\"\n" MAIN_TYPE
    "%int = OpTypeInt 32 1 %local = OpTypePointer Function %int\n"
    "%two = OpConstant %int 2 %three = OpConstant %int 3 %five = OpConstant %int 5\n" MAIN(
        "%w = OpVariable %local Function %x = OpVariable %local Function\n"
        "%y = OpVariable %local Function %z = OpVariable %local Function\n"
        "OpStore %w %two OpStore %x %three OpStore %y %five %copy = OpLoad %int %w OpStore %z "
        "%copy");

static const char decorated_globals[] = FRAGMENT_PREAMBLE
    "OpSource GLSL 450 OpName %main \"main\" OpName %counter \"counter\"\n"
    "OpDecorate %counter RelaxedPrecision OpDecorate %seven RelaxedPrecision\n" MAIN_TYPE
    "%bool = OpTypeBool %no = OpConstantFalse %bool %int = OpTypeInt 32 1\n"
    "%private = OpTypePointer Private %int %counter = OpVariable %private Private\n"
    "%seven = OpConstant %int 7\n" MAIN("");

/* The counts end with 0. */
static cli_module assert_rounds(const char *text, const reduce_finder *finder, const size_t *counts)
{
    cli_module module = test_assemble(text);
    for (;; counts++) {
        reduce_trial trial = trial_of(module, finder, &defaults);
        cr_assert_eq(count_opportunities(&trial), *counts);
        if (!*counts)
            return module;
        /* The module is valid after each of them. */
        uint8_t *states = test_keep(calloc(*counts, 1));
        for (size_t item = 0; item < *counts; item++) {
            states[item] = SEARCH_TAKEN;
            outcome result = run_trial(&trial, states);
            cr_assert(result.offer == SEARCH_OFFERED &&
                      result.module.word_count < module.word_count);
            module = result.module;
            test_assert_valid(module);
        }
    }
}

Test(unreferenced, stores_and_names_go_and_then_what_they_freed)
{
    test_assert_same(assert_rounds(four_variables, &reduce_unreferenced_with_constants,
                                   (size_t[]){10, 7, 1, 1, 1, 0}),
                     test_assemble(FRAGMENT_PREAMBLE MAIN_TYPE MAIN("")));
}

Test(unreferenced, a_name_or_a_hint_is_a_reference)
{
    test_assert_same(assert_rounds(decorated_globals, &reduce_unreferenced_with_constants,
                                   (size_t[]){6, 3, 1, 1, 0}),
                     test_assemble(FRAGMENT_PREAMBLE MAIN_TYPE MAIN("")));
}

Test(unreferenced, the_main_pass_keeps_constants)
{
    cli_module left =
        assert_rounds(four_variables, &reduce_unreferenced, (size_t[]){10, 4, 1, 1, 0});
    cr_assert_eq(test_count_ops(left, SpvOpConstant), 3);
}
