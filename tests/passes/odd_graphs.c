/* The passes on control flow that no compiler writes.
 *
 * A graph grows by random edits, each kept if the validator accepts it, so blocks end up in every
 * combination of roles that the rules allow. Drivers mishandle some of those, so the results come
 * from an interpreter. WHITTLE_TEST_GRAPHS sets how many seeds are tried.
 */
#include "ir/branches.h"
#include "ir/build.h"
#include "ir/flow.h"
#include "ir/fold.h"
#include "ir/types.h"
#include "tests/generator/generator.h"
#include "tests/passes/shapes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_NODES = 40,
    EDITS = 40,
    INPUTS = 6,
    MOST_BLOCKS_RUN = 300
};

typedef struct node {
    SpvOp end, merge_op;
    unsigned targets[3], merge, continue_target;
    unsigned work, condition;
} node;

typedef struct graph {
    node nodes[MOST_NODES + 4];
    unsigned count;
} graph;

static unsigned pick(uint64_t *seed, unsigned count)
{
    return (unsigned)(generator_random(seed) % count);
}

static unsigned add_node(graph *flow, uint64_t *seed, unsigned target)
{
    flow->nodes[flow->count] = (node){.end = SpvOpBranch,
                                      .targets = {target, target, target},
                                      .work = pick(seed, 10),
                                      .condition = pick(seed, 8)};
    return flow->count++;
}

/* Puts a selection, a switch or a loop on an edge. */
static void add_construct(graph *flow, uint64_t *seed, unsigned *edge)
{
    unsigned merge = add_node(flow, seed, *edge);
    unsigned first = add_node(flow, seed, merge);
    unsigned second = add_node(flow, seed, merge);
    *edge = add_node(flow, seed, first);
    node *header = &flow->nodes[*edge];
    unsigned kind = pick(seed, 5);
    header->merge = merge;
    header->merge_op = kind < 3 ? SpvOpSelectionMerge : SpvOpLoopMerge;
    if (kind < 3) {
        header->end = kind ? SpvOpBranchConditional : SpvOpSwitch;
        header->targets[1] = second;
        return;
    }
    header->continue_target = second;
    flow->nodes[second].targets[0] = *edge;
    flow->nodes[first].end = SpvOpBranchConditional;
    flow->nodes[first].targets[0] = second;
}

/* Whatever named the block now names its successor, which so gains its roles. */
static void skip_node(graph *flow, unsigned skipped)
{
    unsigned next = flow->nodes[skipped].targets[0];
    for (node *at = flow->nodes; at < flow->nodes + flow->count; at++) {
        unsigned *names[] = {at->targets, at->targets + 1, at->targets + 2, &at->merge,
                             &at->continue_target};
        for (size_t index = 0; index < 5; index++)
            *names[index] = *names[index] == skipped ? next : *names[index];
    }
    flow->nodes[skipped].end = SpvOpUnreachable;
}

static void edit(graph *flow, uint64_t *seed)
{
    unsigned at = pick(seed, flow->count);
    node *chosen = &flow->nodes[at];
    unsigned *edge = &chosen->targets[chosen->end == SpvOpBranch ? 0 : pick(seed, 3)];
    unsigned kind = pick(seed, 16);
    if (kind < 3 && flow->count < MOST_NODES) {
        add_construct(flow, seed, edge);
    } else if (kind < 4 && flow->count < MOST_NODES) {
        *edge = add_node(flow, seed, *edge);
    } else if (kind < 8) {
        *edge = pick(seed, flow->count);
    } else if (kind < 11) {
        chosen->end = SpvOpBranchConditional;
        chosen->targets[1] = pick(seed, flow->count);
    } else if (kind < 12) {
        chosen->end = chosen->merge_op == SpvOpSelectionMerge ? SpvOpSwitch : SpvOpBranch;
    } else if (kind < 13 && !chosen->merge_op) {
        chosen->end = SpvOpReturnValue;
    } else if (at && chosen->end == SpvOpBranch && !chosen->merge_op) {
        skip_node(flow, at);
    }
}

static unsigned count_targets(const node *at)
{
    return at->end == SpvOpSwitch
               ? 3
               : (at->end == SpvOpBranch) + 2U * (at->end == SpvOpBranchConditional);
}

