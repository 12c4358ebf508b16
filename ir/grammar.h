/* SPIR-V's grammar, in tables that generate_grammar.py makes from SPIRV-Headers and traits.txt. */
#ifndef IR_GRAMMAR_H
#define IR_GRAMMAR_H

#include <spirv/unified1/spirv.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    IR_OP_LIMIT = 8192,
    IR_LATEST_RUN = 5 /* no run_begin is higher */
};

enum ir_trait {
    /* From the grammar. */
    IR_HAS_TYPE = 1 << 0,
    IR_HAS_RESULT = 1 << 1,
    IR_KNOWN = 1 << 2,
    IR_TYPE = 1 << 3,
    IR_CODE = 1 << 21, /* never at module scope */
    /* From traits.txt, which explains them. */
    IR_CONSTANT = 1 << 4,
    IR_SPECIALIZED = 1 << 5,
    IR_CONTINUATION = 1 << 6,
    IR_IN_PREAMBLE = 1 << 7,
    IR_IN_DEBUG = 1 << 8,
    IR_IN_DECORATIONS = 1 << 9,
    IR_ANNOTATES = 1 << 10,
    IR_TERMINATOR = 1 << 11,
    IR_MERGE = 1 << 12,
    IR_FRAME = 1 << 13,
    IR_EXTENDED = 1 << 14,
    IR_PURE = 1 << 15,
    IR_GUARDED = 1 << 16,
    IR_READS = 1 << 17,
    IR_CONVERGENT = 1 << 18,
    IR_COMMUTES = 1 << 19,
    IR_CHAIN = 1 << 20,
    IR_COUNTED_SHIFT = 24, /* the traits from here on exclude each other */
    IR_LABEL = 1 << 24,
    IR_RETURN = 1 << 25,
    IR_LOOP = 1 << 26,
    IR_CALL = 1 << 27,
    IR_LINE = 1 << 28
};

/* Most instructions are "plain": their length lies in a range, and their one enumerant, if any,
 * brings no ids. For those, `use_mask` tells the ids without a walk through the grammar. */
typedef struct ir_op_info {
    uint32_t traits;
    uint32_t use_mask;             /* bit n: word n is a use of an id */
    uint8_t plain_min, plain_span; /* min <= length < min + span <= 32 */
    uint8_t enum_word;             /* where the enumerant is, or 0 */
    uint8_t enum_set;              /* index in ir_plain_enumerants */
    uint8_t leading;               /* the words before the operands: opcode, type and result */
    uint8_t result_word;           /* of the result, or 0 */
    uint8_t run_begin, run_end;    /* the uses but for a type and an instruction set, as a range */
} ir_op_info;

/* What is seldom needed, apart so that the above takes little cache. */
typedef struct ir_op_syntax {
    uint16_t operands; /* start of its list in ir_operand_lists */
    uint16_t name;     /* offset in ir_op_names */
} ir_op_syntax;

/* An operand is a kind and a quantifier. Kinds from IR_FIRST_ENUM on index ir_enums. */
enum ir_operand_kind {
    IR_END,
    IR_ID,
    IR_WORD,
    IR_STRING,
    IR_NUMBER, /* as wide as the rest of the instruction */
    IR_ID_ID,
    IR_ID_WORD,
    IR_CASE,
    IR_EMBEDDED_OP,
    IR_EXT_NUMBER,
    IR_FIRST_ENUM,
    IR_KIND_MASK = 0xff,
    IR_OPTIONAL = 0x100,
    IR_REPEATED = 0x200
};

/* Sorted by value. The instructions of an extended set are listed in the same way. */
typedef struct ir_enumerant {
    uint32_t value;
    uint16_t parameters; /* start of its list in ir_operand_lists */
} ir_enumerant;

typedef struct ir_enum {
    uint64_t bare;         /* bit n: the value n is known and has no parameters */
    uint16_t first, count; /* in ir_enumerants */
    bool is_mask;
} ir_enum;

typedef enum ir_set_kind {
    IR_SET_NONE,
    IR_SET_GLSL,
    IR_SET_DEBUG_INFO,
    IR_SET_NON_SEMANTIC,
    IR_SET_OTHER
} ir_set_kind;

typedef struct ir_set_info {
    char name[44]; /* matches any name that starts with it, if it ends in a dot */
    ir_set_kind kind;
    ir_enum instructions; /* empty if every operand is an id */
} ir_set_info;

#pragma GCC visibility push(hidden) /* spares each use a load of its address */
extern const ir_op_info ir_ops[IR_OP_LIMIT];
extern const ir_op_syntax ir_syntax[IR_OP_LIMIT];
extern const uint64_t ir_plain_enumerants[];
extern const uint16_t ir_operand_lists[];
extern const ir_enum ir_enums[];
extern const ir_enumerant ir_enumerants[];
extern const ir_set_info ir_sets[]; /* ends with IR_SET_NONE */
extern const char ir_op_names[];
extern const char ir_grammar_version[];
#pragma GCC visibility pop

static inline const char *ir_op_name(uint32_t op)
{
    return ir_op_names + ir_syntax[op].name;
}

/* ---- Of an instruction in its binary form ---- */

static inline uint32_t ir_op_at(const uint32_t *words)
{
    return *words & SpvOpCodeMask;
}

static inline uint32_t ir_length_at(const uint32_t *words)
{
    return *words >> SpvWordCountShift;
}

/* 0 if it has none. Its opcode and length must be checked. */
static inline uint32_t ir_result_at(const uint32_t *words)
{
    uint32_t word = ir_ops[ir_op_at(words)].result_word;
    return words[word] & -(uint32_t)(word != 0);
}

/* NULL for a set that this build does not know. */
const ir_set_info *ir_find_set(const char *name);

#endif
