/* libFuzzer's way to the target that WHITTLE_TARGET names. If WHITTLE_SEEDS names a folder, the
 * target's first inputs are written there. */
#include "tests/hardening/targets/target.h"

#include "cli/support/file.h"
#include "cli/support/message.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum {
    SEEDS = 100
};

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t most);

static const hardening_target *target;
static _Alignas(uint32_t) uint8_t buffer[TARGET_MAX_INPUT];

static void write_seeds(const char *folder)
{
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        target_input input = {buffer, 0};
        target->make_seed(&input, seed);
        char *path = cli_format("%s/seed-%u", folder, seed);
        if (!cli_write_file(path, input.bytes, input.size))
            exit(CLI_FAILED);
        free(path);
    }
}

/* libFuzzer's own limit is on wall time, which says little on a busy machine. SIGUSR1 makes it end
 * cleanly. */
static void end_at_processor_limit(int number)
{
    (void)number;
    raise(SIGUSR1);
}

int LLVMFuzzerInitialize(const int *argument_count, char ***arguments)
{
    (void)argument_count;
    (void)arguments;
    const char *name = getenv("WHITTLE_TARGET");
    for (size_t index = 0; name && target_at(index); index++) {
        if (strcmp(target_at(index)->name, name) == 0)
            target = target_at(index);
    }
    if (!target)
        exit(cli_error("WHITTLE_TARGET must name a target; see scripts/harden --help"));
    const char *folder = getenv("WHITTLE_SEEDS");
    if (folder)
        write_seeds(folder);
    sigaction(SIGXCPU, &(struct sigaction){.sa_handler = end_at_processor_limit}, NULL);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t most, unsigned seed)
{
    uint64_t random = seed;
    if (target_pick(&random, target->is_text ? 2 : 20) == 0)
        return LLVMFuzzerMutate(bytes, size, most);
    target_input input = {buffer, 0};
    target_set_input(&input, bytes, size);
    target->mutate(&input, &random);
    size = input.size < most ? input.size : most;
    memcpy(bytes, input.bytes, size);
    return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    target->run(bytes, size);
    return 0;
}
