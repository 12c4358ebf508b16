/* Running passes in tests, through the library's interface. */
#include "tests/support/modules.h"

#include <criterion/criterion.h>

static void collect_decline(void *user, const whittle_event *event)
{
    const char **declines = user;
    if (event->kind == WHITTLE_PASS_DECLINED)
        *declines = test_format("%s%s: %s\n", *declines, event->pass, event->text);
}

static test_optimized optimize(cli_module input, const char *passes,
                               const whittle_specialization *specialization, bool verify)
{
    whittle_passes steps;
    char message[2048];
    if (!whittle_parse_passes(passes, &steps, message, sizeof message))
        cr_assert_fail("%s", message);

    test_optimized optimized = {.module = input, .declines = ""};
    whittle_options options = {
        .passes = &steps,
        .specialization = specialization,
        .verify = verify,
        .on_event = collect_decline,
        .user = &optimized.declines,
    };
    whittle_result result;
    optimized.status = whittle_optimize(input.words, input.word_count, &options, &result);
    optimized.message = test_format("%s", result.message);
    if (optimized.status == WHITTLE_CHANGED)
        optimized.module = (cli_module){test_keep(result.words), result.word_count};
    return optimized;
}

test_optimized test_try_passes(cli_module input, const char *passes,
                               const whittle_specialization *specialization)
{
    test_optimized verified = optimize(input, passes, specialization, true);
    /* Verifying opens everything, and so hides the short cuts for what is closed. */
    if (verified.status <= WHITTLE_UNCHANGED &&
        !test_identical(verified.module, optimize(input, passes, specialization, false).module))
        cr_assert_fail("%s gives other output without verify", passes);
    return verified;
}

test_optimized test_try_unverified(cli_module input, const char *passes)
{
    return optimize(input, passes, NULL, false);
}

test_optimized test_run_passes(cli_module input, const char *passes)
{
    test_assert_valid(input);
    test_optimized optimized = test_try_passes(input, passes, NULL);
    if (optimized.status == WHITTLE_CHANGED)
        test_assert_valid(optimized.module);
    else if (optimized.status != WHITTLE_UNCHANGED)
        cr_assert_fail("%s: %s: %s", passes, whittle_status_name(optimized.status),
                       optimized.message);
    return optimized;
}

void test_assert_rewrites(const char *passes, const char *before, const char *after)
{
    test_optimized optimized = test_run_passes(test_assemble(before), passes);
    cr_assert_str_empty(optimized.declines, "declined: %s", optimized.declines);
    cr_assert(optimized.status == WHITTLE_CHANGED, "%s changed nothing", passes);
    test_assert_same(optimized.module, test_assemble(after));
}

void test_assert_unchanged(const char *passes, const char *text)
{
    test_optimized optimized = test_run_passes(test_assemble(text), passes);
    cr_assert_str_empty(optimized.declines, "declined: %s", optimized.declines);
    if (optimized.status != WHITTLE_UNCHANGED)
        cr_assert_fail("%s changed the module:\n%s", passes, test_disassemble(optimized.module));
}
