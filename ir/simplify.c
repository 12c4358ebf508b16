/* Simplifies one instruction: folds it, or hands it to the rules for its opcode. */
#include "ir/fold_lanes.h"

/* 0 unless every id operand is a constant or undefined. */
static ir_id fold_operands(ir_folder *folder, const ir_inst *inst)
{
    ir_module *module = folder->module;
    bool is_settled = true;
    ir_for_each_id_operand(index, inst) {
        const ir_inst *def = ir_def(module, ir_resolve(module, inst->operands[index]));
        if (def->block)
            return 0;
        is_settled &= def->result == inst->operands[index];
    }
    if (is_settled)
        return ir_fold_inst(folder, inst, inst->operands);
    uint32_t *operands = ir_scratch(module, uint32_t, inst->count);
    for (uint32_t index = 0; index < inst->count; index++) {
        bool is_id = ir_operand_is_id(inst, index);
        operands[index] = is_id ? ir_arg(module, inst, index) : inst->operands[index];
    }
    return ir_fold_inst(folder, inst, operands);
}

ir_id ir_simplify(ir_folder *folder, ir_inst *inst)
{
    if (!ir_has_trait(inst, IR_PURE | IR_GUARDED | IR_EXTENDED))
        return 0;
    return fold_operands(folder, inst);
}
