/* whittle reduce: the options, the validator, and the result on disk.
 *
 * OUT always holds the best module so far. Until a run ends well, OUT.resume says which input and
 * options that came from, so that a later run goes on from it, and never from another's result.
 */
#include "passes/reduce/reduce.h"
#include "cli/command.h"
#include "cli/reduce_tester.h"
#include "cli/support/file.h"
#include "cli/support/message.h"
#include "cli/support/module_file.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    VERSION_WORD = 1,
    TARGET_FUNCTION = 256,
    KEEP_INTERFACE,
    KEEP_DEFINED,
    SKIP_VALIDATION,
    FAIL_ON_VALIDATION_ERROR,
    VERSION
};

typedef struct reduction {
    cli_tester tester; /* first, since the judge's context is both */
    reduce_options options;
    bool skips_validation, fails_on_invalid, shows_version;

    cli_module input;
    bool saves_steps;  /* OUT is a file, not a stream that takes one module */
    char *resume_path; /* of the note, and its text */
    char *resume_note;
    search search;
} reduction;

static const char help[] =
    "Makes IN smaller while the test finds it interesting. The test is run as\n"
    "'TEST... FILE', without a shell, and exits 0 for an interesting FILE. OUT always\n"
    "holds the best result so far; after an interrupt or a failure, the same command\n"
    "goes on from there. A name that ends in .spvasm gets assembly.\n\n"
    "  -o, --output OUT      Where the result goes.\n" CLI_TEST_HELP
    "  --keep-interface      Keep entry points, execution modes, inputs, outputs and\n"
    "                        bindings, so that the shader fits its pipeline.\n"
    "  --keep-defined        Add no undefined value, uninitialized read, endless loop\n"
    "                        or index out of bounds. Use it for wrong results.\n"
    "  --target-function ID  Edit only the function with this id.\n"
    "  --skip-validation     Validate neither the input nor the candidates.\n"
    "  --fail-on-validation-error\n"
    "                        Stop at an invalid candidate, and write it to\n"
    "                        OUT.invalid, in place of passing over it.\n" CLI_TARGET_HELP;

/* ---- Options ---- */

static bool take_option(reduction *run, int option, const char *argument)
{
    uint64_t id;
    switch (option) {
    case 'o':
        run->tester.output_path = argument;
        return true;
    case TARGET_FUNCTION:
        if (!cli_parse_number("--target-function", argument + (*argument == '%'), 0, UINT32_MAX,
                              &id))
            return false;
        run->options.target_function = (uint32_t)id;
        return true;
    case KEEP_INTERFACE:
        return run->options.keep_interface = true;
    case KEEP_DEFINED:
        return run->options.keep_defined = true;
    case SKIP_VALIDATION:
        return run->skips_validation = true;
    case FAIL_ON_VALIDATION_ERROR:
        return run->fails_on_invalid = true;
    case VERSION:
        return run->shows_version = true;
    default:
        return cli_is_test_option(option)
                   ? cli_take_test_option(&run->tester.options, option, argument)
                   : cli_take_target_option(&run->tester.target, option, argument);
    }
}

/* As for spirv-reduce, options may stand anywhere before "--", which is itself optional. */
static int parse_arguments(reduction *run, int argc, char **argv)
{
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'},
        {"target-function", required_argument, NULL, TARGET_FUNCTION},
        {"keep-interface", no_argument, NULL, KEEP_INTERFACE},
        {"keep-defined", no_argument, NULL, KEEP_DEFINED},
        {"skip-validation", no_argument, NULL, SKIP_VALIDATION},
        {"fail-on-validation-error", no_argument, NULL, FAIL_ON_VALIDATION_ERROR},
        {"version", no_argument, NULL, VERSION},
        CLI_TEST_OPTIONS,
        CLI_TARGET_OPTIONS,
        {0},
    };
    for (int option; (option = getopt_long(argc, argv, "o:j:", options, NULL)) != -1;) {
        if (!take_option(run, option, optarg))
            return CLI_USAGE;
    }
    if (run->shows_version)
        return CLI_DONE;
    if (optind == argc || !run->tester.output_path) {
        cli_usage_error(optind == argc ? "the input is missing" : "the output is missing: -o OUT");
        return CLI_USAGE;
    }
    run->tester.input_path = argv[optind];
    if (!cli_take_test_command(&run->tester.options, argv + optind + 1))
        return CLI_USAGE;
    run->options.keep_interface |= run->tester.options.kind->keeps_interface;
    run->options.keep_defined |= run->tester.options.kind->keeps_defined;
    return CLI_DONE;
}

