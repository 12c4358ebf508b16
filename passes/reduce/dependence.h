/* What instructions depend on besides their operands, for --keep-defined: the writes and calls that
 * can come before them, and the branches that can skip them. It is a snapshot of the live
 * functions. */
#ifndef PASSES_REDUCE_DEPENDENCE_H
#define PASSES_REDUCE_DEPENDENCE_H

#include "passes/reduce/finder.h"

/* Times count instructions as if all calls were inlined, from the start of a function or of the
 * shader. What is in a loop can happen as late as its end. */
typedef struct reduce_event {
    ir_inst *inst;
    ir_inst original;          /* as it was */
    uint32_t earliest, latest; /* from the start of its function */
    bool repeats;              /* it is in a loop */
    struct reduce_event *next;
} reduce_event;

typedef struct reduce_dependence {
    ir_module *module;
    ir_functions functions; /* callees first */

    /* By id: a function's calls, a call itself, or the writes to a variable or through a parameter.
     * Those to all other memory are at 0, and the barriers at `barriers`. */
    reduce_event **events;
    ir_id barriers; /* a type's id, which is free for that */

    ir_map *latest;      /* by a value's id, from the start of its function */
    ir_map *first_start; /* by function, from the start of the shader */

    ir_map *exit_before; /* by label: the last block whose break, continue or return can skip it */
    ir_map *position;    /* by parameter: which operand of a call it is */

    /* Lists of the reachable blocks that lie directly in a function, or in a header's construct. */
    ir_map *first_inside, *next_beside;
} reduce_dependence;

/* In scratch memory. */
reduce_dependence reduce_find_dependence(ir_module *module);

bool reduce_is_pointer(ir_module *module, const ir_inst *def);

/* The key in `events` of what a pointer points into. */
ir_id reduce_memory_of(ir_module *module, ir_id pointer);

/* A sum that stays at the end of time once it gets there. */
static inline uint32_t reduce_add_times(uint32_t first, uint32_t second)
{
    return first > UINT32_MAX - second ? UINT32_MAX : first + second;
}

/* Whether some values of this operand make the instruction or its result undefined. */
bool reduce_is_risky_operand(ir_module *module, const ir_inst *inst, uint32_t index);

#endif
