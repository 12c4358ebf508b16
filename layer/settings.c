/* The table of settings, and a parser for each type of value. */
#include "layer/settings.h"

#include "layer/os.h"

#include <assert.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool parse_passes(const char *text, void *field, text_buffer *problem)
{
    char message[SETTING_PROBLEM_SIZE];
    bool parsed = whittle_parse_passes(text, field, message, sizeof message);
    if (!parsed)
        text_append(problem, "%s", message);
    return parsed;
}

static bool parse_filter(const char *text, void *field, text_buffer *problem)
{
    return filter_parse(text, field, problem);
}

static bool is_one_of(const char *text, const char *words)
{
    for (text_span rest = text_of(words); rest.length > 0;) {
        if (text_equal(text_of(text), text_split(&rest, " ")))
            return true;
    }
    return false;
}

static bool parse_switch(const char *text, void *field, text_buffer *problem)
{
    char *end;
    long number = strtol(text, &end, 0);
    if (*text && !*end) {
        *(bool *)field = number != 0;
    } else if (is_one_of(text, "on true yes")) {
        *(bool *)field = true;
    } else if (is_one_of(text, "off false no")) {
        *(bool *)field = false;
    } else {
        text_append(problem, "'%s' is not one of: on, off", text);
        return false;
    }
    return true;
}

static bool parse_level(const char *text, void *field, text_buffer *problem)
{
    static const char *const spellings[] = {[LOG_OFF] = "off none 0",
                                            [LOG_WARN] = "warn warning",
                                            [LOG_INFO] = "info",
                                            [LOG_DEBUG] = "debug"};
    for (log_level level = LOG_OFF; level <= LOG_DEBUG; level++) {
        if (is_one_of(text, spellings[level])) {
            *(log_level *)field = level;
            return true;
        }
    }
    text_append(problem, "'%s' is not one of: off, warn, info, debug", text);
    return false;
}

static bool parse_seed(const char *text, void *field, text_buffer *problem)
{
    if (!*text || is_one_of(text, "off")) {
        *(optional_seed *)field = (optional_seed){0};
        return true;
    }
    char *end;
    errno = 0;
    uint64_t seed = strtoull(text, &end, text[1] == 'x' || text[1] == 'X' ? 16 : 10);
    if (*text < '0' || *text > '9' || *end || errno) {
        text_append(problem, "'%s' is neither a seed, such as 7, nor off", text);
        return false;
    }
    *(optional_seed *)field = (optional_seed){true, seed};
    return true;
}

static bool store_path(char **field, char *path, text_buffer *problem)
{
    if (!path) {
        text_append(problem, "out of memory");
        return false;
    }
    free(*field);
    *field = path;
    return true;
}

static bool parse_folder(const char *text, void *field, text_buffer *problem)
{
    if (*text && !is_one_of(text, "off"))
        return store_path(field, os_absolute_path(text), problem);
    free(*(char **)field);
    *(char **)field = NULL;
    return true;
}

static bool parse_log_file(const char *text, void *field, text_buffer *problem)
{
    if (is_one_of(text, "stdout"))
        return store_path(field, strdup("stdout"), problem);
    return parse_folder(is_one_of(text, "stderr") ? "" : text, field, problem);
}

static const char *const levels[] = {"off", "warn", "info", "debug", NULL};

static const setting_type pass_list = {"STRING", "LIST", .parse = parse_passes};
static const setting_type shader_list = {"STRING", "LIST", .parse = parse_filter};
static const setting_type on_or_off = {"BOOL", "on|off", .is_switch = true, .parse = parse_switch};
static const setting_type level = {"ENUM", "LEVEL", .choices = levels, .parse = parse_level};
static const setting_type seed_or_off = {"STRING", "SEED", .parse = parse_seed};
static const setting_type folder = {"SAVE_FOLDER", "FOLDER", .is_path = true,
                                    .parse = parse_folder};
static const setting_type log_file = {"SAVE_FILE", "FILE", .is_path = true,
                                      .parse = parse_log_file};

#define FIELD(name) offsetof(layer_settings, name)

const setting_info setting_table[] = {
    {"passes", "Passes", &pass_list, FIELD(passes), "default", "none", true,
     "Passes and presets, in order; +name or -name edits the default"},
    {"only", "Only these shaders", &shader_list, FIELD(only), "all", "none", true,
     "Change only these: hash prefixes, ranges (3f00..7fff), stages"},
    {"skip", "Skip these shaders", &shader_list, FIELD(skip), "none", "all", true,
     "Leave these alone: hash prefixes, ranges, stages"},
    {"capture", "Capture folder", &folder, FIELD(capture), "", NULL, false,
     "Store every shader and pipeline in this folder"},
    {"replace", "Replacement folder", &folder, FIELD(replace), "", NULL, true,
     "A folder whose HASH.spv stands in for that shader"},
    {"fuzz", "Fuzzing seed", &seed_or_off, FIELD(fuzz), "off", NULL, true,
     "Make each shader an equivalent variant, after the passes"},
    {"verify", "Verify", &on_or_off, FIELD(verify), "off", NULL, false,
     "Check the IR after every pass; keep the original if it fails"},
    {"log", "Log level", &level, FIELD(log), "warn", NULL, false,
     "off, warn, info (a line per shader) or debug (one per pass)"},
    {"log_file", "Log file", &log_file, FIELD(log_file), "stderr", NULL, false,
     "A file to append the log to, stdout or stderr"},
    {0},
};

static_assert(sizeof setting_table / sizeof *setting_table <= SETTING_MAX_COUNT, "raise the limit");

const setting_info *setting_named(text_span key)
{
    for (const setting_info *setting = setting_table; setting->key; setting++) {
        if (text_is(key, setting->key))
            return setting;
    }
    return NULL;
}

void setting_variable(const setting_info *setting, char name[SETTING_VARIABLE_SIZE])
{
    text_buffer text = text_buffer_over(name, SETTING_VARIABLE_SIZE);
    text_append(&text, SETTING_VARIABLE_PREFIX);
    for (const char *letter = setting->key; *letter; letter++)
        text_append(&text, "%c", *letter >= 'a' ? *letter - 'a' + 'A' : *letter);
}

bool setting_parse(const setting_info *setting, const char *text, layer_settings *settings,
                   text_buffer *problem)
{
    return setting->type->parse(text, (char *)settings + setting->offset, problem);
}

void settings_free(layer_settings *settings)
{
    filter_free(&settings->only);
    filter_free(&settings->skip);
    free(settings->capture);
    free(settings->replace);
    free(settings->log_file);
}
