/* The generator's programs are valid, repeatable, and as large and as varied as it says. That the
 * two forms agree on a driver is checked in tests/results. */
#include "generator.h"

#include "tests/support/modules.h"

#include <criterion/criterion.h>

static cli_module generate(generator_options options)
{
    generator_program program = generator_generate(&options);
    return (cli_module){test_keep(program.words), program.word_count};
}

static cli_module generate_valid(generator_options options)
{
    cli_module module = generate(options);
    char *error = NULL;
    cr_assert(cli_validate(&module, &(cli_target){.environment = "vulkan1.2"}, &error),
              "seed %llu, %s, %s: %s", (unsigned long long)options.seed,
              generator_shape_names[options.shape], generator_form_names[options.form], error);
    return module;
}

Test(generator, varied_programs_are_valid_and_hold_what_the_passes_work_on)
{
    static const SpvOp expected[] = {
        SpvOpPhi,           SpvOpLoopMerge,           SpvOpSwitch,
        SpvOpUnreachable,   SpvOpFunctionCall,        SpvOpCopyMemory,
        SpvOpVectorShuffle, SpvOpSpecConstantOp,      SpvOpMatrixTimesVector,
        SpvOpFConvert,      SpvOpControlBarrier,      SpvOpAtomicIAdd,
        SpvOpKill,          SpvOpGroupNonUniformIAdd, SpvOpImageSampleImplicitLod,
    };
    size_t seen[sizeof expected / sizeof *expected] = {0};
    for (uint64_t seed = 1; seed <= 150; seed++) {
        cli_module module = generate_valid(generator_varied(seed, seed % GENERATOR_FORM_COUNT));
        for (size_t i = 0; i < sizeof seen / sizeof *seen; i++)
            seen[i] += test_count_ops(module, expected[i]);
    }
    for (size_t i = 0; i < sizeof seen / sizeof *seen; i++)
        cr_expect_gt(seen[i], 0, "no opcode %d", expected[i]);
}

Test(generator, every_shape_is_valid)
{
    for (generator_shape shape = 0; shape < GENERATOR_SHAPE_COUNT; shape++) {
        for (generator_form form = 0; form < GENERATOR_FORM_COUNT; form++)
            generate_valid((generator_options){
                .seed = shape, .form = form, .shape = shape, .bytes = 30000, .count = 12});
    }
}

Test(generator, a_seed_names_one_program)
{
    cli_module first = generate(generator_varied(7, GENERATOR_SSA));
    cr_assert(test_identical(first, generate(generator_varied(7, GENERATOR_SSA))));
    cr_assert_not(test_identical(first, generate(generator_varied(8, GENERATOR_SSA))));
}

Test(generator, sized_programs_have_their_size_and_return_early)
{
    for (generator_form form = 0; form < GENERATOR_FORM_COUNT; form++) {
        cli_module module = generate(generator_early_returns(1, form, 300000));
        cr_assert_float_eq((double)module.word_count * sizeof(uint32_t), 300000, 15000);
        size_t returns =
            test_count_ops(module, SpvOpReturn) + test_count_ops(module, SpvOpReturnValue);
        cr_assert_geq(returns, 3 * test_count_ops(module, SpvOpFunction));
    }
}
