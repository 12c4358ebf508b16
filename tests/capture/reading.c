/* The reader and `whittle list`, on captures that are whole, cut, damaged and foreign. */
#include "tests/capture/harness.h"

#include "cli/capture/decode.h"
#include "cli/capture/index.h"

#include <string.h>

/* Format 1, as the first release wrote it. Every later one must read it. */
static const char first_format[] =
    "{'version':1,'type':'device','id':'00000000000000d0','instance_version':4198400,"
    "'device_version':4206592,'extensions':['VK_KHR_spirv_1_4'],"
    "'features':[{'sType':51,'struct':'VkPhysicalDeviceVulkan12Features',"
    "'scalarBlockLayout':true}]}\n"
    "{'version':1,'type':'shader','shader':'aa00000000000001','size':400}\n"
    "{'version':1,'type':'shader','shader':'aa00000000000002','size':800}\n"
    "{'version':1,'type':'rewrite','shader':'aa00000000000001','variant':'bb00000000000001',"
    "'size':100,'status':'changed','changed_by':['lcssa'],'nanoseconds':5}\n"
    "{'version':1,'type':'rewrite','shader':'aa00000000000002','status':'malformed',"
    "'message':'too short','changed_by':[],'nanoseconds':5}\n"
    "{'version':1,'type':'name','shader':'aa00000000000001','name':'caf\xc3\xa9\\u001b[2J'}\n"
    "{'version':1,'type':'pipeline','id':'00000000000000d1','device':'00000000000000d0',"
    "'kind':'graphics','stages':[{'stage':'vertex','entry_point':'main',"
    "'shader':'aa00000000000001','variant':'bb00000000000001',"
    "'specialization':[{'id':3,'size':4,'value':9}],'info':{'sType':18}}],"
    "'info':{'sType':28,'flags':2048}}\n"
    "{'version':1,'type':'end','pipeline':'00000000000000d1','result':0,'nanoseconds':3000000,"
    "'batch':2}\n"
    "{'version':1,'type':'pipeline','id':'00000000000000d2','device':'00000000000000d0',"
    "'kind':'compute','stages':[{'stage':'compute','shader':'aa00000000000002'}]}\n"
    "{'version':1,'type':'end','pipeline':'00000000000000d2','result':0,'nanoseconds':7000000,"
    "'batch':1}\n"
    "{'version':1,'type':'from a later release','with':[true,-1.5e3,null]}\n"
    "{'version':1,'type':'pipeline','id':'00000000000000d3','device':'00000000000000d0',"
    "'kind':'graphics','stages':[],'info':{'sType':28,'pNext':[{'sType':1000290000,"
    "'struct':'VkPipelineLibraryCreateInfoKHR','libraryCount':1,"
    "'pLibraries':['00000000000000d1']}]}}\n";

#define HEADING                                                                                    \
    "HASH              STAGE       SIZE    AFTER PIPELINES DRIVER_MS  STATUS      NAME\n"
#define FIRST                                                                                      \
    "aa00000000000001  vertex       400      100         1       1.5  unfinished  "                \
    "caf\xc3\xa9?[2J\n"
#define VARIANT "  bb00000000000001                      100         1       1.5  unfinished  3=9\n"
#define SECOND                                                                                     \
    "aa00000000000002  compute      800      800         1       7.0  ok          (too short)\n"

static void write_sample(void)
{
    test_write_text("capture/index.jsonl", quoted(first_format));
}

static capture_index *parse(const char *text, size_t size)
{
    char *error = NULL;
    capture_index *index = capture_parse(text, size, &error);
    cr_assert_not_null(index, "%s, in %.*s", error, (int)size, text);
    return index;
}

