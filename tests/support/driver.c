/* The test driver's instance, device and shared resources. */
#include "driver_internal.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_DRIVER_EXTENSIONS = 512,
    MAX_ENABLED_EXTENSIONS = 8
};

void driver_must(VkResult result, const char *what)
{
    if (result >= VK_SUCCESS)
        return;
    fprintf(stderr, "test driver: %s gave %d\n", what, result);
    abort();
}

static VKAPI_ATTR VkBool32 VKAPI_CALL count_message(
    VkDebugUtilsMessageSeverityFlagBitsEXT severity, VkDebugUtilsMessageTypeFlagsEXT types,
    const VkDebugUtilsMessengerCallbackDataEXT *message, void *user)
{
    (void)severity;
    (void)types;
    driver *gpu = user;
    gpu->validation_messages++;
    fprintf(stderr, "validation: %s\n", message->pMessage);
    return VK_FALSE;
}

static void listen_to_validation(driver *gpu)
{
    VkDebugUtilsMessengerCreateInfoEXT info = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                           VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = count_message,
        .pUserData = gpu,
    };
    PFN_vkCreateDebugUtilsMessengerEXT create =
        (PFN_vkCreateDebugUtilsMessengerEXT)vkGetInstanceProcAddr(gpu->instance,
                                                                  "vkCreateDebugUtilsMessengerEXT");
    DRIVER_MUST(create(gpu->instance, &info, NULL, &gpu->messenger));
}

static void set_settings(const char *const *pairs, bool present)
{
    for (; pairs && pairs[0]; pairs += 2) {
        if (present && pairs[1])
            setenv(pairs[0], pairs[1], 1);
        else
            unsetenv(pairs[0]);
    }
}

static void create_instance(driver *gpu, const driver_options *options)
{
    const char *layers[2];
    uint32_t layer_count = 0;
    if (options->layer)
        layers[layer_count++] = "VK_LAYER_WHITTLE_optimizer";
    if (options->validation)
        layers[layer_count++] = "VK_LAYER_KHRONOS_validation";

    const char *debug_utils = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .pApplicationName = "whittle-tests",
                                     .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pApplicationInfo = &application,
        .enabledLayerCount = layer_count,
        .ppEnabledLayerNames = layers,
        .enabledExtensionCount = options->validation,
        .ppEnabledExtensionNames = &debug_utils,
    };
    const char *own[] = {
        "VK_WHITTLE_LOG", "info", "VK_WHITTLE_LOG_FILE", gpu->log_path, "VK_WHITTLE_PASSES",
        options->passes,  NULL};
    set_settings(own, true);
    set_settings(options->settings, true);
    DRIVER_MUST(vkCreateInstance(&info, NULL, &gpu->instance));
    set_settings(options->settings, false);
    set_settings(own, false);
    if (options->validation)
        listen_to_validation(gpu);
}

static VkPhysicalDevice find_software_device(VkInstance instance)
{
    VkPhysicalDevice devices[16];
    uint32_t count = sizeof devices / sizeof(VkPhysicalDevice);
    DRIVER_MUST(vkEnumeratePhysicalDevices(instance, &count, devices));
    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceProperties properties;
        vkGetPhysicalDeviceProperties(devices[i], &properties);
        if (properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU)
            return devices[i];
    }
    driver_must(VK_ERROR_INCOMPATIBLE_DRIVER, "the search for lavapipe");
    return VK_NULL_HANDLE;
}

typedef struct device_request {
    VkExtensionProperties offered[MAX_DRIVER_EXTENSIONS];
    uint32_t offered_count;
    const char *extensions[MAX_ENABLED_EXTENSIONS];
    uint32_t extension_count;
    VkPhysicalDeviceFeatures2 features;
} device_request;

static void chain_features(device_request *request, void *features, VkStructureType type)
{
    VkBaseOutStructure header = {.sType = type, .pNext = request->features.pNext};
    memcpy(features, &header, sizeof header);
    request->features.pNext = features;
}

static bool request_extension(device_request *request, const char *name, void *features,
                              VkStructureType type)
{
    for (uint32_t i = 0; i < request->offered_count; i++) {
        if (strcmp(request->offered[i].extensionName, name) != 0)
            continue;
        request->extensions[request->extension_count++] = name;
        if (features)
            chain_features(request, features, type);
        return true;
    }
    return false;
}

