/* Types and constants, shared through a hash index that is built on first request.
 *
 * The key is the instruction's words, so floats are compared by their bits. The input's own
 * duplicates are never merged: two arrays or pointers that look alike are different types.
 */
#include "ir/build.h"

#include "ir/annotations.h"
#include "ir/types.h"

#include <string.h>

typedef struct ir_intern_table {
    uint32_t count, mask;
    ir_inst *slots[];
} ir_intern_table;

static uint32_t hash_of(uint32_t op, ir_id type, const uint32_t *operands, uint32_t count)
{
    uint64_t hash = ir_hash_step(op, type);
    for (uint32_t index = 0; index < count; index++)
        hash = ir_hash_step(hash, operands[index]);
    return (uint32_t)(hash >> 32);
}

static bool can_be_shared(const ir_inst *inst)
{
    if (ir_has_trait(inst, IR_TYPE))
        return inst->result && inst->op != SpvOpTypeStruct;
    return inst->op == SpvOpUndef ||
           (ir_is_fixed_constant(inst) && !ir_has_trait(inst->next, IR_CONTINUATION));
}

static ir_intern_table *new_table(ir_module *module, uint32_t size)
{
    size_t bytes = sizeof(ir_intern_table) + size * sizeof(ir_inst *);
    ir_intern_table *table = memset(ir_new(module, char, bytes), 0, bytes);
    table->mask = size - 1;
    return table;
}

/* Scalar and vector types may be declared only once, so they are shared even if decorated. */
static bool is_distinct(ir_module *module, const ir_inst *inst)
{
    bool may_repeat = !ir_has_trait(inst, IR_TYPE) || inst->op == SpvOpTypeArray ||
                      inst->op == SpvOpTypeRuntimeArray || inst->op == SpvOpTypePointer;
    return may_repeat && ir_is_decorated(module, inst->result);
}

/* The slot of that declaration, else an empty one. */
static ir_inst **slot_for(ir_module *module, SpvOp op, ir_id type, const uint32_t *operands,
                          uint32_t count)
{
    ir_intern_table *table = module->interned;
    for (uint32_t slot = hash_of(op, type, operands, count);; slot++) {
        const ir_inst *inst = table->slots[slot & table->mask];
        ir_spend(module, 1);
        if (!inst || (inst->op == op && inst->type == type && inst->count == count &&
                      (!count || memcmp(inst->operands, operands, count * sizeof *operands) == 0)))
            return &table->slots[slot & table->mask];
    }
}

static bool is_usable(ir_module *module, const ir_inst *inst)
{
    return inst && !(inst->flags & IR_INST_REMOVED) && !is_distinct(module, inst);
}

/* Of equal declarations only the first that is usable has a slot, so that they form no long run. */
static void put(ir_module *module, ir_inst *inst)
{
    ir_inst **slot = slot_for(module, (SpvOp)inst->op, inst->type, inst->operands, inst->count);
    module->interned->count += !*slot;
    if (!is_usable(module, *slot))
        *slot = inst;
}

static void rebuild_table(ir_module *module)
{
    uint32_t size = 64;
    uint32_t count = 0;
    ir_for_each_global(inst, module)
        count++;
    while (size < count * 3)
        size *= 2;
    module->interned = new_table(module, size);
    ir_for_each_global(inst, module) {
        if (can_be_shared(inst))
            put(module, inst);
    }
}

ir_id ir_find_global(ir_module *module, SpvOp op, ir_id type, const uint32_t *operands,
                     uint32_t count)
{
    if (!module->interned)
        rebuild_table(module);
    const ir_inst *inst = *slot_for(module, op, type, operands, count);
    return is_usable(module, inst) ? inst->result : 0;
}

ir_id ir_global(ir_module *module, SpvOp op, ir_id type, const uint32_t *operands, uint32_t count)
{
    ir_id found = ir_find_global(module, op, type, operands, count);
    if (found)
        return found;
    ir_inst *inst =
        ir_insert(module, ir_section_list(module, IR_GLOBALS), op, type, 0, operands, count);
    if (module->interned->count * 2 > module->interned->mask)
        rebuild_table(module);
    else if (can_be_shared(inst))
        put(module, inst);
    return inst->result;
}

ir_trial ir_trial_begin(const ir_module *module)
{
    return (ir_trial){module->version, module->bound};
}

void ir_trial_end(ir_trial trial, const ir_function *function)
{
    ir_module *module = function->module;
    ir_for_each_global_reverse(inst, module) {
        if (inst->result < trial.first_new)
            break;
        if (!ir_use_count(module, inst->result))
            ir_remove(module, inst);
    }
    if (function->version <= trial.version)
        module->version = trial.version;
}

ir_id ir_bool_type(ir_module *module)
{
    return ir_global(module, SpvOpTypeBool, 0, NULL, 0);
}

ir_id ir_uint_type(ir_module *module)
{
    return ir_global(module, SpvOpTypeInt, 0, IR_OPERANDS(32, 0));
}

ir_id ir_pointer_type(ir_module *module, SpvStorageClass storage, ir_id pointee)
{
    return ir_global(module, SpvOpTypePointer, 0, IR_OPERANDS(storage, pointee));
}

ir_id ir_bool(ir_module *module, bool value)
{
    return ir_scalar(module, ir_bool_type(module), value);
}

ir_id ir_uint(ir_module *module, uint32_t value)
{
    return ir_scalar(module, ir_uint_type(module), value);
}

ir_id ir_null(ir_module *module, ir_id type)
{
    return ir_global(module, SpvOpConstantNull, type, NULL, 0);
}

ir_id ir_undef(ir_module *module, ir_id type)
{
    return ir_global(module, SpvOpUndef, type, NULL, 0);
}

uint32_t ir_scalar_words(ir_module *module, ir_id type, uint64_t bits, uint32_t words[2])
{
    const ir_inst *def = ir_def(module, type);
    uint32_t width = ir_scalar_width(module, type);
    IR_REQUIRE(module, width > 1 && width <= 64, "%%%u is no numeric type", type);
    uint64_t sign = UINT64_C(1) << (width - 1);
    bits &= sign | (sign - 1);
    /* A narrow signed literal fills its word with its sign. */
    if (def->op == SpvOpTypeInt && def->operands[1])
        bits = (bits ^ sign) - sign;
    words[0] = (uint32_t)bits;
    words[1] = (uint32_t)(bits >> 32);
    return width > 32 ? 2 : 1;
}

ir_id ir_scalar(ir_module *module, ir_id type, uint64_t bits)
{
    if (ir_op_of(module, type) == SpvOpTypeBool)
        return ir_global(module, bits & 1 ? SpvOpConstantTrue : SpvOpConstantFalse, type, NULL, 0);
    uint32_t words[2];
    uint32_t count = ir_scalar_words(module, type, bits, words);
    return ir_global(module, SpvOpConstant, type, words, count);
}

ir_id ir_filler(ir_module *module, ir_id type)
{
    bool is_pointer = ir_value_kind_of(module, type) == IR_VALUE_POINTER;
    return is_pointer ? ir_null(module, type) : ir_undef(module, type);
}
