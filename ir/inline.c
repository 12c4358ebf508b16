/* Inlining of one call.
 *
 * The callee has one return, outside all its constructs, so its copy is a region with one way in
 * and one way out, and invocations are together after it just as they were after the call.
 */
#include "ir/inline.h"

#include "ir/analysis.h"
#include "ir/annotations.h"
#include "ir/build.h"
#include "ir/clone.h"
#include "ir/effects.h"
#include "ir/types.h"

ir_callee ir_study_callee(ir_function *function)
{
    ir_callee callee = {0};
    ir_analyze(function, IR_CONSTRUCTS);
    ir_for_each_in_order(block, function) {
        const ir_inst *end = ir_terminator(block);
        if (ir_is_return(end))
            callee.has_single_exit = function->return_count == 1 && block->reachable &&
                                     (!block->header || !function->module->is_shader);
        else if (!block->succ_count)
            callee.may_abort = true;
        callee.depth = block->depth > callee.depth ? block->depth : callee.depth;
        callee.words += ir_block_size(block);
    }
    /* The callee would work on the caller's object rather than on a copy. */
    ir_for_each_inst(parameter, &function->head) {
        ir_for_each_annotation(annotation, function->module, parameter->result) {
            const ir_inst *note = annotation->inst;
            if (note->op == SpvOpDecorate && note->operands[1] == SpvDecorationFuncParamAttr &&
                ir_literal(function->module, note, 2) == SpvFunctionParameterAttributeByVal)
                callee.copies_argument = true;
        }
    }
    return callee;
}

bool ir_block_can_take_inlining(const ir_block *block)
{
    ir_module *module = block->function->module;
    const ir_inst *end = ir_terminator(block);
    if (!ir_is_loop_header(block) || end->op != SpvOpBranchConditional)
        return true;
    for (uint32_t index = 0; index < 2; index++) {
        ir_id named = ir_arg(module, ir_merge_inst(block), index);
        if (ir_arg(module, end, 1) == named || ir_arg(module, end, 2) == named)
            return true;
    }
    return false;
}

/* The back edge must go on leading to the block with the OpLoopMerge. */
static void move_out_of_loop_header(ir_block *header)
{
    ir_module *module = header->function->module;
    ir_inst *merge = ir_merge_inst(header);
    const ir_block *body = ir_block_split(ir_block_start(header), 0);
    ir_move(module, merge, &header->label);
    ir_build(ir_append_to(header), SpvOpBranch, 0, ir_block_id(body));
    if (ir_arg(module, merge, 1) == ir_block_id(header))
        ir_set_arg(module, merge, 1, ir_block_id(body));
}

static void bind_parameters(ir_module *module, const ir_inst *call, ir_function *callee,
                            ir_map *renamed)
{
    uint32_t index = 1;
    ir_for_each_inst(parameter, &callee->head) {
        if (parameter->op != SpvOpFunctionParameter)
            continue;
        const ir_inst *argument = ir_arg_def(module, call, index++);
        ir_map_set(renamed, parameter->result, argument->result);
        if (argument->block &&
            ir_has_decoration(module, parameter->result, SpvDecorationNonUniform))
            ir_decorate(module, argument->result, SpvDecorationNonUniform);
    }
}

/* Variables belong in the first block, but must get their initial value on every call. */
static void move_variables(ir_module *module, ir_inst *call, ir_function *callee, ir_map *renamed)
{
    ir_block *entry = ir_entry_block(call->block->function);
    ir_for_each_inst(inst, ir_entry_block(callee)) {
        if (ir_is_debug_op(module, inst, IR_DEBUG_FUNCTION_DEFINITION))
            ir_map_set(renamed, inst->result, ir_block_id(entry)); /* so that it is not copied */
        if (inst->op != SpvOpVariable && inst->op != IR_OP_UNTYPED_VARIABLE)
            continue;
        ir_id name = ir_map_get(renamed, inst->result);
        ir_inst *copy = ir_insert_clone(module, entry->label.next, inst, name, NULL);
        uint32_t initializer = inst->op == SpvOpVariable ? 1 : 2;
        if (copy->count > initializer) {
            ir_build(ir_before(call), SpvOpStore, 0, name, ir_arg(module, copy, initializer));
            ir_remove_operands(module, copy, initializer, 1);
        }
    }
}

