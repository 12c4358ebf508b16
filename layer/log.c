/* Formats log lines and sends them to their file. */
#include "layer/log.h"

#include "layer/os.h"
#include "layer/text.h"

#include <errno.h>
#include <string.h>

void log_open(layer_log *log, log_level level, const char *destination)
{
    *log = (layer_log){.level = level, .file = OS_STANDARD_ERROR};
    if (level == LOG_OFF || !destination || strcmp(destination, "stderr") == 0)
        return;
    if (strcmp(destination, "stdout") == 0) {
        log->file = OS_STANDARD_OUTPUT;
        return;
    }

    int file = os_open_to_append(destination, true);
    if (file == OS_NO_FILE) {
        log_line(log, LOG_WARN, "cannot open the log file %s: %s", destination, strerror(errno));
        return;
    }
    log->file = file;
    log->owns_file = true;
}

void log_close(layer_log *log)
{
    if (log->owns_file)
        os_close(log->file);
}

void log_line(const layer_log *log, log_level level, const char *format, ...)
{
    if (level > log->level)
        return;
    char line[2048];
    text_buffer text = TEXT_BUFFER(line);
    text_append(&text, "whittle: %s", level == LOG_WARN ? "warning: " : "");
    va_list arguments;
    va_start(arguments, format);
    text_append_list(&text, format, arguments);
    va_end(arguments);

    /* Entry points and paths are the program's text, and must not forge a line. */
    for (size_t i = 0; i < text.length; i++) {
        if ((unsigned char)line[i] < ' ')
            line[i] = '?';
    }
    line[text.length] = '\n';
    os_write(log->file, line, text.length + 1);
}
