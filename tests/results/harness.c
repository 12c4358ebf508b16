/* Runs generated programs with and without the layer, and compares their results. */
#include "harness.h"

#include "cli/support/file.h"
#include "cli/support/module_file.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const cli_target vulkan = {.environment = "vulkan1.2"};

/* LLVM's own optimizer would double the time that lavapipe takes. */
__attribute__((constructor)) static void hurry_lavapipe(void)
{
    setenv("GALLIVM_PERF", "nopt", 0);
}

static uint64_t number_or(const char *name, uint64_t usual)
{
    const char *text = getenv(name);
    cr_assert(!text || cli_parse_number(name, text, 0, UINT32_MAX, &usual));
    return usual;
}

seed_range chosen_seeds(uint64_t usual_count)
{
    uint64_t first = number_or("WHITTLE_TEST_SEED", 1);
    return (seed_range){first, first + number_or("WHITTLE_TEST_PROGRAMS", usual_count)};
}

subject make_subject(generator_options options)
{
    return (subject){.options = options, .program = generator_generate(&options)};
}

subject varied_subject(uint64_t seed)
{
    return make_subject(generator_varied(seed, seed % GENERATOR_FORM_COUNT));
}

void free_subject(subject *tested)
{
    free(tested->program.words);
}

cli_module subject_module(const subject *tested)
{
    return (cli_module){tested->program.words, tested->program.word_count};
}

static bool is_fragment(const subject *tested)
{
    return tested->options.features & GENERATOR_FRAGMENT;
}

driver_buffer run_subject(driver *gpu, const subject *tested, driver_route route)
{
    const generator_program *program = &tested->program;
    VkSpecializationMapEntry entries[GENERATOR_MAX_CONSTANTS];
    for (uint32_t i = 0; i < program->constant_count; i++) {
        const generator_constant *constant = &program->constants[i];
        uint32_t offset = i * sizeof *constant + offsetof(generator_constant, bits);
        entries[i] = (VkSpecializationMapEntry){constant->id, offset, constant->size};
    }
    VkSpecializationInfo values = {program->constant_count, entries, sizeof program->constants,
                                   program->constants};
    driver_shader shader = {program->words, program->word_count, .specialization = &values,
                            .route = route};
    driver_buffer result;
    VkResult status = is_fragment(tested) ? driver_run_fragment(gpu, &shader, &result)
                                          : driver_run_compute(gpu, &shader, &result);
    cr_assert_eq(status, VK_SUCCESS, "seed %" PRIu64 ": the driver gave %d", tested->options.seed,
                 status);
    return result;
}

static driver *bare_driver;

static void close_bare_driver(void)
{
    driver_close(bare_driver);
}

const driver_buffer *expected_result(subject *tested)
{
    if (!bare_driver) {
        bare_driver = driver_open(NULL);
        atexit(close_bare_driver);
    }
    if (!tested->has_expected)
        tested->expected = run_subject(bare_driver, tested, DRIVER_MODULE);
    tested->has_expected = true;
    return &tested->expected;
}

void report(const subject *tested, const char *passes, const char *problem)
{
    const generator_options *options = &tested->options;
    const char *form = generator_form_names[options->form];
    const char *folder = test_format("%s/tests/failures", test_variable("WHITTLE_TEST_BUILD"));
    const char *path = test_format("%s/%s-%" PRIu64 "-%s.spv", folder,
                                   generator_shape_names[options->shape], options->seed, form);
    cli_module module = subject_module(tested);
    cr_assert(cli_make_folder(folder) && cli_save_module(path, &module));

    const char *values = "";
    for (uint32_t i = 0; i < tested->program.constant_count; i++) {
        const generator_constant *constant = &tested->program.constants[i];
        values = test_format("%s %u=0x%" PRIx64, values, constant->id, constant->bits);
    }
    cr_expect_fail("seed %" PRIu64 ", %s form, passes %s: %s\nsaved as %s%s%s", options->seed, form,
                   passes, problem, path, *values ? ", specialized with" : "", values);
}

/* The library gives the layer's output, since that depends on the input and the options alone. */
static whittle_result optimize(const char *list, const subject *tested)
{
    whittle_passes passes;
    char message[1000];
    cr_assert(whittle_parse_passes(list, &passes, message, sizeof message), "%s", message);

    const generator_program *program = &tested->program;
    whittle_spec_value values[GENERATOR_MAX_CONSTANTS] = {0};
    for (uint32_t i = 0; i < program->constant_count; i++)
        values[i] =
            (whittle_spec_value){program->constants[i].id, program->constants[i].bits, NULL};
    whittle_specialization specialization = {values, program->constant_count, "main",
                                             WHITTLE_ANY_MODEL};
    whittle_options options = {.passes = &passes, .verify = true};
    if (whittle_passes_specialize(&passes))
        options.specialization = &specialization;
    whittle_result result;
    whittle_optimize(program->words, program->word_count, &options, &result);
    return result;
}

static void compare_results(trial *layer, subject *tested, driver_route route, size_t output_words)
{
    const driver_buffer *expected = expected_result(tested);
    if (!layer->gpu)
        layer->gpu = driver_open(&(driver_options){
            .layer = true, .passes = layer->passes, .validation = layer->validation});
    route = layer->gpu->has_route[route] ? route : DRIVER_MODULE;
    driver_buffer actual = run_subject(layer->gpu, tested, route);

    const char *log = test_keep(driver_take_log(layer->gpu));
    if (!strstr(log, test_format(" %zu -> %zu bytes", tested->program.word_count * sizeof(uint32_t),
                                 output_words * sizeof(uint32_t))))
        report(tested, layer->passes, test_format("the layer handed down other code:\n%s", log));
    if (layer->gpu->validation_messages > 0)
        report(tested, layer->passes, "the validation layer objects");
    layer->gpu->validation_messages = 0;

    int word = driver_first_difference(expected, &actual);
    if (word >= 0)
        report(tested, layer->passes,
               test_format("word %d is %#x, and %#x without the layer", word, actual.words[word],
                           expected->words[word]));
}

bool check(trial *layer, subject *tested, driver_route route)
{
    whittle_result result = optimize(layer->passes, tested);
    if (result.status > WHITTLE_UNCHANGED)
        report(tested, layer->passes, result.message);
    if (result.status != WHITTLE_CHANGED)
        return false;
    char *error = NULL;
    if (cli_validate(&(cli_module){result.words, result.word_count}, &vulkan, &error))
        compare_results(layer, tested, route, result.word_count);
    else
        report(tested, layer->passes, test_format("the output is invalid: %s", error));
    free(error);
    whittle_release(&result, NULL);
    return true;
}

void end_trial(trial *layer)
{
    if (layer->gpu)
        driver_close(layer->gpu);
    layer->gpu = NULL;
}
