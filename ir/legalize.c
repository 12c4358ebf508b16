/* Any pass that replaces a value can turn an index into a constant, and several make variables. So
 * the rules on those are kept here, once, and not by each pass.
 *
 * Cost: linear in the globals, and in the functions only of a module that can break a rule.
 */
#include "ir/legalize.h"

#include "ir/build.h"
#include "ir/types.h"

/* A narrow signed literal fills its word with its sign. */
static bool is_negative_constant(ir_module *module, const ir_inst *inst)
{
    if (inst->op != SpvOpConstant || !(inst->operands[inst->count - 1] >> 31))
        return false;
    const ir_inst *type = ir_def(module, inst->type);
    return type->op == SpvOpTypeInt && type->operands[1];
}

static bool has_negative_constant(ir_module *module)
{
    ir_for_each_global(inst, module) {
        if (is_negative_constant(module, inst))
            return true;
    }
    return false;
}

enum {
    OP_UNTYPED_CHAIN = 4419, /* the oldest supported headers lack these four */
    OP_UNTYPED_IN_BOUNDS_CHAIN = 4420,
    OP_UNTYPED_PTR_CHAIN = 4423,
    OP_UNTYPED_IN_BOUNDS_PTR_CHAIN = 4424
};

/* The operands from this one on are indices into a composite. */
static uint32_t first_index(const ir_inst *inst)
{
    switch (inst->op) {
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
        return 1;
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain:
    case OP_UNTYPED_CHAIN:
    case OP_UNTYPED_IN_BOUNDS_CHAIN:
        return 2;
    case OP_UNTYPED_PTR_CHAIN:
    case OP_UNTYPED_IN_BOUNDS_PTR_CHAIN:
        return 3;
    default:
        return inst->count;
    }
}

/* A logical pointer's index may not be a negative constant, even where it never runs. An index is
 * signed whatever its type, so an unsigned constant with the same bits means the same. */
static void disguise_negative_indices(ir_module *module, ir_inst *chain)
{
    for (uint32_t index = first_index(chain); index < chain->count; index++) {
        ir_inst *constant = ir_arg_def(module, chain, index);
        uint64_t bits = 0;
        if (!is_negative_constant(module, constant) ||
            ir_value_kind_of(module, chain->type) == IR_VALUE_PLAIN ||
            !ir_scalar_bits(module, constant->result, &bits))
            continue;
        uint32_t width = ir_scalar_width(module, constant->type);
        ir_id unsigned_type = ir_global(module, SpvOpTypeInt, 0, IR_OPERANDS(width, 0));
        ir_set_arg(module, chain, index, ir_scalar(module, unsigned_type, bits));
        if (!ir_use_count(module, constant->result))
            ir_remove(module, constant);
    }
}

void ir_legalize(ir_module *module)
{
    if (module->bound <= IR_MAX_LOCALS && !has_negative_constant(module))
        return;
    /* The validator counts the locals of all functions together. */
    uint32_t locals = 0;
    ir_for_each_function(function, module) {
        ir_function_open(function);
        ir_for_each_block(block, function) {
            ir_for_each_inst(inst, block) {
                locals += inst->op == SpvOpVariable || inst->op == IR_OP_UNTYPED_VARIABLE;
                disguise_negative_indices(module, inst);
            }
        }
    }
    if (locals > IR_MAX_LOCALS)
        ir_fail(module, WHITTLE_LIMIT, "it would have more than %u local variables", IR_MAX_LOCALS);
}
