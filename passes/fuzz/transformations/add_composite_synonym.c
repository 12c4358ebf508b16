/* Makes a synonym by putting a value beside another into a composite, and taking it out again.
 * The other one goes in through a copy, which is irrelevant. */
#include "passes/fuzz/synonym.h"

#include "ir/types.h"

enum {
    OTHER = FUZZ_SYNONYM_FIELDS,
    THROUGH
};

enum {
    VECTOR,
    ARRAY,
    STRUCT
};

static const char *const composites[] = {"vector", "array", "struct", NULL};

static void propose(fuzzer *fuzz, ir_inst *at, fuzz_field *fields)
{
    fuzz_propose_synonym(fuzz, at, fields);
    ir_id value = fields[FUZZ_VALUE].value;
    if (value)
        fields[OTHER].value = fuzz_pick_value(fuzz, ir_type_of(fuzz->module, value), at);
}

static bool applicable(fuzzer *fuzz, const fuzz_field *fields)
{
    if (!fuzz_can_make_synonym(fuzz, fields))
        return false;
    ir_id type = ir_type_of(fuzz->module, fields[FUZZ_VALUE].value);
    return (fields[THROUGH].value != VECTOR || ir_op_of(fuzz->module, type) != SpvOpTypeVector) &&
           fuzz_can_use_or_null(fuzz, fields[OTHER].value, type,
                                fuzz_find_point(fuzz, fields[FUZZ_AT]));
}

static ir_id pair_type(ir_module *module, uint32_t through, ir_id type)
{
    if (through == VECTOR)
        return ir_global(module, SpvOpTypeVector, 0, IR_OPERANDS(type, 2));
    if (through == STRUCT)
        return ir_global(module, SpvOpTypeStruct, 0, IR_OPERANDS(type, type));
    ir_id length = ir_uint(module, 2);
    return ir_global(module, SpvOpTypeArray, 0, IR_OPERANDS(type, length));
}

static void apply(fuzzer *fuzz, const fuzz_field *fields)
{
    ir_module *module = fuzz->module;
    ir_inst *point = fuzz_find_point(fuzz, fields[FUZZ_AT]);
    ir_id value = fields[FUZZ_VALUE].value;
    ir_id type = ir_type_of(module, value);
    ir_id pair = pair_type(module, fields[THROUGH].value, type);
    ir_id other = fuzz_value_or_null(fuzz, fields[OTHER].value, type);
    other = fuzz_build(fuzz, point, SpvOpCopyObject, type, other);
    fuzz_facts_of(fuzz, other)->is_irrelevant = true;
    ir_id filled = fuzz_build(fuzz, point, SpvOpCompositeConstruct, pair, other, other);
    ir_id holder = fuzz_build(fuzz, point, SpvOpCompositeInsert, pair, value, filled, 1);
    ir_id synonym = fuzz_build(fuzz, point, SpvOpCompositeExtract, type, holder, 1);
    fuzz_finish_synonym(fuzz, fields, synonym, point);
}

const fuzz_kind fuzz_add_composite_synonym = {
    .description = {"add-composite-synonym", "Pass a value through a vector, array or struct",
                    NULL},
    .fields = {{"at", FUZZ_POSITION, NULL},
               {"value", FUZZ_ID, NULL},
               {"other", FUZZ_ID, NULL},
               {"through", FUZZ_CHOICE, composites}},
    .fresh_count = 4,
    .weight = 2,
    .follow_up = &fuzz_replace_with_synonym,
    .propose = propose,
    .applicable = applicable,
    .apply = apply,
};
