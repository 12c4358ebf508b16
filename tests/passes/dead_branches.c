/* eliminate-dead-branches. */
#include "tests/passes/shapes.h"

#define PASS "eliminate-dead-branches"
#define CHOICE(condition)                                                                          \
    "if"                                                                                           \
    ""                                                                                             \
    " " condition " { OpStore %out %x; OpBranch %end } "                                           \
    "%v = OpPhi %uint %x %entry %y %then; OpReturn"
#define CASES(selector, second)                                                                    \
    "OpSelectionMerge %end None; OpSwitch " selector " %end 1 %one " second                        \
    " %two; %one = OpLabel; OpStore %out %x; OpBranch %two;"                                       \
    "%two = OpLabel; OpStore %out %y; OpBranch %end; %end = OpLabel;"                              \
    "OpReturn"

Test(dead_branches, takes_one_arm_and_trims_phis)
{
    assert_body(CHANGES(PASS, .body = CHOICE("%false")),
                "OpBranch %end; %end = OpLabel; %v = OpPhi %uint %x %entry; OpReturn");
    assert_has(CHANGES(PASS, .body = CHOICE("%true")), "%v = OpPhi %uint %y %then");
}

Test(dead_branches, never_assumes_a_default)
{
    KEEPS(PASS, .body = CHOICE("%c"));
    KEEPS(PASS, .body = CASES("%x", "2"));
}

Test(dead_branches, keeps_the_chosen_case_and_what_it_falls_into)
{
    assert_count(CHANGES(PASS, .body = CASES("%u1", "2")), SpvOpStore, 2);
    assert_has(CHANGES(PASS, .body = CASES("%u2", "2")), "OpSwitch %u2 %two; %two");
    assert_body(CHANGES(PASS, .body = CASES("%u3", "2")),
                "OpBranch %end; %end = OpLabel; OpReturn");
}

Test(dead_branches, compares_cases_in_the_selectors_width)
{
    assert_has(CHANGES(PASS, .capabilities = "OpCapability Int64",
                       .globals = "%long = OpTypeInt 64 0; %big = OpConstant %long 4294967297",
                       .body = CASES("%big", "4294967297")),
               "OpSwitch %big %two");
    assert_has(CHANGES(PASS, .capabilities = "OpCapability Int16",
                       .globals = "%short = OpTypeInt 16 1; %minus = OpConstant %short -2",
                       .body = CASES("%minus", "-2")),
               "OpSwitch %minus %two");
}

Test(dead_branches, keeps_a_selection_that_a_conditional_exit_needs)
{
    KEEPS(PASS, .body = "if %true { OpBranchConditional %c %end %rest; %rest = OpLabel;"
                        "OpBranch %end } OpReturn");
}

Test(dead_branches, leaves_stubs_for_what_a_loop_names)
{
    assert_has(CHANGES(PASS, .body = "for %entry %x { if %true { OpBranch %done } } OpReturn"),
               "%latch = OpLabel; OpBranch %head");
    assert_has(CHANGES(PASS, .body = "if %true { OpReturn } OpReturn"),
               "%then = OpLabel; OpReturn; OpFunctionEnd");
}

/* The inner loop, which never runs, is left without a way out. */
Test(dead_branches, leaves_no_dead_end_in_a_continue_construct)
{
    snippet parts = {
        .body = "OpBranch %head; %head = OpLabel; %i = OpPhi %uint %u0 %entry %next %end;"
                "%more = OpULessThan %bool %i %u3; OpLoopMerge %done %latch None;"
                "OpBranchConditional %more %latch %done; %latch = OpLabel;"
                "%never = OpIEqual %bool %i %u4; if %never { OpLoopMerge %after %again None;"
                "OpBranchConditional %true %again %after; %again = OpLabel;"
                "OpBranch %then; %after = OpLabel; OpBranch %end }"
                "%step = OpPhi %uint %u1 %latch %u2 %after; %next = OpIAdd %uint %i %step;"
                "%p = OpAccessChain %stored %buffer %u0 %i; OpStore %p %next; OpBranch %head;"
                "%done = OpLabel; OpReturn"};
    outcome result = snippet_expect(PASS, parts, true);
    assert_has(result, "%after = OpLabel; OpBranch %end");
    assert_same_results(result);
    cr_assert(test_run_passes(result.output, PASS).status == WHITTLE_UNCHANGED);
    assert_same_results(snippet_expect("O", parts, true));
}

Test(dead_branches, resolves_a_kernels_branch)
{
    assert_body(CHANGES(PASS, .is_kernel = true,
                        .body = "OpBranchConditional %true %a %b; %a = OpLabel; OpReturn;"
                                "%b = OpLabel; OpBranch %a"),
                "OpBranch %a; %a = OpLabel; OpReturn");
}

static snippet dead_arms(unsigned size)
{
    return (snippet){
        .body = test_format("%s OpReturn", snippet_repeat("if# %false { OpReturn } ", size))};
}

Test(dead_branches, scales)
{
    assert_scales(PASS, dead_arms);
}
