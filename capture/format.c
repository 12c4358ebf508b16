/* The names of a capture's files and stages. */
#include "capture/format.h"

#include <inttypes.h>
#include <spirv/unified1/spirv.h>
#include <stdio.h>
#include <string.h>

/* In the order of the bits of VkShaderStageFlagBits. */
static const struct {
    char name[24];
    SpvExecutionModel model;
} stages[] = {
    {"vertex", SpvExecutionModelVertex},
    {"tessellation-control", SpvExecutionModelTessellationControl},
    {"tessellation-evaluation", SpvExecutionModelTessellationEvaluation},
    {"geometry", SpvExecutionModelGeometry},
    {"fragment", SpvExecutionModelFragment},
    {"compute", SpvExecutionModelGLCompute},
    {"task", SpvExecutionModelTaskEXT},
    {"mesh", SpvExecutionModelMeshEXT},
    {"ray-generation", SpvExecutionModelRayGenerationKHR},
    {"any-hit", SpvExecutionModelAnyHitKHR},
    {"closest-hit", SpvExecutionModelClosestHitKHR},
    {"miss", SpvExecutionModelMissKHR},
    {"intersection", SpvExecutionModelIntersectionKHR},
    {"callable", SpvExecutionModelCallableKHR},
};

enum {
    STAGE_COUNT = sizeof stages / sizeof *stages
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
            return stages[bit].name;
    }
    return "unknown";
}

uint32_t capture_stage_bit(const char *name)
{
    for (uint32_t bit = 0; bit < STAGE_COUNT; bit++) {
        if (strcmp(name, stages[bit].name) == 0)
            return 1U << bit;
    }
    return 0;
}

uint32_t capture_stage_of_model(uint32_t execution_model)
{
    for (uint32_t bit = 0; bit < STAGE_COUNT; bit++) {
        if (stages[bit].model == execution_model)
            return 1U << bit;
    }
    return 0;
}
