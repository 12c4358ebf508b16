/* Makes a synonym by storing a value in a new variable and loading it again. */
#include "passes/fuzz/synonym.h"

static void apply(fuzzer *fuzz, const fuzz_field *fields)
{
    ir_inst *point = fuzz_find_point(fuzz, fields[FUZZ_AT]);
    ir_id value = fields[FUZZ_VALUE].value;
    ir_id type = ir_type_of(fuzz->module, value);
    ir_id variable = fuzz_add_variable(fuzz, point->block->function, type, 0);
    ir_build(ir_before(point), SpvOpStore, 0, variable, value);
    fuzz_finish_synonym(fuzz, fields, fuzz_build(fuzz, point, SpvOpLoad, type, variable), point);
}

const fuzz_kind fuzz_add_variable_synonym = {
    .description = {"add-variable-synonym", "Pass a value through a new variable", NULL},
    .fields = {{"at", FUZZ_POSITION, NULL}, {"value", FUZZ_ID, NULL}},
    .fresh_count = 2,
    .weight = 2,
    .follow_up = &fuzz_replace_with_synonym,
    .propose = fuzz_propose_synonym,
    .applicable = fuzz_can_make_synonym,
    .apply = apply,
};
