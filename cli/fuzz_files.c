/* The inputs and outputs of `whittle fuzz`. */
#include "cli/fuzz.h"
#include "cli/support/file.h"
#include "cli/support/message.h"
#include "cli/support/module_file.h"

#include <stdlib.h>
#include <string.h>

bool cli_fuzz_open_input(const fuzz_request *request, fuzz_input *input)
{
    if (!input->module.words && !cli_load_module(input->path, &input->target, &input->module))
        return false;
    /* No transformation touches a layout, and which are valid depends on the device. */
    input->target.relaxations |= CLI_SKIP_BLOCK_LAYOUT;
    input->validates = !request->skips_validation;
    return true;
}

cli_module cli_fuzz_module(const fuzz_input *input, const fuzz_variant *variant)
{
    return variant->words ? (cli_module){variant->words, variant->word_count} : input->module;
}

/* The validator is most of a job's time, so it sees the input only to find out who is to blame. */
bool cli_fuzz_check(fuzz_input *input, const fuzz_variant *variant)
{
    if (variant->status > WHITTLE_UNCHANGED) {
        cli_error("%s: %s: %s", input->path, whittle_status_name(variant->status),
                  variant->message);
        return false;
    }
    cli_module module = cli_fuzz_module(input, variant);
    if (!input->validates || cli_validate(&module, &input->target, NULL))
        return true;
    char *error = NULL;
    input->validates = cli_validate(&input->module, &input->target, &error);
    if (input->validates) {
        cli_validate(&module, &input->target, &error);
        cli_error("%s: internal fault: the variant is not valid: %s", input->path, error);
    } else {
        cli_note("warning: %s is not valid, so its variants are not validated: %s", input->path,
                 error);
    }
    free(error);
    return !input->validates;
}

bool cli_fuzz_save(const fuzz_input *input, const fuzz_variant *variant, const char *path,
                   const char *log_path)
{
    cli_module module = cli_fuzz_module(input, variant);
    char *text = cli_allocated(fuzz_print_log(&variant->log));
    bool saved = cli_save_module(path, &module) &&
                 (!log_path || cli_write_file(log_path, text, strlen(text)));
    free(text);
    return saved;
}

cli_tester cli_fuzz_tester(cli_test_options options, const fuzz_input *input)
{
    setenv("WHITTLE_ORIGINAL", input->path, 1);
    return (cli_tester){.options = options,
                        .input_path = input->path,
                        .target = input->target,
                        .task = input->task,
                        .compares_with_input = true};
}

bool cli_fuzz_report(const fuzz_input *input, cli_tester *tester, const fuzz_variant *variant,
                     const char *path)
{
    cli_module module = cli_fuzz_module(input, variant);
    const cli_test_kind *kind = tester->options.kind;
    return !kind->finish || kind->finish(tester, &module, path);
}
