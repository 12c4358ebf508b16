/* A Vulkan program for the tests of capture and replay. Its argument names the scene to create.
 *
 * Wherever Vulkan ignores a pointer, a scene passes garbage.
 */
#ifndef TESTS_CAPTURE_CLIENT_H
#define TESTS_CAPTURE_CLIENT_H

#include <stdbool.h>
#include <vulkan/vulkan.h>

enum {
    CLIENT_UNSUPPORTED = 77 /* the exit status if the driver cannot create the scene */
};

#define GARBAGE ((void *)8)
#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name
#define COMMAND(name) ((PFN_##name)vkGetDeviceProcAddr(device, #name))

extern VkDevice device;
extern VkDescriptorSetLayout set_layout;
extern VkPipelineLayout layout;
extern const VkPushConstantRange push_range;

/* Constant 1 is 42, and constant 7 is true. */
extern const VkSpecializationInfo specialization;

void check(VkResult result);
void set_name(VkObjectType type, uint64_t handle, const char *name);

/* These live until the program ends. `name` is a file of shaders/. */
VkShaderModuleCreateInfo load_code(const char *name);
VkPipelineShaderStageCreateInfo load_stage(const char *name, VkShaderStageFlagBits stage);
void keep_pipelines(const VkPipeline *pipelines, uint32_t count);

void create_compute(void);
void create_graphics(void);
void create_libraries(void);
void create_mesh(void);
void create_rays(void);
void create_shader_objects(void);

#endif
