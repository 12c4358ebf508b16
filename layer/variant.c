/* Fuzzes the shaders of a running program. */
#include "layer/variant.h"

#include "layer/report.h"

#include <stdlib.h>
#include <string.h>

void variant_make(layer_instance *instance, layer_rewrite *rewrite)
{
    layer_variant *variant = malloc(sizeof *variant);
    if (!variant) {
        report_not_fuzzed(instance, rewrite, WHITTLE_NO_MEMORY, "no memory for a variant");
        return;
    }
    fuzz_variant *made = &variant->made;
    fuzz_options options = {.seed = instance->settings.fuzz.seed};
    if (fuzz_generate(rewrite->code, rewrite->size / sizeof(uint32_t), &options, made) !=
        WHITTLE_CHANGED) {
        if (made->status != WHITTLE_UNCHANGED)
            report_not_fuzzed(instance, rewrite, made->status, made->message);
        variant_free(variant);
        return;
    }
    variant->input = rewrite->code;
    variant->input_size = rewrite->size;
    rewrite->variant = variant;
    rewrite->code = made->words;
    rewrite->size = made->word_count * sizeof *made->words;
    rewrite->changed = true;
}

void variant_capture(capture_device *capture, const layer_rewrite *rewrite)
{
    const layer_variant *variant = rewrite->variant;
    if (variant->made.log.input_hash != rewrite->hash)
        capture_side_file(capture, rewrite->captured, "input.spv", variant->input,
                          variant->input_size);
    char *text = fuzz_print_log(&variant->made.log);
    if (text)
        capture_side_file(capture, rewrite->captured, "log", text, strlen(text));
    free(text);
}

void variant_free(layer_variant *variant)
{
    fuzz_variant_free(&variant->made);
    free(variant);
}
