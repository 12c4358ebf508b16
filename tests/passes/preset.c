/* The whole of O on shaders from glslang, for what no pass may lose. */
#include "tests/passes/shapes.h"

/* option goes to the compiler, and name tells it the stage. */
static cli_module compile(const char *name, const char *option, const char *source)
{
    const char *path = test_write_text(name, test_format("#version 460\n%s", source));
    const char *arguments[] = {"glslangValidator",   option, "--target-env",
                               "vulkan1.2",          path,   "-o",
                               test_path("out.spv"), NULL};
    cli_process process = test_run((cli_process_options){.argv = arguments});
    cr_assert(process.status == 0, "%s", process.output);
    return test_load_module(test_path("out.spv"));
}

static outcome optimized(const char *name, const char *source)
{
    outcome result = {.input = compile(name, "-V", source), .body = ""};
    result.output = test_run_passes(result.input, "O").module;
    result.text = result.body = test_disassemble(result.output);
    test_assert_valid_for(result.output, "vulkan1.2");
    cr_assert(!test_identical(result.input, result.output));
    cr_assert(result.output.words[1] == result.input.words[1], "another version");
    const SpvOp declarations[] = {SpvOpCapability, SpvOpExtension, SpvOpExecutionMode};
    for (size_t index = 0; index < 3; index++)
        assert_count(result, declarations[index],
                     test_count_ops(result.input, declarations[index]));
    return result;
}

Test(preset, keeps_inputs_outputs_and_bindings_that_only_dead_code_names)
{
    outcome result = optimized(
        "a.frag",
        "layout(location = 3, component = 1) sample in float shade;"
        "layout(location = 0) out vec4 unwritten;"
        "layout(set = 1, binding = 2) uniform Unread { layout(row_major) mat4 m; } unread;"
        "void main() { float a = shade + gl_SampleID + unread.m[0].x;"
        "  gl_FragDepth = 0.5; gl_SampleMask[0] = 1; }");
    const char *kept[] = {"%shade Sample",     "%shade Component 1", "%unwritten Location 0",
                          "%unread Binding 2", "RowMajor",           "DepthReplacing"};
    for (size_t index = 0; index < sizeof kept / sizeof *kept; index++)
        assert_has(result, kept[index]);
    assert_has(result, "%shade %gl_SampleID %unread");
    assert_count(result, SpvOpLoad, 0);
    assert_count(result, SpvOpStore, 2);
}

Test(preset, keeps_transform_feedback_and_every_store_to_an_output)
{
    outcome result = optimized(
        "a.geom",
        "layout(points) in; layout(points, max_vertices = 2) out;"
        "layout(location = 0, xfb_buffer = 1, xfb_offset = 4, xfb_stride = 8) out float v;"
        "void main() { float one = 1; v = one; gl_PointSize = one; EmitVertex();"
        "  v = one; gl_PointSize = one; EmitVertex(); }");
    assert_has(result, "%v XfbBuffer 1");
    assert_has(result, "%v Offset 4");
    assert_count(result, SpvOpStore, 4);
}

Test(preset, reorders_no_float_arithmetic)
{
    outcome result =
        optimized("a.vert", "layout(location = 0) in float a; invariant gl_Position;"
                            "void main() { float b = (a + 1.5) + 2.5; float c = b / 3.0;"
                            "  gl_Position = vec4(c * 0.0 + (a - a)); }");
    assert_has(result, "Invariant");
    assert_count(result, SpvOpFAdd, 3);
    assert_count(result, SpvOpFDiv, 1);
    assert_count(result, SpvOpFMul, 1);
    assert_count(result, SpvOpFSub, 1);
}

Test(preset, keeps_loads_of_shared_outputs_on_their_side_of_a_barrier)
{
    outcome result =
        optimized("a.tesc", "layout(vertices = 2) out; layout(location = 0) out float v[];"
                            "void main() { float a = v[0]; barrier();"
                            "  v[gl_InvocationID] = a + v[0]; }");
    cr_assert(
        strstr(strstr(strstr(result.text, "OpLoad %float"), "OpControlBarrier"), "OpLoad %float"));
}

