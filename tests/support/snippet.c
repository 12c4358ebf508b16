/* Assembles snippets, runs passes on them, and shows the output by the input's names. */
#include "tests/support/snippet.h"

#include "passes/pass.h"
#include "tests/support/driver.h"

#include <ctype.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char common_decorations[] =
    "OpDecorate %x SpecId 0; OpDecorate %y SpecId 1; OpDecorate %c SpecId 2;"
    "OpDecorate %d SpecId 3; OpDecorate %f SpecId 4";

static const char common_globals[] =
    "%void = OpTypeVoid; %bool = OpTypeBool; %uint = OpTypeInt 32 0; %float = OpTypeFloat 32;"
    "%pair = OpTypeVector %uint 2; %action = OpTypeFunction %void;"
    "%getter = OpTypeFunction %uint; %mapper = OpTypeFunction %uint %uint;"
    "%true = OpConstantTrue %bool; %false = OpConstantFalse %bool; %undef = OpUndef %uint;"
    "%u0 = OpConstant %uint 0; %u1 = OpConstant %uint 1; %u2 = OpConstant %uint 2;"
    "%u3 = OpConstant %uint 3; %u4 = OpConstant %uint 4;"
    "%x = OpSpecConstant %uint 5; %y = OpSpecConstant %uint 7; %f = OpSpecConstant %float 2;"
    "%c = OpSpecConstantTrue %bool; %d = OpSpecConstantFalse %bool;"
    "%local = OpTypePointer Function %uint; %shared = OpTypePointer Workgroup %uint;"
    "%out = OpVariable %shared Workgroup";

typedef struct dialect {
    const char *capabilities, *memory_model, *entry_points, *decorations, *globals;
} dialect;

static const dialect shader_dialect = {
    "OpCapability Shader",
    "OpMemoryModel Logical GLSL450",
    "OpEntryPoint GLCompute %main \"main\"; OpExecutionMode %main LocalSize 1 1 1",
    "OpDecorate %words ArrayStride 4; OpMemberDecorate %block 0 Offset 0; OpDecorate %block Block;"
    "OpDecorate %buffer DescriptorSet 0; OpDecorate %buffer Binding 0",
    "%private = OpTypePointer Private %uint; %stored = OpTypePointer StorageBuffer %uint;"
    "%words = OpTypeRuntimeArray %uint; %block = OpTypeStruct %words;"
    "%to_block = OpTypePointer StorageBuffer %block; %buffer = OpVariable %to_block StorageBuffer",
};

static const dialect kernel_dialect = {
    "OpCapability Kernel; OpCapability Addresses",
    "OpMemoryModel Physical32 OpenCL",
    "OpEntryPoint Kernel %main \"main\"",
    "",
    "",
};

static json_t *ids_by_name, *names_by_id;

static const char *or_else(const char *part, const char *fallback)
{
    return part ? part : fallback;
}

ir_id snippet_id(const char *name)
{
    const json_t *id = json_object_get(ids_by_name, name);
    cr_assert(id, "the snippet has no %%%s", name);
    return (ir_id)json_integer_value(id);
}

static json_int_t id_for(const char *name, size_t length)
{
    if (!json_object_getn(ids_by_name, name, length)) {
        json_array_append_new(names_by_id, json_stringn(name, length));
        json_object_setn_new(ids_by_name, name, length,
                             json_integer((json_int_t)json_array_size(names_by_id)));
    }
    return json_integer_value(json_object_getn(ids_by_name, name, length));
}

static const char *expand(const char **text);

/* Of the shorthand whose words end at `brace`. */
static const char *expand_construct(const char **text, const char *brace)
{
    char head[32] = "";
    char first[32] = "";
    char limit[32] = "";
    char hint[32] = "None";
    (void)sscanf(test_format("%.*s", (int)(brace - *text), *text), "%31s %31s %31s %31s", head,
                 first, limit, hint);
    const char *opening = NULL;
    const char *closing = NULL;
    if (head[0] == 'i') {
        opening = test_format("OpSelectionMerge %%end$ None;"
                              "OpBranchConditional %s %%then$ %%end$; %%then$ = OpLabel;",
                              first);
        closing = "%end$ = OpLabel;";
    } else if (head[0] == 'f') {
        opening = test_format("OpBranch %%head$; %%head$ = OpLabel;"
                              "%%i$ = OpPhi %%uint %%u0 %s %%next$ %%latch$;"
                              "%%more$ = OpULessThan %%bool %%i$ %s;"
                              "OpLoopMerge %%done$ %%latch$ %s;"
                              "OpBranchConditional %%more$ %%body$ %%done$; %%body$ = OpLabel;",
                              first, limit, hint);
        closing = "OpBranch %latch$; %latch$ = OpLabel; %next$ = OpIAdd %uint %i$ %u1;"
                  "OpBranch %head$; %done$ = OpLabel;";
    } else {
        opening = "OpBranch %head$; %head$ = OpLabel; OpLoopMerge %done$ %latch$ None;"
                  "OpBranch %body$; %body$ = OpLabel;";
        closing = "OpBranch %latch$; %latch$ = OpLabel;"
                  "OpBranchConditional %d %head$ %done$; %done$ = OpLabel;";
    }
    *text = brace + 1;
    const char *result = test_format("%s%s;%s", opening, expand(text), closing);
    const char *suffix = head + (head[0] == 'f' ? 3 : 2);
    for (const char *mark; (mark = strchr(result, '$'));)
        result = test_format("%.*s%s%s", (int)(mark - result), result, suffix, mark + 1);
    return result;
}

