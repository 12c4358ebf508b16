/* lcssa. */
#include "tests/passes/shapes.h"

#include "passes/pass.h"

#define PASS "lcssa"
#define COUNTING "for %entry %x {} "

Test(lcssa, closes_a_value_once_for_all_its_uses)
{
    outcome result =
        CHANGES(PASS, .body = COUNTING "%sum = OpIAdd %uint %i %i; if %c { OpBranch %end } "
                                       "%v = OpPhi %uint %i %done %u1 %then; OpReturn");
    assert_has(result, "%done = OpLabel; %1 = OpPhi %uint %i %head; %sum = OpIAdd %uint %1 %1");
    assert_has(result, "%v = OpPhi %uint %1 %done %u1 %then");
    assert_has(result, "%next = OpIAdd %uint %i %u1");
}

Test(lcssa, leaves_closed_loops_and_other_values_alone)
{
    KEEPS(PASS, .body = COUNTING "%v = OpPhi %uint %i %head; OpStore %out %v; OpReturn");
    KEEPS(PASS, .body = "%v = OpLoad %uint %out;" COUNTING "OpStore %out %v; OpReturn");
    KEEPS(PASS, .body = COUNTING "OpReturn; %dead = OpLabel; OpStore %out %i; OpReturn");
}

Test(lcssa, reuses_a_phi_that_fits)
{
    outcome result =
        CHANGES(PASS, .body = COUNTING "%v = OpPhi %uint %i %head; OpStore %out %i; OpReturn");
    assert_has(result, "%done = OpLabel; %v = OpPhi %uint %i %head; OpStore %out %v");
}

Test(lcssa, reuses_no_phi_with_less_precision)
{
    assert_has(CHANGES(PASS, .annotations = "OpDecorate %v RelaxedPrecision",
                       .body = COUNTING "%v = OpPhi %uint %i %head; OpStore %out %i; OpReturn"),
               "OpStore %out %1");
}

Test(lcssa, takes_the_value_on_every_break)
{
    outcome result =
        CHANGES(PASS, .body = "for %entry %x { if %c { OpBranch %done } } "
                              "%v = OpPhi %uint %i %head %y %then; OpStore %out %i; OpReturn");
    assert_has(result, "%1 = OpPhi %uint %i %head %i %then;"
                       "%v = OpPhi %uint %i %head %y %then; OpStore %out %1");
}

Test(lcssa, closes_each_of_two_loops_at_its_own_merge)
{
    outcome result = CHANGES(
        PASS, .body = "for0 %entry %x {} for1 %done0 %y {} %v = OpIAdd %uint %i0 %i1; OpReturn");
    assert_has(result, "%done0 = OpLabel; %1 = OpPhi %uint %i0 %head0");
    assert_has(result, "%done1 = OpLabel; %2 = OpPhi %uint %i1 %head1; %v = OpIAdd %uint %1 %2");
}

Test(lcssa, closes_a_use_in_the_phi_of_an_enclosing_selection)
{
    assert_has(CHANGES(PASS, .body = "if %c { for %then %x {} OpBranch %end } "
                                     "%v = OpPhi %uint %u0 %entry %i %done; OpReturn"),
               "%1 = OpPhi %uint %i %head; OpBranch %end; %end = OpLabel;"
               "%v = OpPhi %uint %u0 %entry %1 %done");
}

Test(lcssa, passes_through_each_of_nested_loops)
{
    outcome result =
        CHANGES(PASS, .body = "do { for1 %body %x {} } %p = OpAccessChain %stored %buffer %u0 %u0;"
                              "OpStore %p %i1; OpReturn");
    assert_has(result, "%done1 = OpLabel; %1 = OpPhi %uint %i1 %head1");
    assert_has(result, "%done = OpLabel; %2 = OpPhi %uint %1 %latch");
    assert_has(result, "OpStore %p %2");
    assert_same_results(result);
}

Test(lcssa, closes_a_use_on_the_back_edge_of_the_outer_loop)
{
    assert_has(CHANGES(PASS, .body =
                                 "OpBranch %head; %head = OpLabel;"
                                 "%v = OpPhi %uint %u0 %entry %i1 %latch;"
                                 "OpLoopMerge %done %latch None; for1 %head %v {} OpBranch %latch;"
                                 "%latch = OpLabel; OpBranchConditional %c %head %done;"
                                 "%done = OpLabel; OpReturn"),
               "%v = OpPhi %uint %u0 %entry %1 %latch");
}

