/* loop-unroll. */
#include "tests/passes/shapes.h"

#define PASS "loop-unroll"
#define WRITE(index) "%p = OpAccessChain %stored %buffer %u0 " index "; OpStore %p %y;"
#define HINTED(limit, body)                                                                        \
    "for"                                                                                          \
    ""                                                                                             \
    " "                                                                                            \
    "%entry"                                                                                       \
    " " limit " "                                                                                  \
    "Unroll"                                                                                       \
    " { " body " } "

Test(loop_unroll, unrolls_what_gets_smaller)
{
    outcome result = CHANGES(PASS, .body = "for %entry %u3 { " WRITE("%i") " } OpReturn");
    assert_count(result, SpvOpLoopMerge, 0);
    assert_count(result, SpvOpStore, 3);
    assert_same_results(result);
}

Test(loop_unroll, grows_only_on_request)
{
    const char *large = "%ten = OpConstant %uint 10";
    KEEPS(PASS, .globals = large, .body = "for %entry %ten { " WRITE("%i") " } OpReturn");
    assert_count(CHANGES(PASS, .globals = large, .body = HINTED("%ten", WRITE("%i")) "OpReturn"),
                 SpvOpStore, 10);
    KEEPS(PASS, .body = "for %entry %u1 DontUnroll {} OpReturn");
}

Test(loop_unroll, caps_trips_and_growth)
{
    KEEPS(PASS, .globals = "%many = OpConstant %uint 100000",
          .body = HINTED("%many", "") "OpReturn");
    KEEPS(PASS, .globals = "%many = OpConstant %uint 250",
          .body = HINTED("%many", WRITE("%i")) "OpReturn");
}

Test(loop_unroll, never_assumes_a_default)
{
    KEEPS(PASS, .body = HINTED("%x", "") "OpReturn");
}

Test(loop_unroll, keeps_a_loop_with_a_break_or_a_continue)
{
    KEEPS(PASS, .body = HINTED("%u2", "if %c { OpBranch %done } ") "OpReturn");
    KEEPS(PASS, .body = HINTED("%u2", "if %c { OpBranch %latch } ") "OpReturn");
}

Test(loop_unroll, leaves_the_last_values_to_what_follows)
{
    assert_same_results(
        CHANGES(PASS, .body = HINTED("%u4", "if %d { OpReturn } ") WRITE("%i") "OpReturn"));
    assert_has(CHANGES(PASS, .body = HINTED("%u0", "") "OpStore %out %i; OpReturn"),
               "OpStore %out %u0");
}

Test(loop_unroll, takes_a_test_that_heads_a_selection)
{
    outcome result = CHANGES(
        PASS, .body = "OpBranch %head; %head = OpLabel; %i = OpPhi %uint %u0 %entry %next %latch;"
                      "OpLoopMerge %done %latch Unroll; OpBranch %test; %test = OpLabel;"
                      "%more = OpULessThan %bool %i %u3; OpSelectionMerge %body None;"
                      "OpBranchConditional %more %body %done; %body = OpLabel;" WRITE(
                          "%i") "OpBranch %latch; %latch = OpLabel; %next = OpIAdd %uint %i %u1;"
                                "OpBranch %head; %done = OpLabel; OpReturn");
    assert_count(result, SpvOpStore, 3);
    assert_count(result, SpvOpSelectionMerge, 0);
}

Test(loop_unroll, unrolls_nested_loops)
{
    outcome result = CHANGES(
        PASS, .body = HINTED("%u3", "for1 %body %u2 Unroll { %at = OpIAdd %uint %i %i1;" WRITE(
                                        "%at") " } ") "OpReturn");
    assert_count(result, SpvOpStore, 6);
    assert_same_results(result);
}

Test(loop_unroll, copies_decorations_and_barriers)
{
    outcome result = CHANGES(PASS, .annotations = "OpDecorate %a NoContraction",
                             .body = HINTED("%u2", "%a = OpFMul %float %f %f;" BARRIER) "OpReturn");
    assert_count(result, SpvOpControlBarrier, 2);
    cr_assert(strstr(strstr(result.text, "NoContraction") + 1, "NoContraction"));
}

static snippet short_loops(unsigned size)
{
    const char *row = snippet_repeat("for@ %done# %u2 { OpStore %out %i@ } ", size);
    return (snippet){.body = test_format("OpBranch %%done0; %%done0 = OpLabel; %s OpReturn", row)};
}

Test(loop_unroll, scales)
{
    assert_scales(PASS, short_loops);
}

#define DEFERRED "defer-unrolling," PASS

Test(loop_unroll, when_deferred_still_takes_a_small_loop)
{
    outcome result = CHANGES(DEFERRED, .globals = "%ten = OpConstant %uint 10",
                             .body = HINTED("%ten", WRITE("%i")) "OpReturn");
    assert_count(result, SpvOpLoopMerge, 0);
    assert_same_results(result);
}

Test(loop_unroll, when_deferred_leaves_large_loops_barriers_and_nests)
{
    const char *bodies[] = {
        HINTED("%forty", WRITE("%i")) "OpReturn",
        HINTED("%u2", "OpControlBarrier %u2 %u2 %u0;") "OpReturn",
        HINTED("%u2", "for1 %body %u1 Unroll {" WRITE("%i") " } ") "OpReturn",
    };
    const char *globals = "%forty = OpConstant %uint 40";
    for (size_t index = 0; index < sizeof bodies / sizeof *bodies; index++) {
        KEEPS(DEFERRED, .globals = globals, .body = bodies[index]);
        assert_count(CHANGES(PASS, .globals = globals, .body = bodies[index]), SpvOpLoopMerge, 0);
    }
}
