/* --keep-defined: what a hazard rests on stays, and everything else may go. */
#include "whole.h"

#include "tests/generator/generator.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <sys/resource.h>

static const reduce_options defined = {.keep_defined = true};

/* Values that no optimization can know. */
#define UNKNOWNS "%n = OpSpecConstant %int 3 %mask = OpConstant %int 7"

Test(defined, a_loop_keeps_its_counter_and_its_exit)
{
    cli_module result = reduce_keeping(
        SpvOpLoopMerge,
        compute_shader(
            UNKNOWNS,
            "%i = OpVariable %local Function %junk = OpVariable %local Function OpStore %i %one\n"
            "OpBranch %head %head = OpLabel %now = OpLoad %int %i %more = OpULessThan %bool %now "
            "%n\n"
            "OpLoopMerge %end %latch None OpBranchConditional %more %latch %end\n"
            "%latch = OpLabel %square = OpIMul %int %now %now OpStore %junk %square\n"
            "%next = OpIAdd %int %now %one OpStore %i %next OpBranch %head %end = OpLabel "
            "OpReturn"),
        &defined);
    const char *text = test_disassemble(result);
    cr_assert(test_count_ops(result, SpvOpIAdd) == 1 &&
                  test_count_ops(result, SpvOpULessThan) == 1 &&
                  test_count_ops(result, SpvOpBranchConditional) == 1 &&
                  !test_count_ops(result, SpvOpIMul) && !test_count_ops(result, SpvOpConstantNull),
              "%s", text);
}

Test(defined, a_divisor_keeps_its_value_and_its_guard)
{
    cli_module result = reduce_keeping(
        SpvOpUDiv,
        compute_shader(UNKNOWNS,
                       "%divisor = OpISub %int %n %one %safe = OpINotEqual %bool %n %one %junk = "
                       "OpIMul %int %n %n\n"
                       "OpSelectionMerge %end None OpBranchConditional %safe %divide %end\n"
                       "%divide = OpLabel %q = OpUDiv %int %junk %divisor OpBranch %end %end = "
                       "OpLabel OpReturn"),
        &defined);
    cr_assert(test_count_ops(result, SpvOpISub) && test_count_ops(result, SpvOpINotEqual) &&
                  test_count_ops(result, SpvOpBranchConditional) &&
                  !test_count_ops(result, SpvOpIMul),
              "%s", test_disassemble(result));
}

Test(defined, an_early_return_that_guards_an_index_stays)
{
    cli_module result = reduce_keeping(
        SpvOpAccessChain,
        compute_shader(
            UNKNOWNS " %array = OpTypeArray %int %mask %to_array = OpTypePointer Function %array",
            "%a = OpVariable %to_array Function %outside = OpUGreaterThanEqual %bool %n %mask\n"
            "%index = OpCopyObject %int %n OpSelectionMerge %go None OpBranchConditional %outside "
            "%leave %go\n"
            "%leave = OpLabel OpReturn %go = OpLabel %p = OpAccessChain %local %a %index OpStore "
            "%p %one OpReturn"),
        &defined);
    cr_assert_eq(test_count_ops(result, SpvOpUGreaterThanEqual), 1, "%s", test_disassemble(result));
    cr_assert_eq(test_count_ops(result, SpvOpReturn), 2);
}

Test(defined, what_a_mask_bounds_is_free)
{
    cli_module result = reduce_keeping(
        SpvOpShiftLeftLogical,
        compute_shader(UNKNOWNS,
                       "%junk = OpIMul %int %n %n %amount = OpBitwiseAnd %int %junk %mask\n"
                       "%shifted = OpShiftLeftLogical %int %n %amount OpReturn"),
        &defined);
    cr_assert(test_count_ops(result, SpvOpBitwiseAnd) && !test_count_ops(result, SpvOpIMul), "%s",
              test_disassemble(result));
}

Test(defined, a_variable_that_loses_its_store_gets_an_initializer)
{
    cli_module module = compute_shader(
        "", "%v = OpVariable %local Function OpStore %v %one %a = OpLoad %int %v OpReturn");
    test_assert_same(
        apply_all(module, &reduce_writes, &defined, 0).module,
        compute_shader("%null = OpConstantNull %int",
                       "%v = OpVariable %local Function %null %a = OpLoad %int %v OpReturn"));
}

