/* Assembling, validating and comparing modules in tests. */
#include "tests/support/modules.h"

#include "cli/support/module_file.h"
#include "ir/module.h"

#include <criterion/criterion.h>
#include <spirv-tools/libspirv.h>
#include <stdlib.h>
#include <string.h>

cli_module test_assemble(const char *text)
{
    cli_module module;
    char *error = NULL;
    bool assembled = cli_assemble(text, NULL, &module, &error);
    cr_assert(assembled, "cannot assemble: %s\n%s", error, text);
    test_keep(module.words);
    return module;
}

cli_module test_load_module(const char *path)
{
    cli_module module;
    cr_assert(cli_load_module(path, NULL, &module), "cannot load %s", path);
    test_keep(module.words);
    return module;
}

const char *test_disassemble(cli_module module)
{
    char *error = NULL;
    char *text = cli_disassemble(&module, true, &error);
    return test_keep(text ? text : error);
}

void test_assert_valid_for(cli_module module, const char *environment)
{
    cli_target target = {environment, CLI_SKIP_BLOCK_LAYOUT | CLI_ALLOW_LOCAL_SIZE_ID};
    char *error = NULL;
    if (!cli_validate(&module, &target, &error))
        cr_assert_fail("invalid module: %s\n%s", error, test_disassemble(module));
}

void test_assert_valid(cli_module module)
{
    test_assert_valid_for(module, NULL);
}

bool test_identical(cli_module first, cli_module second)
{
    return first.word_count == second.word_count &&
           memcmp(first.words, second.words, first.word_count * sizeof(uint32_t)) == 0;
}

size_t test_count_ops(cli_module module, SpvOp op)
{
    size_t count = 0;
    size_t length;
    for (size_t at = IR_HEADER_WORDS; at < module.word_count; at += length) {
        count += (module.words[at] & SpvOpCodeMask) == op;
        length = module.words[at] >> SpvWordCountShift;
        if (length == 0)
            cr_assert_fail("an instruction has no words");
    }
    return count;
}

typedef struct renumbering {
    uint32_t *next_word;
    uint32_t *new_ids;
    uint32_t old_bound, new_bound;
} renumbering;

static bool is_id(spv_operand_type_t type)
{
    return type == SPV_OPERAND_TYPE_ID || type == SPV_OPERAND_TYPE_TYPE_ID ||
           type == SPV_OPERAND_TYPE_RESULT_ID || type == SPV_OPERAND_TYPE_MEMORY_SEMANTICS_ID ||
           type == SPV_OPERAND_TYPE_SCOPE_ID;
}

static spv_result_t renumber_instruction(void *user, const spv_parsed_instruction_t *instruction)
{
    renumbering *state = user;
    uint32_t *words = state->next_word;
    memcpy(words, instruction->words, instruction->num_words * sizeof *words);
    state->next_word += instruction->num_words;
    for (size_t i = 0; i < instruction->num_operands; i++) {
        uint32_t *id = &words[instruction->operands[i].offset];
        if (!is_id(instruction->operands[i].type))
            continue;
        if (*id >= state->old_bound)
            return SPV_ERROR_INVALID_ID;
        if (!state->new_ids[*id])
            state->new_ids[*id] = state->new_bound++;
        *id = state->new_ids[*id];
    }
    return SPV_SUCCESS;
}

/* The module as text, with its ids numbered in the order in which they first appear. It uses
 * SPIRV-Tools' parser, so that a fault in ours cannot hide itself. */
static const char *canonical_text(cli_module module)
{
    uint32_t *words = test_keep(calloc(module.word_count, sizeof *words));
    uint32_t bound = module.words[3];
    renumbering state = {words + IR_HEADER_WORDS, test_keep(calloc(bound, sizeof(ir_id))), bound,
                         1};
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    spv_result_t result = spvBinaryParse(context, &state, module.words, module.word_count, NULL,
                                         renumber_instruction, NULL);
    spvContextDestroy(context);
    cr_assert(result == SPV_SUCCESS, "cannot parse the module: %s", test_disassemble(module));
    memcpy(words, (uint32_t[]){SpvMagicNumber, 0x10600, 0, bound, 0},
           IR_HEADER_WORDS * sizeof *words);
    const char *text = test_keep(cli_disassemble(&(cli_module){words, module.word_count}, 0, NULL));
    return strchr(strstr(text, "; Schema"), '\n');
}

void test_assert_same(cli_module actual, cli_module expected)
{
    const char *actual_text = canonical_text(actual);
    const char *expected_text = canonical_text(expected);
    size_t line_start = 0;
    size_t line = 0;
    for (size_t i = 0; actual_text[i] == expected_text[i]; i++) {
        if (!actual_text[i])
            return;
        if (actual_text[i] == '\n') {
            line_start = i + 1;
            line++;
        }
    }
    actual_text += line_start;
    expected_text += line_start;
    cr_assert_fail("instruction %zu differs (ids renumbered)\nactual:   %.*s\nexpected: %.*s\n%s",
                   line, (int)strcspn(actual_text, "\n"), actual_text,
                   (int)strcspn(expected_text, "\n"), expected_text, test_disassemble(actual));
}
