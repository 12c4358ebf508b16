/* Use lists for one function. */
#include "ir/analysis.h"

typedef struct ir_use_lists {
    const ir_function *function;
    uint32_t version;
    ir_map *first; /* one more than the index in `uses` */
    ir_use *uses;
    size_t capacity;
} ir_use_lists;

static ir_use *first_in(const ir_use_lists *lists, ir_id id)
{
    uint32_t position = ir_map_get(lists->first, id);
    return position ? &lists->uses[position - 1] : NULL;
}

static size_t count_operands(ir_function *function)
{
    size_t count = 0;
    ir_for_each_block(block, function) {
        ir_for_each_inst(inst, block)
            count += inst->count;
    }
    return count;
}

static ir_use_lists *prepare_lists(ir_function *function)
{
    ir_module *module = function->module;
    ir_use_lists *lists = module->use_lists;
    if (!lists) {
        lists = module->use_lists = ir_new(module, ir_use_lists, 1);
        *lists = (ir_use_lists){.first = ir_map_new_lasting(module)};
    }
    size_t needed = count_operands(function);
    ir_spend(module, needed);
    if (needed > lists->capacity) {
        lists->capacity = needed > 2 * lists->capacity ? needed : 2 * lists->capacity;
        lists->uses = ir_new(module, ir_use, lists->capacity);
    }
    ir_map_clear(lists->first);
    lists->function = function;
    lists->version = function->version;
    return lists;
}

void ir_analyze_uses(ir_function *function)
{
    ir_module *module = function->module;
    ir_use_lists *lists = module->use_lists;
    if (lists && lists->function == function && lists->version == function->version)
        return;
    ir_function_open(function);
    module->analysis_builds++;
    lists = prepare_lists(function);
    uint32_t count = 0;
    for (ir_block *block = function->tail.prev; block != &function->head; block = block->prev) {
        ir_for_each_inst_reverse(inst, block) {
            ir_for_each_id_operand(index, inst) {
                ir_id id = ir_resolve(module, inst->operands[index]);
                lists->uses[count] = (ir_use){inst, first_in(lists, id), index};
                ir_map_set(lists->first, id, ++count);
            }
        }
    }
}

ir_use *ir_first_use(const ir_module *module, ir_id id)
{
    return first_in(module->use_lists, id);
}
