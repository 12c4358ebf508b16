/* simplify-instructions: its walk, phis and branches. The rules are tested in tests/ir. */
#include "tests/passes/shapes.h"

#define PASS "simplify-instructions"

Test(simplify, folds_and_removes_what_that_frees)
{
    assert_body(CHANGES(PASS, .body = "%a = OpIAdd %uint %u1 %u2; %b = OpIMul %uint %a %u1;"
                                      "%unused = OpLoad %uint %out; OpStore %out %b; OpReturn"),
                "OpStore %out %u3; OpReturn");
}

Test(simplify, never_assumes_a_default)
{
    KEEPS(PASS, .body = "%a = OpIAdd %uint %x %y; OpStore %out %a; OpReturn");
}

Test(simplify, ignores_edges_that_a_constant_cuts_off)
{
    assert_has(CHANGES(PASS, .body =
                                 "if %false { OpBranch %end } %v = OpPhi %uint %x %entry %y %then;"
                                 "OpStore %out %v; OpReturn"),
               "OpStore %out %x");
}

Test(simplify, takes_a_value_for_an_undefined_one_only_where_it_dominates)
{
    assert_has(
        CHANGES(PASS, .body = "%a = OpLoad %uint %out; if %c { OpBranch %end } "
                              "%v = OpPhi %uint %undef %entry %a %then; OpStore %out %v; OpReturn"),
        "OpStore %out %a");
    KEEPS(PASS, .body = "if %c { %a = OpLoad %uint %out; OpBranch %end } "
                        "%v = OpPhi %uint %undef %entry %a %then; OpStore %out %v; OpReturn");
}

Test(simplify, finds_a_loops_phi_simple_after_the_loop)
{
    assert_has(
        CHANGES(PASS, .body =
                          "OpBranch %head; %head = OpLabel; %v = OpPhi %uint %x %entry %w %head;"
                          "%w = OpIAdd %uint %v %u0; OpLoopMerge %done %head None;"
                          "OpBranchConditional %c %head %done; %done = OpLabel; OpStore %out %w;"
                          "OpReturn"),
        "OpStore %out %x");
}

Test(simplify, swaps_the_arms_of_a_negation_unless_they_have_weights)
{
    assert_has(CHANGES(PASS, .body = "%n = OpLogicalNot %bool %c; if %n { OpReturn } OpReturn"),
               "OpBranchConditional %c %end %then");
    KEEPS(PASS, .body = "%n = OpLogicalNot %bool %c; OpSelectionMerge %end None;"
                        "OpBranchConditional %n %then %end 1 9; %then = OpLabel; OpReturn;"
                        "%end = OpLabel; OpReturn");
}

Test(simplify, drops_an_undefined_store_only_to_a_local)
{
    assert_body(CHANGES(PASS, .body = "%v = OpVariable %local Function; %none = OpUndef %uint;"
                                      "OpStore %v %none; OpStore %out %none; OpReturn"),
                "OpStore %out %undef; OpReturn");
}

static snippet decided_selections(unsigned size)
{
    const char *row = snippet_repeat("%q@ = OpIEqual %bool %v# %u0; if@ %q@ { OpBranch %end@ } "
                                     "%v@ = OpPhi %uint %v# %end# %x %then@;",
                                     size);
    return (snippet){
        .body = test_format("OpBranch %%end0; %%end0 = OpLabel; %%v0 = OpIAdd %%uint %%u1 %%u1;"
                            "%sOpStore %%out %%v%u; OpReturn",
                            row, size)};
}

Test(simplify, scales)
{
    assert_has(snippet_apply(PASS, decided_selections(50)), "OpStore %out %u2");
    assert_scales(PASS, decided_selections);
}
