/* Merges a function's returns into one, keeping its control flow structured.
 *
 * Inside a loop or switch, a return becomes a break. The construct gets a new merge, its *guard*,
 * which learns from a phi whether the invocation has returned, and then breaks on or goes on to
 * the old merge. Outside them, a selection that holds a return takes in the rest of the function
 * and merges at a new *join*:
 *
 *     if (c) return a;          if (c) { } else { rest; }
 *     rest; return b;           return phi(a, b);
 *
 * Where the rest is reached on several paths, that would copy it. Then the whole body goes into a
 * switch with one case, the *wrapper*, and returns break out of that.
 *
 * Guards and joins hold only phis and a branch, and no code leaves its block. So although returning
 * invocations now meet the others there, no derivative or subgroup operation can tell.
 *
 * Cost: linear in the function and in the phi operands that it gets.
 */
#include "ir/returns.h"

#include "ir/annotations.h"
#include "ir/build.h"
#include "ir/flow.h"
#include "ir/return_plan.h"
#include "ir/types.h"

typedef struct return_builder {
    ir_module *module;
    ir_id value_type; /* 0 for void */
    ir_id bool_type, yes, no;
    ir_words operands;
} return_builder;

static void add_pair(return_builder *builder, ir_id value, const ir_block *pred)
{
    ir_push(builder->module, &builder->operands, value);
    ir_push(builder->module, &builder->operands, ir_block_id(pred));
}

static void add_normal_pairs(return_builder *builder, const ir_exit *exit, ir_id value)
{
    for (uint32_t index = 0; index < exit->pred_count; index++)
        add_pair(builder, value, exit->header->merge->preds[index]);
}

static void add_returning_pairs(return_builder *builder, const ir_exit *exit, ir_id value)
{
    for (const ir_side_edge *edge = exit->side_edges; edge; edge = edge->next)
        add_pair(builder, value, edge->from);
}

static ir_id finish_phi(return_builder *builder, ir_block *block, ir_id type)
{
    uint32_t count = builder->operands.count;
    builder->operands.count = 0;
    if (count == 2)
        return builder->operands.items[0];
    return ir_build_list(ir_append_to(block), SpvOpPhi, type, builder->operands.items, count);
}

/* The old blocks that returned, or led to a bypassed return, now branch to the landing. */
static void gather_returns(return_builder *builder, landing *to)
{
    ir_module *module = builder->module;
    for (const ir_side_edge *side = to->exit.side_edges; side; side = side->next) {
        const landing *source = ((const return_edge *)side)->source;
        ir_inst *end = ir_terminator(side->from);
        if (builder->value_type)
            add_pair(builder, source ? source->value : ir_arg(module, end, 0), side->from);
        if (source)
            continue;
        if (end->op == SpvOpBranchConditional)
            ir_redirect(side->from, side->from->merge, to->exit.block);
        else
            ir_set_branch(side->from, to->exit.block);
    }
    if (!builder->value_type)
        return;
    if (to->exit.pred_count)
        add_normal_pairs(builder, &to->exit, ir_filler(module, builder->value_type));
    to->value = finish_phi(builder, to->exit.block, builder->value_type);
}

/* A merge that heads a loop keeps its phis, and they take one value from the guard. */
static void split_header_phi(return_builder *builder, ir_inst *phi, ir_block *guard)
{
    ir_module *module = builder->module;
    ir_id entering = finish_phi(builder, guard, phi->type);
    ir_copy_value_decorations(module, phi->result, entering);
    add_pair(builder, entering, guard);
    for (uint32_t index = 0; index < phi->count; index += 2) {
        const ir_block *pred = ir_use_block(module, phi, index);
        if (pred->order >= phi->block->order)
            add_pair(builder, ir_arg(module, phi, index), pred);
    }
}

static void take_over_merge(return_builder *builder, const ir_exit *exit)
{
    ir_module *module = builder->module;
    ir_block *merge = exit->header->merge;
    bool heads_loop = exit->pred_count < merge->pred_count;
    for (ir_inst *phi = ir_next_phi(&merge->label), *next = NULL; phi; phi = next) {
        next = ir_next_phi(phi);
        for (uint32_t index = 0; index < phi->count; index += 2) {
            const ir_block *pred = ir_use_block(module, phi, index);
            if (pred->order < merge->order)
                add_pair(builder, ir_arg(module, phi, index), pred);
        }
        add_returning_pairs(builder, exit, ir_filler(module, phi->type));
        if (heads_loop)
            split_header_phi(builder, phi, exit->block);
        else
            ir_move(module, phi, &exit->block->label);
        ir_rewrite(module, phi, SpvOpPhi, builder->operands.items, builder->operands.count);
        builder->operands.count = 0;
    }
    for (uint32_t index = 0; index < exit->pred_count; index++)
        ir_redirect(merge->preds[index], merge, exit->block);
}

