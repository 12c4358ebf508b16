/* The layer in a program that is short of memory, forks, or has changed its locale or rounding
 * mode; and what the layer must not do on the way. */
#include "tests/layer/job.h"

#include <fenv.h>
#include <locale.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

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
    failing_allocation = 0; /* under scripts/coverage, the layer allocates once more on exit */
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
    pthread_t thread = start_thread(create_and_destroy, &slow);
    sem_wait(&stalled);
    create_and_destroy(&quick);
    sem_post(&resumed);
    pthread_join(thread, NULL);
    cr_assert(slow.right && quick.right);
    fixture_close(&mock);
}
