/* Rules of SPIR-V on where one value may be used, which its type does not show. */
#include "tests/passes/shapes.h"

#define PAST_A_RETURN(value, use) "do { if %c { OpReturn } " value " } " use "; OpReturn"

/* The validator does not check this one. */
Test(operand_rules, a_pointer_into_a_matrix_gets_no_phi)
{
    snippet parts = {
        .minor_version = 5,
        .capabilities = "OpCapability PhysicalStorageBufferAddresses; OpCapability Int64",
        .memory_model = "OpMemoryModel PhysicalStorageBuffer64 GLSL450",
        .annotations = "OpMemberDecorate %holder 0 Offset 0; OpMemberDecorate %holder 0 RowMajor;"
                       "OpMemberDecorate %holder 0 MatrixStride 16; OpDecorate %holder Block",
        .globals = "%ulong = OpTypeInt 64 0; %address = OpSpecConstant %ulong 64;"
                   "%column = OpTypeVector %float 2; %matrix = OpTypeMatrix %column 2;"
                   "%holder = OpTypeStruct %matrix;"
                   "%to_holder = OpTypePointer PhysicalStorageBuffer %holder;"
                   "%to_column = OpTypePointer PhysicalStorageBuffer %column",
        .body = PAST_A_RETURN("%base = OpConvertUToPtr %to_holder %address;"
                              "%p = OpAccessChain %to_column %base %u0 %u1",
                              "%v = OpLoad %column %p Aligned 4")};
    snippet_expect("lcssa", parts, false);
    outcome result = snippet_expect("merge-return", parts, true);
    assert_has(result, "OpPhi %to_holder");
    assert_lacks(result, "OpPhi %to_column");
}

static snippet storing_a_rounded_half(const char *body)
{
    return (snippet){.capabilities = "OpCapability Float16; OpCapability StorageInputOutput16",
                     .entry_points = "OpEntryPoint Fragment %main \"main\" %color;"
                                     "OpExecutionMode %main OriginUpperLeft",
                     .annotations =
                         "OpDecorate %h FPRoundingMode RTZ; OpDecorate %color Location 0",
                     .globals = "%half = OpTypeFloat 16; %to_half = OpTypePointer Output %half;"
                                "%color = OpVariable %to_half Output",
                     .body = body};
}

Test(operand_rules, a_rounded_conversion_is_only_stored)
{
    snippet parts =
        storing_a_rounded_half(PAST_A_RETURN("%h = OpFConvert %half %f", "OpStore %color %h"));
    snippet_expect("lcssa", parts, false);
    assert_lacks(snippet_expect("merge-return", parts, true), "OpPhi %half");

    parts.body = "%h = OpFConvert %half %f; OpStore %color %h; %a = OpLoad %half %color;"
                 "%b = OpFAdd %half %a %a; OpStore %color %b; OpReturn";
    assert_has(snippet_apply("O", parts), "OpFAdd %half %a %a");
}

#define SIGNED_GLOBALS                                                                             \
    "%int = OpTypeInt 32 1; %s0 = OpConstant %int 0; %s1 = OpConstant %int 1;"                     \
    "%minus = OpConstant %int -1; %to_int = OpTypePointer Function %int;"                          \
    "%open = OpSpecConstant %int -1; %taker = OpTypeFunction %void %int"
#define NEVER_STORE_AT(index)                                                                      \
    "if %false { %p = OpAccessChain %stored %buffer %u0 " index "; OpStore %p %x; OpBranch %end }" \
    "%q = OpAccessChain %stored %buffer %u0 %u1; OpStore %q %u4; OpReturn"

