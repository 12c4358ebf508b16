/* strip-debug. */
#include "tests/support/modules.h"

#include <criterion/criterion.h>

static const char *module_text(const char *imports, const char *debug, const char *globals,
                               const char *code)
{
    return test_format("OpCapability Shader\n%s\nOpMemoryModel Logical GLSL450\n"
                       "OpEntryPoint GLCompute %%main \"main\"\n"
                       "OpExecutionMode %%main LocalSize 1 1 1\n%s\n%%void = OpTypeVoid\n"
                       "%%signature = OpTypeFunction %%void\n%s\n"
                       "%%main = OpFunction %%void None %%signature\n%%entry = OpLabel\n%s\n"
                       "OpReturn\nOpFunctionEnd\n",
                       imports, debug, globals, code);
}

#define EXTENSION "OpExtension \"SPV_KHR_non_semantic_info\"\n"
#define INFO_SET "%info = OpExtInstImport \"NonSemantic.Shader.DebugInfo.100\"\n"
#define PRINT_SET "%print = OpExtInstImport \"NonSemantic.DebugPrintf\"\n"
#define FILE_NAME "%file = OpString \"a.comp\"\n"
#define FORMAT "%format = OpString \"hello\"\n"
#define SOURCE "%source = OpExtInst %void %info DebugSource %file\n"
#define PRINT "%printed = OpExtInst %void %print 1 %format\n"

Test(strip_debug, removes_names_sources_and_lines)
{
    test_assert_rewrites("strip-debug",
                         module_text("", FILE_NAME "OpSource GLSL 450 %file\nOpName %main \"main\"",
                                     "OpLine %file 1 1", "OpLine %file 2 1\nOpNoLine"),
                         module_text("", "", "", ""));
}

Test(strip_debug, removes_debug_info_with_its_extension)
{
    test_assert_rewrites("strip-debug",
                         module_text(EXTENSION INFO_SET, FILE_NAME, SOURCE,
                                     "%no_scope = OpExtInst %void %info DebugNoScope"),
                         module_text("", "", "", ""));
}

Test(strip_debug, keeps_what_the_shader_prints)
{
    const char *stripped = module_text(EXTENSION PRINT_SET, FORMAT, "", PRINT);
    test_assert_rewrites("strip-debug",
                         module_text(EXTENSION INFO_SET PRINT_SET, FILE_NAME FORMAT, SOURCE, PRINT),
                         stripped);
    test_assert_unchanged("strip-debug", stripped);
}
