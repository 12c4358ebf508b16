/* Modules in files, as binaries or as assembly. A function that fails has said why. */
#ifndef CLI_SUPPORT_MODULE_FILE_H
#define CLI_SUPPORT_MODULE_FILE_H

#include "cli/support/spirv_tools.h"

/* The content tells the format: a binary in either byte order, or assembly in UTF-8 or UTF-16.
 * `target` is as for cli_assemble. */
bool cli_load_module(const char *path, const cli_target *target, cli_module *module);

/* The same, and tells which it was. */
bool cli_load_any_module(const char *path, const cli_target *target, cli_module *module,
                         bool *is_assembly);

/* Whether the name ends in .spvasm, .asm or .txt. */
bool cli_is_assembly_path(const char *path);

/* The name tells the format. Assembly has numeric ids, so it loads again as the same module. */
bool cli_save_module(const char *path, const cli_module *module);

bool cli_save_binary(const char *path, const cli_module *module);
bool cli_save_assembly(const char *path, const cli_module *module, bool friendly);

#endif
