/* Creates a device with those of the recorded extensions and features that it has.
 *
 * Programs enable much that their pipelines never use, so a lack is held against a pipeline only if
 * its code or its state shows a need.
 */
#include "cli/capture/device.h"

#include "cli/capture/decode.h"
#include "layer/stages.h"

#include <spirv/unified1/spirv.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_DEVICES = 64,
    MOST_QUEUE_FAMILIES = 64,
    /* An extension's enumerants are numbered from FIRST + (its number - 1) * BLOCK. */
    EXTENSION_FIRST = 1000000000,
    EXTENSION_BLOCK = 1000
};

typedef struct extension_list {
    const char **names;
    uint32_t count;
} extension_list;

/* Those of `wanted` that a device has, or the instance if `physical_device` is null. */
static extension_list offered_extensions(capture_decoder *memory, VkPhysicalDevice physical_device,
                                         const json_t *wanted)
{
    uint32_t count = 0;
    VkExtensionProperties *offered = NULL;
    for (int pass = 0; pass < 2; pass++) {
        if (pass)
            offered = capture_decoder_allocate(memory, count, sizeof *offered);
        if (physical_device)
            vkEnumerateDeviceExtensionProperties(physical_device, NULL, &count, offered);
        else
            vkEnumerateInstanceExtensionProperties(NULL, &count, offered);
    }
    extension_list list = {capture_decoder_allocate(memory, count, sizeof *list.names), 0};
    for (uint32_t i = 0; i < count; i++) {
        for (size_t j = 0; j < json_array_size(wanted); j++) {
            const char *name = json_string_value(json_array_get(wanted, j));
            if (name && strcmp(name, offered[i].extensionName) == 0) {
                list.names[list.count++] = name;
                break;
            }
        }
    }
    return list;
}

static uint32_t number_in(const json_t *recorded, const char *key)
{
    return (uint32_t)json_integer_value(json_object_get(recorded, key));
}

static char *failure(const char *call, VkResult result)
{
    const char *name = replay_result_name(result);
    return name ? cli_format("%s failed with %s", call, name)
                : cli_format("%s failed with result %d", call, result);
}

static char *create_instance(replay_device *device, const json_t *recorded, capture_decoder *memory)
{
    /* Drivers choose workarounds by these names. Asking about features takes Vulkan 1.1. */
    device->version = number_in(recorded, "instance_version");
    if (device->version < VK_API_VERSION_1_1)
        device->version = VK_API_VERSION_1_1;
    VkApplicationInfo application = {
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
        .pApplicationName = json_string_value(json_object_get(recorded, "application")),
        .pEngineName = json_string_value(json_object_get(recorded, "engine")),
        .apiVersion = device->version,
    };
    extension_list extensions =
        offered_extensions(memory, NULL, json_object_get(recorded, "instance_extensions"));
    VkInstanceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pApplicationInfo = &application,
        .enabledExtensionCount = extensions.count,
        .ppEnabledExtensionNames = extensions.names,
    };
    for (uint32_t i = 0; i < extensions.count; i++) {
        if (strcmp(extensions.names[i], VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME) == 0)
            info.flags |= VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR;
    }
    VkInstance instance;
    VkResult result = vkCreateInstance(&info, NULL, &instance);
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER)
        return cli_format("the Vulkan loader finds no driver that it can use");
    if (result != VK_SUCCESS)
        return failure("vkCreateInstance", result);
    device->instance = instance;
    return NULL;
}

__attribute__((format(printf, 2, 3))) static void append(char text[REPLAY_TEXT_SIZE],
                                                         const char *format, ...)
{
    size_t length = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + length, REPLAY_TEXT_SIZE - length, format, arguments);
    va_end(arguments);
}

/* Two drivers for one device, such as RADV and AMDVLK, give it the same ids. */
static int likeness(const VkPhysicalDeviceProperties *properties, const json_t *recorded)
{
    if (properties->vendorID != number_in(recorded, "vendor_id") ||
        properties->deviceID != number_in(recorded, "device_id"))
        return 0;
    return 1 + (strcmp(properties->deviceName, capture_get_string(recorded, "name")) == 0) +
           (properties->driverVersion == number_in(recorded, "driver_version"));
}

static bool is_named(const VkPhysicalDeviceProperties *properties, uint32_t number,
                     const char *choice)
{
    if (strspn(choice, "0123456789") == strlen(choice))
        return strtoull(choice, NULL, 10) == number;
    return strcasestr(properties->deviceName, choice) != NULL;
}

