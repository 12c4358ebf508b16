/* Vulkan's rules on which parts of a create info count. */
#include "layer/structs.h"

const void *chain_find(const void *next, VkStructureType type)
{
    const VkBaseInStructure *node = next;
    while (node && node->sType != type)
        node = node->pNext;
    return node;
}

uint64_t pipeline_flags(const void *next, VkPipelineCreateFlags flags)
{
#ifdef VK_KHR_maintenance5
    const VkPipelineCreateFlags2CreateInfoKHR *flags2 =
        chain_find(next, VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR);
    if (flags2)
        return flags2->flags;
#else
    (void)next;
#endif
    return flags;
}

bool pipeline_uses_binaries(const void *next)
{
#ifdef VK_KHR_pipeline_binary
    const VkPipelineBinaryInfoKHR *binaries =
        chain_find(next, VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR);
    return binaries && binaries->binaryCount > 0;
#else
    /* A build from older headers still meets current programs. VK_KHR_pipeline_binary is extension
     * 484, which fixes the number of its struct. */
    return chain_find(next, (VkStructureType)1000483002) != NULL;
#endif
}

VkGraphicsPipelineLibraryFlagsEXT pipeline_subsets(const VkGraphicsPipelineCreateInfo *info)
{
    const VkGraphicsPipelineLibraryCreateInfoEXT *subsets =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
    if (subsets)
        return subsets->flags;

    const VkPipelineLibraryCreateInfoKHR *libraries =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
    if ((libraries && libraries->libraryCount > 0) ||
        (pipeline_flags(info->pNext, info->flags) & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR))
        return 0;
    return VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT |
           VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
           VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT |
           VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT;
}

uint32_t pipeline_graphics_stage_count(const VkGraphicsPipelineCreateInfo *info)
{
    const VkGraphicsPipelineLibraryFlagsEXT with_shaders =
        VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
        VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT;
    return (pipeline_subsets(info) & with_shaders) && info->pStages ? info->stageCount : 0;
}

const VkShaderModuleCreateInfo *stage_inline_code(const VkPipelineShaderStageCreateInfo *stage)
{
    return stage->module ? NULL
                         : chain_find(stage->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
}
