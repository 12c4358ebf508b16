/* whittle fuzz: the options, and the three jobs on one shader: make a variant, replay a log, shrink
 * one. */
#include "cli/fuzz.h"
#include "cli/command.h"
#include "cli/support/file.h"
#include "cli/support/message.h"
#include "cli/support/module_file.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Each is the value of the option that asks for it. */
typedef enum fuzz_job {
    NO_JOB,
    GENERATE = 's',
    REPLAY = 'r',
    SHRINK = 'k',
    CAMPAIGN = 'S'
} fuzz_job;

/* ---- Options ---- */

static bool parse_kinds(const char *option, const char *list, uint64_t *kinds)
{
    static const char separators[] = ", \t\r\n";
    *kinds = 0;
    for (list += strspn(list, separators); *list; list += strspn(list, separators)) {
        size_t length = strcspn(list, separators);
        uint32_t kind;
        if (!fuzz_find_kind(list, length, &kind)) {
            cli_usage_error("%s: '%.*s' is no transformation", option, (int)length, list);
            return false;
        }
        *kinds |= UINT64_C(1) << kind;
        list += length;
    }
    if (!*kinds)
        cli_usage_error("%s needs the name of a transformation", option);
    return *kinds != 0;
}

static bool parse_seeds(const char *text, fuzz_request *request)
{
    char *first = cli_format("%s", text);
    char *dots = strstr(first, "..");
    if (dots)
        *dots = '\0';
    bool parsed = cli_parse_number("--seeds", first, 0, UINT64_MAX, &request->options.seed) &&
                  cli_parse_number("--seeds", dots ? dots + 2 : first, request->options.seed,
                                   UINT64_MAX, &request->last_seed);
    free(first);
    return parsed;
}

static bool take_option(fuzz_request *request, int option)
{
    uint64_t number = 0;
    switch (option) {
    case GENERATE:
        return cli_parse_number("--seed", optarg, 0, UINT64_MAX, &request->options.seed);
    case REPLAY:
    case SHRINK:
        request->read_log = optarg;
        return true;
    case CAMPAIGN:
        return parse_seeds(optarg, request);
    case 'o':
        request->output = optarg;
        return true;
    case 'l':
        request->log = optarg;
        return true;
    case 'V':
        return request->skips_validation = true;
    case 'c':
        if (!cli_parse_number("--count", optarg, 1, FUZZ_MAX_RECORDS, &number))
            return false;
        request->options.count = number;
        return true;
    case 'O':
    case 'X':
        if (!parse_kinds(option == 'O' ? "--only" : "--skip", optarg, &number))
            return false;
        request->options.disabled |= option == 'O' ? ~number : number;
        return true;
    default:
        return cli_is_test_option(option)
                   ? cli_take_test_option(&request->test, option, optarg)
                   : cli_take_target_option(&request->target, option, optarg);
    }
}

static int check_request(fuzz_request *request, fuzz_job job, char **rest)
{
    if (!request->input)
        return cli_usage_error("give a shader, or for a campaign a capture");
    if (!job)
        return cli_usage_error("give one of --seed, --replay, --shrink and --seeds");
    if (!*request->output)
        return cli_usage_error("give the output with -o");
    if (request->read_log && (request->options.count || request->options.disabled))
        return cli_usage_error("--count, --only and --skip go with --seed or --seeds");
    if (job == CAMPAIGN && request->log)
        return cli_usage_error("a campaign names its logs itself, so it takes no --log");
    if (job != CAMPAIGN && (cli_is_same_file(request->input, request->output) ||
                            cli_is_same_file(request->input, request->log)))
        return cli_usage_error("%s would be overwritten, and a log is of no use without it",
                               request->input);
    if (cli_is_same_file(request->read_log, request->output))
        return cli_usage_error("%s would be overwritten", request->read_log);
    if (request->log && (strcmp(request->log, request->output) == 0 ||
                         cli_is_same_file(request->log, request->output)))
        return cli_usage_error("the variant and its log need a file each");
    request->test.command = rest;
    const cli_builtin_options *builtin = &request->test.builtin;
    bool names_test = rest[0] || builtin->crash || builtin->differs || builtin->app;
    if (names_test && (job == GENERATE || job == REPLAY))
        return cli_usage_error("there is one input, and a test goes with --shrink or --seeds");
    if (!names_test && job != SHRINK)
        return CLI_DONE;
    return cli_take_test_command(&request->test, rest) ? CLI_DONE : CLI_USAGE;
}

