/* The layer's settings. One table drives their parsing, the options of `whittle run` and the
 * manifest's block for Vulkan Configurator. */
#ifndef LAYER_SETTINGS_H
#define LAYER_SETTINGS_H

#include "layer/filter.h"
#include "layer/hash.h"
#include "layer/log.h"
#include "whittle.h"

#define LAYER_NAME "VK_LAYER_WHITTLE_optimizer"
#define SETTING_VARIABLE_PREFIX "VK_WHITTLE_"

/* Names an existing file, to which the layer adds a byte for each instance. That is how a parent
 * process learns that the layer was loaded. */
#define LAYER_LOADED_VARIABLE "WHITTLE_LOADED_FILE"

enum {
    SETTING_MAX_COUNT = 16,
    SETTING_VARIABLE_SIZE = 48,
    SETTING_PROBLEM_SIZE = 1500
};

typedef struct optional_seed {
    bool is_set;
    uint64_t seed;
} optional_seed;

/* Paths are absolute, or NULL when off. */
typedef struct layer_settings {
    whittle_passes passes;
    optional_seed fuzz;
    bool verify;
    log_level log;
    shader_filter only, skip;
    char *capture, *replace, *log_file;
    wide_hash fingerprint; /* of the version and of the settings that decide what goes down */
} layer_settings;

typedef struct setting_type {
    const char *name;           /* Vulkan Configurator's */
    const char *placeholder;    /* for the value in --help */
    const char *const *choices; /* up to a NULL, if there is a fixed set */
    bool is_path;               /* the field is a `char *` */
    bool is_switch;             /* the field is a `bool` */
    bool (*parse)(const char *text, void *field, text_buffer *problem);
} setting_type;

typedef struct setting_info {
    const char *key;
    const char *label;
    const setting_type *type;
    size_t offset;            /* in layer_settings */
    const char *default_text; /* empty: off */
    const char *safe_text;    /* stands in for a mistyped value; NULL: the default does */
    bool changes_code;        /* whether it bears on what goes down */
    const char *description;
} setting_info;

/* Ends with a row whose key is NULL. */
extern const setting_info setting_table[];

/* In any letter case, and with `-` for `_`. NULL if there is no such key. */
const setting_info *setting_named(text_span key);

/* Writes the name of the setting's environment variable. */
void setting_variable(const setting_info *setting, char name[SETTING_VARIABLE_SIZE]);

/* `settings` starts as all zeros. On failure it is left alone, and `problem` gives the cause. */
bool setting_parse(const setting_info *setting, const char *text, layer_settings *settings,
                   text_buffer *problem);

void settings_free(layer_settings *settings);

#endif