/* A DebugInlinedAt for the scope and line of the call, or 0 if it has no scope. */
static ir_id describe_call_site(ir_module *module, ir_markers markers)
{
    const ir_inst *scope = markers.scope;
    if (!scope)
        return 0;
    const ir_inst *line = markers.line && markers.line_is_later && markers.line->op != SpvOpLine
                              ? markers.line
                              : NULL;
    /* OpenCL's set has the line as a literal, and no DebugLine. */
    const char *set = ir_string(module, ir_arg_def(module, scope, 0), 0);
    uint32_t number = line ? ir_arg(module, line, 3) : 0;
    if (!line && !ir_find_set(set)->instructions.count)
        number = ir_uint(module, 0);
    uint32_t operands[] = {scope->operands[0], IR_DEBUG_INLINED_AT, number,
                           ir_arg(module, scope, 2),
                           scope->count > 3 ? ir_arg(module, scope, 3) : 0};
    return ir_insert(module, ir_section_list(module, IR_GLOBALS), SpvOpExtInst, scope->type, 0,
                     operands, scope->count > 3 ? 5 : 4)
        ->result;
}

static void mark_scopes_inlined(ir_module *module, ir_function *callee, const ir_map *renamed,
                                ir_id call_site)
{
    ir_for_each_block(block, callee) {
        ir_for_each_inst(inst, block) {
            if (ir_is_debug_op(module, inst, IR_DEBUG_SCOPE) && inst->count == 3)
                ir_rewrite(
                    module, ir_def(module, ir_map_get(renamed, inst->result)), SpvOpExtInst,
                    IR_OPERANDS(inst->operands[0], IR_DEBUG_SCOPE, inst->operands[2], call_site));
        }
    }
}

/* Returns the callee's return. */
static const ir_inst *copy_body(ir_inst *call, ir_markers markers, ir_function *callee,
                                ir_map *renamed)
{
    ir_module *module = callee->module;
    ir_block *entry = ir_entry_block(callee);
    /* The callee's lines and scopes must end somewhere, so with those the block is split too. */
    if (callee->block_count == 1 && !module->has_lines) {
        ir_clone_insts(entry, ir_terminator(entry), call, renamed);
        return ir_terminator(entry);
    }
    ir_block *first = call->block;
    ir_block *rest = ir_block_split_under(call, 0, markers);
    const ir_inst *exit = NULL;
    ir_map_set(renamed, ir_block_id(entry), ir_block_id(first));
    ir_for_each_block(block, callee) {
        ir_block *copy = first;
        if (block == entry)
            ir_clone_insts(block, &block->label, &first->label, renamed);
        else
            copy = ir_clone_block(block, rest, renamed);
        if (ir_is_return(ir_terminator(block))) {
            exit = ir_terminator(block);
            ir_set_branch(copy, rest);
        }
    }
    return exit;
}

/* An image or sampler that was passed in now comes from another block. */
static void localize_handle_arguments(ir_module *module, const ir_inst *call, ir_function *callee,
                                      const ir_map *renamed)
{
    bool has_handles = false;
    for (uint32_t index = 1; index < call->count; index++)
        has_handles |= ir_is_block_local(module, ir_arg_def(module, call, index));
    if (!has_handles)
        return;
    ir_for_each_block(block, callee) {
        const ir_inst *label = ir_find_def(module, ir_map_get(renamed, ir_block_id(block)));
        if (!label || block == ir_entry_block(callee))
            continue;
        ir_for_each_inst(inst, label->block) {
            if (!ir_has_trait(inst, IR_TERMINATOR))
                ir_localize_handles(module, inst);
        }
    }
}

void ir_inline_call(ir_inst *call, ir_markers markers, ir_map *renamed)
{
    ir_module *module = call->block->function->module;
    ir_function *callee = ir_arg_function(module, call, 0);
    ir_function_open(callee);
    if (ir_is_loop_header(call->block) && (callee->block_count > 1 || module->has_lines))
        move_out_of_loop_header(call->block);
    ir_id call_site = describe_call_site(module, markers);

    ir_map_clear(renamed);
    ir_for_each_block(block, callee)
        ir_rename_block(block, renamed);
    bind_parameters(module, call, callee, renamed);
    move_variables(module, call, callee, renamed);
    const ir_inst *exit = copy_body(call, markers, callee, renamed);
    IR_REQUIRE(module, exit, "%%%u does not return", ir_function_id(callee));
    localize_handle_arguments(module, call, callee, renamed);
    if (call_site)
        mark_scopes_inlined(module, callee, renamed, call_site);

    if (exit->op != SpvOpReturnValue) {
        ir_remove(module, call);
        return;
    }
    /* Through a copy, so that a handle which is returned gets into the block of the call. */
    ir_rewrite(module, call, SpvOpCopyObject,
               IR_OPERANDS(ir_renamed(renamed, ir_arg(module, exit, 0))));
    ir_localize_handles(module, call);
    ir_replace(module, call, ir_arg(module, call, 0));
}
