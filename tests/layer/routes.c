/* Every route to the driver, and the traps on each, seen from the mock driver. */
#include "tests/layer/fixture.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define UNKNOWN_TYPE ((VkStructureType)1999999000)
#define GARBAGE ((void *)8)

static fixture mock;
static cli_module original, rewritten;
static VkShaderModuleCreateInfo code;

static void set_up(void)
{
    set_setting("LOG", "info");
    mock = fixture_open();
    original = sample();
    rewritten = rewritten_by(original, "default");
    code = module_info(original);
}

static void tear_down(void)
{
    fixture_close(&mock);
}

TestSuite(routes, .init = set_up, .fini = tear_down);

/* A write to the copy is a crash. */
static void *read_only(const void *bytes, size_t size)
{
    void *copy = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(copy, bytes, size);
    cr_assert_eq(mprotect(copy, size, PROT_READ), 0);
    return copy;
}

static const VkAllocationCallbacks *some_allocator(void)
{
    static const VkAllocationCallbacks never_called = {0};
    return &never_called;
}

Test(routes, a_module_keeps_its_chain_and_allocator)
{
    VkBaseInStructure unknown = {.sType = UNKNOWN_TYPE};
    code.pNext = &unknown;
    code.pCode = read_only(original.words, size_of(original));
    VkShaderModule module;
    cr_assert_eq(
        vkCreateShaderModule(mock.device, read_only(&code, sizeof code), some_allocator(), &module),
        VK_SUCCESS);
    const mock_code *seen = (const mock_code *)module;
    cr_assert(holds(seen, rewritten));
    cr_assert_eq(seen->next, &unknown);
    cr_assert_eq(seen->allocator, some_allocator());
    vkDestroyShaderModule(mock.device, module, some_allocator());
}

Test(routes, an_unchanged_module_is_not_even_copied)
{
    VkShaderModule module = create_module(mock.device, rewritten);
    cr_assert_eq(((const mock_code *)module)->given, rewritten.words);
    vkDestroyShaderModule(mock.device, module, NULL);
    test_assert_contains(logged(), ", unchanged\n");
}

Test(routes, unaligned_code_is_rewritten)
{
    char *bytes = test_keep(malloc(size_of(original) + 1));
    memcpy(bytes + 1, original.words, size_of(original));
    cr_assert(
        goes_down_as(&mock, (cli_module){(void *)(bytes + 1), original.word_count}, rewritten));
}

Test(routes, what_is_not_spirv_goes_down_as_it_is)
{
    uint32_t *swapped = test_keep(malloc(size_of(original)));
    for (size_t i = 0; i < original.word_count; i++)
        swapped[i] = __builtin_bswap32(original.words[i]);
    static const uint32_t glsl[8] = {0x72657623};
    const struct {
        const void *code;
        size_t size;
    } cases[] = {{glsl, 23},
                 {swapped, size_of(original)},
                 {original.words, 16},
                 {original.words, size_of(original) - 1},
                 {original.words, size_of(original) - 4}};

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        code.pCode = cases[i].code;
        code.codeSize = cases[i].size;
        VkShaderModule module;
        cr_assert_eq(vkCreateShaderModule(mock.device, &code, NULL, &module), VK_SUCCESS);
        cr_assert_eq(((const mock_code *)module)->given, cases[i].code);
        cr_assert_eq(((const mock_code *)module)->size, cases[i].size);
        vkDestroyShaderModule(mock.device, module, NULL);
        cr_assert_eq(count_in(logged(), "is left as it is: malformed: "), i + 1);
    }
}

Test(routes, the_original_follows_a_rewrite_that_the_driver_refuses)
{
    mock.driver->accepted_size = size_of(original);
    cr_assert(goes_down_as(&mock, original, original));
    VkBaseInStructure unknown = {UNKNOWN_TYPE, (const void *)&code};
    VkComputePipelineCreateInfo info = compute_info(VK_NULL_HANDLE, &unknown);
    cr_assert(pipeline_gets(mock.device, &info, original));
    cr_assert_eq(count_in(logged(), "the driver refused a rewritten module"), 2);
}

