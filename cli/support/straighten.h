/* A stand-in for a large module, when the validator is only asked which version suits it. */
#ifndef CLI_SUPPORT_STRAIGHTEN_H
#define CLI_SUPPORT_STRAIGHTEN_H

#include "cli/support/spirv_tools.h"

/* A copy of what the assembler made, without names and without the control flow that is alike in
 * every version. It does not compute the same, and may be invalid though the module is valid. */
cli_module cli_straighten(const cli_module *module);

#endif
