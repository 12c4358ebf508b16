/* The IR: SPIR-V, made editable.
 *
 * Instructions keep their opcodes and ids and borrow their words from the input until written.
 * Functions and sections get nodes only when something opens them.
 * Use counts are exact from the first scan on, whatever is open.
 *
 * Nothing here returns an error: a failure leaves through ir_fail, to ir_with_module, which frees
 * everything. So code that runs on a module owns no lock, file or other memory.
 */
#ifndef IR_MODULE_H
#define IR_MODULE_H

#include "ir/grammar.h"
#include "ir/memory.h"

#include <setjmp.h>

enum {
    IR_HEADER_WORDS = 5,
    IR_MAX_ID_BOUND = 4194303,
    IR_MAX_MODULE_WORDS = 64 << 20,
    IR_MAX_INST_WORDS = 65535,
    IR_MAX_NESTING = 1023,
    IR_MAX_LOCALS = 524287,
    IR_MASK_OPERANDS = 32
};

typedef struct ir_block ir_block;
typedef struct ir_function ir_function;

enum ir_inst_flag {
    IR_INST_OWNS_WORDS = 1,  /* `operands` is in the arena, not in the input */
    IR_INST_REMOVED = 2,     /* still readable, and still leads back into its list */
    IR_INST_BEFORE_LABEL = 4 /* an OpLine that the input had between two blocks */
};

/* A list is a ring through a head node: a block's label, or a section's head. Nodes never move. */
typedef struct ir_inst {
    struct ir_inst *prev, *next;
    ir_block *block;          /* NULL at module scope */
    const uint32_t *operands; /* the words after type and result */
    ir_id type, result;       /* 0 when absent */
    uint32_t id_mask; /* which operands are ids; past IR_MASK_OPERANDS a bitmap follows them */
    uint16_t op : 13; /* below IR_OP_LIMIT */
    uint16_t flags : 3;
    uint16_t count;
} ir_inst;

/* The fields after `function` belong to the analyses of ir/analysis.h. They keep their values
 * through edits, as a snapshot, until the analysis is next requested. In a new block they are 0. */
struct ir_block {
    ir_inst label;
    ir_block *prev, *next;
    ir_function *function;

    /* IR_CFG: each neighbour once. Predecessors include unreachable ones. */
    ir_block **succs, **preds;
    uint32_t succ_count, pred_count;
    uint32_t order; /* index in the function's `order` */
    bool reachable; /* by real edges */
    bool removed;

    /* IR_CONSTRUCTS. A header lies outside its own construct here. */
    bool is_merge, is_continue; /* as named by a header in the structured order */
    bool in_continue;           /* inside the continue construct of any loop */
    uint16_t depth;             /* how many constructs enclose it */
    ir_block *header;           /* of the innermost enclosing construct */
    ir_block *loop;             /* the innermost enclosing loop's header */
    ir_block *breakable;        /* the innermost enclosing loop's or switch's header */
    ir_block *merge;            /* if it is a header (set by IR_CFG) */

    /* IR_DOMINATORS, for reachable blocks. It dominates dominator_order[dom_begin..dom_end). */
    ir_block *idom;
    uint32_t dom_begin, dom_end;
};

struct ir_function {
    /* Two pseudo-blocks close the list of real ones. The first is "labelled" by OpFunction and
     * holds the parameters; the last by OpFunctionEnd, and holds what precedes the next function.
     */
    ir_block head, tail;
    ir_function *prev, *next;
    struct ir_module *module;
    const uint32_t *begin, *end; /* in the input */
    bool open, removed;

    /* What the scan saw; edits keep the counts exact. */
    uint32_t return_count, loop_count, call_count, block_count;
    bool ended_in_return; /* in the input */

    uint32_t version;         /* the module's version at the last edit; 0 if never edited */
    uint32_t settled_version; /* the pipeline's: at this version, */
    uint64_t settled_passes;  /* these passes have nothing more to do */

    uint8_t analyses;           /* those that are current */
    const char *not_structured; /* IR_CONSTRUCTS: NULL, or the rule that the function breaks */
    ir_block **order, **dominator_order, **edges;
    uint32_t order_count, structured_count, reachable_count;
    uint32_t order_capacity, dominator_capacity, edge_capacity;
};

typedef enum ir_section_kind {
    IR_PREAMBLE,    /* capabilities to execution modes */
    IR_DEBUG,       /* strings, sources and names */
    IR_DECORATIONS, /* annotations, in the specification's words */
    IR_GLOBALS,     /* types, constants and variables */
    IR_SECTION_COUNT
} ir_section_kind;

