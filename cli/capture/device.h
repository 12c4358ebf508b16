/* A device that is as like a recorded one as this machine allows. For child processes only. */
#ifndef CLI_CAPTURE_DEVICE_H
#define CLI_CAPTURE_DEVICE_H

#include "cli/capture/replay.h"

#include <vulkan/vulkan.h>

typedef struct replay_device {
    VkInstance instance;
    VkPhysicalDevice physical_device;
    VkDevice device;
    uint32_t queue_family; /* it has one queue, which can compute */
    uint32_t version;
    bool older;      /* its version of Vulkan is below the one that the program had */
    json_t *enabled; /* the names of features and extensions, as keys */
    json_t *lacking; /* the same, of those that the program had and this device has not */
    replay_identity identity;
} replay_device;

/* `choice` is as in replay_options. Close the device even if this fails. */
bool replay_open_device(replay_device *device, const json_t *recorded, const char *choice,
                        char **error);
void replay_close_device(replay_device *device);

/* Something that a module, or the JSON of a create info, needs and the device lacks; or NULL. */
const char *replay_lack_for_module(const replay_device *device, const cli_module *module);
const char *replay_lack_for_info(const replay_device *device, json_t *info);

#endif
