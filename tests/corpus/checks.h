/* Checks that hold for every valid module. A failure names the module and lets the test go on. */
#ifndef TESTS_CORPUS_CHECKS_H
#define TESTS_CORPUS_CHECKS_H

#include "tests/support/modules.h"

typedef struct specimen {
    const char *path;
    cli_module module;
    cli_target target; /* the strictest rules that it meets, which outputs must meet too */
} specimen;

/* Loads the file at `path`. False for assembly that is newer than this toolchain. */
bool load_specimen(specimen *tested);

/* False if the module is valid under no rules. */
bool choose_target(specimen *tested);

/* With every function open and every instruction encoded anew. */
void check_round_trip(const specimen *tested);

/* The passes do not fail and their output is valid. Returns it, or the input if it is unchanged. */
cli_module check_passes(const specimen *tested, const char *passes);

/* Every preset, then every pass; NULL past the last. */
const char *pass_list_at(size_t index, bool *is_preset);

bool has_several_returns(cli_module module);

#endif
