/* Replaces an operand with a value that is known to be equal. */
#include "passes/fuzz/transformation.h"

enum {
    AT,
    OPERAND,
    WITH
};

enum {
    MAX_CANDIDATES = 4
};

static void propose(fuzzer *fuzz, ir_inst *at, fuzz_field *fields)
{
    const ir_inst *point = fuzz_propose_use(fuzz, at, fields);
    if (!point)
        return;
    uint32_t index = fields[OPERAND].value;
    ir_id synonym = fuzz_original(fuzz, ir_arg(fuzz->module, at, index));
    for (uint32_t tries = 0; synonym && tries < MAX_CANDIDATES; tries++) {
        synonym = fields[WITH].value = fuzz_facts_of(fuzz, synonym)->next_synonym;
        if (fuzz_is_available(fuzz, synonym, point))
            break;
    }
}

static bool applicable(fuzzer *fuzz, const fuzz_field *fields)
{
    uint32_t index = fields[OPERAND].value;
    ir_inst *user = fuzz_find_user(fuzz, fields[AT], index);
    if (!user)
        return false;
    const ir_inst *old = ir_arg_def(fuzz->module, user, index);
    ir_id synonym = fields[WITH].value;
    /* A constant that goes into a float stays, or the driver would round differently. */
    if (!old->block && fuzz_is_float_type(fuzz, user->type))
        return false;
    return synonym != old->result &&
           fuzz_can_use(fuzz, synonym, old->type, fuzz_point_of_use(fuzz, user, index)) &&
           fuzz_original(fuzz, synonym) == fuzz_original(fuzz, old->result);
}

static void apply(fuzzer *fuzz, const fuzz_field *fields)
{
    ir_set_arg(fuzz->module, fuzz_find_inst(fuzz, fields[AT]), fields[OPERAND].value,
               fields[WITH].value);
}

const fuzz_kind fuzz_replace_with_synonym = {
    .description = {"replace-with-synonym", "Replace an operand with a value known to be equal",
                    NULL},
    .fields = {{"at", FUZZ_POSITION, NULL},
               {"operand", FUZZ_NUMBER, NULL},
               {"with", FUZZ_ID, NULL}},
    .weight = 4,
    .propose = propose,
    .applicable = applicable,
    .apply = apply,
};
