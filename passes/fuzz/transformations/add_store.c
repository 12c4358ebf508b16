/* Adds a store that cannot matter: in a dead block, or to an irrelevant variable.
 *
 * A driver draws conclusions from the mere presence of a store, about early fragment tests or which
 * outputs are written. So outputs are left alone, and a buffer is stored to only through a pointer
 * that the function stores through already.
 */
#include "ir/annotations.h"
#include "ir/effects.h"
#include "ir/types.h"
#include "passes/fuzz/transformation.h"

enum {
    AT,
    POINTER,
    VALUE
};

enum {
    MAX_POINTER_SEARCH = 96
};

/* The type that the fuzzer may store through a pointer, or 0. */
static ir_id storable_type(fuzzer *fuzz, ir_id id)
{
    ir_module *module = fuzz->module;
    const ir_inst *pointer = ir_find_def(module, id);
    if (!pointer || !pointer->block || !pointer->type)
        return 0;
    ir_id type = ir_pointee(module, pointer->type);
    if (!fuzz_is_simple_type(fuzz, type))
        return 0;
    switch (ir_storage_class(module, pointer->type)) {
    case SpvStorageClassFunction:
        return ir_has_decoration(module, ir_pointer_base(module, id)->result,
                                 SpvDecorationNonWritable)
                   ? 0
                   : type;
    case SpvStorageClassPrivate:
    case SpvStorageClassWorkgroup:
    case SpvStorageClassUniform:
    case SpvStorageClassStorageBuffer:
        return fuzz_facts_of(fuzz, id)->is_written ? type : 0;
    default:
        return 0;
    }
}

static void propose(fuzzer *fuzz, ir_inst *at, fuzz_field *fields)
{
    fields[AT] = fuzz_position_of(fuzz, at);
    uint32_t seen = 0;
    const ir_inst *inst = fuzz_step_back(fuzz, at);
    for (uint32_t steps = 0; inst && steps < MAX_POINTER_SEARCH; steps++) {
        bool accesses = inst->op == SpvOpLoad || inst->op == SpvOpStore;
        ir_id pointer = accesses ? ir_arg(fuzz->module, inst, 0) : 0;
        if (storable_type(fuzz, pointer) && fuzz_random(fuzz, ++seen) == 0)
            fields[POINTER].value = pointer;
        inst = fuzz_step_back(fuzz, inst);
    }
    if (seen)
        fields[VALUE].value = fuzz_pick_value(fuzz, storable_type(fuzz, fields[POINTER].value), at);
}

static bool applicable(fuzzer *fuzz, const fuzz_field *fields)
{
    const ir_inst *point = fuzz_find_point(fuzz, fields[AT]);
    ir_id pointer = fields[POINTER].value;
    ir_id type = storable_type(fuzz, pointer);
    return point && type &&
           (fuzz_node_of(fuzz, point->block)->is_dead ||
            fuzz_facts_of(fuzz, pointer)->is_irrelevant) &&
           fuzz_is_available(fuzz, pointer, point) &&
           fuzz_can_use_or_null(fuzz, fields[VALUE].value, type, point);
}

static void apply(fuzzer *fuzz, const fuzz_field *fields)
{
    ir_id pointer = fields[POINTER].value;
    ir_id value = fuzz_value_or_null(fuzz, fields[VALUE].value, storable_type(fuzz, pointer));
    ir_build(ir_before(fuzz_find_point(fuzz, fields[AT])), SpvOpStore, 0, pointer, value);
}

const fuzz_kind fuzz_add_store = {
    .description = {"add-store", "Store in a dead block, or to an irrelevant variable", NULL},
    .fields = {{"at", FUZZ_POSITION, NULL}, {"pointer", FUZZ_ID, NULL}, {"value", FUZZ_ID, NULL}},
    .fresh_count = 1,
    .site = FUZZ_IN_DEAD_BLOCK,
    .weight = 10,
    .propose = propose,
    .applicable = applicable,
    .apply = apply,
};
