/* Each source offers keys and values as text, strongest source first, and a key keeps the first
 * value offered. Warnings wait until the settings have said where the log is. */
#include "layer/setting_sources.h"

#include "layer/os.h"
#include "layer/structs.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FILE_NAME "vk_layer_settings.txt"
#define FILE_PREFIX "whittle_optimizer."

enum {
    MAX_FILE_SIZE = 16 << 20
};

typedef struct offers {
    struct offer {
        char *value;
        const char *source;
    } by_row[SETTING_MAX_COUNT];
    char *file; /* the settings file that was found */
    bool out_of_memory;
    text_buffer warnings; /* one a line */
} offers;

static text_span unquoted(text_span value)
{
    if (value.length >= 2 && strchr("\"'", value.start[0]) &&
        value.start[value.length - 1] == value.start[0])
        return (text_span){value.start + 1, value.length - 2};
    return value;
}

/* With `last_wins`, the value replaces an earlier one from the same source. */
static void offer(offers *all, const char *source, text_span key, text_span value, bool last_wins)
{
    const setting_info *setting = setting_named(key);
    if (!setting) {
        text_append(&all->warnings, "%s: there is no setting '%.*s'; the settings are:", source,
                    TEXT_ARGUMENTS(key));
        for (setting = setting_table; setting->key; setting++)
            text_append(&all->warnings, " %s%s", setting->key, setting[1].key ? "," : "\n");
        return;
    }

    struct offer *slot = &all->by_row[setting - setting_table];
    if (slot->value && !(last_wins && slot->source == source))
        return;
    value = unquoted(text_trim(value));
    free(slot->value);
    *slot = (struct offer){value.length ? strndup(value.start, value.length) : NULL, source};
    all->out_of_memory |= value.length && !slot->value;
}

static void read_environment(offers *all)
{
    for (const char *const *variable = os_environment(); *variable; variable++) {
        text_span rest = text_of(*variable);
        if (text_skip_prefix(&rest, SETTING_VARIABLE_PREFIX)) {
            text_span key = text_split(&rest, "=");
            offer(all, "the environment", key, rest, false);
        }
    }
}

static void read_lines(offers *all, text_span contents)
{
    if (memchr(contents.start, '\0', contents.length)) {
        text_append(&all->warnings, "%s is ignored: it must be saved as UTF-8 text\n", all->file);
        return;
    }
    while (contents.length > 0) {
        text_span line = text_split(&contents, "\r\n");
        line = text_trim(text_split(&line, "#"));
        if (!text_skip_prefix(&line, FILE_PREFIX))
            continue;
        if (memchr(line.start, '=', line.length)) {
            text_span key = text_trim(text_split(&line, "="));
            offer(all, all->file, key, line, true);
        } else {
            text_append(&all->warnings, "%s: '" FILE_PREFIX "%.*s' lacks its '='\n", all->file,
                        TEXT_ARGUMENTS(line));
        }
    }
}

/* Returns whether the search ends here. */
static bool read_file_at(offers *all, const char *start, const char *rest)
{
    char *path;
    if (!start)
        return false;
    if (asprintf(&path, "%s%s", start, rest) < 0)
        return all->out_of_memory = true;

    size_t size;
    char *contents = os_read_file(path, MAX_FILE_SIZE, &size);
    if (!contents && (errno == ENOENT || errno == ENOTDIR || errno == EISDIR ||
                      (errno == EACCES && !os_exists(path)))) {
        free(path);
        return false;
    }
    all->file = path;
    all->out_of_memory |= !contents && errno == ENOMEM;
    if (contents)
        read_lines(all, (text_span){contents, size});
    else
        text_append(&all->warnings, "cannot read %s: %s\n", path, strerror(errno));
    free(contents);
    return true;
}

/* Every layer must pick the same file, so this is the order of Khronos's own layers. */
static void read_file(offers *all)
{
    const char *data_home = os_variable("XDG_DATA_HOME");
    const char *chosen = os_variable("VK_LAYER_SETTINGS_PATH");
    if (data_home
            ? read_file_at(all, data_home, "/vulkan/settings.d/" FILE_NAME)
            : read_file_at(all, os_variable("HOME"), "/.local/share/vulkan/settings.d/" FILE_NAME))
        return;
    if (read_file_at(all, chosen, "/" FILE_NAME) || read_file_at(all, chosen, ""))
        return;
    if (!os_is_privileged())
        read_file_at(all, ".", "/" FILE_NAME);
}

