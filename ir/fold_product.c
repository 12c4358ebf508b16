/* Products of constant vectors and matrices.
 *
 * A driver may fuse the terms of a sum and add them in any order, so a sum is folded only if no
 * step of it rounds.
 */
#include "ir/fold_lanes.h"

/* A vector is one column, and a scalar one cell. */
typedef struct matrix {
    uint32_t width, rows, columns;
    uint64_t cells[IR_MAX_LANES][IR_MAX_LANES]; /* by column, then row */
} matrix;

static bool is_matrix(ir_module *module, ir_id type)
{
    return ir_op_of(module, type) == SpvOpTypeMatrix;
}

static bool measure(ir_module *module, ir_id type, matrix *value)
{
    bool has_columns = is_matrix(module, type);
    ir_shape shape = ir_shape_of(module, has_columns ? ir_member_type(module, type, 0) : type);
    *value = (matrix){
        .width = shape.width,
        .rows = shape.count,
        .columns = has_columns ? ir_member_count(module, type) : 1,
    };
    return shape.kind == IR_LANE_FLOAT && value->columns - 1 < IR_MAX_LANES;
}

static bool read_matrix(ir_folder *folder, ir_id id, matrix *value)
{
    ir_module *module = folder->module;
    const ir_inst *def = ir_def(module, id);
    if (!ir_is_fixed_constant(def) || !measure(module, def->type, value))
        return false;
    for (uint32_t column = 0; column < value->columns; column++) {
        ir_id part = is_matrix(module, def->type) ? ir_constant_member(folder, id, column) : id;
        ir_lanes lanes;
        if (!part || !ir_read_lanes(module, part, &lanes))
            return false;
        for (uint32_t row = 0; row < value->rows; row++)
            value->cells[column][row] = lanes.bits[row];
    }
    return true;
}

static ir_id make_matrix(ir_folder *folder, ir_id type, const matrix *value)
{
    ir_module *module = folder->module;
    matrix wanted;
    if (!measure(module, type, &wanted) || wanted.width != value->width ||
        wanted.rows != value->rows || wanted.columns != value->columns)
        return 0;
    if (!is_matrix(module, type))
        return ir_make_lanes(folder, type, value->cells[0]);
    ir_id columns[IR_MAX_LANES];
    for (uint32_t column = 0; column < value->columns; column++) {
        columns[column] =
            ir_make_lanes(folder, ir_member_type(module, type, 0), value->cells[column]);
        if (!columns[column])
            return 0;
    }
    return ir_make_constant(folder, SpvOpConstantComposite, type, columns, value->columns);
}

static matrix transposed(const matrix *value)
{
    matrix result = {.width = value->width, .rows = value->columns, .columns = value->rows};
    for (uint32_t column = 0; column < value->columns; column++) {
        for (uint32_t row = 0; row < value->rows; row++)
            result.cells[row][column] = value->cells[column][row];
    }
    return result;
}

static bool apply(ir_lane_call call, SpvOp op, uint64_t left, uint64_t right, uint64_t *result)
{
    call.op = op;
    call.args[0] = left;
    call.args[1] = right;
    return ir_fold_float_lane(&call, result);
}

static bool scale(ir_lane_call call, matrix *value, uint64_t factor)
{
    for (uint32_t cell = 0; cell < value->columns * value->rows; cell++) {
        uint64_t *bits = &value->cells[cell / value->rows][cell % value->rows];
        if (!apply(call, SpvOpFMul, *bits, factor, bits))
            return false;
    }
    return true;
}

static bool multiply(ir_lane_call call, const matrix *left, const matrix *right, matrix *product)
{
    *product = (matrix){.width = left->width, .rows = left->rows, .columns = right->columns};
    if (left->columns > 1)
        call.rounding = IR_ROUND_NEVER;
    for (uint32_t cell = 0; cell < product->columns * product->rows; cell++) {
        uint32_t column = cell / product->rows;
        uint32_t row = cell % product->rows;
        uint64_t *sum = &product->cells[column][row];
        *sum = ir_sign_bit(call.width); /* adding -0 changes nothing */
        for (uint32_t step = 0; step < left->columns; step++) {
            uint64_t term = 0;
            if (!apply(call, SpvOpFMul, left->cells[step][row], right->cells[column][step],
                       &term) ||
                !apply(call, SpvOpFAdd, *sum, term, sum))
                return false;
        }
    }
    return left->columns == right->rows;
}

ir_id ir_fold_product(ir_folder *folder, SpvOp op, ir_id type, const uint32_t *operands)
{
    matrix left;
    matrix right;
    if (!read_matrix(folder, operands[0], &left))
        return 0;
    if (op == SpvOpTranspose) {
        left = transposed(&left);
        return make_matrix(folder, type, &left);
    }
    if (!read_matrix(folder, operands[1], &right) || left.width != right.width)
        return 0;
    ir_lane_call call = {
        .folder = folder,
        .width = left.width,
        .rounding = ir_controls(folder, left.width)->format.rounding,
    };
    if (op == SpvOpMatrixTimesScalar)
        return scale(call, &left, right.cells[0][0]) ? make_matrix(folder, type, &left) : 0;
    if (op == SpvOpVectorTimesMatrix || op == SpvOpDot)
        left = transposed(&left);
    if (op == SpvOpOuterProduct)
        right = transposed(&right);
    matrix product;
    if (!multiply(call, &left, &right, &product))
        return 0;
    if (op == SpvOpVectorTimesMatrix)
        product = transposed(&product);
    return make_matrix(folder, type, &product);
}
