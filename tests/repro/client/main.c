/* A Vulkan program that runs the shaders in the files that it is given, and prints a checksum of
 * each result. A name with ".frag" is drawn, one with ".comp" is dispatched with constant 3 true
 * and false, and any other only becomes a module. */
#include "cli/support/file.h"
#include "cli/support/message.h"
#include "tests/support/driver_internal.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static void run(driver *gpu, const char *path, driver_shader shader)
{
    driver_buffer result;
    if (strstr(path, ".frag")) {
        DRIVER_MUST(driver_run_fragment(gpu, &shader, &result));
    } else if (strstr(path, ".comp")) {
        VkBool32 value;
        VkSpecializationInfo constants = {1, &(VkSpecializationMapEntry){3, 0, sizeof value},
                                          sizeof value, &value};
        shader.specialization = &constants;
        for (value = VK_FALSE; value <= VK_TRUE; value++)
            DRIVER_MUST(driver_run_compute(gpu, &shader, &result));
    } else {
        VkShaderModuleCreateInfo info = driver_module_info(&shader);
        VkShaderModule module;
        DRIVER_MUST(vkCreateShaderModule(gpu->device, &info, NULL, &module));
        vkDestroyShaderModule(gpu->device, module, NULL);
        return;
    }
    printf("checksum %08" PRIx32 "\n", (uint32_t)XXH3_64bits(&result, sizeof result));
}

int main(int argc, char **argv)
{
    /* The test driver would put its own values in place of these. */
    const char *settings[] = {
        "VK_WHITTLE_LOG", NULL, "VK_WHITTLE_LOG_FILE", NULL, "VK_WHITTLE_PASSES", NULL, NULL};
    for (const char **pair = settings; *pair; pair += 2)
        pair[1] = getenv(pair[0]);
    driver *gpu = driver_open(&(driver_options){.settings = settings});
    remove(gpu->log_path); /* which a crash would leave behind */
    for (int i = 1; i < argc; i++) {
        size_t size;
        uint32_t *words = cli_allocated(cli_read_file(argv[i], &size));
        run(gpu, argv[i], (driver_shader){.words = words, .word_count = size / sizeof *words});
        free(words);
    }
    driver_close(gpu);
    return EXIT_SUCCESS;
}
