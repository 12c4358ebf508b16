/* Runs a compute shader on the test driver.
 *
 *     computes-word FILE               prints the index and value of the first word that it changes
 *     computes-word INDEX VALUE FILE   exits 0 if it leaves that value there
 */
#include "count_call.h"

#include "cli/support/module_file.h"
#include "tests/support/driver.h"

#include <sys/time.h>

enum {
    MOST_MICROSECONDS = 600000 /* of processor time; a call takes about a tenth of a second */
};

int main(int argc, char **argv)
{
    count_call();
    /* spirv-reduce has no timeout, and makes endless loops. */
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_usec = MOST_MICROSECONDS}, NULL);
    /* For one workgroup, LLVM's optimizer and lavapipe's threads cost more than they save. */
    setenv("GALLIVM_PERF", "nopt", 1);
    setenv("LP_NUM_THREADS", "0", 1);
    cli_module module;
    if ((argc != 2 && argc != 4) || !cli_load_module(argv[argc - 1], NULL, &module))
        return 2;
    driver *gpu = driver_open(NULL);
    static driver_buffer result;
    driver_shader shader = {.words = module.words, .word_count = module.word_count};
    bool ran = driver_run_compute(gpu, &shader, &result) == VK_SUCCESS;
    driver_close(gpu);
    free(module.words);
    if (!ran)
        return 1;
    if (argc == 4)
        return result.words[strtoul(argv[1], NULL, 0) % DRIVER_BUFFER_WORDS] !=
               strtoul(argv[2], NULL, 0);
    for (uint32_t index = 0; index < DRIVER_BUFFER_WORDS; index++) {
        if (result.words[index] != index)
            return printf("%u %u\n", index, result.words[index]) < 0;
    }
    return 1;
}