Test(defined, many_initializers_take_little_memory)
{
    enum {
        COUNT = 4000,
        MOST_KILOBYTES = 100000
    };
    char *globals, *body;
    size_t globals_size, body_size;
    FILE *declarations = open_memstream(&globals, &globals_size);
    FILE *loads = open_memstream(&body, &body_size);
    fputs("%private = OpTypePointer Private %int ", declarations);
    for (int index = 0; index < COUNT; index++) {
        fprintf(declarations, "%%v%d = OpVariable %%private Private ", index);
        fprintf(loads, "%%a%d = OpLoad %%int %%v%d ", index, index);
    }
    fputs("OpStore %v0 %one OpReturn", loads);
    fclose(declarations);
    fclose(loads);
    cli_module module = compute_shader(test_keep(globals), test_keep(body));
    reduce_trial trial = trial_of(module, &reduce_writes, &defined);
    struct rusage before, after;
    getrusage(RUSAGE_SELF, &before);
    outcome result = run_trial(&trial, (uint8_t[]){SEARCH_TAKEN});
    getrusage(RUSAGE_SELF, &after);
    cr_assert_eq(result.module.word_count, module.word_count + COUNT);
    cr_assert_lt(after.ru_maxrss - before.ru_maxrss, MOST_KILOBYTES);
}

Test(defined, so_does_an_output)
{
#define OUTPUT_SHADER(globals, body)                                                               \
    "OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint Fragment %main \"main\" "      \
    "%out\n"                                                                                       \
    "OpExecutionMode %main OriginUpperLeft OpDecorate %out Location 0\n" COMMON_TYPES              \
    "%output = OpTypePointer Output %int " globals                                                 \
    " %main = OpFunction %void None %action %entry = OpLabel " body " OpReturn OpFunctionEnd"
    cli_module module =
        test_assemble(OUTPUT_SHADER("%out = OpVariable %output Output", "OpStore %out %one"));
    test_assert_same(
        apply_all(module, &reduce_writes, &defined, 0).module,
        test_assemble(OUTPUT_SHADER(
            "%null = OpConstantNull %int %out = OpVariable %output Output %null", "")));
}

Test(defined, a_loop_that_cannot_run_is_no_hazard)
{
    cli_module module = compute_shader(
        "", "%a = OpNot %int %one OpReturn %head = OpLabel OpLoopMerge %end %head None\n"
            "OpBranchConditional %yes %end %head %end = OpLabel OpReturn");
    cr_assert_eq(test_count_ops(apply_all(module, &reduce_slices, &defined, 0).module, SpvOpNot),
                 0);
}

/* Each refusal costs a trial of the whole module, and splits the search's chunk. */
Test(defined, removals_rescue_what_is_needed_and_are_not_refused)
{
    const reduce_finder *const finders[] = {&reduce_slices, &reduce_loops};
    size_t offered = 0;
    for (uint64_t seed = 1; seed <= 8; seed++) {
        generator_program program = generator_generate(&(generator_options){
            .seed = seed, .form = seed & 1 ? GENERATOR_MEMORY : GENERATOR_SSA, .bytes = 15000});
        cli_module module = {test_keep(program.words), program.word_count};
        reduce_trial trial = trial_of(module, finders[seed > 6], &defined);
        trial.tidying = seed & 2 ? REDUCE_TIDY_ALL : REDUCE_TIDY_ALL & ~REDUCE_TIDY_VALUES;
        size_t count = count_opportunities(&trial);
        for (size_t kept = count - 1; kept > 0 && count; kept /= 2) {
            uint8_t *states = memset(test_keep(malloc(count)), SEARCH_TAKEN, count);
            states[kept] = SEARCH_OPEN;
            outcome result = run_trial(&trial, states);
            cr_assert_neq(result.offer, SEARCH_REFUSED, "seed %d: %s", (int)seed, result.message);
            test_assert_valid(result.module);
            offered += result.offer == SEARCH_OFFERED;
        }
    }
    cr_assert_gt(offered, 30);
}

Test(defined, a_chain_of_loops_and_values_goes_at_once)
{
    generator_program program =
        generator_generate(&(generator_options){.seed = 2, .form = GENERATOR_SSA, .bytes = 60000});
    cli_module module = {test_keep(program.words), program.word_count};
    cli_module result = apply_all(module, &reduce_slices, &defined, REDUCE_TIDY_ALL).module;
    cr_assert(test_count_ops(module, SpvOpLoopMerge) > 10 && result.word_count < 100, "%s",
              test_disassemble(result));
}

Test(defined, generated_programs_shrink_and_gain_no_undefined_value)
{
    size_t before = 0, after = 0;
    for (uint64_t seed = 1; seed <= 4; seed++) {
        generator_program program = generator_generate(
            &(generator_options){.seed = seed, .form = GENERATOR_MEMORY, .bytes = 5000});
        cli_module module = {test_keep(program.words), program.word_count};
        cli_module result = reduce_keeping(SpvOpStore, module, &defined);
        cr_assert_eq(test_count_ops(result, SpvOpUndef), 0);
        before += module.word_count;
        after += result.word_count;
    }
    cr_assert_lt(after, before / 8);
}
