/* Creating an ubershader's module and pipeline on lavapipe, with and without the layer. */
#include "bench.h"

#include "tests/support/driver.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    UBERSHADER_BYTES = 700000
};

/* On a new device, so that nothing is cached. */
static double time_creation(const char *passes, cli_module module, uint32_t part)
{
    driver *gpu = driver_open(&(driver_options){.layer = passes != NULL, .passes = passes});
    VkSpecializationMapEntry entry = {.size = sizeof part};
    VkSpecializationInfo values = {1, &entry, sizeof part, &part};
    driver_shader shader = {module.words, module.word_count, .specialization = &values};
    VkPipeline pipeline;
    bench_timer timer = bench_start();
    VkResult result = driver_create_compute(gpu, &shader, &pipeline);
    double seconds = bench_stop(timer);

    char *log = driver_take_log(gpu);
    if (result != VK_SUCCESS || (passes && !strstr(log, "changed by")))
        exit(cli_error("the ubershader was not rewritten and built\n%s", log));
    free(log);
    vkDestroyPipeline(gpu->device, pipeline, NULL);
    driver_close(gpu);
    return seconds;
}

bool bench_ubershader(const bench_options *options)
{
    const char *passes = options->passes ? options->passes : "specialize";
    if (!bench_parse_passes(passes, &(whittle_passes){0}))
        return false;
    printf("== An ubershader's module and pipeline on lavapipe, without and with %s\n", passes);
    for (generator_form form = 0; form < GENERATOR_FORM_COUNT; form++) {
        cli_module module = bench_generate((generator_options){.seed = options->seed,
                                                               .form = form,
                                                               .shape = GENERATOR_UBERSHADER,
                                                               .bytes = UBERSHADER_BYTES});
        double without = 0;
        double with = 0;
        for (uint32_t round = 0; round < options->rounds; round++) {
            uint32_t part = round % GENERATOR_UBERSHADER_PARTS;
            without += time_creation(NULL, module, part) / (double)options->rounds;
            with += time_creation(passes, module, part) / (double)options->rounds;
        }
        printf("%-6s %zu KB: %.0f ms without, %.0f ms with: %.2fx (target 2x)\n",
               generator_form_names[form], module.word_count * sizeof(uint32_t) / 1000,
               without * 1e3, with * 1e3, without / with);
        free(module.words);
    }
    return true;
}
