/* Sparse conditional constant propagation. */
#include "tests/support/modules.h"

#include <criterion/criterion.h>

/* A loop that carries %x, and stores it. */
static const char *loop(const char *header, const char *body, const char *stored)
{
    return test_format(
        "OpCapability Shader\nOpMemoryModel Logical GLSL450\n"
        "OpEntryPoint GLCompute %%main \"main\"\nOpExecutionMode %%main LocalSize 1 1 1\n"
        "%%void = OpTypeVoid\n%%signature = OpTypeFunction %%void\n%%bool = OpTypeBool\n"
        "%%int = OpTypeInt 32 1\n%%one = OpConstant %%int 1\n%%also_one = OpConstant %%int 1\n"
        "%%nine = OpConstant %%int 9\n%%spec = OpSpecConstant %%int 1\n"
        "%%pointer = OpTypePointer Private %%int\n%%cell = OpVariable %%pointer Private\n"
        "%%main = OpFunction %%void None %%signature\n%%entry = OpLabel\nOpBranch %%header\n"
        "%%header = OpLabel\n%s\n%%unknown = OpLoad %%int %%cell\n"
        "%%again = OpSLessThan %%bool %%unknown %%nine\nOpLoopMerge %%exit %%latch None\n"
        "OpBranchConditional %%again %%body %%exit\n%%body = OpLabel\n%s\nOpBranch %%latch\n"
        "%%latch = OpLabel\nOpBranch %%header\n%%exit = OpLabel\nOpStore %%cell %s\n"
        "OpReturn\nOpFunctionEnd\n",
        header, body, stored);
}

static const char carried[] = "%x = OpPhi %int %one %entry %y %latch";

Test(ccp, finds_a_constant_that_a_loop_carries)
{
    test_assert_rewrites("ccp", loop(carried, "%y = OpIMul %int %x %also_one", "%x"),
                         loop("", "", "%one"));
    test_assert_rewrites("ccp", loop(carried, "%y = OpCopyObject %int %also_one", "%x"),
                         loop("", "", "%one"));
}

Test(ccp, ignores_an_arm_that_the_constant_rules_out)
{
    const char *arms = "OpSelectionMerge %%join None\nOpSwitch %s %%other 1 %%join\n"
                       "%%other = OpLabel\nOpBranch %%join\n%%join = OpLabel\n%s";
    const char *join = "%y = OpPhi %int %x %body %nine %other";
    test_assert_rewrites("ccp", loop(carried, test_format(arms, "%x", join), "%x"),
                         loop("", test_format(arms, "%one", ""), "%one"));
    test_assert_unchanged("ccp", loop(carried, test_format(arms, "%unknown", join), "%x"));
}

Test(ccp, a_wrong_guess_leaves_no_trace)
{
    test_assert_unchanged("ccp", loop(carried, "%y = OpIAdd %int %x %one", "%x"));
}

Test(ccp, a_specialization_constant_is_not_its_default)
{
    test_assert_unchanged("ccp", loop(carried, "%y = OpIMul %int %x %spec", "%x"));
}

Test(ccp, a_change_travels_down_a_long_chain_of_phis)
{
    enum {
        LINKS = 500
    };
    const char *phis = "%x0 = OpPhi %int %one %entry %unknown %latch";
    for (int link = 1; link < LINKS; link++)
        phis = test_format("%s\n%%x%d = OpPhi %%int %%one %%entry %%x%d %%latch", phis, link,
                           link - 1);
    test_assert_unchanged("ccp", loop(phis, "", "%x0"));
}
