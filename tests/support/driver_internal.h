/* What the files of the test driver share. */
#ifndef TESTS_SUPPORT_DRIVER_INTERNAL_H
#define TESTS_SUPPORT_DRIVER_INTERNAL_H

#include "driver.h"

#define DRIVER_MUST(call) driver_must(call, #call)

void driver_must(VkResult result, const char *what);

/* Host-visible and coherent. */
VkDeviceMemory driver_allocate(driver *gpu, const VkMemoryRequirements *requirements);

VkShaderModuleCreateInfo driver_module_info(const driver_shader *shader);

/* A stage that names no module yet. */
VkPipelineShaderStageCreateInfo driver_stage_info(const driver_shader *shader,
                                                  VkShaderStageFlagBits stage);

/* Refills the buffer and starts recording. */
void driver_begin(driver *gpu);

/* Makes all earlier writes visible to everything later, the host included. */
void driver_barrier(driver *gpu);

/* Runs the commands and copies the buffer to `result`, unless that is NULL. */
VkResult driver_finish(driver *gpu, driver_buffer *result);

void driver_canvas_destroy(driver *gpu);

#endif
