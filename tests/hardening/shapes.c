/* The table of shapes. */
#include "tests/hardening/shapes.h"

#include <stdio.h>
#include <string.h>

#define ACTION(name, body)                                                                         \
    name " = OpFunction %void None %action; " name "_entry = OpLabel;" body ";OpFunctionEnd;"
#define MAPPER(name, body)                                                                         \
    name " = OpFunction %uint None %mapper; " name "_in = OpFunctionParameter %uint; " name        \
         "_entry = OpLabel;" body ";OpFunctionEnd;"
#define KEEP(value) "OpStore %out " value ";"
#define KEEP_LOADED(pointer, value) value " = OpLoad %uint " pointer ";" KEEP(value)
#define VARIABLES "<%v# = OpVariable %local Function;>"
#define WIDE_STRUCT "%wide = OpTypeStruct <%uint >; %to_wide = OpTypePointer Function %wide;"
#define INDICES "<%k# = OpConstant %uint #;>"
#define SEMANTICS "OpExtension \"SPV_GOOGLE_hlsl_functionality1\""
#define SWITCH "OpSelectionMerge %end None; OpSwitch %x %end <# %case# >;"
#define ENTRY_POINTS(function)                                                                     \
    "OpEntryPoint GLCompute %main \"main\"; <OpEntryPoint GLCompute " function " \"e#\";>"
#define MODE(function) "OpExecutionMode " function " LocalSize 1 1 1;"
#define NESTED_IFS(each)                                                                           \
    "<OpSelectionMerge %end# None; OpBranchConditional %c %in# %end#; %in# = OpLabel;" each ">"    \
    "OpBranch %end$; <%end@ = OpLabel; OpBranch %end#;> %end0 = OpLabel;"
#define NESTED_LOOPS(each, innermost)                                                              \
    "<OpBranch %head#; %head# = OpLabel; OpLoopMerge %done# %latch# None;"                         \
    "OpBranchConditional %c %in# %done#; %in# = OpLabel;" each ">" innermost "OpBranch %done$;"    \
    "<%done@ = OpLabel; OpBranch %latch#; %latch# = OpLabel; OpBranch %head#;> %done0 = OpLabel;"

enum {
    WIDEST = 16383,
    DEEPEST = 1000
};

