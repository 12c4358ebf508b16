/* Checks that hold for every valid module. */
#include "checks.h"

#include "cli/support/module_file.h"
#include "ir/edit.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

bool load_specimen(specimen *tested)
{
    if (!cli_is_assembly_path(tested->path)) {
        tested->module = test_load_module(tested->path);
        return true;
    }
    const char *text = test_read_file(tested->path, NULL);
    if (!cli_assemble(text, NULL, &tested->module, NULL))
        return false;
    cli_correct_version(text, NULL, &tested->module);
    test_keep(tested->module.words);
    return true;
}

bool choose_target(specimen *tested)
{
    enum {
        DEVICE_FEATURES =
            CLI_SCALAR_BLOCK_LAYOUT | CLI_WORKGROUP_SCALAR_BLOCK_LAYOUT | CLI_ALLOW_LOCAL_SIZE_ID
    };
    static const cli_target targets[] = {{"vulkan1.3", DEVICE_FEATURES},
                                         {"vulkan1.3", DEVICE_FEATURES | CLI_SKIP_BLOCK_LAYOUT},
                                         {NULL, CLI_SKIP_BLOCK_LAYOUT}};
    for (size_t i = 0; i < sizeof targets / sizeof *targets; i++) {
        tested->target = targets[i];
        if (cli_validate(&tested->module, &tested->target, NULL))
            return true;
    }
    return false;
}

static void rewrite(ir_module *module, ir_inst *inst)
{
    ir_rewrite(module, inst, inst->op, inst->operands, inst->count);
}

static void rewrite_list(ir_module *module, ir_inst *head)
{
    ir_for_each_in_list(inst, head)
        rewrite(module, inst);
}

static void encode_anew(ir_module *module, void *output)
{
    ir_open_all(module);
    for (ir_section_kind kind = 0; kind < IR_SECTION_COUNT; kind++)
        rewrite_list(module, ir_section_list(module, kind));
    ir_for_each_function(function, module) {
        rewrite(module, &function->head.label);
        rewrite_list(module, &function->head.label);
        ir_for_each_block(block, function)
            rewrite_list(module, &block->label);
        rewrite_list(module, &function->tail.label);
    }
    *(cli_module *)output = (cli_module){ir_emit_copy(module), module->word_count};
}

void check_round_trip(const specimen *tested)
{
    cli_module output = {0};
    char message[WHITTLE_MESSAGE_SIZE] = "";
    whittle_status status = ir_with_module(tested->module.words, tested->module.word_count, NULL,
                                           encode_anew, &output, message);
    if (status != WHITTLE_CHANGED)
        cr_expect_fail("%s: %s: %s", tested->path, whittle_status_name(status), message);
    else if (!test_identical(output, tested->module))
        cr_expect_fail("%s does not round-trip", tested->path);
    free(output.words);
}

cli_module check_passes(const specimen *tested, const char *passes)
{
    test_optimized optimized = test_try_passes(tested->module, passes, NULL);
    if (optimized.status > WHITTLE_UNCHANGED)
        cr_expect_fail("%s under %s: %s: %s", tested->path, passes,
                       whittle_status_name(optimized.status), optimized.message);
    if (optimized.status != WHITTLE_CHANGED ||
        cli_validate(&optimized.module, &tested->target, NULL))
        return optimized.module;
    char *error = NULL;
    cli_validate(&optimized.module, &tested->target, &error);
    /* Defaults that give an array no elements suit no pipeline. Freezing leaves that length a
     * specialization constant of 0, which only old validators refuse. */
    if (!strstr(error, "default value must be at least 1") ||
        test_count_ops(optimized.module, SpvOpSpecConstant) == 0)
        cr_expect_fail("%s is invalid after %s: %s", tested->path, passes, error);
    free(error);
    return tested->module;
}

const char *pass_list_at(size_t index, bool *is_preset)
{
    size_t presets = 0;
    while (whittle_preset_at(presets))
        presets++;
    *is_preset = index < presets;
    const whittle_description *found =
        *is_preset ? whittle_preset_at(index) : whittle_pass_at(index - presets);
    return found ? found->name : NULL;
}

bool has_several_returns(cli_module module)
{
    unsigned returns = 0;
    for (size_t at = IR_HEADER_WORDS; at < module.word_count && returns < 2;
         at += module.words[at] >> SpvWordCountShift) {
        SpvOp op = module.words[at] & SpvOpCodeMask;
        returns = op == SpvOpFunction ? 0 : returns + (op == SpvOpReturn || op == SpvOpReturnValue);
    }
    return returns >= 2;
}
