/* Writes the layer's manifest at build time, so that its block for Vulkan Configurator comes from
 * the tables of settings and presets. */
#include "layer/settings.h"

#include <jansson.h>
#include <stdio.h>
#include <string.h>

static json_t *choices_of(const setting_type *type)
{
    json_t *choices = type->choices ? json_array() : NULL;
    for (const char *const *choice = type->choices; choice && *choice; choice++)
        json_array_append_new(choices, json_pack("{ss ss ss}", "key", *choice, "label", *choice,
                                                 "description", *choice));
    return choices;
}

static json_t *settings_block(void)
{
    json_t *settings = json_array();
    for (const setting_info *setting = setting_table; setting->key; setting++) {
        char variable[SETTING_VARIABLE_SIZE];
        setting_variable(setting, variable);
        json_t *initial = setting->type->is_switch
                              ? json_boolean(strcmp(setting->default_text, "on") == 0)
                              : json_string(setting->default_text);
        json_array_append_new(settings,
                              json_pack("{ss ss ss ss ss so* so}", "key", setting->key, "env",
                                        variable, "label", setting->label, "description",
                                        setting->description, "type", setting->type->name, "flags",
                                        choices_of(setting->type), "default", initial));
    }
    return settings;
}

static json_t *presets_block(void)
{
    json_t *presets = json_array();
    const whittle_description *preset;
    for (size_t i = 0; (preset = whittle_preset_at(i)); i++)
        json_array_append_new(presets, json_pack("{ss ss s[{ss ss}]}", "label", preset->name,
                                                 "description", preset->summary, "settings", "key",
                                                 "passes", "value", preset->name));
    return presets;
}

static json_t *layer_block(const char *library, const char *bits)
{
    // clang-format off
    return json_pack(
        "{ss ss ss ss so ss ss s[s] ss s[{ss ss}] s{so so}}",
        "name", LAYER_NAME,
        "type", "GLOBAL",
        "library_path", library,
        "library_arch", bits,
        "api_version", json_sprintf("1.%u.%u", VK_API_VERSION_MINOR(VK_HEADER_VERSION_COMPLETE),
                                    (unsigned)VK_HEADER_VERSION),
        "implementation_version", "1",
        "description", "Whittle: rewrites and captures shaders on their way to the driver",
        "platforms", "LINUX",
        "status", "BETA",
        "instance_extensions", "name", "VK_EXT_layer_settings", "spec_version", "2",
        "features", "presets", presets_block(), "settings", settings_block());
    // clang-format on
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fprintf(stderr, "Usage: %s OUTPUT LIBRARY 32|64\n", argv[0]);
        return 2;
    }
    json_t *layer = layer_block(argv[2], argv[3]);
    json_t *manifest = json_pack("{ss so}", "file_format_version", "1.2.1", "layer", layer);
    int failed = json_dump_file(manifest, argv[1], JSON_INDENT(4));
    json_decref(manifest);
    if (failed)
        fprintf(stderr, "%s: cannot write %s\n", argv[0], argv[1]);
    return failed ? 1 : 0;
}
