/* Shader modules: their creation, their destruction, and the query of their identifiers. */
#include "layer/modules.h"

#include "layer/report.h"

#include <stdlib.h>
#include <string.h>

static void remember(layer_device *device, VkShaderModule module,
                     const VkShaderModuleCreateInfo *info)
{
    remembered_module *copy = malloc(sizeof *copy + info->codeSize);
    if (copy) {
        handle_value_init(&copy->shared, free);
        copy->size = info->codeSize;
        memcpy(copy->code, info->pCode, info->codeSize);
        if (handle_map_add(&device->modules, HANDLE_KEY(module), copy))
            return;
    }
    free(copy);
    report_setback(device->instance, "no memory to remember a module");
}

/* A module's default values may be nonsense, so its passes wait for a pipeline's. */
static VkResult create_untouched(layer_device *device, const VkShaderModuleCreateInfo *info,
                                 const VkAllocationCallbacks *allocator, VkShaderModule *module)
{
    capture_code code = {0};
    if (device->capture) {
        code.original = hash_bytes(info->pCode, info->codeSize);
        capture_shader(device->capture, code.original, info->pCode, info->codeSize);
    }
    VkResult result = device->next.CreateShaderModule(device->handle, info, allocator, module);
    if (result == VK_SUCCESS) {
        remember(device, *module, info);
        capture_module_created(device->capture, *module, code);
    }
    return result;
}

static VkShaderModuleCreateInfo rewrite_info(layer_device *device, shader_route route,
                                             const VkShaderModuleCreateInfo *info,
                                             layer_rewrite *rewrite)
{
    rewrite_shader(device, &(layer_shader){route, info->pCode, info->codeSize, NULL}, rewrite);
    VkShaderModuleCreateInfo rewritten = *info;
    rewritten.pCode = rewrite->code;
    rewritten.codeSize = rewrite->size;
    return rewritten;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_module(VkDevice handle,
                                                    const VkShaderModuleCreateInfo *info,
                                                    const VkAllocationCallbacks *allocator,
                                                    VkShaderModule *module)
{
    layer_device *device = layer_device_of(handle);
    if (device->specializes_pipelines && info->pCode)
        return create_untouched(device, info, allocator, module);

    layer_rewrite rewrite;
    VkShaderModuleCreateInfo rewritten = rewrite_info(device, ROUTE_MODULE, info, &rewrite);
    VkResult result = device->next.CreateShaderModule(handle, &rewritten, allocator, module);
    if (result != VK_SUCCESS && rewrite.changed) {
        rewrite_refused(device, &rewrite);
        result = device->next.CreateShaderModule(handle, info, allocator, module);
    }
    if (device->capture && result == VK_SUCCESS)
        capture_module_created(device->capture, *module, rewrite.captured);
    rewrite_release(&rewrite);
    return result;
}

static VKAPI_ATTR void VKAPI_CALL destroy_module(VkDevice handle, VkShaderModule module,
                                                 const VkAllocationCallbacks *allocator)
{
    layer_device *device = layer_device_of(handle);
    handle_map_remove(&device->modules, HANDLE_KEY(module));
    capture_module_destroyed(device->capture, module);
    device->next.DestroyShaderModule(handle, module, allocator);
}

static VKAPI_ATTR void VKAPI_CALL get_identifier(VkDevice handle,
                                                 const VkShaderModuleCreateInfo *info,
                                                 VkShaderModuleIdentifierEXT *identifier)
{
    layer_device *device = layer_device_of(handle);
    layer_rewrite rewrite;
    VkShaderModuleCreateInfo rewritten = rewrite_info(device, ROUTE_QUERY, info, &rewrite);
    device->next.GetShaderModuleCreateInfoIdentifierEXT(handle, &rewritten, identifier);
    rewrite_release(&rewrite);
}

const layer_hook module_hooks[] = {
    LAYER_HOOK(CreateShaderModule, create_module, NEEDS_SHADERS),
    LAYER_HOOK(DestroyShaderModule, destroy_module, NEEDS_SPECIALIZE | NEEDS_CAPTURE),
    LAYER_HOOK(GetShaderModuleCreateInfoIdentifierEXT, get_identifier, NEEDS_SHADERS),
    {0},
};
