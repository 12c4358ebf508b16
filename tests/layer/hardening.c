/* The layer in a program that is short of memory or stack, has many threads, forks, or has changed
 * its locale or rounding mode. WHITTLE_TEST_LAYER_ROUNDS sets the size of the long runs. */
#include "tests/layer/fixture.h"

#include "layer/cache.h"

#include <fenv.h>
#include <locale.h>
#include <malloc.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    THREAD_COUNT = 8,
    SMALL_STACK = 128 << 10
};

static unsigned rounds(void)
{
    const char *chosen = getenv("WHITTLE_TEST_LAYER_ROUNDS");
    return chosen ? (unsigned)strtoul(chosen, NULL, 10) : 4000;
}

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

static void assert_flat(size_t before)
{
    size_t after = heap_in_use();
    cr_log_info("heap: %zu bytes, then %zu", before, after);
    cr_assert_lt(after, before + (32 << 10), "the heap grew from %zu to %zu", before, after);
}

typedef struct job {
    const fixture *mock;
    cli_module original, expected; /* the expected stage when SpecId 1 is 5 */
    unsigned count, first_value;
    bool right;
} job;

/* Makes a module and a pipeline of it, then one with chained code and a value not seen before. */
static void *create_and_destroy(void *argument)
{
    job *work = argument;
    VkDevice device = work->mock->device;
    VkShaderModuleCreateInfo code = module_info(work->original);
    uint32_t value;
    VkSpecializationInfo values = value_of_1(&value);
    work->right = true;
    for (unsigned i = 0; i < work->count; i++) {
        VkComputePipelineCreateInfo info =
            compute_info(create_module(device, work->original), NULL);
        info.stage.pSpecializationInfo = &values;
        value = 5;
        work->right &= pipeline_gets(device, &info, work->expected);
        vkDestroyShaderModule(device, info.stage.module, NULL);

        info.stage.module = VK_NULL_HANDLE;
        info.stage.pNext = &code;
        value = work->first_value + i;
        work->right &= !pipeline_gets(device, &info, work->original);
    }
    return NULL;
}

static job job_for(const fixture *mock, cli_module original, const char *passes)
{
    bool specializes = strcmp(passes, "specialize") == 0;
    return (job){
        mock, original, specializes ? specialized(original, 5) : rewritten_by(original, passes),
        1,    100,      false};
}

static pthread_t start(void *(*function)(void *), void *argument)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
#ifndef __SANITIZE_THREAD__ /* whose own state for a thread is larger */
    pthread_attr_setstacksize(&attributes, SMALL_STACK);
#endif
    pthread_t thread;
    cr_assert_eq(pthread_create(&thread, &attributes, function, argument), 0);
    pthread_attr_destroy(&attributes);
    return thread;
}

static void run_together(job *jobs, unsigned total)
{
    pthread_t threads[THREAD_COUNT];
    for (size_t i = 0; i < THREAD_COUNT; i++) {
        jobs[i].first_value += jobs[i].count;
        jobs[i].count = total / THREAD_COUNT;
        threads[i] = start(create_and_destroy, &jobs[i]);
    }
    for (size_t i = 0; i < THREAD_COUNT; i++) {
        pthread_join(threads[i], NULL);
        cr_assert(jobs[i].right);
    }
}

static void stress(const char *passes, unsigned warm_up)
{
    set_setting("PASSES", passes);
    fixture first = fixture_open();
    fixture second = first;
    cr_assert_eq(fixture_try_device(NULL, &second), VK_SUCCESS);
    job jobs[THREAD_COUNT];
    for (unsigned i = 0; i < THREAD_COUNT; i++) {
        jobs[i] = job_for(i % 2 ? &first : &second, sample_for("GLCompute", i / 4), passes);
        jobs[i].first_value = (i + 1) << 24;
    }

    run_together(jobs, warm_up);
    size_t warm = heap_in_use();
    run_together(jobs, rounds());
    assert_flat(warm);
    cr_assert_eq(second.driver->live_modules, 0);
    vkDestroyDevice(second.device, NULL);
    fixture_close(&first);
    cr_assert_str_empty(logged());
}

Test(hardening, eight_threads_on_two_devices)
{
    stress("default", 1000);
}

Test(hardening, eight_threads_specialize_distinct_values)
{
    stress("specialize", 2 * CACHE_MAX_ENTRIES + 100);
}

static void *open_work_and_close(void *argument)
{
    job *work = argument;
    fixture mock;
    for (int i = 0; i < 10; i++) {
        if (fixture_try_instance(NULL, &mock) || fixture_try_device(NULL, &mock))
            abort();
        work->mock = &mock;
        create_and_destroy(work);
        vkDestroyDevice(mock.device, NULL);
        vkDestroyInstance(mock.instance, NULL);
        if (!work->right)
            break;
    }
    work->mock = NULL;
    return NULL;
}

