/* Numbers the ids from 1 without gaps, in the order in which they first appear. A driver sizes its
 * tables by the bound, and two modules that differ only in their ids become equal.
 *
 * Cost: linear.
 */
#include "ir/renumber.h"
#include "passes/catalog.h"

static void compact_ids(pass_context *context)
{
    pass_legalize(context); /* it adds and removes constants */
    ir_renumber(context->module);
}

const pass_info pass_compact_ids = {
    .description = {"compact-ids", "Number the ids from 1, without gaps", NULL},
    .run_on_module = compact_ids,
};
