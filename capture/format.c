/* The names of a capture's files and stages. */
#include "capture/format.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* In the order of the bits of VkShaderStageFlagBits. */
static const char stage_names[][24] = {
    "vertex",
    "tessellation-control",
    "tessellation-evaluation",
    "geometry",
    "fragment",
    "compute",
    "task",
    "mesh",
    "ray-generation",
    "any-hit",
    "closest-hit",
    "miss",
    "intersection",
    "callable",
};

enum {
    STAGE_COUNT = sizeof stage_names / sizeof *stage_names
};

void capture_file_name(char name[CAPTURE_FILE_NAME_SIZE], uint64_t original, uint64_t variant,
                       const char *extension)
{
    if (variant)
        snprintf(name, CAPTURE_FILE_NAME_SIZE, "%016" PRIx64 ".%016" PRIx64 ".%s", original,
                 variant, extension);
    else
        snprintf(name, CAPTURE_FILE_NAME_SIZE, "%016" PRIx64 ".%s", original, extension);
}

const char *capture_stage_name(uint32_t stage)
{
    for (uint32_t bit = 0; bit < STAGE_COUNT; bit++) {
        if (stage == 1U << bit)
            return stage_names[bit];
    }
    return "unknown";
}

uint32_t capture_stage_bit(const char *name)
{
    for (uint32_t bit = 0; bit < STAGE_COUNT; bit++) {
        if (strcmp(name, stage_names[bit]) == 0)
            return 1U << bit;
    }
    return 0;
}
