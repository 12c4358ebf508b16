/* The index of names and decorations: a chain for each target. */
#include "ir/annotations.h"

#include "ir/decode.h"
#include "ir/edit.h"

#include <string.h>

void ir_index_annotation(ir_module *module, ir_inst *annotation)
{
    ir_id target = annotation->operands[0];
    module->ids[target].annotated = 1;
    if (!module->annotations)
        return;
    if (target >= module->annotation_capacity) {
        size_t size = sizeof(ir_annotation *);
        module->annotations =
            ir_enlarge(module, module->annotations, module->annotation_capacity * size,
                       module->id_capacity * size);
        module->annotation_capacity = module->id_capacity;
    }
    ir_annotation *link = ir_new(module, ir_annotation, 1);
    *link = (ir_annotation){annotation, module->annotations[target]};
    module->annotations[target] = link;
}

void ir_unindex_annotation(ir_module *module, const ir_inst *annotation)
{
    if (!module->annotations)
        return;
    ir_annotation **link = &module->annotations[annotation->operands[0]];
    while ((*link)->inst != annotation) {
        ir_spend(module, 1);
        link = &(*link)->next;
    }
    *link = (*link)->next;
}

bool ir_is_plain_decoration(const ir_inst *annotation)
{
    return annotation->op == SpvOpDecorate || annotation->op == SpvOpDecorateId ||
           annotation->op == SpvOpDecorateString;
}

static ir_inst *decorations_end(ir_module *module)
{
    return ir_section_list(module, IR_DECORATIONS);
}

/* Whether `target` has an annotation with these operands, its own target aside. */
static bool is_annotated_so(ir_module *module, ir_id target, uint32_t op, const uint32_t *operands,
                            uint32_t count)
{
    ir_annotation *first =
        target < module->annotation_capacity ? module->annotations[target] : NULL;
    for (const ir_annotation *link = first; link; link = link->next) {
        const ir_inst *inst = link->inst;
        ir_spend(module, 1);
        if (inst->op == op && inst->count == count &&
            memcmp(inst->operands + 1, operands + 1, (count - 1) * sizeof *operands) == 0)
            return true;
    }
    return false;
}

/* Applies a decoration of some other id to `target`, or with a `member`, to that member of it. */
static void restate(ir_module *module, const ir_inst *decoration, ir_id target,
                    const uint32_t *member)
{
    ir_mark mark = ir_scratch_mark(module);
    uint32_t first = member ? 2 : 1;
    uint32_t *operands = ir_scratch(module, uint32_t, decoration->count + 1);
    SpvOp op = (SpvOp)decoration->op;
    operands[0] = target;
    if (member) {
        if (op == SpvOpDecorateId)
            ir_fail(module, WHITTLE_UNSUPPORTED, "a group gives a member a decoration with an id");
        operands[1] = *member;
        op = op == SpvOpDecorate ? SpvOpMemberDecorate : SpvOpMemberDecorateString;
    }
    memcpy(operands + first, decoration->operands + 1, (decoration->count - 1U) * sizeof *operands);
    ir_spend(module, 16U * decoration->count);
    uint32_t count = decoration->count - 1U + first;
    if (!is_annotated_so(module, target, op, operands, count))
        ir_insert(module, decorations_end(module), op, 0, 0, operands, count);
    ir_scratch_release(module, mark);
}

static void apply_group(ir_module *module, const ir_inst *application)
{
    bool to_members = application->op == SpvOpGroupMemberDecorate;
    ir_id group = application->operands[0];
    IR_REQUIRE(module, ir_def(module, group)->op == SpvOpDecorationGroup, "%%%u is no group",
               group);
    for (uint32_t index = 1; index < application->count; index += 1 + to_members) {
        ir_id target = application->operands[index];
        IR_REQUIRE(module, ir_def(module, target)->op != SpvOpDecorationGroup,
                   "the group %%%u is the target of a group", target);
        for (ir_annotation *link = module->annotations[group]; link; link = link->next) {
            if (ir_is_plain_decoration(link->inst))
                restate(module, link->inst, target,
                        to_members ? &application->operands[index + 1] : NULL);
        }
    }
}

