/* Every pass. To add one, write its file and give it a row here. */
#ifndef PASSES_CATALOG_H
#define PASSES_CATALOG_H

#include "passes/pass.h"

/* The first three are the default list, in its order. */
#define PASS_TABLE(ROW)                                                                            \
    ROW(merge_return)                                                                              \
    ROW(lcssa)                                                                                     \
    ROW(dead_constants)                                                                            \
    ROW(dead_functions)                                                                            \
    ROW(inline_calls)                                                                              \
    ROW(private_to_local)                                                                          \
    ROW(scalar_replacement)                                                                        \
    ROW(ssa_rewrite)                                                                               \
    ROW(forward_stores)                                                                            \
    ROW(copy_arrays)                                                                               \
    ROW(simplify)                                                                                  \
    ROW(value_numbering)                                                                           \
    ROW(dead_branches)                                                                             \
    ROW(switch_wrappers)                                                                           \
    ROW(merge_blocks)                                                                              \
    ROW(if_conversion)                                                                             \
    ROW(dead_code)                                                                                 \
    ROW(dead_variables)                                                                            \
    ROW(dead_types)                                                                                \
    ROW(loop_unroll)                                                                               \
    ROW(loop_invariants)                                                                           \
    ROW(ccp)                                                                                       \
    ROW(spec_defaults)                                                                             \
    ROW(freeze)                                                                                    \
    ROW(strip_debug)                                                                               \
    ROW(compact_ids)                                                                               \
    ROW(defer_unrolling)

#define PASS_DECLARATION(name) extern const pass_info pass_##name;
PASS_TABLE(PASS_DECLARATION)

extern const whittle_passes pass_default_list;

#endif
