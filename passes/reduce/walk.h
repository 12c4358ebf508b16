/* The walk of --keep-defined, which defined.c describes: its state, and what its files share. */
#ifndef PASSES_REDUCE_WALK_H
#define PASSES_REDUCE_WALK_H

#include "passes/reduce/dependence.h"

typedef enum fact_kind {
    KEPT,     /* of a value: it stays, and so do its hazards */
    RUNS,     /* the same of a function, or of a header's construct */
    VALUE,    /* what an id is */
    RANGE,    /* the same, but for what a mask hides */
    HAZARD,   /* an instruction's operands that have a limited domain */
    CONTROL,  /* of a label: which branches decide whether the block runs */
    DECISION, /* of a label: where its terminator goes */
    RESULT,   /* of a function: what it returns */
    CONTENT,  /* of memory, up to a time: what is written to it */
    WRITTEN,  /* the same, but only where. Of a function or the barriers: that they happen */
    FACT_KIND_COUNT
} fact_kind;

typedef struct fact {
    fact_kind kind;
    ir_id id;
    uint32_t until;
} fact;

typedef IR_VECTOR(fact) facts;

/* Its time counts from the start of the function, which depends on the calls that stay. */
typedef struct shared_read {
    fact wanted;
    ir_id function;
} shared_read;

typedef struct reduce_hazards {
    ir_module *module;
    reduce_context *context;
    reduce_dependence now;
    const reduce_dependence *base;       /* from before the edits */
    const struct reduce_hazards *before; /* in the second walk */
    ir_map *prints[FACT_KIND_COUNT];     /* of the facts that are needed, or their times; never 0 */
    bool *doomed;                        /* by key_of: what is to be removed */
    ir_map *awaited;       /* values with a use that stays, in constructs that may yet go */
    ir_map *output_writes; /* by variable: a print of where it is written */
    facts pending;
    facts deferred; /* those of memory, which wait until no other is pending */
    IR_VECTOR(shared_read) reads;
} reduce_hazards;

static inline _Noreturn void refuse(ir_module *module, ir_id id)
{
    ir_fail(module, WHITTLE_UNSUPPORTED, "a change to %%%u could add undefined behaviour", id);
}

/* Before any edit, an instruction without a result is known by its place in the input. */
static inline uint32_t key_of(const ir_module *module, const ir_inst *inst)
{
    if (inst->result || !inst->block || (inst->flags & IR_INST_OWNS_WORDS))
        return inst->result;
    return module->input_bound + (uint32_t)(inst->operands - module->first_function->begin);
}

static inline bool is_doomed(const reduce_hazards *walk, const ir_inst *inst)
{
    return !walk->before && walk->doomed[key_of(walk->module, inst)];
}

static inline void need(reduce_hazards *walk, fact_kind kind, ir_id id)
{
    if (!ir_map_get(walk->prints[kind], id))
        ir_push(walk->module, &walk->pending, (fact){kind, id, 0});
}

/* Each later time costs another walk over the memory's writes. So the fact waits, and most are
 * overtaken by a later one meanwhile. */
static inline void need_writes(reduce_hazards *walk, fact wanted)
{
    if (wanted.until <= ir_map_get(walk->prints[wanted.kind], wanted.id))
        return;
    ir_map_set(walk->prints[wanted.kind], wanted.id, wanted.until);
    ir_push(walk->module, &walk->deferred, wanted);
}

static inline void settle(reduce_hazards *walk, fact_kind kind, ir_id id, uint64_t print)
{
    uint32_t short_print = (uint32_t)(print >> 32 ^ print) | 1;
    ir_map_set(walk->prints[kind], id, short_print);
    if (walk->before && kind >= VALUE && ir_map_get(walk->before->prints[kind], id) != short_print)
        refuse(walk->module, id);
}

/* A function's own memory goes by the function's time, and all else by the shader's. */
static inline bool is_local(const reduce_hazards *walk, ir_id memory)
{
    const ir_inst *def = ir_find_def(walk->module, memory);
    return def && def->block && def->op != SpvOpFunction;
}

static inline uint32_t latest_of(const reduce_hazards *walk, const ir_inst *inst)
{
    return inst->result ? ir_map_get(walk->base->latest, inst->result) : UINT32_MAX;
}

/* The constant that bounds the result whatever the other operand is, or 0. */
static inline ir_id mask_of(ir_module *module, const ir_inst *def)
{
    bool masks = def->op == SpvOpBitwiseAnd || def->op == SpvOpBitwiseOr || def->op == SpvOpUMod;
    return masks && ir_is_fixed_constant(ir_arg_def(module, def, 1)) ? def->operands[1] : 0;
}

/* ---- hazards.c ---- */

/* Notes that an instruction stays, and lists the facts that its hazards rest on. */
void reduce_keep(reduce_hazards *walk, const ir_inst *inst);

/* The same for what is not doomed in a function, or in the construct of a header's label. */
void reduce_keep_inside(reduce_hazards *walk, const ir_inst *owner);

/* Its value, and for a pointer that is read, what it points to up to that time. */
void reduce_need_operand(reduce_hazards *walk, const ir_inst *inst, uint32_t index,
                         uint32_t latest);

/* Passes on what a function is found to need to each of its calls. */
void reduce_need_of_calls(reduce_hazards *walk, ir_id function);

/* ---- facts.c ---- */

/* Settles a fact, unless it is known, and lists those that it rests on. */
void reduce_trace(reduce_hazards *walk, fact wanted);

#endif
