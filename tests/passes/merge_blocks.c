/* merge-blocks. */
#include "tests/passes/shapes.h"

#define PASS "merge-blocks"

Test(merge_blocks, joins_a_row_and_resolves_its_phis)
{
    assert_body(
        CHANGES(PASS, .body = "OpBranch %a; %a = OpLabel; %v = OpPhi %uint %x %entry; OpBranch %b;"
                              "%b = OpLabel; OpStore %out %v; OpReturn"),
        "OpStore %out %x; OpReturn");
}

Test(merge_blocks, shrinks_a_loop_to_one_block)
{
    assert_body(CHANGES(PASS, .body = "do { OpStore %out %x } OpReturn"),
                "OpBranch %head; %head = OpLabel; OpStore %out %x;"
                "OpLoopMerge %done %head None; OpBranchConditional %d %head %done;"
                "%done = OpLabel; OpReturn");
}

Test(merge_blocks, makes_a_break_one_branch)
{
    outcome result =
        CHANGES(PASS, .body = "for %entry %x { if %c { OpBranch %done } OpStore %out %i } "
                              "%v = OpPhi %uint %x %head %y %then; OpReturn");
    assert_has(result, "%body = OpLabel; OpBranchConditional %c %done %end");
    assert_has(result, "%v = OpPhi %uint %x %head %y %body");
}

Test(merge_blocks, keeps_one_of_two_empty_arms_for_the_phi)
{
    assert_has(CHANGES(PASS, .body = "OpSelectionMerge %end None; OpBranchConditional %c %a %b;"
                                     "%a = OpLabel; OpBranch %end; %b = OpLabel; OpBranch %end;"
                                     "%end = OpLabel; %v = OpPhi %uint %x %a %y %b; OpReturn"),
               "%v = OpPhi %uint %x %entry %y %b");
}

Test(merge_blocks, moves_no_code_into_a_construct)
{
    KEEPS(PASS, .capabilities = SUBGROUPS,
          .body = "OpSelectionMerge %end None; OpBranchConditional %c %a %b;"
                  "%a = OpLabel; OpReturn; %b = OpLabel; OpStore %out %x; OpBranch %end;"
                  "%end = OpLabel; %sum = OpGroupNonUniformIAdd %uint %u3 Reduce %x;"
                  "OpReturn");
}

Test(merge_blocks, minds_merges_that_dead_headers_name)
{
    assert_lacks(
        CHANGES(PASS, .body =
                          "OpBranch %a; %a = OpLabel; OpBranch %b; %b = OpLabel; OpBranch %last;"
                          "%last = OpLabel; OpReturn; %dead0 = OpLabel;"
                          "OpSelectionMerge %a None; OpSwitch %x %a; %dead1 = OpLabel;"
                          "OpSelectionMerge %last None; OpSwitch %x %lost; %lost = OpLabel;"
                          "OpReturn; %dead2 = OpLabel; OpSelectionMerge %b None;"
                          "OpSwitch %x %lost"),
        "OpBranch %b");
}

static snippet row_of_blocks(unsigned size)
{
    const char *row = snippet_repeat("OpStore %out %x; OpBranch %b#; %b# = OpLabel;", size);
    return (snippet){.body = test_format("%s OpReturn", row)};
}

Test(merge_blocks, scales)
{
    assert_scales(PASS, row_of_blocks);
}
