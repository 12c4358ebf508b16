/* The sets of modules that are measured: folders of real ones, and generated ones. */
#include "bench.h"

#include "cli/support/file.h"
#include "cli/support/module_file.h"
#include "tests/support/find.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    size_t bytes; /* 0 for the tests' small, varied programs */
    uint64_t seeds;
} generated_sets[] = {{"40k", 40000, 15}, {"300k", 300000, 2}, {"varied", 0, 100}};

/* Takes over the name and the words. */
static void add(bench_set *set, char *name, cli_module code)
{
    for (size_t i = 0; i < set->count; i++) {
        cli_module other = set->modules[i].code;
        if (other.word_count == code.word_count &&
            memcmp(other.words, code.words, code.word_count * sizeof(uint32_t)) == 0) {
            free(name);
            free(code.words);
            return;
        }
    }
    set->modules = cli_allocated(realloc(set->modules, (set->count + 1) * sizeof *set->modules));
    set->modules[set->count++] = (bench_module){name, code};
}

cli_module bench_generate(generator_options options)
{
    generator_program program = generator_generate(&options);
    return (cli_module){program.words, program.word_count};
}

static void add_generated(bench_set *set, uint64_t seed, size_t bytes)
{
    for (generator_form form = 0; form < GENERATOR_FORM_COUNT; form++) {
        generator_options options =
            bytes ? generator_early_returns(seed, form, bytes) : generator_varied(seed, form);
        add(set, cli_format("%" PRIu64 "-%s", seed, generator_form_names[form]),
            bench_generate(options));
    }
}

static bool add_folder(bench_set *set, const char *folder)
{
    test_files files = test_find_files(folder, "*.spv");
    bool loaded = files.count > 0;
    if (!loaded)
        cli_error("%s holds no .spv file", folder);
    for (size_t i = 0; loaded && i < files.count; i++) {
        cli_module code;
        loaded = cli_load_module(files.paths[i], NULL, &code);
        if (loaded)
            add(set, cli_format("%s", files.paths[i] + strlen(folder) + 1), code);
    }
    test_free_files(&files);
    return loaded;
}

bool bench_load_set(const char *name, uint64_t seed, bench_set *set)
{
    *set = (bench_set){0};
    for (size_t i = 0; i < sizeof generated_sets / sizeof *generated_sets; i++) {
        if (strcmp(name, generated_sets[i].name) != 0)
            continue;
        for (uint64_t offset = 0; offset < generated_sets[i].seeds; offset++)
            add_generated(set, seed + offset, generated_sets[i].bytes);
        set->generated = true;
        return true;
    }
    const char *shared = getenv("WHITTLE_TEST_SHARED");
    if (!shared || cli_is_folder(name))
        return add_folder(set, name);
    char *folder = cli_format("%s/corpus/%s", shared, name);
    bool loaded = add_folder(set, folder);
    free(folder);
    return loaded;
}

void bench_free_set(bench_set *set)
{
    for (size_t i = 0; i < set->count; i++) {
        free(set->modules[i].name);
        free(set->modules[i].code.words);
    }
    free(set->modules);
}
