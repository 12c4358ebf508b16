/* A module's life: the one place that a failure returns to. */
#include "ir/decode.h"

#include <stdarg.h>
#include <stdio.h>

/* In steps of about one instruction visited. The most that the tests' modules take is a few hundred
 * for each word. */
enum {
    WORK_PER_WORD = 2000,
    WORK_FOR_ANY_MODULE = 20000000
};

enum {
    GROWTH_FOR_ANY_MODULE = 4096
};

void ir_fail(ir_module *module, whittle_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(module->message, WHITTLE_MESSAGE_SIZE, format, arguments);
    va_end(arguments);
    module->status = status;
    longjmp(module->boundary, 1);
}

/* The module is the caller's, so no local of this function changes between the two returns. */
IR_HOT __attribute__((noinline)) static void
run_guarded(ir_module *module, const uint32_t *words, size_t word_count, ir_job *job, void *context)
{
    if (setjmp(module->boundary))
        return;
    ir_parse(module, words, word_count);
    job(module, context);
    module->status = module->version ? WHITTLE_CHANGED : WHITTLE_UNCHANGED;
}

IR_HOT whittle_status ir_with_closed_module(const uint32_t *words, size_t word_count,
                                            const whittle_allocator *allocator, ir_job *job,
                                            void *context, char message[WHITTLE_MESSAGE_SIZE])
{
    ir_module module = {
        .work_left = WORK_FOR_ANY_MODULE + (uint64_t)WORK_PER_WORD * word_count,
        .growth_left = GROWTH_FOR_ANY_MODULE + word_count / 2,
        .message = message,
    };
    message[0] = '\0';
    ir_memory_init(&module.memory, allocator, word_count * sizeof *words);
    run_guarded(&module, words, word_count, job, context);
    ir_free(&module.memory, module.unfinished_output);
    ir_free(&module.memory, module.annotations);
    ir_free(&module.memory, module.ids);
    ir_memory_free(&module.memory);
    return module.status;
}

typedef struct inner_job {
    ir_job *run;
    void *context;
} inner_job;

static void open_globals_first(ir_module *module, void *context)
{
    const inner_job *job = context;
    ir_section_list(module, IR_GLOBALS);
    job->run(module, job->context);
}

whittle_status ir_with_module(const uint32_t *words, size_t word_count,
                              const whittle_allocator *allocator, ir_job *job, void *context,
                              char message[WHITTLE_MESSAGE_SIZE])
{
    return ir_with_closed_module(words, word_count, allocator, open_globals_first,
                                 &(inner_job){job, context}, message);
}