// clang-format off
const shape shapes[] = {
    /* Wide instructions. */
    {"switch-that-returns", .most = WIDEST, .parts = {
        .body = SWITCH "<%case# = OpLabel;" KEEP("%x") "OpReturn;>"
        "%end = OpLabel; OpReturn"}},
    {"switch-of-empty-cases", .most = WIDEST, .parts = {
        .body = SWITCH "<%case# = OpLabel; OpBranch %end;> %end = OpLabel;"
        "%p = OpPhi %uint %y %entry <%x %case# >;" KEEP("%p") "OpReturn"}},
    {"switch-that-falls-through", .most = WIDEST, .parts = {
        .body = "%v = OpVariable %local Function;" SWITCH
        "<%case# = OpLabel; %a# = OpLoad %uint %v; %b# = OpIAdd %uint %a# %x; OpStore %v %b#;"
        "OpBranch %case@;> %case$ = OpLabel; OpBranch %end; %end = OpLabel;"
        KEEP_LOADED("%v", "%r") "OpReturn"}},
    {"switch-with-a-variable-a-case", .most = WIDEST, .is_quadratic = true, .parts = {
        .body = VARIABLES SWITCH
        "<%case# = OpLabel; OpStore %v# %x; OpBranch %end;> %end = OpLabel;"
        "<" KEEP_LOADED("%v#", "%r#") "> OpReturn"}},
    {"switch-on-a-constant", .most = WIDEST, .parts = {
        .globals = INDICES, .body = "OpSelectionMerge %end None;"
        "OpSwitch %u3 %end <# %case# >; <%case# = OpLabel; OpBranch %end;> %end = OpLabel;"
        "%p = OpPhi %uint %y %entry <%k# %case# >;" KEEP("%p") "OpReturn"}},
    {"struct-by-members", .most = WIDEST, .parts = {
        .annotations = "<OpMemberName %wide # \"m#\";>"
        "<OpMemberDecorate %wide # RelaxedPrecision;>", .globals = WIDE_STRUCT INDICES,
        .body = "%s = OpVariable %to_wide Function; <%p# = OpAccessChain %local %s %k#;"
        KEEP_LOADED("%p#", "%r#") "OpStore %p# %x;> OpReturn"}},
    {"struct-as-a-whole", .most = WIDEST, .parts = {
        .globals = WIDE_STRUCT, .body = "%s = OpVariable %to_wide Function;"
        "%p = OpAccessChain %local %s %u1; <%a# = OpLoad %wide %s; OpStore %p %x;"
        "OpStore %s %a#;>" KEEP_LOADED("%p", "%r") "OpReturn"}},
    {"struct-variables", .most = WIDEST, .parts = {
        .globals = WIDE_STRUCT, .body = "<%s# = OpVariable %to_wide Function;>"
        "<%p# = OpAccessChain %local %s# %u1;" KEEP_LOADED("%p#", "%r#") "> OpReturn"}},
    {"long-array-variables", .parts = {
        .globals = "%n = OpConstant %uint 4096; %long = OpTypeArray %uint %n;"
        "%to = OpTypePointer Function %long", .body = "<%s# = OpVariable %to Function;>"
        "<%p# = OpAccessChain %local %s# %u1;" KEEP_LOADED("%p#", "%r#") "> OpReturn"}},
    {"struct-inserts", .most = WIDEST, .parts = {
        .globals = WIDE_STRUCT "%s0 = OpConstantComposite %wide <%u1 >",
        .body = "<%s@ = OpCompositeInsert %wide %u2 %s# #;>"
        "<%r# = OpCompositeExtract %uint %s$ #;" KEEP("%r#") "> OpReturn"}},
    {"struct-inserts-of-unknowns", .most = WIDEST, .parts = {
        .globals = WIDE_STRUCT "%s0 = OpUndef %wide",
        .body = "<%s@ = OpCompositeInsert %wide %x %s# #;>"
        "<%r# = OpCompositeExtract %uint %s$ #;" KEEP("%r#") "> OpReturn"}},
    {"parameters", .most = WIDEST, .parts = {
        .globals = "%many = OpTypeFunction %void <%uint >",
        .body = "%r = OpFunctionCall %void %g <%x >; %s = OpFunctionCall %void %g <%y >; OpReturn",
        .functions = "%g = OpFunction %void None %many; <%p# = OpFunctionParameter %uint;>"
        "%b = OpLabel;" KEEP("%p0") "OpReturn; OpFunctionEnd"}},

    /* Long chains. */
    {"sums", .parts = {
        .body = "%a0 = OpLoad %uint %out; <%a@ = OpIAdd %uint %a# %u1;>" KEEP("%a$")
        "OpReturn"}},
    {"copied-pointers", .parts = {
        .body = "%p0 = OpVariable %local Function;"
        "<%p@ = OpCopyObject %local %p#; OpStore %p@ %x;" KEEP_LOADED("%p@", "%r#") "> OpReturn"}},
    {"empty-access-chains", .parts = {
        .body = "%p0 = OpAccessChain %shared %out;"
        "<%p@ = OpAccessChain %shared %p#; %r# = OpLoad %uint %p@; OpStore %p# %r#;> OpReturn"}},
    {"constant-operations", .parts = {
        .globals = "%k0 = OpSpecConstantOp %uint IAdd %x %y;"
        "<%k@ = OpSpecConstantOp %uint IAdd %k# %x;>", .body = KEEP("%k$") "OpReturn"}},
    {"nested-arrays", .most = WIDEST, .parts = {
        .globals = "%t0 = OpTypeArray %uint %u1; %k0 = OpConstantComposite %t0 %u1;"
        "<%t@ = OpTypeArray %t# %u1; %k@ = OpConstantComposite %t@ %k#;>"
        "%to = OpTypePointer Function %t$", .body = "%v = OpVariable %to Function %k$;"
        "%p = OpAccessChain %local %v %u0 <%u0 >;" KEEP_LOADED("%p", "%r") "OpReturn"}},
    {"doubling-structs", .most = 250, .parts = {
        .globals = "%t0 = OpTypeStruct %uint; <%t@ = OpTypeStruct %t# %t#;>"
        "%to = OpTypePointer Function %t$; %null = OpConstantNull %t$",
        .body = "%v = OpVariable %to Function; OpStore %v %null; %a = OpLoad %t$ %v;"
        "%p = OpAccessChain %local %v <%u1 > %u0; OpStore %v %a; OpReturn"}},
    {"blocks", .parts = {
        .body = "%v = OpVariable %local Function; <OpBranch %b#; %b# = OpLabel;"
        KEEP_LOADED("%v", "%r#") "> OpReturn"}},
    {"phis-of-one-value", .parts = {
        .body = "%a0 = OpLoad %uint %out; OpBranch %b0; <%b# = OpLabel;"
        "OpBranch %n#; %n# = OpLabel; %a@ = OpPhi %uint %a# %b#; OpBranch %b@;> %b$ = OpLabel;"
        KEEP("%a$") "OpReturn"}},
    {"unreachable-blocks", .parts = {
        .body = "OpReturn; <%b# = OpLabel;" KEEP("%x") "OpBranch %b@;>"
        "%b$ = OpLabel; OpReturn"}},
    {"early-returns", .parts = {
        .body = "<%a# = OpLoad %uint %out; if# %c { OpReturn }>"
        "<" KEEP("%a#") "> OpReturn"}},
    {"variables-across-ifs", .parts = {
        .body = VARIABLES "<if# %c { OpStore %v# %x; OpBranch %end# }>"
        "<" KEEP_LOADED("%v#", "%r#") "> OpReturn"}},
    {"conditions-in-a-row", .parts = {
        .body = "%a0 = OpIAdd %uint %u1 %u1; OpBranch %b0; <%b# = OpLabel;"
        "%t# = OpIEqual %bool %a# %u2; if# %t# { OpBranch %end# }"
        "%a@ = OpPhi %uint %a# %then# %x %b#; OpBranch %b@;> %b$ = OpLabel;" KEEP("%a$")
        "OpReturn"}},
    {"stores-to-one-buffer", .parts = {
        .globals = INDICES, .body = "<%p# = OpAccessChain %stored %buffer "
        "%u0 %k#; %r# = OpLoad %uint %p#; OpStore %p# %x;" KEEP("%r#") "> OpReturn"}},
    {"equal-values-in-arms", .parts = {
        .body = "<if# %c { %a# = OpIMul %uint %x %y;" KEEP("%a#")
        "OpBranch %end# }> OpReturn"}},

    /* Loops. */
    {"loops-in-a-row", .parts = {
        .body = "OpBranch %b0; <%b# = OpLabel; for# %b# %u4 Unroll {" KEEP("%i#")
        "} OpBranch %b@;> %b$ = OpLabel; OpReturn"}},
    {"breaks-and-escaping-values", .is_quadratic = true, .parts = {
        .body = "do { <%a# = OpLoad %uint %out;>"
        "<ifx# %c { OpBranch %done }> } <" KEEP("%a#") "> OpReturn"}},
    {"breaks-that-never-happen", .most = WIDEST, .parts = {
        .globals = INDICES, .body = "do { <ifx# %false { OpBranch %done }> }"
        "%p = OpPhi %uint %x %latch <%k# %thenx# >;" KEEP("%p") "OpReturn"}},
    {"breaks-with-constant-edges", .most = WIDEST, .parts = {
        .globals = INDICES, .body = "do { OpBranch %b0; <%b# = OpLabel;" KEEP("%x")
        "OpBranchConditional %false %done %b@;> %b$ = OpLabel }"
        "%p = OpPhi %uint %x %latch <%k# %b# >;" KEEP("%p") "OpReturn"}},
    {"breaks-through-two-blocks", .most = WIDEST, .parts = {
        .globals = INDICES,
        .body = "do { <ifx# %c { OpBranch %b#; %b# = OpLabel; OpBranch %done }> }"
        "%p = OpPhi %uint %x %latch <%k# %b# >;" KEEP("%p") "OpReturn"}},
    {"breaks-after-calls", .most = WIDEST, .parts = {
        .globals = INDICES,
        .body = "do { <ifx# %c { %r# = OpFunctionCall %void %g#; OpBranch %done }> }"
        "%p = OpPhi %uint %x %latch <%k# %thenx# >;" KEEP("%p") "OpReturn",
        .functions = "<" ACTION("%g#", "ify# %d {" KEEP("%y") "OpBranch %endy# } OpReturn") ">"}},
    {"continues", .most = WIDEST, .parts = {
        .body = "%v = OpVariable %local Function; do { <ifx# %c { OpStore %v %x;"
        "OpBranch %latch }> }" KEEP_LOADED("%v", "%r") "OpReturn"}},
    {"rotating-phis", .parts = {
        .body = "OpBranch %head; %head = OpLabel;"
        "<%a# = OpPhi %uint %u1 %entry %a@ %head;> %a$ = OpIAdd %uint %a0 %u1;" KEEP("%a0")
        "OpLoopMerge %done %head None; OpBranchConditional %c %head %done; %done = OpLabel;"
        "OpReturn"}},
    {"invariants", .parts = {
        .body = "%a0 = OpLoad %uint %out; do { <%a@ = OpIMul %uint %a# %x;>"
        KEEP("%a$") "} OpReturn"}},
    {"nested-ifs", .most = DEEPEST, .is_quadratic = true, .parts = {
        .body = VARIABLES NESTED_IFS("OpStore %v# %x;")
        "<" KEEP_LOADED("%v#", "%r#") "> OpReturn"}},
    {"nested-loops", .most = DEEPEST, .is_quadratic = true, .parts = {
        .body = VARIABLES NESTED_LOOPS("OpStore %v# %x; %m# = OpIMul %uint %x %y;"
        KEEP("%m#"), "if %d { OpReturn }") "<" KEEP_LOADED("%v#", "%r#") "> OpReturn"}},

    /* Functions and entry points. */
    {"call-chain", .parts = {
        .body = "%r = OpFunctionCall %uint %g0 %x;" KEEP("%r") "OpReturn",
        .functions = "<" MAPPER("%g#", KEEP("%g#_in") "%r# = OpFunctionCall %uint %g@ %g#_in;"
        "OpReturnValue %r#") ">" MAPPER("%g$", "OpReturnValue %y")}},
    {"call-chain-with-returns", .parts = {
        .body = "%r = OpFunctionCall %void %g0; OpReturn",
        .functions = "<" ACTION("%g#", "%v# = OpVariable %local Function; if# %c { OpReturn }"
        KEEP_LOADED("%v#", "%a#") "%r# = OpFunctionCall %void %g@; OpReturn") ">"
        ACTION("%g$", "OpReturn")}},
    {"call-tree", .parts = {
        .body = "%r = OpFunctionCall %void %g$; OpReturn",
        .functions = ACTION("%g0", KEEP("%x") "OpReturn") "<" ACTION("%g@",
        "%r# = OpFunctionCall %void %g#; %s# = OpFunctionCall %void %g#; OpReturn") ">"}},
    {"calls-in-one-block", .parts = {
        .body = "<%r# = OpFunctionCall %uint %g %x;> <" KEEP("%r#") ">OpReturn",
        .functions = MAPPER("%g", "if %c { OpReturnValue %y } OpReturnValue %g_in")}},
    {"calls-of-a-large-function", .parts = {
        .body = "<%r# = OpFunctionCall %void %g;> OpReturn",
        .functions = ACTION("%g", "<" KEEP("%x") "> OpReturn")}},
    {"entry-points-of-one-function", .parts = {
        .entry_points = ENTRY_POINTS("%main") MODE("%main")}},
    {"entry-points-that-share-calls", .parts = {
        .entry_points = ENTRY_POINTS("%e#") MODE("%main")
        "<" MODE("%e#") ">", .globals = "<%v# = OpVariable %private Private;>",
        .functions = "<" ACTION("%e#", KEEP_LOADED("%v#", "%a#") "%r# = OpFunctionCall %void %g0;"
        "OpReturn") ACTION("%g#", "%s# = OpFunctionCall %void %g@; OpReturn") ">"
        ACTION("%g$", KEEP("%x") "OpReturn")}},
    {"long-interface", .most = WIDEST, .parts = {
        .minor_version = 4, .entry_points = "OpEntryPoint GLCompute %main \"main\" "
        "%out <%v# %w# >;" MODE("%main"), .globals = "<%v# = OpVariable %private Private;"
        "%w# = OpVariable %private Private;>", .body = "<" KEEP_LOADED("%v#", "%r#") "> OpReturn"}},

    /* Annotations and declarations. */
    {"names-of-one-id", .parts = {
        .capabilities = SEMANTICS,
        .annotations = "<OpName %v \"n#\";> <OpDecorateString %v UserSemantic \"s#\";>",
        .body = "%v = OpVariable %local Function; <if# %c { OpStore %v %x; OpBranch %end# }"
        KEEP_LOADED("%v", "%r#") "> OpReturn"}},
    {"decorations-of-one-buffer", .parts = {
        .capabilities = SEMANTICS, .annotations = "<OpDecorateString %buffer UserSemantic \"s#\";>"
        "<OpMemberDecorateString %block 0 UserSemantic \"s#\";>",
        .body = "<%p# = OpAccessChain %stored %buffer "
        "%u0 %x;" KEEP_LOADED("%p#", "%r#") "> OpReturn"}},
    {"group-of-many", .most = WIDEST, .parts = {
        .annotations = "OpDecorate %group RelaxedPrecision;"
        "%group = OpDecorationGroup; OpGroupDecorate %group <%a# >",
        .body = "<%a# = OpIAdd %uint %x %y;> OpReturn"}},
    {"large-group-of-many", .most = WIDEST, .is_quadratic = true, .parts = {
        .capabilities = SEMANTICS, .annotations = "<OpDecorate %group UserSemantic \"s\";>"
        "%group = OpDecorationGroup; OpGroupDecorate %group <%a# >",
        .body = "<%a# = OpIAdd %uint %x %y;" KEEP("%a#") "> OpReturn"}},
    {"equal-declarations", .parts = {
        .globals = "<%t# = OpTypeStruct %uint; %k# = OpConstant %uint 9;"
        "%n# = OpUndef %t#;>", .body = "<%a# = OpIAdd %uint %k# %u1;" KEEP("%a#") "> OpReturn"}},
    {"specialization-constants", .parts = {
        .annotations = "<OpDecorate %k# SpecId 1#;>",
        .globals = "<%k# = OpSpecConstant %uint #; %t# = OpTypeArray %uint %x;>",
        .body = "<" KEEP("%k#") "> OpReturn"}},
    {"lines", .parts = {
        .annotations = "%file = OpString \"f\"", .body = "%v = OpVariable %local Function;"
        "<OpLine %file # 0;> <if# %c { OpStore %v %x; OpReturn }> OpReturn"}},
    {"capabilities", .parts = {
        .capabilities = "<OpCapability Int64;> <OpExtension \"SPV_KHR_multiview\";>"
        "<%set# = OpExtInstImport \"GLSL.std.450\";>", .body = "<%a# = OpExtInst %uint %set# UMin "
        "%x %y;" KEEP("%a#") "> OpReturn"}},
    {0},
};
// clang-format on

const shape *shape_named(const char *name)
{
    const shape *row = shapes;
    while (row->name && strcmp(row->name, name) != 0)
        row++;
    cr_assert(row->name, "there is no shape '%s'", name);
    return row;
}

static const char *expand(const char *part, unsigned copies)
{
    if (!part)
        return NULL;
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    for (; *part; part++) {
        if (*part == '<') {
            int length = (int)strcspn(++part, ">");
            fputs(snippet_repeat(expand(test_format("%.*s", length, part), copies), copies),
                  stream);
            part += length;
        } else if (*part == '$') {
            fprintf(stream, "%u", copies);
        } else {
            fputc(*part, stream);
        }
    }
    fclose(stream);
    return test_keep(text);
}

cli_module shape_assemble(const shape *wanted, unsigned copies)
{
    snippet parts = wanted->parts;
    const char **texts[] = {&parts.capabilities, &parts.entry_points, &parts.annotations,
                            &parts.globals,      &parts.body,         &parts.functions};
    if (wanted->most && copies > wanted->most)
        copies = wanted->most;
    for (size_t index = 0; index < sizeof texts / sizeof *texts; index++)
        *texts[index] = expand(*texts[index], copies);
    return snippet_assemble(parts);
}
