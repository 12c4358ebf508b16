/* The verifier, on input that breaks SPIR-V's rules and on an IR that is damaged; and the printer.
 */
#include "ir/analysis.h"
#include "ir/build.h"
#include "ir/inspect.h"
#include "tests/passes/shapes.h"

#include <stdlib.h>

static void assert_rejects(const char *problem, snippet parts)
{
    test_optimized result = test_try_passes(snippet_assemble(parts), "none", NULL);
    cr_assert(result.status == WHITTLE_MALFORMED, "'%s' is not found", problem);
    test_assert_contains(result.message, problem);
}
#define REJECTS(problem, ...) assert_rejects(problem, (snippet){__VA_ARGS__})
#define DIAMOND "if %c { %a = OpNot %uint %x; OpBranch %end } "
#define GETTER(code) "%g = OpFunction %uint None %getter; %start = OpLabel;" code "; OpFunctionEnd;"

Test(verifier, phis)
{
    REJECTS("not one value for each", .body = DIAMOND "%v = OpPhi %uint %x %entry; OpReturn");
    REJECTS("not one value for each",
            .body = DIAMOND "%v = OpPhi %uint %x %then %y %then; OpReturn");
    REJECTS("a value of another type",
            .body = DIAMOND "%v = OpPhi %uint %x %then %f %entry; OpReturn");
    REJECTS("a phi follows",
            .body = DIAMOND "OpNop; %v = OpPhi %uint %x %then %y %entry; OpReturn");
    REJECTS("does not dominate", .body = DIAMOND "%v = OpPhi %uint %x %then %a %entry; OpReturn");
}

Test(verifier, operands)
{
    REJECTS("does not dominate", .body = DIAMOND "OpStore %out %a; OpReturn");
    REJECTS("defined later", .body = "%a = OpNot %uint %a; OpReturn");
    REJECTS("a label is used as a value", .body = "OpStore %out %entry; OpReturn");
    REJECTS("another function", .body = DIAMOND "OpReturn",
            .functions = GETTER("OpReturnValue %a"));
    REJECTS("no type", .body = "%a = OpNot %x %x; OpReturn");
    REJECTS("is no block of this function", .body = "OpBranch %x");
}

Test(verifier, functions)
{
    REJECTS("does not fit its callee", .body = "%r = OpFunctionCall %uint %g %x; OpReturn",
            .functions = GETTER("OpReturnValue %x"));
    REJECTS("is no function", .body = "%r = OpFunctionCall %uint %x; OpReturn");
    REJECTS("does not fit its function", .functions = GETTER("OpReturn"));
    REJECTS("does not fit its function", .functions = GETTER("OpReturnValue %f"));
    REJECTS("not in the first block", .body = DIAMOND "%v = OpVariable %local Function; OpReturn");
    REJECTS("leads to the first block", .body = "OpBranch %entry");
    REJECTS("before its dominator",
            .body = "OpBranch %a; %b = OpLabel; OpReturn; %a = OpLabel; OpBranch %b");
}

Test(verifier, globals)
{
    REJECTS("defined later", .globals = "%ring = OpTypeArray %ring %u1");
    REJECTS("its type is not declared",
            .globals = "%k = OpConstantNull %later; %later = OpTypeSampler");
    REJECTS("no pointer type", .globals = "OpTypeForwardPointer %uint Function");
}

Test(verifier, structure)
{
    REJECTS("not at the end of its block",
            .body = "OpSelectionMerge %a None; OpNop; OpBranch %a; %a = OpLabel; OpReturn");
    REJECTS("its constructs overlap",
            .body = "if %c { OpSelectionMerge %end None; OpSwitch %x %end } OpReturn");
    REJECTS("crosses the edge", .body = "if0 %c { if1 %d { OpBranch %end0 } OpReturn } OpReturn");
    REJECTS("no single back edge",
            .body = "OpBranch %a; %a = OpLabel; OpLoopMerge %b %a None; OpBranch %b;"
                    "%b = OpLabel; OpReturn");
    REJECTS("continue target lies outside",
            .body = "OpBranch %a; %a = OpLabel; OpLoopMerge %b %b None; OpBranch %b;"
                    "%b = OpLabel; OpReturn");
}

static const char *const damages[] = {
    "broken links",
    "not its id's definition",
    "an operand is not defined",
    "no terminator",
    "a wrong summary",
    "are counted",
    "size is miscounted",
    "an outdated analysis was kept",
    "not at the end of its block",
};

static void damage_and_verify(ir_module *module, void *context)
{
    ir_function *function = module->first_function;
    ir_open_all(module);
    ir_inst *value = ir_def(module, snippet_id("a"));
    ir_block *block = value->block;
    ir_build(ir_before(ir_terminator(block)), SpvOpNot, value->type, value->result);
    ir_analyze(function, IR_DOMINATORS);
    ir_verify(module, WHITTLE_MALFORMED);
    size_t kind = *(size_t *)context;
    value->block = kind == 0 ? NULL : block;
    module->ids[value->result].def = kind == 1 ? value->next : value;
    if (kind == 2 || kind == 3)
        ir_remove(module, kind == 2 ? value : ir_terminator(block));
    function->loop_count += kind == 4;
    module->ids[value->result].uses += kind == 5;
    module->word_count += kind == 6;
    block->idom = kind == 7 ? block : block->idom;
    if (kind == 8)
        ir_build_list(ir_before(value), SpvOpUnreachable, 0, NULL, 0);
    ir_verify(module, WHITTLE_INTERNAL);
}

Test(verifier, damage_to_the_ir)
{
    cli_module input = SNIPPET(.body = DIAMOND "OpReturn");
    for (size_t kind = 0; kind < sizeof damages / sizeof *damages; kind++) {
        char message[WHITTLE_MESSAGE_SIZE];
        cr_assert(ir_with_module(input.words, input.word_count, NULL, damage_and_verify, &kind,
                                 message) == WHITTLE_INTERNAL,
                  "%s: %s", damages[kind], message);
        test_assert_contains(message, damages[kind]);
    }
}

static void print(ir_module *module, void *context)
{
    size_t size = 0;
    FILE *stream = open_memstream(context, &size);
    ir_print(module, stream);
    (void)fclose(stream);
    char cut[8];
    ir_format(ir_def(module, 5), cut, sizeof cut);
    cr_assert_str_eq(cut, "%5 = Op");
}

Test(printer, tells_ids_from_literals_and_cuts_to_fit)
{
    char *text = NULL;
    with_ir(test_assemble("OpMemoryModel Logical GLSL450 %1 = OpTypeInt 32 0 %2 = OpTypeFunction "
                          "%1 %5 = OpConstant %1 2 %3 = OpFunction %1 None %2 %4 = OpLabel "
                          "OpReturnValue %5 OpFunctionEnd"),
            print, (void *)&text);
    cr_assert_str_eq(test_keep(text),
                     "OpMemoryModel 0 1\n%1 = OpTypeInt 32 0\n%2 = OpTypeFunction %1\n"
                     "%5 = OpConstant %1 2\n%3 = OpFunction %1 0 %2\n%4 = OpLabel\n"
                     "    OpReturnValue %5\nOpFunctionEnd\n");
}
