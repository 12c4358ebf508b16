/* `whittle cfg`, with Graphviz as the judge of what the graph says. */
#include "tests/cli/example.h"

#include <jansson.h>
#include <string.h>

/* A switch on 64 bits inside a loop, an unreachable block, and a second function. */
static const char nested[] = "OpCapability Shader\nOpCapability Int64\n"
                             "OpMemoryModel Logical GLSL450\n"
                             "OpEntryPoint Vertex %1 \"entry\"\n"
                             "OpName %2 \"helper(f1;\"\n"
                             "OpName %13 \"a\\\"];\\\\N &lt;<b> \xc3\xa9\n\"\n"
                             "OpName %14 \"bad \xff\"\n"
                             "%void = OpTypeVoid\n%type = OpTypeFunction %void\n"
                             "%bool = OpTypeBool\n%true = OpConstantTrue %bool\n"
                             "%long = OpTypeInt 64 1\n%one = OpConstant %long 1\n"
                             "%1 = OpFunction %void None %type\n"
                             "%10 = OpLabel\nOpBranch %11\n"
                             "%11 = OpLabel\nOpLoopMerge %16 %15 None\nOpBranch %12\n"
                             "%12 = OpLabel\nOpSelectionMerge %14 None\n"
                             "OpSwitch %one %14 -5000000000 %13\n"
                             "%13 = OpLabel\nOpBranch %14\n"
                             "%14 = OpLabel\nOpBranch %15\n"
                             "%15 = OpLabel\nOpBranchConditional %true %11 %16\n"
                             "%16 = OpLabel\nOpReturn\n"
                             "%17 = OpLabel\nOpUnreachable\nOpFunctionEnd\n"
                             "%2 = OpFunction %void None %type\n"
                             "%20 = OpLabel\nOpReturn\nOpFunctionEnd\n";

static const char *render(const char *format)
{
    const char *argv[] = {"dot", format, "graph.dot", NULL};
    cli_process process = assert_status(test_run((cli_process_options){.argv = argv}), 0);
    cr_assert_str_empty(process.errors);
    return process.output;
}

/* The names of the nodes inside a cluster. */
static const char *members(const json_t *objects, const char *cluster)
{
    const char *names = "";
    size_t index, position;
    json_t *object, *node;
    json_array_foreach(objects, index, object) {
        if (strcmp(json_string_value(json_object_get(object, "name")), cluster) != 0)
            continue;
        json_array_foreach(json_object_get(object, "nodes"), position, node) {
            const json_t *name =
                json_object_get(json_array_get(objects, json_integer_value(node)), "name");
            names = test_format("%s%s ", names, json_string_value(name));
        }
    }
    return names;
}

Test(cfg, constructs_are_nested_clusters)
{
    tool_succeeds("cfg", test_write_text("in.spvasm", nested), "-o", "graph.dot");
    json_t *graph = json_loads(render("-Tdot_json"), 0, NULL);
    const json_t *objects = json_object_get(graph, "objects");
    cr_assert_str_eq(members(objects, "cluster_function_1"), "b10 b11 b12 b13 b14 b15 b16 b17 ");
    cr_assert_str_eq(members(objects, "cluster_loop_11"), "b11 b12 b13 b14 b15 ");
    cr_assert_str_eq(members(objects, "cluster_switch_12"), "b12 b13 ");
    cr_assert_str_eq(members(objects, "cluster_continue_15"), "b15 ");
    cr_assert_str_eq(members(objects, "cluster_function_2"), "b20 ");
    json_decref(graph);
}

Test(cfg, edges_say_what_takes_them)
{
    const char *graph = tool_succeeds("cfg", test_write_text("in.spvasm", nested)).output;
    test_assert_contains(graph, "b12 -> b14 [label=default]");
    test_assert_contains(graph, "b12 -> b13 [label=-5000000000]");
    test_assert_contains(graph, "b15 -> b11 [label=true]");
    test_assert_contains(graph, "b11 -> b16 [style=dashed");
    test_assert_contains(graph, "OpUnreachable\" peripheries=2 style=dashed");
}

Test(cfg, names_stay_text)
{
    tool_succeeds("cfg", "-i", test_write_text("in.spvasm", nested), "-o", "graph.dot");
    const char *picture = render("-Tsvg");
    test_assert_contains(picture, ">%13 a&quot;];\\N &amp;lt;&lt;b&gt; \xc3\xa9?<");
    test_assert_contains(picture, ">%14 bad ?<");
    test_assert_contains(picture, ">%1 entry<");
    test_assert_contains(picture, "OpLoopMerge %16 %15");
}

Test(cfg, one_function_is_chosen_by_name_or_id)
{
    test_write_text("in.spvasm", nested);
    const char *graph = tool_succeeds("cfg", "-f", "helper", "in.spvasm").output;
    cr_assert(strstr(graph, "b20") && !strstr(graph, "b10"));
    cr_assert_str_eq(tool_succeeds("cfg", "-f", "%2", "in.spvasm").output, graph);
    tool_refuses(CLI_FAILED, "no function 'help'", "cfg", "-f", "help", "in.spvasm");
}

Test(cfg, a_malformed_module_gives_no_graph)
{
    cli_module module = example_module();
    module.word_count -= 3;
    cli_process process = test_tool("cfg", write_module("cut.spv", module));
    test_assert_contains(assert_status(process, CLI_FAILED).errors, "malformed");
    cr_assert_str_empty(process.output);
}
