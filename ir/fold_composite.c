/* Takes constant composites apart and puts them together. Members pass through as ids, so they may
 * be of any type, and undefined. */
#include "ir/fold_lanes.h"

enum {
    MAX_INSERT_DEPTH = 16
};

/* A specialization constant may hide in no fixed one, so one level is enough to look at. */
static bool is_known(ir_module *module, ir_id id)
{
    const ir_inst *def = ir_def(module, id);
    return ir_is_fixed_constant(def) || (def->op == SpvOpUndef && !def->block);
}

static ir_id make_zero(ir_folder *folder, ir_id type)
{
    if (ir_shape_of(folder->module, type).kind)
        return ir_make_splat(folder, type, 0);
    return ir_make_constant(folder, SpvOpConstantNull, type, NULL, 0);
}

ir_id ir_constant_member(ir_folder *folder, ir_id composite, uint32_t index)
{
    ir_module *module = folder->module;
    const ir_inst *def = ir_def(module, composite);
    if ((!ir_is_fixed_constant(def) && def->op != SpvOpUndef) ||
        index >= ir_member_count(module, def->type))
        return 0;
    ir_id type = ir_member_type(module, def->type, index);
    if (def->op == SpvOpUndef)
        return ir_make_constant(folder, SpvOpUndef, type, NULL, 0);
    if (def->op == SpvOpConstantNull)
        return make_zero(folder, type);
    uint32_t operand = def->op == SpvOpConstantComposite ? index : 0; /* else it is replicated */
    if (!ir_operand_is_id(def, operand))
        return 0;
    ir_id member = ir_arg(module, def, operand);
    return ir_type_of(module, member) == type && is_known(module, member) ? member : 0;
}

static ir_id make_composite(ir_folder *folder, ir_id type, const ir_id *members, uint32_t count)
{
    ir_module *module = folder->module;
    if (!count || count != ir_member_count(module, type))
        return 0;
    for (uint32_t index = 0; index < count; index++) {
        if (!members[index] || !is_known(module, members[index]) ||
            ir_type_of(module, members[index]) != ir_member_type(module, type, index))
            return 0;
    }
    return ir_make_constant(folder, SpvOpConstantComposite, type, members, count);
}

static ir_id extract(ir_folder *folder, ir_id composite, const uint32_t *path, uint32_t depth)
{
    for (uint32_t step = 0; composite && step < depth; step++)
        composite = ir_constant_member(folder, composite, path[step]);
    return composite;
}

static ir_id with_member(ir_folder *folder, ir_id composite, uint32_t index, ir_id member)
{
    ir_module *module = folder->module;
    ir_id type = ir_type_of(module, composite);
    uint32_t count = ir_member_count(module, type);
    if (count > IR_MAX_FOLDED_MEMBERS || index >= count)
        return 0;
    ir_id members[IR_MAX_FOLDED_MEMBERS];
    for (uint32_t at = 0; at < count; at++)
        members[at] = at == index ? member : ir_constant_member(folder, composite, at);
    return make_composite(folder, type, members, count);
}

static ir_id insert(ir_folder *folder, ir_id object, ir_id composite, const uint32_t *path,
                    uint32_t depth)
{
    if (depth > MAX_INSERT_DEPTH || !is_known(folder->module, object) ||
        !is_known(folder->module, composite))
        return 0;
    ir_id levels[MAX_INSERT_DEPTH] = {composite};
    for (uint32_t step = 1; step < depth; step++) {
        levels[step] = ir_constant_member(folder, levels[step - 1], path[step - 1]);
        if (!levels[step])
            return 0;
    }
    while (object && depth--)
        object = with_member(folder, levels[depth], path[depth], object);
    return object;
}

/* A vector may be made of shorter ones. */
static ir_id construct(ir_folder *folder, ir_id type, const ir_id *parts, uint32_t count)
{
    ir_module *module = folder->module;
    uint32_t lane_count = ir_shape_of(module, type).count;
    if (count >= lane_count)
        return make_composite(folder, type, parts, count);
    ir_id lanes[IR_MAX_LANES];
    uint32_t filled = 0;
    for (uint32_t index = 0; index < count; index++) {
        uint32_t length = ir_shape_of(module, ir_type_of(module, parts[index])).count;
        if (filled + length > lane_count)
            return 0;
        for (uint32_t lane = 0; lane < length; lane++)
            lanes[filled++] =
                length == 1 ? parts[index] : ir_constant_member(folder, parts[index], lane);
    }
    return make_composite(folder, type, lanes, filled);
}

static ir_id shuffle(ir_folder *folder, ir_id type, const uint32_t *operands, uint32_t count)
{
    ir_module *module = folder->module;
    ir_id lanes[IR_MAX_LANES];
    if (count < 2 || count - 2 > IR_MAX_LANES || !is_known(module, operands[0]) ||
        !is_known(module, operands[1]))
        return 0;
    uint32_t first_length = ir_member_count(module, ir_type_of(module, operands[0]));
    for (uint32_t lane = 0; lane < count - 2; lane++) {
        uint32_t index = operands[2 + lane];
        if (index == IR_UNDEFINED_LANE)
            lanes[lane] = make_zero(folder, ir_scalar_type(module, type));
        else if (index < first_length)
            lanes[lane] = ir_constant_member(folder, operands[0], index);
        else
            lanes[lane] = ir_constant_member(folder, operands[1], index - first_length);
    }
    return make_composite(folder, type, lanes, count - 2);
}

static ir_id fold_dynamic(ir_folder *folder, SpvOp op, const uint32_t *operands, uint32_t count)
{
    bool inserts = op == SpvOpVectorInsertDynamic;
    uint64_t bits = 0;
    if (count != 2U + inserts || !ir_scalar_bits(folder->module, operands[count - 1], &bits) ||
        bits > UINT32_MAX)
        return 0;
    uint32_t index = (uint32_t)bits;
    return inserts ? insert(folder, operands[1], operands[0], &index, 1)
                   : extract(folder, operands[0], &index, 1);
}

static ir_id fold_unchecked(ir_folder *folder, SpvOp op, ir_id type, const uint32_t *operands,
                            uint32_t count)
{
    switch (op) {
    case SpvOpCopyObject:
        return operands[0];
    case SpvOpCompositeExtract:
        return extract(folder, operands[0], operands + 1, count - 1);
    case SpvOpCompositeInsert:
        return count > 2 ? insert(folder, operands[0], operands[1], operands + 2, count - 2) : 0;
    case SpvOpCompositeConstruct:
        return construct(folder, type, operands, count);
    case SpvOpVectorShuffle:
        return shuffle(folder, type, operands, count);
    case SpvOpVectorExtractDynamic:
    case SpvOpVectorInsertDynamic:
        return fold_dynamic(folder, op, operands, count);
    case SpvOpTranspose:
        return ir_fold_product(folder, op, type, operands);
    default:
        return 0;
    }
}

ir_id ir_fold_composite(ir_folder *folder, SpvOp op, ir_id type, const uint32_t *operands,
                        uint32_t count)
{
    ir_id folded = count ? fold_unchecked(folder, op, type, operands, count) : 0;
    if (!folded)
        return 0;
    const ir_inst *def = ir_def(folder->module, folded);
    return ir_is_fixed_constant(def) && def->type == type ? folded : 0;
}
