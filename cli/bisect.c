/* whittle bisect: the fewest shaders, and then the fewest passes, that change how a command ends.
 *
 * Both searches are one: a binary search finds the shortest prefix of the items that is enough, so
 * its last item is needed. If the needed items are not enough alone, it goes on in the rest of that
 * prefix. That takes about log2(n) + 1 runs for each item found, wherever the items lie.
 */
#include "cli/bisect.h"

#include "cli/command.h"
#include "cli/support/message.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_REPEATS = 1000,
    MANY_STEPS = 16
};

/* A run gets the items that are needed, and the first `open` of all. */
typedef struct selection {
    bool *needed;
    size_t open;
} selection;

typedef struct hunt {
    bisection search;
    selection shaders; /* of the suspects, in order */
    selection steps;   /* of `passes` */
    whittle_passes passes;
    bool needed_steps[WHITTLE_MAX_STEPS];
} hunt;

/* ---- Searching ---- */

static whittle_passes apply_selections(hunt *state)
{
    size_t suspect = 0;
    for (size_t i = 0; i < state->search.shader_count; i++) {
        bisect_shader *shader = &state->search.shaders[i];
        shader->is_chosen =
            shader->is_suspect && (suspect < state->shaders.open || state->shaders.needed[suspect]);
        suspect += shader->is_suspect;
    }
    whittle_passes passes = {0};
    for (size_t i = 0; i < state->passes.count; i++) {
        if (i < state->steps.open || state->steps.needed[i])
            passes.steps[passes.count++] = state->passes.steps[i];
    }
    return passes;
}

/* Leaves `items` that short only if it is enough. */
static bool try_prefix(hunt *state, selection *items, size_t length)
{
    size_t before = items->open;
    items->open = length;
    whittle_passes passes = apply_selections(state);
    bool is_enough = bisect_matches(&state->search, &passes);
    items->open = is_enough ? length : before;
    return is_enough;
}

/* The whole prefix is enough, and the empty one is not. */
static void find_one_needed(hunt *state, selection *items)
{
    size_t too_short = 0;
    while (items->open - too_short > 1 && !state->search.stopped) {
        size_t middle = too_short + (items->open - too_short) / 2;
        if (!try_prefix(state, items, middle))
            too_short = middle;
    }
    items->needed[--items->open] = true;
}

static void find_the_rest(hunt *state, selection *items)
{
    while (items->open && !state->search.stopped && !try_prefix(state, items, 0))
        find_one_needed(state, items);
}

static void use_steps(hunt *state, whittle_passes passes)
{
    state->passes = passes;
    memset(state->needed_steps, false, sizeof state->needed_steps);
    state->steps = (selection){state->needed_steps, passes.count};
}

/* A step that changed none of the chosen shaders cannot matter. */
static void use_steps_that_changed(hunt *state)
{
    const bisection *search = &state->search;
    apply_selections(state);
    whittle_passes passes = {0};
    for (size_t step = 0; step < search->passes.count; step++) {
        bool changed = false;
        for (size_t i = 0; i < search->shader_count; i++)
            changed |= search->shaders[i].is_chosen && search->shaders[i].changed_by[step];
        if (changed)
            passes.steps[passes.count++] = search->passes.steps[step];
    }
    use_steps(state, passes);
}

/* A long list is likely to match with this shader alone at some point of its search, which saves
 * the run that would check the shader. Those verdicts are remembered, and so not lost. */
static void bet_on_one_shader(hunt *state)
{
    size_t open = state->shaders.open;
    unsigned match_count = state->search.match_count;
    state->shaders.open = 0;
    use_steps_that_changed(state);
    if (state->passes.count > MANY_STEPS) {
        find_one_needed(state, &state->steps);
        try_prefix(state, &state->steps, 0);
    }
    if (state->search.match_count == match_count)
        state->shaders.open = open;
    use_steps(state, state->search.passes);
}

static void find_steps(hunt *state)
{
    use_steps_that_changed(state);
    bool fuzzes = cli_launch_get(&state->search.launch, "fuzz") != NULL;
    if (!state->steps.open || (fuzzes && try_prefix(state, &state->steps, 0)))
        return;
    find_one_needed(state, &state->steps);
    find_the_rest(state, &state->steps);
}

/* What is printed has been seen to work. That seldom costs a run. */
static bool confirm(hunt *state)
{
    if (try_prefix(state, &state->steps, state->steps.open))
        return true;
    use_steps(state, state->search.passes);
    if (try_prefix(state, &state->steps, state->steps.open))
        return true;
    if (!state->search.stopped)
        cli_error("the command is flaky: what made the difference no longer does. --repeat checks "
                  "each run");
    return false;
}

static bool find_culprits(hunt *state)
{
    const bisection *search = &state->search;
    for (size_t i = 0; i < search->shader_count; i++)
        state->shaders.open += search->shaders[i].is_suspect;
    state->shaders.needed = cli_allocated(calloc(state->shaders.open + 1, sizeof(bool)));
    use_steps(state, search->passes);
    find_one_needed(state, &state->shaders);
    bet_on_one_shader(state);
    find_the_rest(state, &state->shaders);
    find_steps(state);
    return confirm(state);
}

