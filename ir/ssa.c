/* SSA construction by iterated dominance frontiers.
 *
 * A phi is only a record until something reads it, so dead ones are never built, however many
 * predecessors their block has. Each variable keeps the history of its value along the walk of the
 * dominator tree, in which a phi that is built later looks up its operands.
 *
 * Cost: linear in the accesses, the frontiers and the phis built, but for those look-ups.
 */
#include "ir/ssa.h"

#include "ir/annotations.h"
#include "ir/build.h"

typedef struct block_link {
    ir_block *block;
    struct block_link *next;
} block_link;

typedef struct definition {
    ir_id value; /* 0 for a phi or an undefined value that nothing has read yet */
    uint32_t variable;
    ir_block *block;             /* of a phi */
    struct definition *next_phi; /* in the same block */
} definition;

/* From the block with this dom_begin on, the variable has this value at a block's end. */
typedef struct change {
    uint32_t time;
    definition *to;
} change;

typedef struct variable_state {
    ir_id type, like;
    definition initial, *current;
    block_link *writes;
    ir_block *first; /* of all accesses, if that writes and dominates the others */
    bool is_accessed;
    uint32_t definition_count, change_count;
    change *changes;
} variable_state;

typedef struct shadowed {
    definition *old;
    uint32_t until;
} shadowed;

struct ir_ssa {
    ir_module *module;
    ir_function *function;
    variable_state *variables;
    uint32_t variable_count;
    definition **phis; /* by dom_begin */
    ir_block *block;
    IR_VECTOR(shadowed) undo;
    IR_VECTOR(definition *) unfinished;
};

ir_ssa *ir_ssa_new(ir_function *function, uint32_t variable_count)
{
    ir_module *module = function->module;
    ir_ssa *ssa = ir_scratch(module, ir_ssa, 1);
    ssa->module = module;
    ssa->function = function;
    ssa->variables = ir_scratch(module, variable_state, variable_count);
    ssa->variable_count = variable_count;
    ssa->phis = ir_scratch(module, definition *, function->reachable_count);
    return ssa;
}

void ir_ssa_declare(ir_ssa *ssa, uint32_t variable, ir_id type, ir_id initial, ir_id like)
{
    variable_state *state = &ssa->variables[variable];
    state->type = type;
    state->like = like;
    state->initial = (definition){.value = initial, .variable = variable};
    state->current = &state->initial;
}

static void prepend(ir_module *module, block_link **list, ir_block *block)
{
    block_link *link = ir_scratch(module, block_link, 1);
    *link = (block_link){block, *list};
    *list = link;
}

void ir_ssa_note_read(ir_ssa *ssa, uint32_t variable, ir_block *block)
{
    variable_state *state = &ssa->variables[variable];
    state->is_accessed = true;
    if (state->first && !ir_dominates(state->first, block))
        state->first = NULL;
}

void ir_ssa_note_write(ir_ssa *ssa, uint32_t variable, ir_block *block)
{
    variable_state *state = &ssa->variables[variable];
    if (!state->is_accessed)
        state->first = block;
    ir_ssa_note_read(ssa, variable, block);
    state->definition_count++;
    if (!state->writes || state->writes->block != block)
        prepend(ssa->module, &state->writes, block);
}

static block_link **find_frontiers(ir_function *function)
{
    ir_module *module = function->module;
    block_link **frontiers = ir_scratch(module, block_link *, function->reachable_count);
    for (uint32_t at = 0; at < function->reachable_count; at++) {
        ir_block *join = function->dominator_order[at];
        for (uint32_t index = 0; join->pred_count > 1 && index < join->pred_count; index++) {
            const ir_block *above = join->preds[index];
            for (; above->reachable && above != join->idom; above = above->idom) {
                block_link **frontier = &frontiers[above->dom_begin];
                if (*frontier && (*frontier)->block == join)
                    break;
                ir_spend(module, 2);
                prepend(module, frontier, join);
            }
        }
    }
    return frontiers;
}

