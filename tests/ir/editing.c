/* The builder, annotations, and edits that keep the bookkeeping right. */
#include "ir/annotations.h"
#include "ir/build.h"
#include "ir/flow.h"
#include "ir/inspect.h"
#include "ir/types.h"
#include "tests/passes/shapes.h"

static void check_sharing(ir_module *module, void *context)
{
    (void)context;
    ir_id uint = snippet_id("uint");
    cr_assert(ir_uint_type(module) == uint && ir_bool(module, false) == snippet_id("false"));
    cr_assert(ir_uint(module, 3) == snippet_id("u3") &&
              ir_undef(module, uint) == snippet_id("undef"));
    cr_assert(ir_pointer_type(module, SpvStorageClassFunction, uint) == snippet_id("local"));
    cr_assert(module->version == 0, "finding is no edit");

    cr_assert(ir_uint(module, 5) != snippet_id("x"), "a default is no constant");
    cr_assert(ir_uint(module, 4) != snippet_id("u4"), "a decorated constant is not shared");
    cr_assert(!ir_find_global(module, SpvOpTypeRuntimeArray, 0, IR_OPERANDS(uint)));
    cr_assert(!ir_find_global(module, SpvOpTypeStruct, 0, IR_OPERANDS(snippet_id("words"))));
    ir_id real = snippet_id("float");
    cr_assert(ir_scalar(module, real, 0) != ir_scalar(module, real, 0x80000000), "zeros differ");

    ir_remove(module, ir_def(module, snippet_id("u2")));
    cr_assert(ir_uint(module, 2) != snippet_id("u2"));
    ir_id first = ir_uint(module, 1000);
    for (uint32_t round = 0; round < 1000; round++)
        cr_assert(ir_uint(module, 1000 + round % 500) == first + round % 500);
    ir_verify(module, WHITTLE_INTERNAL);
}

Test(editing, types_and_constants_are_shared_unless_they_can_differ)
{
    with_ir(SNIPPET(.annotations = "OpName %u3 \"three\"; OpDecorate %u4 RelaxedPrecision"),
            check_sharing, NULL);
}

static void check_literals(ir_module *module, void *context)
{
    (void)context;
    uint64_t bits = 0;
    ir_id minus = ir_scalar(module, snippet_id("byte"), 0x1fe);
    cr_assert(ir_def(module, minus)->operands[0] == 0xfffffffe);
    cr_assert(ir_scalar_bits(module, minus, &bits) && bits == 0xfe);
    ir_id big = ir_scalar(module, snippet_id("long"), UINT64_C(0x500000007));
    cr_assert(ir_scalar_bits(module, big, &bits) && bits == UINT64_C(0x500000007));
    cr_assert(!ir_scalar_bits(module, snippet_id("x"), &bits));
}

Test(editing, literals_fill_their_words_as_their_type_demands)
{
    with_ir(SNIPPET(.globals = "%byte = OpTypeInt 8 1; %long = OpTypeInt 64 0"), check_literals,
            NULL);
}

static void check_annotations(ir_module *module, void *context)
{
    (void)context;
    ir_id out = snippet_id("out");
    ir_id one = snippet_id("u1");
    cr_assert_str_eq(ir_name(module, out), "result");
    cr_assert_null(ir_name(module, snippet_id("x")));
    cr_assert(ir_has_decoration(module, out, SpvDecorationVolatile));
    cr_assert(ir_find_member_decoration(module, snippet_id("block"), 0, SpvDecorationVolatile));
    cr_assert(!ir_has_decoration(module, snippet_id("block"), SpvDecorationVolatile));
    cr_assert(module->version == 0, "expanding groups is no edit");

    size_t size = module->word_count;
    ir_copy_decorations(module, out, one);
    ir_decorate(module, one, SpvDecorationVolatile);
    cr_assert(module->word_count == size + 3, "a decoration is stated once");
    cr_assert(ir_same_decorations(module, out, one) && !ir_name(module, one));
    ir_set_arg(module, ir_find_decoration(module, one, SpvDecorationVolatile), 0, snippet_id("u2"));
    cr_assert(!ir_is_decorated(module, one) && ir_is_decorated(module, snippet_id("u2")));
    ir_verify(module, WHITTLE_INTERNAL);
}

Test(editing, annotations_are_found_through_groups_and_copied)
{
    with_ir(SNIPPET(.annotations = "OpName %out \"result\"; OpDecorate %group Volatile;"
                                   "%group = OpDecorationGroup; OpGroupDecorate %group %out;"
                                   "OpGroupMemberDecorate %group %block 0"),
            check_annotations, NULL);
}

static void edit_flow(ir_module *module, void *context)
{
    ir_open_all(module);
    ir_inst *phi = ir_def(module, snippet_id("v"));
    ir_block *then = ir_def(module, snippet_id("then"))->block;
    ir_block *rest = ir_block_split(ir_terminator(then), 0);
    ir_build(ir_append_to(then), SpvOpBranch, 0, ir_block_id(rest));
    cr_assert(ir_phi_value(module, phi, rest) == snippet_id("y") &&
              !ir_phi_value(module, phi, then));
    ir_phis_remove_pred(phi->block, rest);
    ir_phi_add(module, phi, snippet_id("u1"), rest);
    ir_replace(module, ir_def(module, snippet_id("u1")), snippet_id("u2"));

    ir_function *added = ir_function_append(module, snippet_id("void"), 0, snippet_id("action"));
    ir_build_list(ir_append_to(ir_block_insert(&added->tail, 0)), SpvOpReturn, 0, NULL, 0);
    ir_verify(module, WHITTLE_INTERNAL);
    *(cli_module *)context = (cli_module){test_keep(ir_emit_copy(module)), module->word_count};
    cr_assert(phi->operands[2] == snippet_id("u2"));
}

Test(editing, blocks_phis_and_functions_stay_valid)
{
    cli_module output = {0};
    with_ir(
        SNIPPET(.body = "if %c { OpBranch %end } %v = OpPhi %uint %y %then %x %entry; OpReturn"),
        edit_flow, &output);
    test_assert_valid(output);
    cr_assert(test_count_ops(output, SpvOpLabel) == 5);
}
