/* Reads constants into lanes of bits, and makes constants from them. */
#include "ir/fold_lanes.h"

#include "ir/build.h"

ir_shape ir_shape_of(ir_module *module, ir_id type)
{
    const ir_inst *def = ir_find_def(module, type);
    uint32_t count = 1;
    if (def && def->op == SpvOpTypeVector) {
        count = def->operands[1];
        def = count >= 2 && count <= IR_MAX_LANES ? ir_def(module, def->operands[0]) : NULL;
    }
    if (!def)
        return (ir_shape){0};
    if (def->op == SpvOpTypeBool)
        return (ir_shape){def->result, IR_LANE_BOOL, 1, (uint8_t)count};
    if (def->op != SpvOpTypeInt && (def->op != SpvOpTypeFloat || def->count != 1))
        return (ir_shape){0};
    uint32_t width = def->operands[0];
    uint8_t kind = def->op == SpvOpTypeInt ? IR_LANE_INT : IR_LANE_FLOAT;
    if (width != 16 && width != 32 && width != 64 && (width != 8 || kind != IR_LANE_INT))
        return (ir_shape){0};
    return (ir_shape){def->result, kind, (uint8_t)width, (uint8_t)count};
}

bool ir_read_lanes(ir_module *module, ir_id id, ir_lanes *lanes)
{
    const ir_inst *def = ir_def(module, id);
    if (!ir_is_fixed_constant(def))
        return false;
    *lanes = (ir_lanes){.shape = ir_shape_of(module, def->type)};
    if (!lanes->shape.kind || def->op == SpvOpConstantNull)
        return lanes->shape.kind;
    if (lanes->shape.count == 1) {
        bool known = ir_scalar_bits(module, id, &lanes->bits[0]);
        for (uint32_t lane = 1; lane < IR_MAX_LANES; lane++)
            lanes->bits[lane] = lanes->bits[0];
        return known;
    }
    bool is_replicated = def->op != SpvOpConstantComposite;
    for (uint32_t lane = 0; lane < lanes->shape.count; lane++) {
        ir_id part = ir_arg(module, def, is_replicated ? 0 : lane);
        if (ir_type_of(module, part) != lanes->shape.scalar ||
            !ir_scalar_bits(module, part, &lanes->bits[lane]))
            return false;
    }
    return true;
}

/* Aggregates are made only of constants that exist, or for a type that had one. */
ir_id ir_make_constant(ir_folder *folder, SpvOp op, ir_id type, const uint32_t *operands,
                       uint32_t count)
{
    ir_module *module = folder->module;
    ir_id scalar = ir_scalar_type(module, type);
    uint32_t width = ir_scalar_width(module, scalar);
    if (width > 1 && width < 32 && ir_value_kind_of(module, scalar) != IR_VALUE_PLAIN)
        return 0;
    if (folder->specializing)
        return ir_insert(module, folder->specializing, op, type, 0, operands, count)->result;
    return ir_global(module, op, type, operands, count);
}

static ir_id make_scalar(ir_folder *folder, ir_shape shape, uint64_t bits)
{
    if (shape.kind == IR_LANE_BOOL) {
        SpvOp op = bits & 1 ? SpvOpConstantTrue : SpvOpConstantFalse;
        return ir_make_constant(folder, op, shape.scalar, NULL, 0);
    }
    uint32_t words[2];
    uint32_t count = ir_scalar_words(folder->module, shape.scalar, bits, words);
    return ir_make_constant(folder, SpvOpConstant, shape.scalar, words, count);
}

ir_id ir_make_lanes(ir_folder *folder, ir_id type, const uint64_t *bits)
{
    ir_shape shape = ir_shape_of(folder->module, type);
    ir_id parts[IR_MAX_LANES] = {0};
    for (uint32_t lane = 0; lane < shape.count; lane++) {
        bool repeats = lane && bits[lane] == bits[lane - 1];
        parts[lane] = repeats ? parts[lane - 1] : make_scalar(folder, shape, bits[lane]);
    }
    if (shape.count == 1 || !parts[0])
        return parts[0];
    return ir_make_constant(folder, SpvOpConstantComposite, type, parts, shape.count);
}

ir_id ir_make_splat(ir_folder *folder, ir_id type, uint64_t bits)
{
    return ir_make_lanes(folder, type, (uint64_t[IR_MAX_LANES]){bits, bits, bits, bits});
}
