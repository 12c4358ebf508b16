/* Turns a selection whose arms only compute a few values into selects.
 *
 *     x = c ? a + 1 : b        as two arms and a phi, becomes an add and an OpSelect
 *
 * Both arms then always run, so they may hold only instructions that are harmless anywhere.
 *
 * Cost: linear in the function.
 */
#include "ir/analysis.h"
#include "ir/build.h"
#include "ir/effects.h"
#include "ir/flow.h"
#include "ir/types.h"
#include "passes/catalog.h"

enum {
    LONGEST_ARM = 8,
    VERSION_WITH_ANY_SELECT = 0x00010400
};

static ir_block *block_after(const ir_block *block)
{
    return ir_arg_block(block->function->module, ir_terminator(block), 0);
}

/* The block from which an arm reaches the merge, or NULL if the arm cannot be run in advance. */
static ir_block *end_of_arm(ir_block *header, uint32_t operand)
{
    ir_module *module = header->function->module;
    ir_block *last = header;
    uint32_t length = 0;
    for (ir_block *block = ir_arg_block(module, ir_terminator(header), operand);
         block != header->merge; block = block_after(block)) {
        if (!ir_construct_contains(header, block) || block->order <= last->order ||
            !block->preds[block->pred_count - 1]->reachable ||
            ir_terminator(block)->op != SpvOpBranch)
            return NULL;
        for (const ir_inst *inst = block->label.next; inst != ir_terminator(block);
             inst = inst->next) {
            ir_spend(module, 1);
            if (ir_has_trait(inst, IR_LINE))
                continue;
            if (++length > LONGEST_ARM || inst->op == SpvOpPhi ||
                ir_effect_of(module, inst) != IR_EFFECT_NONE)
                return NULL;
        }
        last = block;
    }
    return last;
}

static bool can_select(ir_module *module, ir_id type)
{
    ir_id scalar = ir_scalar_type(module, type);
    return ir_scalar_width(module, scalar) && ir_value_kind_of(module, scalar) == IR_VALUE_PLAIN;
}

static void hoist_arm(ir_block *header, uint32_t operand)
{
    ir_module *module = header->function->module;
    ir_block *block = ir_arg_block(module, ir_terminator(header), operand);
    while (block != header->merge) {
        ir_block *next = block_after(block);
        while (block->label.next != ir_terminator(block))
            ir_move(module, block->label.next, ir_block_end(header));
        ir_block_remove(block);
        block = next;
    }
}

/* Before version 1.4, selecting a vector takes a vector of conditions. */
static ir_id condition_for(ir_module *module, ir_block *header, ir_id type)
{
    ir_id condition = ir_arg(module, ir_terminator(header), 0);
    uint32_t count = ir_member_count(module, type);
    if (!count || module->spirv_version >= VERSION_WITH_ANY_SELECT)
        return condition;
    ir_id *copies = ir_scratch(module, ir_id, count);
    for (uint32_t index = 0; index < count; index++)
        copies[index] = condition;
    ir_id vector = ir_global(module, SpvOpTypeVector, 0, IR_OPERANDS(ir_bool_type(module), count));
    return ir_build_list(ir_before(ir_block_end(header)), SpvOpCompositeConstruct, vector, copies,
                         count);
}

static void convert(ir_block *header)
{
    ir_module *module = header->function->module;
    ir_block *merge = header->merge;
    const ir_block *if_true = end_of_arm(header, 1);
    const ir_block *if_false = if_true ? end_of_arm(header, 2) : NULL;
    if (!if_false || if_true == if_false)
        return;
    ir_for_each_phi(phi, merge) {
        if (!can_select(module, phi->type))
            return;
    }
    for (ir_inst *phi = ir_next_phi(&merge->label), *next = NULL; phi; phi = next) {
        next = ir_next_phi(phi);
        ir_rewrite(module, phi, SpvOpSelect,
                   IR_OPERANDS(condition_for(module, header, phi->type),
                               ir_phi_value(module, phi, if_true),
                               ir_phi_value(module, phi, if_false)));
    }
    hoist_arm(header, 1);
    hoist_arm(header, 2);
    ir_set_branch(header, merge);
}

static void convert_selections(pass_context *context, ir_function *function)
{
    (void)context;
    ir_remove_stray_blocks(function);
    if (function->not_structured)
        return;
    /* Inner selections first, so that they leave plain arms to the outer ones. */
    for (uint32_t at = function->structured_count; at-- > 0;) {
        ir_block *block = function->order[at];
        const ir_inst *merge = ir_merge_inst(block);
        if (merge && merge->op == SpvOpSelectionMerge && block->reachable &&
            !(merge->operands[1] & SpvSelectionControlDontFlattenMask) &&
            ir_terminator(block)->op == SpvOpBranchConditional && block->merge->pred_count == 2)
            convert(block);
    }
}

const pass_info pass_if_conversion = {
    .description = {"if-conversion", "Turn small selections into selects", NULL},
    .run_on_function = convert_selections,
    .needs_verified_input = true,
};
