/* The `fuzz` setting. */
#include "passes/fuzz/fuzz.h"
#include "fixture.h"

#include <string.h>

static cli_module variant_of(cli_module module, uint64_t seed)
{
    fuzz_variant variant;
    fuzz_generate(module.words, module.word_count, &(fuzz_options){.seed = seed}, &variant);
    cr_assert_eq(variant.status, WHITTLE_CHANGED, "%s", variant.message);
    fuzz_log_free(&variant.log);
    return (cli_module){test_keep(variant.words), variant.word_count};
}

Test(fuzz, follows_the_passes_and_depends_on_seed_and_shader_alone)
{
    set_setting("FUZZ", "7");
    set_setting("LOG", "info");
    fixture mock = fixture_open();
    cli_module other = sample_for("Vertex", 1);
    cli_module expected = variant_of(rewritten_by(sample(), "default"), 7);
    cr_assert(goes_down_as(&mock, sample(), expected));
    cr_assert(goes_down_as(&mock, other, variant_of(rewritten_by(other, "default"), 7)));
    cr_assert(goes_down_as(&mock, sample(), expected));
    fixture_close(&mock);
    cr_assert_eq(count_in(logged(), ", fuzzed with "), 3);
}

Test(fuzz, needs_no_passes_and_obeys_the_filters)
{
    set_setting("FUZZ", "0");
    set_setting("PASSES", "none");
    set_setting("SKIP", "vertex");
    fixture mock = fixture_open();
    cr_assert(goes_down_as(&mock, sample(), variant_of(sample(), 0)));
    cr_assert(goes_down_as(&mock, sample_for("Vertex", 1), sample_for("Vertex", 1)));
    fixture_close(&mock);
}

Test(fuzz, a_mistyped_seed_leaves_it_off)
{
    const char *const seeds[] = {"-1", "seven", "18446744073709551616", "7x"};
    for (size_t i = 0; i < sizeof seeds / sizeof *seeds; i++) {
        set_setting("FUZZ", seeds[i]);
        fixture mock = fixture_open();
        cr_assert(goes_down_as(&mock, sample(), rewritten_by(sample(), "default")));
        fixture_close(&mock);
        cr_assert_eq(count_in(logged(), "is neither a seed"), i + 1);
    }
}

Test(fuzz, says_why_a_shader_is_left_alone)
{
    set_setting("FUZZ", "1");
    set_setting("PASSES", "none");
    cli_module cut = sample();
    cut.word_count--;
    fixture mock = fixture_open();
    cr_assert(goes_down_as(&mock, cut, cut));
    fixture_close(&mock);
    test_assert_contains(logged(), "is not fuzzed: malformed");
}

Test(fuzz, a_capture_keeps_a_log_that_replays)
{
    set_setting("FUZZ", "0x10");
    set_setting("CAPTURE", test_path("capture"));
    fixture mock = fixture_open();
    cli_module expected = variant_of(rewritten_by(sample(), "default"), 16);
    cr_assert(goes_down_as(&mock, sample(), expected));
    fixture_close(&mock);

    const char *shader = test_format("capture/%s.spv", hash_of(sample()));
    const char *log = test_format("capture/%s.%s.log", hash_of(sample()), hash_of(expected));
    cli_process replay = test_tool("fuzz", shader, "--replay", log, "-o", "again.spv");
    cr_assert_eq(replay.status, 0, "%s", replay.errors);
    cr_assert(test_identical(test_load_module(test_path("again.spv")), expected));
}
