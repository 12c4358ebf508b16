/* remove-switch-wrappers. */
#include "tests/passes/shapes.h"

#define PASS "remove-switch-wrappers"
#define WRAPPED(body)                                                                              \
    "OpSelectionMerge %after None; OpSwitch %u0 %body; %body = OpLabel;" body                      \
    "OpBranch %after; %after = OpLabel; OpReturn"
#define BREAK_IF(n) "if" n " %c { OpStore %out %x; OpBranch %after } "

Test(switch_wrappers, removes_one_without_breaks)
{
    assert_body(CHANGES(PASS, .body = WRAPPED("")),
                "OpBranch %body; %body = OpLabel; OpBranch %after; %after = OpLabel;"
                "OpReturn");
}

Test(switch_wrappers, makes_the_rest_the_else_of_a_single_break)
{
    outcome result = CHANGES(PASS, .body = WRAPPED(BREAK_IF("") "OpStore %out %y;"));
    assert_has(result, "OpSelectionMerge %after None; OpBranchConditional %c %then %end");
    assert_count(result, SpvOpSwitch, 0);
}

Test(switch_wrappers, keeps_one_that_breaks_need)
{
    KEEPS(PASS, .body = WRAPPED(BREAK_IF("0") BREAK_IF("1")));
    KEEPS(PASS, .body = WRAPPED("if0 %d { " BREAK_IF("1") "OpBranch %end0 } "));
    KEEPS(PASS, .body = WRAPPED("OpBranchConditional %c %after %rest; %rest = OpLabel;"));
}

Test(switch_wrappers, removes_a_loop_only_if_it_never_repeats)
{
    outcome result =
        CHANGES(PASS, .body = "OpBranch %head; %head = OpLabel;"
                              "%v = OpPhi %uint %x %entry %y %latch; OpLoopMerge %done %latch None;"
                              "OpBranch %done; %latch = OpLabel; OpBranch %head; %done = OpLabel;"
                              "OpReturn");
    assert_has(result, "%v = OpPhi %uint %x %entry; OpBranch %done; %done");
    KEEPS(PASS, .body = "do {} OpReturn");
}
