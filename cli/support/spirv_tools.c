/* SPIRV-Tools' assembler, disassembler and validator, behind plain C calls. */
#include "cli/support/spirv_tools.h"

#include "cli/support/message.h"
#include "cli/support/straighten.h"

#include <spirv-tools/libspirv.h>
#include <stdlib.h>
#include <string.h>

enum {
    VERSION_WORD = 1,
    NEWEST_MINOR = 6,
    SLOW_WORDS = 1 << 16 /* from here on, a user notices the validator */
};

/* By SPIR-V's minor version. */
static const spv_target_env universal_environments[NEWEST_MINOR + 1] = {
    SPV_ENV_UNIVERSAL_1_0, SPV_ENV_UNIVERSAL_1_1, SPV_ENV_UNIVERSAL_1_2, SPV_ENV_UNIVERSAL_1_3,
    SPV_ENV_UNIVERSAL_1_4, SPV_ENV_UNIVERSAL_1_5, SPV_ENV_UNIVERSAL_1_6,
};

/* In the order of cli_relaxation's bits. */
static void (*const relaxation_setters[])(spv_validator_options, bool) = {
    spvValidatorOptionsSetRelaxBlockLayout,       spvValidatorOptionsSetUniformBufferStandardLayout,
    spvValidatorOptionsSetScalarBlockLayout,      spvValidatorOptionsSetWorkgroupScalarBlockLayout,
    spvValidatorOptionsSetSkipBlockLayout,        spvValidatorOptionsSetRelaxLogicalPointer,
    spvValidatorOptionsSetRelaxStoreStruct,       spvValidatorOptionsSetAllowLocalSizeId,
    spvValidatorOptionsSetBeforeHlslLegalization,
};

bool cli_take_target_option(cli_target *target, int option, const char *argument)
{
    spv_target_env environment;
    if (option < CLI_TARGET_OPTION) {
        cli_usage_hint();
        return false;
    }
    if (option > CLI_TARGET_OPTION) {
        target->relaxations |= (unsigned)(option - CLI_TARGET_OPTION);
        return true;
    }
    if (!spvParseTargetEnv(argument, &environment)) {
        cli_usage_error("this build knows no target environment '%s'; they are spelled like "
                        "vulkan1.2 and spv1.5",
                        argument);
        return false;
    }
    target->environment = argument;
    return true;
}

/* For the target's environment, else for SPIR-V 1.`minor`. */
static spv_context create_context(const cli_target *target, uint32_t minor)
{
    spv_target_env environment;
    if (!target || !target->environment || !spvParseTargetEnv(target->environment, &environment))
        environment = universal_environments[minor < NEWEST_MINOR ? minor : NEWEST_MINOR];
    return cli_allocated(spvContextCreate(environment));
}

/* Ends a call into SPIRV-Tools. */
static bool finish(spv_context context, spv_result_t result, spv_diagnostic diagnostic,
                   char **error)
{
    if (result != SPV_SUCCESS && error) {
        const char *text = diagnostic ? diagnostic->error : "SPIRV-Tools gives no reason";
        int length = (int)strlen(text);
        while (length > 0 && text[length - 1] == '\n')
            length--;
        if (diagnostic && diagnostic->isTextSource)
            *error = cli_format("line %zu: %.*s", diagnostic->position.line + 1, length, text);
        else
            *error = cli_format("%.*s", length, text);
    }
    spvDiagnosticDestroy(diagnostic);
    spvContextDestroy(context);
    return result == SPV_SUCCESS;
}

static uint32_t version_word(uint32_t minor)
{
    return 1U << 16 | minor << 8;
}

/* The minor version that a comment above the code declares, or -1. */
static int declared_minor(const char *text)
{
    static const char key[] = "Version:";
    for (text += strspn(text, " \t\r\n"); *text == ';'; text += strspn(text, " \t\r\n")) {
        text += strspn(text, "; \t");
        if (strncasecmp(text, key, strlen(key)) == 0) {
            text += strlen(key);
            text += strspn(text, " \t");
            if (strncmp(text, "1.", 2) == 0 && text[2] >= '0' && text[2] <= '0' + NEWEST_MINOR)
                return text[2] - '0';
        }
        text += strcspn(text, "\n");
    }
    return -1;
}