Test(hardening, instances_come_and_go_on_small_stacks_with_every_setting_on)
{
    set_setting("PASSES", "specialize");
    set_setting("LOG", "debug");
    set_setting("VERIFY", "on");
    set_setting("SKIP", "vertex");
    set_setting("CAPTURE", test_path("capture"));
    set_setting("REPLACE", test_folder());
    fixture first = fixture_open();
    job jobs[4];
    pthread_t threads[4];
    for (unsigned i = 0; i < 4; i++)
        jobs[i] = job_for(NULL, sample(), "specialize");
    for (unsigned i = 0; i < 4; i++)
        threads[i] = start(open_work_and_close, &jobs[i]);
    for (unsigned i = 0; i < 4; i++) {
        pthread_join(threads[i], NULL);
        cr_assert(jobs[i].right);
    }
    cr_assert_eq(count_in(logged(), "summary: 2 shaders, 2 changed, 0 failed"), 40);
    fixture_close(&first);
}

Test(hardening, a_forked_child_uses_old_devices_and_new_instances)
{
    set_setting("LOG", "info");
    fixture mock = fixture_open();
    job work = job_for(&mock, sample(), "default");
    create_and_destroy(&work);
    pid_t child = fork();
    if (child == 0) {
        create_and_destroy(&work);
        bool right = work.right;
        open_work_and_close(&work);
        _exit(right && work.right ? 0 : 1);
    }
    int status;
    cr_assert_eq(waitpid(child, &status, 0), child);
    cr_assert_eq(status, 0);
    cr_assert_eq(count_in(logged(), test_format("in process %d,", child)), 10);
    fixture_close(&mock);
}

Test(hardening, a_turkish_locale_changes_nothing)
{
    const char *argv[] = {"localedef", "-i", "tr_TR", "-f", "ISO-8859-9", test_path("tr"), NULL};
    if (!test_exists("/usr/share/i18n/locales/tr_TR"))
        cr_skip_test("the locales' sources are not installed");
    cr_assert_eq(test_run((cli_process_options){.argv = argv}).status, 0);
    cli_module rewritten = rewritten_by(sample(), "default");
    setenv("LOCPATH", test_folder(), true);
    cr_assert_not_null(setlocale(LC_ALL, "tr"));

    set_setting("LOG", "INFO");
    set_setting("PASSES", "ELIMINATE-DEAD-CONST");
    set_setting("SKIP", "MISS");
    fixture mock = fixture_open();
    cr_assert(goes_down_as(&mock, sample(), rewritten));
    fixture_close(&mock);
    const char *time = strstr(logged(), " bytes in ");
    cr_assert_not_null(time);
    cr_assert_eq(time[strcspn(time, ".,")], '.');
    cr_assert_eq(count_in(logged(), "warning"), 0);
}

Test(hardening, the_rounding_mode_changes_nothing_and_is_kept)
{
    set_setting("PASSES", "specialize");
    job work = job_for(NULL, sample_that_rounds(), "specialize");
    const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    for (size_t i = 0; i < 3; i++) {
        fesetround(modes[i]);
        fixture mock = fixture_open();
        work.mock = &mock;
        create_and_destroy(&work);
        cr_assert(work.right);
        cr_assert_eq(fegetround(), modes[i]);
        fixture_close(&mock);
    }
}

static atomic_uint probe_counts[PROBE_KIND_COUNT];
static unsigned failing_allocation;

static bool count_and_fail(probe_kind kind)
{
    return ++probe_counts[kind] == failing_allocation && kind == PROBE_ALLOCATION;
}

Test(hardening, the_default_path_does_nothing_but_optimize)
{
    use_probed_layer(count_and_fail);
    fixture mock = fixture_open();
    job work = job_for(&mock, sample(), "default");
    for (size_t kind = 0; kind < PROBE_KIND_COUNT; kind++)
        probe_counts[kind] = 0;
    create_and_destroy(&work);
    cr_assert(work.right);
    cr_assert_eq(probe_counts[PROBE_OPTIMIZE], 2);
    cr_assert_eq(probe_counts[PROBE_CLOCK], 0);
    cr_assert_eq(probe_counts[PROBE_LOCK], 0);
    cr_assert_eq(probe_counts[PROBE_FORMAT], 0);
    cr_assert_eq(probe_counts[PROBE_HASH], 0);
    fixture_close(&mock);
}

static void assert_one_of(const mock_code *code, const cli_module *allowed)
{
    cr_assert(holds(code, allowed[0]) || holds(code, allowed[1]) || holds(code, allowed[2]) ||
                  holds(code, allowed[3]),
              "other code went down when allocation %u failed", failing_allocation);
}

