/* The CFG, constructs, dominators and use lists, and when they are kept. */
#include "ir/analysis.h"
#include "ir/build.h"
#include "ir/flow.h"
#include "tests/generator/generator.h"
#include "tests/passes/shapes.h"

static ir_block *block_named(ir_module *module, const char *name)
{
    return ir_def(module, snippet_id(name))->block;
}

/* The blocks, as bits by their order, that a walk reaches without passing avoided. */
static uint64_t reach(const ir_block *block, const ir_block *avoided, uint64_t seen)
{
    if (block == avoided || (seen >> block->order & 1))
        return seen;
    seen |= UINT64_C(1) << block->order;
    for (uint32_t index = 0; index < block->succ_count; index++)
        seen = reach(block->succs[index], avoided, seen);
    return seen;
}

static void compare_dominators(ir_module *module, void *context)
{
    (void)context;
    ir_function *function = module->first_function;
    ir_analyze(function, IR_DOMINATORS);
    uint64_t reachable = reach(ir_entry_block(function), NULL, 0);
    bool agree = true;
    ir_for_each_block(above, function) {
        uint64_t dominated = reachable & ~reach(ir_entry_block(function), above, 0);
        agree &= above->reachable == (reachable >> above->order & 1);
        ir_for_each_block(below, function) {
            agree &= ir_dominates(above, below) == (dominated >> below->order & 1);
            if (above != below && ir_dominates(above, below))
                agree &= ir_dominates(above, below->idom) && below->idom != below;
        }
    }
    cr_assert(agree);
}

/* Edges lead anywhere, so most graphs are irreducible. Merges only mislead the order. */
Test(analyses, dominators_agree_with_their_definition)
{
    for (uint64_t seed = 0; seed < 300; seed++) {
        uint64_t state = seed;
        unsigned count = 2 + (unsigned)seed % 40;
        const char *body = "OpBranch %b0";
        for (unsigned at = 0; at < count; at++) {
            unsigned to[3];
            for (size_t index = 0; index < 3; index++)
                to[index] = (unsigned)(generator_random(&state) % count);
            body =
                test_format("%s; %%b%u = OpLabel; %s OpBranchConditional %%c %%b%u %%b%u", body, at,
                            to[2] % 4 ? "" : test_format("OpSelectionMerge %%b%u None;", to[2]),
                            to[0] % 2 ? (at + 1) % count : to[0], to[1]);
        }
        with_ir(SNIPPET(.is_kernel = true, .body = body), compare_dominators, NULL);
    }
}

static cli_module loop_with_selection(void)
{
    return SNIPPET(.body = "for %entry %x { OpSelectionMerge %chosen None;"
                           "OpSwitch %i %case 1 %case; %case = OpLabel; if %c { OpBranch %latch } "
                           "OpBranch %chosen; %chosen = OpLabel } OpStore %out %i; OpReturn;"
                           "%dead = OpLabel; OpBranch %done");
}

static void check_constructs(ir_module *module, void *context)
{
    (void)context;
    ir_function *function = module->first_function;
    ir_analyze(function, IR_CONSTRUCTS);
    cr_assert_null(function->not_structured);
    const char *order[] = {"entry", "head",   "body",  "case", "then",
                           "end",   "chosen", "latch", "done", "dead"};
    const unsigned depths[] = {0, 0, 1, 2, 3, 2, 1, 1, 0, 0};
    for (uint32_t at = 0; at < 10; at++) {
        const ir_block *block = block_named(module, order[at]);
        cr_assert(block->order == at && block->depth == depths[at], "%s", order[at]);
        cr_assert(block->in_continue == (at == 7) && block->reachable == (at < 9), "%s", order[at]);
    }
    const ir_block *then = block_named(module, "then");
    cr_assert(then->header == block_named(module, "case"));
    cr_assert(then->breakable == block_named(module, "body"));
    cr_assert(then->loop == block_named(module, "head"));
    cr_assert(ir_preheader(then->loop) == ir_entry_block(function));
    cr_assert(then->breakable->succ_count == 1, "two cases with one target are one edge");
    cr_assert(then->loop->merge->pred_count == 2 && function->structured_count == 9);
}

Test(analyses, constructs_nest)
{
    with_ir(loop_with_selection(), check_constructs, NULL);
}

static void check_uses(ir_module *module, void *context)
{
    (void)context;
    ir_id counter = snippet_id("i");
    cr_assert(ir_use_count(module, counter) == 4 && !module->first_function->open);
    ir_analyze_uses(module->first_function);
    const SpvOp users[] = {SpvOpULessThan, SpvOpSwitch, SpvOpIAdd, SpvOpStore};
    size_t count = 0;
    ir_for_each_use(use, module, counter) {
        cr_assert(count < 4 && use->inst->op == users[count++]);
        cr_assert(use->inst->operands[use->index] == counter);
    }
    cr_assert(count == 4);

    ir_replace(module, ir_def(module, counter), snippet_id("y"));
    ir_analyze_uses(module->first_function);
    cr_assert_null(ir_first_use(module, counter));
    cr_assert(ir_first_use(module, snippet_id("y"))->inst->op == SpvOpULessThan);
    cr_assert(ir_use_count(module, snippet_id("y")) == 4);
}

Test(analyses, use_lists_are_in_order_and_follow_replacements)
{
    with_ir(loop_with_selection(), check_uses, NULL);
}

static uint32_t builds_needed(ir_function *function)
{
    uint32_t before = function->module->analysis_builds;
    ir_analyze(function, IR_CONSTRUCTS | IR_DOMINATORS);
    ir_analyze_uses(function);
    return function->module->analysis_builds - before;
}

static void check_keeping(ir_module *module, void *context)
{
    (void)context;
    ir_function *function = module->first_function;
    cr_assert(builds_needed(function) == 2);
    cr_assert(builds_needed(function) == 0);
    ir_uint(module, 999);
    cr_assert(builds_needed(function) == 0, "a new constant outdates nothing");
    ir_block *block = block_named(module, "case");
    ir_set_arg(module, ir_terminator(block), 0, snippet_id("d"));
    cr_assert(builds_needed(function) == 1, "a condition outdates only the use lists");
    ir_redirect(block, block_named(module, "then"), block->merge);
    cr_assert(builds_needed(function) == 2);
    cr_assert(!block_named(module, "then")->reachable);
}

Test(analyses, are_kept_until_an_edit_outdates_them)
{
    with_ir(loop_with_selection(), check_keeping, NULL);
}
