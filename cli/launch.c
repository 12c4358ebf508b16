/* Turns settings into options, and options into a child's environment. */
#include "cli/launch.h"

#include "cli/support/file.h"
#include "cli/support/message.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MANIFEST_FOLDER "share/vulkan/explicit_layer.d"

/* The key as options are spelled: "log-file". */
static const char *option_name(const setting_info *setting)
{
    static char names[SETTING_MAX_COUNT][SETTING_VARIABLE_SIZE];
    char *name = names[setting - setting_table];
    for (size_t i = 0; setting->key[i]; i++)
        name[i] = setting->key[i] == '_' ? '-' : setting->key[i];
    return name;
}

void cli_launch_options(struct option *rows)
{
    for (const setting_info *setting = setting_table; setting->key; setting++) {
        int argument = setting->type->is_switch ? optional_argument : required_argument;
        int code = CLI_SETTING_OPTION + (int)(setting - setting_table);
        *rows++ = (struct option){option_name(setting), argument, NULL, code};
        if (strchr(setting->key, '_'))
            *rows++ = (struct option){setting->key, argument, NULL, code};
    }
    *rows = (struct option){0};
}

void cli_launch_print_options(FILE *stream)
{
    fputs("\nSettings:\n", stream);
    for (const setting_info *setting = setting_table; setting->key; setting++) {
        char *form = cli_format(setting->type->is_switch ? "--%s [%s]" : "--%s %s",
                                option_name(setting), setting->type->placeholder);
        fprintf(stream, "  %s\n      %s.\n      Default: %s.\n", form, setting->description,
                *setting->default_text ? setting->default_text : "off");
        free(form);
    }
}

/* The text to pass on, for the caller to free; or NULL, with the cause in `problem`. */
static char *checked_value(const setting_info *setting, const char *value, text_buffer *problem)
{
    layer_settings parsed = {0};
    char *checked = NULL;
    if (!*value || setting_parse(setting, value, &parsed, problem)) {
        const char *path =
            setting->type->is_path ? *(char **)((char *)&parsed + setting->offset) : NULL;
        checked = cli_format("%s", path ? path : value);
    }
    settings_free(&parsed);
    return checked;
}

bool cli_launch_set(cli_launch *launch, const char *key, const char *value)
{
    const setting_info *setting = setting_named(text_of(key));
    if (!setting) {
        cli_usage_error("there is no setting '%s'", key);
        return false;
    }
    char bytes[SETTING_PROBLEM_SIZE];
    text_buffer problem = TEXT_BUFFER(bytes);
    char *checked = value ? checked_value(setting, value, &problem) : NULL;
    if (value && !checked) {
        cli_usage_error("--%s: %s", option_name(setting), bytes);
        return false;
    }
    free(launch->values[setting - setting_table]);
    launch->values[setting - setting_table] = checked;
    return true;
}

const char *cli_launch_get(const cli_launch *launch, const char *key)
{
    const setting_info *setting = setting_named(text_of(key));
    char variable[SETTING_VARIABLE_SIZE];
    setting_variable(setting, variable);
    const char *value = launch->values[setting - setting_table];
    value = value ? value : getenv(variable);
    return value && *value ? value : NULL;
}

/* "--verify off" has a value, and "--verify vkcube" has none. */
static const char *value_of_switch(const setting_info *setting, int argc, char **argv)
{
    char bytes[SETTING_PROBLEM_SIZE];
    text_buffer problem = TEXT_BUFFER(bytes);
    if (optind < argc && setting_parse(setting, argv[optind], &(layer_settings){0}, &problem))
        return argv[optind++];
    return "on";
}

bool cli_launch_take_option(cli_launch *launch, int option, int argc, char **argv)
{
    if (option < CLI_SETTING_OPTION) {
        cli_usage_hint();
        return false;
    }
    const setting_info *setting = &setting_table[option - CLI_SETTING_OPTION];
    return cli_launch_set(launch, setting->key,
                          optarg ? optarg : value_of_switch(setting, argc, argv));
}

/* P/share/vulkan/explicit_layer.d, where the tool is P/bin/whittle. */
static char *manifest_folder(void)
{
    char prefix[PATH_MAX];
    if (!realpath("/proc/self/exe", prefix)) {
        cli_error("cannot tell where the tool is installed: %s", strerror(errno));
        return NULL;
    }
    for (int level = 0; level < 2 && strrchr(prefix, '/'); level++)
        *strrchr(prefix, '/') = '\0';

    char *folder = cli_format("%s/" MANIFEST_FOLDER, prefix);
    char *manifest = cli_format("%s/VkLayer_whittle.json", folder);
    bool usable = false;
    if (access(manifest, R_OK) != 0)
        cli_error("cannot find the layer: %s: %s", manifest, strerror(errno));
    else if (strchr(folder, ':'))
        cli_error("the Vulkan loader cannot search a folder with ':' in its path: %s", folder);
    else
        usable = true;
    free(manifest);
    if (usable)
        return folder;
    free(folder);
    return NULL;
}

