/* The optimizer's passes as moves. An opportunity is a list of them, run on the whole module. */
#include "passes/pass.h"
#include "passes/reduce/finder.h"

enum {
    STRIP,
    FREEZE,
    INLINE,
    FIRST_OPTIMIZATION
};

static const char *const lists[] = {
    [STRIP] = "strip-debug",
    [FREEZE] = "freeze-spec-const",
    [INLINE] = "inline-entry-points-exhaustive",
    "private-to-local,scalar-replacement,ssa-rewrite",
    "simplify-instructions,ccp,eliminate-dead-branches,redundancy-elimination",
    "eliminate-dead-code-aggressive,remove-switch-wrappers",
};

static void find_debug_info(reduce_context *context)
{
    ir_inst *names = ir_section_list(context->module, IR_DEBUG);
    if (names->next != names || context->module->has_debug_info)
        reduce_offer(context, NULL, STRIP);
}

/* The defaults need not be values that the shader works with. */
static void find_freezing(reduce_context *context)
{
    const reduce_options *options = context->options;
    if (options->specialization || !(options->keep_interface || options->keep_defined))
        reduce_offer(context, NULL, FREEZE);
}

static void find_inlining(reduce_context *context)
{
    if (context->module->first_function != context->module->last_function)
        reduce_offer(context, NULL, INLINE);
}

static void find_optimizations(reduce_context *context)
{
    for (uint32_t list = FIRST_OPTIMIZATION; list < sizeof lists / sizeof *lists; list++)
        reduce_offer(context, NULL, list);
}

static void apply(reduce_context *context, ir_inst *inst, uint32_t list)
{
    (void)inst;
    whittle_specialization values = {.execution_model = WHITTLE_ANY_MODEL};
    if (context->options->specialization) {
        values.values = context->options->specialization->values;
        values.value_count = context->options->specialization->value_count;
    }
    whittle_passes passes;
    if (!whittle_parse_passes(lists[list], &passes, NULL, 0))
        ir_fail(context->module, WHITTLE_INTERNAL, "a pass of '%s' is missing", lists[list]);
    pass_run_pipeline(context->module,
                      &(whittle_options){.passes = &passes, .specialization = &values});
}

#define FINDER(finder, title)                                                                      \
    const reduce_finder reduce_##finder = {                                                        \
        .name = (title), .find = find_##finder, .apply = apply, .keeps_meaning = true};

FINDER(debug_info, "debug info")
FINDER(freezing, "freezing")
FINDER(inlining, "inlining")
FINDER(optimizations, "optimizations")
