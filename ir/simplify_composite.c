/* Rules for structs, arrays, matrices, copies and access chains. Vectors' are in
 * simplify_vector.c. */
#include "ir/simplify_rules.h"

#include "ir/annotations.h"
#include "ir/build.h"

#include <string.h>

enum {
    MAX_LOOK_BACK = 64,
    MAX_PATH = 16,
    MAX_GATHERED_MEMBERS = 32
};

/* A member of a value, at any depth. */
typedef struct place {
    const ir_inst *base;
    uint32_t depth;
    uint32_t path[MAX_PATH];
} place;

static bool is_vector(ir_module *module, const ir_inst *value)
{
    const ir_inst *type = ir_find_def(module, value->type);
    return type && type->op == SpvOpTypeVector;
}

static uint32_t common_depth(const uint32_t *first, uint32_t first_depth, const uint32_t *second,
                             uint32_t second_depth)
{
    uint32_t depth = 0;
    while (depth < first_depth && depth < second_depth && first[depth] == second[depth])
        depth++;
    return depth;
}

static void descend(place *at, const ir_inst *member, uint32_t depth)
{
    at->base = member;
    at->depth -= depth;
    memmove(at->path, at->path + depth, at->depth * sizeof *at->path);
}

/* Puts an extract's own path in front. */
static bool ascend(ir_module *module, place *at)
{
    const ir_inst *extract = at->base;
    uint32_t depth = extract->count - 1U;
    if (at->depth + depth > MAX_PATH)
        return false;
    memmove(at->path + depth, at->path, at->depth * sizeof *at->path);
    memcpy(at->path, extract->operands + 1, depth * sizeof *at->path);
    at->depth += depth;
    at->base = ir_arg_def(module, extract, 0);
    return true;
}

/* Names the same member through an earlier value. False if there is none. */
static bool step_back(const ir_subject *subject, place *at)
{
    ir_module *module = subject->module;
    const ir_inst *base = at->base;
    if (base->op == SpvOpCompositeInsert) {
        uint32_t depth = base->count - 2U;
        uint32_t shared = common_depth(at->path, at->depth, base->operands + 2, depth);
        if (shared == depth)
            descend(at, ir_part(subject, base, 0), depth);
        else if (shared < at->depth)
            at->base = ir_part(subject, base, 1);
    } else if (base->op == SpvOpCompositeConstruct) {
        if (at->path[0] < base->count && base->count == ir_member_count(module, base->type))
            descend(at, ir_part(subject, base, at->path[0]), 1);
    } else if (base->op == SpvOpCopyLogical) {
        /* Only a struct or an array can have another type in the copy. */
        SpvOp kind = ir_op_of(module, subject->inst->type);
        if (kind != SpvOpTypeStruct && kind != SpvOpTypeArray && kind != SpvOpTypePointer)
            at->base = ir_part(subject, base, 0);
    } else if (base->op == SpvOpTranspose && at->depth == 2) {
        *at = (place){ir_part(subject, base, 0), 2, {at->path[1], at->path[0]}};
    }
    return at->base != base;
}

/* False if the way back is too long: going part of it would invite the caller to go all of it. */
static bool trace(const ir_subject *subject, place *at)
{
    for (uint32_t step = 0; step < MAX_LOOK_BACK; step++) {
        if (!at->depth || !step_back(subject, at))
            return true;
    }
    return false;
}

static bool is_assembled(const ir_inst *def)
{
    return def->op == SpvOpCompositeInsert || def->op == SpvOpCompositeConstruct ||
           def->op == SpvOpCopyLogical || def->op == SpvOpTranspose;
}

static ir_id become_place(const ir_subject *subject, const place *at)
{
    if (!at->depth)
        return at->base->result;
    if (at->base->op == SpvOpUndef)
        return ir_value_kind_of(subject->module, subject->inst->type) == IR_VALUE_PLAIN
                   ? ir_undef(subject->module, subject->inst->type)
                   : 0;
    uint32_t operands[1 + MAX_PATH] = {at->base->result};
    memcpy(operands + 1, at->path, at->depth * sizeof *at->path);
    return ir_become_list(subject, SpvOpCompositeExtract, operands, 1 + at->depth);
}