typedef struct layout {
    unsigned order[MOST_NODES + 4], count;
    bool is_placed[MOST_NODES + 4];
} layout;

static void post_order(const graph *flow, unsigned at, layout *placed)
{
    const node *current = &flow->nodes[at];
    if (placed->is_placed[at])
        return;
    placed->is_placed[at] = true;
    if (current->merge_op)
        post_order(flow, current->merge, placed);
    if (current->merge_op == SpvOpLoopMerge)
        post_order(flow, current->continue_target, placed);
    for (unsigned index = count_targets(current); index-- > 0;)
        post_order(flow, current->targets[index], placed);
    placed->order[placed->count++] = at;
}

/* `$` stands for the function and `#` for the block. */
static void write_text(FILE *stream, const char *text, char function, unsigned at)
{
    for (; *text; text++) {
        if (*text == '#')
            (void)fprintf(stream, "%c%u", function, at);
        else
            (void)fputc(*text == '$' ? function : *text, stream);
    }
}

static void write_node(FILE *stream, const graph *flow, char function, unsigned at)
{
    static const char *const works[10] = {
        "%a# = OpLoad %uint %sum$; %b# = OpIAdd %uint %a# %u3; OpStore %sum$ %b#;",
        "%a# = OpLoad %uint %out; %b# = OpIMul %uint %a# %u3; OpStore %sum$ %b#;",
        ("%a# = OpLoad %uint %out; %b# = OpIMul %uint %a# %u3; %s# = OpLoad %uint %sum$;"
         "%t# = OpIAdd %uint %b# %s#; OpStore %out %t#;"),
        "%a# = OpLoad %uint %out; %b# = OpIAdd %uint %a# %u1; OpStore %out %b#;",
        "OpStore %count$ %u0;",
        "%a# = OpFunctionCall %uint %after$; OpStore %sum$ %a#;",
    };
    static const char *const selectors[4] = {
        "%v# = OpLoad %uint %out; %k# = OpUMod %uint %v# %u4;",
        "%v# = OpLoad %uint %sum$; %k# = OpUMod %uint %v# %u4;",
        "%v# = OpLoad %uint %count$; %k# = OpIAdd %uint %v# %u1; OpStore %count$ %k#;",
        "%v# = OpLoad %uint %out; %k# = OpShiftRightLogical %uint %v# %u3;",
    };
    const node *current = &flow->nodes[at];
    const char *selector = current->condition == 7 ? "%k# = OpCopyObject %uint %u1;"
                                                   : selectors[current->condition % 4];
    write_text(stream, "%n# = OpLabel;", function, at);
    write_text(stream, works[current->work] ? works[current->work] : "", function, at);
    write_text(stream, count_targets(current) > 1 ? selector : "", function, at);
    if (current->end == SpvOpBranchConditional)
        write_text(stream, "%q# = OpULessThan %bool %k# %u3;", function, at);
    if (current->merge_op) {
        write_text(stream, ir_op_name(current->merge_op), function, at);
        write_text(stream, " %n#", function, current->merge);
        if (current->merge_op == SpvOpLoopMerge)
            write_text(stream, " %n#", function, current->continue_target);
        (void)fputs(current->merge_op == SpvOpLoopMerge && at % 3 ? " Unroll;" : " None;", stream);
    }
    const char *end = ir_op_name(current->end);
    if (current->end == SpvOpReturnValue)
        end = "%r# = OpLoad %uint %sum$; OpReturnValue %r#";
    else if (count_targets(current) > 1)
        end = current->end == SpvOpSwitch ? "OpSwitch %k#" : "OpBranchConditional %q#";
    write_text(stream, end, function, at);
    for (unsigned index = 0; index < count_targets(current); index++) {
        if (index && current->end == SpvOpSwitch)
            (void)fprintf(stream, " %u", index);
        write_text(stream, " %n#", function, current->targets[index]);
    }
    (void)fputc(';', stream);
}