Test(routes, chained_code_behind_an_unknown_struct)
{
    VkBaseInStructure unknown = {UNKNOWN_TYPE, read_only(&code, sizeof code)};
    VkComputePipelineCreateInfo info =
        compute_info(VK_NULL_HANDLE, read_only(&unknown, sizeof unknown));
    info.pNext = &(VkBaseInStructure){.sType = UNKNOWN_TYPE};
    VkPipeline pipeline;
    cr_assert_eq(vkCreateComputePipelines(mock.device, VK_NULL_HANDLE, 1,
                                          read_only(&info, sizeof info), some_allocator(),
                                          &pipeline),
                 VK_SUCCESS);
    const mock_pipeline *seen = (const mock_pipeline *)pipeline;
    cr_assert_eq(seen->next, info.pNext);
    cr_assert_eq(seen->stages[0]->next, info.stage.pNext);
    cr_assert_eq(seen->allocator, some_allocator());
    assert_stages(mock.device, pipeline, &rewritten, 1);
    test_assert_contains(logged(), test_format("shader %s compute stage: ", hash_of(original)));
}

Test(routes, chained_code_behind_known_structs_stays_chained_and_keeps_the_tail)
{
    VkBaseInStructure tail = {.sType = UNKNOWN_TYPE};
    code.pNext = &tail;
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroup = {
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
        read_only(&code, sizeof code), 32};
    VkComputePipelineCreateInfo info =
        compute_info(VK_NULL_HANDLE, read_only(&subgroup, sizeof subgroup));
    VkPipeline pipeline;
    cr_assert_eq(vkCreateComputePipelines(mock.device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline),
                 VK_SUCCESS);
    const mock_pipeline *seen = (const mock_pipeline *)pipeline;
    cr_assert_eq(seen->subgroup_size, 32);
    cr_assert_eq(seen->stages[0]->next, &tail);
    assert_stages(mock.device, pipeline, &rewritten, 1);
}

#ifdef VK_EXT_descriptor_heap
Test(routes, heap_mappings_may_come_before_chained_code)
{
    VkBaseInStructure tail = {.sType = UNKNOWN_TYPE};
    code.pNext = &tail;
    VkShaderDescriptorSetAndBindingMappingInfoEXT mappings = {
        .sType = VK_STRUCTURE_TYPE_SHADER_DESCRIPTOR_SET_AND_BINDING_MAPPING_INFO_EXT,
        .pNext = &code};
    VkComputePipelineCreateInfo info =
        compute_info(VK_NULL_HANDLE, read_only(&mappings, sizeof mappings));
    VkPipeline pipeline;
    cr_assert_eq(vkCreateComputePipelines(mock.device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline),
                 VK_SUCCESS);
    cr_assert_eq(((const mock_pipeline *)pipeline)->stages[0]->next, &tail);
    assert_stages(mock.device, pipeline, &rewritten, 1);
}
#endif

Test(routes, a_module_overrides_chained_code)
{
    cli_module other = sample_for("GLCompute", 1);
    VkShaderModule module = create_module(mock.device, other);
    VkComputePipelineCreateInfo info = compute_info(module, &code);
    cr_assert(pipeline_gets(mock.device, &info, rewritten_by(other, "default")));
    cr_assert_eq(mock.driver->infos, &info);
    vkDestroyShaderModule(mock.device, module, NULL);
}

Test(routes, a_batch_goes_down_once_and_may_fail_in_part)
{
    cli_module other = sample_for("GLCompute", 1);
    VkShaderModuleCreateInfo other_code = module_info(other);
    VkComputePipelineCreateInfo infos[] = {compute_info(VK_NULL_HANDLE, &code),
                                           compute_info(VK_NULL_HANDLE, &other_code),
                                           compute_info(VK_NULL_HANDLE, &code)};
    infos[1].flags = infos[2].flags = VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
    VkPipeline pipelines[3];
    cr_assert_eq(vkCreateComputePipelines(mock.device, VK_NULL_HANDLE, 3, infos, NULL, pipelines),
                 VK_PIPELINE_COMPILE_REQUIRED);
    cr_assert_eq(mock.driver->creation_calls, 1);
    assert_stages(mock.device, pipelines[0], &rewritten, 1);
    cr_assert_null(pipelines[1]);
    assert_stages(mock.device, pipelines[2], &rewritten, 1);
}

static VkPipeline create_graphics(const void *next, VkPipelineCreateFlags flags,
                                  const VkPipelineShaderStageCreateInfo *stages, uint32_t count)
{
    /* Vulkan ignores this pointer when there is no tessellation. */
    VkGraphicsPipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                         .pNext = next,
                                         .flags = flags,
                                         .stageCount = count,
                                         .pStages = stages,
                                         .pTessellationState = GARBAGE};
    VkPipeline pipeline;
    cr_assert_eq(vkCreateGraphicsPipelines(mock.device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline),
                 VK_SUCCESS);
    return pipeline;
}