/* Tries each version, from `first` on, and leaves the module in the one that it is valid in. */
static bool find_version(cli_module *module, const cli_target *target, uint32_t first)
{
    cli_target lenient = {NULL, (target ? target->relaxations : 0) | CLI_SKIP_BLOCK_LAYOUT};
    for (uint32_t step = 0; step <= NEWEST_MINOR; step++) {
        module->words[VERSION_WORD] = version_word((first + step) % (NEWEST_MINOR + 1));
        if (cli_validate(module, &lenient, NULL))
            return true;
    }
    return false;
}

/* No one version suits all assembly: 1.4 dropped BufferBlock and changed entry points' lists. If
 * the module is valid in none, it keeps its version. */
static void choose_version(cli_module *module, const cli_target *target, uint32_t first)
{
    uint32_t original = module->words[VERSION_WORD];
    cli_module straight =
        module->word_count >= SLOW_WORDS ? cli_straighten(module) : (cli_module){0};
    if (straight.words && find_version(&straight, target, first))
        module->words[VERSION_WORD] = straight.words[VERSION_WORD];
    else if (!find_version(module, target, first))
        module->words[VERSION_WORD] = original;
    free(straight.words);
}

bool cli_assemble(const char *text, const cli_target *target, cli_module *module, char **error)
{
    spv_context context = create_context(target, NEWEST_MINOR);
    spv_binary binary = NULL;
    spv_diagnostic diagnostic = NULL;
    spv_result_t result = spvTextToBinaryWithOptions(context, text, strlen(text),
                                                     SPV_TEXT_TO_BINARY_OPTION_PRESERVE_NUMERIC_IDS,
                                                     &binary, &diagnostic);
    if (!finish(context, result, diagnostic, error))
        return false;
    size_t size = binary->wordCount * sizeof(uint32_t);
    *module = (cli_module){cli_allocated(malloc(size)), binary->wordCount};
    memcpy(module->words, binary->code, size);
    spvBinaryDestroy(binary);

    if (target && target->environment)
        return true;
    int minor = declared_minor(text);
    if (minor >= 0)
        module->words[VERSION_WORD] = version_word((uint32_t)minor);
    else
        choose_version(module, target, 0);
    return true;
}

void cli_correct_version(const char *text, const cli_target *target, cli_module *module)
{
    int minor = declared_minor(text);
    if (minor >= 0 && !(target && target->environment))
        choose_version(module, target, (uint32_t)minor);
}

char *cli_disassemble(const cli_module *module, bool friendly, char **error)
{
    spv_context context = create_context(NULL, NEWEST_MINOR);
    uint32_t options = SPV_BINARY_TO_TEXT_OPTION_INDENT;
    if (friendly)
        options |= SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES;
    spv_text text = NULL;
    spv_diagnostic diagnostic = NULL;
    spv_result_t result =
        spvBinaryToText(context, module->words, module->word_count, options, &text, &diagnostic);
    if (!finish(context, result, diagnostic, error))
        return NULL;
    char *copy = cli_allocated(strndup(text->str, text->length));
    spvTextDestroy(text);
    return copy;
}

bool cli_validate(const cli_module *module, const cli_target *target, char **error)
{
    uint32_t version = module->word_count > VERSION_WORD ? module->words[VERSION_WORD] : 0;
    spv_context context = create_context(target, (version >> 8) & UINT8_MAX);
    spv_validator_options options = spvValidatorOptionsCreate();
    /* Naming every id costs a pass over the module, and only a message shows the names. */
    spvValidatorOptionsSetFriendlyNames(options, error != NULL);
    for (size_t i = 0; i < sizeof relaxation_setters / sizeof relaxation_setters[0]; i++) {
        if (target && (target->relaxations >> i & 1))
            relaxation_setters[i](options, true);
    }
    spv_const_binary_t binary = {module->words, module->word_count};
    spv_diagnostic diagnostic = NULL;
    bool is_slow = module->word_count >= SLOW_WORDS;
    if (is_slow) {
        cli_progress_end();
        cli_progress("validating %zu bytes", module->word_count * sizeof *module->words);
    }
    spv_result_t result = spvValidateWithOptions(context, options, &binary, &diagnostic);
    if (is_slow)
        cli_progress_end();
    spvValidatorOptionsDestroy(options);
    return finish(context, result, diagnostic, error);
}

cli_module cli_copy_module(const cli_module *module)
{
    size_t size = module->word_count * sizeof *module->words;
    return (cli_module){memcpy(cli_allocated(malloc(size)), module->words, size),
                        module->word_count};
}