static void expand_groups(ir_module *module)
{
    uint32_t version = module->version;
    ir_for_each_in_list(inst, decorations_end(module)) {
        if (inst->op == SpvOpGroupDecorate || inst->op == SpvOpGroupMemberDecorate) {
            apply_group(module, inst);
            ir_remove(module, inst);
        }
    }
    ir_for_each_in_list(inst, decorations_end(module)) {
        if (inst->op == SpvOpDecorationGroup) {
            IR_REQUIRE(module, !ir_use_count(module, inst->result), "a group is used as a value");
            ir_remove(module, inst);
        }
    }
    module->version = version;
}

static void build_index(ir_module *module)
{
    module->annotations = ir_enlarge(module, NULL, 0, module->bound * sizeof(ir_annotation *));
    module->annotation_capacity = module->bound;
    bool has_groups = false;
    /* Backwards, so that each chain is in the order of the binary. */
    for (ir_section_kind kind = IR_DECORATIONS; kind >= IR_DEBUG; kind--) {
        ir_for_each_in_list_reverse(inst, ir_section_list(module, kind)) {
            if (ir_has_trait(inst, IR_ANNOTATES))
                ir_index_annotation(module, inst);
            else
                has_groups |= kind == IR_DECORATIONS;
        }
    }
    if (has_groups)
        expand_groups(module);
}

void ir_expand_groups(ir_module *module)
{
    if (module->has_groups && !module->annotations)
        build_index(module);
}

ir_annotation *ir_first_annotation(ir_module *module, ir_id target)
{
    if (target >= module->bound || !module->ids[target].annotated)
        return NULL;
    if (!module->annotations)
        build_index(module);
    return target < module->annotation_capacity ? module->annotations[target] : NULL;
}

ir_inst *ir_find_decoration(ir_module *module, ir_id target, SpvDecoration decoration)
{
    ir_for_each_annotation(annotation, module, target) {
        ir_spend(module, 1);
        if (ir_is_plain_decoration(annotation->inst) && annotation->inst->operands[1] == decoration)
            return annotation->inst;
    }
    return NULL;
}

ir_inst *ir_find_member_decoration(ir_module *module, ir_id target, uint32_t member,
                                   SpvDecoration decoration)
{
    ir_for_each_annotation(annotation, module, target) {
        ir_inst *inst = annotation->inst;
        ir_spend(module, 1);
        if (inst->op == SpvOpMemberDecorate && inst->operands[1] == member &&
            inst->operands[2] == decoration)
            return inst;
    }
    return NULL;
}

bool ir_is_decorated(ir_module *module, ir_id target)
{
    ir_for_each_annotation(annotation, module, target) {
        if (ir_has_trait(annotation->inst, IR_IN_DECORATIONS))
            return true;
    }
    return false;
}

static bool has_all_decorations_of(ir_module *module, ir_id target, ir_id other)
{
    ir_for_each_annotation(annotation, module, other) {
        const ir_inst *inst = annotation->inst;
        if (ir_has_trait(inst, IR_IN_DECORATIONS) &&
            !is_annotated_so(module, target, inst->op, inst->operands, inst->count))
            return false;
    }
    return true;
}

bool ir_same_decorations(ir_module *module, ir_id first, ir_id second)
{
    return has_all_decorations_of(module, first, second) &&
           has_all_decorations_of(module, second, first);
}

void ir_decorate(ir_module *module, ir_id target, SpvDecoration decoration)
{
    if (!ir_has_decoration(module, target, decoration))
        ir_insert(module, decorations_end(module), SpvOpDecorate, 0, 0,
                  IR_OPERANDS(target, decoration));
}

void ir_copy_decorations(ir_module *module, ir_id from, ir_id to)
{
    ir_for_each_annotation(annotation, module, from) {
        if (ir_has_trait(annotation->inst, IR_IN_DECORATIONS))
            restate(module, annotation->inst, to, NULL);
    }
}

void ir_copy_value_decorations(ir_module *module, ir_id from, ir_id to)
{
    if (ir_has_decoration(module, from, SpvDecorationNonUniform))
        ir_decorate(module, to, SpvDecorationNonUniform);
    if (ir_has_decoration(module, from, SpvDecorationRelaxedPrecision))
        ir_decorate(module, to, SpvDecorationRelaxedPrecision);
}

const char *ir_name(ir_module *module, ir_id target)
{
    ir_for_each_annotation(annotation, module, target) {
        if (annotation->inst->op == SpvOpName)
            return ir_string(module, annotation->inst, 1);
    }
    return NULL;
}
