/* Compiles the tests' expressions to assembly, simplifies them and compares the outcome. */
#include "tests/ir/fold_terms.h"

#include "ir/annotations.h"
#include "ir/edit.h"
#include "ir/fold_lanes.h"
#include "ir/inspect.h"

#include <criterion/criterion.h>
#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_KNOWN = 16384,
    MAX_ROUNDS = 20
};

typedef struct text {
    FILE *file;
    char *bytes;
    size_t size;
} text;

typedef struct value {
    const char *source, *id, *type;
} value;

typedef struct compiler {
    text decorations, globals, code;
    value known[MAX_KNOWN];
    size_t known_count;
    size_t first_shared; /* instructions before it belong to an earlier expression */
    unsigned last_id;
    bool hides_constants;
} compiler;

static const char *new_id(compiler *state)
{
    return test_format("%%t%u", ++state->last_id);
}

static const value *find(const compiler *state, const char *source, size_t first)
{
    for (size_t index = first; index < state->known_count; index++) {
        if (strcmp(state->known[index].source, source) == 0)
            return &state->known[index];
    }
    return NULL;
}

static value remember(compiler *state, value known)
{
    cr_assert(state->known_count < MAX_KNOWN);
    return state->known[state->known_count++] = known;
}

static const char *scalar_constant(compiler *state, const char *type, const char *literal)
{
    const char *id = new_id(state);
    FILE *out = state->globals.file;
    if (strcmp(type, "b") == 0) {
        fprintf(out, "%s = OpConstant%s %%b\n", id, *literal == '1' ? "True" : "False");
    } else if (*literal == '#') {
        /* After a raw word the assembler needs an instruction without a result to resume. */
        unsigned long long bits = strtoull(literal + 1, NULL, 16);
        fprintf(out, "%s = OpConstant %%%s !%llu", id, type, bits & UINT32_MAX);
        fprintf(out, strcmp(type, "f64") == 0 ? " !%llu\nOpNoLine\n" : "\nOpNoLine\n", bits >> 32);
    } else {
        fprintf(out, "%s = OpConstant %%%s %s\n", id, type, literal);
    }
    return id;
}

static const char *constant(compiler *state, const char *type, const char *literal)
{
    const char *id = new_id(state);
    const char *vector_mark = strchr(type, 'x');
    const char *definition = NULL;
    if (strcmp(literal, "null") == 0 || strcmp(literal, "undef") == 0)
        definition = test_format("%s %%%s", *literal == 'n' ? "ConstantNull" : "Undef", type);
    else if (strcmp(literal, "spec") == 0)
        definition = test_format("SpecConstant %%%s 1", type);
    else if (!vector_mark)
        return scalar_constant(state, type, literal);
    if (!definition) {
        const char *scalar = test_format("%.*s", (int)(vector_mark - type), type);
        definition = test_format("ConstantComposite %%%s", type);
        char *rest = test_format("%s", literal);
        while (rest)
            definition = test_format("%s %s", definition,
                                     scalar_constant(state, scalar, strsep(&rest, "/")));
    }
    fprintf(state->globals.file, "%s = Op%s\n", id, definition);
    return id;
}

/* Through shared memory, at two indices that only the run shows to be the same. */
static const char *hide(compiler *state, const char *type, const char *id)
{
    const char *name = test_format("%%cell_%s", type);
    if (!find(state, name, 0)) {
        remember(state, (value){.source = name});
        fprintf(state->globals.file,
                "%1$s_array = OpTypeArray %%%2$s %%two\n"
                "%1$s_pointer = OpTypePointer Workgroup %1$s_array\n"
                "%1$s_element = OpTypePointer Workgroup %%%2$s\n"
                "%1$s = OpVariable %1$s_pointer Workgroup\n",
                name, type);
    }
    const char *loaded = new_id(state);
    fprintf(state->code.file,
            "%1$s_to = OpAccessChain %2$s_element %2$s %%index\nOpStore %1$s_to %3$s\n"
            "%1$s_from = OpAccessChain %2$s_element %2$s %%same_index\n"
            "%1$s = OpLoad %%%4$s %1$s_from\n",
            loaded, name, id, type);
    return loaded;
}

