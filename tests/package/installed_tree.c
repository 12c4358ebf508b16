/* The installed tree, moved elsewhere: its files, its libraries, and programs built against it. */
#include "tests/cli/example.h"

#include <stdio.h>
#include <string.h>

/* Runs a line of shell in the test's folder, where the tree is ./moved, and returns its output. */
static const char *shell(const char *line)
{
    const char *argv[] = {"sh", "-ec", line, NULL};
    const char *environment[] = {"CC=" COMPILER, "CFLAGS=" SANITIZER_FLAGS, NULL};
    cli_process process = test_run((cli_process_options){.argv = argv, .environment = environment});
    cr_assert(cli_process_succeeded(&process), "%s\n%s%s", line, process.output, process.errors);
    return process.output;
}

static void install(void)
{
    shell("'" CMAKE "' --install \"$WHITTLE_TEST_BUILD\" --prefix \"$PWD/first\"");
    cr_assert(rename(test_path("first"), test_path("moved")) == 0);
}

TestSuite(installed_tree, .init = install);

static void assert_optimizes(const char *program)
{
    write_module("in.spv", example_module());
    shell(test_format("%s default <in.spv >out.spv", program));
    cr_assert(test_identical(read_module("out.spv"),
                             test_run_passes(example_module(), "default").module));
}

Test(installed_tree, the_example_builds_with_cmake)
{
    shell("'" CMAKE "' -G '" GENERATOR "' -S moved/share/doc/whittle/examples/embed -B example "
          "-DCMAKE_PREFIX_PATH=\"$PWD/moved\" && '" CMAKE "' --build example");
    assert_optimizes("example/optimize");
    shell("rm -r moved");
    assert_optimizes("example/optimize_static");
}

Test(installed_tree, the_example_builds_with_pkg_config)
{
    shell("$CC $CFLAGS -std=c99 -pedantic -Werror moved/share/doc/whittle/examples/embed/*.c "
          "$(PKG_CONFIG_PATH=moved/lib/pkgconfig pkg-config --cflags --libs whittle)");
    assert_optimizes("LD_LIBRARY_PATH=moved/lib ./a.out");
}

Test(installed_tree, the_libraries_export_the_header_and_nothing_else)
{
    const char *declared = shell("sed -n 's/^WHITTLE_API.*\\(whittle_[a-z_]*\\)(.*/\\1/p' "
                                 "moved/include/whittle.h | sort");
    test_assert_contains(declared, "whittle_optimize\n");
    cr_assert_str_eq(shell("nm -Dj --defined-only moved/lib/libwhittle.so | sort"), declared);
    cr_assert_str_eq(shell("nm -gj --defined-only moved/lib/libwhittle.a | sort"), declared);
}

Test(installed_tree, the_layer_and_the_library_need_only_the_c_library)
{
    const char *needs = shell("readelf -d moved/lib*/libVkLayer_whittle.so moved/lib/libwhittle.so "
                              "| grep -E 'NEEDED|PATH' | grep -Ev 'libm\\.|ld-linux|san\\.so' "
                              "| grep -o '\\[.*' | sort -u");
    cr_assert_str_eq(needs, "[libc.so.6]\n");
}

Test(installed_tree, the_tool_runs_and_has_a_man_page)
{
    shell("env -u LD_LIBRARY_PATH moved/bin/whittle --version");
    const char *page = test_read_file(test_path("moved/share/man/man1/whittle.1"), NULL);
    test_assert_contains(page, ".SH WHITTLE OPT\n");
    test_assert_contains(page, "\\-\\-print\\-after LIST");
    test_assert_contains(page, "eliminate\\-dead\\-const");
}
