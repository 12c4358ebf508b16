/* Removes instructions and constructs in one search, for --keep-defined.
 *
 * There a loop holds on to the stores that it depends on, and a store's index to the loops that it
 * depends on. Removed in turn, each kind would free only one more link of such a chain. */
#include "passes/reduce/finder.h"

/* The last first. A construct comes before what is in it. */
static void find_in(reduce_context *context, ir_function *function)
{
    ir_module *module = context->module;
    bool is_structured = reduce_is_structured(function);
    ir_block **header_of = reduce_headers_by_merge(function);
    for (uint32_t at = function->order_count; at-- > 0;) {
        ir_for_each_inst_reverse(inst, function->order[at]) {
            bool is_effect =
                inst->op != SpvOpVariable && ir_effect_of(module, inst) == IR_EFFECT_UNKNOWN;
            if (!ir_has_trait(inst, IR_TERMINATOR | IR_MERGE) &&
                (is_effect || !context->drops_values))
                reduce_offer(context, inst, 0);
        }
        if (is_structured && header_of[at])
            reduce_offer(context, &header_of[at]->label, 0);
    }
}

/* Callers come first, since their hazards hold on to what their callees compute. */
static void find(reduce_context *context)
{
    ir_map *is_live = ir_map_new(context->module);
    ir_functions callees_first = ir_live_functions(context->module);
    while (callees_first.count) {
        ir_function *function = ir_pop(&callees_first);
        ir_map_set(is_live, ir_function_id(function), 1);
        find_in(context, function);
    }
    ir_for_each_function(function, context->module) {
        if (!ir_map_get(is_live, ir_function_id(function)))
            find_in(context, function);
    }
}

static void apply(reduce_context *context, ir_inst *inst, uint32_t detail)
{
    if (inst->op == SpvOpLabel) {
        reduce_constructs.apply(context, inst, detail);
        return;
    }
    reduce_remove(context, inst, detail);
    if (!(inst->flags & IR_INST_REMOVED))
        ir_push(context->module, &context->deferred, (reduce_opportunity){inst, detail});
}

/* A pointer can go once the constructs that used it have. */
static void remove_freed(reduce_context *context)
{
    reduce_mend_flow(context);
    ir_map_clear(context->reflowed);
    for (uint32_t at = 0; at < context->deferred.count; at++) {
        ir_inst *inst = context->deferred.items[at].inst;
        if (!(inst->flags & IR_INST_REMOVED) && !inst->block->removed)
            reduce_remove(context, inst, 0);
    }
}

const reduce_finder reduce_slices = {
    .name = "slices",
    .find = find,
    .apply = apply,
    .finish = remove_freed,
};
