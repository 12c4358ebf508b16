/* The options of the built-in tests, and which of them go together. */
#include "cli/builtin.h"

#include "cli/reduce_tester.h"
#include "cli/support/message.h"
#include "layer/settings.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool refuse(const char *problem)
{
    cli_usage_error("%s", problem);
    return false;
}

static bool take_manifest(const char **manifest, const char *path)
{
    *manifest = path;
    if (access(path, R_OK) == 0)
        return true;
    cli_usage_error("cannot read the driver's manifest %s: %s", path, strerror(errno));
    return false;
}

static bool take_passes(cli_builtin_options *options, const char *list)
{
    char problem[SETTING_PROBLEM_SIZE];
    options->passes = list;
    return whittle_parse_passes(list, &(whittle_passes){0}, problem, sizeof problem) ||
           refuse(problem);
}

static bool take_variable(cli_builtin_options *options, const char *change)
{
    size_t count = 0;
    while (options->against_environment[count])
        count++;
    if (*change == '=' || !strchr(change, '=') || count == CLI_MAX_VARIABLES) {
        cli_usage_error("--against-env takes NAME=VALUE, up to %d times", CLI_MAX_VARIABLES);
        return false;
    }
    options->against_environment[count] = change;
    return true;
}

static bool take_tolerance(cli_builtin_options *options, const char *text)
{
    char *end;
    options->has_tolerance = true;
    options->tolerance = strtod(text, &end);
    return (end != text && !*end && options->tolerance >= 0 && isfinite(options->tolerance)) ||
           refuse("--tolerance needs a number from 0 on");
}

bool cli_take_builtin_option(cli_builtin_options *options, int option, const char *argument)
{
    switch (option) {
    case CLI_BUILTIN_CRASH:
        return options->crash = true;
    case CLI_BUILTIN_DIFFERS:
        return options->differs = true;
    case CLI_BUILTIN_APP:
        return options->app = true;
    case CLI_BUILTIN_DRIVER:
        return take_manifest(&options->driver, argument);
    case CLI_BUILTIN_AGAINST_DRIVER:
        return take_manifest(&options->against_driver, argument);
    case CLI_BUILTIN_DEVICE:
        options->device = argument;
        return true;
    case CLI_BUILTIN_AGAINST_DEVICE:
        options->against_device = argument;
        return true;
    case CLI_BUILTIN_PASSES:
        return take_passes(options, argument);
    case CLI_BUILTIN_AGAINST_ENVIRONMENT:
        return take_variable(options, argument);
    case CLI_BUILTIN_TOLERANCE:
        return take_tolerance(options, argument);
    case CLI_BUILTIN_DATA_SEED:
        return cli_parse_number("--data-seed", argument, 0, UINT64_MAX, &options->data_seed);
    default:
        cli_usage_hint();
        return false;
    }
}

bool cli_choose_builtin(cli_test_options *options)
{
    const cli_builtin_options *given = &options->builtin;
    bool has_against =
        given->against_driver || given->against_device || given->against_environment[0];
    if (given->crash && (given->differs || given->app))
        return refuse("--crash goes with neither --differs nor --app");
    if ((given->driver || given->device) && !given->crash && !given->differs && !given->app)
        return refuse("--driver and --device go with --crash, --differs or --app");
    if (given->passes && !given->differs && !given->app)
        return refuse("--passes goes with --differs or --app");
    if (has_against && !given->differs)
        return refuse("the --against options go with --differs");
    if ((given->has_tolerance || given->data_seed) && (!given->differs || given->app))
        return refuse("--tolerance and --data-seed go with --differs, without --app");
    if (given->app && (given->device || given->against_device))
        return refuse("with --app, the program chooses its device; name a driver instead");

    if (given->crash)
        options->kind = &cli_test_crash;
    else if (given->differs)
        options->kind = given->app ? &cli_test_app_differs : &cli_test_differs;
    else if (given->app)
        options->kind = &cli_test_app;
    return true;
}
