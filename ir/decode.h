/* Tells an instruction's ids from its literals. For ir/ alone. */
#ifndef IR_DECODE_H
#define IR_DECODE_H

#include "ir/module.h"

/* `enumerant` is the instruction's word at info->enum_word, or anything if that is 0. */
static inline bool ir_enumerant_is_plain(const ir_op_info *info, uint32_t enumerant)
{
    enumerant &= -(uint32_t)(info->enum_word != 0); /* a branch here would often be missed */
    return enumerant < 64 && (ir_plain_enumerants[info->enum_set] >> enumerant) & 1;
}

static inline bool ir_length_is_plain(const ir_op_info *info, uint32_t length)
{
    return length - info->plain_min < info->plain_span;
}

/* The traits of instructions that are never plain in this module. */
static inline uint32_t ir_unplain_traits(const ir_module *module)
{
    return module->has_literal_ext_set ? IR_EXTENDED : 0;
}

static inline uint32_t ir_plain_uses(const ir_op_info *info, uint32_t length)
{
    return info->use_mask & ((1U << length) - 1);
}

/* Walks the grammar, and sets a bit in `is_id`, which starts as zeros, for each id operand. */
void ir_decode(ir_module *module, uint32_t op, const uint32_t *operands, uint32_t count,
               uint32_t *is_id);

void ir_classify_by_grammar(ir_module *module, ir_inst *inst);

/* The first operand that counts as a use, if it is an id. */
static inline uint32_t ir_first_counted_operand(uint32_t op)
{
    return (ir_ops[op].traits & IR_ANNOTATES) != 0;
}

static inline bool ir_words_are_plain(const ir_module *module, const ir_op_info *info,
                                      const uint32_t *words)
{
    return ir_length_is_plain(info, words[0] >> SpvWordCountShift) &&
           ir_enumerant_is_plain(info, words[info->enum_word]) &&
           !(info->traits & ir_unplain_traits(module));
}

static inline uint32_t ir_plain_id_mask(const ir_op_info *info, uint32_t length)
{
    return ir_plain_uses(info, length) >> info->leading | ((info->traits & IR_ANNOTATES) != 0);
}

/* Checks the words and fills the id table. Only the preamble is open afterwards. */
void ir_parse(ir_module *module, const uint32_t *words, size_t word_count);

/* Fills a node, but for its links, from an instruction whose extent is checked. */
__attribute__((always_inline)) static inline void
ir_read_inst(ir_module *module, ir_inst *inst, const uint32_t *words, ir_block *block)
{
    uint32_t op = words[0] & (IR_OP_LIMIT - 1);
    uint32_t length = words[0] >> SpvWordCountShift;
    const ir_op_info info = ir_ops[op];
    /* Masks rather than branches: the opcodes come in no order that a processor could predict. */
    uint32_t has_type = info.traits & IR_HAS_TYPE;
    uint32_t has_result = (info.traits & IR_HAS_RESULT) != 0;
    inst->block = block;
    inst->operands = words + info.leading;
    inst->type = words[has_type] & -has_type;
    inst->result = words[info.leading - 1] & -has_result;
    inst->op = op;
    inst->flags = 0;
    inst->count = (uint16_t)(length - info.leading);
    if (ir_words_are_plain(module, &info, words))
        inst->id_mask = ir_plain_id_mask(&info, length);
    else
        ir_classify_by_grammar(module, inst);
}

/* The same for the head of a list, which is then empty. */
static inline void ir_read_head(ir_module *module, const uint32_t *words, ir_block *block)
{
    ir_read_inst(module, &block->label, words, block);
    block->label.prev = block->label.next = &block->label;
    module->ids[block->label.result].def = block->label.result ? &block->label : NULL;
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
