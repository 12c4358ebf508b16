/* Following a pointer through its access chains. */
#include "ir/pointers.h"

#include "ir/build.h"
#include "ir/effects.h"
#include "ir/types.h"

static ir_insts *list_for(ir_module *module, const ir_use *use, ir_accesses *accesses)
{
    const ir_inst *user = use->inst;
    if (ir_is_debug_op(module, user, IR_DEBUG_DECLARE))
        return &accesses->declares;
    if (use->index != 0)
        return NULL;
    if (ir_has_trait(user, IR_CHAIN))
        return &accesses->chains;
    if ((user->op != SpvOpLoad && user->op != SpvOpStore) || ir_is_ordered_access(module, user))
        return NULL;
    return user->op == SpvOpLoad ? &accesses->loads : &accesses->stores;
}

bool ir_find_accesses(ir_module *module, ir_id pointer, ir_accesses *accesses)
{
    accesses->chains.count = accesses->loads.count = 0;
    accesses->stores.count = accesses->declares.count = 0;
    for (uint32_t next = 0;; pointer = accesses->chains.items[next++]->result) {
        ir_for_each_use(use, module, pointer) {
            if (use->inst->flags & IR_INST_REMOVED)
                continue;
            ir_insts *list = list_for(module, use, accesses);
            ir_spend(module, 4);
            if (!list)
                return false;
            ir_push(module, list, use->inst);
        }
        if (next == accesses->chains.count)
            return true;
    }
}

bool ir_constant_index(ir_module *module, ir_id type, ir_id index, uint32_t *value)
{
    uint64_t bits = 0;
    if (!ir_scalar_bits(module, index, &bits) || bits >= ir_member_count(module, type))
        return false;
    *value = (uint32_t)bits;
    /* Indices are signed. */
    return bits >> (ir_scalar_width(module, ir_type_of(module, index)) - 1) == 0;
}

ir_id ir_type_after_chain(ir_module *module, ir_id type, const ir_inst *chain)
{
    for (uint32_t index = 1; index < chain->count; index++) {
        uint64_t member = 0;
        ir_scalar_bits(module, ir_arg(module, chain, index), &member);
        type = ir_member_type(module, type, (uint32_t)member);
    }
    return type;
}

void ir_retype_chains(ir_module *module, const ir_insts *chains)
{
    for (uint32_t index = 0; index < chains->count; index++) {
        ir_inst *chain = chains->items[index];
        ir_id base = ir_arg_def(module, chain, 0)->type;
        ir_id pointee = ir_type_after_chain(module, ir_pointee(module, base), chain);
        ir_set_type(module, chain,
                    ir_pointer_type(module, ir_storage_class(module, base), pointee));
    }
}
