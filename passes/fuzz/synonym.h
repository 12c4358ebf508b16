/* What the transformations that make a synonym share. */
#ifndef PASSES_FUZZ_SYNONYM_H
#define PASSES_FUZZ_SYNONYM_H

#include "passes/fuzz/transformation.h"

/* The fields that they start with: the synonym of VALUE is made just before AT. */
enum {
    FUZZ_AT,
    FUZZ_VALUE,
    FUZZ_SYNONYM_FIELDS
};

/* Picks an operand of `at`, for which the synonym can then stand in. */
void fuzz_propose_synonym(fuzzer *fuzz, ir_inst *at, fuzz_field *fields);

bool fuzz_can_make_synonym(fuzzer *fuzz, const fuzz_field *fields);

/* Records the fact, and puts the focus on AT. */
void fuzz_finish_synonym(fuzzer *fuzz, const fuzz_field *fields, ir_id synonym, ir_inst *point);

#endif
