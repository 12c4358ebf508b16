/* Reads a replacement anew for each shader, so that it can be edited while the program runs. */
#include "layer/replace.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_REPLACEMENT_SIZE = 256 << 20
};

/* Drivers trust their input, so a file that was cut short would crash the program. SPIR-V that is
 * merely newer than this build is the user's to vouch for. */
static const char *fault_in(const void *code, size_t size, whittle_result *check)
{
    if (!looks_like_spirv(code, size))
        return "it is not a SPIR-V binary";
    whittle_options options = {.passes = &(whittle_passes){0}, .verify = true};
    whittle_status status = whittle_optimize(code, size / sizeof(uint32_t), &options, check);
    whittle_release(check, NULL);
    if (status == WHITTLE_MALFORMED || status == WHITTLE_NO_MEMORY)
        return check->message;
    return stages_of_module(preamble_of(code, size)) ? NULL : "it has no entry point";
}

void *replacement_load(const layer_instance *instance, uint64_t hash, size_t *size)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%016" PRIx64 ".spv", instance->settings.replace, hash);
    void *code = os_read_file(path, MAX_REPLACEMENT_SIZE, size);
    if (!code && errno == ENOENT)
        return NULL;

    whittle_result check;
    const char *fault = code ? fault_in(code, *size, &check) : strerror(errno);
    if (!fault)
        return code;
    log_line(&instance->log, LOG_WARN, "the replacement %s is refused: %s", path, fault);
    free(code);
    return NULL;
}
