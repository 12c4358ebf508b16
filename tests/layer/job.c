/* Runs jobs on the mock driver. */
#include "tests/layer/job.h"

#include <stdlib.h>
#include <string.h>

void *create_and_destroy(void *argument)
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

job job_for(const fixture *mock, cli_module original, const char *passes)
{
    bool specializes = strcmp(passes, "specialize") == 0;
    return (job){
        mock, original, specializes ? specialized(original, 5) : rewritten_by(original, passes),
        1,    100,      false};
}

pthread_t start_thread(void *(*function)(void *), void *argument)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
#ifndef __SANITIZE_THREAD__ /* whose own state for a thread is larger */
    pthread_attr_setstacksize(&attributes, 128 << 10);
#endif
    pthread_t thread;
    cr_assert_eq(pthread_create(&thread, &attributes, function, argument), 0);
    pthread_attr_destroy(&attributes);
    return thread;
}

void *open_work_and_close(void *argument)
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

unsigned chosen_rounds(unsigned usual)
{
    const char *chosen = getenv("WHITTLE_TEST_LAYER_ROUNDS");
    return chosen ? (unsigned)strtoul(chosen, NULL, 10) : usual;
}