static void branch_on_returned(return_builder *builder, const landing *guard)
{
    if (!builder->bool_type) {
        builder->bool_type = ir_bool_type(builder->module);
        builder->yes = ir_scalar(builder->module, builder->bool_type, true);
        builder->no = ir_scalar(builder->module, builder->bool_type, false);
    }
    const ir_exit *exit = &guard->exit;
    add_normal_pairs(builder, exit, builder->no);
    add_returning_pairs(builder, exit, builder->yes);
    ir_id returned = finish_phi(builder, exit->block, builder->bool_type);
    ir_id target = ir_block_id(guard->target->exit.block);
    ir_builder at = ir_append_to(exit->block);
    if (guard->join)
        ir_build(at, SpvOpSelectionMerge, 0, target, SpvSelectionControlMaskNone);
    ir_build(at, SpvOpBranchConditional, 0, returned, target, ir_block_id(exit->header->merge));
}

static void build_landing(return_builder *builder, landing *current)
{
    ir_exit *exit = &current->exit;
    ir_builder at = ir_append_to(exit->block);
    if (exit->pred_count)
        take_over_merge(builder, exit);
    gather_returns(builder, current);
    if (exit->pred_count)
        branch_on_returned(builder, current);
    else if (current->target)
        ir_build(at, SpvOpBranch, 0, ir_block_id(current->target->exit.block));
    else if (current->value)
        ir_build(at, SpvOpReturnValue, 0, current->value);
    else
        ir_build_list(at, SpvOpReturn, 0, NULL, 0);

    if (!exit->header)
        return;
    ir_set_arg(builder->module, ir_merge_inst(exit->header), 0, ir_block_id(exit->block));
    if (!exit->header->merge->reachable)
        ir_block_remove(exit->header->merge);
}

static void place_landing(landing *current, ir_block *before)
{
    current->exit.block = current->onward.side.from = ir_block_insert(before, 0);
}

/* Variables and DebugFunctionDefinition must stay in the first block, so only its branch moves. */
static void wrap_body(ir_function *function, const ir_block *exit)
{
    ir_block *entry = ir_entry_block(function);
    const ir_block *body = ir_block_split(ir_block_end(entry), 0);
    ir_builder at = ir_append_to(entry);
    ir_build(at, SpvOpSelectionMerge, 0, ir_block_id(exit), SpvSelectionControlMaskNone);
    ir_build(at, SpvOpSwitch, 0, ir_uint(function->module, 0), ir_block_id(body));
}

static void carry_out(return_plan *plan, ir_id value_type)
{
    ir_function *function = plan->function;
    return_builder builder = {.module = function->module, .value_type = value_type};
    for (uint32_t index = 0; index < plan->guards.count; index++) {
        landing *guard = plan->guards.items[index];
        place_landing(guard, guard->exit.header->merge);
    }
    for (uint32_t index = plan->joins.count; index-- > 0;)
        place_landing(plan->joins.items[index], &function->tail);

    ir_repair_values(plan);
    for (uint32_t index = 0; index < plan->guards.count; index++)
        build_landing(&builder, plan->guards.items[index]);
    for (uint32_t index = plan->joins.count; index-- > 0;)
        build_landing(&builder, plan->joins.items[index]);
    for (uint32_t index = 0; index < plan->bypassed.count; index++) {
        if (!plan->bypassed.items[index]->removed)
            ir_block_remove(plan->bypassed.items[index]);
    }
    if (plan->wrapper)
        wrap_body(function, plan->wrapper->exit.block);
}

static bool is_merged(const ir_function *function)
{
    if (function->return_count > 1)
        return false;
    ir_for_each_in_order(block, function) {
        if (block->header && ir_is_return(ir_terminator(block)))
            return false;
    }
    return true;
}

static const char *merge_structured(return_plan *plan, ir_id value_type, bool value_can_merge)
{
    ir_function *function = plan->function;
    ir_analyze(function, IR_CONSTRUCTS);
    if (function->not_structured)
        return function->not_structured;
    if (!is_merged(function) && function->reachable_count < function->order_count) {
        ir_remove_unreachable(function);
        ir_analyze(function, IR_CONSTRUCTS);
        if (function->not_structured)
            return function->not_structured;
    }
    if (is_merged(function))
        return NULL;
    if (!value_can_merge)
        return "no phi may have its return type";
    const char *obstacle = ir_plan_returns(plan);
    if (obstacle)
        return obstacle;
    if (!ir_plan_repairs(plan))
        return "a value that no phi may carry is used past a return, and cannot be computed again";
    ir_sort_blocks(function); /* so that a guard, placed before its merge, follows its dominators */
    carry_out(plan, value_type);
    return NULL;
}

const char *ir_merge_returns(ir_function *function)
{
    ir_module *module = function->module;
    if (function->return_count == 0)
        return NULL;
    ir_function_open(function);
    ir_section_list(module, IR_GLOBALS);
    ir_id type = ir_return_type(function);
    ir_id value_type = ir_op_of(module, type) == SpvOpTypeVoid ? 0 : type;
    bool value_can_merge = !value_type || ir_type_allows_phi(module, value_type);

    ir_mark mark = ir_scratch_mark(module);
    return_plan plan = {.function = function};
    const char *obstacle = NULL;
    if (module->is_shader) {
        obstacle = merge_structured(&plan, value_type, value_can_merge);
    } else if (function->return_count > 1 && !value_can_merge) {
        obstacle = "no phi may have its return type";
    } else if (function->return_count > 1) {
        ir_plan_unstructured_returns(&plan);
        carry_out(&plan, value_type);
    }
    ir_scratch_release(module, mark);
    return obstacle;
}
