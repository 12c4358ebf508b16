/* Binds seeded buffers to a compute shader, and runs it.
 *
 * The stage, its constants and the device are the recorded ones. The layout comes from the shader,
 * so it is all one whether the program used push descriptors, descriptor buffers or shader objects.
 */
#include "cli/capture/dispatch.h"

#include "cli/capture/build.h"

#include <string.h>

#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name

enum {
    MOST_SETS = 32
};

typedef struct dispatch {
    replay_build build;
    VkDevice device;
    const replay_buffers *buffers;
    const replay_buffer *push_constants; /* may be NULL */
    uint32_t set_count;
    VkDescriptorSetLayout set_layouts[MOST_SETS];
    VkDescriptorSet sets[MOST_SETS];
    VkPipelineLayout layout;
    VkPipeline pipeline;
    VkBuffer buffer;
    VkDeviceMemory memory;
    void *mapped;
    VkDescriptorPool descriptor_pool;
    VkCommandPool command_pool;
} dispatch;

static bool check(dispatch *run, VkResult result)
{
    return replay_check(&run->build, result);
}

static VkDescriptorType type_of(const replay_buffer *buffer)
{
    return buffer->kind == REPLAY_UNIFORM_BUFFER ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER
                                                 : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
}

static bool survey(dispatch *run)
{
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(run->build.device->physical_device, &properties);
    const VkPhysicalDeviceLimits *limits = &properties.limits;
    const uint32_t most_bytes[] = {[REPLAY_STORAGE_BUFFER] = limits->maxStorageBufferRange,
                                   [REPLAY_UNIFORM_BUFFER] = limits->maxUniformBufferRange,
                                   [REPLAY_PUSH_CONSTANTS] = limits->maxPushConstantsSize};
    run->set_count = 1;
    for (size_t i = 0; i < run->buffers->count; i++) {
        const replay_buffer *buffer = &run->buffers->buffers[i];
        if (buffer->set >= MOST_SETS || buffer->set >= limits->maxBoundDescriptorSets ||
            buffer->size > most_bytes[buffer->kind]) {
            replay_lack(&run->build, "more sets or larger buffers than the device has");
            return false;
        }
        if (buffer->kind == REPLAY_PUSH_CONSTANTS)
            run->push_constants = buffer;
        else if (buffer->set >= run->set_count)
            run->set_count = buffer->set + 1;
    }
    return true;
}

static bool make_set_layout(dispatch *run, uint32_t set)
{
    VkDescriptorSetLayoutBinding bindings[REPLAY_MOST_BUFFERS];
    VkDescriptorSetLayoutCreateInfo info = {TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO),
                                            .pBindings = bindings};
    for (size_t i = 0; i < run->buffers->count; i++) {
        const replay_buffer *buffer = &run->buffers->buffers[i];
        if (buffer->set != set || buffer == run->push_constants)
            continue;
        info.bindingCount += buffer->element == 0;
        bindings[info.bindingCount - 1] =
            (VkDescriptorSetLayoutBinding){buffer->binding, type_of(buffer), buffer->element + 1,
                                           VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    }
    VkDescriptorSetLayout *made = &run->set_layouts[set];
    return check(run, vkCreateDescriptorSetLayout(run->device, &info, NULL, made)) &&
           replay_keep(&run->build, VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT, (uint64_t)*made, NULL);
}

static bool make_pipeline(dispatch *run, size_t pipeline)
{
    for (uint32_t set = 0; set < run->set_count; set++) {
        if (!make_set_layout(run, set))
            return false;
    }
    VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                 run->push_constants ? (uint32_t)run->push_constants->size : 0};
    VkPipelineLayoutCreateInfo info = {
        TYPE(PIPELINE_LAYOUT_CREATE_INFO), .setLayoutCount = run->set_count,
        .pSetLayouts = run->set_layouts, .pushConstantRangeCount = range.size != 0,
        .pPushConstantRanges = &range};
    if (!check(run, vkCreatePipelineLayout(run->device, &info, NULL, &run->layout)))
        return false;
    replay_keep(&run->build, VK_OBJECT_TYPE_PIPELINE_LAYOUT, (uint64_t)run->layout, NULL);
    run->pipeline = replay_make_compute(&run->build, pipeline, run->layout);
    return run->pipeline != VK_NULL_HANDLE;
}

/* Vulkan promises that there is one. */
static uint32_t coherent_memory_type(const dispatch *run, uint32_t allowed)
{
    const VkMemoryPropertyFlags wanted =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(run->build.device->physical_device, &memory);
    uint32_t type = 0;
    while (type + 1 < memory.memoryTypeCount &&
           (!(allowed >> type & 1) || (memory.memoryTypes[type].propertyFlags & wanted) != wanted))
        type++;
    return type;
}

