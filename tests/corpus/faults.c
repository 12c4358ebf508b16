/* Cases shaped after other optimizers' faults: each stays valid, meets its demand, and gives the
 * same buffer as without the layer. */
#include "demands.h"

#include "cli/support/module_file.h"
#include "tests/support/driver.h"
#include "tests/support/find.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_CASES = 100
};

typedef struct fault_case {
    specimen source;
    bool runs;
    driver_buffer expected;
} fault_case;

/* The word after `key` in the opening comment, or NULL. */
static const char *heading(const char *text, const char *key)
{
    const char *value = strstr(text, key);
    if (!value)
        return NULL;
    value += strlen(key);
    return test_format("%.*s", (int)strcspn(value, " \r\n"), value);
}

/* False if this glslang lacks an extension that the case needs. */
static bool compile(specimen *source)
{
    const char *text = test_read_file(source->path, NULL);
    source->target.environment = heading(text, " target: ");
    if (cli_is_assembly_path(source->path)) {
        cr_assert(cli_load_module(source->path, &source->target, &source->module));
        test_keep(source->module.words);
        return true;
    }
    const char *output = test_path("case.spv");
    const char *command[] = {"glslangValidator",
                             "--target-env",
                             source->target.environment,
                             source->path,
                             "-o",
                             output,
                             heading(text, " flags: "),
                             NULL};
    cli_process glslang = test_run((cli_process_options){.argv = command});
    if (!cli_process_succeeded(&glslang) && strstr(glslang.output, "extension not supported"))
        return false;
    cr_assert(cli_process_succeeded(&glslang), "%s", glslang.output);
    source->module = test_load_module(output);
    return true;
}

/* Constant 0, where a case has one, is a workgroup size or an array's length. */
static driver_buffer run(driver *gpu, const specimen *source)
{
    uint32_t value = 5;
    VkSpecializationMapEntry entry = {.size = sizeof value};
    VkSpecializationInfo values = {1, &entry, sizeof value, &value};
    driver_shader shader = {source->module.words, source->module.word_count,
                            .specialization = &values};
    driver_buffer result;
    cr_assert_eq(driver_run_compute(gpu, &shader, &result), VK_SUCCESS, "%s", source->path);
    return result;
}

static size_t load_cases(const test_files *files, fault_case *cases)
{
    driver *gpu = driver_open(NULL);
    size_t count = 0;
    for (size_t i = 0; i < files->count; i++) {
        fault_case *fault = &cases[count];
        *fault = (fault_case){.source.path = files->paths[i]};
        if (!compile(&fault->source) ||
            !cli_validate(&fault->source.module, &fault->source.target, NULL)) {
            cr_log_info("this toolchain is too old for %s", files->paths[i]);
            continue;
        }
        check_round_trip(&fault->source);
        fault->runs = !strstr(files->paths[i], ".norun");
        if (fault->runs)
            fault->expected = run(gpu, &fault->source);
        count++;
    }
    driver_close(gpu);
    return count;
}

static void check_result(driver *gpu, const fault_case *fault, const char *passes)
{
    driver_buffer actual = run(gpu, &fault->source);
    test_assert_contains(test_keep(driver_take_log(gpu)), "changed by");
    int word = driver_first_difference(&fault->expected, &actual);
    cr_expect_lt(word, 0, "%s under %s: word %d differs", fault->source.path, passes, word);
}

static void check_list(const fault_case *cases, size_t count, const char *passes, bool on_driver)
{
    driver *gpu =
        on_driver ? driver_open(&(driver_options){.layer = true, .passes = passes}) : NULL;
    for (const fault_case *fault = cases; fault < cases + count; fault++) {
        cli_module output = check_passes(&fault->source, passes);
        check_demands(&fault->source, passes, output);
        if (gpu && fault->runs && output.words != fault->source.module.words)
            check_result(gpu, fault, passes);
    }
    if (gpu)
        driver_close(gpu);
}

Test(faults, hold_under_every_preset_and_pass)
{
    static fault_case cases[MAX_CASES];
    test_files files = test_find_files(test_shared_path("cases/faults"), "*");
    cr_assert_leq(files.count, MAX_CASES);
    size_t count = load_cases(&files, cases);
    cr_assert_gt(4 * count, 3 * files.count);

    bool exhaustive = getenv("WHITTLE_TEST_EXHAUSTIVE");
    bool is_preset;
    const char *passes;
    for (size_t i = 0; (passes = pass_list_at(i, &is_preset)); i++)
        check_list(cases, count, passes, is_preset || exhaustive);
    test_free_files(&files);
}
