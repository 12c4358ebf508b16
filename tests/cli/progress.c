/* The progress line, on a terminal. */
#include "tests/cli/example.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* What the tool shows with its standard error on a terminal. */
static const char *shown_by(const char *arguments)
{
    int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    cr_assert(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
    const char *script =
        test_format("\"$WHITTLE_TEST_TOOL\" %s 2> %s", arguments, ptsname(terminal));
    test_run((cli_process_options){.argv = (const char *[]){"sh", "-c", script, NULL}});
    static char text[4096];
    size_t size = 0;
    for (ssize_t count; (count = read(terminal, text + size, sizeof text - 1 - size)) > 0;)
        size += (size_t)count;
    text[size] = '\0';
    close(terminal);
    return text;
}

Test(progress, shows_before_each_wait_and_is_erased)
{
    static const char *const rows[][2] = {
        {"opt in.spv in.spv", " of 2 modules"},
        {"reduce in.spv -o out.spv -- false", "test call 1"},
        {"fuzz in.spv -o found --seeds 7 -- false", "shader 1 of 1, seed 7, 0 findings: "},
        {"bisect -- true", "\033[Krun 1, without the passes"},
        {"list .", "reading the capture"},
        {"replay .", "0 of 1 pipelines"},
    };
    write_module("in.spv", example_module());
    test_write_text("index.jsonl",
                    "{\"version\":1,\"type\":\"pipeline\",\"id\":\"00000000000000d1\","
                    "\"device\":\"00000000000000d0\",\"kind\":\"compute\",\"stages\":[]}\n");
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        const char *shown = shown_by(rows[i][0]);
        test_assert_contains(shown, rows[i][1]);
        test_assert_contains(strstr(shown, rows[i][1]), "\r\033[K");
    }
    cr_assert_str_empty(shown_by("opt in.spv"));
    cr_assert_null(strchr(test_tool("list", ".").errors, '\r'));
}
