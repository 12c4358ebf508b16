/* Makes the nodes of a section or function whose words the first scan has checked. */
#include "ir/decode.h"

/* Reads up to the next label or function's end, into the list at `head`. */
static const uint32_t *read_run(ir_module *module, ir_inst *head, const uint32_t *at,
                                const uint32_t *end)
{
    ir_block *block = head->block;
    ir_inst *last = head->prev;
    while (at < end && ir_op_at(at) != SpvOpLabel && ir_op_at(at) != SpvOpFunctionEnd) {
        ir_inst *inst = ir_new(module, ir_inst, 1);
        inst->prev = last;
        last->next = inst;
        last = inst;
        ir_read_inst(module, inst, at, block);
        module->ids[inst->result].def = inst; /* undone below for an absent result */
        at += ir_length_at(at);
    }
    last->next = head;
    head->prev = last;
    module->ids[0].def = NULL;
    return at;
}

static inline void open_section(ir_module *module, ir_section *section)
{
    if (section->begin != section->end)
        section->begin = read_run(module, &section->head, section->begin, section->end);
}

ir_inst *ir_section_list(ir_module *module, ir_section_kind kind)
{
    open_section(module, &module->sections[IR_GLOBALS]);
    open_section(module, &module->sections[kind]);
    return &module->sections[kind].head;
}

/* Lines between a terminator and the next label join the block of that label. */
static void adopt_trailing_lines(ir_block *block, ir_block *next)
{
    while (!ir_has_trait(block->label.prev, IR_TERMINATOR)) {
        ir_inst *line = block->label.prev;
        line->prev->next = &block->label;
        block->label.prev = line->prev;
        line->block = next;
        line->flags |= IR_INST_BEFORE_LABEL;
        ir_link_before(line, next->label.next);
    }
}

/* OpenCL.DebugInfo.100 may stand before a phi, but passes look for phis at the start of a block.
 * This is no edit: a function that has none is still emitted from the input's words. */
static void put_phis_first(ir_block *block)
{
    ir_inst *first_extended = NULL;
    for (ir_inst *inst = block->label.next, *next = NULL; inst != &block->label; inst = next) {
        next = inst->next;
        if (inst->op == SpvOpPhi && first_extended) {
            inst->prev->next = next;
            next->prev = inst->prev;
            ir_link_before(inst, first_extended);
        } else if (ir_has_trait(inst, IR_EXTENDED)) {
            first_extended = first_extended ? first_extended : inst;
        } else if (inst->op != SpvOpPhi && !ir_has_trait(inst, IR_LINE)) {
            return;
        }
    }
}

void ir_function_open(ir_function *function)
{
    if (function->open)
        return;
    function->open = true;
    ir_module *module = function->module;
    /* Side by side, since analyses walk the blocks many times and their instructions never. */
    ir_block *blocks = ir_new(module, ir_block, function->block_count);
    ir_block *block = &function->head;
    const uint32_t *at = function->begin + ir_inst_words(&block->label);
    while ((at = read_run(module, &block->label, at, function->end)) < function->end) {
        ir_block *next = &function->tail;
        if (ir_op_at(at) == SpvOpLabel) {
            next = blocks++;
            *next = (ir_block){.function = function};
            ir_link_block_before(next, &function->tail);
        }
        ir_read_head(module, at, next);
        at += ir_inst_words(&next->label);
        if (block != &function->head)
            adopt_trailing_lines(block, next);
        block = next;
    }
    if (module->has_literal_ext_set) {
        ir_for_each_block(each, function)
            put_phis_first(each);
    }
}

void ir_open_all(ir_module *module)
{
    ir_section_list(module, IR_DEBUG);
    ir_section_list(module, IR_DECORATIONS);
    ir_for_each_function(function, module)
        ir_function_open(function);
}
