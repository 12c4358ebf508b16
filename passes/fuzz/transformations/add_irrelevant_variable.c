/* Adds a variable whose contents matter to nothing, and at AT loads it and stores a value to it.
 * What is loaded is irrelevant too. In a loop, this carries a value from one trip to the next. */
#include "passes/fuzz/synonym.h"

static void apply(fuzzer *fuzz, const fuzz_field *fields)
{
    ir_inst *point = fuzz_find_point(fuzz, fields[FUZZ_AT]);
    ir_id value = fields[FUZZ_VALUE].value;
    ir_id type = ir_type_of(fuzz->module, value);
    ir_id variable =
        fuzz_add_variable(fuzz, point->block->function, type, ir_null(fuzz->module, type));
    ir_id loaded = fuzz_build(fuzz, point, SpvOpLoad, type, variable);
    ir_build(ir_before(point), SpvOpStore, 0, variable, value);
    fuzz_facts_of(fuzz, variable)->is_irrelevant = true;
    fuzz_facts_of(fuzz, loaded)->is_irrelevant = true;
}

const fuzz_kind fuzz_add_irrelevant_variable = {
    .description = {"add-irrelevant-variable",
                    "Load and store a new variable that no result depends on", NULL},
    .fields = {{"at", FUZZ_POSITION, NULL}, {"value", FUZZ_ID, NULL}},
    .fresh_count = 2,
    .weight = 2,
    .propose = fuzz_propose_synonym,
    .applicable = fuzz_can_make_synonym,
    .apply = apply,
};
