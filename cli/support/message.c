/* Messages and the progress line. The lock of standard error guards both. */
#include "cli/support/message.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

static const double redraw_seconds = 0.1;

const char *cli_program_name = "whittle";

static bool progress_shown;
static double next_redraw;

double cli_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void erase_progress(void)
{
    if (progress_shown)
        fputs(ERASE_LINE, stderr);
    progress_shown = false;
    next_redraw = 0;
}

static void draw_progress(const char *format, va_list arguments)
{
    struct winsize terminal;
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &terminal) != 0)
        return;
    char line[256];
    vsnprintf(line, sizeof line, format, arguments);
    /* A line that wraps cannot be erased. What a child prints starts on top of it. */
    fprintf(stderr, ERASE_LINE "%.*s\r", terminal.ws_col > 0 ? terminal.ws_col - 1 : 79, line);
    progress_shown = true;
}

void cli_progress(const char *format, ...)
{
    double now = cli_seconds();
    flockfile(stderr);
    if (now >= next_redraw) {
        va_list arguments;
        va_start(arguments, format);
        draw_progress(format, arguments);
        va_end(arguments);
        next_redraw = now + redraw_seconds;
    }
    funlockfile(stderr);
}

void cli_progress_end(void)
{
    flockfile(stderr);
    erase_progress();
    funlockfile(stderr);
}

static void print_message(const char *format, va_list arguments)
{
    flockfile(stderr);
    erase_progress();
    fprintf(stderr, "%s: ", cli_program_name);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    funlockfile(stderr);
}

void cli_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_message(format, arguments);
    va_end(arguments);
}

int cli_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_message(format, arguments);
    va_end(arguments);
    return CLI_FAILED;
}

int cli_usage_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_message(format, arguments);
    va_end(arguments);
    return cli_usage_hint();
}

int cli_usage_hint(void)
{
    fprintf(stderr, "Try '%s --help'.\n", cli_program_name);
    return CLI_USAGE;
}

bool cli_parse_number(const char *option, const char *text, uint64_t least, uint64_t most,
                      uint64_t *number)
{
    char *end;
    errno = 0;
    *number = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    if (isdigit((unsigned char)*text) && !*end && !errno && least <= *number && *number <= most)
        return true;
    cli_usage_error("%s needs a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'", option,
                    least, most, text);
    return false;
}

void *cli_allocated(void *memory)
{
    if (!memory)
        exit(cli_error("out of memory"));
    return memory;
}

char *cli_format(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return cli_allocated(length < 0 ? NULL : text);
}

bool cli_parse_seconds(const char *option, const char *text, double *seconds)
{
    const double least = 0.001;
    const double most = 1e9;
    char *end;
    *seconds = strtod(text, &end);
    if (!*end && *seconds >= least && *seconds <= most)
        return true;
    cli_usage_error("%s takes seconds, from %g to %.0f, not '%s'", option, least, most, text);
    return false;
}