static void create_device_with(driver *gpu, device_request *request)
{
    vkGetPhysicalDeviceFeatures2(gpu->physical_device, &request->features);
    request->features.features.robustBufferAccess = VK_FALSE;

    float priority = 1;
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueCount = 1,
                                     .pQueuePriorities = &priority};
    VkDeviceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = &request->features,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &queue,
        .enabledExtensionCount = request->extension_count,
        .ppEnabledExtensionNames = request->extensions,
    };
    DRIVER_MUST(vkCreateDevice(gpu->physical_device, &info, NULL, &gpu->device));
    vkGetDeviceQueue(gpu->device, 0, 0, &gpu->queue);
}

static void create_device(driver *gpu, bool ray_tracing)
{
    device_request request = {.offered_count = MAX_DRIVER_EXTENSIONS,
                              .features.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
    DRIVER_MUST(vkEnumerateDeviceExtensionProperties(gpu->physical_device, NULL,
                                                     &request.offered_count, request.offered));
    VkPhysicalDeviceVulkan11Features core11 = {0};
    VkPhysicalDeviceVulkan12Features core12 = {0};
    VkPhysicalDeviceVulkan13Features core13 = {0};
    chain_features(&request, &core11, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES);
    chain_features(&request, &core12, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    chain_features(&request, &core13, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES);

    gpu->has_route[DRIVER_MODULE] = true;
    VkPhysicalDeviceGraphicsPipelineLibraryFeaturesEXT libraries = {0};
    request_extension(&request, VK_KHR_PIPELINE_LIBRARY_EXTENSION_NAME, NULL, 0);
    gpu->has_route[DRIVER_INLINE] =
        request_extension(&request, VK_EXT_GRAPHICS_PIPELINE_LIBRARY_EXTENSION_NAME, &libraries,
                          VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT);
#ifdef VK_KHR_maintenance5
    VkPhysicalDeviceMaintenance5FeaturesKHR maintenance5 = {0};
    gpu->has_route[DRIVER_INLINE] |=
        request_extension(&request, VK_KHR_MAINTENANCE_5_EXTENSION_NAME, &maintenance5,
                          VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_5_FEATURES_KHR);
#endif
#ifdef VK_EXT_shader_object
    VkPhysicalDeviceShaderObjectFeaturesEXT objects = {0};
    gpu->has_route[DRIVER_SHADER_OBJECT] =
        request_extension(&request, VK_EXT_SHADER_OBJECT_EXTENSION_NAME, &objects,
                          VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_OBJECT_FEATURES_EXT);
#endif
    VkPhysicalDeviceRayTracingPipelineFeaturesKHR rays = {0};
    if (ray_tracing &&
        request_extension(&request, VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME, &rays,
                          VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR)) {
        request_extension(&request, VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME, NULL, 0);
        request_extension(&request, VK_KHR_DEFERRED_HOST_OPERATIONS_EXTENSION_NAME, NULL, 0);
    }
    create_device_with(gpu, &request);
}

VkDeviceMemory driver_allocate(driver *gpu, const VkMemoryRequirements *requirements)
{
    /* Lavapipe has one memory type, with every property. */
    VkMemoryAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                 .allocationSize = requirements->size};
    VkDeviceMemory memory;
    DRIVER_MUST(vkAllocateMemory(gpu->device, &info, NULL, &memory));
    return memory;
}

static void create_buffer(driver *gpu)
{
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = sizeof(driver_buffer),
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                 VK_BUFFER_USAGE_TRANSFER_DST_BIT,
    };
    DRIVER_MUST(vkCreateBuffer(gpu->device, &info, NULL, &gpu->buffer));
    VkMemoryRequirements requirements;
    vkGetBufferMemoryRequirements(gpu->device, gpu->buffer, &requirements);
    gpu->memory = driver_allocate(gpu, &requirements);
    DRIVER_MUST(vkBindBufferMemory(gpu->device, gpu->buffer, gpu->memory, 0));
    DRIVER_MUST(vkMapMemory(gpu->device, gpu->memory, 0, VK_WHOLE_SIZE, 0, (void **)&gpu->mapped));
}

