/* Replaces a constant boolean or integer with an equal value that a driver cannot fold away.
 *
 * For any y, y^2 - y is a multiple of 2, y^3 - y of 6, and y^5 - y of 30. With y cut from a value
 * that the shader loads at run time, the remainder is a zero that no compiler sees through:
 *
 *     true    ->    (y * y * y - y) % 6 == 0,    y = source & 1023
 *
 * The mask keeps the power from wrapping. It also reads the source only once, so the result is the
 * same in all invocations whatever they load. The source is a load that the entry point has
 * already, so no binding or input is used anew.
 */
#include "ir/types.h"
#include "passes/fuzz/transformation.h"

enum {
    AT,
    OPERAND,
    SOURCE,
    POWER
};

typedef struct theorem {
    uint32_t exponent, modulus, mask;
} theorem;

static const char *const powers[] = {"square", "cube", "fifth", NULL};
static const theorem theorems[] = {{2, 2, 65535}, {3, 6, 1023}, {5, 30, 63}};

static bool can_draw_on(fuzzer *fuzz, ir_id source, const ir_inst *point)
{
    const ir_inst *load = fuzz_find_inst(fuzz, (fuzz_field){source, 0});
    if (!load || !fuzz_is_source(fuzz, load))
        return false;
    bool is_used_here =
        fuzz->has_one_entry_point || load->block->function == point->block->function;
    return (is_used_here && fuzz_can_load_again(fuzz, load)) ||
           fuzz_is_available(fuzz, source, point);
}

static ir_id pick_source(fuzzer *fuzz, const fuzz_sources *sources, const ir_inst *point)
{
    uint32_t first = fuzz_random(fuzz, sources->count);
    for (uint32_t tries = 0; tries < sources->count; tries++) {
        ir_id source = sources->ids[(first + tries) % sources->count];
        if (can_draw_on(fuzz, source, point))
            return source;
    }
    return 0;
}

/* A constant that goes into a float stays, or the driver would round differently. */
static bool can_obscure(fuzzer *fuzz, const ir_inst *user, uint32_t index)
{
    ir_id value = ir_arg(fuzz->module, user, index);
    uint32_t width = ir_scalar_width(fuzz->module, ir_type_of(fuzz->module, value));
    return ir_scalar_bits(fuzz->module, value, &(uint64_t){0}) && (width == 1 || width == 32) &&
           !fuzz_is_float_type(fuzz, ir_type_of(fuzz->module, value)) &&
           !fuzz_is_float_type(fuzz, user->type);
}

static void propose(fuzzer *fuzz, ir_inst *at, fuzz_field *fields)
{
    uint32_t index = fuzz_pick_operand(fuzz, at);
    if (!fuzz_is_free_operand(fuzz, at, index) || !can_obscure(fuzz, at, index))
        return;
    const ir_inst *point = fuzz_point_of_use(fuzz, at, index);
    if (!point)
        return;
    ir_id source = pick_source(fuzz, &fuzz_function_of(fuzz, at->block->function)->sources, point);
    fields[AT] = fuzz_position_of(fuzz, at);
    fields[OPERAND].value = index;
    fields[SOURCE].value = source ? source : pick_source(fuzz, &fuzz->repeatable_sources, point);
}

static bool applicable(fuzzer *fuzz, const fuzz_field *fields)
{
    uint32_t index = fields[OPERAND].value;
    ir_inst *user = fuzz_find_user(fuzz, fields[AT], index);
    return user && can_obscure(fuzz, user, index) &&
           can_draw_on(fuzz, fields[SOURCE].value, fuzz_point_of_use(fuzz, user, index));
}

static ir_id read_source(fuzzer *fuzz, const ir_inst *load, ir_inst *point)
{
    ir_module *module = fuzz->module;
    ir_id value = load->result;
    if (!fuzz_is_available(fuzz, value, point)) {
        const ir_inst *pointer = ir_arg_def(module, load, 0);
        if (pointer->block)
            pointer = ir_insert_clone(module, point, pointer, fuzz_fresh(fuzz), NULL);
        value = fuzz_build(fuzz, point, SpvOpLoad, load->type, pointer->result);
    }
    ir_id scalar = ir_scalar_type(module, load->type);
    if (scalar != load->type)
        value = fuzz_build(fuzz, point, SpvOpCompositeExtract, scalar, value, 0);
    ir_id word = ir_uint_type(module);
    return scalar == word ? value : fuzz_build(fuzz, point, SpvOpBitcast, word, value);
}

static ir_id make_zero(fuzzer *fuzz, const theorem *rule, ir_id unknown, ir_inst *point)
{
    ir_module *module = fuzz->module;
    ir_id word = ir_uint_type(module);
    ir_id mask = ir_uint(module, rule->mask);
    ir_id modulus = ir_uint(module, rule->modulus);
    ir_id base = fuzz_build(fuzz, point, SpvOpBitwiseAnd, word, unknown, mask);
    ir_id power = base;
    for (uint32_t exponent = 1; exponent < rule->exponent; exponent++)
        power = fuzz_build(fuzz, point, SpvOpIMul, word, power, base);
    ir_id multiple = fuzz_build(fuzz, point, SpvOpISub, word, power, base);
    return fuzz_build(fuzz, point, SpvOpUMod, word, multiple, modulus);
}

static void apply(fuzzer *fuzz, const fuzz_field *fields)
{
    ir_module *module = fuzz->module;
    uint32_t index = fields[OPERAND].value;
    ir_inst *user = fuzz_find_inst(fuzz, fields[AT]);
    ir_inst *point = fuzz_point_of_use(fuzz, user, index);
    const ir_inst *constant = ir_arg_def(module, user, index);
    ir_id unknown = read_source(fuzz, ir_def(module, fields[SOURCE].value), point);
    ir_id zero = make_zero(fuzz, &theorems[fields[POWER].value], unknown, point);

    SpvOp op = SpvOpIAdd;
    ir_id operand = constant->result;
    if (ir_op_of(module, constant->type) == SpvOpTypeBool) {
        op = constant->op == SpvOpConstantTrue ? SpvOpIEqual : SpvOpINotEqual;
        operand = ir_uint(module, 0);
    }
    ir_id obscured = fuzz_build(fuzz, point, op, constant->type, zero, operand);
    fuzz_add_synonym(fuzz, obscured, constant->result);
    ir_set_arg(module, user, index, obscured);
}

const fuzz_kind fuzz_obscure_constant = {
    .description = {"obscure-constant",
                    "Compute a constant from a value that is loaded at run time", NULL},
    .fields = {{"at", FUZZ_POSITION, NULL},
               {"operand", FUZZ_NUMBER, NULL},
               {"source", FUZZ_ID, NULL},
               {"power", FUZZ_CHOICE, powers}},
    .fresh_count = 12,
    .weight = 3,
    .propose = propose,
    .applicable = applicable,
    .apply = apply,
};
