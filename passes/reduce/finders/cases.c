/* Removes a case from a switch, so that its value goes to the default. */
#include "passes/reduce/finder.h"

enum {
    FIRST_CASE = 2
};

/* A switch's cases stand together, the last first. */
static void find(reduce_context *context)
{
    ir_for_each_function(function, context->module) {
        if (!reduce_is_structured(function))
            continue;
        ir_for_each_in_order(block, function) {
            ir_inst *inst = ir_terminator(block);
            for (uint32_t index = inst->count; inst->op == SpvOpSwitch && index-- > FIRST_CASE;) {
                if (ir_operand_is_id(inst, index) && !reduce_is_fragile(context, &block->label))
                    reduce_offer(context, inst, index);
            }
        }
    }
}

static void apply(reduce_context *context, ir_inst *inst, uint32_t target_index)
{
    ir_push(context->module, &context->deferred, (reduce_opportunity){inst, target_index});
}

/* Takes the switch's cases off the end of `removed`. */
static void rewrite_switch(ir_module *module, ir_inst *inst, reduce_opportunities *removed)
{
    uint32_t case_words = ir_next_id_operand(inst, FIRST_CASE) - FIRST_CASE + 1;
    uint32_t *kept = ir_scratch(module, uint32_t, inst->count);
    uint32_t count = 0;
    for (uint32_t index = 0; index < inst->count; index++) {
        kept[count++] = inst->operands[index];
        if (removed->count && removed->items[removed->count - 1].inst == inst &&
            removed->items[removed->count - 1].detail == index) {
            removed->count--;
            count -= case_words;
        }
    }
    ir_rewrite(module, inst, SpvOpSwitch, kept, count);
}

static void rewrite_switches(reduce_context *context)
{
    while (context->deferred.count) {
        ir_inst *inst = context->deferred.items[context->deferred.count - 1].inst;
        rewrite_switch(context->module, inst, &context->deferred);
        reduce_note_flow(context, inst->block);
    }
}

const reduce_finder reduce_cases = {
    .name = "cases",
    .find = find,
    .apply = apply,
    .finish = rewrite_switches,
};
