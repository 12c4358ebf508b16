/* private-to-local. */
#include "tests/passes/shapes.h"

#define PASS "private-to-local"
#define OWN "%own = OpVariable %private Private %u2;"
#define USER                                                                                       \
    "%user = OpFunction %void None %action; %l = OpLabel; OpStore %own %y;"                        \
    "OpReturn; OpFunctionEnd;"

Test(private_to_local, moves_a_variable_with_its_initializer_and_unlists_it)
{
    outcome result = CHANGES(
        PASS, .minor_version = 4, .entry_points = "OpEntryPoint GLCompute %main \"main\" %own %out",
        .globals = OWN, .body = "%v = OpLoad %uint %own; OpStore %out %v; OpReturn");
    assert_has(result, "%entry = OpLabel; %own = OpVariable %local Function %u2");
    assert_has(result, "\"main\" %out;");
}

Test(private_to_local, retypes_chains)
{
    assert_has(CHANGES(PASS,
                       .globals = ARRAY_GLOBALS "%to_own = OpTypePointer Private %array;"
                                                "%own = OpVariable %to_own Private",
                       .body = "%p = OpAccessChain %private %own %x; OpStore %p %y; OpReturn"),
               "%own = OpVariable %to_array Function; %p = OpAccessChain %local %own %x");
}

Test(private_to_local, keeps_what_another_function_uses)
{
    KEEPS(PASS, .globals = OWN, .body = "%r = OpFunctionCall %void %user; OpReturn",
          .functions = USER);
    KEEPS(PASS, .globals = OWN, .functions = USER,
          .body = "OpStore %own %x; %r = OpFunctionCall %void %user; OpReturn");
}

Test(private_to_local, keeps_what_is_passed_on)
{
    KEEPS(PASS, .globals = OWN "%taker = OpTypeFunction %void %private",
          .body = "OpStore %own %x; %r = OpFunctionCall %void %take %own; OpReturn",
          .functions = "%take = OpFunction %void None %taker;"
                       "%p = OpFunctionParameter %private; %l = OpLabel; OpReturn;"
                       "OpFunctionEnd;");
}

static snippet many_variables(unsigned size)
{
    return (snippet){.globals = snippet_repeat("%own# = OpVariable %private Private;", size),
                     .body = test_format("%s OpReturn", snippet_repeat("OpStore %own# %x;", size))};
}

Test(private_to_local, scales)
{
    assert_scales(PASS, many_variables);
}