static char *choose_device(replay_device *device, const json_t *recorded, const char *choice)
{
    VkPhysicalDevice all[MOST_DEVICES];
    uint32_t count = MOST_DEVICES;
    if (vkEnumeratePhysicalDevices(device->instance, &count, all) < 0 || count == 0)
        return cli_format("the Vulkan drivers offer no device");
    char names[REPLAY_TEXT_SIZE] = "";
    int best = 0;
    device->physical_device = all[0];
    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceProperties properties;
        vkGetPhysicalDeviceProperties(all[i], &properties);
        int fit = choice ? is_named(&properties, i, choice) : likeness(&properties, recorded);
        if (fit > best) {
            best = fit;
            device->physical_device = all[i];
        }
        append(names, "%s%" PRIu32 ": %s", i ? ", " : "", i, properties.deviceName);
    }
    return choice && !best ? cli_format("there is no device '%s'; there are %s", choice, names)
                           : NULL;
}

static void identify(replay_device *device, const json_t *recorded)
{
    VkPhysicalDeviceDriverProperties driver = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                       .pNext = &driver};
    vkGetPhysicalDeviceProperties(device->physical_device, &all.properties);
    append(device->identity.description, "%s", all.properties.deviceName);
    if (all.properties.apiVersion >= VK_API_VERSION_1_2) {
        vkGetPhysicalDeviceProperties2(device->physical_device, &all);
        append(device->identity.description, ", %s%s%s", driver.driverName,
               *driver.driverInfo ? " " : "", driver.driverInfo);
    }
    uint32_t minor = VK_API_VERSION_MINOR(all.properties.apiVersion);
    if (all.properties.apiVersion < device->version) {
        device->version = all.properties.apiVersion;
        device->older = minor < VK_API_VERSION_MINOR(number_in(recorded, "device_version"));
    }
}

/* Clears the features that are not offered. Returns whether any is left. */
/* NOLINTNEXTLINE(misc-no-recursion): the core features are a struct inside another. */
static bool keep_offered(replay_device *device, const capture_struct *type, char *wanted,
                         const char *offered)
{
    bool any = false;
    for (size_t i = 0; i < type->member_count; i++) {
        const capture_member *member = &capture_members[type->first_member + i];
        VkBool32 *feature = (void *)(wanted + member->offset);
        if (member->kind == CAPTURE_STRUCT) {
            any |= keep_offered(device, &capture_structs[member->type], wanted + member->offset,
                                offered + member->offset);
        } else if (member->kind == CAPTURE_BOOLEAN && *feature) {
            memcpy(feature, offered + member->offset, sizeof *feature);
            if (*feature)
                json_object_set(device->enabled, capture_names + member->name, json_true());
            any |= *feature;
        }
    }
    return any;
}

static void *offered_features(replay_device *device, const json_t *recorded,
                              capture_decoder *decoder)
{
    void *chain = NULL;
    size_t i;
    const json_t *node;
    json_array_foreach(json_object_get(recorded, "features"), i, node) {
        const capture_struct *type = capture_find_struct(number_in(node, "sType"));
        if (!type || !strstr(capture_names + type->name, "Features"))
            continue;
        VkBaseOutStructure *wanted = capture_decode(decoder, node);
        if (!wanted)
            break;
        VkBaseOutStructure *offered = capture_decoder_allocate(decoder, 1, type->size);
        offered->sType = wanted->sType;
        VkPhysicalDeviceFeatures2 head = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                          .pNext = offered};
        vkGetPhysicalDeviceFeatures2(device->physical_device,
                                     offered->sType == head.sType ? (void *)offered : &head);
        if (keep_offered(device, type, (char *)wanted, (const char *)offered)) {
            wanted->pNext = chain;
            chain = wanted;
        }
    }
    return chain;
}

static void find_lacks(replay_device *device, const json_t *recorded)
{
    const char *name;
    json_t *value;
    device->lacking = capture_enabled_names(recorded);
    json_object_foreach(device->enabled, name, value)
        json_object_del(device->lacking, name);
    json_object_foreach(device->lacking, name, value)
        append(device->identity.lacks, "%s%s", *device->identity.lacks ? ", " : "", name);
    if (strlen(device->identity.lacks) == REPLAY_TEXT_SIZE - 1)
        memcpy(device->identity.lacks + REPLAY_TEXT_SIZE - sizeof "...", "...", sizeof "...");
    capture_printable(device->identity.lacks);
}