static VkGraphicsPipelineLibraryCreateInfoEXT subsets(VkGraphicsPipelineLibraryFlagsEXT flags)
{
    return (VkGraphicsPipelineLibraryCreateInfoEXT){
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT, .flags = flags};
}

Test(routes, graphics_pipelines_and_libraries)
{
    cli_module vertex = sample_for("Vertex", 0);
    cli_module fragment = sample_for("Fragment", 0);
    VkShaderModuleCreateInfo fragment_code = module_info(fragment);
    VkShaderModule module = create_module(mock.device, vertex);
    VkPipelineShaderStageCreateInfo stages[] = {
        stage_info(VK_SHADER_STAGE_VERTEX_BIT, module, NULL),
        stage_info(VK_SHADER_STAGE_FRAGMENT_BIT, VK_NULL_HANDLE, &fragment_code)};
    cli_module expected[] = {rewritten_by(vertex, "default"), rewritten_by(fragment, "default")};
    assert_stages(mock.device, create_graphics(NULL, 0, read_only(stages, sizeof stages), 2),
                  expected, 2);

    VkGraphicsPipelineLibraryCreateInfoEXT part =
        subsets(VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT);
    assert_stages(mock.device,
                  create_graphics(&part, VK_PIPELINE_CREATE_LIBRARY_BIT_KHR, &stages[1], 1),
                  &expected[1], 1);
    vkDestroyShaderModule(mock.device, module, NULL);
}

static void assert_stages_unread(const void *next, VkPipelineCreateFlags flags)
{
    mock.driver->ignores_stages = true;
    assert_stages(mock.device, create_graphics(next, flags, GARBAGE, 2), NULL, 0);
}

Test(routes, stages_that_vulkan_ignores_are_never_read)
{
    VkGraphicsPipelineLibraryCreateInfoEXT part =
        subsets(VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT);
    assert_stages_unread(&part, VK_PIPELINE_CREATE_LIBRARY_BIT_KHR);
    assert_stages_unread(NULL, VK_PIPELINE_CREATE_LIBRARY_BIT_KHR);
    assert_stages_unread(
        &(VkPipelineLibraryCreateInfoKHR){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR, .libraryCount = 1},
        0);
#ifdef VK_KHR_pipeline_binary
    assert_stages_unread(
        &(VkPipelineBinaryInfoKHR){.sType = VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR,
                                   .binaryCount = 1},
        0);
#endif
}

#ifdef VK_KHR_maintenance5
Test(routes, chained_flags_replace_the_field)
{
    VkPipelineCreateFlags2CreateInfoKHR flags = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR};
    VkPipelineShaderStageCreateInfo stage = compute_info(VK_NULL_HANDLE, &code).stage;
    assert_stages(mock.device,
                  create_graphics(&flags, VK_PIPELINE_CREATE_LIBRARY_BIT_KHR, &stage, 1),
                  &rewritten, 1);
    flags.flags = VK_PIPELINE_CREATE_2_LIBRARY_BIT_KHR;
    assert_stages_unread(&flags, 0);
}
#endif

Test(routes, shader_groups_are_left_to_match_their_parent)
{
    VkGraphicsPipelineShaderGroupsCreateInfoNV groups = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_SHADER_GROUPS_CREATE_INFO_NV};
    VkPipelineShaderStageCreateInfo stage = compute_info(VK_NULL_HANDLE, &code).stage;
    assert_stages(mock.device, create_graphics(&groups, 0, &stage, 1), &original, 1);
}

Test(routes, nvidia_ray_tracing)
{
    VkPipelineShaderStageCreateInfo stage = compute_info(VK_NULL_HANDLE, &code).stage;
    VkRayTracingPipelineCreateInfoNV info = {
        .sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_NV,
        .stageCount = 1,
        .pStages = &stage};
    VkPipeline pipeline;
    cr_assert_eq(COMMAND(mock.device, CreateRayTracingPipelinesNV)(mock.device, VK_NULL_HANDLE, 1,
                                                                   &info, NULL, &pipeline),
                 VK_SUCCESS);
    assert_stages(mock.device, pipeline, &rewritten, 1);
}

