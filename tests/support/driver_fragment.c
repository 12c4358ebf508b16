/* Renders a fragment shader over a small image on the test driver. */
#include "driver_internal.h"

#include "cli/support/spirv_tools.h"

#include <stdlib.h>

enum {
    TEXTURE_SIDE = 8,
    TEXTURE_LEVELS = 3,
    CHANNELS = 4,
    LIBRARY_COUNT = 4
};

typedef struct picture {
    VkImage image;
    VkDeviceMemory memory;
    VkImageView view;
} picture;

struct driver_canvas {
    picture target, texture;
    VkSampler sampler;
    VkShaderModule vertex_shader;
    VkPipeline libraries[LIBRARY_COUNT]; /* they must outlive what was linked from them */
};

static const VkFormat target_format = VK_FORMAT_R32G32B32A32_UINT;

static const char covering_triangle[] = "OpCapability Shader\n"
                                        "OpMemoryModel Logical GLSL450\n"
                                        "OpEntryPoint Vertex %main \"main\" %index %position\n"
                                        "OpDecorate %index BuiltIn VertexIndex\n"
                                        "OpDecorate %position BuiltIn Position\n"
                                        "%void = OpTypeVoid\n"
                                        "%signature = OpTypeFunction %void\n"
                                        "%bool = OpTypeBool\n"
                                        "%int = OpTypeInt 32 1\n"
                                        "%float = OpTypeFloat 32\n"
                                        "%vec4 = OpTypeVector %float 4\n"
                                        "%int_in = OpTypePointer Input %int\n"
                                        "%vec4_out = OpTypePointer Output %vec4\n"
                                        "%index = OpVariable %int_in Input\n"
                                        "%position = OpVariable %vec4_out Output\n"
                                        "%second = OpConstant %int 1\n"
                                        "%third = OpConstant %int 2\n"
                                        "%near = OpConstant %float -1\n"
                                        "%far = OpConstant %float 3\n"
                                        "%zero = OpConstant %float 0\n"
                                        "%one = OpConstant %float 1\n"
                                        "%main = OpFunction %void None %signature\n"
                                        "%entry = OpLabel\n"
                                        "%i = OpLoad %int %index\n"
                                        "%is_second = OpIEqual %bool %i %second\n"
                                        "%is_third = OpIEqual %bool %i %third\n"
                                        "%x = OpSelect %float %is_second %far %near\n"
                                        "%y = OpSelect %float %is_third %far %near\n"
                                        "%corner = OpCompositeConstruct %vec4 %x %y %zero %one\n"
                                        "OpStore %position %corner\n"
                                        "OpReturn\n"
                                        "OpFunctionEnd\n";

/* Records the image's move to the general layout, so commands must have begun. */
static picture create_picture(driver *gpu, VkFormat format, uint32_t side, uint32_t levels,
                              VkImageUsageFlags usage)
{
    picture made;
    VkImageCreateInfo image = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                               .imageType = VK_IMAGE_TYPE_2D,
                               .format = format,
                               .extent = {side, side, 1},
                               .mipLevels = levels,
                               .arrayLayers = 1,
                               .samples = VK_SAMPLE_COUNT_1_BIT,
                               .usage = usage};
    DRIVER_MUST(vkCreateImage(gpu->device, &image, NULL, &made.image));
    VkMemoryRequirements requirements;
    vkGetImageMemoryRequirements(gpu->device, made.image, &requirements);
    made.memory = driver_allocate(gpu, &requirements);
    DRIVER_MUST(vkBindImageMemory(gpu->device, made.image, made.memory, 0));

    VkImageSubresourceRange whole = {VK_IMAGE_ASPECT_COLOR_BIT, 0, levels, 0, 1};
    VkImageViewCreateInfo view = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                  .image = made.image,
                                  .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                  .format = format,
                                  .subresourceRange = whole};
    DRIVER_MUST(vkCreateImageView(gpu->device, &view, NULL, &made.view));

    VkImageMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    .dstAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                    .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                    .image = made.image,
                                    .subresourceRange = whole};
    vkCmdPipelineBarrier(gpu->commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
    return made;
}

static void destroy_picture(driver *gpu, const picture *made)
{
    vkDestroyImageView(gpu->device, made->view, NULL);
    vkDestroyImage(gpu->device, made->image, NULL);
    vkFreeMemory(gpu->device, made->memory, NULL);
}