static bool make_buffer(dispatch *run)
{
    VkBufferCreateInfo info = {TYPE(BUFFER_CREATE_INFO), .size = run->buffers->size,
                               .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                        VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT};
    if (!check(run, vkCreateBuffer(run->device, &info, NULL, &run->buffer)))
        return false;
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(run->device, run->buffer, &needs);
    VkMemoryAllocateInfo allocation = {TYPE(MEMORY_ALLOCATE_INFO), .allocationSize = needs.size,
                                       .memoryTypeIndex =
                                           coherent_memory_type(run, needs.memoryTypeBits)};
    if (!check(run, vkAllocateMemory(run->device, &allocation, NULL, &run->memory)) ||
        !check(run, vkBindBufferMemory(run->device, run->buffer, run->memory, 0)) ||
        !check(run, vkMapMemory(run->device, run->memory, 0, VK_WHOLE_SIZE, 0, &run->mapped)))
        return false;
    memcpy(run->mapped, run->buffers->bytes, run->buffers->size);
    return true;
}

static bool make_sets(dispatch *run)
{
    VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, REPLAY_MOST_BUFFERS},
                                    {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, REPLAY_MOST_BUFFERS}};
    VkDescriptorPoolCreateInfo pool = {TYPE(DESCRIPTOR_POOL_CREATE_INFO), .maxSets = run->set_count,
                                       .poolSizeCount = 2, .pPoolSizes = sizes};
    if (!check(run, vkCreateDescriptorPool(run->device, &pool, NULL, &run->descriptor_pool)))
        return false;
    VkDescriptorSetAllocateInfo sets = {
        TYPE(DESCRIPTOR_SET_ALLOCATE_INFO), .descriptorPool = run->descriptor_pool,
        .descriptorSetCount = run->set_count, .pSetLayouts = run->set_layouts};
    if (!check(run, vkAllocateDescriptorSets(run->device, &sets, run->sets)))
        return false;
    for (size_t i = 0; i < run->buffers->count; i++) {
        const replay_buffer *buffer = &run->buffers->buffers[i];
        VkWriteDescriptorSet write = {
            TYPE(WRITE_DESCRIPTOR_SET),
            .dstSet = run->sets[buffer->set],
            .dstBinding = buffer->binding,
            .dstArrayElement = buffer->element,
            .descriptorCount = 1,
            .descriptorType = type_of(buffer),
            .pBufferInfo = &(VkDescriptorBufferInfo){run->buffer, buffer->offset, buffer->size}};
        if (buffer != run->push_constants)
            vkUpdateDescriptorSets(run->device, 1, &write, 0, NULL);
    }
    return true;
}

static bool record(dispatch *run, VkCommandBuffer commands)
{
    VkCommandBufferBeginInfo begin = {TYPE(COMMAND_BUFFER_BEGIN_INFO)};
    if (!check(run, vkBeginCommandBuffer(commands, &begin)))
        return false;
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, run->pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, run->layout, 0,
                            run->set_count, run->sets, 0, NULL);
    if (run->push_constants)
        vkCmdPushConstants(commands, run->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                           (uint32_t)run->push_constants->size,
                           run->buffers->bytes + run->push_constants->offset);
    vkCmdDispatch(commands, 1, 1, 1);
    VkMemoryBarrier barrier = {TYPE(MEMORY_BARRIER), .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
                               .dstAccessMask = VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_HOST_BIT,
                         0, 1, &barrier, 0, NULL, 0, NULL);
    return check(run, vkEndCommandBuffer(commands));
}

static bool submit(dispatch *run)
{
    uint32_t family = run->build.device->queue_family;
    VkCommandPoolCreateInfo pool = {TYPE(COMMAND_POOL_CREATE_INFO), .queueFamilyIndex = family};
    if (!check(run, vkCreateCommandPool(run->device, &pool, NULL, &run->command_pool)))
        return false;
    VkCommandBuffer commands;
    VkCommandBufferAllocateInfo allocation = {TYPE(COMMAND_BUFFER_ALLOCATE_INFO),
                                              .commandPool = run->command_pool,
                                              .commandBufferCount = 1};
    VkSubmitInfo work = {TYPE(SUBMIT_INFO), .commandBufferCount = 1, .pCommandBuffers = &commands};
    VkQueue queue;
    vkGetDeviceQueue(run->device, family, 0, &queue);
    return check(run, vkAllocateCommandBuffers(run->device, &allocation, &commands)) &&
           record(run, commands) && check(run, vkQueueSubmit(queue, 1, &work, VK_NULL_HANDLE)) &&
           check(run, vkQueueWaitIdle(queue));
}

char *replay_dispatch(const replay_device *device, const capture_index *index, size_t pipeline,
                      const replay_code *code, const replay_buffers *buffers)
{
    dispatch run = {.device = device->device, .buffers = buffers};
    replay_begin_build(&run.build, device, index, code);
    char *error = NULL;
    if (survey(&run) && make_pipeline(&run, pipeline) && make_buffer(&run) && make_sets(&run) &&
        submit(&run))
        memcpy(buffers->bytes, run.mapped, buffers->size);
    else
        error = cli_format("cannot run the shader: %s", run.build.decoder.error);
    vkDestroyCommandPool(run.device, run.command_pool, NULL);
    vkDestroyDescriptorPool(run.device, run.descriptor_pool, NULL);
    vkDestroyBuffer(run.device, run.buffer, NULL);
    vkFreeMemory(run.device, run.memory, NULL);
    replay_release(&run.build);
    return error;
}