static int parse_arguments(int argc, char **argv, fuzz_request *request, fuzz_job *job)
{
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'},
        {"seed", required_argument, NULL, GENERATE},
        {"replay", required_argument, NULL, REPLAY},
        {"shrink", required_argument, NULL, SHRINK},
        {"seeds", required_argument, NULL, CAMPAIGN},
        {"log", required_argument, NULL, 'l'},
        {"count", required_argument, NULL, 'c'},
        {"only", required_argument, NULL, 'O'},
        {"skip", required_argument, NULL, 'X'},
        {"skip-validation", no_argument, NULL, 'V'},
        CLI_TEST_OPTIONS,
        CLI_TARGET_OPTIONS,
        {0},
    };
    for (int option; (option = getopt_long(argc, argv, "o:j:", options, NULL)) != -1;) {
        if (option == GENERATE || option == REPLAY || option == SHRINK || option == CAMPAIGN) {
            if (*job && *job != (fuzz_job)option)
                return cli_usage_error("give only one of --seed, --replay, --shrink and --seeds");
            *job = (fuzz_job)option;
        }
        if (!take_option(request, option))
            return CLI_USAGE;
    }
    request->input = argv[optind];
    return check_request(request, *job, argv + optind + (optind < argc));
}

/* ---- Jobs ---- */

/* The layer fuzzes what its passes made of a shader, and keeps that beside the log. */
static void take_layers_input(const char *log_path, uint64_t hash, fuzz_input *input)
{
    const char *extension = strrchr(log_path, '.');
    char *path =
        cli_format("%.*s.input.spv", extension ? (int)(extension - log_path) : 0, log_path);
    char *name = cli_format("%016" PRIx64 ".",
                            fuzz_hash_module(input->module.words, input->module.word_count));
    cli_module module = {0};
    if (strstr(path, name) && access(path, F_OK) == 0 && cli_load_module(path, NULL, &module) &&
        fuzz_hash_module(module.words, module.word_count) == hash) {
        free(input->module.words);
        input->module = module;
    } else {
        free(module.words);
    }
    free(name);
    free(path);
}

static bool replay_file(const char *path, fuzz_input *input, fuzz_variant *variant)
{
    size_t size;
    char *text = cli_read_file(path, &size);
    if (!text)
        return false;
    fuzz_log log;
    char message[WHITTLE_MESSAGE_SIZE];
    bool parsed = fuzz_parse_log(text, size, &log, message);
    free(text);
    if (!parsed) {
        cli_error("%s: %s", path, message);
        return false;
    }
    take_layers_input(path, log.input_hash, input);
    fuzz_replay(input->module.words, input->module.word_count, log.records, log.count, variant);
    bool fits = log.input_hash == variant->log.input_hash;
    if (!fits)
        cli_error("%s is a log for the shader %016" PRIx64 ", but %s is %016" PRIx64, path,
                  log.input_hash, input->path, variant->log.input_hash);
    else if (variant->status <= WHITTLE_UNCHANGED && variant->log.count < log.count)
        cli_note("%zu of %zu records do not apply, and are skipped", log.count - variant->log.count,
                 log.count);
    fuzz_log_free(&log);
    return fits;
}

static int shrink(const fuzz_request *request, const fuzz_input *input, fuzz_variant *variant,
                  const char *log_path)
{
    cli_tester tester = cli_fuzz_tester(request->test, input);
    if (!cli_tester_open(&tester))
        return CLI_FAILED;
    int status = CLI_FAILED;
    cli_module module = cli_fuzz_module(input, variant);
    if (cli_tester_try(&tester, &module, "the variant") == CLI_INTERESTING) {
        size_t count = variant->log.count;
        search state = cli_fuzz_shrink(input, &tester, variant);
        char *result = cli_format("%zu -> %zu records", count, variant->log.count);
        status = cli_tester_summarize(&tester, &state, result);
        if (!variant->log.count)
            cli_note("%s is interesting as it is; `whittle reduce` makes it smaller", input->path);
        if (!cli_fuzz_save(input, variant, request->output, log_path) ||
            !cli_fuzz_report(input, &tester, variant, request->output))
            status = CLI_FAILED;
        free(result);
        search_free(&state);
    }
    cli_tester_close(&tester);
    return status;
}

