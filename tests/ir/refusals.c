/* Input that is malformed, unsupported or past a limit: each gets its status and its cause. */
#include "tests/generator/generator.h"
#include "tests/support/snippet.h"

#include <stdlib.h>
#include <string.h>

static void assert_refused_by(const char *passes, cli_module input, whittle_status status,
                              const char *cause)
{
    test_optimized result = test_try_passes(input, passes, NULL);
    cr_assert(result.status == status, "'%s' gives %s: %s", cause,
              whittle_status_name(result.status), result.message);
    test_assert_contains(result.message, cause);
}

static void assert_refused(cli_module input, whittle_status status, const char *cause)
{
    assert_refused_by("default", input, status, cause);
}
#define MALFORMED(cause, ...) assert_refused(SNIPPET(__VA_ARGS__), WHITTLE_MALFORMED, cause)
#define UNSUPPORTED(cause, ...) assert_refused(SNIPPET(__VA_ARGS__), WHITTLE_UNSUPPORTED, cause)

static cli_module with_word(size_t index, uint32_t word)
{
    cli_module module = SNIPPET(0);
    module.words[index] = word;
    return module;
}

Test(refusals, headers)
{
    assert_refused((cli_module){SNIPPET(0).words, 4}, WHITTLE_MALFORMED, "shorter than");
    assert_refused(with_word(0, 0x03022307), WHITTLE_MALFORMED, "its bytes are swapped");
    assert_refused(with_word(0, 1), WHITTLE_MALFORMED, "magic number");
    assert_refused(with_word(1, 0x10700), WHITTLE_UNSUPPORTED, "version 0x00010700");
    assert_refused(with_word(4, 1), WHITTLE_UNSUPPORTED, "schema 1");
    assert_refused(with_word(3, 5), WHITTLE_MALFORMED, "past the id bound");
    assert_refused(with_word(3, 4194304), WHITTLE_LIMIT, "id bound 4194304");
    assert_refused((cli_module){SNIPPET(0).words, (64 << 20) + 1}, WHITTLE_LIMIT, "256 MiB");
}

Test(refusals, a_module_cut_anywhere_in_its_function)
{
    cli_module module = SNIPPET(.body = "OpStore %out %x; OpReturn");
    for (unsigned cut = 0; cut < 12; cut++) {
        module.word_count--;
        assert_refused(module, WHITTLE_MALFORMED, "");
    }
    assert_refused(with_word(5, SpvOpCapability), WHITTLE_MALFORMED, "OpCapability is cut short");
}

/* The assembler takes !N as a raw word. */
Test(refusals, operands)
{
    MALFORMED("OpStore lacks an operand", .body = "OpNop; !0x2003e %out; OpReturn");
    MALFORMED("OpReturn has too many operands", .body = "OpNop; !0x200fd !0");
    MALFORMED("OpExtInstImport", .capabilities = "!0x3000b %set !0x41414141");
    MALFORMED("is not defined", .body = "OpStore %out %missing; OpReturn");
    MALFORMED("is not defined", .annotations = "OpName %missing \"a\"");
    MALFORMED("is defined twice", .body = "OpNop; !0x30001 %uint %x; OpReturn");
    MALFORMED("%0 is defined", .body = "OpNop; !0x30001 %uint !0; OpReturn");
    assert_refused_by("O", SNIPPET(.body = "OpNop; !0x5000c %uint %v %x !1; OpReturn"),
                      WHITTLE_MALFORMED, "is no instruction set");
}

Test(refusals, order)
{
    MALFORMED("2 memory models", .capabilities = "OpMemoryModel Logical GLSL450");
    MALFORMED("OpName is out of place", .globals = "OpName %main \"main\"");
    MALFORMED("OpLabel is out of place", .body = "%a = OpLabel; OpReturn");
    MALFORMED("OpStore is out of place", .body = "OpReturn; OpStore %out %x");
    MALFORMED("OpTypeSampler is out of place", .body = "%s = OpTypeSampler; OpReturn");
    MALFORMED("its constructs overlap", .body = "OpSelectionMerge %entry None; OpReturn");
    MALFORMED("OpConstant is out of place", .functions = "%k = OpConstant %uint 9");
    MALFORMED("OpPhi is out of place", .globals = "%p = OpPhi %uint %u0 %entry");
    MALFORMED("OpIAdd is out of place", .globals = "%sum = OpIAdd %uint %u0 %u1");
    MALFORMED("OpPhi is out of place", .functions = "%p = OpPhi %uint %u0 %entry");
}

Test(refusals, what_the_grammar_does_not_know)
{
    UNSUPPORTED("the opcode 9 is unknown", .body = "OpNop; !0x10009; OpReturn");
    UNSUPPORTED("the opcode 65000 is unknown", .body = "OpNop; !0x1fde8; OpReturn");
    UNSUPPORTED("the opcode 9 is unknown", .capabilities = "!0x10009");
    UNSUPPORTED("OpCapability has the unknown enumerant 99999",
                .capabilities = "OpCapability !99999");
    UNSUPPORTED("OpStore has the unknown enumerant",
                .body = "OpStore %out %x !0x40000000; OpReturn");
    UNSUPPORTED("OpSpecConstantOp has the opcode 62",
                .globals = "%k = OpSpecConstantOp %uint !62 %x");
    UNSUPPORTED("an integer type of 128 bits", .globals = "%huge = OpTypeInt 128 0");
    UNSUPPORTED("the instruction set of", .capabilities = "!0x3000b %set !0x41");
}

