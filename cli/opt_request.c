/* The command line of `whittle opt`, in our spellings and in spirv-opt's. */
#include "cli/opt.h"

#include "cli/support/message.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

const char opt_help[] =
    "IN is a binary, assembly, '-' for standard input, or a folder, which is searched\n"
    "for *.spv and *.spvasm. One module without -o goes to standard output. Several\n"
    "go into the folder OUT under their own names; without -o they are only counted.\n"
    "A module that fails is reported and not written, and the rest go on.\n"
    "\n"
    "Passes, which run in the order given (without any, the preset 'default'):\n"
    "  -p, --passes LIST     Passes and presets; see 'whittle passes'.\n"
    "  --NAME                One pass or preset, such as --merge-return.\n"
    "  -O, -Os               The preset O.\n"
    "\n"
    "Output:\n"
    "  -o, --output OUT      A file, '-' or a folder. It may be the input itself.\n"
    "  -S, --assembly        Write assembly: the default for a name that ends in\n"
    "                        .spvasm, .asm or .txt, and for a terminal.\n"
    "  --binary              Write binaries.\n"
    "  --raw-id              Show ids in assembly as numbers, not as names.\n"
    "  -j, --jobs N          Work on N files at a time (default: one per processor).\n"
    "  -q, --quiet           Report only failures.\n"
    "\n"
    "Specialization:\n"
    "  --spec ID=VALUE       Freeze the constant with that SpecId at VALUE, and the\n"
    "                        others at their defaults. Repeat it for more. Without\n"
    "                        passes, it runs the preset 'specialize'.\n"
    "  --entry-point NAME    Specialize in the same way, keeping only this entry point.\n"
    "  --set-spec-const-default-value \"ID:VALUE ...\"\n"
    "                        Change defaults; --freeze-spec-const then freezes them.\n"
    "\n"
    "Looking inside (all on standard error):\n"
    "  --print-after LIST    Show the module after these passes, or after 'all'.\n"
    "  --print-all           The same as --print-after all.\n"
    "  --time-passes, --time-report\n"
    "                        Show the time that each pass took.\n"
    "\n"
    "Checks:\n"
    "  --verify-each         Check the IR of the input, and after every pass.\n"
    "  --validate            Run spirv-val's checks on input and output.\n"
    "  --validate-after-all  Run them after every pass too.\n" CLI_TARGET_HELP
    "  --skip-validation, --preserve-interface, --preserve-bindings,\n"
    "  --preserve-spec-constants\n"
    "                        Accepted as for spirv-opt; they are the defaults here.\n";

#define SET_DEFAULTS_PASS "set-spec-const-default-value"

enum {
    MAX_JOBS = 1024,
    PASS_MESSAGE_SIZE = 2048
};

enum long_option {
    OPTION_BINARY = 256,
    OPTION_RAW_ID,
    OPTION_SPEC,
    OPTION_ENTRY_POINT,
    OPTION_SET_DEFAULTS,
    OPTION_PRINT_AFTER,
    OPTION_PRINT_ALL,
    OPTION_TIME_PASSES,
    OPTION_VERIFY_EACH,
    OPTION_VALIDATE,
    OPTION_VALIDATE_EACH,
    OPTION_ALWAYS_SO,
    /* getopt_long takes a prefix of two options for the first, unless their values differ. */
    OPTION_FIRST_PASS
};

