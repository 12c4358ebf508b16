/* `whittle passes`: lists the library's passes and presets. */
#include "cli/command.h"
#include "cli/support/message.h"

#include <string.h>
#include <whittle.h>

enum {
    LINE_WIDTH = 100
};

typedef const whittle_description *description_table(size_t index);

/* Breaks the line after a comma. */
static void print_expansion(const char *list, int indent)
{
    for (int column = LINE_WIDTH; *list;) {
        int length = (int)strcspn(list, ",");
        length += list[length] == ',';
        if (column + length > LINE_WIDTH)
            column = printf("\n%*s", indent, "") - 1;
        column += printf("%.*s", length, list);
        list += length;
    }
}

static void print_table(const char *title, description_table *description_at)
{
    int width = 0;
    for (size_t i = 0; description_at(i); i++) {
        int length = (int)strlen(description_at(i)->name);
        width = length > width ? length : width;
    }
    puts(title);
    for (size_t i = 0; description_at(i); i++) {
        const whittle_description *description = description_at(i);
        int indent = printf("  %-*s  ", width, description->name);
        fputs(description->summary, stdout);
        if (description->expansion)
            print_expansion(description->expansion, indent + 2);
        putchar('\n');
    }
}

static int run_passes(int argc, char **argv)
{
    if (argc > 1)
        return cli_usage_error("it takes no arguments, but got '%s'", argv[1]);
    print_table("Passes:", whittle_pass_at);
    print_table("\nPresets:", whittle_preset_at);
    return CLI_DONE;
}

const cli_command cli_command_passes = {
    .name = "passes",
    .summary = "List the passes and presets",
    .usage = "",
    .help = "The layer's setting 'passes' and the option --passes take a list of these names,\n"
            "separated by commas, and run them in order. A list that starts with +NAME or\n"
            "-NAME edits the default: -lcssa.\n",
    .run = run_passes,
};
