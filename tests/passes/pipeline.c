/* Lists of passes as users type them, and what the pipeline reports and allocates. */
#include "tests/generator/generator.h"
#include "tests/passes/shapes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *parsed(const char *list)
{
    whittle_passes passes;
    char message[2048];
    if (!whittle_parse_passes(list, &passes, message, sizeof message))
        return test_format("%s", message);
    const char *names = "";
    for (size_t step = 0; step < passes.count; step++)
        names = test_format("%s%s%s", names, step ? " " : "",
                            whittle_pass_at(passes.steps[step])->name);
    return names;
}

Test(pipeline, reads_lists_however_they_are_typed)
{
    const char *spellings[] = {"merge-return,lcssa",
                               " Merge_Return ; LCSSA\r\n",
                               "\xef\xbb\xbf\"merge-return, lcssa,\"",
                               "merge-return:none:lcssa",
                               "merge-return,\xc2\xa0lcssa",
                               "-eliminate-dead-const",
                               "default -eliminate-dead-const"};
    for (size_t index = 0; index < sizeof spellings / sizeof *spellings; index++)
        cr_assert_str_eq(parsed(spellings[index]), "merge-return lcssa", "%s", spellings[index]);
    cr_assert_str_eq(parsed("+ccp -lcssa"), "merge-return eliminate-dead-const ccp");
    cr_assert_str_eq(parsed("lcssa,lcssa"), "lcssa lcssa");
    cr_assert_str_empty(parsed(" "));
    cr_assert_str_eq(parsed("o"), parsed("O"));
    cr_assert_null(strstr(parsed("O,-ssa-rewrite"), "ssa-rewrite"));
}

Test(pipeline, names_what_is_wrong_with_a_list_and_all_that_is_right)
{
    const char *message = parsed("lcssa,merge-returns");
    test_assert_contains(message, "no pass or preset is called 'merge-returns'");
    for (size_t index = 0; whittle_pass_at(index); index++)
        test_assert_contains(message, whittle_pass_at(index)->name);
    test_assert_contains(parsed("merge"), "called 'merge'");
    test_assert_contains(parsed("+"), "no pass or preset");
    test_assert_contains(parsed("-O"), "write a preset without it");
    test_assert_contains(parsed(snippet_repeat("ccp,", 128)), "past 127 steps");

    whittle_passes passes = {.count = 1};
    char small[8];
    cr_assert(!whittle_parse_passes("lcssa,lcssa,what", &passes, small, sizeof small));
    cr_assert(passes.count == 1 && strlen(small) == 7);
}

Test(pipeline, tells_which_lists_need_a_pipelines_values)
{
    whittle_passes passes;
    cr_assert(whittle_parse_passes("specialize", &passes, NULL, 0) &&
              whittle_passes_specialize(&passes));
    cr_assert(whittle_parse_passes("O", &passes, NULL, 0) && !whittle_passes_specialize(&passes));
}

static void log_event(void *user, const whittle_event *event)
{
    const char **log = user;
    if (event->kind == WHITTLE_PASS_OUTPUT)
        test_assert_valid((cli_module){(uint32_t *)event->words, event->word_count});
    const char *marks[] = {event->pass, event->changed ? "+" : "=", "!", ";"};
    *log = test_format("%s%s", *log, marks[event->kind]);
}

Test(pipeline, reports_each_pass_and_who_changed_the_module)
{
    cli_module input = SNIPPET(.body = "if %c { OpReturn } OpReturn");
    const char *log = "";
    whittle_options options = {.snapshots = true, .on_event = log_event, .user = (void *)&log};
    whittle_result result;
    cr_assert(whittle_optimize(input.words, input.word_count, &options, &result) ==
              WHITTLE_CHANGED);
    cr_assert_str_eq(log, "merge-return+;lcssa=;eliminate-dead-const+;");
    cr_assert(result.changed_by == 5);

    whittle_result again;
    cr_assert(whittle_optimize(result.words, result.word_count, NULL, &again) == WHITTLE_UNCHANGED);
    cr_assert_null(again.words);
    whittle_release(&result, NULL);

    options.passes = &(whittle_passes){1, {200}};
    cr_assert(whittle_optimize(input.words, input.word_count, &options, &result) ==
              WHITTLE_UNSUPPORTED);
}

