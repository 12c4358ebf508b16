/* The least that the loader accepts as a driver: an instance with one physical device. */
#include "tests/layer/mock/driver.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPORT __attribute__((visibility("default")))

typedef struct mock_instance {
    VK_LOADER_DATA loader, physical_device;
} mock_instance;

static VkResult create_instance(const VkInstanceCreateInfo *info, const void *allocator,
                                mock_instance **instance)
{
    *instance = calloc(1, sizeof **instance);
    set_loader_magic_value(*instance);
    set_loader_magic_value(&(*instance)->physical_device);
    return VK_SUCCESS;
}

static void destroy(void *object, const void *allocator)
{
    free(object);
}

static VkResult list_instance_extensions(const char *layer, uint32_t *count, void *extensions)
{
    *count = 0;
    return VK_SUCCESS;
}

static VkResult instance_version(uint32_t *version)
{
    *version = VK_API_VERSION_1_3;
    return VK_SUCCESS;
}

static VkResult list_physical_devices(mock_instance *instance, uint32_t *count, void **devices)
{
    *count = 1;
    if (devices)
        *devices = &instance->physical_device;
    return VK_SUCCESS;
}

static void get_properties(VkPhysicalDevice device, VkPhysicalDeviceProperties *properties)
{
    *properties =
        (VkPhysicalDeviceProperties){.apiVersion = VK_API_VERSION_1_3, .deviceName = "mock"};
}

static void get_properties2(VkPhysicalDevice device, VkPhysicalDeviceProperties2 *properties)
{
    get_properties(device, &properties->properties);
}

static VkResult list_device_extensions(VkPhysicalDevice device, const char *layer, uint32_t *count,
                                       VkExtensionProperties *extensions)
{
    static const VkExtensionProperties all[] = {{"VK_KHR_ray_tracing_pipeline", 1},
                                                {"VK_EXT_shader_module_identifier", 1},
                                                {"VK_KHR_pipeline_binary", 1}};
    *count = sizeof all / sizeof *all;
    if (extensions)
        memcpy(extensions, all, sizeof all);
    return VK_SUCCESS;
}

static VkResult create_device(VkPhysicalDevice physical_device, const VkDeviceCreateInfo *info,
                              const void *allocator, mock_device **device)
{
    if (info->pEnabledFeatures)
        return VK_ERROR_FEATURE_NOT_PRESENT;
    *device = calloc(1, sizeof **device);
    set_loader_magic_value(*device);
    (*device)->has_extensions = info->enabledExtensionCount > 0;
    return VK_SUCCESS;
}

/* The loader insists on some commands that no test calls. */
static void unused(void)
{
    fputs("the mock driver was asked for something that it lacks\n", stderr);
    abort();
}

PFN_vkVoidFunction mock_find_command(const mock_command *commands, const char *name)
{
    while (commands->name && strcmp(commands->name, name) != 0)
        commands++;
    return commands->function;
}

static PFN_vkVoidFunction get_device_proc_addr(const mock_device *device, const char *name)
{
    static const mock_command commands[] = {MOCK_COMMAND(GetDeviceProcAddr, get_device_proc_addr),
                                            MOCK_COMMAND(DestroyDevice, destroy),
                                            {0}};
    PFN_vkVoidFunction command = mock_find_command(commands, name);
    return command ? command : mock_device_command(device, name);
}

EXPORT PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char *pName)
{
    static const mock_command commands[] = {
        MOCK_COMMAND(CreateInstance, create_instance),
        MOCK_COMMAND(DestroyInstance, destroy),
        MOCK_COMMAND(EnumerateInstanceExtensionProperties, list_instance_extensions),
        MOCK_COMMAND(EnumerateInstanceVersion, instance_version),
        MOCK_COMMAND(EnumeratePhysicalDevices, list_physical_devices),
        MOCK_COMMAND(GetPhysicalDeviceProperties, get_properties),
        MOCK_COMMAND(GetPhysicalDeviceProperties2, get_properties2),
        MOCK_COMMAND(EnumerateDeviceExtensionProperties, list_device_extensions),
        MOCK_COMMAND(CreateDevice, create_device),
        MOCK_COMMAND(GetDeviceProcAddr, get_device_proc_addr),
        MOCK_COMMAND(GetPhysicalDeviceFeatures, unused),
        MOCK_COMMAND(GetPhysicalDeviceFormatProperties, unused),
        MOCK_COMMAND(GetPhysicalDeviceImageFormatProperties, unused),
        MOCK_COMMAND(GetPhysicalDeviceSparseImageFormatProperties, unused),
        MOCK_COMMAND(GetPhysicalDeviceQueueFamilyProperties, unused),
        MOCK_COMMAND(GetPhysicalDeviceMemoryProperties, unused),
        {0},
    };
    return mock_find_command(commands, pName);
}

EXPORT VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *pVersion)
{
    *pVersion = *pVersion < 5 ? *pVersion : 5;
    return VK_SUCCESS;
}
