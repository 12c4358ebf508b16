/* Runs the command for `whittle bisect`, and learns its shaders from the layer's log.
 *
 * `only` lists the chosen shaders, so that no other is changed, whichever a run may come to create.
 * A list too long for the environment is written as ranges, which end at every other shader that is
 * known. If the log shows that an unknown one fell into a range, the run is made again without it.
 */
#include "cli/bisect.h"

#include "cli/support/message.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    HASH_DIGITS = 16,
    LONGEST_LIST = 7500, /* hashes, within the 128 KB that a variable may have */
    MOST_ATTEMPTS = 8
};

/* ---- The log ---- */

typedef struct log_reader {
    bisection *search;
    bool finds_suspects;
    size_t known_count; /* the shaders before these are in order */
    json_t *added;      /* the index of each later one, by its hash */
    bool changed_stranger;
} log_reader;

static int compare_shaders(const void *a, const void *b)
{
    uint64_t left = ((const bisect_shader *)a)->hash;
    uint64_t right = ((const bisect_shader *)b)->hash;
    return (left > right) - (left < right);
}

static bisect_shader *find_shader(log_reader *reader, const char *digits)
{
    bisection *search = reader->search;
    bisect_shader key = {.hash = strtoull(digits, NULL, 16)};
    bisect_shader *known = reader->known_count ? bsearch(&key, search->shaders, reader->known_count,
                                                         sizeof key, compare_shaders)
                                               : NULL;
    const json_t *added = json_object_getn(reader->added, digits, HASH_DIGITS);
    if (known || added)
        return known ? known : &search->shaders[json_integer_value(added)];
    size_t count = search->shader_count++;
    if ((count & (count - 1)) == 0)
        search->shaders =
            cli_allocated(reallocarray(search->shaders, count ? 2 * count : 1, sizeof key));
    json_object_setn_new(reader->added, digits, HASH_DIGITS, json_integer((json_int_t)count));
    search->shaders[count] = key;
    return &search->shaders[count];
}

/* "NAME took 1.0 us and changed it". Threads may mix the lines of one shader; then any step may
 * have changed it. */
static void read_step(const whittle_passes *passes, bisect_shader *shader, const char *text)
{
    if (!strstr(text, " and changed ") || !passes->count)
        return;
    size_t step = shader->next_step++ % passes->count;
    const char *name = whittle_pass_at(passes->steps[step])->name;
    if (strncmp(text, name, strlen(name)) == 0 && text[strlen(name)] == ' ')
        shader->changed_by[step] |= strstr(text, " and changed it") != NULL;
    else
        memset(shader->changed_by, true, sizeof shader->changed_by);
}

static void read_line(log_reader *reader, const char *line)
{
    static const char start[] = "whittle: shader ";
    if (strncmp(line, start, strlen(start)) != 0 ||
        strspn(line + strlen(start), "0123456789abcdef") != HASH_DIGITS)
        return;
    bisect_shader *shader = find_shader(reader, line + strlen(start));
    const char *rest = line + strlen(start) + HASH_DIGITS;
    if (strncmp(rest, ": ", 2) == 0 && reader->finds_suspects)
        read_step(&reader->search->passes, shader, rest + 2);
    if (*rest != ' ' || !strstr(rest, " bytes in "))
        return;
    snprintf(shader->stage, sizeof shader->stage, "%.*s", (int)strcspn(rest + 1, " "), rest + 1);
    bool changed = strstr(rest, ", changed by ") || strstr(rest, ", fuzzed with ");
    if (reader->finds_suspects)
        shader->is_suspect |= changed;
    else
        reader->changed_stranger |= changed && !shader->is_chosen;
}

/* Returns whether the passes changed a shader that was not chosen. */
static bool read_log(bisection *search, const char *path, bool finds_suspects)
{
    FILE *log = fopen(path, "re");
    if (!log)
        return false;
    log_reader reader = {search, finds_suspects, search->shader_count, cli_allocated(json_object()),
                         false};
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, log) > 0)
        read_line(&reader, line);
    if (search->shader_count > reader.known_count)
        qsort(search->shaders, search->shader_count, sizeof *search->shaders, compare_shaders);
    json_decref(reader.added);
    free(line);
    fclose(log);
    unlink(path);
    return reader.changed_stranger;
}

/* ---- Running ---- */

char *bisect_describe(bisect_ending ending)
{
    if (ending.outcome == CLI_TIMED_OUT)
        return cli_format("a timeout");
    if (ending.outcome == CLI_SIGNALLED)
        return cli_format("signal %d (%s)", ending.status, strsignal(ending.status));
    return cli_format("exit status %d", ending.status);
}

static bool is_same(bisect_ending first, bisect_ending second)
{
    return first.outcome == second.outcome && first.status == second.status;
}

typedef struct run_result {
    bisect_ending ending;
    bool changed_stranger;
} run_result;

