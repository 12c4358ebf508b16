/* Makes the nodes of a section or function whose words the first scan has checked. */
#include "ir/decode.h"

static inline const uint32_t *read_node(ir_module *module, ir_inst *inst, const uint32_t *at,
                                        ir_block *block)
{
    ir_read_inst(module, inst, at, block);
    if (inst->result)
        module->ids[inst->result].def = inst;
    return at + (*at >> SpvWordCountShift);
}

ir_inst *ir_section_list(ir_module *module, ir_section_kind kind)
{
    ir_section *section = &module->sections[kind];
    while (section->begin != section->end) {
        ir_inst *inst = ir_new(module, ir_inst, 1);
        section->begin = read_node(module, inst, section->begin, NULL);
        ir_link_before(inst, &section->head);
    }
    return &section->head;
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

void ir_function_open(ir_function *function)
{
    if (function->open)
        return;
    function->open = true;
    ir_module *module = function->module;
    ir_block *block = &function->head;
    const uint32_t *at = function->begin + ir_inst_words(&block->label);
    while (at < function->end) {
        uint32_t op = *at & SpvOpCodeMask;
        if (op != SpvOpLabel && op != SpvOpFunctionEnd) {
            ir_inst *inst = ir_new(module, ir_inst, 1);
            at = read_node(module, inst, at, block);
            ir_link_before(inst, &block->label);
            continue;
        }
        ir_block *next = &function->tail;
        if (op == SpvOpLabel) {
            next = ir_new(module, ir_block, 1);
            *next = (ir_block){.function = function};
            ir_link_block_before(next, &function->tail);
        }
        at = read_node(module, &next->label, at, next);
        if (block != &function->head)
            adopt_trailing_lines(block, next);
        block = next;
    }
}

void ir_open_all(ir_module *module)
{
    ir_section_list(module, IR_DEBUG);
    ir_section_list(module, IR_DECORATIONS);
    ir_for_each_function(function, module)
        ir_function_open(function);
}
