/* Valid modules that are extreme in one direction each, at any size. */
#ifndef TESTS_HARDENING_SHAPES_H
#define TESTS_HARDENING_SHAPES_H

#include "tests/support/snippet.h"

/* In the parts, <text> is repeated as by snippet_repeat, and $ is the number of copies. */
typedef struct shape {
    const char *name;
    snippet parts;
    unsigned most;     /* copies that SPIR-V's own limits allow; 0 for any number */
    bool is_quadratic; /* SSA form, or the annotations spelled out, need that many words */
} shape;

/* Ends with a row whose name is NULL. */
extern const shape shapes[];

const shape *shape_named(const char *name);
cli_module shape_assemble(const shape *wanted, unsigned copies);

#endif
