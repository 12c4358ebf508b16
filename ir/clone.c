/* Copies of whole blocks. */
#include "ir/clone.h"

#include "ir/edit.h"

void ir_rename_block(ir_block *block, ir_map *renamed)
{
    ir_module *module = block->function->module;
    ir_map_set(renamed, ir_block_id(block), ir_new_id(module));
    ir_for_each_inst(inst, block) {
        if (inst->result)
            ir_map_set(renamed, inst->result, ir_new_id(module));
    }
}

void ir_clone_insts(ir_block *block, const ir_inst *end, ir_inst *before, const ir_map *renamed)
{
    ir_module *module = block->function->module;
    for (const ir_inst *inst = block->label.next; inst != end; inst = inst->next) {
        ir_id name = inst->result ? ir_map_get(renamed, inst->result) : 0;
        ir_spend(module, 8);
        if (!ir_find_def(module, name))
            ir_insert_clone(module, before, inst, name, renamed);
    }
}

ir_block *ir_clone_block(ir_block *block, ir_block *before, const ir_map *renamed)
{
    ir_block *copy = ir_block_insert(before, ir_map_get(renamed, ir_block_id(block)));
    ir_clone_insts(block, &block->label, &copy->label, renamed);
    return copy;
}

size_t ir_block_size(ir_block *block)
{
    size_t words = ir_inst_words(&block->label);
    ir_for_each_inst(inst, block)
        words += ir_inst_words(inst);
    return words;
}
