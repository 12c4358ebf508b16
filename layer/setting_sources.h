/* Where an instance's settings come from. */
#ifndef LAYER_SETTING_SOURCES_H
#define LAYER_SETTING_SOURCES_H

#include "layer/settings.h"

/* Reads the environment, vk_layer_settings.txt and the create info, in that order of precedence,
 * opens the log, and warns there of whatever was mistyped. `settings` starts as all zeros. */
void settings_read(const VkInstanceCreateInfo *info, layer_settings *settings, layer_log *log);

#endif
