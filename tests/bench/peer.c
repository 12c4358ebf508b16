/* SPIRV-Tools' optimizer as a library, with validation off. */
#include "bench.h"

#include <spirv-tools/libspirv.h>
#include <stdlib.h>
#include <string.h>

#ifdef BENCH_HAS_PEER

const char *bench_peer_version(void)
{
    return spvSoftwareVersionString();
}

static void ignore_message(spv_message_level_t level, const char *source,
                           const spv_position_t *position, const char *message)
{
    (void)level;
    (void)source;
    (void)position;
    (void)message;
}

double bench_run_peer(const char *const *flags, cli_module module, cli_module *output)
{
    /* An optimizer's passes run only once. Making them is left out of the peer's time. */
    spv_optimizer_t *optimizer = spvOptimizerCreate(SPV_ENV_UNIVERSAL_1_6);
    spvOptimizerSetMessageConsumer(optimizer, ignore_message);
    size_t flag_count = 0;
    while (flags[flag_count])
        flag_count++;
    if (!spvOptimizerRegisterPassesFromFlagsWhilePreservingTheInterface(
            optimizer, (const char **)flags, flag_count))
        exit(cli_error("SPIRV-Tools does not take %s", flags[0]));
    spv_optimizer_options options = spvOptimizerOptionsCreate();
    spvOptimizerOptionsSetRunValidator(options, false);

    spv_binary binary = NULL;
    bench_timer timer = bench_start();
    spv_result_t result =
        spvOptimizerRun(optimizer, module.words, module.word_count, &binary, options);
    double seconds = bench_stop(timer);

    *output = (cli_module){0};
    if (result == SPV_SUCCESS) {
        size_t size = binary->wordCount * sizeof(uint32_t);
        output->words = memcpy(cli_allocated(malloc(size)), binary->code, size);
        output->word_count = binary->wordCount;
    }
    spvBinaryDestroy(binary);
    spvOptimizerOptionsDestroy(options);
    spvOptimizerDestroy(optimizer);
    return seconds;
}

#else

const char *bench_peer_version(void)
{
    return NULL;
}

double bench_run_peer(const char *const *flags, cli_module module, cli_module *output)
{
    (void)flags;
    (void)module;
    (void)output;
    exit(cli_error("this SPIRV-Tools is too old to be the peer; use the current toolchain, or "
                   "--alone"));
}

#endif
