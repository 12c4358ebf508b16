/* Splits a block in two. If it was dead, both halves are. */
#include "passes/fuzz/transformation.h"

enum {
    AT
};

static bool applicable(fuzzer *fuzz, const fuzz_field *fields)
{
    const ir_inst *point = fuzz_find_point(fuzz, fields[AT]);
    return point && fuzz_can_split(fuzz, point);
}

static void apply(fuzzer *fuzz, const fuzz_field *fields)
{
    fuzz_split(fuzz, fuzz_find_point(fuzz, fields[AT]));
}

const fuzz_kind fuzz_split_block = {
    .description = {"split-block", "Start a new block at an instruction", NULL},
    .fields = {{"at", FUZZ_POSITION, NULL}},
    .fresh_count = 1,
    .weight = 8,
    .propose = fuzz_propose_position,
    .applicable = applicable,
    .apply = apply,
};
