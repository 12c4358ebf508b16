/* Vulkan's rules on which parts of a create info count. */
#include "layer/structs.h"

#include <stdlib.h>
#include <string.h>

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

bool specialization_entry_bits(const VkSpecializationInfo *info,
                               const VkSpecializationMapEntry *entry, uint64_t *bits)
{
    union {
        uint8_t of_8;
        uint16_t of_16;
        uint32_t of_32;
        uint64_t of_64;
    } value = {.of_64 = 0};
    size_t size = entry->size;
    if ((size != 1 && size != 2 && size != 4 && size != 8) || !info->pData ||
        size > info->dataSize || entry->offset > info->dataSize - size)
        return false;

    /* Nothing aligns the offset. */
    memcpy(&value, (const char *)info->pData + entry->offset, size);
    *bits = size == 1   ? value.of_8
            : size == 2 ? value.of_16
            : size == 4 ? value.of_32
                        : value.of_64;
    return true;
}

/* Whatever may be chained to a stage that has code. */
typedef union stage_node {
    VkBaseInStructure base;
    VkShaderModuleCreateInfo code;
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroup_size;
    VkPipelineRobustnessCreateInfoEXT robustness;
    VkDebugUtilsObjectNameInfoEXT name;
    VkShaderModuleValidationCacheCreateInfoEXT validation_cache;
#ifdef VK_EXT_descriptor_heap
    VkShaderDescriptorSetAndBindingMappingInfoEXT mappings;
#endif
} stage_node;

static size_t stage_node_size(VkStructureType type)
{
    const stage_node *node = NULL;
    switch (type) {
    case VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO:
        return sizeof node->code;
    case VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO:
        return sizeof node->subgroup_size;
    case VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT:
        return sizeof node->robustness;
    case VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT:
        return sizeof node->name;
    case VK_STRUCTURE_TYPE_SHADER_MODULE_VALIDATION_CACHE_CREATE_INFO_EXT:
        return sizeof node->validation_cache;
#ifdef VK_EXT_descriptor_heap
    case VK_STRUCTURE_TYPE_SHADER_DESCRIPTOR_SET_AND_BINDING_MAPPING_INFO_EXT:
        return sizeof node->mappings;
#endif
    default:
        return 0;
    }
}

void *stage_chain_with_code(const void *next, const void *code, size_t size)
{
    size_t before = 0;
    const VkBaseInStructure *node = next;
    for (; node->sType != VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO; node = node->pNext) {
        if (stage_node_size(node->sType) == 0)
            return NULL;
        before++;
    }
    stage_node *copies = calloc(before + 1, sizeof *copies);
    if (!copies)
        return NULL;

    node = next;
    for (size_t i = 0; i <= before; i++, node = node->pNext) {
        memcpy(&copies[i], node, stage_node_size(node->sType));
        if (i < before)
            copies[i].base.pNext = &copies[i + 1].base;
    }
    copies[before].code.pCode = code;
    copies[before].code.codeSize = size;
    return copies;
}
