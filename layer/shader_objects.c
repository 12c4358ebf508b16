/* Shader objects. Linked stages must stay in one call, so it goes down once, with the code of its
 * SPIR-V elements rewritten. */
#include "layer/report.h"

#include <stdlib.h>

#ifdef VK_EXT_shader_object
static void rewrite_object(layer_device *device, VkShaderCreateInfoEXT *info,
                           layer_rewrite *rewrite)
{
    if (info->codeType != VK_SHADER_CODE_TYPE_SPIRV_EXT) {
        report_unseen(device->instance);
        return;
    }
    /* Shader objects have no identifiers or keys, so they can be specialized on any device. */
    shader_use use = {info->stage, info->pName, info->pSpecializationInfo};
    layer_shader shader = {ROUTE_OBJECT, info->pCode, info->codeSize,
                           device->instance->needs & NEEDS_SPECIALIZE ? &use : NULL};
    rewrite_shader(device, &shader, rewrite);
    info->pCode = rewrite->code;
    info->codeSize = rewrite->size;
}

static capture_code code_of_object(void *rewrites, uint32_t element, uint32_t stage)
{
    (void)stage;
    return ((const layer_rewrite *)rewrites)[element].captured;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_shaders(VkDevice handle, uint32_t count,
                                                     const VkShaderCreateInfoEXT *infos,
                                                     const VkAllocationCallbacks *allocator,
                                                     VkShaderEXT *shaders)
{
    layer_device *device = layer_device_of(handle);
    VkShaderCreateInfoEXT *copies = calloc(count, sizeof *copies);
    layer_rewrite *rewrites = calloc(count, sizeof *rewrites);
    bool rewritten = copies && rewrites;
    if (!rewritten)
        report_setback(device->instance, "no memory to copy shader objects' create infos");
    for (uint32_t i = 0; rewritten && i < count; i++) {
        copies[i] = infos[i];
        rewrite_object(device, &copies[i], &rewrites[i]);
    }

    capture_call *call = capture_begin_call(device->capture, infos, sizeof *infos, count,
                                            rewritten ? code_of_object : NULL, rewrites);
    VkResult result = device->next.CreateShadersEXT(handle, count, rewritten ? copies : infos,
                                                    allocator, shaders);
    capture_end_call(call, result, shaders);

    for (uint32_t i = 0; rewritten && i < count; i++)
        rewrite_release(&rewrites[i]);
    free(rewrites);
    free(copies);
    return result;
}
#endif

const layer_hook shader_object_hooks[] = {
#ifdef VK_EXT_shader_object
    LAYER_HOOK(CreateShadersEXT, create_shaders, NEEDS_SHADERS),
#endif
    {0},
};
