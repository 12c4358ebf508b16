/* What the log says about shaders. docs/settings.md shows the lines. */
#ifndef LAYER_REPORT_H
#define LAYER_REPORT_H

#include "layer/rewrite.h"

/* At `info`: the version and the passes, and in the end the totals. */
void report_start(const layer_instance *instance);
void report_summary(const layer_instance *instance);

/* The optimizer's callback; `rewrite` is a layer_rewrite. */
void report_event(void *rewrite, const whittle_event *event);

/* At `info`: the shader's line. */
void report_shader(layer_instance *instance, const layer_shader *shader,
                   const layer_rewrite *rewrite);

/* Counts a stage or shader object that came without code. */
void report_unseen(layer_instance *instance);

/* Warnings: the passes gave up on a shader; the layer could not do something around them. */
void report_failure(layer_instance *instance, const layer_shader *shader,
                    const layer_rewrite *rewrite);
void report_setback(layer_instance *instance, const char *what);

void report_not_fuzzed(layer_instance *instance, const layer_rewrite *rewrite,
                       whittle_status status, const char *reason);

#endif
