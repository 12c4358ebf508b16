/* Words the log's lines and keeps the totals. Numbers are printed as integers, since "%f" follows
 * the program's locale and rounding mode. */
#include "layer/report.h"

#include "layer/variant.h"

#include <inttypes.h>

#define SHADER "shader %016" PRIx64

enum {
    /* A game can have thousands of shaders that fail for one reason. */
    MAX_FAILURES_AT_WARN = 10
};

static void print_time(text_buffer *text, uint64_t nanoseconds)
{
    bool is_long = nanoseconds >= 1000000;
    uint64_t tenths = nanoseconds / (is_long ? 100000 : 100);
    text_append(text, "%" PRIu64 ".%" PRIu64 " %s", tenths / 10, tenths % 10,
                is_long ? "ms" : "us");
}

/* Names the chosen passes once each, in the order in which they first run. */
static void print_passes(text_buffer *text, const whittle_passes *passes, uint64_t chosen)
{
    const char *before = "";
    for (size_t i = 0; i < passes->count; i++) {
        uint64_t bit = UINT64_C(1) << passes->steps[i];
        if (chosen & bit) {
            text_append(text, "%s%s", before, whittle_pass_at(passes->steps[i])->name);
            chosen &= ~bit;
            before = ",";
        }
    }
    if (!*before)
        text_append(text, "none");
}

void report_start(const layer_instance *instance)
{
    const layer_settings *settings = &instance->settings;
    if (settings->replace && !os_exists(settings->replace))
        log_line(&instance->log, LOG_WARN, "the replacement folder %s does not exist",
                 settings->replace);

    char passes[1024];
    text_buffer text = TEXT_BUFFER(passes);
    print_passes(&text, &settings->passes, UINT64_MAX);
    log_line(&instance->log, LOG_INFO, "version %s in process %ld, passes: %s", whittle_version(),
             instance->process_id, passes);
}

void report_summary(const layer_instance *instance)
{
    const layer_totals *totals = &instance->totals;
    if (totals->shaders == 0 && totals->unseen == 0)
        return;
    char line[400];
    text_buffer text = TEXT_BUFFER(line);
    text_append(&text, "summary: %llu shader%s, %llu changed, %llu failed", totals->shaders,
                totals->shaders == 1 ? "" : "s", totals->changed, totals->failed);
    if (totals->cached)
        text_append(&text, ", %llu from the cache", totals->cached);
    text_append(&text, "; %llu -> %llu bytes in ", totals->bytes_in, totals->bytes_out);
    print_time(&text, totals->nanoseconds);
    if (totals->unseen)
        text_append(&text, "; %llu more came as identifiers or binaries", totals->unseen);
    log_line(&instance->log, LOG_INFO, "%s", line);
}

void report_event(void *rewrite, const whittle_event *event)
{
    layer_rewrite *current = rewrite;
    const layer_log *log = &current->instance->log;
    if (event->kind == WHITTLE_PASS_DECLINED) {
        log_line(log, LOG_INFO, SHADER ": %s declined: %s", current->hash, event->pass,
                 event->text);
    } else if (log->level >= LOG_DEBUG && event->kind == WHITTLE_PASS_BEGIN) {
        current->pass_start = os_now();
    } else if (log->level >= LOG_DEBUG && event->kind == WHITTLE_PASS_END) {
        char time[32];
        text_buffer text = TEXT_BUFFER(time);
        print_time(&text, os_now() - current->pass_start);
        log_line(log, LOG_DEBUG, SHADER ": %s took %s and changed %s", current->hash, event->pass,
                 time, event->changed ? "it" : "nothing");
    }
}

static void count(layer_totals *totals, const layer_shader *shader, const layer_rewrite *rewrite)
{
    totals->shaders++;
    totals->changed += rewrite->changed;
    totals->failed += rewrite_failed(rewrite);
    totals->cached += rewrite->cached;
    totals->bytes_in += shader->size;
    totals->bytes_out += rewrite->size;
    totals->nanoseconds += rewrite->nanoseconds;
}

static void print_outcome(text_buffer *text, const layer_rewrite *rewrite)
{
    if (rewrite->replaced)
        text_append(text, "replaced, ");
    if (rewrite->filtered_out) {
        text_append(text, "skipped");
    } else if (rewrite->result.status == WHITTLE_CHANGED) {
        text_append(text, "changed by ");
        print_passes(text, &rewrite->instance->settings.passes, rewrite->result.changed_by);
    } else {
        text_append(text, "%s", whittle_status_name(rewrite->result.status));
    }
    if (rewrite->cached)
        text_append(text, " (cached)");
    else if (rewrite->was_verified)
        text_append(text, " (seen with other values)");
    if (rewrite->variant)
        text_append(text, ", fuzzed with %zu transformations", rewrite->variant->made.log.count);
}

void report_shader(layer_instance *instance, const layer_shader *shader,
                   const layer_rewrite *rewrite)
{
    static const char *const routes[] = {[ROUTE_MODULE] = "module",
                                         [ROUTE_STAGE] = "stage",
                                         [ROUTE_OBJECT] = "object",
                                         [ROUTE_QUERY] = "query"};
    log_level level = shader->route == ROUTE_QUERY ? LOG_DEBUG : LOG_INFO;
    if (level > instance->log.level)
        return;
    if (shader->route != ROUTE_QUERY)
        count(&instance->totals, shader, rewrite);

    char line[1024];
    text_buffer text = TEXT_BUFFER(line);
    text_append(&text, SHADER " %s", rewrite->hash, rewrite->stages ? "" : "unknown");
    stages_print(&text, rewrite->stages, "+");
    text_append(&text, " %s: %zu -> %zu bytes in ", routes[shader->route], shader->size,
                rewrite->size);
    print_time(&text, rewrite->nanoseconds);
    text_append(&text, ", ");
    print_outcome(&text, rewrite);
    log_line(&instance->log, level, "%s", line);
}

void report_unseen(layer_instance *instance)
{
    if (instance->log.level >= LOG_INFO)
        instance->totals.unseen++;
}

static bool may_warn(layer_instance *instance)
{
    if (instance->log.level != LOG_WARN)
        return instance->log.level > LOG_WARN;
    unsigned earlier = instance->failures_reported++;
    if (earlier == MAX_FAILURES_AT_WARN)
        log_line(&instance->log, LOG_WARN, "more shaders are left as they are; log=info lists all");
    return earlier < MAX_FAILURES_AT_WARN;
}

void report_failure(layer_instance *instance, const layer_shader *shader,
                    const layer_rewrite *rewrite)
{
    if (rewrite->cached || !may_warn(instance))
        return;
    log_line(&instance->log, LOG_WARN, SHADER "%s is left as it is: %s: %s",
             shader->code ? hash_bytes(shader->code, shader->size) : 0,
             rewrite->replaced ? "'s replacement" : "", whittle_status_name(rewrite->result.status),
             rewrite->result.message);
}

void report_not_fuzzed(layer_instance *instance, const layer_rewrite *rewrite,
                       whittle_status status, const char *reason)
{
    if (may_warn(instance))
        log_line(&instance->log, LOG_WARN, SHADER " is not fuzzed: %s: %s", rewrite->hash,
                 whittle_status_name(status), reason);
}

void report_setback(layer_instance *instance, const char *what)
{
    if (may_warn(instance))
        log_line(&instance->log, LOG_WARN, "%s; the program's own code goes down", what);
}
