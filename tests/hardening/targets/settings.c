/* The target for vk_layer_settings.txt, which the layer's own code reads from a file in memory. */
#include "tests/hardening/targets/target.h"

#include "layer/setting_sources.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    LINES = 12
};

/* The linker puts this in log_open's place, so that no input can name a file to write. */
void __wrap_log_open(layer_log *log, log_level level, const char *destination); // NOLINT
void __real_log_open(layer_log *log, log_level level, const char *destination); // NOLINT

void __wrap_log_open(layer_log *log, log_level level, const char *destination) // NOLINT
{
    (void)destination;
    __real_log_open(log, level, "/dev/null");
}

static void make_seed(target_input *input, uint64_t seed)
{
    static const char *const lines[] = {
        "passes = O, -loop-unroll",
        "passes = +ccp specialize",
        "passes = \"merge-return,LCSSA\" # why",
        "only = 3f00..7fff, a1b2, fragment",
        "skip = 0x0123456789abcdef vertex\r",
        "skip = all",
        "capture = ~/captures",
        "replace = 'a folder/../b'",
        "fuzz = 0x10",
        "verify = true",
        "log = debug",
        "log_file = stdout",
    };
    input->size = 0;
    for (size_t line = 0; line < LINES; line++)
        input->size += sprintf((char *)input->bytes + input->size, "whittle_optimizer.%s\n",
                               lines[target_pick(&seed, sizeof lines / sizeof *lines)]);
}

static int settings_file(void)
{
    static int file = -1;
    if (file < 0) {
        char path[32];
        file = memfd_create("settings", 0);
        snprintf(path, sizeof path, "/proc/self/fd/%d", file);
        setenv("VK_LAYER_SETTINGS_PATH", path, 1);
        setenv("XDG_DATA_HOME", path, 1); /* so the user's own file is not found first */
    }
    return file;
}

static bool run(const uint8_t *bytes, size_t size)
{
    int file = settings_file();
    if (ftruncate(file, 0) != 0 || pwrite(file, bytes, size, 0) != (ssize_t)size)
        target_fail("cannot write", "the settings");
    layer_settings settings = {0};
    layer_log log;
    settings_read(&(VkInstanceCreateInfo){0}, &settings, &log);
    for (size_t step = 0; step < settings.passes.count; step++) {
        if (!whittle_pass_at(settings.passes.steps[step]))
            target_fail("the settings", "a step is no pass");
    }
    bool is_accepted = !filter_is_empty(&settings.only) || !filter_is_empty(&settings.skip);
    log_close(&log);
    settings_free(&settings);
    return is_accepted;
}

const hardening_target target_settings = {"settings", true, make_seed, target_mutate_text, run};