static void create_layouts(driver *gpu)
{
    VkDescriptorSetLayoutBinding bindings[] = {
        {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_ALL, NULL},
        {1, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1, VK_SHADER_STAGE_FRAGMENT_BIT, NULL},
    };
    VkDescriptorSetLayoutCreateInfo set = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = 2,
        .pBindings = bindings,
    };
    DRIVER_MUST(vkCreateDescriptorSetLayout(gpu->device, &set, NULL, &gpu->set_layout));
    VkPipelineLayoutCreateInfo pipeline = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                           .setLayoutCount = 1,
                                           .pSetLayouts = &gpu->set_layout};
    DRIVER_MUST(vkCreatePipelineLayout(gpu->device, &pipeline, NULL, &gpu->pipeline_layout));
}

static void create_descriptor_set(driver *gpu)
{
    VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1},
                                    {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1}};
    VkDescriptorPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                       .maxSets = 1,
                                       .poolSizeCount = 2,
                                       .pPoolSizes = sizes};
    DRIVER_MUST(vkCreateDescriptorPool(gpu->device, &pool, NULL, &gpu->descriptor_pool));
    VkDescriptorSetAllocateInfo set = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                       .descriptorPool = gpu->descriptor_pool,
                                       .descriptorSetCount = 1,
                                       .pSetLayouts = &gpu->set_layout};
    DRIVER_MUST(vkAllocateDescriptorSets(gpu->device, &set, &gpu->set));

    VkDescriptorBufferInfo buffer = {gpu->buffer, 0, VK_WHOLE_SIZE};
    VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                  .dstSet = gpu->set,
                                  .descriptorCount = 1,
                                  .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                  .pBufferInfo = &buffer};
    vkUpdateDescriptorSets(gpu->device, 1, &write, 0, NULL);
}

static void create_commands(driver *gpu)
{
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
    DRIVER_MUST(vkCreateCommandPool(gpu->device, &pool, NULL, &gpu->command_pool));
    VkCommandBufferAllocateInfo commands = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                            .commandPool = gpu->command_pool,
                                            .commandBufferCount = 1};
    DRIVER_MUST(vkAllocateCommandBuffers(gpu->device, &commands, &gpu->commands));
}

driver *driver_open(const driver_options *options)
{
    driver *gpu = calloc(1, sizeof *gpu);
    if (!gpu)
        abort();
    snprintf(gpu->log_path, sizeof gpu->log_path, "/tmp/whittle-log-XXXXXX");
    int log = mkstemp(gpu->log_path);
    driver_must(log < 0 ? VK_ERROR_UNKNOWN : VK_SUCCESS, "mkstemp");
    close(log);

    create_instance(gpu, options ? options : &(driver_options){0});
    gpu->physical_device = find_software_device(gpu->instance);
    create_device(gpu, options && options->ray_tracing);
    create_buffer(gpu);
    create_layouts(gpu);
    create_descriptor_set(gpu);
    create_commands(gpu);
    return gpu;
}

void driver_close(driver *gpu)
{
    driver_canvas_destroy(gpu);
    vkDestroyCommandPool(gpu->device, gpu->command_pool, NULL);
    vkDestroyDescriptorPool(gpu->device, gpu->descriptor_pool, NULL);
    vkDestroyPipelineLayout(gpu->device, gpu->pipeline_layout, NULL);
    vkDestroyDescriptorSetLayout(gpu->device, gpu->set_layout, NULL);
    vkDestroyBuffer(gpu->device, gpu->buffer, NULL);
    vkFreeMemory(gpu->device, gpu->memory, NULL);
    vkDestroyDevice(gpu->device, NULL);
    if (gpu->messenger) {
        PFN_vkDestroyDebugUtilsMessengerEXT destroy =
            (PFN_vkDestroyDebugUtilsMessengerEXT)vkGetInstanceProcAddr(
                gpu->instance, "vkDestroyDebugUtilsMessengerEXT");
        destroy(gpu->instance, gpu->messenger, NULL);
    }
    vkDestroyInstance(gpu->instance, NULL);
    unlink(gpu->log_path);
    free(gpu);
}

char *driver_take_log(driver *gpu)
{
    FILE *file = fopen(gpu->log_path, "r");
    if (!file || fseek(file, gpu->log_read, SEEK_SET) != 0)
        abort();
    char *text = NULL;
    size_t capacity = 0;
    ssize_t length = getdelim(&text, &capacity, '\0', file);
    fclose(file);
    if (length < 0) {
        free(text);
        return strdup("");
    }
    gpu->log_read += length;
    return text;
}
