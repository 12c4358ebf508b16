/* The table of stages, and the scan of a module's entry points. */
#include "layer/stages.h"

#include <spirv/unified1/spirv.h>
#include <string.h>

enum {
    HEADER_WORDS = 5,
    ENTRY_POINT_NAME_WORD = 3
};

static const struct stage {
    const char *name, *extension;
    VkShaderStageFlags flag;
    uint32_t model;
} known_stages[] = {
    {"vertex", "vert", VK_SHADER_STAGE_VERTEX_BIT, SpvExecutionModelVertex},
    {"tess-control", "tesc", VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT,
     SpvExecutionModelTessellationControl},
    {"tess-evaluation", "tese", VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT,
     SpvExecutionModelTessellationEvaluation},
    {"geometry", "geom", VK_SHADER_STAGE_GEOMETRY_BIT, SpvExecutionModelGeometry},
    {"fragment", "frag", VK_SHADER_STAGE_FRAGMENT_BIT, SpvExecutionModelFragment},
    {"compute", "comp", VK_SHADER_STAGE_COMPUTE_BIT, SpvExecutionModelGLCompute},
    {"task", "task", VK_SHADER_STAGE_TASK_BIT_EXT, SpvExecutionModelTaskEXT},
    {"task", "task", VK_SHADER_STAGE_TASK_BIT_EXT, SpvExecutionModelTaskNV},
    {"mesh", "mesh", VK_SHADER_STAGE_MESH_BIT_EXT, SpvExecutionModelMeshEXT},
    {"mesh", "mesh", VK_SHADER_STAGE_MESH_BIT_EXT, SpvExecutionModelMeshNV},
    {"raygen", "rgen", VK_SHADER_STAGE_RAYGEN_BIT_KHR, SpvExecutionModelRayGenerationKHR},
    {"any-hit", "rahit", VK_SHADER_STAGE_ANY_HIT_BIT_KHR, SpvExecutionModelAnyHitKHR},
    {"closest-hit", "rchit", VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR, SpvExecutionModelClosestHitKHR},
    {"miss", "rmiss", VK_SHADER_STAGE_MISS_BIT_KHR, SpvExecutionModelMissKHR},
    {"intersection", "rint", VK_SHADER_STAGE_INTERSECTION_BIT_KHR,
     SpvExecutionModelIntersectionKHR},
    {"callable", "rcall", VK_SHADER_STAGE_CALLABLE_BIT_KHR, SpvExecutionModelCallableKHR},
    {0},
};

VkShaderStageFlags stage_named(text_span name)
{
    const struct stage *stage = known_stages;
    while (stage->name && !text_is(name, stage->name) && !text_is(name, stage->extension))
        stage++;
    return stage->flag;
}

static VkShaderStageFlags stage_of_model(uint32_t model)
{
    const struct stage *stage = known_stages;
    while (stage->name && stage->model != model)
        stage++;
    return stage->flag;
}

void stages_print(text_buffer *text, VkShaderStageFlags stages, const char *separator)
{
    const char *before = "";
    for (const struct stage *stage = known_stages; stage->name; stage++) {
        if (stages & stage->flag) {
            text_append(text, "%s%s", before, stage->name);
            stages &= ~stage->flag;
            before = separator;
        }
    }
}

bool looks_like_spirv(const void *code, size_t size)
{
    const uint32_t magic = SpvMagicNumber;
    return code && size >= HEADER_WORDS * sizeof magic && size % sizeof magic == 0 &&
           memcmp(code, &magic, sizeof magic) == 0;
}

preamble preamble_of(const void *code, size_t size)
{
    if (!looks_like_spirv(code, size))
        return (preamble){0};
    const uint32_t *words = code;
    return (preamble){words + HEADER_WORDS, words + size / sizeof *words};
}

const uint32_t *preamble_find(preamble *rest, uint32_t opcode, uint32_t min_words)
{
    while (rest->next != rest->end) {
        const uint32_t *instruction = rest->next;
        uint32_t words = instruction[0] >> SpvWordCountShift;
        uint32_t found = instruction[0] & SpvOpCodeMask;
        if (words == 0 || words > (size_t)(rest->end - instruction) || found == SpvOpFunction)
            break;
        rest->next += words;
        if (found == opcode && words >= min_words)
            return instruction;
    }
    return NULL;
}

static const uint32_t *next_entry_point(preamble *rest)
{
    return preamble_find(rest, SpvOpEntryPoint, ENTRY_POINT_NAME_WORD + 1);
}

VkShaderStageFlags stages_of_module(preamble module)
{
    VkShaderStageFlags stages = 0;
    for (const uint32_t *entry; (entry = next_entry_point(&module));)
        stages |= stage_of_model(entry[1]);
    return stages;
}

bool stage_execution_model(preamble module, VkShaderStageFlags stage, const char *entry_point,
                           uint32_t *model)
{
    size_t name_size = strlen(entry_point) + 1;
    for (const uint32_t *entry; (entry = next_entry_point(&module));) {
        const uint32_t *name = &entry[ENTRY_POINT_NAME_WORD];
        if (stage_of_model(entry[1]) == stage &&
            name_size <= (size_t)(module.next - name) * sizeof *name &&
            memcmp(name, entry_point, name_size) == 0) {
            *model = entry[1];
            return true;
        }
    }
    return false;
}
