/* What the first line of each fault case demands, beyond a valid output and the same result. */
#ifndef TESTS_CORPUS_DEMANDS_H
#define TESTS_CORPUS_DEMANDS_H

#include "checks.h"

void check_demands(const specimen *fault, const char *passes, cli_module output);

#endif