Test(list, shows_a_table_in_any_order)
{
    write_sample();
    cr_assert_str_eq(test_tool("list", "capture").output, HEADING FIRST SECOND);
    cr_assert_str_eq(test_tool("list", "capture/index.jsonl", "--variants").output,
                     HEADING FIRST VARIANT SECOND);
    for (const char *const *key = LIST("Size", "after", "time", "name"); *key; key++)
        cr_assert_str_eq(test_tool("list", "capture", "--sort", *key).output, HEADING SECOND FIRST);
    for (const char *const *key = LIST("hash", "stage", "status"); *key; key++)
        cr_assert_str_eq(test_tool("list", "capture", "--sort", *key, "--reverse").output,
                         HEADING SECOND FIRST);
    cr_assert_eq(test_tool("list", "capture", "--sort=colour").status, 2);
    cr_assert_eq(test_tool("list").status, 2);
}

Test(list, json_shows_each_variant)
{
    write_sample();
    json_t *rows = keep_json(json_loads(test_tool("list", "--json", "capture").output, 0, NULL));
    assert_json(rows, "0/name", "'caf\xc3\xa9\\u001b[2J'");
    assert_json(rows, "0/variants/0/file", "'aa00000000000001.bb00000000000001.spv'");
    assert_json(rows, "0/variants/0/specialization", "[{'id':3,'size':4,'value':9}]");
    assert_json(rows, "1/rewrite", "'malformed'");
    assert_json(rows, "1/driver_nanoseconds", "7000000");
}

Test(list, says_when_damage_hides_a_variants_values)
{
    char *text = test_keep(strdup(quoted(first_format)));
    *strstr(text, ":2048") = ';';
    test_write_text("capture/index.jsonl", text);
    test_assert_contains(test_tool("list", "--variants", "capture").errors,
                         "pipeline 00000000000000d1 is damaged");
}

Test(list, a_module_without_a_pipeline_gets_its_stage_from_its_file)
{
    capture_scene("compute");
    assert_json(listed("shade.frag"), "stages", "['fragment']");
    assert_json(listed("shade.frag"), "status", "'unused'");
    assert_json(listed("divide.comp"), "name", "'divider'");
}

Test(list, takes_an_index_that_an_editor_saved)
{
    write_sample();
    edit_index("\n", " \r\n\r\n");
    edit_index("", "\xef\xbb\xbf");
    cli_process list = test_tool("list", "capture");
    cr_assert_str_eq(list.output, HEADING FIRST SECOND);
    cr_assert_str_empty(list.errors);
}

Test(reader, a_cut_anywhere_loses_one_record_at_most)
{
    const char *whole = quoted(first_format);
    const char *next = quoted("{'version':1,'type':'shader','shader':'cc00000000000001'}\n");
    for (int size = 0; whole[size]; size++) {
        bool inside = size > 0 && whole[size] != '\n' && whole[size - 1] != '\n';
        char *text = cli_format("%.*s%s", size, whole, next);
        capture_index *cut = parse(text, (size_t)size);
        capture_index *continued = parse(text, strlen(text));
        cr_assert_eq(cut->cut_count, inside);
        cr_assert_eq(continued->cut_count, inside);
        cr_assert_eq(continued->code_count, cut->code_count + 1);
        capture_close(cut);
        capture_close(continued);
        free(text);
    }
}

Test(reader, passes_over_an_info_whatever_its_strings_hold)
{
    const char *text = quoted(
        "\xef\xbb\xbf {'version':1,'type':'pipeline','info':{'a':'}}\\\\','b':{'c':'\\'{'}},"
        "'id':'00000000000000d1','device':'00000000000000d0','kind':',\\'info\\':{','stages':[]}");
    capture_index *index = parse(text, strlen(text));
    cr_assert_str_eq(index->pipelines[0].kind, ",\"info\":{");
    assert_json(keep_json(capture_record(index->pipelines)), "info/b/c", "'\\'{'");
    capture_close(index);
}