static value compile_leaf(compiler *state, const char *source)
{
    const char *colon = strchr(source, ':');
    if (!colon)
        return (value){source, source, NULL};
    const value *known = find(state, source, 0);
    if (known)
        return *known;
    const char *type = test_format("%.*s", (int)(colon - source), source);
    const char *literal = colon + 1 + (colon[1] == '?');
    bool is_letter = isalpha((unsigned char)literal[0]) && !literal[1];
    const char *id = constant(state, type, is_letter ? "null" : literal);
    if (is_letter || colon[1] == '?' || state->hides_constants)
        id = hide(state, type, id);
    return remember(state, (value){source, id, type});
}

static value emit_operation(compiler *state, char *head, const char *type, const char *operands)
{
    char *decoration = head;
    char *own_type = strsep(&decoration, "@");
    const char *name = strsep(&own_type, ".");
    value result = {.id = new_id(state), .type = own_type ? own_type : type};
    if (strncmp(name, "GLSL_", 5) == 0)
        fprintf(state->code.file, "%s = OpExtInst %%%s %%glsl %s%s\n", result.id, result.type,
                name + 5, operands);
    else
        fprintf(state->code.file, "%s = Op%s %%%s%s\n", result.id, name, result.type, operands);
    if (decoration)
        fprintf(state->decorations.file, "OpDecorate %s %s\n", result.id, decoration);
    return result;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the expression
static value compile_term(compiler *state, const char **at)
{
    const char *start = *at + strspn(*at, ", ");
    *at = start + strcspn(start, "(),");
    char *head = test_format("%.*s", (int)(*at - start), start);
    if (**at != '(')
        return compile_leaf(state, head);
    const char *operands = "";
    const char *type = NULL;
    for (++*at; **at != ')';) {
        cr_assert(**at, "a parenthesis is open: %s", start);
        value operand = compile_term(state, at);
        operands = test_format("%s %s", operands, operand.id);
        type = type ? type : operand.type;
    }
    const char *source = test_format("%.*s", (int)(++*at - start), start);
    const value *known = find(state, source, state->first_shared);
    if (known)
        return *known;
    value result = emit_operation(state, head, type, operands);
    result.source = source;
    return remember(state, result);
}

static value compile(compiler *state, const char *expression)
{
    state->first_shared = state->known_count;
    return compile_term(state, &expression);
}

static void declare_type(FILE *out, const char *name, const char *definition)
{
    fprintf(out, "%%%s = OpType%s\n", name, definition);
    for (int length = 2; length <= 4; length++)
        fprintf(out, "%%%1$sx%2$d = OpTypeVector %%%1$s %2$d\n", name, length);
}

static compiler *begin_module(void)
{
    compiler *state = test_keep(calloc(1, sizeof *state));
    text *parts[] = {&state->decorations, &state->globals, &state->code};
    for (size_t index = 0; index < 3; index++)
        parts[index]->file = open_memstream(&parts[index]->bytes, &parts[index]->size);
    FILE *out = state->globals.file;
    declare_type(out, "b", "Bool");
    for (int width = 8; width <= 64; width *= 2) {
        declare_type(out, test_format("i%d", width), test_format("Int %d 1", width));
        declare_type(out, test_format("u%d", width), test_format("Int %d 0", width));
        if (width > 8)
            declare_type(out, test_format("f%d", width), test_format("Float %d", width));
    }
    fputs(
        "%zero = OpConstant %u32 0\n%one = OpConstant %u32 1\n%two = OpConstant %u32 2\n"
        "%three = OpConstant %u32 3\n%m2 = OpTypeMatrix %f32x2 2\n"
        "%pair = OpTypeStruct %u32 %u32\n%arr = OpTypeArray %f32 %three\n"
        "%nest = OpTypeStruct %arr %f32x2\n%void = OpTypeVoid\n%signature = OpTypeFunction %void\n"
        "%words = OpTypeRuntimeArray %u32x2\n%block = OpTypeStruct %words\n"
        "%block_pointer = OpTypePointer StorageBuffer %block\n"
        "%slot = OpTypePointer StorageBuffer %u32x2\n"
        "%buffer = OpVariable %block_pointer StorageBuffer\n",
        out);
    fputs("%main = OpFunction %void None %signature\n%entry = OpLabel\n"
          "%first_slot = OpAccessChain %slot %buffer %zero %zero\n"
          "%first_words = OpLoad %u32x2 %first_slot\n"
          "%index = OpCompositeExtract %u32 %first_words 0\n"
          "%second_word = OpCompositeExtract %u32 %first_words 1\n"
          "%same_index = OpShiftRightLogical %u32 %second_word %one\n",
          state->code.file);
    return state;
}

/* Only the first block is simplified. */
static void end_first_block(compiler *state)
{
    fputs("OpBranch %rest\n%rest = OpLabel\n", state->code.file);
}

static const char *finish(text *part)
{
    fclose(part->file);
    return test_keep(part->bytes);
}

static cli_module end_module(compiler *state, const char *mode)
{
    const char *capability = "";
    if (mode) {
        capability = test_format("OpCapability %.*s\n", (int)strcspn(mode, " "), mode);
        mode = test_format("OpExecutionMode %%main %s\n", mode);
    }
    return test_assemble(test_format(
        "; Version: 1.3\nOpCapability Shader\nOpCapability Int8\nOpCapability Int16\n"
        "OpCapability Int64\nOpCapability Float16\nOpCapability Float64\n%s%s"
        "%%glsl = OpExtInstImport \"GLSL.std.450\"\nOpMemoryModel Logical GLSL450\n"
        "OpEntryPoint GLCompute %%main \"main\"\nOpExecutionMode %%main LocalSize 1 1 1\n%s"
        "OpDecorate %%words ArrayStride 8\nOpDecorate %%block Block\n"
        "OpMemberDecorate %%block 0 Offset 0\nOpDecorate %%buffer DescriptorSet 0\n"
        "OpDecorate %%buffer Binding 0\n%s%s%sOpReturn\nOpFunctionEnd\n",
        capability,
        "OpExtension \"SPV_KHR_float_controls\"\n"
        "OpExtension \"SPV_KHR_no_integer_wrap_decoration\"\n",
        mode ? mode : "", finish(&state->decorations), finish(&state->globals),
        finish(&state->code)));
}

static void write_result(compiler *state, value result, size_t slot)
{
    FILE *out = state->code.file;
    const char *id = new_id(state);
    const char *width = result.type + 1;
    if (!*width) {
        fprintf(out, "%1$s_word = OpSelect %%u32 %2$s %%one %%zero\n", id, result.id);
    } else if (strcmp(width, "64") == 0) {
        fprintf(out, "%s = OpBitcast %%u32x2 %s\n", id, result.id);
    } else if (strcmp(width, "32") == 0) {
        fprintf(out, "%s_word = OpBitcast %%u32 %s\n", id, result.id);
    } else {
        fprintf(out, "%1$s_bits = OpBitcast %%u%2$s %3$s\n%1$s_word = OpUConvert %%u32 %1$s_bits\n",
                id, width, result.id);
    }
    if (strcmp(width, "64") != 0)
        fprintf(out, "%1$s = OpCompositeConstruct %%u32x2 %1$s_word %%zero\n", id);
    fprintf(out, "%1$s_slot = OpAccessChain %%slot %%buffer %%zero %2$s\nOpStore %1$s_slot %1$s\n",
            id, scalar_constant(state, "u32", test_format("%zu", slot)));
}

cli_module terms_program(const char *const *expressions, size_t count, bool hidden)
{
    compiler *state = begin_module();
    state->hides_constants = hidden;
    value *results = test_keep(calloc(count, sizeof *results));
    for (size_t index = 0; index < count; index++)
        results[index] = compile(state, expressions[index]);
    end_first_block(state);
    for (size_t index = 0; index < count; index++)
        write_result(state, results[index], index + 1);
    return end_module(state, NULL);
}

typedef struct outcome {
    bool compares, matches;
    size_t rewrites;
    cli_module module;
} outcome;

static size_t simplify_once(ir_folder *folder, ir_block *block)
{
    ir_module *module = block->function->module;
    size_t rewrites = 0;
    ir_for_each_inst(inst, block) {
        ir_id answer = ir_simplify(folder, inst);
        rewrites += answer != 0;
        if (answer && answer != inst->result)
            ir_replace(module, inst, answer);
    }
    ir_for_each_inst_reverse(inst, block) {
        if (inst->result && !ir_use_count(module, inst->result))
            ir_remove(module, inst);
    }
    return rewrites;
}

// NOLINTBEGIN(misc-no-recursion): as deep as the expression
static bool same_value(ir_module *module, ir_id first, ir_id second);

static bool same_operands(ir_module *module, const ir_inst *left, const ir_inst *right,
                          uint32_t swap)
{
    for (uint32_t index = 0; index < left->count; index++) {
        if (ir_operand_is_id(left, index) ? !same_value(module, ir_arg(module, left, index),
                                                        ir_arg(module, right, index ^ swap))
                                          : left->operands[index] != right->operands[index])
            return false;
    }
    return true;
}

static bool same_value(ir_module *module, ir_id first, ir_id second)
{
    const ir_inst *left = ir_def(module, first);
    const ir_inst *right = ir_def(module, second);
    if (left == right || left->type != right->type || left->op == SpvOpLoad)
        return left == right;
    ir_lanes lanes[2];
    if (ir_read_lanes(module, first, &lanes[0]) && ir_read_lanes(module, second, &lanes[1]))
        return memcmp(lanes[0].bits, lanes[1].bits, lanes->shape.count * sizeof(uint64_t)) == 0;
    /* A construct of constants stands for a constant of a type that has no literal. */
    bool is_spelled_out =
        left->op == SpvOpConstantComposite && right->op == SpvOpCompositeConstruct;
    if ((left->op != right->op && !is_spelled_out) || left->count != right->count ||
        !ir_same_decorations(module, first, second))
        return false;
    return same_operands(module, left, right, 0) ||
           (ir_has_trait(left, IR_COMMUTES) && ir_arg_def(module, left, 0)->block &&
            ir_arg_def(module, left, 1)->block && same_operands(module, left, right, 1));
}
// NOLINTEND(misc-no-recursion)

static void simplify(ir_module *module, void *context)
{
    outcome *result = context;
    ir_verify(module, WHITTLE_MALFORMED);
    ir_folder *folder = ir_folder_new(module);
    ir_block *entry = ir_entry_block(module->first_function);
    size_t rewrites = 1;
    for (int round = 0; rewrites; round++) {
        IR_REQUIRE(module, round < MAX_ROUNDS, "the rules do not come to rest");
        rewrites = simplify_once(folder, entry);
        result->rewrites += rewrites;
    }
    ir_verify(module, WHITTLE_INTERNAL);
    if (result->compares) {
        const ir_inst *expected = ir_terminator(entry->next)->prev;
        result->matches =
            same_value(module, ir_arg(module, expected->prev, 0), ir_arg(module, expected, 0));
    }
    result->module = (cli_module){test_keep(ir_emit_copy(module)), module->word_count};
}

static outcome run_simplifier(cli_module input, bool compares)
{
    outcome result = {.compares = compares};
    char message[WHITTLE_MESSAGE_SIZE];
    test_assert_valid(input);
    whittle_status status =
        ir_with_module(input.words, input.word_count, NULL, simplify, &result, message);
    cr_assert(status <= WHITTLE_UNCHANGED, "%s\n%s", message, test_disassemble(input));
    test_assert_valid(result.module);
    return result;
}

cli_module terms_simplify(cli_module program, size_t *rewrites)
{
    outcome result = run_simplifier(program, false);
    *rewrites += result.rewrites;
    return result.module;
}

void terms_check(const char *mode, const terms_row *rows, size_t count)
{
    for (const terms_row *row = rows; row < rows + count; row++) {
        const char *wanted = row->expected ? row->expected : row->input;
        compiler *state = begin_module();
        value actual = compile(state, row->input);
        end_first_block(state);
        value expected = compile(state, wanted);
        fprintf(state->code.file, "%%actual = OpCopyObject %%%s %s\n", actual.type, actual.id);
        fprintf(state->code.file, "%%wanted = OpCopyObject %%%s %s\n", expected.type, expected.id);
        outcome result = run_simplifier(end_module(state, mode), true);
        if (!result.matches)
            cr_expect_fail("%s should give %s\n%s", row->input, wanted,
                           strstr(test_disassemble(result.module), "StorageBuffer\n"));
    }
}
