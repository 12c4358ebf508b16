/* No pass, preset or order of passes changes what a program computes. The lists come from the
 * library, so a new pass is tested as soon as it exists. */
#include "harness.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_TRIALS = 64,
    MAX_RANDOM_STEPS = 12
};

static bool specializes(const char *list)
{
    whittle_passes passes;
    char message[1];
    return whittle_parse_passes(list, &passes, message, sizeof message) &&
           whittle_passes_specialize(&passes);
}

/* Every preset that has passes, or the list in WHITTLE_TEST_PASSES. */
static size_t preset_trials(trial *trials)
{
    trials[0] = (trial){.passes = getenv("WHITTLE_TEST_PASSES")};
    if (trials[0].passes)
        return 1;
    size_t count = 0;
    for (size_t i = 0; whittle_preset_at(i); i++) {
        const char *name = whittle_preset_at(i)->name;
        if (strcmp(name, "none") != 0)
            trials[count++] = (trial){.passes = name, .validation = specializes(name)};
    }
    return count;
}

/* Routes change with every second seed, so that each meets both forms. */
static driver_route route_of(uint64_t seed)
{
    return seed / GENERATOR_FORM_COUNT % DRIVER_ROUTE_COUNT;
}

Test(results, presets)
{
    trial trials[MAX_TRIALS];
    size_t count = preset_trials(trials);
    size_t changed[MAX_TRIALS] = {0};
    seed_range seeds = chosen_seeds(12);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        subject tested = varied_subject(seed);
        for (size_t i = 0; i < count; i++)
            changed[i] += check(&trials[i], &tested, route_of(seed));
        free_subject(&tested);
    }
    for (size_t i = 0; i < count; i++) {
        cr_expect_gt(2 * changed[i], seeds.end - seeds.first, "%s changes only %zu programs",
                     trials[i].passes, changed[i]);
        end_trial(&trials[i]);
    }
}

Test(results, each_pass_alone)
{
    trial trials[MAX_TRIALS] = {0};
    size_t count = 0;
    for (; whittle_pass_at(count); count++)
        trials[count].passes = whittle_pass_at(count)->name;
    uint64_t active = 0;
    seed_range seeds = chosen_seeds(2);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        subject tested = varied_subject(seed);
        for (size_t i = 0; i < count; i++)
            active |= (uint64_t)check(&trials[i], &tested, DRIVER_MODULE) << i;
        free_subject(&tested);
    }
    /* Some find work only after others have run, as they do in the next test. */
    cr_expect_gt(2 * (size_t)__builtin_popcountll(active), count, "most passes changed nothing");
    for (size_t i = 0; i < count; i++)
        end_trial(&trials[i]);
}

static const char *random_order(uint64_t seed)
{
    size_t count = 1;
    while (whittle_pass_at(count))
        count++;
    const char *list = whittle_pass_at(generator_random(&seed) % count)->name;
    for (uint64_t more = 1 + generator_random(&seed) % MAX_RANDOM_STEPS; more > 0; more--)
        list = test_format("%s,%s", list, whittle_pass_at(generator_random(&seed) % count)->name);
    return list;
}

Test(results, random_orders)
{
    size_t changed = 0;
    seed_range seeds = chosen_seeds(10);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        subject tested = varied_subject(seed);
        trial layer = {.passes = random_order(seed)};
        changed += check(&layer, &tested, DRIVER_MODULE);
        end_trial(&layer);
        free_subject(&tested);
    }
    cr_expect_gt(2 * changed, seeds.end - seeds.first, "only %zu programs changed", changed);
}

Test(results, shapes)
{
    trial trials[MAX_TRIALS];
    size_t count = preset_trials(trials);
    seed_range seeds = chosen_seeds(GENERATOR_SHAPE_COUNT - 1);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        generator_shape shape = 1 + seed % (GENERATOR_SHAPE_COUNT - 1);
        subject tested = make_subject((generator_options){
            .seed = seed,
            .form = seed % GENERATOR_FORM_COUNT,
            .shape = shape,
            .bytes = 6000,
            .count = shape == GENERATOR_CALL_TREE ? 3 : 6,
        });
        for (size_t i = 0; i < count; i++)
            cr_expect(check(&trials[i], &tested, DRIVER_MODULE), "%s leaves %s alone",
                      trials[i].passes, generator_shape_names[shape]);
        free_subject(&tested);
    }
    for (size_t i = 0; i < count; i++)
        end_trial(&trials[i]);
}