Test(refusals, groups)
{
    MALFORMED("is no group", .annotations = "OpGroupDecorate %x %y");
    MALFORMED("is the target of a group",
              .annotations =
                  "%g = OpDecorationGroup; %h = OpDecorationGroup; OpGroupDecorate %g %h");
    MALFORMED("a group is used as a value", .annotations = "%g = OpDecorationGroup",
              .body = "OpStore %out %g; OpReturn");
}

static cli_module nested(unsigned depth)
{
    return SNIPPET(.body = test_format(
                       "%s OpReturn; %s",
                       snippet_repeat(
                           "OpSelectionMerge %end# None; OpSwitch %x %in#; %in# = OpLabel;", depth),
                       snippet_repeat("%end# = OpLabel; OpReturn;", depth)));
}

Test(refusals, nesting_past_the_limit)
{
    assert_refused(nested(IR_MAX_NESTING + 1), WHITTLE_LIMIT, "constructs nest deeper than 1023");
    cr_assert(test_try_passes(nested(IR_MAX_NESTING - 1), "merge-return", NULL).status ==
              WHITTLE_CHANGED);
}

Test(refusals, output_that_needs_too_many_ids)
{
    cli_module input =
        test_assemble("OpCapability Kernel OpCapability Linkage OpMemoryModel Logical OpenCL %1 = "
                      "OpTypeVoid %2 = OpTypeFunction %1 %3 = OpFunction %1 None %2 %4 = OpLabel "
                      "OpReturn %4194302 = OpLabel OpReturn OpFunctionEnd");
    assert_refused_by("merge-return", input, WHITTLE_LIMIT, "more than 4194303 ids");
}

Test(refusals, a_phi_that_would_be_too_long)
{
    cli_module input =
        SNIPPET(.is_kernel = true, .functions = test_format(
                                       "%%g = OpFunction %%uint None %%getter; %s OpFunctionEnd",
                                       snippet_repeat("%b# = OpLabel; OpReturnValue %x;", 32767)));
    assert_refused(input, WHITTLE_LIMIT, "OpPhi would be too long");
}

/* With a Private variable that will become one more. Assembling so many would take seconds. */
static cli_module with_locals(uint32_t count)
{
    cli_module base = SNIPPET(.globals = "%own = OpVariable %private Private",
                              .body = "OpStore %own %x; OpReturn");
    const size_t last_words = 5; /* the store, the return and the function's end */
    size_t at = base.word_count - last_words;
    uint32_t *words = test_keep(calloc(base.word_count + 4 * (size_t)count, sizeof *words));
    memcpy(words, base.words, at * sizeof *words);
    uint32_t variable[] = {4 << SpvWordCountShift | SpvOpVariable, snippet_id("local"), 0,
                           SpvStorageClassFunction};
    for (uint32_t index = 0; index < count; index++, at += 4) {
        variable[2] = words[3]++;
        memcpy(&words[at], variable, sizeof variable);
    }
    memcpy(&words[at], &base.words[base.word_count - last_words], last_words * sizeof *words);
    return (cli_module){words, at + last_words};
}

Test(refusals, output_with_too_many_locals)
{
    test_optimized result = test_try_unverified(with_locals(IR_MAX_LOCALS - 1), "private-to-local");
    cr_assert(result.status == WHITTLE_CHANGED, "%s", result.message);
    assert_refused_by("private-to-local", with_locals(IR_MAX_LOCALS), WHITTLE_LIMIT,
                      "more than 524287 local variables");
}

/* Nothing checks types, so passes meet anything. WHITTLE_TEST_MUTANTS sets how many are tried. */
Test(refusals, ill_typed_modules_never_crash, .timeout = 500)
{
    const char *wanted = getenv("WHITTLE_TEST_MUTANTS");
    uint64_t count = wanted ? strtoull(wanted, NULL, 10) : 1500;
    whittle_passes full;
    cr_assert(whittle_parse_passes("O", &full, NULL, 0));
    uint64_t changed = 0;
    for (uint64_t seed = 0; seed < count; seed++) {
        generator_options options = generator_varied(seed / 2, (generator_form)(seed % 2));
        generator_program program = generator_generate(&options);
        uint64_t state = seed;
        for (uint64_t edits = 1 + seed % 3; edits; edits--) {
            uint32_t *word =
                &program.words[5 + generator_random(&state) % (program.word_count - 5)];
            uint32_t other = program.words[5 + generator_random(&state) % (program.word_count - 5)];
            /* An id becomes another id, and an opcode another of the same length. */
            if ((*word >> 16 == 0) == (other >> 16 == 0))
                *word = (*word & 0xffff0000) | (other & 0xffff);
        }
        whittle_result result;
        whittle_optimize(program.words, program.word_count,
                         &(whittle_options){.passes = seed % 4 < 3 ? &full : NULL}, &result);
        changed += result.status == WHITTLE_CHANGED;
        whittle_release(&result, NULL);
        free(program.words);
    }
    cr_assert(changed > count / 4, "too few reach the passes");
}
