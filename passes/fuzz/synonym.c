/* The common part of making a synonym. */
#include "passes/fuzz/synonym.h"

void fuzz_propose_synonym(fuzzer *fuzz, ir_inst *at, fuzz_field *fields)
{
    uint32_t index = fuzz_pick_operand(fuzz, at);
    fields[FUZZ_AT] = fuzz_position_of(fuzz, at);
    if (fuzz_is_free_operand(fuzz, at, index))
        fields[FUZZ_VALUE].value = ir_arg(fuzz->module, at, index);
}

bool fuzz_can_make_synonym(fuzzer *fuzz, const fuzz_field *fields)
{
    const ir_inst *point = fuzz_find_point(fuzz, fields[FUZZ_AT]);
    ir_id value = fields[FUZZ_VALUE].value;
    if (!point || !fuzz_is_portable(fuzz, value) || fuzz_facts_of(fuzz, value)->is_irrelevant)
        return false;
    /* Drivers compute x / 3.0 or pow(x, 2.0) in another way once they cannot see the constant. */
    const ir_inst *def = ir_def(fuzz->module, value);
    return fuzz_is_simple_type(fuzz, def->type) &&
           (def->block || !fuzz_is_float_type(fuzz, def->type)) &&
           fuzz_is_available(fuzz, value, point);
}

void fuzz_finish_synonym(fuzzer *fuzz, const fuzz_field *fields, ir_id synonym, ir_inst *point)
{
    fuzz_add_synonym(fuzz, synonym, fields[FUZZ_VALUE].value);
    fuzz->focus = ir_has_trait(point, IR_MERGE) ? point->next : point;
}
