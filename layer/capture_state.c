/* Decides which state of a graphics pipeline may be read.
 *
 * Vulkan ignores state that the pipeline's library subsets, stages, attachments or dynamic state
 * leave no use for, and the pointer to it may then be anything. The rules are those under
 * VkGraphicsPipelineCreateInfo in the specification.
 */
#include "layer/capture_private.h"

#include "layer/structs.h"

static bool is_dynamic(const VkGraphicsPipelineCreateInfo *info, VkDynamicState state)
{
    for (uint32_t i = 0; info->pDynamicState && i < info->pDynamicState->dynamicStateCount; i++) {
        if (info->pDynamicState->pDynamicStates[i] == state)
            return true;
    }
    return false;
}

static uint32_t unless_dynamic(const VkGraphicsPipelineCreateInfo *info, VkDynamicState state,
                               uint32_t guard)
{
    return is_dynamic(info, state) ? 0 : guard;
}

static VkShaderStageFlags stages_of(const VkGraphicsPipelineCreateInfo *info)
{
    VkShaderStageFlags stages = 0;
    for (uint32_t i = pipeline_graphics_stage_count(info); i > 0; i--)
        stages |= info->pStages[i - 1].stage;
    return stages;
}

static uint8_t traits_of(capture_device *device, capture_map map, uint64_t handle, uint32_t index)
{
    capture_object *object = handle_map_find(&device->maps[map], handle);
    uint8_t traits = object && index < object->trait_count ? object->traits[index] : 0;
    handle_value_release(object);
    return traits;
}

static uint8_t pipeline_traits(capture_device *device, const VkGraphicsPipelineCreateInfo *info)
{
    uint8_t traits = stages_of(info) & VK_SHADER_STAGE_MESH_BIT_EXT ? TRAIT_MESH : 0;
    if (pipeline_subsets(info) & VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT &&
        info->pRasterizationState && info->pRasterizationState->rasterizerDiscardEnable &&
        !is_dynamic(info, VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE))
        traits |= TRAIT_DISCARDS;
    const VkPipelineLibraryCreateInfoKHR *linked =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
    for (uint32_t i = 0; linked && i < linked->libraryCount; i++)
        traits |= traits_of(device, MAP_PIPELINES, HANDLE_KEY(linked->pLibraries[i]), 0);
    return traits;
}

/* Without the fragment output subset, dynamic rendering's formats are not known yet. */
static uint8_t attachment_traits(capture_device *device, const VkGraphicsPipelineCreateInfo *info,
                                 bool has_output)
{
    if (info->renderPass)
        return traits_of(device, MAP_RENDER_PASSES, HANDLE_KEY(info->renderPass), info->subpass);
    if (!has_output)
        return TRAIT_DEPTH;
    const VkPipelineRenderingCreateInfo *rendering =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO);
    if (!rendering)
        return 0;
    bool depth = rendering->depthAttachmentFormat || rendering->stencilAttachmentFormat;
    uint8_t traits = depth ? TRAIT_DEPTH : 0;
    for (uint32_t i = 0; i < rendering->colorAttachmentCount; i++) {
        if (rendering->pColorAttachmentFormats[i] != VK_FORMAT_UNDEFINED)
            traits |= TRAIT_COLOR;
    }
    return traits;
}

static uint32_t pre_rasterization_state(const VkGraphicsPipelineCreateInfo *info, uint8_t traits)
{
    uint32_t used = CAPTURE_IF_RASTERIZATION;
    if (stages_of(info) & VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT)
        used |= CAPTURE_IF_TESSELLATION;
    if (traits & TRAIT_DISCARDS)
        return used;
    if (!is_dynamic(info, VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT))
        used |= unless_dynamic(info, VK_DYNAMIC_STATE_VIEWPORT, CAPTURE_IF_VIEWPORTS);
    if (!is_dynamic(info, VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT))
        used |= unless_dynamic(info, VK_DYNAMIC_STATE_SCISSOR, CAPTURE_IF_SCISSORS);
#ifdef VK_EXT_depth_clamp_control
    used |=
        unless_dynamic(info, VK_DYNAMIC_STATE_DEPTH_CLAMP_RANGE_EXT, CAPTURE_IF_DEPTH_CLAMP_RANGE);
#endif
    return used | CAPTURE_IF_VIEWPORT_STATE |
           unless_dynamic(info, VK_DYNAMIC_STATE_DISCARD_RECTANGLE_EXT,
                          CAPTURE_IF_DISCARD_RECTANGLES);
}

static uint32_t blend_state(const VkGraphicsPipelineCreateInfo *info)
{
    bool all_dynamic = is_dynamic(info, VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT) &&
                       is_dynamic(info, VK_DYNAMIC_STATE_COLOR_BLEND_EQUATION_EXT) &&
                       is_dynamic(info, VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT);
    return CAPTURE_IF_COLOR_BLEND | (all_dynamic ? 0 : CAPTURE_IF_BLEND_ATTACHMENTS) |
           unless_dynamic(info, VK_DYNAMIC_STATE_COLOR_WRITE_ENABLE_EXT, CAPTURE_IF_COLOR_WRITES);
}

static uint32_t fragment_state(capture_device *device, const VkGraphicsPipelineCreateInfo *info)
{
    VkGraphicsPipelineLibraryFlagsEXT subsets = pipeline_subsets(info);
    bool has_shader = subsets & VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT;
    bool has_output = subsets & VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT;
    if (!has_shader && !has_output)
        return 0;
    uint32_t used =
        CAPTURE_IF_MULTISAMPLE |
        unless_dynamic(info, VK_DYNAMIC_STATE_SAMPLE_MASK_EXT, CAPTURE_IF_SAMPLE_MASK) |
        unless_dynamic(info, VK_DYNAMIC_STATE_SAMPLE_LOCATIONS_EXT, CAPTURE_IF_SAMPLE_LOCATIONS);
    uint8_t attachments = attachment_traits(device, info, has_output);
    if (has_shader && attachments & TRAIT_DEPTH)
        used |= CAPTURE_IF_DEPTH_STENCIL;
    if (has_output && attachments & TRAIT_COLOR)
        used |= blend_state(info);
    if (has_shader && !info->renderPass)
        used |= CAPTURE_IF_RENDERING_INPUT;
    if (has_output && !info->renderPass)
        used |= CAPTURE_IF_RENDERING_OUTPUT;
    return used;
}

uint32_t capture_used_state(capture_device *device, const VkGraphicsPipelineCreateInfo *info,
                            uint8_t *traits)
{
    VkGraphicsPipelineLibraryFlagsEXT subsets = pipeline_subsets(info);
    *traits = pipeline_traits(device, info);
    uint32_t used = *traits & TRAIT_DISCARDS ? 0 : fragment_state(device, info);
    if (subsets & VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT &&
        !(*traits & TRAIT_MESH))
        used |= CAPTURE_IF_INPUT_ASSEMBLY |
                unless_dynamic(info, VK_DYNAMIC_STATE_VERTEX_INPUT_EXT, CAPTURE_IF_VERTEX_INPUT);
    if (subsets & VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT)
        used |= pre_rasterization_state(info, *traits);
    return used;
}
