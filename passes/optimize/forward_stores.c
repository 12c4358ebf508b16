/* Within a block, gives a load the value that was last stored or loaded through the same pointer,
 * and removes a store that is overwritten unread.
 *
 * A stored value is forwarded only for Function and Private variables: a buffer may discard a store
 * that is out of bounds, and other invocations may see the rest. Anything of unknown effect, a call
 * or barrier for one, ends all knowledge.
 *
 * Cost: linear in the function.
 */
#include "ir/annotations.h"
#include "ir/edit.h"
#include "ir/effects.h"
#include "ir/types.h"
#include "passes/catalog.h"

typedef struct memory_fact {
    ir_id value;
    uint32_t time;
    ir_inst *store; /* NULL if the value was loaded */
} memory_fact;

/* Times count instructions, from 1. */
typedef struct forwarder {
    ir_module *module;
    ir_map *known;          /* by pointer: one more than the index in `facts` */
    ir_map *written, *read; /* by variable of the invocation's own: when it last was */
    IR_VECTOR(memory_fact) facts;
    uint32_t now, all_written, shared_written;
} forwarder;

/* The variable behind a pointer, if nothing else can reach its memory; 0 for shared memory. */
static bool find_owner(ir_module *module, ir_id pointer, ir_id *variable)
{
    const ir_inst *base = ir_pointer_base(module, pointer);
    SpvStorageClass storage = ir_storage_class(module, base->type);
    bool is_own = storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate;
    *variable = is_own ? base->result : 0;
    return !is_own || base->op == SpvOpVariable;
}

static memory_fact *current_fact(const forwarder *state, ir_id pointer, ir_id variable)
{
    uint32_t position = ir_map_get(state->known, pointer);
    if (position == 0 || position > state->facts.count)
        return NULL;
    memory_fact *fact = &state->facts.items[position - 1];
    uint32_t written = variable ? ir_map_get(state->written, variable) : state->shared_written;
    return fact->time >= written && fact->time > state->all_written ? fact : NULL;
}

static void learn(forwarder *state, ir_id pointer, ir_id value, ir_inst *store)
{
    ir_push(state->module, &state->facts, (memory_fact){value, state->now, store});
    ir_map_set(state->known, pointer, state->facts.count);
}

static void visit_load(forwarder *state, ir_inst *load, ir_id pointer, ir_id variable)
{
    ir_module *module = state->module;
    const memory_fact *fact = current_fact(state, pointer, variable);
    const ir_inst *value = fact ? ir_def(module, ir_resolve(module, fact->value)) : NULL;
    if (value && value->type == load->type &&
        (fact->store || ir_same_decorations(module, value->result, load->result))) {
        ir_replace(module, load, value->result);
        return;
    }
    ir_map_set(state->read, variable, state->now);
    learn(state, pointer, load->result, NULL);
}

static void visit_store(forwarder *state, ir_inst *store, ir_id pointer, ir_id variable)
{
    if (!variable) {
        state->shared_written = state->now;
        return;
    }
    const memory_fact *fact = current_fact(state, pointer, variable);
    if (fact && fact->store && ir_map_get(state->read, variable) < fact->time)
        ir_remove(state->module, fact->store);
    ir_map_set(state->written, variable, state->now);
    learn(state, pointer, ir_arg(state->module, store, 1), store);
}

static void visit(forwarder *state, ir_inst *inst)
{
    ir_module *module = state->module;
    if (inst->op == SpvOpLoad || inst->op == SpvOpStore) {
        ir_id pointer = ir_arg(module, inst, 0);
        ir_id variable = 0;
        if (ir_is_ordered_access(module, inst) || !find_owner(module, pointer, &variable))
            state->all_written = state->now;
        else if (inst->op == SpvOpLoad)
            visit_load(state, inst, pointer, variable);
        else
            visit_store(state, inst, pointer, variable);
    } else if (ir_effect_of(module, inst) > IR_EFFECT_READS && !ir_is_debug(module, inst)) {
        state->all_written = state->now;
    }
}

static void forward_stores(pass_context *context, ir_function *function)
{
    ir_module *module = context->module;
    /* With addresses, a pointer of any storage class may lead to any variable. */
    if (ir_has_capability(module, SpvCapabilityAddresses))
        return;
    forwarder state = {.module = module,
                       .known = ir_map_new(module),
                       .written = ir_map_new(module),
                       .read = ir_map_new(module)};
    ir_for_each_block(block, function) {
        state.facts.count = 0;
        ir_map_clear(state.known);
        ir_for_each_inst(inst, block) {
            state.now++;
            visit(&state, inst);
        }
    }
}

const pass_info pass_forward_stores = {
    .description = {"eliminate-local-single-block",
                    "Forward stores and loads to later loads in a block", NULL},
    .run_on_function = forward_stores,
    .needs_verified_input = true,
};