/* ---- Validation ---- */

static bool is_valid(void *user, const search_candidate *candidate, bool is_expected)
{
    reduction *run = user;
    cli_module module = cli_candidate_module(candidate);
    if (cli_validate(&module, &run->tester.target, NULL))
        return true;
    if (is_expected && run->fails_on_invalid) {
        char *error = NULL;
        char *path = cli_format("%s.invalid", run->tester.output_path);
        cli_validate(&module, &run->tester.target, &error);
        cli_error("a candidate is invalid: %s", error);
        if (run->saves_steps && cli_save_binary(path, &module))
            cli_note("it is in %s", path);
        free(path);
        free(error);
        run->search.end = SEARCH_STOPPED;
    }
    return false;
}

/* A module that keeps Vulkan's rules is for a driver, so its candidates must keep them too. */
static bool validate_input(reduction *run)
{
    static const char *const vulkan[] = {"vulkan1.0",       "vulkan1.1", "vulkan1.1", "vulkan1.1",
                                         "vulkan1.1spv1.4", "vulkan1.2", "vulkan1.3"};
    cli_target *target = &run->tester.target;
    uint32_t minor =
        run->input.word_count > VERSION_WORD ? run->input.words[VERSION_WORD] >> 8 & 0xff : 0;
    if (!target->environment && minor < sizeof vulkan / sizeof *vulkan) {
        target->environment = vulkan[minor];
        if (cli_validate(&run->input, target, NULL))
            return true;
        target->environment = NULL;
    }
    char *error;
    if (cli_validate(&run->input, target, &error))
        return true;
    cli_error("%s is invalid: %s", run->tester.input_path, error);
    cli_note("a flag such as --scalar-block-layout lifts one rule, and --skip-validation all");
    free(error);
    return false;
}

static bool check_input(reduction *run)
{
    if (!run->skips_validation) {
        run->options.is_valid = is_valid;
        run->options.user = run;
        run->options.validates_all = run->fails_on_invalid;
        if (!validate_input(run))
            return false;
    }
    char message[WHITTLE_MESSAGE_SIZE];
    if (reduce_accepts(run->input.words, run->input.word_count, &run->options, message))
        return true;
    cli_error("cannot reduce %s: %s", run->tester.input_path, message);
    return false;
}

/* ---- The result on disk ---- */

static bool save_best(void *context, const search_candidate *best)
{
    const reduction *run = context;
    cli_module module = cli_candidate_module(best);
    return cli_save_module(run->tester.output_path, &module);
}

static void name_files(reduction *run)
{
    run->saves_steps = !cli_is_stream(run->tester.output_path);
    run->resume_path = cli_format("%s.resume", run->tester.output_path);
    run->resume_note = cli_format(
        "whittle-reduce 1 input=%016" PRIx64 " function=%u interface=%d defined=%d\n",
        (uint64_t)XXH3_64bits(run->input.words, run->input.word_count * sizeof(uint32_t)),
        run->options.target_function, run->options.keep_interface, run->options.keep_defined);
}

static bool has_earlier_result(const reduction *run)
{
    return run->saves_steps && access(run->resume_path, F_OK) == 0 &&
           access(run->tester.output_path, F_OK) == 0;
}

static bool is_same_task(const reduction *run)
{
    char *note = cli_read_file(run->resume_path, NULL);
    bool matches = note && strcmp(note, run->resume_note) == 0;
    free(note);
    return matches;
}

/* The note goes first and comes last, so that it never stands beside another's result. */
static bool start_output(reduction *run)
{
    if (!run->saves_steps)
        return true;
    unlink(run->resume_path);
    return cli_save_module(run->tester.output_path, &run->input);
}

static cli_verdict try_start(reduction *run, const cli_module *module, const char *name)
{
    cli_verdict verdict = cli_tester_try(&run->tester, module, name);
    if (verdict == CLI_INTERESTING)
        search_start(&run->search, module->words, module->word_count * sizeof(uint32_t));
    else if (cli_interrupted())
        cli_note("interrupted");
    return verdict;
}

