/* What the layer writes, and that nothing about the folder can harm the program. */
#include "tests/capture/harness.h"

#include "capture/text.h"

#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static cli_module stored(const char *name)
{
    return test_load_module(test_path(test_format("capture/%s.spv", name)));
}

Test(recording, holds_the_original_and_the_variant)
{
    capture_scene("compute");
    const char *hash = shader_hash("scale.comp");
    cli_module original = test_load_module(shader_path("scale.comp"));
    cr_assert(test_identical(stored(hash), original));

    json_t *stage = json_at(records_of("capture", "pipeline"), "0/stages/0");
    assert_json(stage, "shader", test_format("'%s'", hash));
    cli_module variant =
        stored(test_format("%s.%s", hash, json_string_value(json_at(stage, "variant"))));
    cr_assert(test_identical(variant, test_run_passes(original, "default").module));
    cr_assert_not(test_identical(variant, original));
    json_t *rewrite = json_at(records_of("capture", "rewrite"), "0");
    assert_json(rewrite, "changed_by/0", "'merge-return'");
    assert_json(rewrite, "size", test_format("%zu", 4 * variant.word_count));
}

Test(recording, holds_the_device)
{
    capture_scene("compute");
    json_t *device = json_at(records_of("capture", "device"), "0");
    assert_json(device, "version", "1");
    assert_json(device, "program", test_format("'%s'", client_path()));
    assert_json(device, "engine", "'client'");
    assert_json(device, "driver", "'llvmpipe'");
    assert_json(device, "instance_extensions", "['VK_EXT_debug_utils']");
    assert_json(device, "features/0/features", "{'shaderInt64':true}");
    assert_json(
        device, "features/2",
        "{'sType':51,'struct':'VkPhysicalDeviceVulkan12Features','scalarBlockLayout':true}");
}

Test(recording, holds_values_layouts_names_and_ends)
{
    capture_scene("compute");
    json_t *pipelines = records_of("capture", "pipeline");
    cr_assert_eq(json_array_size(pipelines), 4);
    assert_json(pipelines, "0/stages/0/entry_point", "'main'");
    assert_json(pipelines, "0/stages/0/specialization",
                "[{'id':1,'size':4,'value':42},{'id':7,'size':4,'value':1},"
                "{'id':99,'size':8,'value':'0xfffffffffffffffe'}]");
    assert_json(pipelines, "1/stages/0/specialization", "[]");
    json_t *layout = json_at(pipelines, "0/info/layout");
    assert_json(layout, "pPushConstantRanges", "[{'stageFlags':2147483647,'size':12}]");
    assert_json(layout, "pSetLayouts/0/pBindings/0",
                "{'descriptorType':7,'descriptorCount':1,'stageFlags':2147483647}");
    assert_json(layout, "pSetLayouts/0/pBindings/1/pImmutableSamplers",
                "[{'sType':31,'magFilter':1,'mipLodBias':-0.25,'maxLod':0.100000001}]");

    json_t *names = records_of("capture", "name");
    cr_assert_str_eq(json_string_value(json_at(names, "0/name")),
                     "a \"b\"\\\n\x1b[2J \xc3\xa9 \xef\xbf\xbd {\"version\":");
    cr_assert(json_equal(json_at(names, "1/pipeline"), json_at(pipelines, "2/id")));
    json_t *ends = records_of("capture", "end");
    cr_assert(json_equal(json_at(ends, "1/pipeline"), json_at(pipelines, "1/id")));
    assert_json(ends, "1/batch", "2");
    assert_json(ends, "1/result", "0");
    cr_assert_gt(json_integer_value(json_at(ends, "1/nanoseconds")), 0);
}

Test(recording, reads_the_state_that_is_used_and_no_other)
{
    capture_scene("graphics");
    json_t *pipelines = records_of("capture", "pipeline");
    assert_json(pipelines, "0/info/pNext/0/pColorAttachmentFormats", "[37]");
    assert_json(pipelines, "0/info/pViewportState",
                "{'viewportCount':1,'pViewports':[{'width':64.5,'height':32,'maxDepth':1}],"
                "'scissorCount':1}");
    assert_json(pipelines, "0/info/pMultisampleState/pSampleMask", "[5]");
    assert_json(pipelines, "1/info/pColorBlendState/blendConstants", "[0,0.5,0,1]");
    assert_json(pipelines, "1/info/pNext", NULL);
    assert_json(pipelines, "1/info/renderPass/pAttachments/0/format", "37");
    assert_json(pipelines, "2/info/pDepthStencilState", "{'depthCompareOp':4}");
    assert_json(pipelines, "2/info/pColorBlendState", NULL);
    assert_json(pipelines, "3/info/pViewportState", NULL);
}

Test(recording, linked_shader_objects_share_a_record)
{
    capture_scene("shader-objects");
    json_t *pipelines = records_of("capture", "pipeline");
    cr_assert_eq(json_array_size(pipelines), 2);
    assert_json(pipelines, "0/stages/1/stage", "'fragment'");
    assert_json(pipelines, "1/stages/0/specialization/0/value", "42");
    assert_json(listed("shade.frag"), "name", "'shade'");
}

