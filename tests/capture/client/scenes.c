/* What the client creates. */
#include "tests/capture/client/client.h"

#include <stddef.h>

/* Two pipelines of scale.comp in a batch, one of divide.comp, and a last one of scale.comp. */
void create_compute(void)
{
    VkComputePipelineCreateInfo scale = {TYPE(COMPUTE_PIPELINE_CREATE_INFO), .layout = layout,
                                         .stage =
                                             load_stage("scale.comp", VK_SHADER_STAGE_COMPUTE_BIT)};
    VkComputePipelineCreateInfo infos[] = {scale, scale, scale, scale};
    infos[0].flags = VK_PIPELINE_CREATE_ALLOW_DERIVATIVES_BIT;
    infos[1].flags = VK_PIPELINE_CREATE_DERIVATIVE_BIT;
    infos[1].stage.pSpecializationInfo = NULL;
    infos[2].stage = load_stage("divide.comp", VK_SHADER_STAGE_COMPUTE_BIT);
    load_stage("shade.frag", VK_SHADER_STAGE_FRAGMENT_BIT);
    set_name(VK_OBJECT_TYPE_SHADER_MODULE, (uint64_t)scale.stage.module,
             "a \"b\"\\\n\x1b[2J \xc3\xa9 \xff {\"version\":");

    /* The pipeline layout outlives what it was made from. */
    vkDestroyDescriptorSetLayout(device, set_layout, NULL);
    set_layout = VK_NULL_HANDLE;

    VkPipeline pipelines[4];
    check(vkCreateComputePipelines(device, VK_NULL_HANDLE, 2, infos, NULL, pipelines));
    check(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, infos + 2, NULL, pipelines + 2));
    check(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, infos + 3, NULL, pipelines + 3));
    set_name(VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipelines[2], "divider");
    keep_pipelines(pipelines, 4);
}

static const VkFormat color_format = VK_FORMAT_R8G8B8A8_UNORM;

static const VkPipelineRenderingCreateInfo rendering = {TYPE(PIPELINE_RENDERING_CREATE_INFO),
                                                        .colorAttachmentCount = 1,
                                                        .pColorAttachmentFormats = &color_format};

/* For dynamic rendering without depth, and with a dynamic scissor. */
static const VkGraphicsPipelineCreateInfo plain_state = {
    TYPE(GRAPHICS_PIPELINE_CREATE_INFO),
    .pNext = &rendering,
    .pVertexInputState =
        &(const VkPipelineVertexInputStateCreateInfo){
            TYPE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO), NULL, 0, 1,
            &(const VkVertexInputBindingDescription){.stride = 16}, 1,
            &(const VkVertexInputAttributeDescription){.format = VK_FORMAT_R32G32B32A32_SFLOAT}},
    .pInputAssemblyState =
        &(const VkPipelineInputAssemblyStateCreateInfo){
            TYPE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO),
            .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST},
    .pTessellationState = GARBAGE,
    .pViewportState =
        &(const VkPipelineViewportStateCreateInfo){TYPE(PIPELINE_VIEWPORT_STATE_CREATE_INFO), NULL,
                                                   0, 1, &(const VkViewport){0, 0, 64.5F, 32, 0, 1},
                                                   1, GARBAGE},
    .pRasterizationState =
        &(const VkPipelineRasterizationStateCreateInfo){
            TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO), .lineWidth = 1},
    .pMultisampleState =
        &(const VkPipelineMultisampleStateCreateInfo){TYPE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO),
                                                      .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT,
                                                      .pSampleMask = &(const VkSampleMask){5}},
    .pDepthStencilState = GARBAGE,
    .pColorBlendState =
        &(const VkPipelineColorBlendStateCreateInfo){
            TYPE(PIPELINE_COLOR_BLEND_STATE_CREATE_INFO), .attachmentCount = 1,
            .pAttachments = &(const VkPipelineColorBlendAttachmentState){.colorWriteMask = 15},
            .blendConstants = {0, 0.5F, 0, 1}},
    .pDynamicState =
        &(const VkPipelineDynamicStateCreateInfo){
            TYPE(PIPELINE_DYNAMIC_STATE_CREATE_INFO), NULL, 0, 1,
            &(const VkDynamicState){VK_DYNAMIC_STATE_SCISSOR}},
};

static const VkPipelineDepthStencilStateCreateInfo depth_state = {
    TYPE(PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO), .depthCompareOp = VK_COMPARE_OP_GREATER};

static VkGraphicsPipelineCreateInfo with_stages(const VkPipelineShaderStageCreateInfo *stages,
                                                uint32_t count)
{
    VkGraphicsPipelineCreateInfo info = plain_state;
    info.stageCount = count;
    info.pStages = count ? stages : GARBAGE;
    info.layout = layout;
    return info;
}

