/* A shader is captured, replaced, and then run through the passes and the fuzzer if `only` and
 * `skip` let it.
 *
 * With default settings only the passes run: nothing is hashed, timed, locked or formatted.
 */
#include "layer/rewrite.h"

#include "layer/replace.h"
#include "layer/report.h"
#include "layer/specialization.h"
#include "layer/variant.h"
#include "passes/pass.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void set_outcome(layer_rewrite *rewrite, whittle_status status, const char *reason)
{
    rewrite->result.status = status;
    snprintf(rewrite->result.message, sizeof rewrite->result.message, "%s", reason);
}

/* Makes a block from malloc the current code. */
static void adopt(layer_rewrite *rewrite, void *code, size_t size)
{
    free(rewrite->buffer);
    rewrite->buffer = code;
    rewrite->code = code;
    rewrite->size = size;
}

/* Programs do embed shaders as arrays of bytes, and drivers let them. */
static bool align_code(layer_rewrite *rewrite)
{
    if ((uintptr_t)rewrite->code % sizeof(uint32_t) == 0)
        return true;
    void *copy = malloc(rewrite->size);
    if (copy)
        adopt(rewrite, memcpy(copy, rewrite->code, rewrite->size), rewrite->size);
    return copy != NULL;
}

static void optimize(layer_rewrite *rewrite, const whittle_specialization *specialization)
{
    const layer_instance *instance = rewrite->instance;
    whittle_options options = {
        .passes = specialization ? &instance->settings.passes : &instance->module_passes,
        .specialization = specialization,
        .verify = instance->settings.verify,
        .on_event = instance->settings.log >= LOG_INFO ? report_event : NULL,
        .user = rewrite,
    };
    whittle_result *result = &rewrite->result;
    if (pass_optimize(rewrite->code, rewrite->size / sizeof(uint32_t), &options,
                      rewrite->was_verified, result) == WHITTLE_CHANGED) {
        rewrite->code = result->words;
        rewrite->size = result->word_count * sizeof(uint32_t);
        rewrite->changed = true;
    }
}

/* Verifying does not depend on the values, so the pipelines of one module share it. */
static void specialize_verifying_once(result_cache *cache, wide_hash code, layer_rewrite *rewrite,
                                      const whittle_specialization *specialization)
{
    wide_hash key = hash_extend(code, "verified", strlen("verified"));
    cached_result verdict = {.status = WHITTLE_UNCHANGED};
    rewrite->was_verified = cache_find(cache, key, &verdict);
    optimize(rewrite, specialization);
    if (!rewrite->was_verified && !rewrite_failed(rewrite))
        cache_store(cache, key, &verdict);
}

static void optimize_through_cache(result_cache *cache, layer_rewrite *rewrite,
                                   const whittle_specialization *specialization)
{
    wide_hash code = hash_extend((wide_hash){0}, rewrite->code, rewrite->size);
    wide_hash key = specialization ? specialization_hash(code, specialization) : code;

    whittle_result *result = &rewrite->result;
    cached_result cached;
    if (cache_find(cache, key, &cached)) {
        rewrite->cached = true;
        set_outcome(rewrite, cached.status, cached.message);
        result->changed_by = cached.changed_by;
        if (cached.code) {
            adopt(rewrite, cached.code, cached.size);
            rewrite->changed = true;
        }
        return;
    }

    if (specialization)
        specialize_verifying_once(cache, code, rewrite, specialization);
    else
        optimize(rewrite, NULL);
    cached = (cached_result){result->status, result->changed_by, result->words,
                             result->words ? rewrite->size : 0, ""};
    memcpy(cached.message, result->message, sizeof cached.message);
    if (result->status != WHITTLE_NO_MEMORY)
        cache_store(cache, key, &cached);
}

static void specialize(layer_device *device, const shader_use *use, layer_rewrite *rewrite)
{
    whittle_specialization specialization;
    const char *problem;
    whittle_status status = specialization_read(preamble_of(rewrite->code, rewrite->size), use,
                                                &specialization, &problem);
    if (problem)
        set_outcome(rewrite, status, problem);
    else
        optimize_through_cache(&device->cache, rewrite, &specialization);
    specialization_free(&specialization);
}