/* ---- The result ---- */

static void print_settings(const cli_launch *launch, bool as_options)
{
    const char *before = "";
    for (const setting_info *setting = setting_table; setting->key; setting++) {
        const char *value = cli_launch_get(launch, setting->key);
        char variable[SETTING_VARIABLE_SIZE];
        setting_variable(setting, variable);
        if (!value || !setting->changes_code || strcmp(setting->key, "skip") == 0)
            continue;
        printf(as_options ? "%s--%s " : "%s%s=", before, as_options ? setting->key : variable);
        cli_print_quoted(stdout, value);
        before = " ";
    }
}

static void print_result(hunt *state)
{
    bisection *search = &state->search;
    whittle_passes passes = apply_selections(state);
    char *only = bisect_list_chosen(search, &(size_t){0});
    for (size_t i = 0; i < search->shader_count; i++) {
        const bisect_shader *shader = &search->shaders[i];
        if (shader->is_chosen)
            printf("shader  %016" PRIx64 " %s\n", shader->hash, shader->stage);
    }
    for (size_t i = 0; i < passes.count; i++)
        printf("pass    %s\n", whittle_pass_at(passes.steps[i])->name);
    cli_launch_set(&search->launch, "only", only);
    fputs("\nwhittle run ", stdout);
    print_settings(&search->launch, true);
    for (char **word = search->command; *word; word++) {
        fputs(word == search->command ? " -- " : " ", stdout);
        cli_print_quoted(stdout, *word);
    }
    putchar('\n');
    print_settings(&search->launch, false);
    putchar('\n');
    fflush(stdout);

    char *without = bisect_describe(search->without);
    char *with = bisect_describe(search->with);
    cli_note("these settings turn %s into %s; found in %u runs", without, with, search->run_count);
    if (search->without.outcome == CLI_EXITED && search->without.status == 0)
        cli_note("to keep the passes for the other shaders, try --skip %s", only);
    free(with);
    free(without);
    free(only);
}

/* ---- The command ---- */

static bool take_option(bisection *search, int option, int argc, char **argv)
{
    switch (option) {
    case 't':
        return cli_parse_seconds("--timeout", optarg, &search->timeout);
    case 'r':
        return cli_parse_number("--repeat", optarg, 1, MOST_REPEATS, &search->repeats);
    case 's':
        return search->shows_output = true;
    default:
        return cli_launch_take_option(&search->launch, option, argc, argv);
    }
}

static int parse_arguments(bisection *search, int argc, char **argv)
{
    enum {
        OWN_OPTIONS = 3
    };
    struct option options[OWN_OPTIONS + CLI_SETTING_OPTION_ROWS] = {
        {"timeout", required_argument, NULL, 't'},
        {"repeat", required_argument, NULL, 'r'},
        {"show-output", no_argument, NULL, 's'},
    };
    cli_launch_options(options + OWN_OPTIONS);
    for (int option; (option = getopt_long(argc, argv, "+", options, NULL)) != -1;) {
        if (!take_option(search, option, argc, argv))
            return CLI_USAGE;
    }
    if (optind == argc)
        return cli_usage_error("the command to run is missing");
    search->command = argv + optind;
    const char *given = cli_launch_get(&search->launch, "passes");
    const char *list = given ? given : "default";
    whittle_parse_passes(list, &search->passes, NULL, 0);
    return cli_launch_set(&search->launch, "passes", list) ? CLI_DONE : CLI_USAGE;
}

static int run(int argc, char **argv)
{
    hunt state = {.search.verdicts = cli_allocated(json_object())};
    int status = parse_arguments(&state.search, argc, argv);
    if (status == CLI_DONE) {
        cli_defer_interrupts();
        if (bisect_run_both_ends(&state.search) && find_culprits(&state))
            print_result(&state);
        else
            status = cli_interrupted() ? cli_error("interrupted") : CLI_FAILED;
    }
    cli_launch_free(&state.search.launch);
    json_decref(state.search.verdicts);
    free(state.search.shaders);
    free(state.shaders.needed);
    return status;
}

const cli_command cli_command_bisect = {
    .name = "bisect",
    .summary = "Find the shader and the pass that change a command's exit status",
    .usage = "[OPTIONS] [SETTINGS] -- COMMAND [ARGUMENTS]",
    .help = "Runs the command without the passes and with them. If it ends differently, in\n"
            "either direction, finds the fewest shaders and then the fewest passes that make\n"
            "the difference, and prints them with the settings that apply just those. It\n"
            "reads the layer's log itself, so --log and --log-file have no effect.\n\n"
            "  whittle bisect --passes O -- ./run-one-test.sh\n\n"
            "Options:\n"
            "  --timeout SECONDS     End a run after this long; a hang is then a way to end.\n"
            "  --repeat N            Make each run N times, and stop if they disagree.\n"
            "  --show-output         Send the command's output to standard error.\n",
    .print_more_help = cli_launch_print_options,
    .run = run,
};