Test(operand_rules, an_index_becomes_no_negative_constant)
{
    const struct {
        const char *passes, *body, *functions;
    } cases[] = {
        {"simplify-instructions", "%i = OpISub %int %s0 %s1;" NEVER_STORE_AT("%i"), NULL},
        {"ccp", "%i = OpISub %int %s0 %s1;" NEVER_STORE_AT("%i"), NULL},
        {"ssa-rewrite",
         "%v = OpVariable %to_int Function %minus; %i = OpLoad %int %v;" NEVER_STORE_AT("%i"),
         NULL},
        {"freeze-spec-const", NEVER_STORE_AT("%open"), NULL},
        {"inline-entry-points-exhaustive", "%r = OpFunctionCall %void %take %minus; OpReturn",
         "%take = OpFunction %void None %taker; %i = OpFunctionParameter %int;"
         "%start = OpLabel;" NEVER_STORE_AT("%i") "; OpFunctionEnd"},
    };
    for (size_t index = 0; index < sizeof cases / sizeof *cases; index++) {
        outcome result = CHANGES(cases[index].passes, .globals = SIGNED_GLOBALS,
                                 .body = cases[index].body, .functions = cases[index].functions);
        assert_has(result, "OpConstant %uint 4294967295");
        assert_same_results(result);
    }
    assert_has(CHANGES("freeze-spec-const", .capabilities = "OpCapability VariablePointers",
                       .globals = SIGNED_GLOBALS "; %row = OpTypeArray %uint %u4;"
                                                 "%to_row = OpTypePointer Workgroup %row;"
                                                 "%rows = OpVariable %to_row Workgroup",
                       .body = "%p = OpPtrAccessChain %shared %rows %open %open; OpReturn"),
               "OpPtrAccessChain %shared %rows %open %1");
}

Test(operand_rules, mending_an_index_leaves_no_gap_in_compact_ids)
{
    outcome result = CHANGES(
        "simplify-instructions,compact-ids", .globals = SIGNED_GLOBALS,
        .body = "%i = OpISub %int %s0 %s1; if %c { %p = OpAccessChain %stored %buffer %u0 %i;"
                "OpStore %p %x; OpBranch %end } OpReturn");
    test_assert_contains(test_disassemble(result.output), "4294967295");
    cr_assert(test_run_passes(result.output, "compact-ids").status == WHITTLE_UNCHANGED);
}

Test(operand_rules, the_older_debug_info_may_stand_before_a_phi)
{
    snippet parts = {
        OPENCL_DEBUG_INFO,
        .body = "if %c { OpBranch %end } %a = OpExtInst %void %info DebugScope %scope;"
                "%v = OpPhi %uint %u1 %entry %u2 %then; OpLine %file 3 0;"
                "%b = OpExtInst %void %info DebugNoScope; %w = OpPhi %uint %u3 %entry %u4 %then;"
                "if2 %d { OpReturn } %p = OpAccessChain %stored %buffer %u0 %v; OpStore %p %w;"
                "OpReturn"};
    snippet_expect("lcssa", parts, false);
    assert_has(snippet_expect("merge-return", parts, true),
               "%w = OpPhi %uint %u3 %entry %u4 %then; %a = OpExtInst");
    snippet_expect("O", parts, true);
    assert_count(snippet_expect("strip-debug,O", parts, true), SpvOpExtInst, 0);
}

Test(operand_rules, a_promise_about_a_result_is_not_moved_to_where_it_may_be_false)
{
    const char *promises[] = {"OpDecorate %a Uniform", "OpDecorateId %a UniformId %u3",
                              "OpDecorate %a NoSignedWrap"};
    const char *values[] = {"OpIAdd %uint %x %y", "OpExtInst %uint %glsl SAbs %x"};
    for (size_t index = 0; index < 6; index++) {
        snippet parts = {.minor_version = 4,
                         .capabilities = "%glsl = OpExtInstImport \"GLSL.std.450\"",
                         .body = test_format("if %%c { %%a = %s; OpBranch %%end }"
                                             "%%v = OpPhi %%uint %%x %%entry %%a %%then; OpReturn",
                                             values[index / 3])};
        snippet_expect("if-conversion", parts, true);
        parts.annotations = promises[index % 3];
        snippet_expect("if-conversion", parts, false);
    }
}

/* The validator does not check this one. */
Test(operand_rules, an_acceleration_structure_from_an_array_stays_in_its_block)
{
    KEEPS("redundancy-elimination",
          .capabilities = "OpCapability RayQueryKHR; OpExtension \"SPV_KHR_ray_query\"",
          .globals = "%scene = OpTypeAccelerationStructureKHR; %row = OpTypeArray %scene %u4;"
                     "%to_scene = OpTypePointer UniformConstant %scene;"
                     "%to_row = OpTypePointer UniformConstant %row;"
                     "%scenes = OpVariable %to_row UniformConstant",
          .body = "%p = OpAccessChain %to_scene %scenes %x; %a = OpLoad %scene %p;"
                  "if %c { %b = OpLoad %scene %p; OpBranch %end } OpReturn");
}