/* The first stage's code can stay chained, and the second's needs a temporary module. */
static VkResult create_rays(VkDeferredOperationKHR operation, VkPipeline *pipeline)
{
    static const VkBaseInStructure unknown = {UNKNOWN_TYPE, (const void *)&code};
    static VkPipelineShaderStageCreateInfo stages[2];
    static const VkRayTracingPipelineCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
        .stageCount = 2,
        .pStages = stages};
    stages[0] = compute_info(VK_NULL_HANDLE, &code).stage;
    stages[1] = compute_info(VK_NULL_HANDLE, &unknown).stage;
    return COMMAND(mock.device, CreateRayTracingPipelinesKHR)(
        mock.device, operation, VK_NULL_HANDLE, 1, &info, NULL, pipeline);
}

static void defer_twice(void)
{
    VkDevice device = mock.device;
    VkDeferredOperationKHR operation;
    COMMAND(device, CreateDeferredOperationKHR)(device, NULL, &operation);
    for (int use = 0; use < 2; use++) {
        VkPipeline pipeline;
        cr_assert_eq(create_rays(operation, &pipeline), VK_OPERATION_DEFERRED_KHR);
        cr_assert_eq(COMMAND(device, GetDeferredOperationResultKHR)(device, operation),
                     VK_NOT_READY);
        cr_assert_eq(mock.driver->live_modules, 1);
        COMMAND(device, DeferredOperationJoinKHR)(device, operation);
        assert_stages(device, pipeline, (cli_module[]){rewritten, rewritten}, 2);
    }
    COMMAND(device, DestroyDeferredOperationKHR)(device, operation, NULL);
    cr_assert_eq(mock.driver->live_modules, 0);
}

Test(routes, a_deferred_call_keeps_its_copies_until_reuse_or_destruction)
{
    defer_twice();
}

Test(routes, a_deferred_call_is_captured_with_its_end)
{
    fixture_close(&mock);
    set_setting("CAPTURE", test_path("capture"));
    mock = fixture_open();
    defer_twice();
    const char *index = test_read_file(test_path("capture/index.jsonl"), NULL);
    cr_assert_eq(count_in(index, "\"result\":0,"), 2, "%s", index);
}

Test(routes, ray_tracing_that_is_not_deferred_keeps_nothing)
{
    VkPipeline pipeline;
    cr_assert_eq(create_rays(VK_NULL_HANDLE, &pipeline), VK_SUCCESS);
    assert_stages(mock.device, pipeline, (cli_module[]){rewritten, rewritten}, 2);

    VkDeferredOperationKHR operation;
    COMMAND(mock.device, CreateDeferredOperationKHR)(mock.device, NULL, &operation);
    mock.driver->declines_to_defer = true;
    cr_assert_eq(create_rays(operation, &pipeline), VK_OPERATION_NOT_DEFERRED_KHR);
    cr_assert_eq(mock.driver->live_modules, 0);
    assert_stages(mock.device, pipeline, (cli_module[]){rewritten, rewritten}, 2);
    COMMAND(mock.device, DestroyDeferredOperationKHR)(mock.device, operation, NULL);
}

Test(routes, a_stage_without_code_is_forwarded_and_counted)
{
    VkPipelineShaderStageModuleIdentifierCreateInfoEXT identifier = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT,
        .identifierSize = 8,
        .pIdentifier = (const uint8_t *)"12345678"};
    VkComputePipelineCreateInfo info = compute_info(VK_NULL_HANDLE, &identifier);
    info.flags = VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
    VkPipeline pipeline;
    cr_assert_eq(vkCreateComputePipelines(mock.device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline),
                 VK_PIPELINE_COMPILE_REQUIRED);
    cr_assert_eq(mock.driver->infos, &info);
    fixture_close(&mock);
    test_assert_contains(logged(), "; 1 more came as identifiers or binaries\n");
    mock = fixture_open();
}

Test(routes, both_identifier_queries_agree)
{
    VkShaderModule module = create_module(mock.device, original);
    VkShaderModuleIdentifierEXT of_module = {0};
    VkShaderModuleIdentifierEXT of_info = {0};
    COMMAND(mock.device, GetShaderModuleIdentifierEXT)(mock.device, module, &of_module);
    COMMAND(mock.device, GetShaderModuleCreateInfoIdentifierEXT)(mock.device, &code, &of_info);
    cr_assert(holds((const mock_code *)module, rewritten));
    cr_assert_arr_eq(of_info.identifier, of_module.identifier, sizeof of_info.identifier);
    vkDestroyShaderModule(mock.device, module, NULL);
}

