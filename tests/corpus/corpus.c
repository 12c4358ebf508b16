/* Real modules round-trip, and stay valid under every preset and every pass alone. */
#include "checks.h"

#include "cli/support/file.h"
#include "tests/support/find.h"

#include <criterion/criterion.h>
#include <stdlib.h>

enum {
    /* Unless WHITTLE_TEST_EXHAUSTIVE is set, a module meets one in so many of the single passes. */
    PASS_SAMPLING = 10
};

static void check_lists(const specimen *tested, size_t turn)
{
    bool exhaustive = getenv("WHITTLE_TEST_EXHAUSTIVE");
    bool is_preset;
    const char *list;
    for (size_t i = 0; (list = pass_list_at(i, &is_preset)); i++) {
        if (exhaustive || is_preset || (turn + i) % PASS_SAMPLING == 0)
            check_passes(tested, list);
    }
}

static void check_folder(const char *name, const char *pattern)
{
    test_files files = test_find_files(test_shared_path(name), pattern);
    size_t valid = 0;
    size_t returning = 0;
    size_t still_returning = 0;
    for (size_t i = 0; i < files.count; i++) {
        specimen tested = {.path = files.paths[i]};
        if (!load_specimen(&tested) || !choose_target(&tested))
            continue;
        valid++;
        check_round_trip(&tested);
        check_lists(&tested, i);
        if (!has_several_returns(tested.module))
            continue;
        returning++;
        test_optimized merged = test_try_passes(tested.module, "default", NULL);
        if (has_several_returns(merged.module)) {
            still_returning++;
            cr_log_info("%s keeps several returns: %s", tested.path, merged.declines);
        }
    }
    cr_log_info("%s: %zu of %zu are valid; %zu have several returns, and %zu keep them", name,
                valid, files.count, returning, still_returning);
    /* An old validator refuses every module from Slang, which is a third of the samples. */
    cr_expect_gt(2 * valid, files.count, "only %zu modules are valid", valid);
    cr_expect_gt(returning, 0);
    cr_expect_leq(100 * still_returning, returning);
    test_free_files(&files);
}

Test(corpus, samples)
{
    check_folder("corpus/samples", "*.spv");
}

Test(corpus, captured)
{
    check_folder("corpus/captured", "*.spv");
}

Test(corpus, assembly)
{
    check_folder("corpus/assembly", "*.spvasm");
}
