/* Edits, and the bookkeeping that they spare the passes. */
#include "ir/edit.h"

#include "ir/annotations.h"
#include "ir/decode.h"

#include <string.h>

void ir_reserve_ids(ir_module *module, uint32_t bound)
{
    if (bound > IR_MAX_ID_BOUND)
        ir_fail(module, WHITTLE_LIMIT, "it would need more than %u ids", IR_MAX_ID_BOUND);
    if (bound > module->id_capacity) {
        uint32_t capacity = bound + bound / 2;
        module->ids = ir_enlarge(module, module->ids, module->bound * sizeof *module->ids,
                                 capacity * sizeof *module->ids);
        module->id_capacity = capacity;
    }
    for (; module->bound < bound; module->bound++)
        module->ids[module->bound] = (ir_id_entry){0};
}

ir_id ir_new_id(ir_module *module)
{
    ir_reserve_ids(module, module->bound + 1);
    return module->bound - 1;
}

ir_id ir_follow_forwards(ir_module *module, ir_id id)
{
    ir_id last = id;
    while (module->ids[last].forward)
        last = module->ids[last].forward;
    while (id != last) {
        ir_id next = module->ids[id].forward;
        module->ids[id].forward = last;
        id = next;
    }
    return last;
}

static inline void note_edit(ir_module *module, const ir_block *block, bool of_control_flow)
{
    module->version++;
    if (!block)
        return;
    block->function->version = module->version;
    if (of_control_flow)
        block->function->analyses = 0;
}

/* What the scan counted for a function, as an instruction comes (+1) or goes (-1). */
static inline void note_presence(ir_module *module, const ir_inst *inst, int32_t change)
{
    module->word_count += (size_t)((ptrdiff_t)ir_inst_words(inst) * change);
    note_edit(module, inst->block, ir_has_trait(inst, IR_LABEL | IR_TERMINATOR | IR_MERGE));
    if (ir_has_trait(inst, IR_LABEL | IR_RETURN | IR_LOOP | IR_CALL) && inst->block) {
        ir_function *function = inst->block->function;
        function->return_count += ir_is_return(inst) ? (uint32_t)change : 0;
        function->loop_count += inst->op == SpvOpLoopMerge ? (uint32_t)change : 0;
        function->call_count += inst->op == SpvOpFunctionCall ? (uint32_t)change : 0;
        function->block_count += inst->op == SpvOpLabel ? (uint32_t)change : 0;
    }
}

static inline void require_id(ir_module *module, ir_id id)
{
    IR_REQUIRE(module, id - 1 < module->bound - 1, "%%%u is no id", id);
}

/* Gives a node its own copy of the operands, and counts it into the module. */
static inline void enter(ir_module *module, ir_inst *inst, const uint32_t *operands, uint32_t count)
{
    if (count > (uint32_t)IR_MAX_INST_WORDS - ir_ops[inst->op].leading)
        ir_fail(module, WHITTLE_LIMIT, "%s would be too long", ir_op_name(inst->op));
    inst->count = (uint16_t)count;
    inst->flags |= IR_INST_OWNS_WORDS;
    inst->operands = operands;
    if (count <= IR_MASK_OPERANDS) {
        uint32_t *copy = ir_new(module, uint32_t, count);
        for (uint32_t index = 0; index < count; index++)
            copy[index] = operands[index];
        inst->operands = copy;
    }
    const ir_op_info *info = &ir_ops[inst->op];
    uint32_t length = info->leading + count;
    uint32_t enumerant = (uint32_t)info->enum_word - info->leading;
    if (ir_length_is_plain(info, length) && !(info->traits & ir_unplain_traits(module)) &&
        ir_enumerant_is_plain(info, enumerant < count ? operands[enumerant] : 0))
        inst->id_mask = ir_plain_id_mask(info, length);
    else
        ir_classify_by_grammar(module, inst); /* which copies the operands of a long one */

    uint32_t *own = (uint32_t *)inst->operands;
    ir_for_each_id_operand(index, inst) {
        require_id(module, own[index]);
        own[index] = ir_resolve(module, own[index]);
        module->ids[own[index]].uses++;
    }
    if (inst->type) {
        require_id(module, inst->type);
        module->ids[inst->type].uses++;
    }
    if (ir_has_trait(inst, IR_ANNOTATES)) {
        module->ids[own[0]].uses--;
        ir_index_annotation(module, inst);
    }
    note_presence(module, inst, 1);
}