static void place_phis_of(ir_ssa *ssa, uint32_t variable, block_link **frontiers,
                          ir_blocks *pending)
{
    ir_module *module = ssa->module;
    variable_state *state = &ssa->variables[variable];
    for (const block_link *write = state->writes; write; write = write->next)
        ir_push(module, pending, write->block);
    while (pending->count) {
        for (const block_link *link = frontiers[ir_pop(pending)->dom_begin]; link;
             link = link->next) {
            ir_block *join = link->block;
            definition **phis = &ssa->phis[join->dom_begin];
            ir_spend(module, 2);
            /* A variable that is always written first is dead outside that write's reach. */
            if ((*phis && (*phis)->variable == variable) ||
                (state->first && (join == state->first || !ir_dominates(state->first, join))))
                continue;
            definition *phi = ir_scratch(module, definition, 1);
            *phi = (definition){.variable = variable, .block = join, .next_phi = *phis};
            *phis = phi;
            state->definition_count++;
            ir_push(module, pending, join);
        }
    }
}

void ir_ssa_place_phis(ir_ssa *ssa)
{
    block_link **frontiers = find_frontiers(ssa->function);
    ir_blocks pending = {0};
    for (uint32_t variable = 0; variable < ssa->variable_count; variable++) {
        variable_state *state = &ssa->variables[variable];
        uint32_t writes = state->definition_count;
        place_phis_of(ssa, variable, frontiers, &pending);
        /* Only phis look back. */
        if (state->definition_count > writes)
            state->changes = ir_scratch(ssa->module, change, 2 * (size_t)state->definition_count);
    }
}

static void set_current(ir_ssa *ssa, definition *value, uint32_t time)
{
    variable_state *state = &ssa->variables[value->variable];
    state->current = value;
    if (!state->changes)
        return;
    if (state->change_count == 2 * state->definition_count)
        ir_fail(ssa->module, WHITTLE_INTERNAL, "a write was not noted");
    state->changes[state->change_count++] = (change){time, value};
}

static void define(ir_ssa *ssa, definition *value)
{
    ir_push(ssa->module, &ssa->undo,
            (shadowed){ssa->variables[value->variable].current, ssa->block->dom_end});
    set_current(ssa, value, ssa->block->dom_begin);
}

void ir_ssa_enter(ir_ssa *ssa, ir_block *block)
{
    while (ssa->undo.count && ssa->undo.items[ssa->undo.count - 1].until <= block->dom_begin)
        set_current(ssa, ir_pop(&ssa->undo).old, block->dom_begin);
    ssa->block = block;
    for (definition *phi = ssa->phis[block->dom_begin]; phi; phi = phi->next_phi)
        define(ssa, phi);
}

static ir_id value_of(ir_ssa *ssa, definition *value)
{
    ir_module *module = ssa->module;
    variable_state *state = &ssa->variables[value->variable];
    if (!value->value && !value->block) {
        value->value = ir_undef(module, state->type);
    } else if (!value->value) {
        value->value =
            ir_build_list(ir_before(value->block->label.next), SpvOpPhi, state->type, NULL, 0);
        ir_copy_value_decorations(module, state->like, value->value);
        state->like = value->value; /* which has none of the variable's other annotations */
        ir_push(module, &ssa->unfinished, value);
    }
    return ir_resolve(module, value->value);
}

ir_id ir_ssa_read(ir_ssa *ssa, uint32_t variable)
{
    return value_of(ssa, ssa->variables[variable].current);
}

void ir_ssa_write(ir_ssa *ssa, uint32_t variable, ir_id value)
{
    definition *written = ir_scratch(ssa->module, definition, 1);
    *written = (definition){.value = value, .variable = variable};
    define(ssa, written);
}

static definition *value_at_end(variable_state *state, const ir_block *block)
{
    uint32_t low = 0;
    uint32_t high = state->change_count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (state->changes[middle].time <= block->dom_begin)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? state->changes[low - 1].to : &state->initial;
}

void ir_ssa_finish(ir_ssa *ssa)
{
    ir_module *module = ssa->module;
    ir_words operands = {0};
    while (ssa->unfinished.count) {
        const definition *phi = ir_pop(&ssa->unfinished);
        const ir_block *block = phi->block;
        operands.count = 0;
        ir_spend(module, 16U * block->pred_count);
        for (uint32_t index = 0; index < block->pred_count; index++) {
            const ir_block *pred = block->preds[index];
            ir_push(module, &operands,
                    pred->reachable
                        ? value_of(ssa, value_at_end(&ssa->variables[phi->variable], pred))
                        : phi->value);
            ir_push(module, &operands, ir_block_id(pred));
        }
        ir_rewrite(module, ir_def(module, phi->value), SpvOpPhi, operands.items, operands.count);
    }
}
