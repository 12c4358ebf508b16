/* What the first line of each fault case demands, beyond a valid output and the same result. */
#include "demands.h"

#include "ir/analysis.h"
#include "ir/annotations.h"
#include "ir/types.h"

#include <criterion/criterion.h>
#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>
#include <string.h>

typedef bool inst_test(ir_module *module, const ir_inst *inst);

static bool is_sample_id(ir_module *module, ir_id id)
{
    const ir_inst *built_in = ir_find_decoration(module, id, SpvDecorationBuiltIn);
    return built_in && built_in->operands[2] == SpvBuiltInSampleId;
}

static bool lists_sample_id(ir_module *module, const ir_inst *inst)
{
    if (inst->op != SpvOpEntryPoint)
        return false;
    ir_for_each_id_operand(index, inst) {
        if (is_sample_id(module, inst->operands[index]))
            return true;
    }
    return false;
}

static bool is_specializable_size(ir_module *module, const ir_inst *inst)
{
    return inst->op == SpvOpSpecConstantComposite &&
           ir_has_decoration(module, inst->result, SpvDecorationBuiltIn) &&
           ir_has_decoration(module, inst->operands[0], SpvDecorationSpecId);
}

static bool is_decorate_id(ir_module *module, const ir_inst *inst)
{
    return inst->op == SpvOpDecorateId && ir_arg_def(module, inst, 2)->op == SpvOpConstant;
}

static bool is_kill_outside_continue(ir_module *module, const ir_inst *inst)
{
    (void)module;
    return inst->op == SpvOpKill && !inst->block->in_continue;
}

static bool is_function_definition(ir_module *module, const ir_inst *inst)
{
    (void)module;
    return inst->op == SpvOpExtInst &&
           inst->operands[1] == NonSemanticShaderDebugInfo100DebugFunctionDefinition;
}

static bool is_stray_function_definition(ir_module *module, const ir_inst *inst)
{
    return is_function_definition(module, inst) &&
           inst->block != ir_entry_block(inst->block->function);
}

static bool is_phi_of_handle(ir_module *module, const ir_inst *inst)
{
    SpvOp type = inst->op == SpvOpPhi ? ir_op_of(module, inst->type) : SpvOpNop;
    return type == SpvOpTypeImage || type == SpvOpTypeSampledImage || type == SpvOpTypeSampler;
}

static bool is_subgroup_sum_in_loop(ir_module *module, const ir_inst *inst)
{
    (void)module;
    return inst->op == SpvOpGroupNonUniformIAdd && inst->block->loop;
}

static bool is_loop(ir_module *module, const ir_inst *inst)
{
    (void)module;
    return inst->op == SpvOpLoopMerge;
}

static bool is_local_or_product(ir_module *module, const ir_inst *inst)
{
    (void)module;
    return inst->op == SpvOpIMul || (inst->op == SpvOpVariable && inst->block);
}

static bool is_contractible_sum(ir_module *module, const ir_inst *inst)
{
    return (inst->op == SpvOpFAdd || inst->op == SpvOpFSub) &&
           !ir_has_decoration(module, inst->result, SpvDecorationNoContraction);
}

static bool is_spec_sized_array(ir_module *module, const ir_inst *inst)
{
    if (inst->op != SpvOpVariable || !inst->block)
        return false;
    const ir_inst *type = ir_def(module, ir_pointee(module, inst->type));
    return type->op == SpvOpTypeArray && ir_arg_def(module, type, 1)->op == SpvOpSpecConstant;
}

typedef enum occasion {
    ALWAYS,
    UNLESS_SPECIALIZED,
    WHEN_OPTIMIZED
} occasion;

typedef struct demand {
    const char *cases; /* a part of their names */
    occasion when;
    bool present; /* whether some instruction must pass the test, or none may */
    inst_test *test;
    const char *complaint;
} demand;

static const demand demands[] = {
    {"unread-sample-input", ALWAYS, true, lists_sample_id, "SampleId left the interface"},
    {"specialized-workgroup-size", UNLESS_SPECIALIZED, true, is_specializable_size,
     "WorkgroupSize or its SpecId is gone"},
    {"decorate-id", ALWAYS, true, is_decorate_id, "OpDecorateId or its constant is gone"},
    {"discard-called-from-continue", ALWAYS, true, is_kill_outside_continue,
     "OpKill is gone, or in a continue construct"},
    {"debug-function-definition", ALWAYS, false, is_stray_function_definition,
     "DebugFunctionDefinition left the entry block"},
    {"image-handle", ALWAYS, false, is_phi_of_handle, "an image passes through a phi"},
    {"subgroup-op", ALWAYS, true, is_subgroup_sum_in_loop, "the subgroup operation left its loop"},
    {"/unroll-", WHEN_OPTIMIZED, false, is_loop, "the loop is not unrolled"},
    {"inside-unrolled-loop", WHEN_OPTIMIZED, false, is_loop, "the loop is not unrolled"},
    {"no-contraction", ALWAYS, false, is_contractible_sum, "a sum lost NoContraction"},
    {"harmless-extension", WHEN_OPTIMIZED, false, is_local_or_product,
     "the local variable or the dead product is still there"},
    {"spec-sized-array", UNLESS_SPECIALIZED, true, is_spec_sized_array, "the array is split"},
};

typedef struct search {
    inst_test *test;
    bool found;
} search;

static void search_list(ir_module *module, ir_inst *head, search *wanted)
{
    ir_for_each_in_list(inst, head)
        wanted->found |= wanted->test(module, inst);
}

static void search_module(ir_module *module, void *wanted)
{
    ir_open_all(module);
    for (ir_section_kind kind = 0; kind < IR_SECTION_COUNT; kind++)
        search_list(module, ir_section_list(module, kind), wanted);
    ir_for_each_function(function, module) {
        ir_analyze(function, IR_CFG | IR_CONSTRUCTS);
        ir_for_each_block(block, function)
            search_list(module, &block->label, wanted);
    }
}

static bool applies(const demand *rule, const char *list)
{
    whittle_passes passes;
    char message[1];
    cr_assert(whittle_parse_passes(list, &passes, message, sizeof message));
    if (rule->when == WHEN_OPTIMIZED)
        return strcmp(list, "O") == 0 || strcmp(list, "specialize") == 0;
    return rule->when == ALWAYS || !whittle_passes_specialize(&passes);
}

void check_demands(const specimen *fault, const char *passes, cli_module output)
{
    for (const demand *rule = demands; rule < demands + sizeof demands / sizeof *demands; rule++) {
        if (!strstr(fault->path, rule->cases) || !applies(rule, passes))
            continue;
        search wanted = {.test = rule->test};
        char message[WHITTLE_MESSAGE_SIZE] = "";
        whittle_status status =
            ir_with_module(output.words, output.word_count, NULL, search_module, &wanted, message);
        cr_expect_eq(status, WHITTLE_UNCHANGED, "%s under %s: %s", fault->path, passes, message);
        cr_expect_eq(wanted.found, rule->present, "%s under %s: %s", fault->path, passes,
                     rule->complaint);
    }
    if (strcmp(passes, "default") == 0)
        cr_expect_not(has_several_returns(output), "%s keeps several returns", fault->path);
}
