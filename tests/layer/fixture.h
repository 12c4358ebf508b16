/* The layer between the real loader and the mock driver, and shaders to send through it. */
#ifndef TESTS_LAYER_FIXTURE_H
#define TESTS_LAYER_FIXTURE_H

#include "tests/layer/mock/driver.h"
#include "tests/layer/mock/probes.h"
#include "tests/support/modules.h"

#include <criterion/criterion.h>

typedef struct fixture {
    VkInstance instance;
    VkPhysicalDevice physical_device;
    VkDevice device;
    mock_device *driver; /* the same object */
} fixture;

/* The mock has all its extensions' commands once any extension is enabled. */
#define HARMLESS_EXTENSION "VK_KHR_ray_tracing_pipeline"

#define COMMAND(device, name) ((PFN_vk##name)vkGetDeviceProcAddr(device, "vk" #name))

/* Sets VK_WHITTLE_`key`. Criterion gives each test a process of its own. */
void set_setting(const char *key, const char *value);

/* The first call sends the log to the test's folder. `extension` may be NULL. */
VkResult fixture_try_instance(const void *next, fixture *mock);
VkResult fixture_try_device(const char *extension, fixture *mock);
fixture fixture_open_with(const void *instance_next, const char *extension);
fixture fixture_open(void);

/* Fails the test if a module was left behind. */
void fixture_close(const fixture *mock);

/* Makes later instances load the probed build of the layer. */
void use_probed_layer(bool (*callback)(probe_kind kind));

const char *logged(void);
size_t count_in(const char *text, const char *part);

/* The default passes change it. Its result depends on the constants with SpecIds 1 and 2, and
 * `salt` makes it another module. `model` is "GLCompute", "Vertex" or "Fragment". */
cli_module sample_for(const char *model, unsigned salt);
cli_module sample(void);
cli_module sample_that_rounds(void);

size_t size_of(cli_module module);
const char *hash_of(cli_module module);

/* What the library makes of it; fails the test unless that is a change. */
cli_module rewritten_by(cli_module module, const char *passes);
cli_module specialized(cli_module module, uint32_t value_of_1);

bool holds(const mock_code *code, cli_module module);

VkShaderModuleCreateInfo module_info(cli_module module);
VkShaderModule create_module(VkDevice device, cli_module module);

/* What the driver gets when the program creates this module. */
bool goes_down_as(const fixture *mock, cli_module given, cli_module expected);

/* With entry point "main". One of `module` and `next` gives the code. */
VkPipelineShaderStageCreateInfo stage_info(VkShaderStageFlagBits stage, VkShaderModule module,
                                           const void *next);
VkComputePipelineCreateInfo compute_info(VkShaderModule module, const void *stage_next);

/* Gives SpecId 1 the value at `value`. */
VkSpecializationInfo value_of_1(const uint32_t *value);

/* Whether the driver gets this code for the pipeline's stage. */
bool pipeline_gets(VkDevice device, const VkComputePipelineCreateInfo *info, cli_module expected);

/* Checks each stage's code, and destroys the pipeline. */
void assert_stages(VkDevice device, VkPipeline pipeline, const cli_module *expected, size_t count);

#endif
