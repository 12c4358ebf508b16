/* Adds `if (...) return;` to a dead block, or the same with a kill or OpUnreachable.
 *
 * The presence of a kill can turn early fragment tests off, so one is added only to a function that
 * has one, and of the same kind. Nothing may leave a continue construct.
 */
#include "ir/types.h"
#include "passes/fuzz/transformation.h"

enum {
    AT,
    EXIT,
    WHEN
};

enum {
    RETURN,
    KILL,
    UNREACHABLE
};

static const char *const exits[] = {"return", "kill", "unreachable", NULL};

/* OpNop if the function cannot have such an exit. */
static SpvOp exit_op(fuzzer *fuzz, const ir_function *function, uint32_t exit)
{
    ir_id type = ir_return_type(function);
    if (exit == KILL)
        return fuzz_function_of(fuzz, function)->kill;
    if (exit == UNREACHABLE)
        return SpvOpUnreachable;
    if (ir_op_of(fuzz->module, type) == SpvOpTypeVoid)
        return SpvOpReturn;
    return fuzz_is_data_type(fuzz, type) ? SpvOpReturnValue : SpvOpNop;
}

static void propose(fuzzer *fuzz, ir_inst *at, fuzz_field *fields)
{
    fields[AT] = fuzz_position_of(fuzz, at);
    /* OpUnreachable tells a compiler what is dead, so it is the least useful. */
    if (fields[EXIT].value == UNREACHABLE && fuzz_random(fuzz, 2))
        fields[EXIT].value = RETURN;
}

static bool applicable(fuzzer *fuzz, const fuzz_field *fields)
{
    const ir_inst *point = fuzz_find_point(fuzz, fields[AT]);
    const fuzz_node *node = point ? fuzz_node_of(fuzz, point->block) : NULL;
    return node && node->is_dead && !node->in_continue && fuzz_can_nest(node) &&
           fuzz_can_split(fuzz, point) &&
           exit_op(fuzz, point->block->function, fields[EXIT].value) != SpvOpNop;
}

static void apply(fuzzer *fuzz, const fuzz_field *fields)
{
    ir_module *module = fuzz->module;
    fuzz_node *rest = fuzz_split(fuzz, fuzz_find_point(fuzz, fields[AT]));
    fuzz_node *header = rest->idom;
    fuzz_node *leaving = fuzz_add_block(fuzz, header, header);
    const ir_function *function = header->block->function;
    SpvOp op = exit_op(fuzz, function, fields[EXIT].value);
    ir_id value = op == SpvOpReturnValue ? ir_null(module, ir_return_type(function)) : 0;
    ir_build_list(ir_append_to(leaving->block), op, 0, &value, value != 0);
    fuzz_guard(fuzz, header, fields[WHEN].value, leaving, rest);
    fuzz_set_merge(fuzz, header, rest);
}

const fuzz_kind fuzz_add_dead_exit = {
    .description = {"add-dead-exit", "Return, kill or end early in a dead block", NULL},
    .fields = {{"at", FUZZ_POSITION, NULL},
               {"exit", FUZZ_CHOICE, exits},
               {"when", FUZZ_CHOICE, fuzz_truth_values}},
    .fresh_count = 2,
    .site = FUZZ_IN_DEAD_BLOCK,
    .weight = 4,
    .follow_up = &fuzz_obscure_constant,
    .propose = propose,
    .applicable = applicable,
    .apply = apply,
};
