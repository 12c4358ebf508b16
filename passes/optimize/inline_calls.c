/* Inlines calls, as far as the module may grow.
 *
 * Sizes are added up from the callees to the entry points, and each function is either inlined
 * everywhere or nowhere: always if that adds nothing, else while the growth allowed lasts. The
 * copying then goes from the entry points down, so every instruction is copied only to where it
 * ends up, and a call tree that would explode is refused by arithmetic alone.
 *
 * Cost: linear in the output.
 */
#include "ir/analysis.h"
#include "ir/annotations.h"
#include "ir/clone.h"
#include "ir/edit.h"
#include "ir/effects.h"
#include "ir/flow.h"
#include "ir/inline.h"
#include "ir/returns.h"
#include "passes/catalog.h"

/* A call with its arguments takes about this many words, which inlining saves. */
enum {
    CALL_WORDS = 12
};

typedef struct function_plan {
    ir_callee callee;
    uint32_t call_sites;
    bool is_inlined;
} function_plan;

typedef struct call_site {
    ir_inst *call;
    uint32_t depth;
    bool in_continue;
    ir_markers markers;
} call_site;

typedef struct inliner {
    ir_module *module;
    function_plan *plans;
    ir_map *plan_index, *renamed;
    IR_VECTOR(call_site) sites;
} inliner;

static function_plan *plan_of(const inliner *state, ir_id function)
{
    return &state->plans[ir_map_get(state->plan_index, function)];
}

static function_plan *plan_of_callee(const inliner *state, const ir_inst *call)
{
    return plan_of(state, ir_arg(state->module, call, 0));
}

/* An OpLine has no id to find its copy by, and says the same. */
static ir_inst *copy_of(ir_module *module, ir_inst *inst, const ir_map *renamed)
{
    return renamed && inst->result ? ir_def(module, ir_renamed(renamed, inst->result)) : inst;
}

/* Lists a function's calls, or with `renamed` their copies at `around`, in the order of the binary.
 */
static void push_calls(inliner *state, ir_function *function, const ir_map *renamed,
                       call_site around)
{
    ir_module *module = state->module;
    if (!function->call_count)
        return;
    ir_analyze(function, IR_CONSTRUCTS);
    ir_for_each_block(block, function) {
        /* A call in a loop's header ends up inside the loop. */
        uint32_t depth = around.depth + block->depth + 1;
        bool in_continue = around.in_continue || block->in_continue || block->is_continue;
        /* The copy of the first block goes on from where the call was. */
        ir_markers markers = block == ir_entry_block(function) ? around.markers : (ir_markers){0};
        ir_for_each_inst(inst, block) {
            if (module->has_lines && ir_is_debug(module, inst)) {
                ir_markers_step(module, &markers, copy_of(module, inst, renamed));
            } else if (inst->op == SpvOpFunctionCall) {
                ir_push(module, &state->sites,
                        (call_site){copy_of(module, inst, renamed), depth, in_continue, markers});
            }
        }
    }
}

static size_t words_of_inlined_calls(inliner *state, ir_function *function)
{
    size_t words = 0;
    for (push_calls(state, function, NULL, (call_site){0}); state->sites.count;) {
        const function_plan *callee = plan_of_callee(state, ir_pop(&state->sites).call);
        words += callee->is_inlined ? callee->callee.words : 0;
    }
    return words;
}

static uint64_t growth_of(const function_plan *plan)
{
    uint64_t added = (uint64_t)plan->callee.words * (plan->call_sites - 1);
    uint64_t saved = (uint64_t)CALL_WORDS * plan->call_sites;
    return added > saved ? added - saved : 0;
}

static void decide(pass_context *context, inliner *state, ir_function *function)
{
    ir_module *module = state->module;
    function_plan *plan = plan_of(state, ir_function_id(function));
    uint32_t control = function->head.label.operands[0];
    if (!plan->call_sites || !function->block_count || (control & SpvFunctionControlDontInlineMask))
        return;
    size_t inlined_words = words_of_inlined_calls(state, function);
    plan->callee = ir_study_callee(function);
    plan->callee.words += inlined_words;
    /* No one function gets all that is left. */
    if (growth_of(plan) > module->growth_left / 2)
        return;
    if (!plan->callee.has_single_exit) {
        const char *obstacle = ir_merge_returns(function);
        if (obstacle)
            pass_decline(context, function, obstacle);
        plan->callee = ir_study_callee(function);
        plan->callee.words += inlined_words;
    }
    plan->is_inlined = plan->callee.has_single_exit && growth_of(plan) <= module->growth_left;
    if (plan->is_inlined)
        module->growth_left -= growth_of(plan);
}

static void inline_into(inliner *state, ir_function *function)
{
    for (push_calls(state, function, NULL, (call_site){0}); state->sites.count;) {
        call_site site = ir_pop(&state->sites);
        const function_plan *plan = plan_of_callee(state, site.call);
        if (!plan->is_inlined || !ir_block_can_take_inlining(site.call->block) ||
            !ir_can_inline(&plan->callee, site.in_continue, site.depth))
            continue;
        ir_function *callee = ir_arg_function(state->module, site.call, 0);
        ir_inline_call(site.call, site.markers, state->renamed);
        push_calls(state, callee, state->renamed, site);
    }
}

/* Its DebugFunctionDefinition is a use too. */
static bool is_still_used(ir_module *module, ir_function *function)
{
    uint32_t own_uses = 0;
    if (module->has_debug_info) {
        ir_for_each_inst(inst, ir_entry_block(function))
            own_uses += ir_is_debug_op(module, inst, IR_DEBUG_FUNCTION_DEFINITION);
    }
    return ir_use_count(module, ir_function_id(function)) > own_uses;
}

static void inline_calls(pass_context *context)
{
    ir_module *module = context->module;
    if (module->first_function == module->last_function)
        return;
    ir_functions live = ir_live_functions(module);
    inliner state = {
        .module = module,
        .plans = ir_scratch(module, function_plan, live.count + 1),
        .plan_index = ir_map_new(module),
        .renamed = ir_map_new(module),
    };
    for (uint32_t index = 0; index < live.count; index++) {
        ir_remove_stray_blocks(live.items[index]);
        ir_map_set(state.plan_index, ir_function_id(live.items[index]), index + 1);
        for (push_calls(&state, live.items[index], NULL, (call_site){0}); state.sites.count;)
            plan_of_callee(&state, ir_pop(&state.sites).call)->call_sites++;
    }
    for (uint32_t index = 0; index < live.count; index++)
        decide(context, &state, live.items[index]);

    for (uint32_t index = live.count; index-- > 0;) {
        ir_function *function = live.items[index];
        ir_id id = ir_function_id(function);
        if (!plan_of(&state, id)->is_inlined || is_still_used(module, function) ||
            ir_has_decoration(module, id, SpvDecorationLinkageAttributes))
            inline_into(&state, function);
        else
            ir_function_remove(function);
    }
}

const pass_info pass_inline_calls = {
    .description = {"inline-entry-points-exhaustive", "Inline calls, as far as the module may grow",
                    NULL},
    .run_on_module = inline_calls,
    .needs_verified_input = true,
};
