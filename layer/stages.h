/* Shader stages as users, Vulkan and SPIR-V each name them, and what a module's first sections say
 * about them. The scans are safe on any bytes. */
#ifndef LAYER_STAGES_H
#define LAYER_STAGES_H

#include "layer/text.h"

#include <stdint.h>
#include <vulkan/vulkan_core.h>

/* By its name, or by glslang's file extension for it. 0 if there is no such stage. */
VkShaderStageFlags stage_named(text_span name);

/* Appends the names, with `separator` between them. */
void stages_print(text_buffer *text, VkShaderStageFlags stages, const char *separator);

/* Whether the bytes have the size and the first word of SPIR-V in this machine's byte order. */
bool looks_like_spirv(const void *code, size_t size);

/* The instructions before a module's first function. `code` is aligned as words are. */
typedef struct preamble {
    const uint32_t *next, *end;
} preamble;

preamble preamble_of(const void *code, size_t size);

/* The next instruction with that opcode and at least `min_words` words, or NULL. */
const uint32_t *preamble_find(preamble *rest, uint32_t opcode, uint32_t min_words);

/* The stages of all entry points. */
VkShaderStageFlags stages_of_module(preamble module);

/* The execution model of the entry point that a stage selects. Task and mesh stages have two each.
 * False if there is no such entry point. */
bool stage_execution_model(preamble module, VkShaderStageFlags stage, const char *entry_point,
                           uint32_t *model);

#endif