/* The member is one that an insert changes in part, so the insert can act on it alone. */
static ir_id insert_into_member(const ir_subject *subject, place at)
{
    const ir_inst *insert = at.base;
    if (insert->op != SpvOpCompositeInsert || insert->count - 2U > MAX_PATH ||
        insert->count - 2U <= at.depth)
        return 0;
    uint32_t rest = insert->count - 2U - at.depth;
    uint32_t operands[2 + MAX_PATH] = {ir_arg(subject->module, insert, 0)};
    memcpy(operands + 2, insert->operands + 2 + at.depth, rest * sizeof *operands);
    at.base = ir_part(subject, insert, 1);
    if (!trace(subject, &at) || at.depth)
        return 0;
    operands[1] = at.base->result;
    return ir_become_list(subject, SpvOpCompositeInsert, operands, 2 + rest);
}

ir_id ir_simplify_extract(const ir_subject *subject)
{
    ir_module *module = subject->module;
    const ir_inst *base = subject->left;
    if (base->op != SpvOpUndef && base->op != SpvOpVectorShuffle &&
        base->op != SpvOpCompositeExtract && !is_assembled(base))
        return 0;
    if (subject->inst->count == 2 && base->op != SpvOpCompositeExtract && is_vector(module, base))
        return ir_simplify_lane(subject);
    place at = {.base = subject->inst};
    if (!ascend(module, &at))
        return 0;
    /* Two extracts become one if the first then dies, or if that leads further back. */
    if (base->op == SpvOpCompositeExtract &&
        (ir_is_used_once(subject, base) || is_assembled(ir_part(subject, base, 0))))
        ascend(module, &at);
    if (!trace(subject, &at))
        return 0;
    ir_id answer = at.depth ? insert_into_member(subject, at) : 0;
    return answer ? answer : become_place(subject, &at);
}

/* Extracts that take a value apart in order. */
static ir_id reassemble(const ir_subject *subject)
{
    ir_module *module = subject->module;
    const ir_inst *inst = subject->inst;
    place whole = {.base = subject->left};
    if (subject->left->op != SpvOpCompositeExtract || !ascend(module, &whole) || !whole.depth--)
        return 0;
    for (uint32_t index = 0; index < inst->count; index++) {
        const ir_inst *member = ir_part(subject, inst, index);
        if (member->op != SpvOpCompositeExtract || member->count != whole.depth + 2 ||
            ir_part(subject, member, 0) != whole.base ||
            common_depth(whole.path, whole.depth, member->operands + 1, whole.depth) <
                whole.depth ||
            member->operands[1 + whole.depth] != index)
            return 0;
    }
    ir_id type = whole.base->type;
    for (uint32_t step = 0; step < whole.depth; step++)
        type = ir_member_type(module, type, whole.path[step]);
    bool is_complete = type == inst->type && inst->count == ir_member_count(module, type);
    return is_complete ? become_place(subject, &whole) : 0;
}

ir_id ir_simplify_construct(const ir_subject *subject)
{
    ir_id answer = reassemble(subject);
    return answer ? answer : ir_simplify_vector(subject);
}

/* Inserts that fill a composite, or that complete a construct or a constant. */
static ir_id gather_members(const ir_subject *subject)
{
    ir_module *module = subject->module;
    uint32_t count = ir_member_count(module, subject->inst->type);
    if (!count || count > MAX_GATHERED_MEMBERS)
        return 0;
    ir_id members[MAX_GATHERED_MEMBERS] = {0};
    uint32_t missing = count;
    const ir_inst *base = subject->inst;
    for (uint32_t step = 0; missing && base->op == SpvOpCompositeInsert; step++) {
        if (step == MAX_LOOK_BACK || base->count != 3 || base->operands[2] >= count)
            return 0;
        ir_id *member = &members[base->operands[2]];
        missing -= !*member;
        *member = *member ? *member : ir_arg(module, base, 0);
        base = ir_part(subject, base, 1);
    }
    bool is_construct = base->op == SpvOpCompositeConstruct && base->count == count;
    for (uint32_t index = 0; index < count; index++) {
        if (!members[index])
            members[index] = is_construct
                                 ? ir_arg(module, base, index)
                                 : ir_constant_member(subject->folder, base->result, index);
        if (!members[index])
            return 0;
    }
    return ir_become_list(subject, SpvOpCompositeConstruct, members, count);
}