static inline void leave(ir_module *module, const ir_inst *inst)
{
    uint32_t first = ir_first_counted_operand(inst->op);
    ir_for_each_id_operand(index, inst)
        module->ids[ir_resolve(module, inst->operands[index])].uses -= index >= first;
    if (inst->type)
        module->ids[inst->type].uses--;
    if (first)
        ir_unindex_annotation(module, inst);
    note_presence(module, inst, -1);
}

static inline void init_inst(ir_module *module, ir_inst *inst, ir_block *block, SpvOp op,
                             ir_id type, ir_id result)
{
    uint32_t traits = ir_ops[op].traits;
    IR_REQUIRE(module, !type == !(traits & IR_HAS_TYPE), "%s has a wrong type", ir_op_name(op));
    *inst = (ir_inst){.prev = inst, .next = inst, .block = block, .type = type, .op = op};
    if (!(traits & IR_HAS_RESULT))
        return;
    inst->result = result ? result : ir_new_id(module);
    require_id(module, inst->result);
    ir_id_entry *entry = &module->ids[inst->result];
    IR_REQUIRE(module, !entry->def && !entry->forward, "%%%u is defined twice", inst->result);
    entry->def = inst;
}

ir_inst *ir_insert(ir_module *module, ir_inst *before, SpvOp op, ir_id type, ir_id result,
                   const uint32_t *operands, uint32_t count)
{
    ir_inst *inst = ir_new(module, ir_inst, 1);
    init_inst(module, inst, before->block, op, type, result);
    enter(module, inst, operands, count);
    ir_link_before(inst, before);
    return inst;
}

ir_inst *ir_insert_clone(ir_module *module, ir_inst *before, const ir_inst *source, ir_id result,
                         const ir_map *renamed)
{
    /* A switch is decoded by its selector, so it is copied as it is and renamed afterwards. */
    ir_inst *clone = ir_insert(module, before, (SpvOp)source->op, source->type, result,
                               source->operands, source->count);
    if (renamed) {
        ir_for_each_id_operand(index, clone) {
            ir_id id = ir_map_get(renamed, clone->operands[index]);
            if (id)
                ir_set_arg(module, clone, index, id);
        }
    }
    if (module->ids[source->result].annotated)
        ir_copy_decorations(module, source->result, clone->result);
    return clone;
}

static inline void unlink_inst(const ir_inst *inst)
{
    inst->prev->next = inst->next;
    inst->next->prev = inst->prev;
}

static inline void discard(ir_module *module, ir_inst *inst)
{
    leave(module, inst);
    unlink_inst(inst);
    inst->flags |= IR_INST_REMOVED;
}

static inline void undefine(ir_module *module, ir_id id)
{
    if (module->ids[id].annotated) {
        ir_for_each_annotation(annotation, module, id)
            discard(module, annotation->inst);
    }
    module->ids[id].def = NULL;
}

void ir_remove(ir_module *module, ir_inst *inst)
{
    if (inst->flags & IR_INST_REMOVED)
        ir_fail(module, WHITTLE_INTERNAL, "%s is removed twice", ir_op_name(inst->op));
    undefine(module, inst->result);
    discard(module, inst);
}

void ir_move(ir_module *module, ir_inst *inst, ir_inst *before)
{
    if (inst == before)
        return;
    note_edit(module, inst->block, ir_has_trait(inst, IR_TERMINATOR | IR_MERGE));
    unlink_inst(inst);
    inst->block = before->block;
    inst->flags &= ~IR_INST_BEFORE_LABEL;
    ir_link_before(inst, before);
}

