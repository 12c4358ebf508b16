/* Random expressions, computed on the driver twice: once with every operand hidden until run time,
 * and once folded and simplified. They are also damaged, to meet the engine with wrong types.
 * WHITTLE_TEST_PROGRAMS sets how many programs are run.
 *
 * Few leaves and reused subexpressions make the rules' shapes common. No expression has an
 * undefined result, and floats stay finite and unfused.
 */
#include "ir/edit.h"
#include "ir/fold.h"
#include "ir/inspect.h"
#include "tests/generator/generator.h"
#include "tests/ir/fold_terms.h"
#include "tests/support/driver.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define PICK(state, array) (array)[below(state, COUNT(array))]

enum {
    EXPRESSIONS = 20,
    USUAL_PROGRAMS = 10,
    DEPTH = 3,
    MUTANTS = 50
};

/* In a pattern, $t is the wanted type, and the other marks are operands of its length:
 *   $T of that type          $B a boolean        $I an i32                  $F an f32
 *   $O of another width      $X of the other signedness                     $K a positive constant
 *   $N a shift's distance    $- and $+ the floats -100 and 100
 * $1 to $4 have that many of its lanes. $l, $L and $s are the numbers of lanes. */
static const char *const integer_patterns[] = {
    "IAdd.$t($T, $T)",
    "IAdd.$t($T, $K)",
    "ISub.$t($T, $T)",
    "IMul.$t($T, $T)",
    "SNegate.$t($T)",
    "Not.$t($T)",
    "BitwiseAnd.$t($T, $T)",
    "BitwiseAnd.$t($T, $K)",
    "BitwiseOr.$t($T, $T)",
    "BitwiseXor.$t($T, $T)",
    "ShiftLeftLogical.$t($T, $N)",
    "ShiftRightLogical.$t($T, $N)",
    "ShiftRightArithmetic.$t($T, $N)",
    "SDiv.$t($T, $K)",
    "Bitcast.$t($X)",
    "Select.$t($B, $T, $T)",
    "Select.$t($B, $K, $K)",
    "GLSL_SMax.$t($T, $T)",
    "GLSL_UMin.$t($T, $T)",
    "GLSL_SAbs.$t($T)",
    "SConvert.$t($O)",
    "ConvertFToS.$t(GLSL_FClamp($F, $-, $+))",
};
static const char *const unsigned_patterns[] = {"UDiv.$t($T, $K)", "UMod.$t($T, $K)",
                                                "UConvert.$t($O)"};
static const char *const float_patterns[] = {
    "FAdd.$t@NoContraction($T, $T)",
    "FSub.$t@NoContraction($T, $T)",
    "FMul.$t@NoContraction($T, $T)",
    "FNegate.$t($T)",
    "GLSL_FAbs.$t($T)",
    "GLSL_Floor.$t($T)",
    "GLSL_FMax.$t($T, $K)",
    "GLSL_Step.$t($T, $T)",
    "ConvertSToF.$t($I)",
    "Select.$t($B, $T, $T)",
};
static const char *const boolean_patterns[] = {
    "LogicalAnd.$t($T, $T)",     "LogicalOr.$t($T, $T)",
    "LogicalNot.$t($T)",         "LogicalNotEqual.$t($T, $T)",
    "Select.$t($T, $T, $T)",     "IEqual.$t($I, $I)",
    "INotEqual.$t($I, $I)",      "ULessThan.$t($I, $I)",
    "SLessThanEqual.$t($I, $I)", "UGreaterThanEqual.$t($I, $I)",
    "SGreaterThan.$t($I, $I)",   "FOrdLessThan.$t($F, $F)",
    "FUnordNotEqual.$t($F, $F)", "FOrdGreaterThanEqual.$t($F, $F)",
};
static const char *const vector_patterns[][4] = {
    [1] = {"CompositeExtract.$t($2, $l)", "CompositeExtract.$t($3, $l)",
           "CompositeExtract.$t($4, $l)", "CompositeExtract.$t($4, 3)"},
    [2] = {"CompositeConstruct.$t($1, $1)", "CompositeInsert.$t($1, $T, $L)",
           "VectorShuffle.$t($3, $2, $s, $s)", "VectorShuffle.$t($T, $4, $s, $s)"},
    [3] = {"CompositeConstruct.$t($1, $1, $1)", "CompositeInsert.$t($1, $T, $L)",
           "VectorShuffle.$t($T, $T, $s, $s, $s)", "CompositeConstruct.$t($2, $1)"},
    [4] = {"CompositeConstruct.$t($1, $2, $1)", "CompositeInsert.$t($1, $T, $L)",
           "VectorShuffle.$t($T, $3, $s, $s, $s, $s)", "CompositeConstruct.$t($3, $1)"},
};

typedef struct shape {
    char kind; /* b, i, u or f */
    unsigned width, length;
} shape;

typedef struct composer {
    uint64_t seed;
    unsigned hidden_percent, moving_percent; /* of the leaves, and of the operations */
    const char *recent[128][5];              /* by kind and width, then by length */
} composer;