static void write_function(FILE *stream, const graph *flow, char function)
{
    write_text(stream,
               "%start$ = OpLabel; %sum$ = OpVariable %local Function %u1;"
               "%count$ = OpVariable %local Function %u0; OpBranch %n#;",
               function, 0);
    layout placed = {0};
    post_order(flow, 0, &placed);
    while (placed.count)
        write_node(stream, flow, function, placed.order[--placed.count]);
    for (unsigned at = 0; at < flow->count; at++) {
        if (!placed.is_placed[at])
            write_node(stream, flow, function, at);
    }
    (void)fputs("OpFunctionEnd;", stream);
}

/* Version 1.6 and maximal reconvergence each have stricter rules for branches. */
static snippet pick_rules(uint64_t *seed)
{
    unsigned kind = pick(seed, 4);
    if (kind == 0)
        return (snippet){.minor_version = 6,
                         .entry_points = "OpEntryPoint GLCompute %main \"main\" %out"};
    if (kind == 1 && headers_know_reconvergence())
        return (snippet){.capabilities = RECONVERGENCE_EXTENSION,
                         .entry_points = RECONVERGING_SHADER};
    return (snippet){0};
}

static cli_module assemble(const graph flows[2], snippet parts)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    (void)fputs("%first = OpFunction %uint None %getter;", stream);
    write_function(stream, &flows[0], 'A');
    (void)fputs("%afterA = OpFunction %uint None %getter;", stream);
    write_function(stream, &flows[1], 'B');
    (void)fputs("%afterB = OpFunction %uint None %getter; %leaf = OpLabel;"
                "%seen = OpLoad %uint %out; OpReturnValue %seen; OpFunctionEnd",
                stream);
    (void)fclose(stream);
    parts.body = "%result = OpFunctionCall %uint %first; %old = OpLoad %uint %out;"
                 "%new = OpBitwiseXor %uint %old %result; OpStore %out %new; OpReturn";
    parts.functions = test_keep(text);
    return snippet_assemble(parts);
}

static cli_module grow(uint64_t seed)
{
    graph flows[2] = {0};
    snippet rules = pick_rules(&seed);
    for (graph *flow = flows; flow < flows + 2; flow++) {
        add_node(flow, &seed, 1);
        flow->nodes[add_node(flow, &seed, 1)].end = SpvOpReturnValue;
        add_construct(flow, &seed, flow->nodes[0].targets);
    }
    for (unsigned step = 0; step < EDITS; step++) {
        graph *flow = &flows[step % 4 == 0];
        graph before = *flow;
        edit(flow, &seed);
        cli_module module = assemble(flows, rules);
        if (!cli_validate(&module, NULL, NULL))
            *flow = before;
    }
    return assemble(flows, rules);
}

/* Values are the ids of constants, and a variable's value is what it holds. */
typedef struct machine {
    ir_module *module;
    ir_folder *folder;
    ir_map *values;
    unsigned blocks_left;
    int64_t results[INPUTS]; /* -1 if it did not finish */
} machine;

static ir_id value_of(const machine *state, ir_id id)
{
    const ir_inst *def = ir_def(state->module, id);
    if (def->op == SpvOpUndef)
        return ir_scalar(state->module, def->type, 12345);
    return ir_is_fixed_constant(def) ? id : ir_map_get(state->values, id);
}

static ir_id run_function(machine *state, ir_function *function);

static ir_id evaluate(machine *state, const ir_inst *inst)
{
    if (inst->op == SpvOpFunctionCall)
        return run_function(state, ir_arg_function(state->module, inst, 0));
    if (inst->op == SpvOpVariable)
        return inst->count > 1 ? inst->operands[1] : ir_uint(state->module, 54321);
    if (inst->op == SpvOpLoad || inst->op == SpvOpCopyObject)
        return value_of(state, inst->operands[0]);
    uint32_t operands[3];
    for (uint32_t index = 0; index < inst->count; index++)
        operands[index] = value_of(state, inst->operands[index]);
    ir_id value = ir_fold(state->folder, (SpvOp)inst->op, inst->type, operands, inst->count);
    if (!value)
        cr_assert_fail("cannot run %s", ir_op_name(inst->op));
    return value;
}