static inline uint32_t *own_operands(ir_module *module, ir_inst *inst)
{
    if (!(inst->flags & IR_INST_OWNS_WORDS)) {
        uint32_t *copy = ir_new(module, uint32_t, inst->count);
        inst->operands = memcpy(copy, inst->operands, inst->count * sizeof *copy);
        inst->flags |= IR_INST_OWNS_WORDS;
    }
    return (uint32_t *)inst->operands;
}

/* The index of shared globals knows them by their words. */
static inline void note_change_in_place(ir_module *module, const ir_inst *inst)
{
    if (!inst->block && !ir_has_trait(inst, IR_IN_PREAMBLE | IR_IN_DEBUG | IR_IN_DECORATIONS))
        module->interned = NULL;
}

void ir_set_arg(ir_module *module, ir_inst *inst, uint32_t index, ir_id id)
{
    ir_id old = ir_arg(module, inst, index);
    require_id(module, id);
    id = ir_resolve(module, id);
    if (id == old)
        return;
    if (index < ir_first_counted_operand(inst->op)) {
        ir_unindex_annotation(module, inst);
        own_operands(module, inst)[index] = id;
        ir_index_annotation(module, inst);
    } else {
        module->ids[old].uses--;
        module->ids[id].uses++;
        own_operands(module, inst)[index] = id;
    }
    bool is_edge = ir_has_trait(inst, IR_MERGE) ||
                   (ir_has_trait(inst, IR_TERMINATOR) && index >= ir_first_target(inst));
    note_edit(module, inst->block, is_edge);
    note_change_in_place(module, inst);
}

void ir_set_type(ir_module *module, ir_inst *inst, ir_id type)
{
    require_id(module, inst->type);
    require_id(module, type);
    own_operands(module, inst);
    module->ids[inst->type].uses--;
    module->ids[type].uses++;
    inst->type = type;
    note_edit(module, inst->block, false);
    note_change_in_place(module, inst);
}

void ir_rewrite(ir_module *module, ir_inst *inst, SpvOp op, const uint32_t *operands,
                uint32_t count)
{
    uint32_t traits = ir_ops[op].traits;
    if (!(traits & IR_HAS_RESULT))
        undefine(module, inst->result);
    leave(module, inst);
    inst->op = op;
    inst->type = traits & IR_HAS_TYPE ? inst->type : 0;
    inst->result = traits & IR_HAS_RESULT ? inst->result : 0;
    if (ir_inst_words(inst) - inst->count != ir_ops[op].leading)
        ir_fail(module, WHITTLE_INTERNAL, "%s lacks its type or result", ir_op_name(op));
    enter(module, inst, operands, count);
    note_change_in_place(module, inst);
}

void ir_remove_operands(ir_module *module, ir_inst *inst, uint32_t first, uint32_t count)
{
    IR_REQUIRE(module, first + count <= inst->count, "%s lacks an operand", ir_op_name(inst->op));
    ir_mark mark = ir_scratch_mark(module);
    uint32_t kept = inst->count - count;
    uint32_t *operands = ir_scratch(module, uint32_t, kept);
    ir_spend(module, kept);
    for (uint32_t index = 0; index < kept; index++)
        operands[index] = inst->operands[index < first ? index : index + count];
    ir_rewrite(module, inst, (SpvOp)inst->op, operands, kept);
    ir_scratch_release(module, mark);
}

static void forward(ir_module *module, ir_id old, ir_id id)
{
    module->ids[id].uses += module->ids[old].uses;
    module->ids[old].uses = 0;
    module->ids[old].forward = id;
    module->has_forwards = true;
}

void ir_replace(ir_module *module, ir_inst *inst, ir_id id)
{
    ir_id old = inst->result;
    require_id(module, old);
    require_id(module, id);
    id = ir_resolve(module, id);
    IR_REQUIRE(module, id != old, "%%%u is defined by itself", id);
    /* An access needs the decoration on its very operand. */
    if (module->ids[old].annotated && ir_has_decoration(module, old, SpvDecorationNonUniform) &&
        ir_def(module, id)->block)
        ir_decorate(module, id, SpvDecorationNonUniform);
    ir_remove(module, inst);
    forward(module, old, id);
    module->forwards_global |= !inst->block;
}

