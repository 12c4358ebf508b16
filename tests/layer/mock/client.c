/* A Vulkan program that names no layer, creates the module in the file that it is given, forks a
 * child that exits, and destroys nothing. */
#include "cli/support/file.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vulkan/vulkan.h>

/* The leak checker finds them here. */
static struct {
    VkInstance instance;
    VkDevice device;
    VkShaderModule module;
    VkShaderModuleCreateInfo code;
} kept = {.code.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO};

int main(int argc, char **argv)
{
    VkInstanceCreateInfo instance = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
    VkDeviceCreateInfo device = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO};
    VkPhysicalDevice physical_device;
    kept.code.pCode = argc == 2 ? (void *)cli_read_file(argv[1], &kept.code.codeSize) : NULL;
    if (!kept.code.pCode || vkCreateInstance(&instance, NULL, &kept.instance) ||
        vkEnumeratePhysicalDevices(kept.instance, &(uint32_t){1}, &physical_device) ||
        vkCreateDevice(physical_device, &device, NULL, &kept.device) ||
        vkCreateShaderModule(kept.device, &kept.code, NULL, &kept.module))
        return EXIT_FAILURE;
    if (fork() > 0)
        wait(NULL);
    return EXIT_SUCCESS;
}