/* Spells out the shorthands, up to the end of the text or past a closing brace. */
static const char *expand(const char **text)
{
    char *result = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&result, &size);
    while (**text && **text != '}') {
        size_t length = strcspn(*text, ";{}");
        if ((*text)[length] == '{') {
            (void)fputs(expand_construct(text, *text + length), stream);
            continue;
        }
        (void)fprintf(stream, "%.*s;", (int)length, *text);
        *text += length + ((*text)[length] == ';');
    }
    *text += **text == '}';
    (void)fclose(stream);
    return test_keep(result);
}

static void write_numbered(FILE *stream, const char *part)
{
    for (part = expand(&part); *part;) {
        size_t length = 0;
        while (*part == '%' &&
               (isalnum((unsigned char)part[length + 1]) || part[length + 1] == '_'))
            length++;
        if (length)
            (void)fprintf(stream, "%%%lld", id_for(part + 1, length));
        else
            (void)fputc(*part == ';' ? '\n' : *part, stream);
        part += length + 1;
    }
    (void)fputc('\n', stream);
}

cli_module snippet_assemble(snippet parts)
{
    const dialect *own = parts.is_kernel ? &kernel_dialect : &shader_dialect;
    const char *sequence[] = {
        own->capabilities,
        parts.capabilities,
        or_else(parts.memory_model, own->memory_model),
        or_else(parts.entry_points, own->entry_points),
        parts.annotations,
        common_decorations,
        own->decorations,
        common_globals,
        own->globals,
        parts.globals,
        "%main = OpFunction %void None %action; %entry = OpLabel",
        or_else(parts.body, "OpReturn"),
        "OpFunctionEnd",
        parts.functions,
    };
    json_decref(ids_by_name);
    json_decref(names_by_id);
    ids_by_name = json_object();
    names_by_id = json_array();
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    (void)fprintf(stream, "; Version: 1.%d\n", parts.minor_version ? parts.minor_version : 3);
    for (size_t index = 0; index < sizeof sequence / sizeof *sequence; index++)
        write_numbered(stream, or_else(sequence[index], ""));
    (void)fclose(stream);
    return test_assemble(test_keep(text));
}

typedef struct new_names {
    unsigned *by_id;
    unsigned count;
} new_names;

static const char *with_names(const char *from, const char *end, new_names *names)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    for (from += strspn(from, " "); from < end;) {
        if (*from == '\n') {
            (void)fputs("; ", stream);
            from += strspn(from, "\n ");
        } else if (*from == '%' && isdigit((unsigned char)from[1])) {
            char *after = NULL;
            size_t id = strtoul(from + 1, &after, 10);
            const json_t *name = json_array_get(names_by_id, id - 1);
            if (!name && !names->by_id[id])
                names->by_id[id] = ++names->count;
            if (name)
                (void)fprintf(stream, "%%%s", json_string_value(name));
            else
                (void)fprintf(stream, "%%%u", names->by_id[id]);
            from = after;
        } else {
            (void)fputc(*from++, stream);
        }
    }
    (void)fclose(stream);
    return test_keep(text);
}

static void describe(outcome *result)
{
    const char *all = test_keep(cli_disassemble(&result->output, false, NULL));
    const char *code = strstr(all, " = OpFunction ");
    new_names names = {test_keep(calloc(result->output.words[3], sizeof(unsigned))), 0};
    const char *functions = with_names(code, code + strlen(code), &names);
    result->text = with_names(strstr(all, "OpCapability"), code + strlen(code), &names);
    const char *body = strstr(functions, "%entry = OpLabel; ") + strlen("%entry = OpLabel; ");
    result->body = test_format("%.*s", (int)(strstr(body, "; OpFunctionEnd") - body), body);
}

