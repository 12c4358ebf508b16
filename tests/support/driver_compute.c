/* Records and runs commands on the test driver, and dispatches compute shaders by every route. */
#include "driver_internal.h"

#include <string.h>

void driver_begin(driver *gpu)
{
    for (uint32_t i = 0; i < DRIVER_BUFFER_WORDS; i++)
        gpu->mapped[i] = i;
    DRIVER_MUST(vkResetCommandPool(gpu->device, gpu->command_pool, 0));
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    DRIVER_MUST(vkBeginCommandBuffer(gpu->commands, &begin));
}

void driver_barrier(driver *gpu)
{
    VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
    };
    vkCmdPipelineBarrier(gpu->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         &barrier, 0, NULL, 0, NULL);
}

VkResult driver_finish(driver *gpu, driver_buffer *result)
{
    driver_barrier(gpu);
    DRIVER_MUST(vkEndCommandBuffer(gpu->commands));
    VkSubmitInfo submit = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                           .commandBufferCount = 1,
                           .pCommandBuffers = &gpu->commands};
    DRIVER_MUST(vkQueueSubmit(gpu->queue, 1, &submit, VK_NULL_HANDLE));
    VkResult status = vkQueueWaitIdle(gpu->queue);
    if (result)
        memcpy(result, gpu->mapped, sizeof *result);
    return status;
}

VkShaderModuleCreateInfo driver_module_info(const driver_shader *shader)
{
    return (VkShaderModuleCreateInfo){.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                      .codeSize = shader->word_count * sizeof(uint32_t),
                                      .pCode = shader->words};
}

VkPipelineShaderStageCreateInfo driver_stage_info(const driver_shader *shader,
                                                  VkShaderStageFlagBits stage)
{
    return (VkPipelineShaderStageCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage = stage,
        .pName = shader->entry_point ? shader->entry_point : "main",
        .pSpecializationInfo = shader->specialization,
    };
}

VkResult driver_create_compute(driver *gpu, const driver_shader *shader, VkPipeline *pipeline)
{
    VkShaderModuleCreateInfo module = driver_module_info(shader);
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = driver_stage_info(shader, VK_SHADER_STAGE_COMPUTE_BIT),
        .layout = gpu->pipeline_layout,
    };
    VkResult status = VK_SUCCESS;
    if (shader->route == DRIVER_INLINE)
        info.stage.pNext = &module;
    else
        status = vkCreateShaderModule(gpu->device, &module, NULL, &info.stage.module);
    if (status != VK_SUCCESS)
        return status;
    status = vkCreateComputePipelines(gpu->device, VK_NULL_HANDLE, 1, &info, NULL, pipeline);
    vkDestroyShaderModule(gpu->device, info.stage.module, NULL);
    return status;
}

static VkResult dispatch(driver *gpu, driver_buffer *result)
{
    vkCmdBindDescriptorSets(gpu->commands, VK_PIPELINE_BIND_POINT_COMPUTE, gpu->pipeline_layout, 0,
                            1, &gpu->set, 0, NULL);
    vkCmdDispatch(gpu->commands, 1, 1, 1);
    return driver_finish(gpu, result);
}

#ifdef VK_EXT_shader_object
#define DEVICE_FUNCTION(gpu, name) ((PFN_##name)vkGetDeviceProcAddr((gpu)->device, #name))

static VkResult run_shader_object(driver *gpu, const driver_shader *shader, driver_buffer *result)
{
    VkShaderCreateInfoEXT info = {
        .sType = VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT,
        .stage = VK_SHADER_STAGE_COMPUTE_BIT,
        .codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT,
        .codeSize = shader->word_count * sizeof(uint32_t),
        .pCode = shader->words,
        .pName = driver_stage_info(shader, VK_SHADER_STAGE_COMPUTE_BIT).pName,
        .setLayoutCount = 1,
        .pSetLayouts = &gpu->set_layout,
        .pSpecializationInfo = shader->specialization,
    };
    VkShaderEXT object;
    VkResult status =
        DEVICE_FUNCTION(gpu, vkCreateShadersEXT)(gpu->device, 1, &info, NULL, &object);
    if (status != VK_SUCCESS)
        return status;
    driver_begin(gpu);
    DEVICE_FUNCTION(gpu, vkCmdBindShadersEXT)(gpu->commands, 1, &info.stage, &object);
    status = dispatch(gpu, result);
    DEVICE_FUNCTION(gpu, vkDestroyShaderEXT)(gpu->device, object, NULL);
    return status;
}
#endif

VkResult driver_run_compute(driver *gpu, const driver_shader *shader, driver_buffer *result)
{
    if (!gpu->has_route[shader->route])
        return VK_ERROR_EXTENSION_NOT_PRESENT;
#ifdef VK_EXT_shader_object
    if (shader->route == DRIVER_SHADER_OBJECT)
        return run_shader_object(gpu, shader, result);
#endif
    VkPipeline pipeline;
    VkResult status = driver_create_compute(gpu, shader, &pipeline);
    if (status != VK_SUCCESS)
        return status;
    driver_begin(gpu);
    vkCmdBindPipeline(gpu->commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    status = dispatch(gpu, result);
    vkDestroyPipeline(gpu->device, pipeline, NULL);
    return status;
}

int driver_first_difference(const driver_buffer *a, const driver_buffer *b)
{
    for (int i = 0; i < DRIVER_BUFFER_WORDS; i++) {
        if (a->words[i] != b->words[i])
            return i;
    }
    return -1;
}