static uint32_t computing_family(VkPhysicalDevice physical_device)
{
    VkQueueFamilyProperties families[MOST_QUEUE_FAMILIES];
    uint32_t count = MOST_QUEUE_FAMILIES;
    vkGetPhysicalDeviceQueueFamilyProperties(physical_device, &count, families);
    for (uint32_t i = 0; i < count; i++) {
        if (families[i].queueFlags & VK_QUEUE_COMPUTE_BIT)
            return i;
    }
    return 0;
}

static char *create_device(replay_device *device, const json_t *recorded, capture_decoder *decoder)
{
    identify(device, recorded);
    device->queue_family = computing_family(device->physical_device);
    extension_list extensions = offered_extensions(decoder, device->physical_device,
                                                   json_object_get(recorded, "extensions"));
    for (uint32_t i = 0; i < extensions.count; i++)
        json_object_set(device->enabled, extensions.names[i], json_true());
    VkDeviceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = offered_features(device, recorded, decoder),
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos =
            &(VkDeviceQueueCreateInfo){
                .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                .queueFamilyIndex = device->queue_family,
                .queueCount = 1,
                .pQueuePriorities = &(float){1},
            },
        .enabledExtensionCount = extensions.count,
        .ppEnabledExtensionNames = extensions.names,
    };
    if (decoder->error)
        return cli_format("the device's record is damaged: %s", decoder->error);
    find_lacks(device, recorded);
    VkDevice handle;
    VkResult result = vkCreateDevice(device->physical_device, &info, NULL, &handle);
    if (result != VK_SUCCESS)
        return failure("vkCreateDevice", result);
    device->device = handle;
    return NULL;
}

bool replay_open_device(replay_device *device, const json_t *recorded, const char *choice,
                        char **error)
{
    capture_decoder decoder = {0};
    *device = (replay_device){.enabled = cli_allocated(json_object())};
    *error = create_instance(device, recorded, &decoder);
    if (!*error)
        *error = choose_device(device, recorded, choice);
    if (!*error)
        *error = create_device(device, recorded, &decoder);
    capture_decoder_free(&decoder);
    return !*error;
}

void replay_close_device(replay_device *device)
{
    if (device->device)
        vkDestroyDevice(device->device, NULL);
    if (device->instance)
        vkDestroyInstance(device->instance, NULL);
    json_decref(device->enabled);
    json_decref(device->lacking);
}

/* A need is unmet if something that met it is lacking, and nothing else meets it. */
static const char *lack_among(const replay_device *device, const capture_need *needs,
                              uint32_t number)
{
    const char *lack = NULL;
    for (; needs->name; needs++) {
        if (needs->number != number)
            continue;
        if (json_object_get(device->enabled, needs->name))
            return NULL;
        if (json_object_get(device->lacking, needs->name))
            lack = needs->name;
    }
    return lack;
}

const char *replay_lack_for_module(const replay_device *device, const cli_module *module)
{
    /* The newest SPIR-V of each version of Vulkan; from 1.3 on it is 1.6. */
    static const uint32_t newest[] = {0x10000, 0x10300, 0x10500};
    uint32_t minor = VK_API_VERSION_MINOR(device->version);
    uint32_t version = module->words[1];
    bool by_extension = version == 0x10400 && json_object_get(device->enabled, "VK_KHR_spirv_1_4");
    if (device->older && minor < 3 && version > newest[minor] && !by_extension)
        return "the shader's version of SPIR-V";
    const char *lack = NULL;
    preamble rest = preamble_of(module->words, module->word_count * sizeof *module->words);
    for (const uint32_t *inst; !lack && (inst = preamble_find(&rest, SpvOpCapability, 2));)
        lack = lack_among(device, capture_capabilities, inst[1]);
    return lack;
}

/* An sType, a dynamic state or any other enumerant tells its extension by its value. */
/* NOLINTNEXTLINE(misc-no-recursion): Jansson limits the depth. */
const char *replay_lack_for_info(const replay_device *device, json_t *info)
{
    json_int_t value = json_integer_value(info);
    if (json_object_size(device->lacking) == 0)
        return NULL;
    if (value >= EXTENSION_FIRST && value <= INT32_MAX)
        return lack_among(device, capture_extensions,
                          (uint32_t)(value - EXTENSION_FIRST) / EXTENSION_BLOCK + 1);
    const char *lack = NULL;
    const char *key;
    size_t i;
    json_t *part;
    json_array_foreach(info, i, part)
        lack = lack ? lack : replay_lack_for_info(device, part);
    json_object_foreach(info, key, part)
        lack = lack ? lack : replay_lack_for_info(device, part);
    return lack;
}
