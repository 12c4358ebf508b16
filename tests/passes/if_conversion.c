/* if-conversion. */
#include "tests/passes/shapes.h"

#define PASS "if-conversion"
#define CHOICE(operation)                                                                          \
    "if %c { %a = " operation "; OpBranch %end } %v = OpPhi %uint %x %entry %a %then; OpReturn"

Test(if_conversion, selects_between_values)
{
    assert_body(CHANGES(PASS, .body = CHOICE("OpIAdd %uint %x %y")),
                "%a = OpIAdd %uint %x %y; OpBranch %end; %end = OpLabel;"
                "%v = OpSelect %uint %c %a %x; OpReturn");
}

Test(if_conversion, converts_from_the_inside_out)
{
    outcome result = CHANGES(
        PASS, .body = "if0 %c { if1 %d { OpBranch %end1 } "
                      "%a = OpPhi %uint %u1 %then1 %u2 %then0; OpBranch %end0 } "
                      "%v = OpPhi %uint %x %entry %a %end1;"
                      "%p = OpAccessChain %stored %buffer %u0 %u0; OpStore %p %v; OpReturn");
    assert_count(result, SpvOpSelect, 2);
    assert_same_results(result);
}

Test(if_conversion, gives_vectors_a_vector_of_conditions_before_version_1_4)
{
    snippet parts = {.globals =
                         "%ones = OpConstantComposite %pair %u1 %u1; %zeros = OpConstantNull %pair",
                     .body = "if %c { OpBranch %end } %v = OpPhi %pair %ones %then %zeros %entry;"
                             "OpReturn"};
    assert_has(snippet_expect(PASS, parts, true), "%v = OpSelect %pair %1 %ones %zeros");
    parts.minor_version = 4;
    assert_has(snippet_expect(PASS, parts, true), "%v = OpSelect %pair %c %ones %zeros");
}

Test(if_conversion, runs_nothing_in_advance_that_could_tell)
{
    KEEPS(PASS, .body = CHOICE("OpUDiv %uint %x %y"));
    KEEPS(PASS, .body = CHOICE("OpLoad %uint %out"));
    KEEPS(PASS, .capabilities = SUBGROUPS,
          .body = CHOICE("OpGroupNonUniformIAdd %uint %u3 Reduce %x"));
    KEEPS(PASS, .entry_points = FRAGMENT_SHADER,
          .body = CHOICE("OpNot %uint %x; %b = OpDPdx %float %f"));
}

Test(if_conversion, runs_nothing_in_advance_that_must_not_overflow)
{
    KEEPS(PASS, .minor_version = 4, .annotations = "OpDecorate %a NoSignedWrap",
          .body = CHOICE("OpIAdd %uint %x %y"));
}

Test(if_conversion, keeps_long_arms_hinted_branches_and_pointers)
{
    KEEPS(PASS,
          .body = test_format("OpSelectionMerge %%end None; OpBranchConditional %%c %%then %%end;"
                              "%%then = OpLabel; %s OpBranch %%end; %%end = OpLabel; OpReturn",
                              snippet_repeat("%a# = OpNot %uint %x;", 40)));
    KEEPS(PASS, .body = "OpSelectionMerge %end DontFlatten; OpBranchConditional %c %then %end;"
                        "%then = OpLabel; OpBranch %end; %end = OpLabel; OpReturn");
    KEEPS(PASS, .capabilities = "OpCapability VariablePointers",
          .body = "if %c { OpBranch %end } %p = OpPhi %shared %out %then %out %entry;"
                  "OpReturn");
}

Test(if_conversion, minds_a_dead_branch_into_an_arm)
{
    outcome result = snippet_apply(
        PASS, (snippet){.body = CHOICE("OpIAdd %uint %x %y") "; %dead = OpLabel; OpBranch %then"});
    assert_has(result, "%a = OpIAdd");
}

static snippet row_of_choices(unsigned size)
{
    const char *row =
        snippet_repeat("if@ %c { OpBranch %end@ } %v# = OpPhi %uint %x %end# %y %then@;", size);
    return (snippet){.body = test_format("OpBranch %%end0; %%end0 = OpLabel; %s OpReturn", row)};
}

Test(if_conversion, scales)
{
    assert_scales(PASS, row_of_choices);
}