#ifdef VK_EXT_layer_settings
static void print_value(FILE *text, const VkLayerSettingEXT *setting, uint32_t i)
{
    const void *values = setting->pValues;
    switch (setting->type) {
    case VK_LAYER_SETTING_TYPE_BOOL32_EXT:
    case VK_LAYER_SETTING_TYPE_UINT32_EXT:
        fprintf(text, "%" PRIu32, ((const uint32_t *)values)[i]);
        break;
    case VK_LAYER_SETTING_TYPE_INT32_EXT:
        fprintf(text, "%" PRId32, ((const int32_t *)values)[i]);
        break;
    case VK_LAYER_SETTING_TYPE_UINT64_EXT:
        fprintf(text, "%" PRIu64, ((const uint64_t *)values)[i]);
        break;
    case VK_LAYER_SETTING_TYPE_INT64_EXT:
        fprintf(text, "%" PRId64, ((const int64_t *)values)[i]);
        break;
    case VK_LAYER_SETTING_TYPE_STRING_EXT:
        fputs(((const char *const *)values)[i], text);
        break;
    default:
        fputs("(floating-point)", text);
    }
}

static void read_api_setting(offers *all, const VkLayerSettingEXT *setting)
{
    char *list = NULL;
    size_t length = 0;
    FILE *text = open_memstream(&list, &length);
    for (uint32_t i = 0; text && i < setting->valueCount; i++) {
        fputs(i ? "," : "", text);
        print_value(text, setting, i);
    }
    if (text && fclose(text) == 0 && list)
        offer(all, "VK_EXT_layer_settings", text_of(setting->pSettingName),
              (text_span){list, length}, false);
    else
        all->out_of_memory = true;
    free(list);
}

/* The extension need not be enabled, since older loaders refuse it. */
static void read_create_info(offers *all, const void *next)
{
    const VkLayerSettingsCreateInfoEXT *info;
    for (; (info = chain_find(next, VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT));
         next = info->pNext) {
        for (uint32_t i = 0; i < info->settingCount; i++) {
            if (text_is(text_of(info->pSettings[i].pLayerName), LAYER_NAME))
                read_api_setting(all, &info->pSettings[i]);
        }
    }
}
#else
static void read_create_info(offers *all, const void *next)
{
    /* VK_EXT_layer_settings is extension 497, which fixes the number of its struct. */
    if (chain_find(next, (VkStructureType)1000496000))
        text_append(&all->warnings, "VK_EXT_layer_settings is ignored: the Vulkan headers of this "
                                    "build are too old for it\n");
}
#endif

static void apply(offers *all, const setting_info *setting, layer_settings *settings)
{
    const struct offer *slot = &all->by_row[setting - setting_table];
    char bytes[SETTING_PROBLEM_SIZE];
    text_buffer problem = TEXT_BUFFER(bytes);
    const char *fallback = setting->default_text;
    const char *text = slot->value ? slot->value : fallback;
    if (setting->changes_code)
        settings->fingerprint = hash_extend(settings->fingerprint, text, strlen(text));
    if (slot->value) {
        if (setting_parse(setting, slot->value, settings, &problem))
            return;
        fallback = setting->safe_text ? setting->safe_text : fallback;
        text_append(&all->warnings, "%s: %s is taken as '%s': %s\n", slot->source, setting->key,
                    *fallback ? fallback : "off", bytes);
    }
    all->out_of_memory |= !setting_parse(setting, fallback, settings, &problem);
}

void settings_read(const VkInstanceCreateInfo *info, layer_settings *settings, layer_log *log)
{
    char warnings[4096];
    offers all = {.warnings = TEXT_BUFFER(warnings)};
    read_environment(&all);
    read_file(&all);
    read_create_info(&all, info->pNext);
    const char *version = whittle_version();
    settings->fingerprint = hash_extend((wide_hash){0}, version, strlen(version));
    for (const setting_info *setting = setting_table; setting->key; setting++)
        apply(&all, setting, settings);
    if (all.out_of_memory) {
        /* What was lost may be the very `skip` that the program depends on. */
        settings->passes.count = 0;
        text_append(&all.warnings, "out of memory for the settings; no pass will run\n");
    }

    log_open(log, settings->log, settings->log_file);
    for (text_span rest = text_of(warnings); rest.length > 0;) {
        text_span line = text_split(&rest, "\n");
        log_line(log, LOG_WARN, "%.*s", TEXT_ARGUMENTS(line));
    }
    for (const setting_info *setting = setting_table; setting->key; setting++) {
        struct offer *slot = &all.by_row[setting - setting_table];
        if (slot->value)
            log_line(log, LOG_DEBUG, "%s = %s, from %s", setting->key, slot->value, slot->source);
        free(slot->value);
    }
    free(all.file);
}
