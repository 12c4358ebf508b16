/* scalar-replacement. */
#include "tests/passes/shapes.h"

#define PASS "scalar-replacement"
#define RECORD                                                                                     \
    ARRAY_GLOBALS "%record = OpTypeStruct %uint %array;"                                           \
                  "%to_record = OpTypePointer Function %record;"
#define SET_ONE "%p = OpAccessChain %local %v %u1; OpStore %p %x;"

Test(scalar_replacement, makes_only_the_members_that_are_used_at_every_level)
{
    assert_body(CHANGES(PASS, .globals = RECORD,
                        .body = "%v = OpVariable %to_record Function;"
                                "%p = OpAccessChain %local %v %u1 %u2; OpStore %p %x; OpReturn"),
                "%1 = OpVariable %local Function; OpStore %1 %x; OpReturn");
}

Test(scalar_replacement, stops_at_an_index_that_varies)
{
    assert_body(CHANGES(PASS, .globals = RECORD,
                        .body = "%v = OpVariable %to_record Function;"
                                "%p = OpAccessChain %local %v %u1 %x; OpStore %p %x; OpReturn"),
                "%1 = OpVariable %to_array Function; %p = OpAccessChain %local %1 %x;"
                "OpStore %p %x; OpReturn");
}

Test(scalar_replacement, splits_initializers_and_copies_of_the_whole)
{
    outcome result =
        CHANGES(PASS,
                .globals = ARRAY_GLOBALS "%zeros = OpConstantNull %array;"
                                         "%listed = OpConstantComposite %array %u4 %undef %u2 %u3",
                .body = "%v = OpVariable %to_array Function %listed;"
                        "%w = OpVariable %to_array Function %zeros;" SET_ONE
                        "%all = OpLoad %array %v; OpStore %w %all;"
                        "%q = OpAccessChain %local %w %u3; %r = OpLoad %uint %q;"
                        "%to = OpAccessChain %stored %buffer %u0 %u0; OpStore %to %r; OpReturn");
    assert_count(result, SpvOpVariable, 8 + 2);
    assert_has(result, "%all = OpCompositeConstruct %array");
    assert_same_results(result);
}

Test(scalar_replacement, keeps_an_array_whose_length_a_pipeline_sets)
{
    KEEPS(PASS,
          .globals = "%array = OpTypeArray %uint %x; %to_array = OpTypePointer Function %array",
          .body = "%v = OpVariable %to_array Function;" SET_ONE "OpReturn");
}

Test(scalar_replacement, keeps_what_is_indexed_out_of_range_copied_or_volatile)
{
    const char *uses[] = {"%q = OpAccessChain %local %v %u4", "OpCopyMemory %v %v",
                          "%all = OpLoad %array %v Volatile"};
    for (size_t index = 0; index < 3; index++)
        KEEPS(PASS, .globals = ARRAY_GLOBALS,
              .body = test_format("%s %s; OpReturn", "%v = OpVariable %to_array Function;" SET_ONE,
                                  uses[index]));
}

Test(scalar_replacement, keeps_an_array_that_pointer_arithmetic_walks)
{
    KEEPS(PASS, .is_kernel = true, .globals = ARRAY_GLOBALS,
          .body = "%v = OpVariable %to_array Function;" SET_ONE
                  "%q = OpPtrAccessChain %local %p %u1; OpStore %q %y; OpReturn");
}

Test(scalar_replacement, relaxes_only_the_member_that_was_relaxed)
{
    outcome result =
        CHANGES(PASS, .annotations = "OpMemberDecorate %two 0 RelaxedPrecision",
                .globals = "%two = OpTypeStruct %uint %uint; %to_two = OpTypePointer Function %two",
                .body = "%v = OpVariable %to_two Function; %q = OpAccessChain %local %v %u0;"
                        "OpStore %q %y;" SET_ONE "OpReturn");
    assert_has(result, "OpStore %1 %y; OpStore %2 %x");
    assert_has(result, "OpDecorate %1 RelaxedPrecision");
    assert_lacks(result, "OpDecorate %2");
}

Test(scalar_replacement, says_that_a_physical_pointer_may_alias)
{
    cli_module input =
        SNIPPET(.minor_version = 5, .capabilities = "OpCapability PhysicalStorageBufferAddresses",
                .memory_model = "OpMemoryModel PhysicalStorageBuffer64 GLSL450",
                .globals = "%far = OpTypePointer PhysicalStorageBuffer %uint;"
                           "%holder = OpTypeStruct %far;"
                           "%to_holder = OpTypePointer Function %holder;"
                           "%to_far = OpTypePointer Function %far",
                .body = "%v = OpVariable %to_holder Function;"
                        "%p = OpAccessChain %to_far %v %u0; %q = OpLoad %far %p; OpReturn");
    test_assert_contains(test_disassemble(test_run_passes(input, PASS).module), "AliasedPointer");
}

static snippet many_arrays(unsigned size)
{
    return (snippet){
        .globals = ARRAY_GLOBALS,
        .body = test_format(
            "%s %s OpReturn", snippet_repeat("%v# = OpVariable %to_array Function;", size),
            snippet_repeat("%p# = OpAccessChain %local %v# %u1; OpStore %p# %x;", size))};
}

Test(scalar_replacement, scales)
{
    assert_scales(PASS, many_arrays);
}
