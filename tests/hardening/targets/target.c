/* The list of targets, and what they share. */
#include "tests/hardening/targets/target.h"

#include "cli/support/message.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const hardening_target *target_at(size_t index)
{
    static const hardening_target *const targets[] = {
        &target_passes, &target_finders,  &target_variants,
        &target_log,    &target_settings, &target_index,
    };
    return index < sizeof targets / sizeof *targets ? targets[index] : NULL;
}

void target_fail(const char *claim, const char *detail)
{
    fprintf(stderr, "FAULT: %s: %s\n", claim, detail);
    abort();
}

void target_set_input(target_input *input, const void *bytes, size_t size)
{
    input->size = size < TARGET_MAX_INPUT ? size : TARGET_MAX_INPUT;
    memcpy(input->bytes, bytes, input->size);
}

void target_splice(target_input *input, size_t at, size_t removed, const void *bytes, size_t size)
{
    if (input->size - removed + size > TARGET_MAX_INPUT)
        return;
    void *copy = memcpy(cli_allocated(malloc(size + 1)), bytes, size);
    memmove(input->bytes + at + size, input->bytes + at + removed, input->size - at - removed);
    memcpy(input->bytes + at, copy, size);
    input->size = input->size - removed + size;
    free(copy);
}

cli_module target_generate(uint64_t seed)
{
    for (uint64_t random = seed;;) {
        generator_options options =
            generator_varied(generator_random(&random), seed % GENERATOR_FORM_COUNT);
        options.count = 1;
        generator_program program = generator_generate(&options);
        if (program.word_count * sizeof *program.words <= TARGET_MAX_INPUT / 2)
            return (cli_module){program.words, program.word_count};
        free(program.words);
    }
}
