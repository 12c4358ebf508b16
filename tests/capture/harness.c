/* Runs the client, and reads captures by other means than the tool's. */
#include "tests/capture/harness.h"

#include "tests/capture/client/client.h"

#include <inttypes.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    MOST_VARIABLES = 16
};

static const char *built_path(const char *name)
{
    return test_format("%s/tests/%s", test_variable("WHITTLE_TEST_BUILD"), name);
}

const char *faulty_layer_path(void)
{
    return test_format("VK_LAYER_PATH=%s:%s", test_variable("VK_LAYER_PATH"),
                       built_path("capture/faulty"));
}

const char *client_path(void)
{
    return built_path("capture_client");
}

const char *shader_path(const char *name)
{
    return built_path(test_format("capture/%s.spv", name));
}

const char *shader_hash(const char *name)
{
    size_t size;
    const char *bytes = test_read_file(shader_path(name), &size);
    return test_format("%016" PRIx64, XXH3_64bits(bytes, size));
}

cli_process run_client(const char *scene, const char *const *environment)
{
    const char *variables[MOST_VARIABLES] = {"VK_INSTANCE_LAYERS=" OUR_LAYER,
                                             "VK_WHITTLE_CAPTURE=capture"};
    for (size_t i = 0; environment && environment[i]; i++)
        variables[2 + i] = environment[i];
    return test_run(
        (cli_process_options){.argv = LIST(client_path(), scene), .environment = variables});
}

void capture_scene(const char *scene)
{
    cli_process client = run_client(scene, NULL);
    if (client.outcome == CLI_EXITED && client.status == CLIENT_UNSUPPORTED)
        cr_skip_test("the driver or the headers cannot do %s", scene);
    cr_assert(cli_process_succeeded(&client), "status %d: %s", client.status, client.errors);
    cr_assert_str_empty(client.errors);
}

json_t *keep_json(json_t *value)
{
    static json_t *kept;
    kept = kept ? kept : json_array();
    cr_assert_not_null(value);
    json_array_append_new(kept, value);
    return value;
}

json_t *records_of(const char *capture, const char *type)
{
    json_t *records = keep_json(json_array());
    const char *line = test_read_file(test_path(test_format("%s/index.jsonl", capture)), NULL);
    while (*line) {
        size_t size = strcspn(line, "\n");
        cr_assert_eq(line[size], '\n');
        json_t *record = keep_json(json_loadb(line, size, JSON_REJECT_DUPLICATES, NULL));
        if (strcmp(json_string_value(json_object_get(record, "type")), type) == 0)
            json_array_append(records, record);
        line += size + 1;
    }
    return records;
}

json_t *json_at(json_t *value, const char *path)
{
    while (*path) {
        size_t length = strcspn(path, "/");
        value = json_is_array(value) ? json_array_get(value, strtoul(path, NULL, 10))
                                     : json_object_getn(value, path, length);
        path += length + (path[length] == '/');
    }
    return value;
}

char *quoted(const char *json)
{
    char *text = test_format("%s", json);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    return text;
}

void assert_json(json_t *value, const char *path, const char *expected)
{
    json_t *actual = json_at(value, path);
    const char *shown = actual ? test_keep(json_dumps(actual, JSON_ENCODE_ANY)) : "nothing";
    if (!expected) {
        cr_assert_null(actual, "%s is %s", path, shown);
        return;
    }
    const char *text = quoted(expected);
    cr_assert(json_equal(actual, keep_json(json_loads(text, JSON_DECODE_ANY, NULL))),
              "%s is %s, not %s", path, shown, text);
}

void edit_index(const char *from, const char *to)
{
    const char *text = test_read_file(test_path("capture/index.jsonl"), NULL);
    const char *found = strstr(text, from);
    cr_assert_not_null(found, "the index has no %s", from);
    test_write_text("capture/index.jsonl",
                    test_format("%.*s%s%s", (int)(found - text), text, to, found + strlen(from)));
}

json_t *listed(const char *shader)
{
    cli_process list = test_tool("list", "capture", "--json");
    cr_assert_eq(list.status, 0, "%s", list.errors);
    size_t i;
    json_t *row;
    json_t *rows = keep_json(json_loads(list.output, 0, NULL));
    json_array_foreach(rows, i, row) {
        if (strcmp(json_string_value(json_object_get(row, "hash")), shader_hash(shader)) == 0)
            return row;
    }
    cr_assert_fail("%s is not listed", shader);
    return NULL;
}

size_t count_of(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text += strlen(part))
        count++;
    return count;
}