typedef struct rationing {
    size_t calls, failing_call, live;
} rationing;

/* Fresh memory is dirty, so that output which depended on it would show. */
static void *allocate(void *user, size_t size)
{
    rationing *state = user;
    void *memory = ++state->calls == state->failing_call ? NULL : malloc(size);
    state->live += memory != NULL;
    return memory ? memset(memory, (int)state->calls, size) : NULL;
}

static void release(void *user, void *memory)
{
    ((rationing *)user)->live--;
    free(memory);
}

static void fail_each_allocation(cli_module input, const char *list)
{
    whittle_passes passes;
    cr_assert(whittle_parse_passes(list, &passes, NULL, 0));
    for (size_t call = 1;; call++) {
        rationing state = {.failing_call = call};
        whittle_allocator allocator = {allocate, release, &state};
        whittle_result result;
        whittle_optimize(input.words, input.word_count,
                         &(whittle_options){.passes = &passes, .allocator = &allocator}, &result);
        bool failed = state.calls >= call;
        cr_assert(failed == (result.status == WHITTLE_NO_MEMORY), "%s, call %zu", list, call);
        cr_assert(result.status != WHITTLE_CHANGED ||
                  test_identical((cli_module){result.words, result.word_count},
                                 test_try_unverified(input, list).module));
        whittle_release(&result, &allocator);
        cr_assert(state.live == 0, "%s leaks when call %zu fails", list, call);
        if (!failed) {
            cr_assert(call > 1);
            return;
        }
    }
}

Test(pipeline, survives_the_failure_of_any_allocation)
{
    for (generator_form form = 0; form < GENERATOR_FORM_COUNT; form++) {
        generator_options options = generator_early_returns(1, form, 20000);
        generator_program program = generator_generate(&options);
        cli_module input = {test_keep(program.words), program.word_count};
        for (size_t index = 0; whittle_preset_at(index); index++)
            fail_each_allocation(input, whittle_preset_at(index)->name);
    }
}

/* Mappings that were advised so have the flag "hg", whether or not the kernel follows the advice.
 */
static size_t count_huge_mappings(void)
{
    FILE *maps = fopen("/proc/self/smaps", "r");
    cr_assert(maps);
    size_t count = 0;
    for (char line[1024]; fgets(line, sizeof line, maps);)
        count += strncmp(line, "VmFlags:", strlen("VmFlags:")) == 0 && strstr(line, " hg");
    fclose(maps);
    return count;
}

static void note_huge_mappings(void *most, const whittle_event *event)
{
    if (event->kind == WHITTLE_PASS_END)
        *(size_t *)most = count_huge_mappings();
}

Test(pipeline, a_large_module_takes_huge_pages_and_gives_them_back)
{
    if (access("/sys/kernel/mm/transparent_hugepage", F_OK) != 0)
        cr_skip_test("the kernel has no huge pages");
    generator_options shape = generator_early_returns(1, GENERATOR_SSA, 1200000);
    generator_program program = generator_generate(&shape);
    test_keep(program.words);
    size_t before = count_huge_mappings();
    size_t during = 0;
    whittle_options options = {.on_event = note_huge_mappings, .user = &during};
    whittle_result mapped;
    cr_assert(whittle_optimize(program.words, program.word_count, &options, &mapped) ==
              WHITTLE_CHANGED);
    cr_assert(during > before && count_huge_mappings() == before);

    whittle_result allocated;
    options.allocator = &(whittle_allocator){allocate, release, &(rationing){0}};
    whittle_optimize(program.words, program.word_count, &options, &allocated);
    cr_assert(during == before);
    cr_assert(test_identical((cli_module){test_keep(mapped.words), mapped.word_count},
                             (cli_module){test_keep(allocated.words), allocated.word_count}));
}