static void fill_texture(driver *gpu, VkImage image)
{
    float *texels = (float *)gpu->mapped;
    for (uint32_t i = 0; i < DRIVER_BUFFER_WORDS; i++)
        texels[i] = (float)(i * 37 % 251);
    VkDeviceSize offset = 0;
    for (uint32_t level = 0; level < TEXTURE_LEVELS; level++) {
        uint32_t side = TEXTURE_SIDE >> level;
        VkBufferImageCopy copy = {.bufferOffset = offset,
                                  .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, level, 0, 1},
                                  .imageExtent = {side, side, 1}};
        vkCmdCopyBufferToImage(gpu->commands, gpu->buffer, image, VK_IMAGE_LAYOUT_GENERAL, 1,
                               &copy);
        offset += sizeof(float) * CHANNELS * side * side;
    }
}

static void create_canvas(driver *gpu)
{
    struct driver_canvas *canvas = gpu->canvas = calloc(1, sizeof *canvas);
    if (!canvas)
        abort();
    driver_begin(gpu);
    canvas->target =
        create_picture(gpu, target_format, DRIVER_IMAGE_SIDE, 1,
                       VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT);
    canvas->texture =
        create_picture(gpu, VK_FORMAT_R32G32B32A32_SFLOAT, TEXTURE_SIDE, TEXTURE_LEVELS,
                       VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT);
    fill_texture(gpu, canvas->texture.image);
    DRIVER_MUST(driver_finish(gpu, NULL));

    VkSamplerCreateInfo sampler = {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                   .maxLod = TEXTURE_LEVELS};
    DRIVER_MUST(vkCreateSampler(gpu->device, &sampler, NULL, &canvas->sampler));
    VkDescriptorImageInfo image = {canvas->sampler, canvas->texture.view, VK_IMAGE_LAYOUT_GENERAL};
    VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                  .dstSet = gpu->set,
                                  .dstBinding = 1,
                                  .descriptorCount = 1,
                                  .descriptorType = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
                                  .pImageInfo = &image};
    vkUpdateDescriptorSets(gpu->device, 1, &write, 0, NULL);

    cli_module vertex;
    if (!cli_assemble(covering_triangle, NULL, &vertex, NULL))
        abort();
    VkShaderModuleCreateInfo module = driver_module_info(
        &(driver_shader){.words = vertex.words, .word_count = vertex.word_count});
    DRIVER_MUST(vkCreateShaderModule(gpu->device, &module, NULL, &canvas->vertex_shader));
    free(vertex.words);
}

static void destroy_libraries(driver *gpu)
{
    for (size_t i = 0; i < LIBRARY_COUNT; i++)
        vkDestroyPipeline(gpu->device, gpu->canvas->libraries[i], NULL);
}

void driver_canvas_destroy(driver *gpu)
{
    if (!gpu->canvas)
        return;
    destroy_libraries(gpu);
    vkDestroyShaderModule(gpu->device, gpu->canvas->vertex_shader, NULL);
    vkDestroySampler(gpu->device, gpu->canvas->sampler, NULL);
    destroy_picture(gpu, &gpu->canvas->texture);
    destroy_picture(gpu, &gpu->canvas->target);
    free(gpu->canvas);
}

/* Makes a library of each subset of `whole`, and links them. */
static VkResult create_through_libraries(driver *gpu, const VkGraphicsPipelineCreateInfo *whole,
                                         VkPipeline *pipeline)
{
    VkGraphicsPipelineLibraryCreateInfoEXT subsets[LIBRARY_COUNT];
    VkGraphicsPipelineCreateInfo parts[LIBRARY_COUNT];
    VkPipelineDepthStencilStateCreateInfo depth = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO};
    for (uint32_t i = 0; i < LIBRARY_COUNT; i++) {
        /* In the order of their bits: vertex input, the two with shaders, fragment output. */
        bool has_shader = i == 1 || i == 2;
        subsets[i] = (VkGraphicsPipelineLibraryCreateInfoEXT){
            VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT,
            i == 3 ? (void *)whole->pNext : NULL, 1U << i};
        parts[i] = *whole;
        parts[i].pNext = &subsets[i];
        parts[i].flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
        parts[i].stageCount = has_shader;
        parts[i].pStages = has_shader ? &whole->pStages[i - 1] : NULL;
        parts[i].pDepthStencilState = &depth;
    }
    destroy_libraries(gpu);
    VkResult status = vkCreateGraphicsPipelines(gpu->device, VK_NULL_HANDLE, LIBRARY_COUNT, parts,
                                                NULL, gpu->canvas->libraries);
    if (status != VK_SUCCESS)
        return status;

    VkPipelineLibraryCreateInfoKHR libraries = {VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR,
                                                NULL, LIBRARY_COUNT, gpu->canvas->libraries};
    VkGraphicsPipelineCreateInfo linked = {
        .sType = whole->sType, .pNext = &libraries, .layout = whole->layout};
    return vkCreateGraphicsPipelines(gpu->device, VK_NULL_HANDLE, 1, &linked, NULL, pipeline);
}