outcome snippet_apply(const char *passes, snippet parts)
{
    outcome result = {.input = snippet_assemble(parts)};
    test_optimized optimized = test_run_passes(result.input, passes);
    result.output = optimized.module;
    result.changed = optimized.status == WHITTLE_CHANGED;
    result.declines = optimized.declines;
    describe(&result);
    return result;
}

outcome snippet_expect(const char *passes, snippet parts, bool changes)
{
    outcome result = snippet_apply(passes, parts);
    cr_assert_str_empty(result.declines, "declined: %s", result.declines);
    cr_assert(result.changed == changes, "%s %s: %s", passes,
              changes ? "changed nothing" : "changed the module", result.body);
    return result;
}

static const char *without_blanks(const char *text)
{
    char *copy = test_format("%s", text);
    char *end = copy;
    for (; *text; text++) {
        if (*text != ' ' || (end > copy && end[-1] != ';'))
            *end++ = *text;
    }
    *end = '\0';
    return copy;
}

void assert_body(outcome result, const char *expected)
{
    cr_assert(strcmp(without_blanks(result.body), without_blanks(expected)) == 0,
              "\nactual:   %s\nexpected: %s", result.body, expected);
}

void assert_has(outcome result, const char *part)
{
    cr_assert(strstr(without_blanks(result.text), without_blanks(part)), "no '%s' around: %s", part,
              result.body);
}

void assert_lacks(outcome result, const char *part)
{
    cr_assert(!strstr(without_blanks(result.text), without_blanks(part)), "'%s' is around: %s",
              part, result.body);
}

void assert_count(outcome result, SpvOp op, size_t expected)
{
    size_t count = test_count_ops(result.output, op);
    cr_assert(count == expected, "%zu of %s, not %zu: %s", count, ir_op_name(op), expected,
              result.body);
}

void assert_same_results(outcome result)
{
    driver *gpu = driver_open(NULL);
    const cli_module modules[] = {result.input, result.output};
    driver_buffer buffers[2];
    for (size_t index = 0; index < 2; index++) {
        driver_shader shader = {.words = modules[index].words,
                                .word_count = modules[index].word_count};
        cr_assert(driver_run_compute(gpu, &shader, &buffers[index]) == VK_SUCCESS);
    }
    driver_close(gpu);
    bool wrote = false;
    for (uint32_t index = 0; index < DRIVER_BUFFER_WORDS; index++)
        wrote |= buffers[0].words[index] != index;
    cr_assert(wrote, "the shader writes nothing");
    cr_assert(driver_first_difference(&buffers[0], &buffers[1]) < 0, "other results: %s",
              result.body);
}

const char *snippet_repeat(const char *pattern, unsigned count)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    for (unsigned copy = 0; copy < count; copy++) {
        for (const char *at = pattern; *at; at++) {
            if (*at == '#' || *at == '@')
                (void)fprintf(stream, "%u", copy + (*at == '@'));
            else
                (void)fputc(*at, stream);
        }
    }
    (void)fclose(stream);
    return test_keep(text);
}

void with_ir(cli_module input, ir_job *job, void *context)
{
    char message[WHITTLE_MESSAGE_SIZE];
    whittle_status status =
        ir_with_module(input.words, input.word_count, NULL, job, context, message);
    cr_assert(status <= WHITTLE_UNCHANGED, "%s: %s", whittle_status_name(status), message);
}

typedef struct cost {
    whittle_passes passes;
    uint64_t work;
    uint32_t analysis_builds;
} cost;

static void measure(ir_module *module, void *context)
{
    cost *spent = context;
    uint64_t before = module->work_left;
    cr_assert(pass_run_pipeline(module, &(whittle_options){.passes = &spent->passes}),
              "the passes changed nothing");
    spent->work = before - module->work_left;
    spent->analysis_builds = module->analysis_builds;
}

void assert_scales(const char *passes, snippet (*make)(unsigned size))
{
    const unsigned size = 100;
    cost small = {0};
    cr_assert(whittle_parse_passes(passes, &small.passes, NULL, 0));
    cost large = small;
    test_run_passes(snippet_assemble(make(size / 10)), passes);
    with_ir(snippet_assemble(make(size)), measure, &small);
    with_ir(snippet_assemble(make(8 * size)), measure, &large);
    cr_assert(large.analysis_builds <= small.analysis_builds, "analyses: %u, then %u",
              small.analysis_builds, large.analysis_builds);
    cr_assert(large.work <= 12 * small.work, "work: %llu, then %llu",
              (unsigned long long)small.work, (unsigned long long)large.work);
}
