/* The tool's entry: finds the command, and answers --help and --version. */
#include "cli/command.h"
#include "cli/support/message.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan_core.h>
#include <whittle.h>

extern const cli_command cli_command_opt, cli_command_passes, cli_command_run, cli_command_list,
    cli_command_cfg, cli_command_reduce, cli_command_replay, cli_command_bisect, cli_command_fuzz;

static const cli_command *const commands[] = {
    &cli_command_opt,    &cli_command_passes, &cli_command_run,
    &cli_command_list,   &cli_command_cfg,    &cli_command_reduce,
    &cli_command_replay, &cli_command_bisect, &cli_command_fuzz,
};

enum {
    COMMAND_COUNT = sizeof commands / sizeof commands[0]
};

static int print_help(void)
{
    puts("Usage: whittle COMMAND [ARGUMENTS]\n"
         "       whittle --help | --version\n\n"
         "Rewrites, captures, reduces and fuzzes the shaders of Vulkan programs.\n\n"
         "Commands:");
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        printf("  %-8s %s\n", commands[i]->name, commands[i]->summary);
    puts("\n'whittle COMMAND --help' explains one. Results go to standard output, messages\n"
         "to standard error. Exit status: 0 done, 1 failed, 2 wrong usage.");
    return CLI_DONE;
}

static int print_command_help(const cli_command *command)
{
    const char *lead = "Usage:";
    const char *form = command->usage;
    do {
        int length = (int)strcspn(form, "\n");
        printf("%-6s whittle %s%s%.*s\n", lead, command->name, length ? " " : "", length, form);
        form += length + (form[length] == '\n');
        lead = "";
    } while (*form);
    printf("\n%s.\n\n%s", command->summary, command->help);
    if (command->print_more_help)
        command->print_more_help(stdout);
    return CLI_DONE;
}

static int print_version(void)
{
    printf("whittle %s\n%s\nVulkan headers %u.%u.%u\n", whittle_version(),
           whittle_grammar_version(), VK_API_VERSION_MAJOR(VK_HEADER_VERSION_COMPLETE),
           VK_API_VERSION_MINOR(VK_HEADER_VERSION_COMPLETE), (unsigned)VK_HEADER_VERSION);
    return CLI_DONE;
}

static bool is_help_option(const char *argument)
{
    return strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0;
}

/* What follows "--" belongs to another program. */
static bool asks_for_help(int argc, char **argv)
{
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
        if (is_help_option(argv[i]))
            return true;
    }
    return false;
}

static const cli_command *find_command(const char *name)
{
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        if (strcmp(commands[i]->name, name) == 0)
            return commands[i];
    }
    return NULL;
}

static int dispatch(int argc, char **argv)
{
    if (argc == 0)
        return cli_usage_error("a command is missing");
    if (strcmp(argv[0], "--version") == 0)
        return print_version();
    bool is_help = is_help_option(argv[0]) || strcmp(argv[0], "help") == 0;
    if (is_help && argc == 1)
        return print_help();

    const char *name = argv[is_help ? 1 : 0];
    const cli_command *command = find_command(name);
    if (!command)
        return cli_usage_error("there is no command '%s'", name);
    if (is_help || asks_for_help(argc, argv))
        return print_command_help(command);

    static char full_name[32];
    snprintf(full_name, sizeof full_name, "whittle %s", command->name);
    cli_program_name = argv[0] = full_name;
    return command->run(argc, argv);
}

int main(int argc, char **argv)
{
    int status = dispatch(argc - 1, argv + 1);
    cli_progress_end();
    if (fflush(stdout) != 0 || ferror(stdout))
        return cli_error("cannot write to standard output: %s", strerror(errno));
    return status;
}
