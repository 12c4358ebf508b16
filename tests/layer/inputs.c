/* Hard input through the layer under each preset, on a thread with a small stack: modules that are
 * deep, long or damaged. WHITTLE_TEST_LAYER_ROUNDS says how many damaged ones. */
#include "tests/layer/job.h"

#include "tests/generator/generator.h"

#include <stdlib.h>
#include <string.h>

static const char *const presets[] = {"default", "O", "specialize"};

typedef struct tally {
    VkDevice device;
    cli_module *modules;
    size_t module_count;
    unsigned rounds, changed;
} tally;

static cli_module generated(generator_options options)
{
    generator_program program = generator_generate(&options);
    return (cli_module){test_keep(program.words), program.word_count};
}

static void send(tally *run, cli_module code)
{
    uint32_t value = 1;
    VkSpecializationInfo values = value_of_1(&value);
    VkComputePipelineCreateInfo info = compute_info(create_module(run->device, code), NULL);
    info.stage.pSpecializationInfo = &values;
    run->changed += !pipeline_gets(run->device, &info, code);
    vkDestroyShaderModule(run->device, info.stage.module, NULL);
}

static void run_under(const char *preset, void *(*function)(void *), tally *run)
{
    set_setting("PASSES", preset);
    fixture mock = fixture_open();
    run->device = mock.device;
    run->changed = 0;
    pthread_join(start_thread(function, run), NULL);
    fixture_close(&mock);
}

static void *send_each(void *argument)
{
    tally *run = argument;
    for (size_t i = 0; i < run->module_count; i++)
        send(run, run->modules[i]);
    return NULL;
}

Test(inputs, deep_and_long_modules_need_little_stack)
{
    cli_module modules[] = {
        generated((generator_options){.shape = GENERATOR_NESTING, .count = 900}),
        generated((generator_options){.shape = GENERATOR_RETURNING_LOOPS, .count = 2000}),
        generated((generator_options){.shape = GENERATOR_CALL_TREE, .count = 2000}),
    };
    tally run = {.modules = modules, .module_count = sizeof modules / sizeof *modules};
    for (size_t i = 0; i < sizeof presets / sizeof *presets; i++) {
        run_under(presets[i], send_each, &run);
        cr_assert_eq(run.changed, run.module_count, "%s: %s", presets[i], logged());
    }
}

static void damage(cli_module module, uint64_t *seed)
{
    uint32_t *word = &module.words[generator_random(seed) % module.word_count];
    uint32_t noise = (uint32_t)generator_random(seed);
    const uint32_t choices[] = {noise, noise % (module.words[3] | 1), *word ^ 1U << noise % 32,
                                module.words[noise % module.word_count]};
    *word = choices[generator_random(seed) % (sizeof choices / sizeof *choices)];
}

static void *send_damaged(void *argument)
{
    tally *run = argument;
    uint64_t seed = 1;
    for (unsigned round = 0; round < run->rounds; round++) {
        cli_module sound = run->modules[round % run->module_count];
        cli_module copy = sound;
        if (round % 16 == 0)
            copy.word_count = 5 + generator_random(&seed) % (sound.word_count - 5);
        copy.words = memcpy(cli_allocated(malloc(size_of(copy))), sound.words, size_of(copy));
        for (unsigned i = 0; i <= round % 3; i++)
            damage(copy, &seed);
        send(run, copy);
        free(copy.words);
    }
    return NULL;
}

Test(inputs, damaged_modules_are_rewritten_or_passed_on)
{
    cli_module modules[41];
    tally run = {.modules = modules, .rounds = chosen_rounds(500)};
    for (uint64_t seed = 0; run.module_count < sizeof modules / sizeof *modules; seed++) {
        generator_options options = generator_varied(seed, seed % GENERATOR_FORM_COUNT);
        options.features &= ~GENERATOR_FRAGMENT;
        modules[run.module_count++] = generated(options);
    }
    set_setting("SKIP", "vertex"); /* so that the layer scans the entry points too */
    for (size_t i = 0; i < sizeof presets / sizeof *presets; i++) {
        run_under(presets[i], send_damaged, &run);
        cr_log_info("%s changed %u of %u", presets[i], run.changed, run.rounds);
        cr_assert(run.changed > 0 && run.changed < run.rounds);
    }
}