static unsigned below(composer *state, size_t limit)
{
    return (unsigned)(generator_random(&state->seed) % limit);
}

static const char *type_name(shape type)
{
    const char *scalar = type.kind == 'b' ? "b" : test_format("%c%u", type.kind, type.width);
    return type.length == 1 ? scalar : test_format("%sx%u", scalar, type.length);
}

static const char *random_literal(composer *state, shape type)
{
    static const char *const floats[] = {"1", "-1", "2", "0.1", "-2.5", "3.3", "0.75", "100.7"};
    if (type.kind == 'b')
        return below(state, 2) ? "1" : "0";
    if (type.kind == 'f')
        return PICK(state, floats);
    uint64_t all = UINT64_MAX >> (64 - type.width);
    uint64_t numbers[] = {0, 1, 2, 7, all, all - 1, all / 2, all / 2 + 1, state->seed & all};
    return test_format("0x%" PRIx64, PICK(state, numbers));
}

/* With a `limit`, each lane is `first` and a number below that. */
static const char *leaf(composer *state, shape type, int first, unsigned limit)
{
    bool hidden = !limit && below(state, 100) < state->hidden_percent;
    const char *text = test_format("%s:%s", type_name(type), hidden ? "?" : "");
    for (unsigned lane = 0; lane < type.length; lane++) {
        const char *literal = limit ? test_format("%d", first + (int)below(state, limit))
                                    : random_literal(state, type);
        text = test_format("%s%s%s", text, lane ? "/" : "", literal);
    }
    return text;
}

// NOLINTBEGIN(misc-no-recursion): DEPTH deep
static const char *expression(composer *state, shape type, int depth);

static const char *operand(composer *state, char letter, shape type, int depth)
{
    shape floats = {'f', 32, type.length};
    switch (letter) {
    case 't':
        return type_name(type);
    case 'K':
        return leaf(state, type, 1, 16);
    case 'N':
        return leaf(state, (shape){'u', 32, type.length}, 0, type.width);
    case '-':
    case '+':
        return leaf(state, floats, letter == '-' ? -100 : 100, 1);
    case 'l':
    case 'L':
    case 's':
        return test_format("%u", below(state, letter == 's' ? 5 : type.length + (letter == 'l')));
    case 'B':
        return expression(state, (shape){'b', 1, type.length}, depth);
    case 'F':
        return expression(state, floats, depth);
    case 'I':
        return expression(state, (shape){'i', 32, type.length}, depth);
    case 'X':
        return expression(state, (shape){type.kind == 'i' ? 'u' : 'i', type.width, type.length},
                          depth);
    case 'O':
        type.width = 8U << (__builtin_ctz(type.width / 8) + 1 + below(state, 3)) % 4;
        return expression(state, type, depth);
    default:
        type.length = letter == 'T' ? type.length : (unsigned)(letter - '0');
        return expression(state, type, depth);
    }
}

static const char *random_pattern(composer *state, shape type)
{
    if (below(state, 100) < state->moving_percent)
        return PICK(state, vector_patterns[type.length]);
    if (type.kind == 'b')
        return PICK(state, boolean_patterns);
    if (type.kind == 'f')
        return PICK(state, float_patterns);
    return type.kind == 'u' && !below(state, 6) ? PICK(state, unsigned_patterns)
                                                : PICK(state, integer_patterns);
}

static const char *expression(composer *state, shape type, int depth)
{
    size_t row = (size_t)(type.kind - 'a') * 4 + (size_t)__builtin_ctz(type.width | 64) % 4;
    const char **recent = &state->recent[row][type.length];
    if (*recent && !below(state, 4))
        return *recent;
    if (depth <= 0)
        return *recent = leaf(state, type, 0, 0);
    const char *text = "";
    const char *pattern = random_pattern(state, type);
    for (const char *mark; (mark = strchr(pattern, '$')); pattern = mark + 2) {
        const char *part = operand(state, mark[1], type, depth - 1 - !below(state, 4));
        text = test_format("%s%.*s%s", text, (int)(mark - pattern), pattern, part);
    }
    text = test_format("%s%s", text, pattern);
    if (!*recent || below(state, 2))
        *recent = text;
    return text;
}
// NOLINTEND(misc-no-recursion)

static const char *random_expression(uint64_t seed)
{
    static const shape types[] = {{'b', 1, 1},  {'i', 8, 1},  {'u', 8, 1},  {'i', 16, 1},
                                  {'u', 16, 1}, {'i', 32, 1}, {'u', 32, 1}, {'i', 64, 1},
                                  {'u', 64, 1}, {'f', 32, 1}, {'f', 64, 1}};
    composer state = {
        .seed = seed,
        .hidden_percent = seed % 3 * 35,
        .moving_percent = seed % 4 ? 10 : 85,
    };
    shape type = PICK(&state, types);
    const char *text = expression(&state, type, DEPTH + (seed % 4 == 0));
    /* Without a mode that preserves it, the driver is free with the sign of a zero. */
    return type.kind == 'f' ? test_format("Select.%1$s(FOrdEqual.b(%2$s, %1$s:0), %1$s:?0, %2$s)",
                                          type_name(type), text)
                            : text;
}

