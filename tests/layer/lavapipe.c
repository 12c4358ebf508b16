/* Each route on a real driver, with the Khronos validation layer below ours. The passes must leave
 * the result as it is, and a replacement must change it, which shows that our code is what ran. */
#include "tests/layer/fixture.h"

#include "layer/stages.h"
#include "tests/support/driver_internal.h"

#include <criterion/redirect.h>
#include <string.h>

typedef struct shader_kind {
    const char *extension; /* glslang's */
    const char *declarations, *body;
    VkResult (*run)(driver *gpu, const driver_shader *shader, driver_buffer *result);
} shader_kind;

static cli_module compile(const shader_kind *kind, unsigned addend)
{
    const char *source =
        test_write_text(test_format("shader.%s", kind->extension),
                        test_format("#version 460\n%s\n"
                                    "layout(constant_id = 1) const uint limit = 3;\n"
                                    "layout(binding = 0) buffer Words { uint data[]; };\n"
                                    "uint mixed(uint x) {\n"
                                    "    for (uint i = 0; i < limit; i++)\n"
                                    "        if ((x + i) %% 7 == 0) return i + %u;\n"
                                    "    return x * limit;\n"
                                    "}\n"
                                    "void main() { %s; }\n",
                                    kind->declarations, addend, kind->body));
    const char *argv[] = {"glslangValidator", "--target-env", "vulkan1.2", "-o",
                          "shader.spv",       source,         NULL};
    cli_process compiler = test_run((cli_process_options){.argv = argv});
    cr_assert_eq(compiler.status, 0, "%s", compiler.output);
    return test_load_module(test_path("shader.spv"));
}

/* Lavapipe never defers, and validation then loses the handle, so deferral is left to the mock. */
static VkPipeline create_ray_pipeline(driver *gpu, const driver_shader *shader)
{
    VkShaderModuleCreateInfo code = driver_module_info(shader);
    VkPipelineShaderStageCreateInfo stage =
        driver_stage_info(shader, VK_SHADER_STAGE_RAYGEN_BIT_KHR);
    stage.pNext = &code;
    VkRayTracingShaderGroupCreateInfoKHR group = {
        .sType = VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR,
        .closestHitShader = VK_SHADER_UNUSED_KHR,
        .anyHitShader = VK_SHADER_UNUSED_KHR,
        .intersectionShader = VK_SHADER_UNUSED_KHR};
    VkRayTracingPipelineCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
        .stageCount = 1,
        .pStages = &stage,
        .groupCount = 1,
        .pGroups = &group,
        .layout = gpu->pipeline_layout};

    VkPipeline pipeline;
    DRIVER_MUST(COMMAND(gpu->device, CreateRayTracingPipelinesKHR)(
        gpu->device, VK_NULL_HANDLE, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    return pipeline;
}

typedef struct binding_table {
    VkBuffer buffer;
    VkDeviceMemory memory;
    VkStridedDeviceAddressRegionKHR region;
} binding_table;

static binding_table create_binding_table(VkDevice device, VkPipeline pipeline)
{
    enum {
        SIZE = 256
    };
    binding_table table;
    VkBufferCreateInfo buffer = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                 .size = SIZE,
                                 .usage = VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR |
                                          VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
    DRIVER_MUST(vkCreateBuffer(device, &buffer, NULL, &table.buffer));
    VkMemoryAllocateFlagsInfo flags = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                       .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo memory = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, SIZE, 0};
    DRIVER_MUST(vkAllocateMemory(device, &memory, NULL, &table.memory));
    DRIVER_MUST(vkBindBufferMemory(device, table.buffer, table.memory, 0));

    void *mapped;
    DRIVER_MUST(vkMapMemory(device, table.memory, 0, SIZE, 0, &mapped));
    DRIVER_MUST(
        COMMAND(device, GetRayTracingShaderGroupHandlesKHR)(device, pipeline, 0, 1, SIZE, mapped));
    VkBufferDeviceAddressInfo address = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, NULL,
                                         table.buffer};
    table.region =
        (VkStridedDeviceAddressRegionKHR){vkGetBufferDeviceAddress(device, &address), SIZE, SIZE};
    return table;
}

static VkResult run_rays(driver *gpu, const driver_shader *shader, driver_buffer *result)
{
    VkDevice device = gpu->device;
    if (!COMMAND(device, CmdTraceRaysKHR))
        return VK_ERROR_EXTENSION_NOT_PRESENT;
    VkPipeline pipeline = create_ray_pipeline(gpu, shader);
    binding_table table = create_binding_table(device, pipeline);
    const VkStridedDeviceAddressRegionKHR none = {0};
    driver_begin(gpu);
    vkCmdBindPipeline(gpu->commands, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, pipeline);
    vkCmdBindDescriptorSets(gpu->commands, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR,
                            gpu->pipeline_layout, 0, 1, &gpu->set, 0, NULL);
    COMMAND(device, CmdTraceRaysKHR)(gpu->commands, &table.region, &none, &none, &none, 32, 1, 1);
    VkResult status = driver_finish(gpu, result);
    vkDestroyBuffer(device, table.buffer, NULL);
    vkFreeMemory(device, table.memory, NULL);
    vkDestroyPipeline(device, pipeline, NULL);
    return status;
}