#ifdef VK_EXT_shader_object
Test(routes, shader_objects_go_down_together_and_binaries_untouched)
{
    VkShaderCreateInfoEXT infos[2] = {{.sType = VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT,
                                       .pNext = &(VkBaseInStructure){.sType = UNKNOWN_TYPE},
                                       .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                       .codeType = VK_SHADER_CODE_TYPE_BINARY_EXT,
                                       .codeSize = size_of(original),
                                       .pCode = original.words,
                                       .pName = "main"}};
    infos[1] = infos[0];
    infos[1].codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT;
    VkShaderEXT shaders[2];
    cr_assert_eq(COMMAND(mock.device, CreateShadersEXT)(
                     mock.device, 2, read_only(infos, sizeof infos), NULL, shaders),
                 VK_SUCCESS);
    cr_assert_eq(mock.driver->creation_calls, 1);
    for (size_t i = 0; i < 2; i++) {
        cr_assert(holds((const mock_code *)shaders[i], i ? rewritten : original));
        cr_assert_eq(((const mock_code *)shaders[i])->next, infos[i].pNext);
        COMMAND(mock.device, DestroyShaderEXT)(mock.device, shaders[i], NULL);
    }
}
#endif

#ifdef VK_NV_device_generated_commands_compute
Test(routes, indirect_memory_is_asked_of_the_rewritten_code)
{
    VkComputePipelineCreateInfo info = compute_info(VK_NULL_HANDLE, &code);
    VkMemoryRequirements2 needed = {0};
    COMMAND(mock.device, GetPipelineIndirectMemoryRequirementsNV)(mock.device, &info, &needed);
    cr_assert_eq(needed.memoryRequirements.size, size_of(rewritten));
}
#endif

#ifdef VK_KHR_pipeline_binary
static uint64_t key_of(const fixture *asked, const VkPipelineCreateInfoKHR *info)
{
    VkPipelineBinaryKeyKHR key = {0};
    cr_assert_eq(COMMAND(asked->device, GetPipelineKeyKHR)(asked->device, info, &key), VK_SUCCESS);
    uint64_t number;
    memcpy(&number, key.key, sizeof number);
    return number;
}

Test(routes, keys_and_binaries_agree_with_creation)
{
    VkComputePipelineCreateInfo info = compute_info(VK_NULL_HANDLE, &code);
    VkPipelineCreateInfoKHR any = {VK_STRUCTURE_TYPE_PIPELINE_CREATE_INFO_KHR,
                                   read_only(&info, sizeof info)};
    const VkPipelineCreateInfoKHR *wrapper = read_only(&any, sizeof any);
    cr_assert(pipeline_gets(mock.device, &info, rewritten));
    cr_assert_eq(key_of(&mock, wrapper), mock.driver->last_compiled);

    VkPipelineBinaryKHR binary;
    VkPipelineBinaryHandlesInfoKHR handles = {.pipelineBinaryCount = 1,
                                              .pPipelineBinaries = &binary};
    VkPipelineBinaryCreateInfoKHR request = {.pPipelineCreateInfo = wrapper};
    COMMAND(mock.device, CreatePipelineBinariesKHR)(mock.device, &request, NULL, &handles);
    assert_stages(mock.device, (VkPipeline)binary, &rewritten, 1);
    request.pPipelineCreateInfo = NULL;
    COMMAND(mock.device, CreatePipelineBinariesKHR)(mock.device, &request, NULL, &handles);
    cr_assert_eq(handles.pipelineBinaryCount, 0);
}

static uint64_t global_key_after(const char *key, const char *value)
{
    set_setting(key, value);
    fixture other = fixture_open();
    uint64_t global = key_of(&other, NULL);
    fixture_close(&other);
    return global;
}

Test(routes, the_global_key_follows_the_settings_that_change_code)
{
    uint64_t drivers;
    memset(&drivers, MOCK_GLOBAL_KEY, sizeof drivers);
    uint64_t by_default = key_of(&mock, NULL);
    cr_assert_neq(by_default, drivers);
    cr_assert_eq(global_key_after("LOG", "debug"), by_default);
    cr_assert_neq(global_key_after("SKIP", "vertex"), by_default);
    cr_assert_eq(global_key_after("PASSES", "none"), drivers);
    cr_assert_neq(global_key_after("FUZZ", "1"), drivers);
}
#endif