typedef struct ir_section {
    ir_inst head;
    const uint32_t *begin, *end; /* the input's words, while it is closed */
} ir_section;

typedef struct ir_id_entry {
    ir_inst *def;           /* a stand-in OpNop while its function or section is closed */
    uint32_t uses;          /* as an operand or a result type; being named or decorated is no use */
    uint32_t forward : 24;  /* see ir_replace */
    uint32_t annotated : 8; /* 0 means that it has no name or decoration */
} ir_id_entry;

typedef struct ir_module {
    ir_id_entry *ids;
    uint32_t bound, id_capacity;
    uint32_t spirv_version, generator, input_bound;
    size_t word_count; /* of the module as it now stands */
    uint32_t version;  /* grows with every edit */
    uint64_t work_left;
    size_t growth_left; /* words that inlining and unrolling may still add */

    ir_section sections[IR_SECTION_COUNT];
    ir_function *first_function, *last_function;
    uint64_t low_capabilities;      /* bit n: capability n is declared */
    bool is_shader;                 /* so its control flow must be structured */
    bool has_literal_ext_set;       /* an imported set has operands that are not ids */
    bool has_lines, has_debug_info; /* its functions may have source lines, and debug scopes */
    bool was_verified;              /* an earlier run has verified the same words */
    bool has_forwards;              /* ir_replace was called since ir_settle */
    bool forwards_global;           /* and on an id of module scope */
    uint32_t settled_version;
    bool has_groups; /* of decorations, whose targets count as used until they are expanded */
    /* Stand-ins; the last for values of a 64-bit integer type. */
    ir_inst closed, closed_wide;
    ir_id wide_types[2];

    ir_memory memory;
    struct ir_annotation **annotations; /* by target; see ir/annotations.h */
    uint32_t annotation_capacity;
    struct ir_intern_table *interned;
    struct ir_use_lists *use_lists;
    ir_map *value_kinds, *set_kinds, *memory_facts; /* answers kept by ir/types.c and effects.c */
    const struct ir_folder *folder; /* what ir_folder_new copies; NULL once entry points change */
    bool has_volatile_members;
    uint32_t *unfinished_output;
    uint32_t analysis_builds; /* for the tests of scaling */

    whittle_status status;
    char *message;
    jmp_buf boundary;
} ir_module;

/* ---- Life and failure ---- */

typedef void ir_job(ir_module *module, void *context);

/* Parses `words`, runs `job` and frees the module. Returns the failure with its cause in `message`,
 * or else whether the job edited the module. `allocator` may be NULL. */
whittle_status ir_with_module(const uint32_t *words, size_t word_count,
                              const whittle_allocator *allocator, ir_job *job, void *context,
                              char message[WHITTLE_MESSAGE_SIZE]);

/* The same, but the globals too stay closed until the job opens any section. */
whittle_status ir_with_closed_module(const uint32_t *words, size_t word_count,
                                     const whittle_allocator *allocator, ir_job *job, void *context,
                                     char message[WHITTLE_MESSAGE_SIZE]);

_Noreturn void ir_fail(ir_module *module, whittle_status status, const char *format, ...)
    __attribute__((cold, format(printf, 3, 4)));

/* For anything that the input can make false. It is kept in release builds. */
#define IR_REQUIRE(module, condition, ...)                                                         \
    (__builtin_expect(!!(condition), 1) ? (void)0 : ir_fail(module, WHITTLE_MALFORMED, __VA_ARGS__))

/* Charges work that can outgrow the input against a budget in proportion to the input. */
static inline void ir_spend(ir_module *module, uint64_t work)
{
    if (work > module->work_left)
        ir_fail(module, WHITTLE_LIMIT, "the work limit is exceeded");
    module->work_left -= work;
}

/* Writes module->word_count words. Call ir_settle first if ir_replace was used. */
void ir_emit(ir_module *module, uint32_t *out);

/* The same, into memory from the module's allocator, which the caller then owns. */
uint32_t *ir_emit_copy(ir_module *module);

/* ---- Opening ---- */

void ir_function_open(ir_function *function);
void ir_open_all(ir_module *module);

/* The head of a section's list, which this opens. */
ir_inst *ir_section_list(ir_module *module, ir_section_kind kind);

/* ---- Ids ---- */

