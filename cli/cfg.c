/* `whittle cfg`: the control flow as a Graphviz graph.
 *
 * In the structured order a construct is a range of blocks, so one walk with a stack of the ranges'
 * ends opens and closes the nested clusters.
 */
#include "cli/command.h"
#include "cli/support/file.h"
#include "cli/support/message.h"
#include "cli/support/module_file.h"
#include "ir/analysis.h"
#include "ir/annotations.h"
#include "ir/inspect.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_TEXT_BYTES = 120
};

typedef struct drawing {
    FILE *stream;
    const char *only; /* a function's name or id, or NULL for all */
    bool instructions;
    size_t function_count;
} drawing;

/* Inside a quoted label, where a backslash and an ampersand have meanings. */
static void print_text(FILE *stream, const char *text)
{
    size_t length = strnlen(text, MAX_TEXT_BYTES);
    while (length > 0 && (text[length] & 0xc0) == 0x80)
        length--;
    json_t *as_utf8 = json_stringn(text, length);
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = text[i];
        if (byte == '"' || byte == '\\')
            fprintf(stream, "\\%c", byte);
        else if (byte == '&')
            fputs("&amp;", stream);
        else
            fputc(byte < ' ' || byte == 0x7f || (byte > 0x7f && !as_utf8) ? '?' : byte, stream);
    }
    if (text[length])
        fputs("...", stream);
    json_decref(as_utf8);
}

static void print_id(FILE *stream, ir_id id, const char *name)
{
    fprintf(stream, "%%%u", id);
    if (name && *name) {
        fputc(' ', stream);
        print_text(stream, name);
    }
}

static void draw_block(const drawing *graph, ir_block *block)
{
    FILE *stream = graph->stream;
    ir_id id = ir_block_id(block);
    const ir_inst *terminator = ir_terminator(block);
    bool exits = ir_first_target(terminator) == terminator->count;
    fprintf(stream, "b%u [label=\"", id);
    print_id(stream, id, ir_name(block->function->module, id));
    if (graph->instructions) {
        ir_for_each_inst(inst, block) {
            char text[MAX_TEXT_BYTES + 2];
            ir_format(inst, text, sizeof text);
            /* Graphviz limits the length of each quoted piece. */
            fputs("\\l\" +\n\"", stream);
            print_text(stream, text);
        }
        fputs("\\l", stream);
    } else if (exits) {
        fprintf(stream, "\\n%s", ir_op_name(terminator->op));
    }
    fprintf(stream, "\"%s%s];\n", exits ? " peripheries=2" : "",
            block->reachable ? "" : " style=dashed fontcolor=gray45");
}

static void open_cluster(FILE *stream, const char *kind, const ir_block *first, const char *color)
{
    fprintf(stream, "subgraph cluster_%s_%u {\nlabel=\"%s\"; fillcolor=\"%s\";\n", kind,
            ir_block_id(first), kind, color);
}

static void open_construct(FILE *stream, const ir_block *header)
{
    if (ir_is_loop_header(header))
        open_cluster(stream, "loop", header, "#dbe9f8");
    else if (ir_terminator(header)->op == SpvOpSwitch)
        open_cluster(stream, "switch", header, "#eee0f5");
    else
        open_cluster(stream, "selection", header, "#fdf3d7");
}

static void draw_blocks(const drawing *graph, ir_function *function)
{
    ir_words ends = {0};
    ir_for_each_in_order(block, function) {
        for (; ends.count > 0 && ends.items[ends.count - 1] <= block->order; ends.count--)
            fputs("}\n", graph->stream);
        if (!function->not_structured && block->order < function->structured_count) {
            if (block->loop && ir_loop_continue(block->loop) == block) {
                open_cluster(graph->stream, "continue", block, "#dcf2e0");
                ir_push(function->module, &ends, block->loop->merge->order);
            }
            if (block->merge) {
                open_construct(graph->stream, block);
                ir_push(function->module, &ends, block->merge->order);
            }
        }
        draw_block(graph, block);
    }
    for (; ends.count > 0; ends.count--)
        fputs("}\n", graph->stream);
}

static void print_case(FILE *stream, const ir_inst *terminator, const uint32_t *words, bool is_wide)
{
    ir_module *module = terminator->block->function->module;
    const ir_inst *type = ir_def(module, ir_arg_def(module, terminator, 0)->type);
    uint64_t value = is_wide ? words[0] | (uint64_t)words[1] << 32 : words[0];
    if (ir_literal(module, type, 1))
        fprintf(stream, " [label=%" PRId64 "]", is_wide ? (int64_t)value : (int32_t)value);
    else
        fprintf(stream, " [label=%" PRIu64 "]", value);
}

/* What takes the branch at a terminator's operand. `previous` is the id operand before it. */
static void print_condition(FILE *stream, const ir_inst *terminator, uint32_t index,
                            uint32_t previous)
{
    if (terminator->op == SpvOpBranchConditional) {
        fputs(index == 1 ? " [label=true]" : " [label=false]", stream);
    } else if (terminator->op == SpvOpSwitch && index == 1) {
        fputs(" [label=default]", stream);
    } else if (terminator->op == SpvOpSwitch) {
        print_case(stream, terminator, terminator->operands + previous + 1, index - previous > 2);
    }
}

