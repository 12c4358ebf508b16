/* The target for a capture's index: it is parsed, queried, and decoded into Vulkan's structs. */
#include "tests/hardening/targets/target.h"

#include "cli/capture/decode.h"
#include "cli/capture/index.h"

#include <stdlib.h>
#include <string.h>

/* With ' for ". */
static const char *const records[] = {
    "'device','id':'00000000000000d0','instance_version':4198400,'device_version':4206592,"
    "'extensions':['VK_KHR_spirv_1_4'],'features':[{'sType':51,'scalarBlockLayout':true},"
    "{'sType':1000059000,'features':{'shaderInt64':true}}]",
    "'shader','shader':'aa00000000000001','size':400",
    "'shader','shader':'aa00000000000002','size':800",
    "'rewrite','shader':'aa00000000000001','variant':'bb00000000000001','size':100,"
    "'status':'changed','changed_by':['lcssa'],'nanoseconds':5",
    "'name','shader':'aa00000000000001','name':'caf\xc3\xa9\\u001b'",
    "'pipeline','id':'00000000000000d1','device':'00000000000000d0','kind':'graphics',"
    "'stages':[{'stage':'vertex','entry_point':'main','shader':'aa00000000000001',"
    "'variant':'bb00000000000001','info':{'sType':18}}],'info':{'sType':28,'flags':2048,"
    "'pVertexInputState':{'sType':19,'vertexBindingDescriptionCount':1,"
    "'pVertexBindingDescriptions':[{'binding':0,'stride':16}]},"
    "'pMultisampleState':{'sType':24,'rasterizationSamples':4,'pSampleMask':[15]},"
    "'pColorBlendState':{'sType':26,'attachmentCount':1,'pAttachments':[{'blendEnable':true}],"
    "'blendConstants':[0.5,1,'0x7fc00000',0]},"
    "'pDynamicState':{'sType':27,'dynamicStateCount':2,'pDynamicStates':[0,1]},"
    "'renderPass':{'sType':38,'subpassCount':1,'pSubpasses':[{'colorAttachmentCount':1,"
    "'pColorAttachments':[{'attachment':0,'layout':2}]}]}}",
    "'end','pipeline':'00000000000000d1','result':0,'nanoseconds':3000000,'batch':2",
    "'pipeline','id':'00000000000000d2','device':'00000000000000d0','kind':'compute',"
    "'stages':[{'stage':'compute','shader':'aa00000000000002'}],'info':{'sType':29,"
    "'layout':{'sType':30,'setLayoutCount':1,'pSetLayouts':[{'sType':32,'bindingCount':1,"
    "'pBindings':[{'descriptorType':1,'descriptorCount':1,'pImmutableSamplers':[{'sType':31}]}]}]}"
    "}",
    "'name','pipeline':'00000000000000d2','name':'blur'",
    "'pipeline','id':'00000000000000d3','device':'00000000000000d0','kind':'graphics','stages':[],"
    "'info':{'sType':28,'pNext':[{'sType':1000290000,'libraryCount':1,"
    "'pLibraries':['00000000000000d1']}]}",
};

static void make_seed(target_input *input, uint64_t seed)
{
    char *text = (char *)input->bytes;
    char *end = text;
    for (size_t record = 0; record < sizeof records / sizeof *records; record++) {
        if (target_pick(&seed, 8))
            end = stpcpy(stpcpy(stpcpy(end, "{'version':1,'type':"), records[record]), "}\n");
    }
    input->size = end - text;
    for (char *at = text; at < end; at++)
        *at = *at == '\'' ? '"' : *at;
}

/* Decodes the object's create info, as a replay does. */
static uint64_t get_handle(capture_decoder *decoder, VkObjectType type, const json_t *value)
{
    return type == VK_OBJECT_TYPE_PIPELINE || capture_decode(decoder, value);
}

static void decode(const json_t *object)
{
    capture_decoder decoder = {.get_handle = get_handle};
    if (!capture_decode(&decoder, object) && !decoder.error)
        target_fail("decoding fails", "it gives no cause");
    capture_decoder_free(&decoder);
}

static void query(const capture_index *index)
{
    size_t place;
    json_t *device;
    json_array_foreach(index->devices, place, device) {
        capture_target(device);
        size_t feature;
        json_t *features;
        json_array_foreach(json_object_get(device, "features"), feature, features)
            decode(features);
    }
    for (size_t code = 0; code < index->code_count; code++)
        free(capture_pipelines_of(index, code, &place));
    for (size_t pipeline = 0; pipeline < index->pipeline_count; pipeline++) {
        json_t *record = capture_record(&index->pipelines[pipeline]);
        decode(json_object_get(record, "info"));
        json_decref(record);
    }
    char *error = NULL;
    capture_find_code(index, "aa00000000000001.b", &place, &error);
    free(error);
}

static bool run(const uint8_t *bytes, size_t size)
{
    char *error = NULL;
    capture_index *index = capture_parse((const char *)bytes, size, &error);
    if (!index == !error)
        target_fail("the index", "there must be either a result or a cause");
    free(error);
    if (!index)
        return false;
    query(index);
    capture_close(index);
    return true;
}

const hardening_target target_index = {"index", true, make_seed, target_mutate_text, run};