/* Returns 0 if it runs too long or into OpUnreachable. */
static ir_id run_function(machine *state, ir_function *function)
{
    ir_module *module = state->module;
    ir_block *from = NULL;
    for (ir_block *block = ir_entry_block(function); state->blocks_left; state->blocks_left--) {
        ir_words incoming = {0};
        ir_for_each_phi(phi, block)
            ir_push(module, &incoming, value_of(state, ir_phi_value(module, phi, from)));
        ir_for_each_inst(inst, block) {
            if (inst->op == SpvOpStore)
                ir_map_set(state->values, inst->operands[0], value_of(state, inst->operands[1]));
            if (!inst->result)
                continue;
            ir_id value =
                inst->op == SpvOpPhi && incoming.items ? *incoming.items++ : evaluate(state, inst);
            if (!value || !state->blocks_left)
                return 0;
            ir_map_set(state->values, inst->result, value);
        }
        const ir_inst *end = ir_terminator(block);
        if (ir_is_return(end))
            return end->count ? value_of(state, end->operands[0]) : ir_uint(module, 0);
        if (end->op == SpvOpUnreachable)
            return 0;
        from = block;
        block = end->op == SpvOpBranch ? ir_arg_block(module, end, 0)
                                       : ir_target_for(block, value_of(state, end->operands[0]));
    }
    return 0;
}

static void run_inputs(ir_module *module, void *context)
{
    machine *state = context;
    unsigned limit = state->blocks_left;
    *state = (machine){module, ir_folder_new(module), ir_map_new(module), 0, {0}};
    ir_open_all(module);
    ir_id out = snippet_id("out");
    for (unsigned input = 0; input < INPUTS; input++) {
        uint64_t bits = 0;
        state->blocks_left = limit;
        ir_map_set(state->values, out, ir_uint(module, input * 7));
        bool finished = run_function(state, module->first_function) &&
                        ir_scalar_bits(module, ir_map_get(state->values, out), &bits);
        state->results[input] = finished ? (int64_t)bits : -1;
    }
}

static const char *random_passes(uint64_t *seed)
{
    static const char *const names[] = {
        "merge-return",
        "lcssa",
        "inline-entry-points-exhaustive",
        "ssa-rewrite",
        "simplify-instructions",
        "ccp",
        "eliminate-dead-branches",
        "remove-switch-wrappers",
        "merge-blocks",
        "if-conversion",
        "eliminate-dead-code-aggressive",
        "loop-unroll",
        "loop-invariant-code-motion",
        "redundancy-elimination",
        "eliminate-local-single-block",
    };
    const char *list = pick(seed, 4) ? "ssa-rewrite" : "none";
    for (unsigned count = 1 + pick(seed, 5); count; count--)
        list = test_format("%s,%s", list, names[pick(seed, sizeof names / sizeof *names)]);
    return list;
}

/* NULL, or what is wrong. */
static const char *find_fault(cli_module input, const machine *expected, const char *passes)
{
    test_optimized optimized = test_try_passes(input, passes, NULL);
    char *error = NULL;
    if (optimized.status > WHITTLE_UNCHANGED)
        return optimized.message;
    if (!cli_validate(&optimized.module, NULL, &error))
        return test_keep(error);
    machine actual = {.blocks_left = 8 * MOST_BLOCKS_RUN};
    with_ir(optimized.module, run_inputs, &actual);
    for (unsigned index = 0; index < INPUTS; index++) {
        if (expected->results[index] >= 0 && expected->results[index] != actual.results[index])
            return "another result";
    }
    return NULL;
}

Test(odd_graphs, stay_valid_and_give_the_same_results)
{
    const char *wanted = getenv("WHITTLE_TEST_GRAPHS");
    uint64_t count = wanted ? strtoull(wanted, NULL, 10) : 30;
    uint64_t finished = 0;
    for (uint64_t seed = 0; seed < count; seed++) {
        cli_module input = grow(seed);
        machine expected = {.blocks_left = MOST_BLOCKS_RUN};
        with_ir(input, run_inputs, &expected);
        finished += expected.results[0] >= 0;
        uint64_t state = seed;
        for (unsigned round = 0; round < 16; round++) {
            const char *passes = round ? random_passes(&state) : "O";
            const char *fault = find_fault(input, &expected, passes);
            if (!fault)
                continue;
            cr_expect_fail("seed %u, %s: %s", (unsigned)seed, passes, fault);
            break;
        }
    }
    cr_assert(finished > count / 3, "too few programs finish to show much");
}