Test(preset, keeps_a_task_payload_and_what_must_run_once)
{
    outcome result = optimized("a.task", "#extension GL_EXT_mesh_shader : require\n"
                                         "taskPayloadSharedEXT uint payload;"
                                         "uint count() { payload = 1; return 2; }"
                                         "void main() { EmitMeshTasksEXT(count(), 1, 1); }");
    assert_has(result, "OpStore %payload");
    assert_count(result, SpvOpEmitMeshTasksEXT, 1);
    result = optimized("a.frag", "#extension GL_ARB_fragment_shader_interlock : require\n"
                                 "void main() { int unused = 1; beginInvocationInterlockARB();"
                                 "  endInvocationInterlockARB(); }");
    assert_count(result, SpvOpBeginInvocationInterlockEXT, 1);
    assert_count(result, SpvOpEndInvocationInterlockEXT, 1);
}

Test(preset, reads_a_ray_payload_again_after_a_call)
{
    outcome result =
        optimized("a.rgen", "#extension GL_EXT_ray_tracing : require\n"
                            "layout(location = 0) callableDataEXT uint data;"
                            "void main() { uint before = data; executeCallableEXT(0, 0);"
                            "  data += before; }");
    assert_count(result, SpvOpLoad, 2);
}

Test(preset, keeps_non_uniform_on_the_operand_of_the_access)
{
    outcome result = optimized(
        "a.frag", "#extension GL_EXT_nonuniform_qualifier : require\n"
                  "layout(binding = 0) uniform sampler2D textures[];"
                  "layout(location = 0) flat in int index; layout(location = 0) out vec4 color;"
                  "vec4 pick(int i) { if (i < 0) return vec4(0);"
                  "  return textureGather(textures[nonuniformEXT(i)], vec2(0), 1); }"
                  "void main() { color = pick(index); }");
    const char *image =
        strstr(result.text, "OpImageGather %v4float ") + strlen("OpImageGather %v4float ");
    assert_has(result, test_format("OpDecorate %.*s NonUniform", (int)strcspn(image, " "), image));
    assert_count(result, SpvOpFunctionCall, 0);
}

Test(preset, works_past_an_extension_that_it_does_not_know)
{
    assert_body(CHANGES("O", .capabilities = "OpExtension \"SPV_NOBODY_novelty\"",
                        .body = "%a = OpIAdd %uint %u1 %u2; OpStore %out %a; OpReturn"),
                "OpStore %out %u3; OpReturn");
}

Test(preset, optimizes_a_kernel_with_an_irreducible_loop)
{
    outcome result =
        CHANGES("O", .is_kernel = true,
                .body = "%v = OpVariable %local Function %u1; OpBranchConditional %c %a %b;"
                        "%a = OpLabel; %r = OpFunctionCall %uint %get; OpStore %v %r;"
                        "OpBranch %b; %b = OpLabel; %w = OpLoad %uint %v; OpStore %out %w;"
                        "OpBranchConditional %d %a %e; %e = OpLabel; OpReturn",
                .functions = "%get = OpFunction %uint None %getter; %start = OpLabel;"
                             "OpBranchConditional %c %g %h; %g = OpLabel; OpReturnValue %x;"
                             "%h = OpLabel; OpReturnValue %y; OpFunctionEnd;");
    assert_count(result, SpvOpFunctionCall, 0);
    assert_count(result, SpvOpLoad, 0);
}

static const char program_to_debug[] =
    "#extension GL_EXT_debug_printf : require\n"
    "layout(binding = 0) buffer Data { uint words[]; };\n"
    "struct Pair { uint low; uint high[2]; };\n"
    "uint total;\n"
    "uint find(uint n) {\n"
    "    for (uint i = 0; i < n; i++) { if (words[i] == 2) return i; total += i; }\n"
    "    if (n > 3) { if (n > 5) return 9; total++; }\n"
    "    return total;\n"
    "}\n"
    "uint twice(uint n) { uint unused = n * 7; return find(n) + find(n + 1); }\n"
    "void main() {\n"
    "    Pair pair; total = 0;\n"
    "    pair.low = twice(words[1]); pair.high[words[0]] = 4;\n"
    "    for (int i = 0; i < 2; i++) words[8 + i] = pair.low + pair.high[0];\n"
    "    if (words[3] == 0) debugPrintfEXT(\"never\");\n"
    "}\n";

Test(preset, keeps_full_debug_info_valid_under_every_pass)
{
    cli_module input = compile("a.comp", "-gVS", program_to_debug);
    for (size_t index = 0; whittle_pass_at(index); index++)
        test_run_passes(input, whittle_pass_at(index)->name);
    outcome result = {.input = input, .output = test_run_passes(input, "default,O").module};
    result.text = result.body = test_disassemble(result.output);
    assert_count(result, SpvOpFunctionCall, 0);
    assert_has(result, "DebugValue");
    assert_has(result, "DebugInlinedAt");
    assert_has(result, "\"never\"");
}