static VkResult create_pipeline(driver *gpu, const VkPipelineShaderStageCreateInfo stages[2],
                                bool in_library, VkPipeline *pipeline)
{
    VkPipelineVertexInputStateCreateInfo input = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
    VkPipelineInputAssemblyStateCreateInfo assembly = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    VkPipelineViewportStateCreateInfo viewport = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
        .viewportCount = 1,
        .pViewports = &(VkViewport){0, 0, DRIVER_IMAGE_SIDE, DRIVER_IMAGE_SIDE, 0, 1},
        .scissorCount = 1,
        .pScissors = &(VkRect2D){.extent = {DRIVER_IMAGE_SIDE, DRIVER_IMAGE_SIDE}}};
    VkPipelineRasterizationStateCreateInfo raster = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
    VkPipelineMultisampleStateCreateInfo samples = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    VkPipelineColorBlendStateCreateInfo blend = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
        .attachmentCount = 1,
        .pAttachments =
            &(VkPipelineColorBlendAttachmentState){.colorWriteMask = (1 << CHANNELS) - 1}};
    VkPipelineRenderingCreateInfo rendering = {.sType =
                                                   VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                               .colorAttachmentCount = 1,
                                               .pColorAttachmentFormats = &target_format};
    VkGraphicsPipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                         .pNext = &rendering,
                                         .stageCount = 2,
                                         .pStages = stages,
                                         .pVertexInputState = &input,
                                         .pInputAssemblyState = &assembly,
                                         .pViewportState = &viewport,
                                         .pRasterizationState = &raster,
                                         .pMultisampleState = &samples,
                                         .pColorBlendState = &blend,
                                         .layout = gpu->pipeline_layout};
    if (in_library)
        return create_through_libraries(gpu, &info, pipeline);
    return vkCreateGraphicsPipelines(gpu->device, VK_NULL_HANDLE, 1, &info, NULL, pipeline);
}

static VkResult draw(driver *gpu, VkPipeline pipeline, driver_buffer *pixels)
{
    VkRenderingAttachmentInfo attachment = {.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                            .imageView = gpu->canvas->target.view,
                                            .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
                                            .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                            .storeOp = VK_ATTACHMENT_STORE_OP_STORE};
    VkRenderingInfo rendering = {.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                                 .renderArea.extent = {DRIVER_IMAGE_SIDE, DRIVER_IMAGE_SIDE},
                                 .layerCount = 1,
                                 .colorAttachmentCount = 1,
                                 .pColorAttachments = &attachment};
    driver_begin(gpu);
    vkCmdBeginRendering(gpu->commands, &rendering);
    vkCmdBindPipeline(gpu->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    vkCmdBindDescriptorSets(gpu->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, gpu->pipeline_layout, 0,
                            1, &gpu->set, 0, NULL);
    vkCmdDraw(gpu->commands, 3, 1, 0, 0);
    vkCmdEndRendering(gpu->commands);
    driver_barrier(gpu);
    VkBufferImageCopy copy = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                              .imageExtent = {DRIVER_IMAGE_SIDE, DRIVER_IMAGE_SIDE, 1}};
    vkCmdCopyImageToBuffer(gpu->commands, gpu->canvas->target.image, VK_IMAGE_LAYOUT_GENERAL,
                           gpu->buffer, 1, &copy);
    return driver_finish(gpu, pixels);
}

VkResult driver_run_fragment(driver *gpu, const driver_shader *shader, driver_buffer *pixels)
{
    if (!gpu->canvas)
        create_canvas(gpu);
    VkPipelineShaderStageCreateInfo stages[] = {
        driver_stage_info(&(driver_shader){0}, VK_SHADER_STAGE_VERTEX_BIT),
        driver_stage_info(shader, VK_SHADER_STAGE_FRAGMENT_BIT),
    };
    stages[0].module = gpu->canvas->vertex_shader;
    VkShaderModuleCreateInfo module = driver_module_info(shader);
    VkResult status = VK_SUCCESS;
    if (shader->route == DRIVER_INLINE)
        stages[1].pNext = &module;
    else
        status = vkCreateShaderModule(gpu->device, &module, NULL, &stages[1].module);
    if (status != VK_SUCCESS)
        return status;
    VkPipeline pipeline;
    status = create_pipeline(gpu, stages, shader->in_library, &pipeline);
    vkDestroyShaderModule(gpu->device, stages[1].module, NULL);
    if (status != VK_SUCCESS)
        return status;
    status = draw(gpu, pipeline, pixels);
    vkDestroyPipeline(gpu->device, pipeline, NULL);
    return status;
}
