/* loop-invariant-code-motion. */
#include "tests/passes/shapes.h"

#define PASS "loop-invariant-code-motion"
#define LOOPING(body) "for %entry %x { " body " } OpReturn"

Test(loop_invariants, moves_each_value_as_far_as_it_can_go)
{
    outcome result = CHANGES(
        PASS, .body = LOOPING("for1 %body %y { %a = OpIMul %uint %x %y; %b = OpNot %uint %a;"
                              "%e = OpIAdd %uint %b %i; %g = OpIAdd %uint %e %i1 } "));
    assert_has(result, "%entry = OpLabel; %a = OpIMul %uint %x %y; %b = OpNot %uint %a; OpBranch");
    assert_has(result, "%body = OpLabel; %e = OpIAdd %uint %b %i; OpBranch");
    assert_has(result, "%body1 = OpLabel; %g =");
}

Test(loop_invariants, moves_nothing_that_could_tell)
{
    KEEPS(PASS, .body = LOOPING("%a = OpLoad %uint %out; %b = OpUDiv %uint %x %y;"));
    KEEPS(PASS, .capabilities = SUBGROUPS,
          .body = LOOPING("%a = OpGroupNonUniformIAdd %uint %u3 Reduce %x;"));
    KEEPS(PASS, .entry_points = FRAGMENT_SHADER, .globals = TEXTURE_GLOBALS,
          .body = LOOPING(COMBINE_TEXTURE
                          "%a = OpImageSampleImplicitLod %vec4 %ts %uv; %b = OpFwidth %float %f;"));
}

Test(loop_invariants, leaves_what_a_selection_guards)
{
    KEEPS(PASS, .body = LOOPING("if %c { %a = OpIMul %uint %x %y; OpBranch %end } "));
}

Test(loop_invariants, needs_a_block_that_only_enters_the_loop)
{
    KEEPS(PASS, .body = "if %c { %a = OpIMul %uint %x %y; OpLoopMerge %done %then None;"
                        "OpBranchConditional %d %then %done; %done = OpLabel; OpBranch %end } "
                        "OpReturn");
}
