/* Removes a member of a struct that no instruction selects, and renumbers the later ones. Offsets
 * are explicit, so the members that stay do not move. */
#include "passes/reduce/finder.h"

typedef struct member_table {
    ir_module *module;
    ir_map *starts; /* by struct: one more than the place of its first member's flag */
    bool *flags;    /* while finding: selected; while renumbering: doomed */
    ir_map *pinned; /* types that must stay whole; NULL while renumbering */
} member_table;

static member_table new_table(ir_module *module, ir_map *pinned)
{
    ir_map *starts = ir_map_new(module);
    uint32_t total = 0;
    ir_for_each_global(inst, module) {
        if (inst->op == SpvOpTypeStruct) {
            ir_map_set(starts, inst->result, total + 1);
            total += inst->count;
        }
    }
    return (member_table){module, starts, ir_scratch(module, bool, total), pinned};
}

/* NULL for a type that is no struct. */
static bool *flags_of(const member_table *table, ir_id type)
{
    uint32_t start = ir_map_get(table->starts, type);
    return start ? table->flags + start - 1 : NULL;
}

/* Flags the member as selected, or returns its number once the doomed ones are gone. */
static uint32_t visit_member(const member_table *table, ir_id type, uint32_t member)
{
    bool *flags = flags_of(table, type);
    IR_REQUIRE(table->module, flags && member < ir_def(table->module, type)->count,
               "%%%u has no member %u", type, member);
    if (table->pinned) {
        flags[member] = true;
        return member;
    }
    ir_spend(table->module, member / 8);
    uint32_t number = 0;
    for (uint32_t earlier = 0; earlier < member; earlier++)
        number += !flags[earlier];
    return number;
}

static void visit_literal(const member_table *table, ir_inst *inst, uint32_t index, ir_id type)
{
    uint32_t number = visit_member(table, type, inst->operands[index]);
    if (number == inst->operands[index])
        return;
    uint32_t *operands = ir_scratch(table->module, uint32_t, inst->count);
    for (uint32_t at = 0; at < inst->count; at++)
        operands[at] = at == index ? number : inst->operands[at];
    ir_rewrite(table->module, inst, (SpvOp)inst->op, operands, inst->count);
}

/* Follows the indices from operand `first` on, which are all literals or all ids. */
static void visit_path(const member_table *table, ir_inst *inst, ir_id type, uint32_t first)
{
    ir_module *module = table->module;
    for (uint32_t index = first; index < inst->count; index++) {
        uint64_t member = inst->operands[index];
        if (flags_of(table, type) && !ir_operand_is_id(inst, index)) {
            visit_literal(table, inst, index, type);
        } else if (flags_of(table, type)) {
            const ir_inst *constant = ir_arg_def(module, inst, index);
            IR_REQUIRE(module, ir_scalar_bits(module, constant->result, &member),
                       "a member is not chosen by a constant");
            uint32_t number = visit_member(table, type, (uint32_t)member);
            if (number != member)
                ir_set_arg(module, inst, index, ir_scalar(module, constant->type, number));
        }
        type = ir_member_type(module, type, (uint32_t)member);
    }
}

/* For an instruction that has one operand for each member. */
static void drop_doomed(const member_table *table, ir_inst *inst, ir_id type)
{
    const bool *flags = table->pinned ? NULL : flags_of(table, type);
    ir_words kept = {0};
    for (uint32_t index = 0; flags && index < inst->count; index++) {
        if (!flags[index])
            ir_push(table->module, &kept, inst->operands[index]);
    }
    if (flags && kept.count != inst->count)
        ir_rewrite(table->module, inst, (SpvOp)inst->op, kept.items, kept.count);
}

/* An instruction that this file does not know may need any member of what it touches. */
static void pin_types(const member_table *table, const ir_inst *inst)
{
    if (!table->pinned)
        return;
    ir_map_set(table->pinned, inst->type, 1);
    ir_for_each_id_operand(index, inst) {
        const ir_inst *def = ir_arg_def(table->module, inst, index);
        ir_map_set(table->pinned, ir_has_trait(def, IR_TYPE) ? def->result : def->type, 1);
    }
}

