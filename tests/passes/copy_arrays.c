/* copy-propagate-arrays. */
#include "tests/passes/shapes.h"

#define PASS "copy-propagate-arrays"
#define WITH_UNIFORMS                                                                              \
    .minor_version = 4, .entry_points = "OpEntryPoint GLCompute %main \"main\" %uniforms %out",    \
    .annotations = UNIFORM_ANNOTATIONS, .globals = UNIFORM_GLOBALS ARRAY_GLOBALS
#define LOAD_ALL                                                                                   \
    "%v = OpVariable %to_array Function;"                                                          \
    "%from = OpAccessChain %to_spaced %uniforms %u0;"                                              \
    "%all = OpLoad %spaced %from;"
#define COPY "%copy = OpCopyLogical %array %all; OpStore %v %copy;"
#define READ "%p = OpAccessChain %local %v %x; %r = OpLoad %uint %p;"

Test(copy_arrays, reads_from_the_uniform_buffer)
{
    outcome result = CHANGES(PASS, WITH_UNIFORMS, .body = LOAD_ALL COPY READ "OpReturn");
    assert_has(result, "%p = OpAccessChain %uniform %from %x");
    assert_lacks(result, "%v ");
}

#define PARTS                                                                                      \
    "%e0 = OpCompositeExtract %uint %all 0;"                                                       \
    "%e1 = OpCompositeExtract %uint %all 1;"                                                       \
    "%e2 = OpCompositeExtract %uint %all 2;"                                                       \
    "%e3 = OpCompositeExtract %uint %all 3;"
#define REBUILD(order) PARTS "%copy = OpCompositeConstruct %array " order "; OpStore %v %copy;"

Test(copy_arrays, sees_through_a_rebuilt_array_only_in_the_same_order)
{
    assert_has(
        CHANGES(PASS, WITH_UNIFORMS, .body = LOAD_ALL REBUILD("%e0 %e1 %e2 %e3") READ "OpReturn"),
        "%p = OpAccessChain %uniform %from %x");
    KEEPS(PASS, WITH_UNIFORMS, .body = LOAD_ALL REBUILD("%e1 %e0 %e2 %e3") READ "OpReturn");
}

Test(copy_arrays, keeps_a_copy_that_is_changed_loaded_whole_or_read_first)
{
    KEEPS(PASS, WITH_UNIFORMS, .body = LOAD_ALL COPY READ "OpStore %p %y; OpReturn");
    KEEPS(PASS, WITH_UNIFORMS, .body = LOAD_ALL COPY "%r = OpLoad %array %v; OpReturn");
    KEEPS(PASS, WITH_UNIFORMS, .body = LOAD_ALL READ COPY "OpReturn");
    KEEPS(PASS, WITH_UNIFORMS, .body = LOAD_ALL "if %c { " COPY "OpBranch %end } " READ "OpReturn");
}

Test(copy_arrays, keeps_a_copy_of_memory_that_can_change)
{
    KEEPS(PASS, .globals = UNIFORM_GLOBALS "%to_array = OpTypePointer Function %spaced",
          .annotations = "OpDecorate %spaced ArrayStride 4; OpMemberDecorate %table 0 Offset 0;"
                         "OpDecorate %table BufferBlock",
          .body = LOAD_ALL "OpStore %v %all;" READ "OpReturn");
}

Test(copy_arrays, makes_a_constant_the_initializer)
{
    assert_body(
        CHANGES(PASS, .globals = ARRAY_GLOBALS "%zeros = OpConstantNull %array",
                .body = "%v = OpVariable %to_array Function; OpStore %v %zeros;" READ "OpReturn"),
        "%v = OpVariable %to_array Function %zeros;" READ "OpReturn");
}

Test(copy_arrays, keeps_a_copy_of_a_vector)
{
    KEEPS(PASS,
          .annotations = "OpDecorate %holder Block; OpMemberDecorate %holder 0 Offset 0;"
                         "OpDecorate %quads DescriptorSet 0; OpDecorate %quads Binding 1",
          .globals = "%quad = OpTypeVector %uint 4; %holder = OpTypeStruct %quad;"
                     "%to_holder = OpTypePointer Uniform %holder;"
                     "%to_uniform_quad = OpTypePointer Uniform %quad;"
                     "%to_quad = OpTypePointer Function %quad;"
                     "%quads = OpVariable %to_holder Uniform",
          .body = "%v = OpVariable %to_quad Function;"
                  "%from = OpAccessChain %to_uniform_quad %quads %u0;"
                  "%all = OpLoad %quad %from; OpStore %v %all;" READ "OpReturn");
}
