/* Makes a synonym of an integer or a boolean by an identity, such as (x + k) - k.
 *
 * Integers wrap, so each is exact. Each reads the value once, so it also holds for one that is
 * undefined. Floats have none: even x * 1.0 may flush a denormal or change a NaN.
 */
#include "passes/fuzz/synonym.h"

#include "ir/types.h"

enum {
    IDENTITY = FUZZ_SYNONYM_FIELDS,
    CONSTANT
};

typedef enum operand_kind {
    NO_OPERAND,
    ZERO,
    ONE,
    ALL_ONES,
    GIVEN /* the record's constant */
} operand_kind;

/* Both steps take the same second operand. The second may be OpNop. */
typedef struct identity {
    SpvOp first, second;
    operand_kind operand;
    bool is_logical;
} identity;

static const char *const names[] = {
    "add-zero",  "multiply-one", "divide-one",   "shift-zero", "and-ones", "add-subtract",
    "xor-twice", "negate-twice", "invert-twice", "and-true",   "or-false", "not-twice",
    NULL};

static const identity identities[] = {
    {SpvOpIAdd, SpvOpNop, ZERO, false},
    {SpvOpIMul, SpvOpNop, ONE, false},
    {SpvOpSDiv, SpvOpNop, ONE, false},
    {SpvOpShiftLeftLogical, SpvOpShiftRightArithmetic, ZERO, false},
    {SpvOpBitwiseAnd, SpvOpNop, ALL_ONES, false},
    {SpvOpIAdd, SpvOpISub, GIVEN, false},
    {SpvOpBitwiseXor, SpvOpBitwiseXor, GIVEN, false},
    {SpvOpSNegate, SpvOpSNegate, NO_OPERAND, false},
    {SpvOpNot, SpvOpNot, NO_OPERAND, false},
    {SpvOpLogicalAnd, SpvOpNop, ONE, true},
    {SpvOpLogicalOr, SpvOpNop, ZERO, true},
    {SpvOpLogicalNot, SpvOpLogicalNot, NO_OPERAND, true},
};

static void propose(fuzzer *fuzz, ir_inst *at, fuzz_field *fields)
{
    fuzz_propose_synonym(fuzz, at, fields);
    if (identities[fields[IDENTITY].value].operand == GIVEN) {
        uint32_t shift = fuzz_random(fuzz, 32);
        fields[CONSTANT].value = fuzz_random(fuzz, UINT32_MAX) >> shift;
    }
}

static bool applicable(fuzzer *fuzz, const fuzz_field *fields)
{
    if (!fuzz_can_make_synonym(fuzz, fields))
        return false;
    ir_module *module = fuzz->module;
    ir_id scalar = ir_scalar_type(module, ir_type_of(module, fields[FUZZ_VALUE].value));
    bool is_logical = identities[fields[IDENTITY].value].is_logical;
    return ir_op_of(module, scalar) == (is_logical ? SpvOpTypeBool : SpvOpTypeInt);
}

static ir_id splat(ir_module *module, ir_id type, uint64_t bits)
{
    ir_id scalar = ir_scalar(module, ir_scalar_type(module, type), bits);
    uint32_t count = ir_member_count(module, type);
    if (!count)
        return scalar;
    uint32_t *components = ir_scratch(module, uint32_t, count);
    for (uint32_t index = 0; index < count; index++)
        components[index] = scalar;
    return ir_global(module, SpvOpConstantComposite, type, components, count);
}

static void apply(fuzzer *fuzz, const fuzz_field *fields)
{
    ir_module *module = fuzz->module;
    ir_inst *point = fuzz_find_point(fuzz, fields[FUZZ_AT]);
    const identity *rule = &identities[fields[IDENTITY].value];
    const uint64_t bits[] = {
        [ZERO] = 0, [ONE] = 1, [ALL_ONES] = UINT64_MAX, [GIVEN] = fields[CONSTANT].value};
    ir_id type = ir_type_of(module, fields[FUZZ_VALUE].value);
    uint32_t operands[] = {fields[FUZZ_VALUE].value,
                           rule->operand ? splat(module, type, bits[rule->operand]) : 0};
    uint32_t count = rule->operand ? 2 : 1;
    operands[0] =
        ir_insert(module, point, rule->first, type, fuzz_fresh(fuzz), operands, count)->result;
    if (rule->second != SpvOpNop)
        operands[0] =
            ir_insert(module, point, rule->second, type, fuzz_fresh(fuzz), operands, count)->result;
    fuzz_finish_synonym(fuzz, fields, operands[0], point);
}

const fuzz_kind fuzz_add_identity_synonym = {
    .description = {"add-identity-synonym", "Pass an integer or boolean through an exact identity",
                    NULL},
    .fields = {{"at", FUZZ_POSITION, NULL},
               {"value", FUZZ_ID, NULL},
               {"identity", FUZZ_CHOICE, names},
               {"constant", FUZZ_NUMBER, NULL}},
    .fresh_count = 2,
    .weight = 5,
    .follow_up = &fuzz_replace_with_synonym,
    .propose = propose,
    .applicable = applicable,
    .apply = apply,
};
