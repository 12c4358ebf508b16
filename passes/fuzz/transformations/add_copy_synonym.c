/* Makes a synonym with OpCopyObject. */
#include "passes/fuzz/synonym.h"

static void apply(fuzzer *fuzz, const fuzz_field *fields)
{
    ir_inst *point = fuzz_find_point(fuzz, fields[FUZZ_AT]);
    ir_id value = fields[FUZZ_VALUE].value;
    ir_id copy = fuzz_build(fuzz, point, SpvOpCopyObject, ir_type_of(fuzz->module, value), value);
    fuzz_finish_synonym(fuzz, fields, copy, point);
}

const fuzz_kind fuzz_add_copy_synonym = {
    .description = {"add-copy-synonym", "Copy a value", NULL},
    .fields = {{"at", FUZZ_POSITION, NULL}, {"value", FUZZ_ID, NULL}},
    .fresh_count = 1,
    .weight = 1,
    .follow_up = &fuzz_replace_with_synonym,
    .propose = fuzz_propose_synonym,
    .applicable = fuzz_can_make_synonym,
    .apply = apply,
};
