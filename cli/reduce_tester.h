/* Tests of whether a module is interesting, for `whittle reduce` and `whittle fuzz`.
 *
 * A test is a child process that is given the candidate's file. The tester owns those files, the
 * timeout and the jobs; a kind of test says what to start and what its end means.
 */
#ifndef CLI_REDUCE_TESTER_H
#define CLI_REDUCE_TESTER_H

#include "cli/builtin.h"
#include "cli/support/process.h"
#include "cli/support/spirv_tools.h"
#include "passes/reduce/search.h"

#include <whittle.h>

typedef struct cli_tester cli_tester;

/* To add one, define it in a file of its own and give it a row in CLI_TEST_OPTIONS, in
 * CLI_TEST_HELP and in cli_take_test_option. */
typedef struct cli_test_kind {
    const char *name; /* as in messages: "--crash" */
    bool takes_command;
    bool keeps_interface, keeps_defined; /* the options that it implies */

    /* Optional. Reads what it needs, and may set the tester's `state` and `specialization`. False
     * after saying why. */
    bool (*open)(cli_tester *tester);

    /* Starts the test of one file. `options` has the timeout and captures the output; it lacks
     * the program or function. Returns what cli_process_start does. */
    bool (*start)(cli_tester *tester, const char *path, cli_process_options options,
                  cli_process *process);

    /* Also gets a process that timed out. The first is that of the input. */
    bool (*is_interesting)(cli_tester *tester, const cli_process *process);

    /* Optional. Why the last test was not interesting, where the end of its process does not tell.
     * The caller frees the text. */
    char *(*describe_refusal)(const cli_tester *tester);

    /* Optional. Writes what belongs beside the result. False after saying why. */
    bool (*finish)(cli_tester *tester, const cli_module *result, const char *result_path);

    void (*close)(cli_tester *tester); /* optional; follows a successful `open` */
} cli_test_kind;

typedef struct cli_test_options {
    const cli_test_kind *kind; /* NULL for the user's command */
    char **command;            /* ends with NULL; may be empty */
    uint64_t jobs;             /* 0 means 1 */
    uint64_t step_limit;       /* 0 for none */
    double timeout;            /* in seconds; 0 to derive it from the first test */
    const char *file_prefix;   /* NULL for a temporary folder */
    cli_builtin_options builtin;
} cli_test_options;

/* Above the values of a command's own options, and below those of CLI_TARGET_OPTIONS. */
enum cli_test_option {
    CLI_TEST_JOBS = 'j',
    CLI_TEST_STEP_LIMIT = 1 << 12,
    CLI_TEST_TIMEOUT,
    CLI_TEST_FILE_PREFIX
};

/* Rows for a command's table of options. Its short options should include "j:". */
// clang-format off
#define CLI_TEST_OPTIONS                                                                           \
    {"jobs", required_argument, NULL, CLI_TEST_JOBS},                                              \
    {"step-limit", required_argument, NULL, CLI_TEST_STEP_LIMIT},                                  \
    {"timeout", required_argument, NULL, CLI_TEST_TIMEOUT},                                        \
    {"temp-file-prefix", required_argument, NULL, CLI_TEST_FILE_PREFIX},                           \
    CLI_BUILTIN_OPTIONS
// clang-format on

#define CLI_TEST_HELP                                                                              \
    "  -j, --jobs N          Run N tests at a time. The result is that of one.\n"                  \
    "  --step-limit N        Stop after N candidates. The default, 0, is no limit.\n"              \
    "  --timeout SECONDS     End a test after this long, as not interesting. The\n"                \
    "                        default is 10 times the first test's time, at least 10.\n"            \
    "  --temp-file-prefix P  Name candidates P0001.spv and so on, in place of using a\n"           \
    "                        temporary folder. Each is removed after its test.\n" CLI_BUILTIN_HELP

static inline bool cli_is_test_option(int option)
{
    return option == CLI_TEST_JOBS ||
           (option >= CLI_TEST_STEP_LIMIT && option < CLI_BUILTIN_OPTION_END);
}

/* Both are false after a usage error. The second takes the arguments that are left for the test,
 * which end with NULL, and checks that they go with its kind. */
bool cli_take_test_option(cli_test_options *options, int option, const char *argument);
bool cli_take_test_command(cli_test_options *options, char **command);

struct cli_tester {
    /* The caller sets these, and zeroes the rest. */
    cli_test_options options;
    const char *input_path;   /* of the shader that the candidates stand in for */
    const char *output_path;  /* where the best so far is saved; may be NULL */
    cli_target target;        /* the kind may add to it */
    const char *task;         /* leads the progress line; may be NULL */
    bool compares_with_input; /* candidates are equivalent to the input, which is sound */

    /* The kind's. */
    void *state;
    bool keeps_interface;                         /* this shader needs that, whatever the kind */
    const whittle_specialization *specialization; /* the pipeline's values, if it knows them */

    uint64_t calls, timeouts;
    double started, testing_seconds;
    size_t best_size; /* for the progress line */

    cli_process *processes;
    struct cli_scratch *scratch;
};

/* False after saying why. From here on an interrupt stops the search, and not the tool. */
bool cli_tester_open(cli_tester *tester);
void cli_tester_close(cli_tester *tester);

typedef enum cli_verdict {
    CLI_INTERESTING,
    CLI_NOT_INTERESTING,
    CLI_NO_VERDICT /* an interrupt, or a failure that has been reported */
} cli_verdict;

/* Tests the module that a search is to start from. If it is not interesting, says so under `name`,
 * with how the test ended and its output. */
cli_verdict cli_tester_try(cli_tester *tester, const cli_module *module, const char *name);

void cli_tester_show_progress(const cli_tester *tester);

/* The timeout that suits tests like one that took this long, with that many at a time. */
double cli_timeout_after(double seconds, uint64_t jobs);

static inline cli_module cli_candidate_module(const search_candidate *candidate)
{
    return (cli_module){candidate->bytes, candidate->size / sizeof(uint32_t)};
}

/* A search with the options' jobs and step limit, whose candidates are modules. It draws the
 * progress line. The judge's context is the tester. */
search cli_tester_search(cli_tester *tester);

/* Prints why the search ended and what it took, and returns the exit status. */
int cli_tester_summarize(const cli_tester *tester, const search *state, const char *result);

#endif