static void draw_edges(FILE *stream, const ir_block *block)
{
    const ir_inst *terminator = ir_terminator(block);
    uint32_t previous = 0;
    ir_for_each_id_operand(index, terminator) {
        if (index < ir_first_target(terminator))
            continue;
        const ir_block *target = ir_arg_block(block->function->module, terminator, index);
        fprintf(stream, "b%u -> b%u", ir_block_id(block), ir_block_id(target));
        print_condition(stream, terminator, index, previous);
        /* A back edge has no say in the layout, or it would lift the loop's end over its header. */
        if (target->order <= block->order)
            fputs(" [constraint=false]", stream);
        fputs(";\n", stream);
        previous = index;
    }
    if (block->merge)
        fprintf(stream, "b%u -> b%u [style=dashed color=gray55 arrowhead=empty];\n",
                ir_block_id(block), ir_block_id(block->merge));
    if (ir_is_loop_header(block))
        fprintf(stream, "b%u -> b%u [style=invis];\n", ir_block_id(ir_loop_continue(block)),
                ir_block_id(block->merge));
}

/* By function: the name of its first entry point, or NULL. */
static const char **entry_point_names(ir_module *module)
{
    const char **names = ir_scratch(module, const char *, module->bound);
    ir_for_each_in_list_reverse(inst, ir_section_list(module, IR_PREAMBLE)) {
        if (inst->op == SpvOpEntryPoint)
            names[ir_arg(module, inst, 1)] = ir_string(module, inst, 2);
    }
    return names;
}

/* glslang follows a function's name with its parameters' types: "shade(vf3;". */
static bool is_wanted(const char *wanted, ir_id id, const char *name)
{
    char number[16];
    snprintf(number, sizeof number, "%u", id);
    if (strcmp(wanted + (*wanted == '%'), number) == 0)
        return true;
    size_t length = strlen(wanted);
    return name && strncmp(name, wanted, length) == 0 && (!name[length] || name[length] == '(');
}

static void draw_function(drawing *graph, ir_function *function, const char *name)
{
    ir_analyze(function, IR_CFG | IR_CONSTRUCTS);
    fprintf(graph->stream, "subgraph cluster_function_%u {\nlabel=\"", ir_function_id(function));
    print_id(graph->stream, ir_function_id(function), name);
    if (function->not_structured) {
        fputs("\\nnot structured: ", graph->stream);
        print_text(graph->stream, function->not_structured);
    }
    fputs("\"; style=\"rounded,filled\"; color=gray55; fillcolor=white;\n", graph->stream);
    draw_blocks(graph, function);
    fputs("}\n", graph->stream);
    ir_for_each_block(block, function)
        draw_edges(graph->stream, block);
    graph->function_count++;
}

static void draw_module(ir_module *module, void *context)
{
    drawing *graph = context;
    fputs("digraph cfg {\n"
          "graph [fontname=Helvetica fontsize=11 labeljust=l ranksep=0.3];\n"
          "node [fontname=Courier fontsize=11 shape=box style=filled fillcolor=white height=0.3];\n"
          "edge [fontname=Helvetica fontsize=9 arrowsize=0.7];\n",
          graph->stream);
    const char **entry_names = entry_point_names(module);
    ir_for_each_function(function, module) {
        ir_id id = ir_function_id(function);
        const char *name = ir_name(module, id) ? ir_name(module, id) : entry_names[id];
        if (function->block_count > 0 && (!graph->only || is_wanted(graph->only, id, name)))
            draw_function(graph, function, name);
    }
    fputs("}\n", graph->stream);
}

/* The graph is made in memory, so that a failure leaves no half of it. */
static int draw_file(drawing *graph, const char *input, const char *output)
{
    cli_module module;
    if (!cli_load_module(input, NULL, &module))
        return CLI_FAILED;
    char *text;
    size_t size;
    graph->stream = cli_allocated(open_memstream(&text, &size));
    char message[WHITTLE_MESSAGE_SIZE];
    whittle_status status =
        ir_with_module(module.words, module.word_count, NULL, draw_module, graph, message);
    bool done = false;
    if (fclose(graph->stream) != 0)
        cli_error("out of memory");
    else if (status != WHITTLE_UNCHANGED && status != WHITTLE_CHANGED)
        cli_error("%s: %s: %s", input, whittle_status_name(status), message);
    else if (graph->only && graph->function_count == 0)
        cli_error("%s has no function '%s'", input, graph->only);
    else
        done = cli_write_file(output, text, size);
    free(text);
    free(module.words);
    return done ? CLI_DONE : CLI_FAILED;
}

static int run_cfg(int argc, char **argv)
{
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'},
        {"function", required_argument, NULL, 'f'},
        {"instructions", no_argument, NULL, 'i'},
        {0},
    };
    drawing graph = {0};
    const char *output = "-";
    for (int option; (option = getopt_long(argc, argv, "o:f:i", options, NULL)) != -1;) {
        if (option == 'o')
            output = optarg;
        else if (option == 'f')
            graph.only = optarg;
        else if (option == 'i')
            graph.instructions = true;
        else
            return cli_usage_hint();
    }
    if (argc - optind != 1)
        return cli_usage_error("it takes one input");
    return draw_file(&graph, argv[optind], output);
}

const cli_command cli_command_cfg = {
    .name = "cfg",
    .summary = "Draw a module's control flow as a Graphviz graph",
    .usage = "[OPTIONS] IN [-o OUT]",
    .help = "IN is a binary, assembly, or '-' for standard input. Functions, selections,\n"
            "switches, loops and continue constructs are nested boxes. A dashed arrow leads\n"
            "from a header to its merge block. A block that leaves the function has a double\n"
            "border, and an unreachable one a dashed border.\n"
            "\n"
            "Options:\n"
            "  -o, --output OUT      Write the graph here, not to standard output.\n"
            "  -f, --function NAME   Draw only the function with this name or id.\n"
            "  -i, --instructions    Show each block's instructions.\n"
            "\n"
            "Example:\n"
            "  whittle cfg shader.spv | dot -Tsvg -o shader.svg\n",
    .run = run_cfg,
};