Test(lcssa, keeps_the_value_around_a_loop_that_the_merge_heads)
{
    outcome result = CHANGES(
        PASS, .body = COUNTING "%j = OpPhi %uint %i %head %k %done; %k = OpIAdd %uint %i %j;"
                               "OpLoopMerge %last %done None; OpBranchConditional %c %done %last;"
                               "%last = OpLabel; OpReturn");
    assert_has(result, "%1 = OpPhi %uint %i %head %1 %done;"
                       "%j = OpPhi %uint %i %head %k %done; %k = OpIAdd %uint %1 %j");
    cr_assert(test_run_passes(result.output, PASS).status == WHITTLE_UNCHANGED);
}

Test(lcssa, takes_nothing_from_an_unreachable_edge)
{
    assert_has(CHANGES(PASS, .body = COUNTING
                             "OpStore %out %i; OpReturn; %dead = OpLabel; OpBranch %done"),
               "OpPhi %uint %i %head %undef %dead");
}

Test(lcssa, leaves_pointers_and_handles_as_they_are)
{
    KEEPS(PASS, .globals = TEXTURE_GLOBALS,
          .body = "do { %p = OpAccessChain %stored %buffer %u0 %x;"
                  "%t = OpLoad %image %texture } OpStore %p %x;"
                  "%copy = OpCopyObject %image %t; OpReturn");
}

Test(lcssa, gives_narrow_numbers_a_phi_only_with_their_arithmetic)
{
    snippet parts = {
        .capabilities = "OpCapability StorageBuffer16BitAccess",
        .globals = "%short = OpTypeInt 16 0; %shorts = OpTypeVector %short 2",
        .body = "do { %two = OpCompositeConstruct %pair %x %y;"
                "%v = OpUConvert %shorts %two } %w = OpUConvert %pair %v; OpReturn",
    };
    snippet_expect(PASS, parts, false);
    parts.capabilities = "OpCapability Int16";
    assert_has(snippet_expect(PASS, parts, true), "OpPhi %shorts %v %latch");
}

Test(lcssa, gives_no_phi_to_a_constant_operand)
{
    KEEPS(PASS, .body = "do { OpStore %out %u1 } %p = OpAccessChain %stored %buffer %u0 %u1;"
                        "OpReturn");
}

Test(lcssa, declines_a_loop_that_is_not_structured)
{
    cli_module input = SNIPPET(.body = "OpBranchConditional %c %body %before; %before = OpLabel;"
                                       "do { %v = OpLoad %uint %out; } OpStore %out %v; OpReturn");
    test_assert_contains(test_try_unverified(input, PASS).declines, "lcssa: function %");
}

static snippet loops_in_a_row(unsigned size)
{
    const char *loops = snippet_repeat("for@ %done# %x {} ", size);
    return (snippet){.body = test_format("OpBranch %%done0; %%done0 = OpLabel; %s %s OpReturn",
                                         loops, snippet_repeat("OpStore %out %i@;", size))};
}

Test(lcssa, scales)
{
    assert_scales(PASS, loops_in_a_row);
}

static void note_opened(ir_module *module, void *opened)
{
    pass_run_pipeline(module, &(whittle_options){0});
    *(bool *)opened = module->first_function->open;
}

static bool opens(const char *body)
{
    cli_module input = SNIPPET(.body = body);
    char message[WHITTLE_MESSAGE_SIZE];
    bool opened = false;
    whittle_status status =
        ir_with_closed_module(input.words, input.word_count, NULL, note_opened, &opened, message);
    cr_assert(status <= WHITTLE_UNCHANGED, "%s", message);
    return opened;
}

Test(lcssa, opens_only_a_function_that_a_value_may_escape_in)
{
    cr_assert(!opens(COUNTING "%v = OpPhi %uint %i %head; OpStore %out %v; OpReturn"));
    cr_assert(!opens("for0 %entry %x { for1 %body0 %i0 {} } OpReturn"));
    cr_assert(opens(COUNTING "OpStore %out %i; OpReturn"));
    cr_assert(
        opens(COUNTING "if %c { OpBranch %end } %v = OpPhi %uint %i %done %u1 %then; OpReturn"));
}

Test(lcssa, sees_an_escape_in_a_phi_that_stands_before_the_loop)
{
    CHANGES(PASS, .body =
                      "OpBranch %outer; %outer = OpLabel; %v = OpPhi %uint %u0 %entry %i %again;"
                      "OpLoopMerge %exit %again None; OpBranch %inner; %inner = OpLabel;"
                      "for %inner %v {} OpBranch %again;"
                      "%again = OpLabel; OpBranchConditional %c %outer %exit;"
                      "%exit = OpLabel; OpReturn");
}
