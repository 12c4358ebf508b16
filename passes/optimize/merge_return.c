/* Leaves each function one return. The work is in ir/returns.c, which the inliner shares. */
#include "ir/returns.h"
#include "passes/catalog.h"

IR_HOT static void merge_returns(pass_context *context, ir_function *function)
{
    /* Most functions end in their only return, and are never opened. */
    if (function->return_count == 1 && function->ended_in_return && !function->version)
        return;
    const char *obstacle = ir_merge_returns(function);
    if (obstacle)
        pass_decline(context, function, obstacle);
}

const pass_info pass_merge_return = {
    .description = {"merge-return", "Leave each function a single return", NULL},
    .run_on_function = merge_returns,
    .opens_globals = true,
};
