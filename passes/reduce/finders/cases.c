/* Removes a case from a switch, so that its value goes to the default. */
#include "passes/reduce/finder.h"

enum {
    FIRST_CASE = 2
};

/* The last case comes first, so that removing one moves none that is still to go. */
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
    uint32_t literal_words = ir_next_id_operand(inst, FIRST_CASE) - FIRST_CASE;
    ir_remove_operands(context->module, inst, target_index - literal_words, literal_words + 1);
    reduce_note_flow(context, inst->block);
}

const reduce_finder reduce_cases = {.name = "cases", .find = find, .apply = apply};