Test(recording, a_killed_program_names_its_pipeline)
{
    cli_process client = run_client("compute", LIST(WITH_FAULT(OUR_LAYER ":", "kill")));
    cr_assert(client.outcome == CLI_SIGNALLED && client.status == SIGKILL);
    assert_json(listed("divide.comp"), "status", "'unfinished'");
    assert_json(listed("scale.comp"), "status", "'ok'");
    cr_assert_eq(count_of(test_tool("list", "capture").output, "unfinished"), 1);

    const char *script =
        test_write_text("keeps.sh", "#!/bin/sh\nspirv-dis \"$1\" | grep -q FDiv\n");
    cr_assert_eq(chmod(script, S_IRWXU), 0);
    const char *file = test_format("capture/%s.spv", shader_hash("divide.comp"));
    cli_process reducer = test_run(
        (cli_process_options){.argv = LIST("spirv-reduce", file, "-o", "small.spv", "--", script)});
    cli_module small = test_load_module(test_path("small.spv"));
    cr_assert_eq(test_count_ops(small, SpvOpFDiv), 1, "%s", reducer.errors);
    cr_assert_lt(small.word_count, stored(shader_hash("divide.comp")).word_count);
}

Test(recording, a_refused_pipeline_is_marked)
{
    cr_assert_eq(run_client("compute", LIST(WITH_FAULT(OUR_LAYER ":", "fail"))).status, 1);
    assert_json(records_of("capture", "end"), "2/result", "-13");
    assert_json(listed("divide.comp"), "status", "'failed'");
}

Test(recording, processes_share_a_folder)
{
    const char *const script = "for i in 1 2 3 4; do \"$0\" compute & done; wait";
    cli_process shell = test_run((cli_process_options){
        .argv = LIST("sh", "-c", script, client_path()),
        .environment = LIST("VK_INSTANCE_LAYERS=" OUR_LAYER, "VK_WHITTLE_CAPTURE=capture")});
    cr_assert_str_empty(shell.errors);
    cr_assert_eq(json_array_size(records_of("capture", "end")), 16);
    assert_json(listed("scale.comp"), "pipelines", "12");
    cli_process files = test_run((cli_process_options){.argv = LIST("ls", "-A", "capture")});
    cr_assert_eq(count_of(files.output, shader_hash("scale.comp")), 2);
    cr_assert_eq(count_of(files.output, "\n"), count_of(files.output, ".spv\n") + 1);
}

Test(recording, starts_a_new_line_after_a_cut_one)
{
    test_write_text("capture/index.jsonl", "{\"version\":1,\"type\":\"sha");
    capture_scene("compute");
    edit_index("{\"version\":1,\"type\":\"sha\n", "");
    cr_assert_eq(json_array_size(records_of("capture", "device")), 1);
}

static void assert_one_warning(cli_process client, const char *cause)
{
    cr_assert(cli_process_succeeded(&client), "%s", client.errors);
    cr_assert_eq(count_of(client.errors, "\n"), 1, "%s", client.errors);
    test_assert_contains(client.errors, "the capture will be incomplete");
    test_assert_contains(client.errors, cause);
}

Test(recording, a_folder_that_cannot_be_written_costs_a_warning)
{
    test_write_text("capture", "a file");
    assert_one_warning(run_client("compute", NULL), "Not a directory");
}

Test(recording, a_link_is_not_written_through)
{
    const char *target = test_write_text("precious", "");
    cr_assert_eq(mkdir(test_path("capture"), S_IRWXU), 0);
    cr_assert_eq(symlink(target, test_path("capture/index.jsonl")), 0);
    assert_one_warning(run_client("compute", NULL), "index.jsonl");
    cr_assert_str_empty(test_read_file(target, NULL));
}

/* A limit of 1,024 bytes on files stands in for a full disk. */
Test(recording, a_full_disk_costs_a_warning_and_leaves_no_part_of_a_shader)
{
    cli_process client = test_run((cli_process_options){
        .argv = LIST("sh", "-c", "ulimit -f 2 && exec \"$0\" compute", client_path()),
        .environment = LIST("VK_INSTANCE_LAYERS=" OUR_LAYER, "VK_WHITTLE_CAPTURE=capture")});
    assert_one_warning(client, "File too large");
    cli_process files = test_run((cli_process_options){.argv = LIST("ls", "-A", "capture")});
    cr_assert_eq(count_of(files.output, shader_hash("scale.comp")), 0);
    cr_assert_eq(count_of(files.output, "partial"), 0);
    cr_assert_eq(test_tool("list", "capture").status, 0);
}

Test(recording, text_is_json_whatever_the_values)
{
    capture_text text = {0};
    capture_put_float(&text, NULL, 1e-10F);
    capture_put_float(&text, NULL, 1e10F);
    capture_put_float(&text, NULL, -INFINITY);
    capture_put_unsigned(&text, NULL, (1ULL << 53) - 1);
    capture_put_unsigned(&text, NULL, 1ULL << 53);
    capture_put_string(&text, NULL, "\xf0\x9f\x99\x82\xc0\x80\xed\xa0\x80\xe2\x82");
    capture_put(&text, "", 1);
    cr_assert_str_eq(test_keep(text.bytes),
                     "1.00000001e-10,1e+10,\"0xff800000\",9007199254740991,\"0x20000000000000\","
                     "\"\xf0\x9f\x99\x82\\ufffd\\ufffd\\ufffd\\ufffd\\ufffd\\ufffd\\ufffd\"");
}
