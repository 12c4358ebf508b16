/* The built-in tests of `whittle reduce` and `whittle fuzz`: --crash, --differs and --app. Each
 * works on a shader of a capture, in the pipeline that the program gave it. */
#ifndef CLI_BUILTIN_H
#define CLI_BUILTIN_H

#include <getopt.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    CLI_MAX_VARIABLES = 16
};

typedef struct cli_builtin_options {
    bool crash, differs, app;
    const char *driver, *device, *passes;

    /* The other side of --differs. */
    const char *against_driver, *against_device;
    const char *against_environment[CLI_MAX_VARIABLES + 1];

    bool has_tolerance;
    double tolerance;
    uint64_t data_seed;
} cli_builtin_options;

/* Within the range that cli_is_test_option accepts. */
enum cli_builtin_option {
    CLI_BUILTIN_CRASH = 1 << 13,
    CLI_BUILTIN_DIFFERS,
    CLI_BUILTIN_APP,
    CLI_BUILTIN_DRIVER,
    CLI_BUILTIN_DEVICE,
    CLI_BUILTIN_PASSES,
    CLI_BUILTIN_AGAINST_DRIVER,
    CLI_BUILTIN_AGAINST_DEVICE,
    CLI_BUILTIN_AGAINST_ENVIRONMENT,
    CLI_BUILTIN_TOLERANCE,
    CLI_BUILTIN_DATA_SEED,
    CLI_BUILTIN_OPTION_END
};

// clang-format off
#define CLI_BUILTIN_OPTIONS                                                                        \
    {"crash", no_argument, NULL, CLI_BUILTIN_CRASH},                                               \
    {"differs", no_argument, NULL, CLI_BUILTIN_DIFFERS},                                           \
    {"app", no_argument, NULL, CLI_BUILTIN_APP},                                                   \
    {"driver", required_argument, NULL, CLI_BUILTIN_DRIVER},                                       \
    {"device", required_argument, NULL, CLI_BUILTIN_DEVICE},                                       \
    {"passes", required_argument, NULL, CLI_BUILTIN_PASSES},                                       \
    {"against-driver", required_argument, NULL, CLI_BUILTIN_AGAINST_DRIVER},                       \
    {"against-device", required_argument, NULL, CLI_BUILTIN_AGAINST_DEVICE},                       \
    {"against-env", required_argument, NULL, CLI_BUILTIN_AGAINST_ENVIRONMENT},                     \
    {"tolerance", required_argument, NULL, CLI_BUILTIN_TOLERANCE},                                 \
    {"data-seed", required_argument, NULL, CLI_BUILTIN_DATA_SEED}
// clang-format on

#define CLI_BUILTIN_HELP                                                                           \
    "  --crash               For CAPTURE/HASH.spv, in place of a test: the driver\n"               \
    "                        crashes, hangs or fails on its pipeline, in one way.\n"               \
    "  --differs             The same: a compute shader's results on seeded buffers\n"             \
    "                        differ. With --app, the command's output differs.\n"                  \
    "  --app                 The same: the command after -- exits 0 with the layer\n"              \
    "                        swapping the candidate in.\n"                                         \
    "  --driver MANIFEST, --device DEVICE\n"                                                       \
    "                        What these test, as for 'whittle replay'.\n"                          \
    "  --passes LIST         Run these on the candidate, for --differs or --app.\n"                \
    "  --against-driver MANIFEST, --against-device DEVICE, --against-env NAME=VALUE\n"             \
    "                        What --differs compares with. By default, the same\n"                 \
    "                        driver without the passes.\n"                                         \
    "  --tolerance X         By how much floats may differ, absolutely or in\n"                    \
    "                        proportion; 0.001 by default, 0 for equal bits.\n"                    \
    "  --data-seed N         Fill the buffers of --differs in another way.\n"

struct cli_test_options;
struct cli_tester;

extern const struct cli_test_kind cli_test_crash, cli_test_differs, cli_test_app,
    cli_test_app_differs;

/* Both are false after a usage error. The second sets the kind, if the options name one. */
bool cli_take_builtin_option(cli_builtin_options *options, int option, const char *argument);
bool cli_choose_builtin(struct cli_test_options *options);

/* If the input is a shader of a capture, adds the rules of its device to the tester's target. False
 * after saying why the capture cannot be read. */
bool cli_adopt_capture_target(struct cli_tester *tester);

#endif