static void run_passes(layer_device *device, const layer_shader *shader, layer_rewrite *rewrite)
{
    const layer_instance *instance = device->instance;
    if (shader->use)
        specialize(device, shader->use, rewrite);
    else if (instance->module_passes.count == 0)
        return;
    else if ((instance->needs & NEEDS_CACHE) && shader->route != ROUTE_MODULE)
        optimize_through_cache(&device->cache, rewrite, NULL);
    else
        optimize(rewrite, NULL);
}

/* The steps that need to know which shader this is. */
static void run_by_identity(layer_device *device, const layer_shader *shader,
                            layer_rewrite *rewrite)
{
    const layer_instance *instance = device->instance;
    const layer_settings *settings = &instance->settings;
    rewrite->stages = shader->use ? shader->use->stage
                                  : stages_of_module(preamble_of(rewrite->code, rewrite->size));

    size_t size;
    void *replacement = settings->replace ? replacement_load(instance, rewrite->hash, &size) : NULL;
    if (replacement) {
        adopt(rewrite, replacement, size);
        rewrite->changed = rewrite->replaced = true;
    }

    rewrite->filtered_out = !filter_matches(&settings->only, rewrite->hash, rewrite->stages) ||
                            filter_matches(&settings->skip, rewrite->hash, rewrite->stages);
    if (rewrite->filtered_out)
        return;
    run_passes(device, shader, rewrite);
    if (settings->fuzz.is_set && !rewrite_failed(rewrite))
        variant_make(device->instance, rewrite);
}

static void transform(layer_device *device, const layer_shader *shader, layer_rewrite *rewrite)
{
    if (!looks_like_spirv(shader->code, shader->size))
        set_outcome(rewrite, WHITTLE_MALFORMED, "not SPIR-V in this machine's byte order");
    else if (!align_code(rewrite))
        set_outcome(rewrite, WHITTLE_NO_MEMORY, "no memory to copy unaligned code");
    else if (device->instance->needs & NEEDS_HASHES)
        run_by_identity(device, shader, rewrite);
    else
        run_passes(device, shader, rewrite);

    if (!rewrite->changed)
        rewrite->code = shader->code;
}

static void transform_and_record(layer_device *device, const layer_shader *shader,
                                 layer_rewrite *rewrite)
{
    rewrite->hash = hash_bytes(shader->code, shader->size);
    capture_shader(device->capture, rewrite->hash, shader->code, shader->size);

    uint64_t start = os_now();
    transform(device, shader, rewrite);
    rewrite->nanoseconds = os_now() - start;

    const whittle_result *result = &rewrite->result;
    capture_rewrite record = {
        .original = rewrite->hash,
        .code = rewrite->changed ? rewrite->code : NULL,
        .size = rewrite->size,
        .status = result->status,
        .message = rewrite->filtered_out ? "left out by only or skip" : result->message,
        .changed_by = result->changed_by,
        .replaced = rewrite->replaced,
        .fuzzed = rewrite->variant != NULL,
        .nanoseconds = rewrite->nanoseconds,
    };
    rewrite->captured = capture_rewritten(device->capture, &record);
    if (device->capture && rewrite->variant)
        variant_capture(device->capture, rewrite);
    report_shader(device->instance, shader, rewrite);
}

void rewrite_shader(layer_device *device, const layer_shader *shader, layer_rewrite *rewrite)
{
    layer_instance *instance = device->instance;
    *rewrite = (layer_rewrite){.code = shader->code,
                               .size = shader->size,
                               .instance = instance,
                               .result.status = WHITTLE_UNCHANGED};
    if ((instance->needs & NEEDS_HASHES) && shader->code)
        transform_and_record(device, shader, rewrite);
    else
        transform(device, shader, rewrite);
    if (rewrite_failed(rewrite))
        report_failure(instance, shader, rewrite);
}

void rewrite_refused(layer_device *device, layer_rewrite *rewrite)
{
    report_setback(device->instance, "the driver refused a rewritten module");
    rewrite->captured.variant = 0;
}

void rewrite_release(layer_rewrite *rewrite)
{
    if (rewrite->result.words)
        whittle_release(&rewrite->result, NULL);
    if (rewrite->variant)
        variant_free(rewrite->variant);
    if (rewrite->buffer)
        free(rewrite->buffer);
}
