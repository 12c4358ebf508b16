/* Asks for, forbids or leaves open the inlining of a function, the unrolling of a loop or the
 * flattening of a selection. Controls that promise something about the code are left alone. */
#include "passes/fuzz/transformation.h"

#include <string.h>

enum {
    OF,
    HINT
};

enum {
    HINT_BITS = 3, /* the same two in all three masks */
    MAX_OPERANDS = 3
};

static const char *const hints[] = {"none", "do", "dont", NULL};

/* The OpFunction, or the block's merge instruction; or NULL. */
static ir_inst *find_control(fuzzer *fuzz, ir_id id)
{
    ir_function *function = fuzz_find_function(fuzz, id);
    const fuzz_node *node = fuzz_find_node(fuzz, id);
    if (function)
        return &function->head.label;
    return node ? ir_merge_inst(node->block) : NULL;
}

static uint32_t mask_index(const ir_inst *control)
{
    return control->op == SpvOpFunction ? 0 : 1U + (control->op == SpvOpLoopMerge);
}

static void propose(fuzzer *fuzz, ir_inst *at, fuzz_field *fields)
{
    bool of_function = fuzz_random(fuzz, 16) == 0;
    fields[OF].value = of_function ? ir_function_id(at->block->function) : ir_block_id(at->block);
}

static bool applicable(fuzzer *fuzz, const fuzz_field *fields)
{
    const ir_inst *control = find_control(fuzz, fields[OF].value);
    if (!control || control->count > MAX_OPERANDS)
        return false;
    uint32_t mask = ir_literal(fuzz->module, control, mask_index(control));
    return mask <= HINT_BITS && mask != fields[HINT].value;
}

static void apply(fuzzer *fuzz, const fuzz_field *fields)
{
    ir_inst *control = find_control(fuzz, fields[OF].value);
    uint32_t operands[MAX_OPERANDS];
    memcpy(operands, control->operands, control->count * sizeof *operands);
    operands[mask_index(control)] = fields[HINT].value;
    ir_rewrite(fuzz->module, control, (SpvOp)control->op, operands, control->count);
}

const fuzz_kind fuzz_set_control_hint = {
    .description = {"set-control-hint", "Change a hint to inline, unroll or flatten", NULL},
    .fields = {{"of", FUZZ_ID, NULL}, {"hint", FUZZ_CHOICE, hints}},
    .weight = 3,
    .propose = propose,
    .applicable = applicable,
    .apply = apply,
};