static run_result run_once(bisection *search, const char *what, bool finds_suspects)
{
    cli_launch *launch = &search->launch;
    cli_process process = {.outcome = CLI_CANCELLED};
    cli_process_options options = {
        .argv = (const char *const *)search->command,
        .environment = cli_launch_environment(launch),
        .timeout = search->timeout,
        .output = search->shows_output ? CLI_OUTPUT_TO_STDERR : CLI_OUTPUT_DISCARD,
    };
    if (!search->shows_output)
        cli_progress("run %u, %s", search->run_count + 1, what);
    search->stopped = !options.environment || !cli_process_run(&process, &options) ||
                      process.outcome == CLI_CANCELLED;
    run_result result = {.ending = {process.outcome, process.status}};
    if (search->stopped)
        return result;
    result.changed_stranger = read_log(search, cli_launch_get(launch, "log_file"), finds_suspects);
    char *ending = bisect_describe(result.ending);
    cli_note("run %u, %s: %s", ++search->run_count, what, ending);
    free(ending);
    return result;
}

static run_result run_repeatedly(bisection *search, const char *what, bool finds_suspects)
{
    cli_launch_set(&search->launch, "log", finds_suspects ? "debug" : "info");
    run_result first = run_once(search, what, finds_suspects);
    for (uint64_t i = 1; i < search->repeats && !search->stopped && !first.changed_stranger; i++) {
        run_result again = run_once(search, what, finds_suspects);
        first.changed_stranger = again.changed_stranger;
        if (!search->stopped && !again.changed_stranger && !is_same(again.ending, first.ending)) {
            cli_error("the command is flaky: with the same settings it ends in two ways");
            search->stopped = true;
        }
    }
    return first;
}

static bool has_difference(const bisection *search)
{
    size_t suspect_count = 0;
    for (size_t i = 0; i < search->shader_count; i++)
        suspect_count += search->shaders[i].is_suspect;
    if (!cli_launch_layer_loaded(&search->launch)) {
        cli_launch_note_not_loaded(search->command[0]);
    } else if (is_same(search->with, search->without)) {
        cli_error("the command ends alike with and without the passes, which changed %zu of its "
                  "%zu shaders",
                  suspect_count, search->shader_count);
    } else if (suspect_count == 0) {
        cli_error(
            "the command is flaky: it ended in two ways, though the passes changed no shader");
    } else {
        cli_note("the passes changed %zu of %zu shaders", suspect_count, search->shader_count);
        return true;
    }
    return false;
}

bool bisect_run_both_ends(bisection *search)
{
    cli_launch *launch = &search->launch;
    if (!cli_launch_environment(launch)) /* for its folder */
        return false;
    char *log = cli_format("%s/log", launch->folder);
    const char *given = cli_launch_get(launch, "only");
    char *only = cli_format("%s", given ? given : "all");
    cli_launch_set(launch, "log_file", log);
    cli_launch_set(launch, "only", "none");
    search->without = run_repeatedly(search, "without the passes", false).ending;
    cli_launch_set(launch, "only", only);
    if (!search->stopped)
        search->with = run_repeatedly(search, "with the passes", true).ending;
    free(only);
    free(log);
    return !search->stopped && has_difference(search);
}

char *bisect_list_chosen(const bisection *search, size_t *count)
{
    const bisect_shader *shaders = search->shaders;
    *count = 0;
    for (size_t i = 0; i < search->shader_count; i++)
        *count += shaders[i].is_chosen;
    char *list = NULL;
    size_t size = 0;
    FILE *text = cli_allocated(open_memstream(&list, &size));
    for (size_t i = 0; i < search->shader_count; i++) {
        size_t first = i;
        if (!shaders[first].is_chosen)
            continue;
        while (*count > LONGEST_LIST && i + 1 < search->shader_count && shaders[i + 1].is_chosen)
            i++;
        fprintf(text, "%s%016" PRIx64, ftell(text) ? "," : "", shaders[first].hash);
        if (i > first)
            fprintf(text, "..%016" PRIx64, shaders[i].hash);
    }
    fclose(text);
    return cli_allocated(list);
}

static bool run_chosen(bisection *search, const whittle_passes *passes)
{
    run_result result = {.changed_stranger = true};
    for (int attempt = 0; result.changed_stranger && !search->stopped; attempt++) {
        if (attempt == MOST_ATTEMPTS) {
            cli_error("the command makes new shaders in every run; narrow the search with --only");
            search->stopped = true;
            break;
        }
        size_t count;
        char *only = bisect_list_chosen(search, &count);
        char *what = cli_format("%d pass%s on %zu shader%s", passes->count,
                                passes->count == 1 ? "" : "es", count, count == 1 ? "" : "s");
        cli_launch_set(&search->launch, "only", only);
        result = run_repeatedly(search, what, false);
        free(what);
        free(only);
    }
    return !search->stopped && is_same(result.ending, search->with);
}

bool bisect_matches(bisection *search, const whittle_passes *passes)
{
    size_t count;
    char *only = bisect_list_chosen(search, &count);
    char *list = cli_pass_list(passes);
    char *key = cli_format("%s %s", list, only);
    const json_t *known = json_object_get(search->verdicts, key);
    cli_launch_set(&search->launch, "passes", list);
    bool matches = !search->stopped && (known ? json_is_true(known) : run_chosen(search, passes));
    json_object_set_new(search->verdicts, key, json_boolean(matches));
    search->match_count += matches;
    free(key);
    free(list);
    free(only);
    return matches;
}
