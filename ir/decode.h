/* Tells an instruction's ids from its literals. For ir/ alone. */
#ifndef IR_DECODE_H
#define IR_DECODE_H

#include "ir/module.h"

/* The words before the operands: the opcode's, and those of type and result. */
static inline uint32_t ir_leading_words(const ir_op_info *info)
{
    return 1 + (info->traits & IR_HAS_TYPE) + ((info->traits & IR_HAS_RESULT) >> 1);
}

/* Whether the opcode's fixed mask holds for these operands. */
static inline bool ir_is_plain(const ir_module *module, const ir_op_info *info,
                               const uint32_t *operands, uint32_t count)
{
    uint32_t leading = ir_leading_words(info);
    if (leading + count - info->plain_min >= info->plain_span)
        return false;
    if (info->enum_word) {
        uint32_t value = operands[info->enum_word - leading];
        return value < 64 && (ir_plain_enumerants[info->enum_set] >> value) & 1;
    }
    return !(module->has_literal_ext_set && (info->traits & IR_EXTENDED));
}

static inline uint32_t ir_plain_mask(const ir_op_info *info, uint32_t count)
{
    return info->id_mask & (uint32_t)((UINT64_C(1) << count) - 1);
}

/* Walks the grammar, and sets a bit in `is_id`, which starts as zeros, for each id operand. */
void ir_decode(ir_module *module, uint32_t op, const uint32_t *operands, uint32_t count,
               uint32_t *is_id);

void ir_classify_by_grammar(ir_module *module, ir_inst *inst);

/* Sets the id mask of a node whose opcode and operands are in place. */
static inline void ir_classify(ir_module *module, ir_inst *inst)
{
    const ir_op_info *info = &ir_ops[inst->op];
    if (ir_is_plain(module, info, inst->operands, inst->count))
        inst->id_mask = ir_plain_mask(info, inst->count);
    else
        ir_classify_by_grammar(module, inst);
}

/* The first operand that counts as a use, if it is an id. */
static inline uint32_t ir_first_counted_operand(uint32_t op)
{
    return (ir_ops[op].traits & IR_ANNOTATES) != 0;
}

/* Checks the words, fills the id table and makes the nodes of the preamble and the globals. */
void ir_parse(ir_module *module, const uint32_t *words, size_t word_count);

/* Makes the node of an instruction whose length is checked. */
static inline void ir_read_inst(ir_module *module, ir_inst *inst, const uint32_t *words,
                                ir_block *block)
{
    uint32_t op = words[0] & SpvOpCodeMask;
    const ir_op_info *info = &ir_ops[op];
    uint32_t leading = ir_leading_words(info);
    ir_id result = leading > 1 ? words[leading - 1] : 0;
    *inst = (ir_inst){
        .prev = inst,
        .next = inst,
        .block = block,
        .operands = words + leading,
        .type = leading > 2 ? words[1] : 0,
        .result = result,
        .op = op,
        .count = (uint16_t)((words[0] >> SpvWordCountShift) - leading),
    };
    ir_classify(module, inst);
}

static inline void ir_link_before(ir_inst *inst, ir_inst *before)
{
    inst->prev = before->prev;
    inst->next = before;
    before->prev->next = inst;
    before->prev = inst;
}

static inline void ir_link_block_before(ir_block *block, ir_block *before)
{
    block->prev = before->prev;
    block->next = before;
    before->prev->next = block;
    before->prev = block;
}

/* A function at the end of the module, whose two pseudo-blocks still lack their labels. */
ir_function *ir_link_function(ir_module *module);

/* Keep the index of annotations right as one comes or goes. */
void ir_index_annotation(ir_module *module, ir_inst *annotation);
void ir_unindex_annotation(ir_module *module, const ir_inst *annotation);

#endif
