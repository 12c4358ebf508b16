/* What the tests of reproducers and of bisection share. */
#ifndef TESTS_REPRO_STORY_H
#define TESTS_REPRO_STORY_H

#include "tests/capture/harness.h"

/* An environment with a faulty driver below Whittle's layer, and these changes. AddressSanitizer
 * would turn the driver's signal into another. */
#define FAULTY(...)                                                                                \
    LIST(faulty_layer_path(), "VK_INSTANCE_LAYERS=VK_LAYER_WHITTLE_faulty",                        \
         test_format("ASAN_OPTIONS=%s:handle_segv=0", test_variable("ASAN_OPTIONS")), __VA_ARGS__)

static inline const char *repro_path(const char *name)
{
    return test_format("%s/tests/%s", test_variable("WHITTLE_TEST_BUILD"), name);
}

#define PROGRAM repro_path("repro_client")

/* The compiled form of a file of shaders/, by a name that the capture's harness takes. */
#define SHADER(name) "../repro/" name

#endif