/* NULL if the id is out of range, never defined or removed. */
static inline ir_inst *ir_find_def(const ir_module *module, ir_id id)
{
    return id < module->bound ? module->ids[id].def : NULL;
}

static inline ir_inst *ir_def(ir_module *module, ir_id id)
{
    ir_inst *def = ir_find_def(module, id);
    IR_REQUIRE(module, def, "%%%u is not defined", id);
    return def;
}

static inline ir_id ir_type_of(ir_module *module, ir_id id)
{
    return ir_def(module, id)->type;
}

static inline uint32_t ir_use_count(const ir_module *module, ir_id id)
{
    return module->ids[id].uses;
}

ir_id ir_follow_forwards(ir_module *module, ir_id id);

/* What `id` has been replaced with, else itself. */
static inline ir_id ir_resolve(ir_module *module, ir_id id)
{
    return module->ids[id].forward ? ir_follow_forwards(module, id) : id;
}

/* ---- Operands ---- */

static inline bool ir_operand_is_id(const ir_inst *inst, uint32_t index)
{
    if (index >= inst->count)
        return false;
    uint32_t bits =
        inst->count <= IR_MASK_OPERANDS ? inst->id_mask : inst->operands[inst->count + index / 32];
    return (bits >> (index % 32)) & 1;
}

/* The first id operand at or after `index`, else the operand count. */
static inline uint32_t ir_next_id_operand(const ir_inst *inst, uint32_t index)
{
    if (inst->count <= IR_MASK_OPERANDS) {
        uint64_t rest = (uint64_t)inst->id_mask >> index;
        return rest ? index + (uint32_t)__builtin_ctzll(rest) : inst->count;
    }
    while (index < inst->count && !ir_operand_is_id(inst, index))
        index++;
    return index;
}

static inline uint32_t ir_literal(ir_module *module, const ir_inst *inst, uint32_t index)
{
    IR_REQUIRE(module, index < inst->count, "%s lacks an operand", ir_op_name(inst->op));
    return inst->operands[index];
}

/* An id operand, after any replacement. */
static inline ir_id ir_arg(ir_module *module, const ir_inst *inst, uint32_t index)
{
    IR_REQUIRE(module, ir_operand_is_id(inst, index), "%s lacks an id operand",
               ir_op_name(inst->op));
    return ir_resolve(module, inst->operands[index]);
}

static inline ir_inst *ir_arg_def(ir_module *module, const ir_inst *inst, uint32_t index)
{
    return ir_def(module, ir_arg(module, inst, index));
}

/* The string that starts at an operand. It takes strlen / 4 + 1 words. */
const char *ir_string(ir_module *module, const ir_inst *inst, uint32_t index);

static inline bool ir_has_trait(const ir_inst *inst, uint32_t traits)
{
    return (ir_ops[inst->op].traits & traits) != 0;
}

static inline uint32_t ir_inst_words(const ir_inst *inst)
{
    return 1U + (inst->type != 0) + (inst->result != 0) + inst->count;
}

/* ---- Blocks and functions ---- */

static inline ir_id ir_block_id(const ir_block *block)
{
    return block->label.result;
}

static inline ir_inst *ir_terminator(const ir_block *block)
{
    return block->label.prev;
}

/* The block's OpSelectionMerge or OpLoopMerge, or NULL. */
static inline ir_inst *ir_merge_inst(const ir_block *block)
{
    ir_inst *inst = ir_terminator(block)->prev;
    return inst->op == SpvOpSelectionMerge || inst->op == SpvOpLoopMerge ? inst : NULL;
}

static inline bool ir_is_loop_header(const ir_block *block)
{
    return ir_terminator(block)->prev->op == SpvOpLoopMerge;
}

static inline bool ir_is_return(const ir_inst *inst)
{
    return inst->op == SpvOpReturn || inst->op == SpvOpReturnValue;
}

/* The block that an operand names. */
static inline ir_block *ir_arg_block(ir_module *module, const ir_inst *inst, uint32_t index)
{
    ir_inst *label = ir_arg_def(module, inst, index);
    IR_REQUIRE(module, label->op == SpvOpLabel && label->block->function == inst->block->function,
               "%%%u is no block of this function", inst->operands[index]);
    return label->block;
}

/* A terminator's id operands from this one on are its targets. */
static inline uint32_t ir_first_target(const ir_inst *terminator)
{
    if (terminator->op == SpvOpBranch)
        return 0;
    bool selects = terminator->op == SpvOpBranchConditional || terminator->op == SpvOpSwitch;
    return selects ? 1 : terminator->count;
}

