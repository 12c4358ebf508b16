/* add-dead-block, and how its fact reaches the blocks that other transformations make. */
#include "fixture.h"

#define ADD(block) "add-dead-block block=%" #block " when=true fresh=%100\n"

static cli_module two_blocks(void)
{
    return shader_with("OpBranch %2  %2 = OpLabel  OpReturn", "");
}

Test(dead_block, is_added_and_known_to_be_dead)
{
    test_assert_same(apply_records(two_blocks(), ADD(1)),
                     shader_with("OpSelectionMerge %2 None  OpBranchConditional %true %2 %100\n"
                                 "%100 = OpLabel  OpBranch %2\n"
                                 "%2 = OpLabel  OpReturn",
                                 ""));
    cr_assert(is_known_dead(two_blocks(), ADD(1), "%100+1"));
    cr_assert(!is_known_dead(two_blocks(), ADD(1), "%1+1"));
    cr_assert(!is_known_dead(two_blocks(), ADD(1), "%2+1"));
}

Test(dead_block, takes_either_polarity)
{
    const char *record = "add-dead-block block=%1 when=false fresh=%100";
    const char *text = test_disassemble(apply_records(two_blocks(), record));
    test_assert_contains(text, "%false = OpConstantFalse");
    test_assert_contains(text, "OpBranchConditional %false %100 %2");
    cr_assert(is_known_dead(two_blocks(), record, "%100+1"));
}

Test(dead_block, needs_a_fresh_id_and_a_block_with_a_plain_branch)
{
    assert_last_refused(two_blocks(), "add-dead-block block=%1 when=true fresh=%2");
    assert_last_refused(two_blocks(), "add-dead-block block=%1 when=true fresh=%0");
    assert_last_refused(two_blocks(), "add-dead-block block=%1 when=true fresh=%4194303");
    assert_last_refused(two_blocks(), ADD(3));
    assert_last_refused(two_blocks(), ADD(77777));
    assert_last_refused(two_blocks(), ADD(2));
}

Test(dead_block, is_refused_before_the_merge_of_a_selection)
{
    assert_last_refused(shader_with("OpSelectionMerge %4 None  OpBranchConditional %true %2 %3\n"
                                    "%2 = OpLabel  OpReturn\n"
                                    "%3 = OpLabel  OpBranch %4\n"
                                    "%4 = OpLabel  OpReturn",
                                    ""),
                        ADD(3));
}

Test(dead_block, is_refused_before_the_merge_of_an_unreachable_header)
{
    assert_last_refused(shader_with("OpBranch %4\n"
                                    "%2 = OpLabel  OpSelectionMerge %4 None\n"
                                    "OpBranchConditional %true %3 %4\n"
                                    "%3 = OpLabel  OpReturn\n"
                                    "%4 = OpLabel  OpReturn",
                                    ""),
                        ADD(1));
}

Test(dead_block, is_refused_at_the_edges_of_a_loop)
{
    cli_module loop =
        shader_with("OpBranch %2\n"
                    "%2 = OpLabel  OpLoopMerge %7 %6 None  OpBranch %3\n"
                    "%3 = OpLabel  OpSelectionMerge %5 None  OpBranchConditional %true %4 %5\n"
                    "%4 = OpLabel  OpBranch %7\n"
                    "%5 = OpLabel  OpBranch %6\n"
                    "%6 = OpLabel  OpBranch %2\n"
                    "%7 = OpLabel  OpReturn",
                    "");
    assert_last_refused(loop, ADD(2)); /* its header */
    assert_last_refused(loop, ADD(4)); /* before its merge */
    assert_last_refused(loop, ADD(5)); /* before its continue target */
    assert_last_refused(loop, ADD(6)); /* its back edge */
    apply_records(loop, ADD(1));
}

Test(dead_block, is_refused_on_a_fall_through)
{
    assert_last_refused(shader_with("OpSelectionMerge %4 None  OpSwitch %one %4 0 %2 1 %3\n"
                                    "%2 = OpLabel  OpBranch %3\n"
                                    "%3 = OpLabel  OpBranch %4\n"
                                    "%4 = OpLabel  OpReturn",
                                    ""),
                        ADD(2));
}

Test(dead_block, extends_the_successors_phis)
{
    cli_module input =
        shader_with("OpBranch %2\n"
                    "%2 = OpLabel  %3 = OpPhi %bool %true %1  %4 = OpPhi %uint %one %1  OpReturn",
                    "");
    test_assert_same(apply_records(input, ADD(1)),
                     shader_with("OpSelectionMerge %2 None  OpBranchConditional %true %2 %100\n"
                                 "%100 = OpLabel  OpBranch %2\n"
                                 "%2 = OpLabel  %3 = OpPhi %bool %true %1 %true %100\n"
                                 "%4 = OpPhi %uint %one %1 %one %100  OpReturn",
                                 ""));
}

Test(dead_block, both_halves_of_a_split_are_dead)
{
    const char *records = ADD(1) "split-block at=%100+1 fresh=%110\n"
                                 "split-block at=%2+1 fresh=%120";
    cr_assert(is_known_dead(two_blocks(), records, "%100+1"));
    cr_assert(is_known_dead(two_blocks(), records, "%110+1"));
    cr_assert(!is_known_dead(two_blocks(), records, "%120+1"));
}

/* The copies are numbered from %124: the first block, the last, and the dead one. */
Test(dead_block, stays_dead_in_an_outlined_function)
{
    const char *records = ADD(1) "outline-function from=%1+1 to=%2+1 fresh=%120";
    const char *text = test_disassemble(apply_records(two_blocks(), records));
    test_assert_contains(text, "OpBranchConditional %true %125 %126");
    cr_assert(is_known_dead(two_blocks(), records, "%126+1"));
    cr_assert(!is_known_dead(two_blocks(), records, "%125+1"));
    cr_assert(!is_known_dead(two_blocks(), records, "%124+1"));
}

Test(dead_block, a_function_outlined_from_one_is_dead)
{
    const char *records = ADD(1) "split-block at=%100+1 fresh=%110\n"
                                 "outline-function from=%100+1 to=%110+1 fresh=%120";
    cr_assert(is_known_dead(two_blocks(), records, "%124+1"));
    cr_assert(is_known_dead(two_blocks(), records, "%125+1"));
}
