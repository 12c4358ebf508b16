/* Records the program, its devices and its shaders. */
#include "layer/capture_private.h"

#include "capture/format.h"
#include "layer/hash.h"
#include "layer/os.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static void put_strings(capture_text *text, const char *key, const char *const *strings,
                        uint32_t count)
{
    capture_put_json(text, key, "[");
    for (uint32_t i = 0; i < count; i++)
        capture_put_string(text, NULL, strings[i]);
    capture_put_end(text, ']');
}

static uint32_t api_version(const VkInstanceCreateInfo *info)
{
    const VkApplicationInfo *application = info->pApplicationInfo;
    return application && application->apiVersion ? application->apiVersion : VK_API_VERSION_1_0;
}

static void describe_instance(capture_text *text, const capture_setup *setup,
                              const VkInstanceCreateInfo *info)
{
    capture_put_string(text, "whittle", whittle_version());
    capture_put_json(text, "passes", "[");
    for (size_t i = 0; setup->passes && i < setup->passes->count; i++)
        capture_put_string(text, NULL, whittle_pass_at(setup->passes->steps[i])->name);
    capture_put_end(text, ']');
    capture_put_string(text, "program", program_invocation_name);
    if (info->pApplicationInfo) {
        capture_put_string(text, "application", info->pApplicationInfo->pApplicationName);
        capture_put_string(text, "engine", info->pApplicationInfo->pEngineName);
    }
    capture_put_unsigned(text, "instance_version", api_version(info));
    put_strings(text, "instance_extensions", info->ppEnabledExtensionNames,
                info->enabledExtensionCount);
}

static PFN_vkVoidFunction find_get_properties2(const VkInstanceCreateInfo *info,
                                               VkInstance instance, PFN_vkGetInstanceProcAddr next)
{
    if (api_version(info) >= VK_API_VERSION_1_1)
        return next(instance, "vkGetPhysicalDeviceProperties2");
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++) {
        if (strcmp(info->ppEnabledExtensionNames[i], "VK_KHR_get_physical_device_properties2") == 0)
            return next(instance, "vkGetPhysicalDeviceProperties2KHR");
    }
    return NULL;
}

capture_instance *capture_begin_instance(const capture_setup *setup,
                                         const VkInstanceCreateInfo *info, VkInstance instance,
                                         PFN_vkGetInstanceProcAddr next)
{
    if (!setup || !setup->folder || !*setup->folder)
        return NULL;
    capture_instance *capture = calloc(1, sizeof *capture);
    if (!capture || !capture_folder_open(&capture->folder, setup)) {
        free(capture);
        return NULL;
    }
    describe_instance(&capture->description, setup, info);
    capture->get_properties =
        (PFN_vkGetPhysicalDeviceProperties)next(instance, "vkGetPhysicalDeviceProperties");
    capture->get_properties2 =
        (PFN_vkGetPhysicalDeviceProperties2)find_get_properties2(info, instance, next);
    capture->set_name =
        (PFN_vkSetDebugUtilsObjectNameEXT)next(instance, "vkSetDebugUtilsObjectNameEXT");
    return capture;
}

void capture_end_instance(capture_instance *instance)
{
    if (!instance)
        return;
    capture_folder_close(&instance->folder);
    free(instance->description.bytes);
    free(instance);
}

static void put_driver(capture_text *text, const capture_instance *instance,
                       VkPhysicalDevice physical_device)
{
    VkPhysicalDeviceDriverProperties driver = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                       .pNext = &driver};
    instance->get_properties(physical_device, &all.properties);
    if (instance->get_properties2 && all.properties.apiVersion >= VK_API_VERSION_1_2) {
        instance->get_properties2(physical_device, &all);
        capture_put_string(text, "driver", driver.driverName);
        capture_put_string(text, "driver_info", driver.driverInfo);
    }
    capture_put_unsigned(text, "driver_version", all.properties.driverVersion);
    capture_put_string(text, "name", all.properties.deviceName);
    capture_put_unsigned(text, "vendor_id", all.properties.vendorID);
    capture_put_unsigned(text, "device_id", all.properties.deviceID);
    capture_put_unsigned(text, "device_version", all.properties.apiVersion);
}

/* The core features are written as a chained struct, whichever way the program gave them. */
static void put_features(capture_device *device, capture_text *text, const VkDeviceCreateInfo *info)
{
    capture_encoder encoder = capture_encoder_for(device, text);
    capture_put_json(text, "features", "[");
    if (info->pEnabledFeatures) {
        VkPhysicalDeviceFeatures2 core = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                          .features = *info->pEnabledFeatures};
        capture_encode_chain(&encoder, &core);
    }
    capture_encode_chain(&encoder, info->pNext);
    capture_put_end(text, ']');
}

