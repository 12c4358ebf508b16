/* SPIRV-Tools' assembler, disassembler and validator. They print nothing: on failure, `*error`
 * gets the cause, which the caller frees. `error` and `target` may be NULL. */
#ifndef CLI_SUPPORT_SPIRV_TOOLS_H
#define CLI_SUPPORT_SPIRV_TOOLS_H

#include <getopt.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* In host byte order. Its owner frees `words`. */
typedef struct cli_module {
    uint32_t *words;
    size_t word_count;
} cli_module;

cli_module cli_copy_module(const cli_module *module);

/* Rules of the validator that a device's features, or the user, can lift. */
enum cli_relaxation {
    CLI_RELAX_BLOCK_LAYOUT = 1 << 0,
    CLI_UNIFORM_BUFFER_STANDARD_LAYOUT = 1 << 1,
    CLI_SCALAR_BLOCK_LAYOUT = 1 << 2,
    CLI_WORKGROUP_SCALAR_BLOCK_LAYOUT = 1 << 3,
    CLI_SKIP_BLOCK_LAYOUT = 1 << 4,
    CLI_RELAX_LOGICAL_POINTER = 1 << 5,
    CLI_RELAX_STRUCT_STORE = 1 << 6,
    CLI_ALLOW_LOCAL_SIZE_ID = 1 << 7,
    CLI_BEFORE_HLSL_LEGALIZATION = 1 << 8
};

/* What a module is meant for. All zeros: the general rules of its own SPIR-V version. */
typedef struct cli_target {
    const char *environment; /* such as "vulkan1.2" or "spv1.4" */
    unsigned relaxations;
} cli_target;

/* getopt_long returns values from this one on for CLI_TARGET_OPTIONS. */
enum {
    CLI_TARGET_OPTION = 1 << 16
};

/* Rows for a command's table of options, spelled as by spirv-val. */
// clang-format off
#define CLI_RELAXATION_OPTION(name, bit) {name, no_argument, NULL, CLI_TARGET_OPTION | (bit)}
#define CLI_TARGET_OPTIONS                                                                         \
    {"target-env", required_argument, NULL, CLI_TARGET_OPTION},                                    \
    CLI_RELAXATION_OPTION("relax-block-layout", CLI_RELAX_BLOCK_LAYOUT),                           \
    CLI_RELAXATION_OPTION("uniform-buffer-standard-layout", CLI_UNIFORM_BUFFER_STANDARD_LAYOUT),   \
    CLI_RELAXATION_OPTION("scalar-block-layout", CLI_SCALAR_BLOCK_LAYOUT),                         \
    CLI_RELAXATION_OPTION("workgroup-scalar-block-layout", CLI_WORKGROUP_SCALAR_BLOCK_LAYOUT),     \
    CLI_RELAXATION_OPTION("skip-block-layout", CLI_SKIP_BLOCK_LAYOUT),                             \
    CLI_RELAXATION_OPTION("relax-logical-pointer", CLI_RELAX_LOGICAL_POINTER),                     \
    CLI_RELAXATION_OPTION("relax-struct-store", CLI_RELAX_STRUCT_STORE),                           \
    CLI_RELAXATION_OPTION("allow-localsizeid", CLI_ALLOW_LOCAL_SIZE_ID),                           \
    CLI_RELAXATION_OPTION("before-hlsl-legalization", CLI_BEFORE_HLSL_LEGALIZATION)
// clang-format on

#define CLI_TARGET_HELP                                                                            \
    "  --target-env ENV      The rules to validate by, and the SPIR-V version of\n"                \
    "                        assembly: vulkan1.0, vulkan1.1, ..., spv1.0, ...\n"                   \
    "  --relax-block-layout, --uniform-buffer-standard-layout,\n"                                  \
    "  --scalar-block-layout, --workgroup-scalar-block-layout, --skip-block-layout,\n"             \
    "  --relax-logical-pointer, --relax-struct-store, --allow-localsizeid,\n"                      \
    "  --before-hlsl-legalization\n"                                                               \
    "                        Lift a rule of the validator, as for spirv-val.\n"

/* For the default case of a command's switch on getopt_long: takes one of CLI_TARGET_OPTIONS.
 * False, after a usage error, for a wrong value or any other option. */
bool cli_take_target_option(cli_target *target, int option, const char *argument);

/* Numeric ids are kept. The SPIR-V version is the target environment's, else that of a
 * "; Version: 1.3" comment above the code, else the lowest in which the module is valid. */
bool cli_assemble(const char *text, const cli_target *target, cli_module *module, char **error);

/* People edit assembly and leave its comment as it was. If the module took its version from there
 * and is invalid in it, this gives it the next one in which it is valid. */
void cli_correct_version(const char *text, const cli_target *target, cli_module *module);

/* Text for the caller to free, or NULL. With `friendly`, ids show as names, not as numbers. */
char *cli_disassemble(const cli_module *module, bool friendly, char **error);

bool cli_validate(const cli_module *module, const cli_target *target, char **error);

#endif