static const struct option fixed_options[] = {
    {"passes", required_argument, NULL, 'p'},
    {"output", required_argument, NULL, 'o'},
    {"assembly", no_argument, NULL, 'S'},
    {"binary", no_argument, NULL, OPTION_BINARY},
    {"raw-id", no_argument, NULL, OPTION_RAW_ID},
    {"jobs", required_argument, NULL, 'j'},
    {"quiet", no_argument, NULL, 'q'},
    {"spec", required_argument, NULL, OPTION_SPEC},
    {"entry-point", required_argument, NULL, OPTION_ENTRY_POINT},
    {SET_DEFAULTS_PASS, required_argument, NULL, OPTION_SET_DEFAULTS},
    {"print-after", required_argument, NULL, OPTION_PRINT_AFTER},
    {"print-all", no_argument, NULL, OPTION_PRINT_ALL},
    {"time-passes", no_argument, NULL, OPTION_TIME_PASSES},
    {"time-report", no_argument, NULL, OPTION_TIME_PASSES},
    {"verify-each", no_argument, NULL, OPTION_VERIFY_EACH},
    {"validate", no_argument, NULL, OPTION_VALIDATE},
    {"validate-after-all", no_argument, NULL, OPTION_VALIDATE_EACH},
    {"skip-validation", no_argument, NULL, OPTION_ALWAYS_SO},
    {"preserve-interface", no_argument, NULL, OPTION_ALWAYS_SO},
    {"preserve-bindings", no_argument, NULL, OPTION_ALWAYS_SO},
    {"preserve-spec-constants", no_argument, NULL, OPTION_ALWAYS_SO},
    CLI_TARGET_OPTIONS,
};

typedef struct command_line {
    opt_request *request;
    struct option options[sizeof fixed_options / sizeof fixed_options[0] + UINT8_MAX + 1];
    size_t option_count;
    char *pass_list; /* NULL until a pass is named */
    bool specializes;
} command_line;

/* Makes an option of each name. Of two with one name, getopt_long takes the first. */
static void add_options(command_line *line, const whittle_description *(*description_at)(size_t))
{
    for (size_t i = 0; description_at(i); i++, line->option_count++) {
        line->options[line->option_count] = (struct option){
            description_at(i)->name, no_argument, NULL, OPTION_FIRST_PASS + line->option_count};
    }
}

static void add_passes(command_line *line, const char *names)
{
    char *old = line->pass_list;
    line->pass_list = old ? cli_format("%s,%s", old, names) : cli_format("%s", names);
    free(old);
}

static bool parse_passes(const char *list, whittle_passes *passes)
{
    char message[PASS_MESSAGE_SIZE];
    if (whittle_parse_passes(list, passes, message, sizeof message))
        return true;
    cli_usage_error("%s", message);
    return false;
}

static uint64_t pass_set(const whittle_passes *passes)
{
    uint64_t set = 0;
    for (size_t i = 0; i < passes->count; i++)
        set |= UINT64_C(1) << passes->steps[i];
    return set;
}

static bool take_print_after(opt_request *request, const char *list)
{
    whittle_passes passes;
    if (strcasecmp(list, "all") == 0)
        request->print_after = UINT64_MAX;
    else if (parse_passes(list, &passes))
        request->print_after |= pass_set(&passes);
    else
        return false;
    return true;
}

/* A later value for an id replaces an earlier one. */
static void set_value(opt_request *request, uint32_t id, const char *text)
{
    size_t *count = &request->specialization.value_count;
    size_t i = 0;
    while (i < *count && request->values[i].id != id)
        i++;
    if (i == *count)
        request->values =
            cli_allocated(reallocarray(request->values, ++*count, sizeof *request->values));
    request->values[i] = (whittle_spec_value){.id = id, .text = text};
    request->specialization.values = request->values;
}

/* Reads pairs ID=VALUE or ID:VALUE, between blanks or commas. It cuts `pairs` into pieces. */
static bool take_values(opt_request *request, char *pairs)
{
    static const char separators[] = " \t\r\n,";
    char *rest;
    for (char *pair = strtok_r(pairs, separators, &rest); pair;
         pair = strtok_r(NULL, separators, &rest)) {
        char *sign = strpbrk(pair, "=:");
        if (!sign || !sign[1]) {
            cli_usage_error("a specialization value is written ID=VALUE, not '%s'", pair);
            return false;
        }
        *sign = '\0';
        uint64_t id;
        if (!cli_parse_number("a SpecId", pair, 0, UINT32_MAX, &id))
            return false;
        set_value(request, (uint32_t)id, sign + 1);
    }
    return true;
}

