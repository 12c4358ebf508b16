/* Loop-closed SSA: after a loop, a value from inside it is used only through a phi at its merge.
 *
 *     %i = OpPhi ...                 ; in the loop
 *     %merge = OpLabel
 *     %last = OpPhi %int %i %test    ; new
 *     OpStore %out %last             ; was %i
 *
 * The work is in ir/close.c, which merged returns share.
 */
#include "ir/close.h"
#include "ir/peek.h"
#include "passes/catalog.h"

IR_HOT static void close_loops(pass_context *context, ir_function *function)
{
    if (function->loop_count && ir_may_have_escapes(function) && !ir_close_loops(function))
        pass_decline(context, function, function->not_structured);
}

const pass_info pass_lcssa = {
    .description = {"lcssa", "Pass every value that leaves a loop through a phi at its merge",
                    NULL},
    .run_on_function = close_loops,
    .opens_globals = true,
};