/* Puts `item` at the head of a variable's list, and nowhere else in it. */
static char *first_in(const char *variable, const char *item, const char *separator)
{
    char *change = cli_format("%s=%s", variable, item);
    const char *old = getenv(variable);
    for (text_span rest = text_of(old ? old : ""); rest.length > 0;) {
        text_span other = text_split(&rest, separator);
        if (other.length == 0 ||
            (other.length == strlen(item) && memcmp(other.start, item, other.length) == 0))
            continue;
        char *longer = cli_format("%s%s%.*s", change, separator, TEXT_ARGUMENTS(other));
        free(change);
        change = longer;
    }
    return change;
}

static void free_environment(cli_launch *launch)
{
    for (char **change = launch->environment; *change; change++) {
        free(*change);
        *change = NULL;
    }
}

static bool reset_loaded_file(cli_launch *launch)
{
    if (!launch->folder && (launch->folder = cli_make_temporary_folder()))
        launch->loaded_file = cli_format("%s/loaded", launch->folder);
    return launch->folder && cli_write_file(launch->loaded_file, "", 0);
}

const char *const *cli_launch_environment(cli_launch *launch)
{
    free_environment(launch);
    char *folder = reset_loaded_file(launch) ? manifest_folder() : NULL;
    if (!folder)
        return NULL;

    /* VK_LAYER_PATH cancels VK_ADD_LAYER_PATH. Older loaders order layers by where they find them,
     * and newer ones by the list, so ours leads both. */
    char **change = launch->environment;
    *change++ =
        first_in(getenv("VK_LAYER_PATH") ? "VK_LAYER_PATH" : "VK_ADD_LAYER_PATH", folder, ":");
    *change++ = first_in("VK_INSTANCE_LAYERS", LAYER_NAME, ":");
    if (getenv("VK_LOADER_LAYERS_DISABLE"))
        *change++ = first_in("VK_LOADER_LAYERS_ENABLE", LAYER_NAME, ",");
    *change++ = cli_format(LAYER_LOADED_VARIABLE "=%s", launch->loaded_file);
    free(folder);

    for (const setting_info *setting = setting_table; setting->key; setting++) {
        const char *value = launch->values[setting - setting_table];
        char variable[SETTING_VARIABLE_SIZE];
        setting_variable(setting, variable);
        if (value)
            *change++ = cli_format("%s=%s", variable, value);
    }
    return (const char *const *)launch->environment;
}

void cli_apply_environment(const char *const *changes)
{
    for (; changes && *changes; changes++) {
        char *name = cli_allocated(strndup(*changes, strcspn(*changes, "=")));
        setenv(name, *changes + strlen(name) + 1, true);
        free(name);
    }
}

bool cli_launch_layer_loaded(const cli_launch *launch)
{
    struct stat status;
    return stat(launch->loaded_file, &status) == 0 && status.st_size > 0;
}

void cli_launch_note_not_loaded(const char *program)
{
    cli_note("the layer was never loaded. %s may not use Vulkan, or may be 32-bit or sandboxed; "
             "VK_LOADER_DEBUG=layer shows what the loader did",
             program);
}

void cli_launch_free(cli_launch *launch)
{
    free_environment(launch);
    for (size_t i = 0; i < SETTING_MAX_COUNT; i++)
        free(launch->values[i]);
    if (launch->folder)
        cli_remove_folder(launch->folder);
    free(launch->folder);
    free(launch->loaded_file);
}

char *cli_pass_list(const whittle_passes *passes)
{
    char *list = cli_format("%s", passes->count ? whittle_pass_at(passes->steps[0])->name : "none");
    for (size_t i = 1; i < passes->count; i++) {
        char *longer = cli_format("%s,%s", list, whittle_pass_at(passes->steps[i])->name);
        free(list);
        list = longer;
    }
    return list;
}

void cli_print_quoted(FILE *stream, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:@%=";
    if (*word && *word != '=' && !word[strspn(word, plain)]) {
        fputs(word, stream);
        return;
    }
    fputc('\'', stream);
    for (; *word; word++) {
        if (*word == '\'')
            fputs("'\\''", stream);
        else
            fputc(*word, stream);
    }
    fputc('\'', stream);
}