/* Whether the subject's path is the start of the one at `other`'s operand `first`. */
static bool covers(const ir_subject *subject, const ir_inst *other, uint32_t first)
{
    uint32_t depth = subject->inst->count - 2U;
    return common_depth(subject->inst->operands + 2, depth, other->operands + first,
                        other->count - first) == depth;
}

/* Takes an earlier insert that the subject overwrites out of the row. That changes the inserts
 * between the two, so nothing else may see them. */
static bool skip_overwritten(const ir_subject *subject)
{
    ir_module *module = subject->module;
    ir_inst *later = subject->inst;
    for (uint32_t step = 0; step < MAX_PATH; step++) {
        ir_inst *earlier = ir_arg_def(module, later, 1);
        if (earlier->op != SpvOpCompositeInsert)
            return false;
        if (covers(subject, earlier, 2)) {
            ir_set_arg(module, later, 1, ir_arg(module, earlier, 1));
            return true;
        }
        if (!ir_is_used_once(subject, earlier))
            return false;
        later = earlier;
    }
    return false;
}

ir_id ir_simplify_insert(const ir_subject *subject)
{
    ir_module *module = subject->module;
    ir_inst *inst = subject->inst;
    const ir_inst *object = subject->left;
    const ir_inst *composite = subject->right;
    bool puts_back = object->op == SpvOpCompositeExtract && object->count + 1 == inst->count &&
                     ir_part(subject, object, 0) == composite && covers(subject, object, 1);
    if (puts_back || object->op == SpvOpUndef)
        return composite->result;
    if (skip_overwritten(subject))
        return inst->result;
    return is_vector(module, inst) ? ir_simplify_vector(subject) : gather_members(subject);
}

ir_id ir_simplify_dynamic(const ir_subject *subject)
{
    ir_module *module = subject->module;
    const ir_inst *inst = subject->inst;
    const ir_inst *vector = subject->left;
    ir_id selector = ir_arg(module, inst, inst->count - 1U);
    uint64_t index = 0;
    if (ir_scalar_bits(module, selector, &index) && index < ir_shape_of(module, vector->type).count)
        return inst->op == SpvOpVectorExtractDynamic
                   ? ir_become(subject, SpvOpCompositeExtract, vector->result, (uint32_t)index)
                   : ir_become(subject, SpvOpCompositeInsert, subject->right->result,
                               vector->result, (uint32_t)index);
    return 0;
}

/* A logical copy of a logical copy, and the transpose of a transpose, may be where they began. */
ir_id ir_simplify_copy(const ir_subject *subject)
{
    const ir_inst *source = subject->left;
    /* The copy of an OpSampledImage may be used in another block, which the original may not. */
    if (subject->inst->op == SpvOpCopyObject)
        return source->op == SpvOpSampledImage ? 0 : source->result;
    if (source->op != subject->inst->op)
        return 0;
    const ir_inst *origin = ir_part(subject, source, 0);
    if (origin->type == subject->inst->type)
        return origin->result;
    return source->op == SpvOpCopyLogical ? ir_become(subject, SpvOpCopyLogical, origin->result)
                                          : 0;
}

ir_id ir_simplify_chain(const ir_subject *subject)
{
    ir_module *module = subject->module;
    const ir_inst *inst = subject->inst;
    const ir_inst *base = subject->left;
    if (inst->count == 1)
        return base->result;
    uint32_t count = base->count + inst->count - 1U;
    if (!ir_has_trait(base, IR_CHAIN) || count > IR_MASK_OPERANDS)
        return 0;
    uint32_t operands[IR_MASK_OPERANDS];
    memcpy(operands, base->operands, base->count * sizeof *operands);
    memcpy(operands + base->count, inst->operands + 1, (inst->count - 1U) * sizeof *operands);
    if (ir_has_decoration(module, base->result, SpvDecorationNonUniform))
        ir_decorate(module, inst->result, SpvDecorationNonUniform);
    return ir_become_list(subject, base->op == inst->op ? (SpvOp)inst->op : SpvOpAccessChain,
                          operands, count);
}
