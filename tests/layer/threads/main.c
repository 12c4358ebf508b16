/* Eight threads with small stacks on two devices: the right code goes down, and memory stays flat.
 * WHITTLE_TEST_LAYER_ROUNDS says how many modules they create under each preset. */
#include "tests/layer/job.h"

#include "layer/cache.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    THREAD_COUNT = 8,
    ALLOWED_GROWTH = 32 << 10
};

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
size_t __sanitizer_get_current_allocated_bytes(void); // NOLINT(bugprone-reserved-identifier)
#define heap_in_use __sanitizer_get_current_allocated_bytes
#else
static size_t heap_in_use(void)
{
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}
#endif

static void require(bool condition, const char *what)
{
    if (!condition)
        exit(cli_error("it is not so that %s", what));
}

static void run_together(void *(*function)(void *), job *jobs, unsigned total)
{
    pthread_t threads[THREAD_COUNT];
    for (size_t i = 0; i < THREAD_COUNT; i++) {
        jobs[i].first_value += jobs[i].count;
        jobs[i].count = total / THREAD_COUNT;
        threads[i] = start_thread(function, &jobs[i]);
    }
    for (size_t i = 0; i < THREAD_COUNT; i++)
        pthread_join(threads[i], NULL);
    for (size_t i = 0; i < THREAD_COUNT; i++)
        require(jobs[i].right, "the expected code went down");
}

static void share_two_devices(const char *passes, unsigned warm_up, unsigned rounds)
{
    set_setting("PASSES", passes);
    fixture first = fixture_open();
    fixture second = first;
    require(fixture_try_device(NULL, &second) == VK_SUCCESS, "a second device opens");
    job jobs[THREAD_COUNT];
    for (unsigned i = 0; i < THREAD_COUNT; i++) {
        jobs[i] = job_for(i % 2 ? &first : &second, sample_for("GLCompute", i / 4), passes);
        jobs[i].first_value = (i + 1) << 24;
    }

    run_together(create_and_destroy, jobs, warm_up);
    size_t before = heap_in_use();
    run_together(create_and_destroy, jobs, rounds);
    size_t after = heap_in_use();
    printf("%s: %zu bytes of heap, and %zu after %u more modules and twice as many pipelines\n",
           passes, before, after, rounds);
    require(after < before + ALLOWED_GROWTH, "memory is flat");
    require(first.driver->live_modules + second.driver->live_modules == 0, "no module is left");
    require(*logged() == '\0', "the layer had no warning");
    vkDestroyDevice(second.device, NULL);
    fixture_close(&first);
}

static void open_instances_with_every_setting_on(void)
{
    set_setting("PASSES", "specialize");
    set_setting("LOG", "debug");
    set_setting("VERIFY", "on");
    set_setting("SKIP", "vertex");
    set_setting("CAPTURE", test_path("capture"));
    set_setting("REPLACE", test_folder());

    /* It keeps the loader from unloading the driver under another thread. */
    fixture lasting = fixture_open();
    job jobs[THREAD_COUNT];
    for (unsigned i = 0; i < THREAD_COUNT; i++)
        jobs[i] = job_for(NULL, sample(), "specialize");
    run_together(open_work_and_close, jobs, THREAD_COUNT);
    require(count_in(logged(), "summary: 2 shaders, 2 changed, 0 failed") == 10 * THREAD_COUNT,
            "each instance has its own summary");
    fixture_close(&lasting);
}

int main(void)
{
    unsigned rounds = chosen_rounds(4000);
    share_two_devices("default", 1000, rounds);
    share_two_devices("specialize", 2 * CACHE_MAX_ENTRIES + 100, rounds);
    open_instances_with_every_setting_on();
    return EXIT_SUCCESS;
}
