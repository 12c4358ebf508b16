/* What holds for any module: variants are valid, a log gives the same bytes again, and any records
 * give a valid module. */
#include "fixture.h"

#include "tests/corpus/checks.h"
#include "tests/results/harness.h"
#include "tests/support/find.h"

#include <inttypes.h>
#include <string.h>

enum {
    /* Unless WHITTLE_TEST_EXHAUSTIVE is set, one in so many modules of the corpus is taken. */
    CORPUS_SAMPLING = 10,
    DAMAGES_PER_PROGRAM = 100
};

static void expect_valid(const specimen *tested, const fuzz_variant *variant, const char *what)
{
    char *error = NULL;
    if (variant->status > WHITTLE_UNCHANGED)
        cr_expect_fail("%s, %s: %s", tested->path, what, variant->message);
    else if (variant->words && !cli_validate(&(cli_module){variant->words, variant->word_count},
                                             &tested->target, &error))
        cr_expect_fail("%s, %s: %s", tested->path, what, error);
    free(error);
}

static void check_replay(const specimen *tested, const fuzz_variant *variant)
{
    char *text = cli_allocated(fuzz_print_log(&variant->log));
    fuzz_log log;
    char message[WHITTLE_MESSAGE_SIZE];
    cr_assert(fuzz_parse_log(text, strlen(text), &log, message), "%s", message);
    fuzz_variant again;
    fuzz_replay(tested->module.words, tested->module.word_count, log.records, log.count, &again);
    cr_expect(again.log.count == log.count && test_identical(module_of(&again), module_of(variant)),
              "%s replays to other bytes", tested->path);
    fuzz_variant_free(&again);
    fuzz_log_free(&log);
    free(text);
}

/* Deletes records, or gives them fields of others. */
static void check_edited_log(const specimen *tested, const fuzz_log *log, bool deletes,
                             uint64_t seed)
{
    fuzz_record *records = cli_allocated(calloc(log->count, sizeof *records));
    size_t count = 0;
    uint64_t rarity = 2 + seed % 30;
    for (size_t index = 0; index < log->count; index++) {
        bool is_hit = generator_random(&seed) % rarity == 0;
        if (is_hit && deletes)
            continue;
        fuzz_record *record = &records[count++];
        *record = log->records[index];
        const fuzz_record *other = &log->records[generator_random(&seed) % (index + 1)];
        if (is_hit)
            record->fields[seed % 3].value = other->fields[generator_random(&seed) % 2].value;
    }
    fuzz_variant variant;
    fuzz_replay(tested->module.words, tested->module.word_count, records, count, &variant);
    expect_valid(tested, &variant, deletes ? "a subset of the log" : "a garbled log");
    fuzz_variant_free(&variant);
    free(records);
}

/* Returns the kinds that were used, as bits. */
static uint64_t check_variant(const specimen *tested, uint64_t seed)
{
    fuzz_variant variant;
    fuzz_generate(tested->module.words, tested->module.word_count, &(fuzz_options){.seed = seed},
                  &variant);
    expect_valid(tested, &variant, test_format("seed %" PRIu64, seed));
    uint64_t kinds = 0;
    if (variant.status == WHITTLE_CHANGED) {
        check_replay(tested, &variant);
        check_edited_log(tested, &variant.log, true, seed);
        check_edited_log(tested, &variant.log, false, seed);
        specimen fuzzed = {test_format("%s, seed %" PRIu64, tested->path, seed),
                           module_of(&variant), tested->target};
        check_passes(&fuzzed, "O");
        for (size_t index = 0; index < variant.log.count; index++)
            kinds |= UINT64_C(1) << variant.log.records[index].kind;
    }
    fuzz_variant_free(&variant);
    return kinds;
}

static void expect_every_kind(uint64_t kinds)
{
    for (size_t index = 0; fuzz_kind_description(index); index++)
        cr_expect(kinds >> index & 1, "%s is never used", fuzz_kind_description(index)->name);
}

Test(properties, generated_programs)
{
    uint64_t kinds = 0;
    seed_range seeds = chosen_seeds(30);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        subject program = varied_subject(seed);
        specimen tested = {
            test_format("program %" PRIu64, seed), subject_module(&program), {"vulkan1.2", 0}};
        kinds |= check_variant(&tested, seed);
        free_subject(&program);
    }
    expect_every_kind(kinds);
}

static void check_folder(const char *name, const char *pattern)
{
    test_files files = test_find_files(test_shared_path(name), pattern);
    size_t step = getenv("WHITTLE_TEST_EXHAUSTIVE") ? 1 : CORPUS_SAMPLING;
    uint64_t seed = chosen_seeds(1).first;
    uint64_t kinds = 0;
    for (size_t index = seed % step; index < files.count; index += step) {
        specimen tested = {.path = files.paths[index]};
        if (load_specimen(&tested) && choose_target(&tested))
            kinds |= check_variant(&tested, seed + index);
    }
    expect_every_kind(kinds);
    test_free_files(&files);
}

Test(properties, samples)
{
    check_folder("corpus/samples", "*.spv");
}

Test(properties, captured)
{
    check_folder("corpus/captured", "*.spv");
}

Test(properties, assembly)
{
    check_folder("corpus/assembly", "*.spvasm");
}

Test(properties, the_variant_depends_on_the_seed_alone)
{
    subject program = varied_subject(1);
    fuzz_variant variants[3];
    for (size_t index = 0; index < 3; index++) {
        fuzz_options options = {.seed = index / 2, .count = 200};
        fuzz_generate(program.program.words, program.program.word_count, &options,
                      &variants[index]);
        cr_assert_eq(variants[index].log.count, 200);
    }
    cr_assert(test_identical(module_of(&variants[0]), module_of(&variants[1])));
    cr_assert(!test_identical(module_of(&variants[0]), module_of(&variants[2])));
    for (size_t index = 0; index < 3; index++)
        fuzz_variant_free(&variants[index]);
    free_subject(&program);
}

/* Programs do ship invalid shaders, and the fuzzer meets them inside their process. */
Test(properties, damaged_modules_are_refused_or_transformed)
{
    size_t transformed = 0;
    size_t refused = 0;
    seed_range seeds = chosen_seeds(10);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        subject program = varied_subject(seed);
        uint32_t *words = program.program.words;
        size_t count = program.program.word_count;
        uint64_t random = seed;
        for (unsigned round = 0; round < DAMAGES_PER_PROGRAM; round++) {
            size_t at = generator_random(&random) % count;
            uint32_t sound = words[at];
            words[at] = words[generator_random(&random) % count];
            fuzz_variant variant;
            fuzz_generate(words, count, &(fuzz_options){.seed = round}, &variant);
            cr_assert(variant.status <= WHITTLE_UNCHANGED || (*variant.message && !variant.words));
            transformed += variant.status == WHITTLE_CHANGED;
            refused += variant.status == WHITTLE_MALFORMED;
            fuzz_variant_free(&variant);
            words[at] = sound;
        }
        free_subject(&program);
    }
    cr_assert(transformed > 0 && refused > 0);
}
