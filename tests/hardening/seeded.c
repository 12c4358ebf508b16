/* A short, seeded run of each target. WHITTLE_TEST_MUTANTS makes it longer. */
#include "tests/hardening/targets/target.h"

#include "tests/support/system.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

enum {
    MUTANTS = 600,
    MUTANTS_PER_SEED = 30
};

/* The damage of a mutant that was accepted is kept, so that it adds up. */
static void run_mutants(const hardening_target *target)
{
    const char *wanted = getenv("WHITTLE_TEST_MUTANTS");
    size_t count = wanted ? strtoul(wanted, NULL, 10) : MUTANTS;
    target_input parent = {test_keep(malloc(TARGET_MAX_INPUT)), 0};
    target_input mutant = {test_keep(malloc(TARGET_MAX_INPUT)), 0};
    size_t accepted = 0;
    for (size_t index = 0; index < count; index++) {
        if (index % MUTANTS_PER_SEED == 0)
            target->make_seed(&parent, index / MUTANTS_PER_SEED);
        uint64_t random = index;
        target_set_input(&mutant, parent.bytes, parent.size);
        target->mutate(&mutant, &random);
        if (target->run(mutant.bytes, mutant.size)) {
            accepted++;
            if (index % 8 == 0)
                target_set_input(&parent, mutant.bytes, mutant.size);
        }
    }
    cr_assert_gt(accepted, count / 10, "%zu of %zu were accepted", accepted, count);
    cr_assert_lt(accepted, count, "no damage was noticed");
}

#define SEEDED_RUN(name)                                                                           \
    Test(seeded, name)                                                                             \
    {                                                                                              \
        run_mutants(&target_##name);                                                               \
    }

SEEDED_RUN(passes)
SEEDED_RUN(finders)
SEEDED_RUN(variants)
SEEDED_RUN(log)
SEEDED_RUN(settings)
SEEDED_RUN(index)