static void use_every_route(VkDevice device, const cli_module *allowed)
{
    VkSpecializationInfo values = value_of_1(&(uint32_t){5});
    VkShaderModuleCreateInfo code = module_info(allowed[0]);
    VkShaderModule module = create_module(device, allowed[0]);
    VkPipelineShaderStageCreateInfo stages[] = {compute_info(module, NULL).stage,
                                                compute_info(VK_NULL_HANDLE, &code).stage};
    stages[0].pSpecializationInfo = stages[1].pSpecializationInfo = &values;
    VkRayTracingPipelineCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
        .stageCount = 2,
        .pStages = stages};
    VkDeferredOperationKHR operation;
    VkPipeline pipeline;
    COMMAND(device, CreateDeferredOperationKHR)(device, NULL, &operation);
    cr_assert_eq(COMMAND(device, CreateRayTracingPipelinesKHR)(device, operation, VK_NULL_HANDLE, 1,
                                                               &info, NULL, &pipeline),
                 VK_OPERATION_DEFERRED_KHR);
    COMMAND(device, DeferredOperationJoinKHR)(device, operation);
    COMMAND(device, DestroyDeferredOperationKHR)(device, operation, NULL);
    assert_one_of(((const mock_pipeline *)pipeline)->stages[0], allowed);
    assert_one_of(((const mock_pipeline *)pipeline)->stages[1], allowed);
    vkDestroyPipeline(device, pipeline, NULL);
    vkDestroyShaderModule(device, module, NULL);

#ifdef VK_EXT_shader_object
    VkShaderCreateInfoEXT object = {.sType = VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT,
                                    .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                    .codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT,
                                    .codeSize = code.codeSize,
                                    .pCode = code.pCode,
                                    .pName = "main",
                                    .pSpecializationInfo = &values};
    VkShaderEXT shader;
    cr_assert_eq(COMMAND(device, CreateShadersEXT)(device, 1, &object, NULL, &shader), VK_SUCCESS);
    assert_one_of((const mock_code *)shader, allowed);
    COMMAND(device, DestroyShaderEXT)(device, shader, NULL);
#endif
}

/* Only an instance or a device may fail, since the layer cannot dispatch without their state. */
static void run_short_of_memory(const cli_module *allowed)
{
    fixture mock;
    VkResult result = fixture_try_instance(NULL, &mock);
    if (result == VK_SUCCESS) {
        result = fixture_try_device(HARMLESS_EXTENSION, &mock);
        if (result == VK_SUCCESS) {
            use_every_route(mock.device, allowed);
            fixture_close(&mock);
            return;
        }
        vkDestroyInstance(mock.instance, NULL);
    }
    cr_assert_eq(result, VK_ERROR_OUT_OF_HOST_MEMORY);
}

static void fail_each_allocation(const char *passes)
{
    cli_module fix = sample_for("GLCompute", 7);
    test_write_bytes(test_format("%s.spv", hash_of(sample())), fix.words, size_of(fix));
    const cli_module allowed[] = {sample(), job_for(NULL, sample(), passes).expected, fix,
                                  job_for(NULL, fix, passes).expected};
    set_setting("REPLACE", test_folder());
    set_setting("CAPTURE", test_path("capture"));
    setenv("VK_LAYER_SETTINGS_PATH",
           test_write_text("settings", test_format("whittle_optimizer.passes = %s", passes)), true);
    use_probed_layer(count_and_fail);
    do {
        failing_allocation++;
        probe_counts[PROBE_ALLOCATION] = 0;
        run_short_of_memory(allowed);
    } while (probe_counts[PROBE_ALLOCATION] >= failing_allocation);
    cr_assert_gt(failing_allocation, 20);
    test_assert_contains(logged(), "no memory to copy a pipeline's stages");
}

Test(hardening, any_allocation_may_fail)
{
    fail_each_allocation("default");
}

Test(hardening, any_allocation_may_fail_while_specializing)
{
    fail_each_allocation("specialize");
}

static sem_t stalled, resumed;

static bool stall_first_optimization(probe_kind kind)
{
    if (kind == PROBE_OPTIMIZE && probe_counts[kind]++ == 0) {
        sem_post(&stalled);
        sem_wait(&resumed);
    }
    return false;
}

Test(hardening, no_thread_waits_for_anothers_optimization, .timeout = 60)
{
    sem_init(&stalled, false, 0);
    sem_init(&resumed, false, 0);
    use_probed_layer(stall_first_optimization);
    set_setting("PASSES", "specialize");
    fixture mock = fixture_open();
    job slow = job_for(&mock, sample(), "specialize");
    job quick = slow;
    pthread_t thread = start(create_and_destroy, &slow);
    sem_wait(&stalled);
    create_and_destroy(&quick);
    sem_post(&resumed);
    pthread_join(thread, NULL);
    cr_assert(slow.right && quick.right);
    fixture_close(&mock);
}
