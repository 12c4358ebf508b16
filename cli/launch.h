/* Starting another program with the layer on: the settings as options, and the environment. */
#ifndef CLI_LAUNCH_H
#define CLI_LAUNCH_H

#include "layer/settings.h"

#include <getopt.h>
#include <stdio.h>

enum {
    /* getopt_long returns this plus the setting's row. */
    CLI_SETTING_OPTION = 1 << 17,
    /* The rows that cli_launch_options may fill, the final zeros included. */
    CLI_SETTING_OPTION_ROWS = 2 * SETTING_MAX_COUNT + 1
};

/* All zeros is one with no settings. Whatever is not set is inherited from our environment. */
typedef struct cli_launch {
    char *values[SETTING_MAX_COUNT]; /* by row of setting_table */
    char *environment[SETTING_MAX_COUNT + 5];
    char *folder, *loaded_file;
} cli_launch;

/* Writes getopt_long's rows for the settings, `--key VALUE`, and a row of zeros after them. A
 * command's own rows go before `rows`. */
void cli_launch_options(struct option *rows);
void cli_launch_print_options(FILE *stream);

/* For the default case of a switch on getopt_long. False, after a usage error, for a wrong value or
 * any other option. */
bool cli_launch_take_option(cli_launch *launch, int option, int argc, char **argv);

/* Checks the value as the layer will, and makes a path absolute. NULL unsets it. False after a
 * usage error. */
bool cli_launch_set(cli_launch *launch, const char *key, const char *value);

/* What the child will find for this key in its environment, or NULL. */
const char *cli_launch_get(const cli_launch *launch, const char *key);

/* The "NAME=value" changes that turn on the layer of this installation, ahead of the user's other
 * layers, as cli_process_options takes them. Valid until the next call. NULL after saying why. */
const char *const *cli_launch_environment(cli_launch *launch);

/* Makes "NAME=value" changes, up to a NULL, in this process. `changes` may be NULL. */
void cli_apply_environment(const char *const *changes);

/* Whether any process has made a Vulkan instance with the layer since that call. */
bool cli_launch_layer_loaded(const cli_launch *launch);

/* Says that it has not, and what to try. */
void cli_launch_note_not_loaded(const char *program);

void cli_launch_free(cli_launch *launch);

/* As the setting `passes` takes them, for the caller to free. */
char *cli_pass_list(const whittle_passes *passes);

/* As one word of a POSIX shell. */
void cli_print_quoted(FILE *stream, const char *word);

#endif