static cli_verdict try_earlier_result(reduction *run)
{
    cli_module earlier;
    char message[WHITTLE_MESSAGE_SIZE];
    if (!cli_load_module(run->tester.output_path, NULL, &earlier))
        return CLI_NOT_INTERESTING;
    cli_verdict verdict = CLI_NOT_INTERESTING;
    if ((run->skips_validation || cli_validate(&earlier, &run->tester.target, NULL)) &&
        reduce_accepts(earlier.words, earlier.word_count, &run->options, message))
        verdict = try_start(run, &earlier, run->tester.output_path);
    if (verdict == CLI_INTERESTING)
        cli_note("going on from the %zu bytes in %s", run->search.best.size,
                 run->tester.output_path);
    else if (verdict == CLI_NOT_INTERESTING)
        cli_note("cannot go on from %s; starting again", run->tester.output_path);
    free(earlier.words);
    return verdict;
}

/* An earlier result is given up only once the input has passed the test in its place. */
static bool find_start(reduction *run)
{
    bool has_earlier = has_earlier_result(run);
    if ((!has_earlier && !start_output(run)) || !check_input(run))
        return false;
    cli_verdict verdict =
        has_earlier && is_same_task(run) ? try_earlier_result(run) : CLI_NOT_INTERESTING;
    if (verdict != CLI_NOT_INTERESTING)
        return verdict == CLI_INTERESTING;
    if (try_start(run, &run->input, run->tester.input_path) != CLI_INTERESTING ||
        (has_earlier && !start_output(run)))
        return false;
    return !run->saves_steps ||
           cli_write_file(run->resume_path, run->resume_note, strlen(run->resume_note));
}

static int reduce_and_report(reduction *run)
{
    run->options.specialization = run->tester.specialization;
    run->options.keep_interface |= run->tester.keeps_interface;
    run->search = cli_tester_search(&run->tester);
    run->search.judge.improved = run->saves_steps ? save_best : NULL;
    if (!find_start(run)) {
        if (!run->saves_steps)
            cli_save_module(run->tester.output_path, &run->input);
        return CLI_FAILED;
    }
    reduce_module(&run->search, &run->options);

    cli_module best = cli_candidate_module(&run->search.best);
    const cli_test_kind *kind = run->tester.options.kind;
    bool is_written = (run->saves_steps || save_best(run, &run->search.best)) &&
                      (!kind->finish || kind->finish(&run->tester, &best, run->tester.output_path));
    char *sizes = cli_format("%zu to %zu bytes", run->input.word_count * sizeof(uint32_t),
                             run->search.best.size);
    int status = cli_tester_summarize(&run->tester, &run->search, sizes);
    free(sizes);
    if (run->saves_steps && status == CLI_DONE)
        unlink(run->resume_path);
    else if (run->saves_steps)
        cli_note("the same command goes on from %s", run->tester.output_path);
    return is_written ? status : CLI_FAILED;
}

static int run_reduce(int argc, char **argv)
{
    reduction run = {0};
    int status = parse_arguments(&run, argc, argv);
    if (status != CLI_DONE)
        return status;
    if (run.shows_version)
        return printf("whittle %s\n", whittle_version()) < 0;
    if (!cli_load_module(run.tester.input_path, &run.tester.target, &run.input))
        return CLI_FAILED;
    name_files(&run);
    if (cli_tester_open(&run.tester)) {
        status = reduce_and_report(&run);
        cli_tester_close(&run.tester);
    } else {
        status = CLI_FAILED;
        if (!has_earlier_result(&run))
            start_output(&run);
    }
    search_free(&run.search);
    free(run.resume_path);
    free(run.resume_note);
    free(run.input.words);
    return status;
}

const cli_command cli_command_reduce = {
    .name = "reduce",
    .summary = "Make a module smaller while a test still finds it interesting",
    .usage = "IN -o OUT [OPTIONS] -- TEST...\n"
             "CAPTURE/HASH.spv -o OUT [OPTIONS] --crash | --differs\n"
             "CAPTURE/HASH.spv -o OUT [OPTIONS] [--differs] --app -- COMMAND...",
    .help = help,
    .run = run_reduce,
};