static void record_device(capture_device *device, const capture_instance *instance,
                          VkPhysicalDevice physical_device, const VkDeviceCreateInfo *info)
{
    capture_text text = {.failed = instance->description.failed};
    capture_begin_record(&text, "device");
    capture_put_hash(&text, "id", device->id);
    capture_put_unsigned(&text, "time", (uint64_t)time(NULL));
    capture_put_unsigned(&text, "process", (uint64_t)os_process_id());
    capture_put(&text, ",", 1);
    capture_put(&text, instance->description.bytes, instance->description.size);
    put_driver(&text, instance, physical_device);
    put_strings(&text, "extensions", info->ppEnabledExtensionNames, info->enabledExtensionCount);
    put_features(device, &text, info);
    capture_end_record(&text);
    capture_folder_append(device->folder, &text);
}

static uint64_t new_device_id(const capture_device *device)
{
    const uint64_t unique[] = {os_now(), (uint64_t)time(NULL), (uint64_t)os_process_id(),
                               (uintptr_t)device};
    return hash_bytes(unique, sizeof unique);
}

capture_device *capture_begin_device(capture_instance *instance, VkPhysicalDevice physical_device,
                                     const VkDeviceCreateInfo *info, VkDevice device,
                                     PFN_vkGetDeviceProcAddr next)
{
    if (!instance)
        return NULL;
    capture_device *capture = calloc(1, sizeof *capture);
    if (!capture) {
        capture_folder_warn(&instance->folder, CAPTURE_INDEX, ENOMEM);
        return NULL;
    }
    capture->folder = &instance->folder;
    capture->id = new_device_id(capture);
    atomic_init(&capture->last_pipeline, capture->id);
    for (int map = 0; map < MAP_COUNT; map++)
        handle_map_init(&capture->maps[map]);
#define FETCH(name) capture->next.name = (PFN_vk##name)next(device, "vk" #name);
    CAPTURE_HOOKS(FETCH)
    if (!capture->next.SetDebugUtilsObjectNameEXT)
        capture->next.SetDebugUtilsObjectNameEXT = instance->set_name;
    record_device(capture, instance, physical_device, info);
    return capture;
}

void capture_end_device(capture_device *device)
{
    if (!device)
        return;
    for (int map = 0; map < MAP_COUNT; map++)
        handle_map_destroy(&device->maps[map]);
    free(device);
}

static bool store(capture_device *device, capture_code code, const char *extension,
                  const void *bytes, size_t size)
{
    char name[CAPTURE_FILE_NAME_SIZE];
    capture_file_name(name, code.original, code.variant, extension);
    return capture_folder_store(device->folder, name, bytes, size);
}

void capture_side_file(capture_device *device, capture_code code, const char *extension,
                       const void *bytes, size_t size)
{
    if (device)
        store(device, code, extension, bytes, size);
}

void capture_shader(capture_device *device, uint64_t hash, const void *code, size_t size)
{
    if (!device || !store(device, (capture_code){.original = hash}, "spv", code, size))
        return;
    capture_text text = {0};
    capture_begin_record(&text, "shader");
    capture_put_hash(&text, "shader", hash);
    capture_put_unsigned(&text, "size", size);
    capture_end_record(&text);
    capture_folder_append(device->folder, &text);
}

static void put_changes(capture_text *text, const capture_rewrite *rewrite)
{
    capture_put_json(text, "changed_by", "[");
    if (rewrite->replaced)
        capture_put_string(text, NULL, "replace");
    for (size_t pass = 0; pass < 64; pass++) {
        if (rewrite->changed_by >> pass & 1)
            capture_put_string(text, NULL, whittle_pass_at(pass)->name);
    }
    if (rewrite->fuzzed)
        capture_put_string(text, NULL, "fuzz");
    capture_put_end(text, ']');
}

capture_code capture_rewritten(capture_device *device, const capture_rewrite *rewrite)
{
    if (!device)
        return (capture_code){0};
    capture_code code = {.original = rewrite->original};
    capture_text text = {0};
    capture_begin_record(&text, "rewrite");
    capture_put_hash(&text, "shader", code.original);
    if (rewrite->code) {
        code.variant = hash_bytes(rewrite->code, rewrite->size);
        store(device, code, "spv", rewrite->code, rewrite->size);
        capture_put_hash(&text, "variant", code.variant);
        capture_put_unsigned(&text, "size", rewrite->size);
    }
    capture_put_string(&text, "status", whittle_status_name(rewrite->status));
    if (rewrite->message && *rewrite->message)
        capture_put_string(&text, "message", rewrite->message);
    put_changes(&text, rewrite);
    capture_put_unsigned(&text, "nanoseconds", rewrite->nanoseconds);
    capture_end_record(&text);
    capture_folder_append(device->folder, &text);
    return code;
}
