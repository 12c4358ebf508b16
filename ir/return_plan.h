/* What the three files that merge returns share. For ir/ alone; ir/returns.c has the overview. */
#ifndef IR_RETURN_PLAN_H
#define IR_RETURN_PLAN_H

#include "ir/close.h"

/* How a returning invocation gets one step further: from a return, a guard or a join. */
typedef struct return_edge {
    ir_side_edge side;      /* `from` is set once that block exists */
    const ir_block *origin; /* the old block that returns, or the guarded header */
    struct landing *source; /* NULL for an old block */
} return_edge;

/* A new block that returning invocations pass: a guard or a join. */
typedef struct landing {
    ir_exit exit; /* for a join, only `block` and `side_edges`, and `header` if it has one */
    return_edge onward;
    struct landing *target; /* NULL if it returns */
    struct landing *join;   /* of the selection that a guard outside all loops and switches heads */
    uint32_t depth;         /* of a join, among joins */
    ir_id value;            /* what is returned through it */
} landing;

typedef IR_VECTOR(landing *) landings;

typedef struct return_plan {
    ir_function *function;
    ir_closure closure;
    landings guards; /* inner ones first */
    landings joins;  /* outer ones first */
    landing *wrapper;
    ir_blocks bypassed; /* empty merges that only led to a return */
    ir_escapes escapes;
    bool has_dominators;
} return_plan;

/* Plans for a structured function without needless unreachable blocks. NULL, or the obstacle. */
const char *ir_plan_returns(return_plan *plan);
void ir_plan_unstructured_returns(return_plan *plan);

/* Finds the uses that the guards would cut off from their definitions. False if one is beyond
 * repair. */
bool ir_plan_repairs(return_plan *plan);
void ir_repair_values(return_plan *plan);

#endif
