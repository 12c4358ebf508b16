/* Runs generated programs with and without the layer, and compares their results. */
#ifndef TESTS_RESULTS_HARNESS_H
#define TESTS_RESULTS_HARNESS_H

#include "tests/generator/generator.h"
#include "tests/support/driver.h"
#include "tests/support/modules.h"

/* From WHITTLE_TEST_SEED and WHITTLE_TEST_PROGRAMS, else a sample of `usual_count`. */
typedef struct seed_range {
    uint64_t first, end;
} seed_range;

seed_range chosen_seeds(uint64_t usual_count);

/* A program with the specialization values that it runs under. */
typedef struct subject {
    generator_options options;
    generator_program program;
    bool has_expected;
    driver_buffer expected;
} subject;

/* The seed's small program. Neighbouring seeds alternate between the forms. */
subject varied_subject(uint64_t seed);
subject make_subject(generator_options options);
void free_subject(subject *tested);
cli_module subject_module(const subject *tested);

driver_buffer run_subject(driver *gpu, const subject *tested, driver_route route);

/* What the bare driver computes. */
const driver_buffer *expected_result(subject *tested);

/* Fails the test, but lets it go on; names the program and saves it. */
void report(const subject *tested, const char *passes, const char *problem);

/* A device under one list of passes. */
typedef struct trial {
    const char *passes;
    bool validation;
    driver *gpu; /* opened at first need */
} trial;

/* Checks that the output is valid, that the layer handed it down, and that it gives the expected
 * result. Returns whether the passes changed the program; if not, there is nothing to run. */
bool check(trial *layer, subject *tested, driver_route route);
void end_trial(trial *layer);

#endif
