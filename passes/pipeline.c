/* Runs a list of passes on a module, and the library's words-in, words-out call around that. */
#include "passes/pass.h"

#include "ir/edit.h"
#include "ir/inspect.h"
#include "ir/legalize.h"
#include "passes/catalog.h"

static void report(const pass_context *context, whittle_event event)
{
    event.pass = context->name;
    if (context->options->on_event)
        context->options->on_event(context->options->user, &event);
}

void pass_decline(pass_context *context, const ir_function *function, const char *reason)
{
    if (!context->options->on_event)
        return;
    char text[WHITTLE_MESSAGE_SIZE];
    (void)snprintf(text, sizeof text, "function %%%u is left alone: %s", ir_function_id(function),
                   reason);
    report(context, (whittle_event){.kind = WHITTLE_PASS_DECLINED, .text = text});
}

bool pass_has_settled(const pass_info *pass, const ir_function *function)
{
    size_t index = 0;
    while (pass_at(index) != pass)
        index++;
    return function->settled_version == function->version &&
           (function->settled_passes >> index) & 1;
}

static void note_version(ir_function *function)
{
    if (function->settled_version != function->version)
        function->settled_passes = 0;
    function->settled_version = function->version;
}

static void run_on_functions(pass_context *context, size_t index)
{
    ir_module *module = context->module;
    uint64_t bit = UINT64_C(1) << index;
    ir_for_each_function(function, module) {
        note_version(function);
        if (!function->block_count || (function->settled_passes & bit))
            continue;
        ir_mark mark = ir_scratch_mark(module);
        pass_at(index)->run_on_function(context, function);
        ir_scratch_release(module, mark);
        note_version(function);
        function->settled_passes |= bit;
    }
}

/* Only the optimizer's passes and freezing replace values or make variables. */
void pass_legalize(pass_context *context)
{
    if (context->needs_legalizing)
        ir_legalize(context->module);
    context->needs_legalizing = false;
}

static bool run_pass(pass_context *context, size_t index)
{
    ir_module *module = context->module;
    const pass_info *pass = pass_at(index);
    uint32_t version = module->version;
    ir_mark mark = ir_scratch_mark(module);
    context->name = pass->description.name;
    report(context, (whittle_event){.kind = WHITTLE_PASS_BEGIN});
    if (!pass->opens_globals)
        ir_section_list(module, IR_GLOBALS);
    if (pass->run_on_module)
        pass->run_on_module(context);
    else
        run_on_functions(context, index);
    ir_settle(module);
    bool changed = module->version != version;
    if (changed && pass->needs_pipeline) {
        /* New constants are new work in functions that have not changed. No other pass changes
         * what a global means to a function without editing that function. */
        ir_for_each_function(function, module)
            function->settled_passes = 0;
    }
    context->needs_legalizing |= changed && (pass->needs_verified_input || pass->needs_pipeline);
    report(context, (whittle_event){.kind = WHITTLE_PASS_END, .changed = changed});

    if (context->options->snapshots) {
        pass_legalize(context);
        uint32_t *words = ir_scratch(module, uint32_t, module->word_count);
        ir_emit(module, words);
        report(context, (whittle_event){.kind = WHITTLE_PASS_OUTPUT,
                                        .words = words,
                                        .word_count = module->word_count});
    }
    ir_scratch_release(module, mark);
    return changed;
}

IR_HOT uint64_t pass_run_pipeline(ir_module *module, const whittle_options *options)
{
    const whittle_passes *passes = options->passes ? options->passes : &pass_default_list;
    pass_context context = {.module = module, .options = options};
    bool verifies_input = options->verify;
    for (size_t step = 0; step < passes->count; step++) {
        const pass_info *pass = step < WHITTLE_MAX_STEPS ? pass_at(passes->steps[step]) : NULL;
        if (!pass)
            ir_fail(module, WHITTLE_UNSUPPORTED, "step %zu of the list is no pass", step + 1);
        verifies_input |= pass->needs_verified_input;
    }
    ir_limit_memory(module);
    if (verifies_input && module->was_verified)
        ir_open_all(module);
    else if (verifies_input)
        ir_verify(module, WHITTLE_MALFORMED);

    uint64_t changed_by = 0;
    for (size_t step = 0; step < passes->count; step++) {
        if (!run_pass(&context, passes->steps[step]))
            continue;
        changed_by |= UINT64_C(1) << passes->steps[step];
        if (options->verify)
            ir_verify(module, WHITTLE_INTERNAL);
    }
    pass_legalize(&context);
    return changed_by;
}

typedef struct optimization {
    const whittle_options *options;
    bool was_verified;
    whittle_result *result;
} optimization;

IR_HOT static void optimize(ir_module *module, void *context)
{
    const optimization *job = context;
    module->was_verified = job->was_verified;
    uint64_t changed_by = pass_run_pipeline(module, job->options);
    if (!changed_by)
        return;
    job->result->words = ir_emit_copy(module);
    job->result->word_count = module->word_count;
    job->result->changed_by = changed_by;
}

IR_HOT whittle_status pass_optimize(const uint32_t *words, size_t word_count,
                                    const whittle_options *options, bool was_verified,
                                    whittle_result *result)
{
    optimization job = {options, was_verified, result};
    result->words = NULL;
    result->word_count = 0;
    result->changed_by = 0;
    result->status = ir_with_closed_module(words, word_count, options->allocator, optimize, &job,
                                           result->message);
    return result->status;
}

IR_HOT whittle_status whittle_optimize(const uint32_t *words, size_t word_count,
                                       const whittle_options *options, whittle_result *result)
{
    static const whittle_options defaults = {0};
    return pass_optimize(words, word_count, options ? options : &defaults, false, result);
}

void whittle_release(whittle_result *result, const whittle_allocator *allocator)
{
    allocator = ir_allocator_or_default(allocator);
    if (result->words)
        allocator->release(allocator->user, result->words);
    result->words = NULL;
    result->word_count = 0;
}

const char *whittle_status_name(whittle_status status)
{
    static const char names[][16] = {
        [WHITTLE_CHANGED] = "changed",         [WHITTLE_UNCHANGED] = "unchanged",
        [WHITTLE_MALFORMED] = "malformed",     [WHITTLE_UNSUPPORTED] = "unsupported",
        [WHITTLE_LIMIT] = "over a limit",      [WHITTLE_NO_MEMORY] = "out of memory",
        [WHITTLE_INTERNAL] = "internal fault",
    };
    return status <= WHITTLE_INTERNAL ? names[status] : "unknown";
}

const char *whittle_version(void)
{
    return WHITTLE_VERSION;
}

const char *whittle_grammar_version(void)
{
    return ir_grammar_version;
}
