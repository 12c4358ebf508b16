/* eliminate-local-single-block. */
#include "tests/passes/shapes.h"

#define PASS "eliminate-local-single-block"
#define OWN "%own = OpVariable %private Private;"
#define TWO_LOADS(pointer, between)                                                                \
    "%a = OpLoad %uint " pointer ";" between "%b = OpLoad %uint " pointer "; OpReturn"
#define ELEMENTS                                                                                   \
    "%v = OpVariable %to_array Function; %p = OpAccessChain %local %v %x;"                         \
    "%q = OpAccessChain %local %v %y;"

Test(forward_stores, forwards_a_store_and_drops_one_that_is_overwritten)
{
    assert_body(CHANGES(PASS, .globals = OWN,
                        .body = "OpStore %own %x; %a = OpLoad %uint %own; OpStore %out %a;"
                                "OpStore %own %y; OpReturn"),
                "OpStore %out %x; OpStore %own %y; OpReturn");
}

Test(forward_stores, reuses_a_load_past_a_store_to_other_memory)
{
    assert_count(CHANGES(PASS, .globals = OWN, .body = TWO_LOADS("%out", "OpStore %own %x;")),
                 SpvOpLoad, 1);
}

Test(forward_stores, minds_elements_that_may_be_the_same)
{
    KEEPS(PASS, .globals = ARRAY_GLOBALS,
          .body = ELEMENTS "OpStore %p %u1; OpStore %q %u2; %a = OpLoad %uint %p; OpReturn");
    KEEPS(PASS, .globals = ARRAY_GLOBALS,
          .body = ELEMENTS "OpStore %p %u1; %a = OpLoad %uint %q; OpStore %p %u2; OpReturn");
}

Test(forward_stores, leaves_stores_to_shared_memory)
{
    KEEPS(PASS, .body = "OpStore %out %x; OpStore %out %y; %a = OpLoad %uint %out; OpReturn");
    KEEPS(PASS, .body =
                    "%p = OpAccessChain %stored %buffer %u0 %x;"
                    "%q = OpAccessChain %stored %buffer %u0 %y;" TWO_LOADS("%p", "OpStore %q %x;"));
}

Test(forward_stores, forgets_at_barriers_atomics_calls_and_blocks)
{
    KEEPS(PASS, .body = TWO_LOADS("%out", BARRIER));
    KEEPS(PASS, .body = TWO_LOADS("%out", "%old = OpAtomicIAdd %uint %out %u2 %u0 %x;"));
    KEEPS(PASS, .body = TWO_LOADS("%out", "OpBranch %next; %next = OpLabel;"));
    KEEPS(PASS, .globals = OWN, .body = TWO_LOADS("%own", "%r = OpFunctionCall %void %set;"),
          .functions = "%set = OpFunction %void None %action; %l = OpLabel; OpStore %own %x;"
                       "OpReturn; OpFunctionEnd;");
}

Test(forward_stores, leaves_volatile_and_coherent_memory)
{
    KEEPS(PASS, .body = TWO_LOADS("%out Volatile", ""));
    const char *marks[] = {"OpDecorate %buffer Coherent", "OpDecorate %buffer Volatile",
                           "OpMemberDecorate %block 0 Coherent",
                           "OpMemberDecorate %block 0 Volatile"};
    for (size_t index = 0; index < 4; index++)
        KEEPS(PASS, .annotations = marks[index],
              .body = "%p = OpAccessChain %stored %buffer %u0 %x;" TWO_LOADS("%p", ""));
    KEEPS(PASS, .minor_version = 5, .capabilities = "OpCapability VulkanMemoryModel",
          .memory_model = "OpMemoryModel Logical Vulkan",
          .entry_points = "OpEntryPoint GLCompute %main \"main\" %out",
          .body = TWO_LOADS("%out MakePointerVisible|NonPrivatePointer %u2", ""));
}

Test(forward_stores, spreads_no_relaxed_precision)
{
    KEEPS(PASS, .annotations = "OpDecorate %a RelaxedPrecision", .body = TWO_LOADS("%out", ""));
}

Test(forward_stores, minds_a_parameter_that_may_point_to_the_variable)
{
    KEEPS(PASS, .globals = OWN "%taker = OpTypeFunction %void %private",
          .functions = "%take = OpFunction %void None %taker;"
                       "%p = OpFunctionParameter %private; %l = OpLabel;" TWO_LOADS(
                           "%own", "OpStore %p %x;") "; OpFunctionEnd;");
}

Test(forward_stores, minds_a_generic_pointer_to_the_variable)
{
    KEEPS(PASS, .is_kernel = true, .capabilities = "OpCapability GenericPointer",
          .globals = "%generic = OpTypePointer Generic %uint",
          .body = "%v = OpVariable %local Function; %p = OpPtrCastToGeneric %generic %v;" TWO_LOADS(
              "%v", "OpStore %p %x;"));
}