Test(reader, names_the_line_and_the_fault)
{
    static const char *const faults[][3] = {
        {"'size':400}", "'size':400}}", "line 2: it is not JSON"},
        {"'size':400", "'size':-4", "line 2: a size is not"},
        {"'type':'shader',", "'type':shader,", "line 2: it is not JSON"},
        {"{'version':1,'type':'device'", "{'level':'info'", "line 1: it is not a record of a"},
        {"'version':1", "'version':2", "line 1: its format version is newer"},
        {"aa00000000000001", "../../etc/passwd", "line 2: a hash is not 16 hex digits"},
        {"'variant':'bb00000000000001'", "'variant':'/bb'", "line 4: a hash is not"},
        {"'batch':2", "'batch':0", "line 8: an end needs"},
        {"'stages':[]", "'stages':7", "line 12: a pipeline needs"},
    };
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        write_sample();
        edit_index(quoted(faults[i][0]), quoted(faults[i][1]));
        cli_process tool = test_tool(i % 2 ? "list" : "replay", "capture");
        cr_assert_eq(tool.status, 1);
        test_assert_contains(tool.errors, test_format("capture/index.jsonl, %s", faults[i][2]));
    }
    test_assert_contains(test_tool("list", ".").errors, "is not a capture");
}

/* WHITTLE_TEST_MUTATIONS makes the run longer. */
Test(reader, survives_random_damage)
{
    capture_scene("graphics");
    size_t size;
    const char *whole = test_read_file(test_path("capture/index.jsonl"), &size);
    const char *wanted = getenv("WHITTLE_TEST_MUTATIONS");
    size_t decoded = 0;
    size_t refused = 0;
    srand(1);
    for (long round = wanted ? strtol(wanted, NULL, 10) : 500; round > 0; round--) {
        char *text = cli_format("%s", whole);
        text[(size_t)rand() % size] = "0123456789\"[{,-ex"[rand() % 17];
        char *error = NULL;
        capture_index *index = capture_parse(text, size, &error);
        for (size_t i = 0; index && i < index->pipeline_count; i++) {
            json_t *record = capture_record(&index->pipelines[i]);
            json_object_del(json_at(record, "info"), "layout");
            json_object_del(json_at(record, "info"), "renderPass");
            capture_decoder decoder = {0};
            decoded += capture_decode(&decoder, json_at(record, "info")) != NULL;
            refused += decoder.error != NULL;
            capture_decoder_free(&decoder);
            json_decref(record);
        }
        capture_close(index);
        free(error);
        free(text);
    }
    cr_assert(decoded > 0 && refused > 0);
}

Test(reader, finds_shaders_their_pipelines_and_their_rules)
{
    capture_index *index = parse(quoted(first_format), strlen(first_format));
    size_t code;
    char *error = NULL;
    for (const char *const *name =
             LIST("AA00000000000001", "0xaa00000000000001", "some/aa00000000000001.spv");
         *name; name++)
        cr_assert(capture_find_code(index, *name, &code, &error) && code == 0, "%s", *name);
    for (const char *const *name = LIST("bb", "aa00000000000001.bb00000000000001.spv"); *name;
         name++)
        cr_assert(capture_find_code(index, *name, &code, &error) && code == 2, "%s", *name);
    cr_assert_not(capture_find_code(index, "aa", &code, &error));
    test_assert_contains(test_keep(error), "fits 2 shaders");
    cr_assert_not(capture_find_code(index, "", &code, &error));
    test_assert_contains(test_keep(error), "has no shader");

    size_t count;
    const size_t *pipelines = test_keep(capture_pipelines_of(index, 0, &count));
    cr_assert(count == 2 && pipelines[0] == 0 && pipelines[1] == 2);
    cli_target target = capture_target(json_array_get(index->devices, 0));
    cr_assert_str_eq(target.environment, "vulkan1.1spv1.4");
    cr_assert_eq(target.relaxations, CLI_SCALAR_BLOCK_LAYOUT);
    capture_close(index);
}
