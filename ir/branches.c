/* What constants make of branches. */
#include "ir/branches.h"

#include "ir/types.h"

ir_block *ir_target_for(const ir_block *block, ir_id value)
{
    ir_module *module = block->function->module;
    const ir_inst *end = ir_terminator(block);
    uint64_t bits = 0;
    if (!ir_scalar_bits(module, value, &bits))
        return NULL;
    if (end->op == SpvOpBranchConditional)
        return ir_arg_block(module, end, bits ? 1 : 2);
    if (end->op != SpvOpSwitch)
        return NULL;
    uint32_t width = ir_scalar_width(module, ir_type_of(module, value));
    uint32_t literal_words = width > 32 ? 2 : 1;
    ir_spend(module, end->count);
    for (uint32_t index = 2; index + literal_words < end->count; index += literal_words + 1) {
        uint64_t literal = end->operands[index];
        if (literal_words == 2)
            literal |= (uint64_t)end->operands[index + 1] << 32;
        if ((literal & (UINT64_MAX >> (64 - width))) == bits)
            return ir_arg_block(module, end, index + literal_words);
    }
    return ir_arg_block(module, end, 1);
}

ir_block *ir_certain_target(const ir_block *block)
{
    if (block->succ_count < 2)
        return block->succ_count ? block->succs[0] : NULL;
    return ir_target_for(block, ir_arg(block->function->module, ir_terminator(block), 0));
}