static VkPipeline create_one(const VkGraphicsPipelineCreateInfo *info)
{
    VkPipeline pipeline;
    check(vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, info, NULL, &pipeline));
    keep_pipelines(&pipeline, 1);
    return pipeline;
}

static VkRenderPass create_color_pass(void)
{
    VkRenderPassCreateInfo info = {
        TYPE(RENDER_PASS_CREATE_INFO), .attachmentCount = 1,
        .pAttachments = &(VkAttachmentDescription){0, color_format, VK_SAMPLE_COUNT_1_BIT,
                                                   VK_ATTACHMENT_LOAD_OP_CLEAR,
                                                   .finalLayout = VK_IMAGE_LAYOUT_GENERAL},
        .subpassCount = 1,
        .pSubpasses = &(VkSubpassDescription){
            .colorAttachmentCount = 1,
            .pColorAttachments = &(VkAttachmentReference){0, VK_IMAGE_LAYOUT_GENERAL}}};
    VkRenderPass pass;
    check(vkCreateRenderPass(device, &info, NULL, &pass));
    return pass;
}

static VkRenderPass create_depth_pass(void)
{
    VkRenderPassCreateInfo2 info = {
        TYPE(RENDER_PASS_CREATE_INFO_2), .attachmentCount = 1,
        .pAttachments = &(VkAttachmentDescription2){TYPE(ATTACHMENT_DESCRIPTION_2), NULL, 0,
                                                    VK_FORMAT_D16_UNORM, VK_SAMPLE_COUNT_1_BIT,
                                                    VK_ATTACHMENT_LOAD_OP_CLEAR,
                                                    .finalLayout = VK_IMAGE_LAYOUT_GENERAL},
        .subpassCount = 1,
        .pSubpasses = &(VkSubpassDescription2){
            TYPE(SUBPASS_DESCRIPTION_2),
            .pDepthStencilAttachment = &(VkAttachmentReference2){
                TYPE(ATTACHMENT_REFERENCE_2), .layout = VK_IMAGE_LAYOUT_GENERAL}}};
    VkRenderPass pass;
    check(vkCreateRenderPass2(device, &info, NULL, &pass));
    return pass;
}

/* Dynamic rendering, a colour pass, a depth pass, and no rasterization at all. */
void create_graphics(void)
{
    VkPipelineShaderStageCreateInfo stages[] = {
        load_stage("point.vert", VK_SHADER_STAGE_VERTEX_BIT),
        load_stage("shade.frag", VK_SHADER_STAGE_FRAGMENT_BIT)};
    VkGraphicsPipelineCreateInfo info = with_stages(stages, 2);
    create_one(&info);

    info.pNext = &(VkPipelineRenderingCreateInfo){TYPE(PIPELINE_RENDERING_CREATE_INFO), NULL, 0, 3,
                                                  .pColorAttachmentFormats = GARBAGE};
    info.renderPass = create_color_pass();
    create_one(&info);
    vkDestroyRenderPass(device, info.renderPass, NULL);

    info.pNext = NULL;
    info.stageCount = 1;
    info.renderPass = create_depth_pass();
    info.pDepthStencilState = &depth_state;
    info.pColorBlendState = GARBAGE;
    create_one(&info);

    VkPipelineRasterizationStateCreateInfo discard = *info.pRasterizationState;
    discard.rasterizerDiscardEnable = true;
    info.pRasterizationState = &discard;
    info.pViewportState = GARBAGE;
    info.pMultisampleState = GARBAGE;
    info.pDepthStencilState = GARBAGE;
    create_one(&info);
    vkDestroyRenderPass(device, info.renderPass, NULL);
}

static VkPipeline create_library(VkGraphicsPipelineLibraryFlagsEXT subset,
                                 const VkPipelineShaderStageCreateInfo *stage)
{
    bool input = subset == VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT;
    bool output = subset == VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT;
    bool fragment = subset == VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT;
    VkGraphicsPipelineCreateInfo info = with_stages(stage, stage != NULL);
    info.pNext = &(VkGraphicsPipelineLibraryCreateInfoEXT){
        TYPE(GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT), (void *)&rendering, subset};
    info.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
    if (!input)
        info.pVertexInputState = GARBAGE;
    if (input || output || fragment)
        info.pViewportState = GARBAGE;
    if (fragment)
        info.pDepthStencilState = &depth_state;
    if (!output)
        info.pColorBlendState = GARBAGE;
    return create_one(&info);
}

