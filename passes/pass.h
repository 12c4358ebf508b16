/* What a pass is, and what the pipeline gives it. */
#ifndef PASSES_PASS_H
#define PASSES_PASS_H

#include "ir/module.h"

typedef struct pass_context {
    ir_module *module;
    const whittle_options *options;
    const char *name; /* of the running pass */
    bool needs_legalizing;
    bool defers_unrolling; /* set by defer-unrolling, for loop-unroll */
} pass_context;

/* A pass has one of the two entries. Scratch memory is released after each call. */
typedef struct pass_info {
    whittle_description description;
    void (*run_on_module)(pass_context *context);

    /* Gets each function with a body, closed if nothing has opened it yet. It does not get one
     * again that no other pass has changed since. */
    void (*run_on_function)(pass_context *context, ir_function *function);

    /* It may assume that the module has passed ir_verify, and so that all functions are open. */
    bool needs_verified_input;

    /* It opens the globals when it needs them. For any other pass, the pipeline does. */
    bool opens_globals;

    /* It is right only where one pipeline's values are known, not when a module is created. */
    bool needs_pipeline;
} pass_info;

/* Tells the user why the pass leaves a function alone. */
void pass_decline(pass_context *context, const ir_function *function, const char *reason);

/* Whether nothing has changed the function since that pass had it. */
bool pass_has_settled(const pass_info *pass, const ir_function *function);

/* Runs ir_legalize now, if an earlier pass calls for it. The pipeline does so before it emits. */
void pass_legalize(pass_context *context);

/* Runs the options' passes on a parsed module. Returns which changed it, as in whittle_result. */
uint64_t pass_run_pipeline(ir_module *module, const whittle_options *options);

/* whittle_optimize. With `was_verified`, the same passes have succeeded on the same words before.
 */
whittle_status pass_optimize(const uint32_t *words, size_t word_count,
                             const whittle_options *options, bool was_verified,
                             whittle_result *result);

/* NULL past the last one. */
const pass_info *pass_at(size_t index);

#endif
