/* What the probed build of the layer tells a test program. */
#ifndef TESTS_LAYER_MOCK_PROBES_H
#define TESTS_LAYER_MOCK_PROBES_H

#include <stdbool.h>

typedef enum probe_kind {
    PROBE_ALLOCATION,
    PROBE_CLOCK,
    PROBE_LOCK,
    PROBE_FORMAT,
    PROBE_HASH,
    PROBE_OPTIMIZE,
    PROBE_KIND_COUNT
} probe_kind;

/* The test program defines it. It is called before each such call; true fails an allocation. */
__attribute__((weak, visibility("default"))) extern bool (*probe_callback)(probe_kind kind);

#endif
