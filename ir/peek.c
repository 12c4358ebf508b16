/* Walks over words that the first scan has checked. Like that scan, they avoid branches on what
 * cannot be predicted. Cost: linear. */
#include "ir/peek.h"

IR_HOT bool ir_may_have_unused_constants(const ir_module *module)
{
    const ir_section *globals = &module->sections[IR_GLOBALS];
    uint32_t unused = 0;
    for (const uint32_t *at = globals->begin; at < globals->end; at += ir_length_at(at))
        unused |= ir_ops[ir_op_at(at)].traits & -(uint32_t)!ir_use_count(module, ir_result_at(at));
    return (unused & IR_CONSTANT) || globals->begin == globals->end || module->has_groups;
}

/* The binary lists a block after its dominators. A value that is used after its loop dominates the
 * loop's merge, which dominates the use. So it stands between the header and the merge, and the use
 * stands after the merge. The walk *seals* the results in that range when it reaches the merge, and
 * looks for them among all later words, where a literal can pass for one.
 *
 * A phi uses its value in a predecessor, wherever that stands. So each merge begins an *era*, and
 * in the end the era of a value's sealing is compared with that of the predecessor. */
enum {
    SEALED = 1,
    ERA = 2
};

typedef struct open_loop {
    ir_id merge;
    ir_id *results;
} open_loop;

typedef struct escape_search {
    ir_module *module;
    ir_map *marks; /* the era of an id's sealing, plus SEALED; for a label, that of its block */
    uint32_t era;
    const uint32_t *unsearched;
    open_loop innermost;
    IR_VECTOR(open_loop) outer;
    IR_VECTOR(const uint32_t *) phis;
} escape_search;

static inline bool finds_sealed_before(const escape_search *search, const uint32_t *end)
{
    const ir_map *marks = search->marks;
    uint32_t found = 0;
    for (const uint32_t *word = search->era ? search->unsearched : end; word < end; word++) {
        struct ir_map_entry mark = marks->entries[*word & -(uint32_t)(*word < marks->capacity)];
        found |= mark.value & (mark.epoch == marks->epoch);
    }
    return found;
}

static void seal_loop(escape_search *search, const ir_id *results_end)
{
    search->era += ERA;
    for (const ir_id *result = search->innermost.results; result < results_end; result++)
        ir_map_set(search->marks, *result, search->era + SEALED);
    search->innermost = ir_pop(&search->outer);
}

static bool a_phi_takes_sealed(const escape_search *search)
{
    for (uint32_t index = 0; index < search->phis.count; index++) {
        const uint32_t *phi = search->phis.items[index];
        for (const uint32_t *pair = phi + 3; pair + 1 < phi + ir_length_at(phi); pair += 2) {
            uint32_t mark = ir_map_get(search->marks, pair[0]);
            if ((mark & SEALED) && mark - SEALED <= ir_map_get(search->marks, pair[1]))
                return true;
        }
    }
    return false;
}

static inline bool finds_escape(escape_search *search, const ir_function *function)
{
    ir_module *module = search->module;
    ir_id *results = ir_scratch(module, ir_id, (function->end - function->begin) / 2 + 1);
    ir_id *block_results = results;
    for (const uint32_t *at = function->begin; at < function->end; at += ir_length_at(at)) {
        ir_id result = ir_result_at(at);
        bool is_label = ir_op_at(at) == SpvOpLabel;
        if (result == search->innermost.merge || ir_op_at(at) == SpvOpPhi) {
            if (finds_sealed_before(search, at))
                return true;
            search->unsearched = at + ir_length_at(at);
            if (is_label && search->outer.count) {
                ir_id *sealed = search->innermost.results;
                seal_loop(search, results);
                results = sealed;
            } else {
                ir_push(module, &search->phis, at);
            }
        } else if (ir_op_at(at) == SpvOpLoopMerge) {
            ir_push(module, &search->outer, search->innermost);
            search->innermost = (open_loop){at[1], block_results};
        }
        ir_map_set(search->marks, result, search->era);
        block_results = is_label ? results : block_results;
        *results = result;
        results += result && !is_label;
    }
    return search->outer.count || finds_sealed_before(search, function->end) ||
           a_phi_takes_sealed(search);
}

IR_HOT bool ir_may_have_escapes(const ir_function *function)
{
    if (function->open)
        return true;
    ir_module *module = function->module;
    ir_mark mark = ir_scratch_mark(module);
    escape_search search = {module, ir_map_new(module), .innermost.merge = UINT32_MAX};
    bool found = finds_escape(&search, function);
    ir_scratch_release(module, mark);
    return found;
}
