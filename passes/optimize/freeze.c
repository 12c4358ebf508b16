/* Turns a module into what one pipeline stage makes of it: the specialization constants become
 * plain ones, with the stage's values or else their defaults, and other entry points go.
 *
 *     OpDecorate %n SpecId 0                               with 0 = 8:
 *     %n     = OpSpecConstant %int 4                       %n     = OpConstant %int 8
 *     %twice = OpSpecConstantOp %int IAdd %n %n            %twice = OpConstant %int 16
 *
 * Constants change in place, so array lengths, execution modes and the WorkgroupSize decoration
 * follow by themselves. An operation without one defined result, such as a division by zero, stays
 * for the driver, and so does whatever is made of it.
 *
 * Cost: linear in the globals. No function is opened.
 */
#include "ir/annotations.h"
#include "ir/edit.h"
#include "ir/fold.h"
#include "ir/types.h"
#include "passes/catalog.h"

#include <string.h>

static bool is_wanted(ir_module *module, const ir_inst *entry, const whittle_specialization *stage)
{
    return (stage->execution_model == WHITTLE_ANY_MODEL ||
            stage->execution_model == entry->operands[0]) &&
           strcmp(ir_string(module, entry, 2), stage->entry_point) == 0;
}

static void keep_entry_point(ir_module *module, const whittle_specialization *stage)
{
    ir_map *kept = ir_map_new(module);
    bool found = false;
    ir_for_each_in_list(inst, ir_section_list(module, IR_PREAMBLE)) {
        if (inst->op != SpvOpEntryPoint)
            continue;
        if (is_wanted(module, inst, stage)) {
            ir_map_set(kept, ir_arg(module, inst, 1), 1);
            found = true;
        } else {
            ir_remove(module, inst);
            module->folder = NULL;
        }
    }
    IR_REQUIRE(module, found, "no entry point%s is called '%.100s'",
               stage->execution_model == WHITTLE_ANY_MODEL ? "" : " of this stage",
               stage->entry_point);
    ir_for_each_in_list(inst, ir_section_list(module, IR_PREAMBLE)) {
        bool is_mode = inst->op == SpvOpExecutionMode || inst->op == SpvOpExecutionModeId;
        if (is_mode && !ir_map_get(kept, ir_arg(module, inst, 0)))
            ir_remove(module, inst);
    }
}

static void freeze_scalar(ir_module *module, ir_inst *inst, SpvOp op)
{
    ir_inst *spec_id = NULL;
    while ((spec_id = ir_find_decoration(module, inst->result, SpvDecorationSpecId)))
        ir_remove(module, spec_id);
    ir_rewrite(module, inst, op, inst->operands, inst->count);
}

static void freeze_composite(ir_module *module, ir_inst *inst, SpvOp op)
{
    ir_for_each_id_operand(index, inst) {
        const ir_inst *member = ir_arg_def(module, inst, index);
        if (!ir_is_fixed_constant(member) && member->op != SpvOpUndef)
            return;
    }
    ir_rewrite(module, inst, op, inst->operands, inst->count);
}

static void freeze_operation(ir_module *module, ir_folder *folder, ir_inst *inst)
{
    ir_id first_new = module->bound;
    ir_folder_specialize(folder, inst);
    ir_id value =
        ir_fold(folder, (SpvOp)inst->operands[0], inst->type, inst->operands + 1, inst->count - 1U);
    const ir_inst *def = ir_find_def(module, value);
    if (def && !ir_has_trait(def->next, IR_CONTINUATION))
        ir_rewrite(module, inst, (SpvOp)def->op, def->operands, def->count);
    for (ir_inst *made = inst->prev; made->result >= first_new; made = ir_prev(made)) {
        if (!ir_use_count(module, made->result))
            ir_remove(module, made);
    }
}

/* Drivers put up with an empty array that a specialization makes, but none may be declared. So such
 * a length stays a specialization operation, which validators do not evaluate. */
static void keep_array_valid(ir_module *module, ir_inst *array)
{
    const ir_inst *length = ir_arg_def(module, array, 1);
    uint64_t bits = 0;
    if (length->op != SpvOpConstant || !ir_scalar_bits(module, length->result, &bits))
        return;
    const ir_inst *type = ir_def(module, length->type);
    bool is_signed = type->op == SpvOpTypeInt && type->operands[1];
    if (bits && !(is_signed && bits >> (type->operands[0] - 1)))
        return;
    const ir_inst *copy = ir_insert(module, array, SpvOpSpecConstantOp, length->type, 0,
                                    IR_OPERANDS(SpvOpBitwiseOr, length->result, length->result));
    ir_set_arg(module, array, 1, copy->result);
}

enum {
    OP_CONSTANT_REPLICATE = 4461, /* the oldest supported headers lack both */
    OP_SPEC_CONSTANT_REPLICATE = 4462
};

static void freeze(pass_context *context)
{
    ir_module *module = context->module;
    const whittle_specialization *stage = context->options->specialization;
    if (stage && stage->entry_point)
        keep_entry_point(module, stage);
    pass_spec_defaults.run_on_module(context);

    ir_folder *folder = ir_folder_new(module);
    ir_for_each_global(inst, module) {
        if (inst->op == SpvOpSpecConstantTrue)
            freeze_scalar(module, inst, SpvOpConstantTrue);
        else if (inst->op == SpvOpSpecConstantFalse)
            freeze_scalar(module, inst, SpvOpConstantFalse);
        else if (inst->op == SpvOpSpecConstant)
            freeze_scalar(module, inst, SpvOpConstant);
        else if (inst->op == SpvOpSpecConstantOp)
            freeze_operation(module, folder, inst);
        else if (inst->op == SpvOpSpecConstantComposite &&
                 !ir_has_trait(inst->next, IR_CONTINUATION))
            freeze_composite(module, inst, SpvOpConstantComposite);
        else if (inst->op == OP_SPEC_CONSTANT_REPLICATE)
            freeze_composite(module, inst, (SpvOp)OP_CONSTANT_REPLICATE);
        else if (inst->op == SpvOpTypeArray)
            keep_array_valid(module, inst);
    }
}

const pass_info pass_freeze = {
    .description = {"freeze-spec-const",
                    "Fix the specialization constants, and keep only the entry point in use", NULL},
    .run_on_module = freeze,
    .needs_pipeline = true,
};
