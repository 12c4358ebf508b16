/* What the fuzzer's tests share. What a function returns lives until the test ends. */
#ifndef TESTS_FUZZ_FIXTURE_H
#define TESTS_FUZZ_FIXTURE_H

#include "passes/fuzz/fuzz.h"
#include "tests/support/modules.h"

#include <criterion/criterion.h>

#define LOG_HEADER "whittle-fuzz-log version=1 input=0000000000000000\n"

/* A fragment shader with `body` after its first label, %1, and `more` functions after it. It has
 * %void, %bool, %uint, %float, %true, %one, %half, a Function pointer type %local, the float %input
 * and %output, and a storage buffer %buffer of one uint, with the pointer type %stored. */
cli_module shader_with(const char *body, const char *more);

cli_module module_of(const fuzz_variant *variant);

/* All the records must apply, and give a valid module. */
cli_module apply_records(cli_module input, const char *records);

/* All but the last must apply. */
void assert_last_refused(cli_module input, const char *records);

/* Whether the fuzzer knows, after the records, that the block of a position is dead. */
bool is_known_dead(cli_module input, const char *records, const char *position);

#endif