/* Four libraries, one with its code inline, and the pipeline that links them. */
void create_libraries(void)
{
    VkShaderModuleCreateInfo code = load_code("point.vert");
    VkPipelineShaderStageCreateInfo vertex = {TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO), &code,
                                              .stage = VK_SHADER_STAGE_VERTEX_BIT, .pName = "main"};
    VkPipelineShaderStageCreateInfo fragment =
        load_stage("shade.frag", VK_SHADER_STAGE_FRAGMENT_BIT);
    VkPipeline libraries[4];
    libraries[0] =
        create_library(VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT, NULL);
    libraries[1] =
        create_library(VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT, &vertex);
    libraries[2] = create_library(VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT, &fragment);
    libraries[3] =
        create_library(VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT, NULL);
    VkPipelineLibraryCreateInfoKHR linked = {TYPE(PIPELINE_LIBRARY_CREATE_INFO_KHR), NULL, 4,
                                             libraries};
    create_one(&(VkGraphicsPipelineCreateInfo){TYPE(GRAPHICS_PIPELINE_CREATE_INFO), &linked,
                                               .pColorBlendState = GARBAGE, .layout = layout});
}

void create_mesh(void)
{
    VkPipelineShaderStageCreateInfo stages[] = {
        load_stage("empty.mesh", VK_SHADER_STAGE_MESH_BIT_EXT),
        load_stage("shade.frag", VK_SHADER_STAGE_FRAGMENT_BIT)};
    VkGraphicsPipelineCreateInfo info = with_stages(stages, 2);
    info.pVertexInputState = GARBAGE;
    info.pInputAssemblyState = GARBAGE;
    create_one(&info);
}

/* A library with the miss shader, and a pipeline that adds ray generation. */
void create_rays(void)
{
    VkPipelineShaderStageCreateInfo stage = load_stage("sky.rmiss", VK_SHADER_STAGE_MISS_BIT_KHR);
    VkRayTracingPipelineCreateInfoKHR info = {
        TYPE(RAY_TRACING_PIPELINE_CREATE_INFO_KHR),
        .flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR,
        .stageCount = 1,
        .pStages = &stage,
        .groupCount = 1,
        .pGroups =
            &(VkRayTracingShaderGroupCreateInfoKHR){TYPE(RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR),
                                                    .closestHitShader = VK_SHADER_UNUSED_KHR,
                                                    .anyHitShader = VK_SHADER_UNUSED_KHR,
                                                    .intersectionShader = VK_SHADER_UNUSED_KHR},
        .maxPipelineRayRecursionDepth = 1,
        .pLibraryInterface =
            &(VkRayTracingPipelineInterfaceCreateInfoKHR){
                TYPE(RAY_TRACING_PIPELINE_INTERFACE_CREATE_INFO_KHR), NULL, 4, 8},
        .layout = layout};
    PFN_vkCreateRayTracingPipelinesKHR create = COMMAND(vkCreateRayTracingPipelinesKHR);
    VkPipeline pipelines[2];
    check(create(device, VK_NULL_HANDLE, VK_NULL_HANDLE, 1, &info, NULL, &pipelines[0]));
    stage = load_stage("launch.rgen", VK_SHADER_STAGE_RAYGEN_BIT_KHR);
    info.flags = 0;
    info.pLibraryInfo = &(VkPipelineLibraryCreateInfoKHR){TYPE(PIPELINE_LIBRARY_CREATE_INFO_KHR),
                                                          NULL, 1, pipelines};
    check(create(device, VK_NULL_HANDLE, VK_NULL_HANDLE, 1, &info, NULL, &pipelines[1]));
    keep_pipelines(pipelines, 2);
}

#ifdef VK_EXT_shader_object
static VkShaderCreateInfoEXT shader_object(const char *name, VkShaderStageFlagBits stage)
{
    VkShaderModuleCreateInfo code = load_code(name);
    return (VkShaderCreateInfoEXT){
        TYPE(SHADER_CREATE_INFO_EXT),
        .flags = stage == VK_SHADER_STAGE_COMPUTE_BIT ? 0 : VK_SHADER_CREATE_LINK_STAGE_BIT_EXT,
        .stage = stage,
        .nextStage = stage == VK_SHADER_STAGE_VERTEX_BIT ? VK_SHADER_STAGE_FRAGMENT_BIT : 0,
        .codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT,
        .codeSize = code.codeSize,
        .pCode = code.pCode,
        .pName = "main",
        .setLayoutCount = 1,
        .pSetLayouts = &set_layout,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &push_range,
        .pSpecializationInfo = &specialization};
}

/* One call for a linked pair, with a compute shader between them. */
void create_shader_objects(void)
{
    VkShaderCreateInfoEXT infos[] = {shader_object("point.vert", VK_SHADER_STAGE_VERTEX_BIT),
                                     shader_object("scale.comp", VK_SHADER_STAGE_COMPUTE_BIT),
                                     shader_object("shade.frag", VK_SHADER_STAGE_FRAGMENT_BIT)};
    VkShaderEXT shaders[3];
    check(COMMAND(vkCreateShadersEXT)(device, 3, infos, NULL, shaders));
    set_name(VK_OBJECT_TYPE_SHADER_EXT, (uint64_t)shaders[2], "shade");
    for (size_t i = 0; i < 3; i++)
        COMMAND(vkDestroyShaderEXT)(device, shaders[i], NULL);
}
#endif