static bool take_pass_option(command_line *line, int option)
{
    opt_request *request = line->request;
    switch (option) {
    case 'p':
        add_passes(line, optarg);
        return true;
    case 'O':
        if (optarg && strcmp(optarg, "s") != 0) {
            cli_usage_error("there is no option -O%s; use -O or --passes", optarg);
            return false;
        }
        add_passes(line, "O");
        return true;
    case OPTION_SPEC:
        line->specializes = true;
        return take_values(request, optarg);
    case OPTION_ENTRY_POINT:
        line->specializes = true;
        request->specialization.entry_point = optarg;
        return true;
    case OPTION_SET_DEFAULTS:
        add_passes(line, SET_DEFAULTS_PASS);
        return take_values(request, optarg);
    case OPTION_PRINT_AFTER:
        return take_print_after(request, optarg);
    case OPTION_PRINT_ALL:
        return take_print_after(request, "all");
    default:
        if (option < OPTION_FIRST_PASS || option >= CLI_TARGET_OPTION)
            return cli_take_target_option(&request->target, option, optarg);
        add_passes(line, line->options[option - OPTION_FIRST_PASS].name);
        return true;
    }
}

static bool take_option(command_line *line, int option)
{
    opt_request *request = line->request;
    switch (option) {
    case 'o':
        request->output = optarg;
        return true;
    case 'S':
    case OPTION_BINARY:
        request->format = option == 'S' ? OPT_ASSEMBLY : OPT_BINARY;
        return true;
    case OPTION_RAW_ID:
        request->raw_ids = true;
        return true;
    case 'j':
        return cli_parse_number("--jobs", optarg, 1, MAX_JOBS, &request->jobs);
    case 'q':
        request->quiet = true;
        return true;
    case OPTION_TIME_PASSES:
        request->time_passes = true;
        return true;
    case OPTION_VERIFY_EACH:
        request->verify_each = true;
        return true;
    case OPTION_VALIDATE:
    case OPTION_VALIDATE_EACH:
        request->validate = true;
        request->validate_each |= option == OPTION_VALIDATE_EACH;
        return true;
    case OPTION_ALWAYS_SO:
        return true;
    default:
        return take_pass_option(line, option);
    }
}

/* Values that no pass would read are frozen first. */
static bool choose_passes(command_line *line)
{
    whittle_passes *passes = &line->request->passes;
    if (!line->pass_list)
        return parse_passes(line->specializes ? "specialize" : "default", passes);
    if (!parse_passes(line->pass_list, passes))
        return false;
    if (!line->specializes || whittle_passes_specialize(passes))
        return true;
    char *list = cli_format("freeze-spec-const,%s%s",
                            strchr("+-", *line->pass_list) ? "default," : "", line->pass_list);
    bool parsed = parse_passes(list, passes);
    free(list);
    return parsed;
}

static size_t count_processors(void)
{
    cpu_set_t usable;
    return sched_getaffinity(0, sizeof usable, &usable) == 0 ? (size_t)CPU_COUNT(&usable) : 1;
}

bool opt_parse_request(int argc, char **argv, opt_request *request)
{
    *request = (opt_request){
        .specialization.execution_model = WHITTLE_ANY_MODEL,
        .jobs = count_processors(),
    };
    command_line line = {request, .option_count = sizeof fixed_options / sizeof fixed_options[0]};
    memcpy(line.options, fixed_options, sizeof fixed_options);
    add_options(&line, whittle_pass_at);
    add_options(&line, whittle_preset_at);

    bool parsed = true;
    int option;
    while (parsed && (option = getopt_long(argc, argv, "p:o:Sj:qO::", line.options, NULL)) != -1)
        parsed = take_option(&line, option);
    parsed = parsed && choose_passes(&line);
    free(line.pass_list);
    if (!parsed)
        return false;

    request->inputs = argv + optind;
    request->input_count = (size_t)(argc - optind);
    if (request->input_count == 0)
        cli_usage_error("an input is missing");
    else if (request->output && !*request->output)
        cli_usage_error("the output's name is empty");
    else if (request->print_after && !(request->print_after & pass_set(&request->passes)))
        cli_usage_error("--print-after names no pass that will run");
    else
        return true;
    return false;
}
