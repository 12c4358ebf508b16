/* Replaces an operand that no result depends on with any value of its type: an irrelevant value,
 * one that is stored to an irrelevant variable, or any in a dead block or on an edge from one. */
#include "passes/fuzz/transformation.h"

enum {
    AT,
    OPERAND,
    WITH
};

static void propose(fuzzer *fuzz, ir_inst *at, fuzz_field *fields)
{
    const ir_inst *point = fuzz_propose_use(fuzz, at, fields);
    if (!point)
        return;
    uint32_t index = fields[OPERAND].value;
    fields[WITH].value = fuzz_pick_value(fuzz, ir_arg_def(fuzz->module, at, index)->type, point);
}

static bool applicable(fuzzer *fuzz, const fuzz_field *fields)
{
    ir_module *module = fuzz->module;
    uint32_t index = fields[OPERAND].value;
    ir_inst *user = fuzz_find_user(fuzz, fields[AT], index);
    /* An index that is out of bounds can be invalid even where it never runs. */
    if (!user || ir_has_trait(user, IR_CHAIN))
        return false;
    const ir_inst *point = fuzz_point_of_use(fuzz, user, index);
    const ir_inst *old = ir_arg_def(module, user, index);
    bool is_irrelevant =
        fuzz_node_of(fuzz, point->block)->is_dead ||
        fuzz_facts_of(fuzz, old->result)->is_irrelevant ||
        (user->op == SpvOpStore && fuzz_facts_of(fuzz, ir_arg(module, user, 0))->is_irrelevant);
    return is_irrelevant && fields[WITH].value != old->result &&
           fuzz_can_use(fuzz, fields[WITH].value, old->type, point);
}

static void apply(fuzzer *fuzz, const fuzz_field *fields)
{
    ir_set_arg(fuzz->module, fuzz_find_inst(fuzz, fields[AT]), fields[OPERAND].value,
               fields[WITH].value);
}

const fuzz_kind fuzz_replace_irrelevant = {
    .description = {"replace-irrelevant", "Replace an operand that no result depends on", NULL},
    .fields = {{"at", FUZZ_POSITION, NULL},
               {"operand", FUZZ_NUMBER, NULL},
               {"with", FUZZ_ID, NULL}},
    .weight = 6,
    .propose = propose,
    .applicable = applicable,
    .apply = apply,
};