static void random_expressions(uint64_t program, const char *texts[EXPRESSIONS])
{
    for (size_t index = 0; index < EXPRESSIONS; index++)
        texts[index] = random_expression(program * EXPRESSIONS + index);
}

static uint64_t program_count(void)
{
    const char *wanted = getenv("WHITTLE_TEST_PROGRAMS");
    return wanted ? strtoull(wanted, NULL, 10) : USUAL_PROGRAMS;
}

static driver_buffer run(driver *gpu, cli_module program)
{
    driver_buffer result;
    driver_shader shader = {.words = program.words, .word_count = program.word_count};
    cr_assert(driver_run_compute(gpu, &shader, &result) == VK_SUCCESS);
    return result;
}

Test(fold, agrees_with_the_driver)
{
    uint64_t programs = program_count();
    setenv("GALLIVM_PERF", "nopt", 1); /* LLVM would spend most of the time */
    driver *gpu = driver_open(NULL);
    size_t rewrites = 0;
    for (uint64_t program = 0; program < programs; program++) {
        const char *texts[EXPRESSIONS];
        random_expressions(program, texts);
        driver_buffer expected = run(gpu, terms_program(texts, EXPRESSIONS, true));
        driver_buffer actual =
            run(gpu, terms_simplify(terms_program(texts, EXPRESSIONS, false), &rewrites));
        int word = driver_first_difference(&expected, &actual);
        if (word >= 0)
            cr_expect_fail("%s gives %#x, not %#x", texts[word / 2 - 1], actual.words[word],
                           expected.words[word]);
    }
    cr_assert(rewrites > programs * EXPRESSIONS);
    driver_close(gpu);
}

static ir_id random_global(ir_module *module, composer *state, uint32_t traits)
{
    for (;;) {
        const ir_inst *def = ir_find_def(module, below(state, module->bound));
        if (def && !def->block && ir_has_trait(def, traits))
            return def->result;
    }
}

/* Gives an instruction any type, any constant, an earlier value, a wrong index or a near opcode. */
static void damage(ir_module *module, composer *state, ir_inst *inst)
{
    uint32_t operands[IR_MASK_OPERANDS];
    uint32_t at = below(state, inst->count);
    uint32_t op = inst->op + below(state, 40) - 20;
    unsigned choice = below(state, 4);
    memcpy(operands, inst->operands, inst->count * sizeof *operands);
    if (choice == 0)
        ir_set_type(module, inst, random_global(module, state, IR_TYPE));
    else if (!ir_operand_is_id(inst, at))
        operands[at] = below(state, inst->op == SpvOpExtInst ? 82 : 9) - 1;
    else if (choice == 1 && inst->prev->type && inst->op != SpvOpExtInst)
        operands[at] = inst->prev->result;
    else if (choice == 2 && inst->op != SpvOpExtInst)
        operands[at] = random_global(module, state, IR_CONSTANT);
    bool fits = op < IR_OP_LIMIT && ir_ops[op].traits == ir_ops[inst->op].traits &&
                ir_ops[op].use_mask == ir_ops[inst->op].use_mask &&
                ir_ops[op].plain_min == ir_ops[inst->op].plain_min;
    ir_rewrite(module, inst, (SpvOp)(fits ? op : inst->op), operands, inst->count);
}

static void damage_and_simplify(ir_module *module, void *context)
{
    composer *state = context;
    ir_open_all(module);
    ir_folder *folder = ir_folder_new(module);
    ir_for_each_inst(inst, ir_entry_block(module->first_function)) {
        if (ir_has_trait(inst, IR_PURE | IR_GUARDED | IR_EXTENDED) && !below(state, 8))
            damage(module, state, inst);
        ir_id answer = 0;
        for (int round = 0; (answer = ir_simplify(folder, inst)) == inst->result && answer; round++)
            cr_assert(round < 100, "%s is rewritten without end", ir_op_name(inst->op));
        if (answer)
            ir_replace(module, inst, answer);
    }
    ir_verify(module, WHITTLE_INTERNAL);
}

/* The verifier checks no types. The sanitizers see what this cannot. */
Test(fold, ill_typed_operands_are_left_alone_or_refused)
{
    uint64_t finished = 0;
    for (uint64_t program = 0; program < program_count(); program++) {
        const char *texts[EXPRESSIONS];
        random_expressions(program, texts);
        cli_module input = terms_program(texts, EXPRESSIONS, false);
        composer state = {.seed = program};
        for (int mutant = 0; mutant < MUTANTS; mutant++) {
            char message[WHITTLE_MESSAGE_SIZE];
            whittle_status status = ir_with_module(input.words, input.word_count, NULL,
                                                   damage_and_simplify, &state, message);
            if (status == WHITTLE_INTERNAL)
                cr_assert_fail("%s", message);
            finished += status == WHITTLE_CHANGED;
        }
    }
    cr_assert(finished > program_count() * MUTANTS / 4);
}