static const shader_kind compute = {"comp", "layout(local_size_x = 32) in;",
                                    "uint i = gl_LocalInvocationIndex; data[i] = mixed(data[i])",
                                    driver_run_compute};
static const shader_kind fragment = {"frag", "layout(location = 0) out uvec4 color;",
                                     "color = uvec4(mixed(uint(gl_FragCoord.x)))",
                                     driver_run_fragment};
static const shader_kind rays = {"rgen", "#extension GL_EXT_ray_tracing : require",
                                 "uint i = gl_LaunchIDEXT.x; data[i] = mixed(data[i])", run_rays};

/* Returns the layer's log. */
static const char *run(const shader_kind *kind, driver_shader shader, cli_module module,
                       driver_options options, driver_buffer *result)
{
    VkSpecializationInfo values = value_of_1(&(uint32_t){5});
    shader.words = module.words;
    shader.word_count = module.word_count;
    shader.specialization = &values;
    options.ray_tracing = kind == &rays;
    options.validation = options.layer;
    driver *gpu = driver_open(&options);
    VkResult status = kind->run(gpu, &shader, result);
    unsigned messages = gpu->validation_messages;
    const char *log = test_keep(driver_take_log(gpu));
    driver_close(gpu);
    if (status == VK_ERROR_EXTENSION_NOT_PRESENT)
        cr_skip_test("this lavapipe lacks the route");
    cr_assert_eq(status, VK_SUCCESS);
    cr_assert_eq(messages, 0);
    return log;
}

static void check_route(const shader_kind *kind, driver_shader shader)
{
    cli_module original = compile(kind, 100);
    cli_module fix = compile(kind, 200);
    driver_buffer expected, expected_of_fix, actual;
    run(kind, shader, original, (driver_options){0}, &expected);
    run(kind, shader, fix, (driver_options){0}, &expected_of_fix);
    cr_assert_geq(driver_first_difference(&expected, &expected_of_fix), 0);

    test_write_bytes(test_format("fixes/%s.spv", hash_of(original)), fix.words, size_of(fix));
    const char *replace[] = {"VK_WHITTLE_REPLACE", test_path("fixes"), NULL};
    run(kind, shader, original, (driver_options){.layer = true, .settings = replace}, &actual);
    cr_assert_eq(driver_first_difference(&actual, &expected_of_fix), -1);

    const char *presets[][2] = {{"default", "merge-return"}, {"specialize", "freeze-spec-const"}};
    for (size_t i = 0; i < 2; i++) {
        const char *log = run(kind, shader, original,
                              (driver_options){.layer = true, .passes = presets[i][0]}, &actual);
        cr_assert_eq(driver_first_difference(&actual, &expected), -1);
        const char *line = strstr(log, hash_of(original));
        cr_assert_not_null(line, "%s", log);
        test_assert_contains(line, presets[i][1]);
    }
}

Test(lavapipe, compute_module)
{
    check_route(&compute, (driver_shader){.route = DRIVER_MODULE});
}

Test(lavapipe, compute_chained)
{
    check_route(&compute, (driver_shader){.route = DRIVER_INLINE});
}

Test(lavapipe, shader_object)
{
    check_route(&compute, (driver_shader){.route = DRIVER_SHADER_OBJECT});
}

Test(lavapipe, graphics_module)
{
    check_route(&fragment, (driver_shader){.route = DRIVER_MODULE});
}

Test(lavapipe, graphics_chained)
{
    check_route(&fragment, (driver_shader){.route = DRIVER_INLINE});
}

Test(lavapipe, graphics_library_chained)
{
    check_route(&fragment, (driver_shader){.route = DRIVER_INLINE, .in_library = true});
}

Test(lavapipe, ray_tracing_chained)
{
    check_route(&rays, (driver_shader){.route = DRIVER_INLINE});
}

/* Validation can object to what the layer hands down only if it sits below the layer. */
Test(lavapipe, validation_is_below_the_layer, .init = cr_redirect_stderr)
{
    cli_module original = sample();
    cli_module broken = sample_for("Vertex", 0);
    preamble module = preamble_of(broken.words, size_of(broken));
    uint32_t *entry_point = (uint32_t *)preamble_find(&module, SpvOpEntryPoint, 2);
    entry_point[1] = SpvExecutionModelFragment; /* which must state its origin */
    test_write_bytes(test_format("%s.spv", hash_of(original)), broken.words, size_of(broken));

    const char *replace[] = {"VK_WHITTLE_REPLACE", test_folder(), NULL};
    for (int replaced = 0; replaced < 2; replaced++) {
        driver *gpu = driver_open(&(driver_options){
            .layer = true, .validation = true, .settings = replaced ? replace : NULL});
        vkDestroyShaderModule(gpu->device, create_module(gpu->device, original), NULL);
        cr_assert_eq(gpu->validation_messages > 0, replaced);
        driver_close(gpu);
    }
}