static int run_job(const fuzz_request *request, fuzz_job job, fuzz_input *input,
                   fuzz_variant *variant)
{
    if (!request->read_log)
        fuzz_generate(input->module.words, input->module.word_count, &request->options, variant);
    else if (!replay_file(request->read_log, input, variant))
        return CLI_FAILED;
    if (!cli_fuzz_check(input, variant))
        return CLI_FAILED;
    if (job == GENERATE &&
        variant->log.count < (request->options.count ? request->options.count : 1))
        cli_note("%s has room for only %zu such transformations", input->path, variant->log.count);

    bool names_log = !request->log && job != REPLAY && !cli_is_stream(request->output);
    char *named = names_log ? cli_format("%s.log", request->output) : NULL;
    const char *log_path = named ? named : request->log;
    int status = CLI_DONE;
    if (cli_is_same_file(log_path, request->read_log))
        status = cli_usage_error("%s would be overwritten; choose another -o or --log", log_path);
    else if (job == SHRINK)
        status = shrink(request, input, variant, log_path);
    else if (!cli_fuzz_save(input, variant, request->output, log_path))
        status = CLI_FAILED;
    free(named);
    return status;
}

static int run(int argc, char **argv)
{
    fuzz_request request = {.output = ""};
    fuzz_job job = NO_JOB;
    int status = parse_arguments(argc, argv, &request, &job);
    if (status != CLI_DONE)
        return status;
    if (job == CAMPAIGN)
        return cli_fuzz_campaign(&request);
    fuzz_input input = {.path = request.input, .target = request.target};
    fuzz_variant variant = {0};
    status = cli_fuzz_open_input(&request, &input) ? run_job(&request, job, &input, &variant)
                                                   : CLI_FAILED;
    fuzz_variant_free(&variant);
    free(input.module.words);
    return status;
}

static void print_kinds(FILE *stream)
{
    fputs("\nTransformations:\n", stream);
    const whittle_description *kind;
    for (size_t index = 0; (kind = fuzz_kind_description(index)); index++)
        fprintf(stream, "  %-23s  %s\n", kind->name, kind->summary);
}

const cli_command cli_command_fuzz = {
    .name = "fuzz",
    .summary = "Make equivalent variants of a shader, to find a driver's bugs",
    .usage = "IN -o OUT --seed N [OPTIONS]\n"
             "IN -o OUT --replay LOG [OPTIONS]\n"
             "IN -o OUT --shrink LOG [OPTIONS] [-- TEST...]\n"
             "CAPTURE -o FOLDER --seeds FIRST..LAST [OPTIONS] [-- TEST...]",
    .help = "A variant computes what its shader does, so a driver that crashes on it or gives\n"
            "another result has a bug. Its log lists the transformations that made it. A\n"
            "variant is interesting if `TEST... FILE` exits 0, or by a built-in test. TEST\n"
            "finds the path of the shader itself in $WHITTLE_ORIGINAL, and --differs compares\n"
            "the variant with that shader.\n\n"
            "Jobs:\n"
            "  --seed N              Write a variant, and its log.\n"
            "  --replay LOG          Write the variant that a log describes.\n"
            "  --shrink LOG          Write an interesting variant from as few of the log's\n"
            "                        records as possible, and its log.\n"
            "  --seeds FIRST..LAST   A campaign: test a variant of each shader under each\n"
            "                        seed, and shrink and group the interesting ones. Takes a\n"
            "                        capture or one shader. The default tests are --crash and\n"
            "                        --differs. Exits 1 if it finds any.\n\n"
            "Options:\n"
            "  -o, --output OUT      A binary, or assembly if it ends in .spvasm.\n"
            "  --log FILE            Where the log goes. By default OUT.log.\n"
            "  --count N             How many transformations. By default 40, and one more\n"
            "                        for every 256 bytes of the shader, up to 1000.\n"
            "  --only LIST           Use only these transformations.\n"
            "  --skip LIST           Use all but these.\n"
            "  --skip-validation     Do not validate the variants.\n" CLI_TEST_HELP CLI_TARGET_HELP,
    .print_more_help = print_kinds,
    .run = run,
};
