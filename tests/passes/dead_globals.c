/* eliminate-dead-variables and eliminate-dead-types. */
#include "tests/passes/shapes.h"

#define USE_OUT "OpStore %out %x; OpReturn"

Test(dead_variables, removes_private_and_shared_ones_and_unlists_them)
{
    outcome result = CHANGES(
        "eliminate-dead-variables", .minor_version = 4,
        .entry_points = "OpEntryPoint GLCompute %main \"main\" %own %buffer %out",
        .annotations = "OpName %own \"own\"", .globals = "%own = OpVariable %private Private");
    assert_has(result, "OpEntryPoint GLCompute %main \"main\" %buffer;");
    assert_count(result, SpvOpVariable, 1);
}

Test(dead_variables, keeps_used_and_exported_ones_and_bindings)
{
    KEEPS("eliminate-dead-variables", .capabilities = "OpCapability Linkage", .body = USE_OUT,
          .annotations = "OpDecorate %own LinkageAttributes \"own\" Export",
          .globals = "%own = OpVariable %private Private");
}

Test(dead_types, removes_what_only_dead_things_use)
{
    outcome result = CHANGES("eliminate-dead-types", .annotations = "OpName %array \"array\"",
                             .globals = ARRAY_GLOBALS "%zeros = OpConstantNull %array");
    assert_lacks(result, "%array");
    assert_lacks(result, "%u4");
    assert_lacks(result, "%undef");
}

Test(dead_types, keeps_every_spec_id_and_the_layout_of_resources)
{
    outcome result = CHANGES("eliminate-dead-types", .annotations = UNIFORM_ANNOTATIONS,
                             .globals = UNIFORM_GLOBALS);
    assert_count(result, SpvOpSpecConstant, 3);
    assert_has(result, UNIFORM_ANNOTATIONS);
}

Test(dead_types, keeps_a_pointer_that_is_declared_ahead)
{
    assert_has(
        CHANGES("eliminate-dead-types", .is_kernel = true,
                .globals =
                    "OpTypeForwardPointer %link CrossWorkgroup;"
                    "%node = OpTypeStruct %link; %link = OpTypePointer CrossWorkgroup %node"),
        "%node = OpTypeStruct %link");
}