static inline ir_block *ir_loop_continue(const ir_block *header)
{
    return ir_arg_block(header->function->module, ir_merge_inst(header), 1);
}

static inline ir_id ir_function_id(const ir_function *function)
{
    return function->head.label.result;
}

static inline ir_id ir_return_type(const ir_function *function)
{
    return function->head.label.type;
}

/* Of an open function that has a body. */
static inline ir_block *ir_entry_block(const ir_function *function)
{
    return function->head.next;
}

/* The function that an operand names, which may be closed. */
static inline ir_function *ir_arg_function(ir_module *module, const ir_inst *inst, uint32_t index)
{
    ir_inst *def = ir_arg_def(module, inst, index);
    IR_REQUIRE(module, def->op == SpvOpFunction, "%%%u is no function", inst->operands[index]);
    return def->block->function;
}

/* ---- Iteration. Any node may be removed meanwhile; the current one must not be moved. ---- */

static inline ir_inst *ir_next(const ir_inst *inst)
{
    ir_inst *next = inst->next;
    while (next->flags & IR_INST_REMOVED)
        next = next->next;
    return next;
}

static inline ir_inst *ir_prev(const ir_inst *inst)
{
    ir_inst *prev = inst->prev;
    while (prev->flags & IR_INST_REMOVED)
        prev = prev->prev;
    return prev;
}

/* The phi after `inst`, past any OpLine, or NULL. */
static inline ir_inst *ir_next_phi(const ir_inst *inst)
{
    ir_inst *next = ir_next(inst);
    while (ir_has_trait(next, IR_LINE))
        next = next->next;
    return next->op == SpvOpPhi ? next : NULL;
}

/* The variable after `inst` at the start of a function, past any debug info, or NULL. */
static inline ir_inst *ir_next_variable(const ir_inst *inst)
{
    ir_inst *next = ir_next(inst);
    while (ir_has_trait(next, IR_LINE | IR_EXTENDED))
        next = next->next;
    return next->op == SpvOpVariable ? next : NULL;
}

static inline ir_block *ir_next_block(const ir_block *block)
{
    ir_block *next = block->next;
    while (next->removed)
        next = next->next;
    return next;
}

static inline ir_function *ir_next_function(const ir_function *function)
{
    ir_function *next = function->next;
    while (next && next->removed)
        next = next->next;
    return next;
}

#define ir_for_each_function(function, module)                                                     \
    for (ir_function *function = (module)->first_function; function;                               \
         function = ir_next_function(function))

/* In the order of the binary. The function must be open. */
#define ir_for_each_block(block, function)                                                         \
    for (ir_block *block = (function)->head.next; block != &(function)->tail;                      \
         block = ir_next_block(block))

#define ir_for_each_in_list(inst, list)                                                            \
    for (ir_inst *inst##_head = (list), *inst = inst##_head->next; inst != inst##_head;            \
         inst = ir_next(inst))

#define ir_for_each_in_list_reverse(inst, list)                                                    \
    for (ir_inst *inst##_head = (list), *inst = inst##_head->prev; inst != inst##_head;            \
         inst = ir_prev(inst))

/* Everything after the label. With &function->head, the parameters (and any OpLine). */
#define ir_for_each_inst(inst, block) ir_for_each_in_list(inst, &(block)->label)
#define ir_for_each_inst_reverse(inst, block) ir_for_each_in_list_reverse(inst, &(block)->label)

#define ir_for_each_global(inst, module)                                                           \
    ir_for_each_in_list(inst, ir_section_list(module, IR_GLOBALS))
#define ir_for_each_global_reverse(inst, module)                                                   \
    ir_for_each_in_list_reverse(inst, ir_section_list(module, IR_GLOBALS))

#define ir_for_each_phi(phi, block)                                                                \
    for (ir_inst *phi = ir_next_phi(&(block)->label); phi; phi = ir_next_phi(phi))

#define ir_for_each_variable(variable, function)                                                   \
    for (ir_inst *variable = ir_next_variable(&ir_entry_block(function)->label); variable;         \
         variable = ir_next_variable(variable))

#define ir_for_each_id_operand(index, inst)                                                        \
    for (uint32_t index = ir_next_id_operand(inst, 0); index < (inst)->count;                      \
         index = ir_next_id_operand(inst, index + 1))

#endif
