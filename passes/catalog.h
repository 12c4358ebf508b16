/* Every pass. To add one, write its file and give it a row here. */
#ifndef PASSES_CATALOG_H
#define PASSES_CATALOG_H

#include "passes/pass.h"

/* The first three are the default list, in its order. */
#define PASS_TABLE(ROW)                                                                            \
    ROW(merge_return)                                                                              \
    ROW(lcssa)                                                                                     \
    ROW(dead_constants)                                                                            \
    ROW(ccp)                                                                                       \
    ROW(spec_defaults)                                                                             \
    ROW(freeze)                                                                                    \
    ROW(strip_debug)                                                                               \
    ROW(compact_ids)

#define PASS_DECLARATION(name) extern const pass_info pass_##name;
PASS_TABLE(PASS_DECLARATION)

extern const whittle_passes pass_default_list;

#endif
