/* Whatever the validator refuses is in no result, even where it is asked in arrears. */
#include "whole.h"

#include <criterion/criterion.h>

static bool has_not(void *user, const search_candidate *candidate, bool is_expected)
{
    (void)is_expected;
    cli_module module = module_of(candidate);
    bool holds = test_count_ops(module, SpvOpNot) && cli_validate(&module, NULL, NULL);
    *(size_t *)user += !holds;
    return holds;
}

Test(validation, removals_that_it_refuses_are_undone)
{
    cli_module module =
        compute_shader("", "%v = OpVariable %local Function OpStore %v %one %a = OpNot %int %one "
                           "%b = OpIMul %int %one %one %c = OpIAdd %int %one %one OpReturn");
    size_t refusals = 0;
    cli_module result = reduce_keeping(SpvOpIMul, module,
                                       &(reduce_options){.is_valid = has_not, .user = &refusals});
    cr_assert_gt(refusals, 0);
    cr_assert(test_count_ops(result, SpvOpNot) && test_count_ops(result, SpvOpIMul) &&
                  !test_count_ops(result, SpvOpIAdd),
              "%s", test_disassemble(result));
}
