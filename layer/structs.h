/* Reading the program's create infos without following a pointer that Vulkan says is ignored. */
#ifndef LAYER_STRUCTS_H
#define LAYER_STRUCTS_H

#include <stdbool.h>
#include <vulkan/vulkan_core.h>

/* The first struct of that type in the chain that starts at `next`, or NULL. */
const void *chain_find(const void *next, VkStructureType type);

/* A pipeline's flags: those of a chained VkPipelineCreateFlags2CreateInfo replace `flags`. */
uint64_t pipeline_flags(const void *next, VkPipelineCreateFlags flags);

/* Such a pipeline's modules, inline code and identifiers are ignored, and may be garbage. */
bool pipeline_uses_binaries(const void *next);

/* The parts of the state that this create info itself defines. */
VkGraphicsPipelineLibraryFlagsEXT pipeline_subsets(const VkGraphicsPipelineCreateInfo *info);

/* How many of `pStages` may be read. */
uint32_t pipeline_graphics_stage_count(const VkGraphicsPipelineCreateInfo *info);

/* The code chained into a stage, or NULL if there is none or a module overrides it. */
const VkShaderModuleCreateInfo *stage_inline_code(const VkPipelineShaderStageCreateInfo *stage);

/* False if the entry has no scalar's size, or lies outside the data. */
bool specialization_entry_bits(const VkSpecializationInfo *info,
                               const VkSpecializationMapEntry *entry, uint64_t *bits);

/* A stage's chain in which `code` stands in for the chained code: one block, for the caller to
 * free, that leads on to the rest of the program's chain. NULL if memory ran out, or if a struct of
 * unknown size comes before the code. */
void *stage_chain_with_code(const void *next, const void *code, size_t size);

#endif
