/* What the tests of capture and replay share. Captures are folders in the test's own folder. */
#ifndef TESTS_CAPTURE_HARNESS_H
#define TESTS_CAPTURE_HARNESS_H

#include "tests/support/modules.h"

#include <criterion/criterion.h>
#include <jansson.h>

/* Changes to the environment, and arguments of the tool. */
#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

#define WITH_VALIDATION "VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation"

/* Puts a driver that goes wrong at OpFDiv below `layers`, which is empty or ends with a colon. */
#define WITH_FAULT(layers, action)                                                                 \
    faulty_layer_path(), "VK_INSTANCE_LAYERS=" layers "VK_LAYER_WHITTLE_faulty",                   \
        "FAULTY_OPCODE=136", "FAULTY_ACTION=" action
#define OUR_LAYER "VK_LAYER_WHITTLE_optimizer"
const char *faulty_layer_path(void);

const char *client_path(void);

/* The compiled form of a file of shaders/, and its hash. */
const char *shader_path(const char *name);
const char *shader_hash(const char *name);

/* Runs the client under the layer, capturing into "capture". `environment` may be NULL. */
cli_process run_client(const char *scene, const char *const *environment);

/* The same, but it must succeed in silence. Skips the test if the driver cannot do the scene. */
void capture_scene(const char *scene);

/* Holds a JSON value until the test ends. */
json_t *keep_json(json_t *value);

/* An array of the records of one type. Every line must be JSON. */
json_t *records_of(const char *capture, const char *type);

/* Follows a path such as "0/stages/1/shader". NULL if there is nothing there. */
json_t *json_at(json_t *value, const char *path);

/* Turns each ' into ", which keeps JSON in C readable. */
char *quoted(const char *json);

/* `expected` is as for `quoted`, or NULL for nothing. */
void assert_json(json_t *value, const char *path, const char *expected);

/* Replaces the first `from` in the index of "capture". */
void edit_index(const char *from, const char *to);

/* The object that `whittle list --json` gives for a file of shaders/. */
json_t *listed(const char *shader);

size_t count_of(const char *text, const char *part);

#endif