static void settle_list(ir_module *module, ir_inst *head)
{
    ir_for_each_in_list(inst, head) {
        ir_for_each_id_operand(index, inst) {
            if (!module->ids[inst->operands[index]].forward)
                continue;
            own_operands(module, inst)[index] = ir_follow_forwards(module, inst->operands[index]);
            if (module->forwards_global) {
                note_edit(module, inst->block, false);
                note_change_in_place(module, inst);
            }
        }
    }
}

IR_HOT void ir_settle(ir_module *module)
{
    if (module->forwards_global) {
        ir_open_all(module);
        for (uint32_t kind = 0; kind < IR_SECTION_COUNT; kind++)
            settle_list(module, &module->sections[kind].head);
    }
    if (module->has_forwards) {
        ir_for_each_function(function, module) {
            if (function->version <= module->settled_version && !module->forwards_global)
                continue;
            for (ir_block *block = &function->head; block; block = block->next)
                settle_list(module, &block->label);
        }
    }
    module->has_forwards = module->forwards_global = false;
    module->settled_version = module->version;
}

ir_block *ir_block_insert(ir_block *before, ir_id id)
{
    ir_module *module = before->function->module;
    ir_block *block = ir_new(module, ir_block, 1);
    *block = (ir_block){.function = before->function};
    init_inst(module, &block->label, block, SpvOpLabel, 0, id);
    enter(module, &block->label, NULL, 0);
    ir_link_block_before(block, before);
    return block;
}

static void unlink_block(const ir_block *block)
{
    block->prev->next = block->next;
    block->next->prev = block->prev;
}

void ir_block_move(ir_block *block, ir_block *before)
{
    if (block == before || block->next == before)
        return;
    ir_function *function = block->function;
    const ir_block *entry = ir_entry_block(function);
    unlink_block(block);
    ir_link_block_before(block, before);
    note_edit(function->module, block, entry != ir_entry_block(function));
}

static void remove_contents(ir_module *module, ir_block *block)
{
    ir_for_each_inst_reverse(inst, block)
        ir_remove(module, inst);
    undefine(module, ir_block_id(block));
    leave(module, &block->label);
    block->removed = true;
}

void ir_block_remove(ir_block *block)
{
    remove_contents(block->function->module, block);
    unlink_block(block);
}

void ir_block_replace(ir_block *block, const ir_block *by)
{
    ir_block_remove(block);
    forward(block->function->module, ir_block_id(block), ir_block_id(by));
}

ir_function *ir_function_append(ir_module *module, ir_id return_type, ir_id id, ir_id type)
{
    ir_function *function = ir_link_function(module);
    function->open = true;
    init_inst(module, &function->head.label, &function->head, SpvOpFunction, return_type, id);
    enter(module, &function->head.label, IR_OPERANDS(SpvFunctionControlMaskNone, type));
    init_inst(module, &function->tail.label, &function->tail, SpvOpFunctionEnd, 0, 0);
    enter(module, &function->tail.label, NULL, 0);
    return function;
}

void ir_function_remove(ir_function *function)
{
    ir_module *module = function->module;
    ir_function_open(function);
    /* What follows its end belongs to the module, and may be used elsewhere. */
    ir_for_each_inst(inst, &function->tail) {
        if (ir_has_trait(inst, IR_LINE))
            ir_remove(module, inst);
    }
    while (function->tail.label.next != &function->tail.label) {
        ir_inst *new_home = ir_section_list(module, IR_GLOBALS);
        if (function->prev) {
            ir_function_open(function->prev);
            new_home = &function->prev->tail.label;
        }
        ir_move(module, function->tail.label.next, new_home);
        note_edit(module, new_home->block, false);
    }
    for (ir_block *block = &function->head; block; block = block->next)
        remove_contents(module, block);
    *(function->prev ? &function->prev->next : &module->first_function) = function->next;
    *(function->next ? &function->next->prev : &module->last_function) = function->prev;
    function->removed = true;
}