static void visit(const member_table *table, ir_inst *inst)
{
    ir_module *module = table->module;
    ir_id first_type = ir_operand_is_id(inst, 0) ? ir_arg_def(module, inst, 0)->type : 0;
    switch (inst->op) {
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpArrayLength:
        visit_path(table, inst, ir_pointee(module, first_type), 1);
        break;
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain:
        visit_path(table, inst, ir_pointee(module, first_type), 2);
        break;
    case SpvOpCompositeExtract:
        visit_path(table, inst, first_type, 1);
        break;
    case SpvOpCompositeInsert:
        visit_path(table, inst, inst->type, 2);
        break;
    case SpvOpCompositeConstruct:
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
        drop_doomed(table, inst, inst->type);
        break;
    case SpvOpVariable:
    case SpvOpLoad:
    case SpvOpStore:
    case SpvOpCopyMemory:
    case SpvOpCopyObject:
    case SpvOpPhi:
    case SpvOpSelect:
    case SpvOpUndef:
    case SpvOpConstantNull:
    case SpvOpFunctionCall:
    case SpvOpReturnValue:
    case SpvOpBitcast:
    case SpvOpConvertUToPtr:
    case SpvOpConvertPtrToU:
        break;
    default:
        if (!ir_has_trait(inst, IR_TYPE))
            pin_types(table, inst);
    }
}

static void visit_all(reduce_context *context, const member_table *table)
{
    ir_for_each_global(inst, context->module)
        visit(table, inst);
    ir_insts insts = reduce_body_instructions(context);
    for (uint32_t at = 0; at < insts.count; at++)
        visit(table, insts.items[at]);
}

/* A member's location in an interface follows from those before it. */
static bool pins_its_type(const reduce_context *context, const ir_inst *inst)
{
    const reduce_options *options = context->options;
    return reduce_is_interface(inst) &&
           (options->keep_interface ||
            (options->keep_defined && inst->operands[0] == SpvStorageClassInput));
}

static void find(reduce_context *context)
{
    ir_module *module = context->module;
    member_table table = new_table(module, ir_map_new(module));
    visit_all(context, &table);
    ir_for_each_global_reverse(inst, module) {
        bool is_type = ir_has_trait(inst, IR_TYPE);
        if (pins_its_type(context, inst) ||
            (is_type && inst->result && ir_map_get(table.pinned, inst->result))) {
            pin_types(&table, inst);
            continue;
        }
        if (inst->op != SpvOpTypeStruct)
            continue;
        /* One member stays, since an empty block is not valid everywhere. */
        const bool *selected = flags_of(&table, inst->result);
        uint32_t left = ir_member_count(module, inst->result);
        for (uint32_t member = left; left > 1 && member-- > 0;) {
            if (!selected[member]) {
                reduce_offer(context, inst, member);
                left--;
            }
        }
    }
}

static void apply(reduce_context *context, ir_inst *type, uint32_t member)
{
    ir_push(context->module, &context->deferred, (reduce_opportunity){type, member});
}

static void renumber_annotations(const member_table *table, ir_section_kind section)
{
    ir_for_each_in_list(inst, ir_section_list(table->module, section)) {
        if (inst->op != SpvOpMemberName && inst->op != SpvOpMemberDecorate &&
            inst->op != SpvOpMemberDecorateString)
            continue;
        const bool *doomed = flags_of(table, inst->operands[0]);
        if (!doomed || inst->operands[1] >= ir_def(table->module, inst->operands[0])->count)
            continue;
        if (doomed[inst->operands[1]])
            ir_remove(table->module, inst);
        else
            visit_literal(table, inst, 1, inst->operands[0]);
    }
}

static void remove_marked(reduce_context *context)
{
    member_table table = new_table(context->module, NULL);
    for (uint32_t at = 0; at < context->deferred.count; at++) {
        const reduce_opportunity *doomed = &context->deferred.items[at];
        flags_of(&table, doomed->inst->result)[doomed->detail] = true;
        /* This spells out the decorations that groups give. */
        ir_first_annotation(context->module, doomed->inst->result);
    }
    visit_all(context, &table);
    renumber_annotations(&table, IR_DEBUG);
    renumber_annotations(&table, IR_DECORATIONS);
    ir_for_each_global(inst, context->module)
        drop_doomed(&table, inst, inst->result);
}

const reduce_finder reduce_members = {
    .name = "members",
    .find = find,
    .apply = apply,
    .finish = remove_marked,
    .keeps_meaning = true,
};
