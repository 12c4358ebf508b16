/* The layer's log. A line is one write, so threads and processes can share a file. */
#ifndef LAYER_LOG_H
#define LAYER_LOG_H

#include <stdbool.h>

typedef enum log_level {
    LOG_OFF,
    LOG_WARN,
    LOG_INFO,
    LOG_DEBUG
} log_level;

typedef struct layer_log {
    log_level level;
    int file;
    bool owns_file;
} layer_log;

/* `destination` is a file, "stdout", or "stderr" (also when NULL, or when the file fails). */
void log_open(layer_log *log, log_level level, const char *destination);
void log_close(layer_log *log);

/* Adds the prefix and the newline. Does nothing if the log is not that detailed. */
__attribute__((format(printf, 3, 4))) void log_line(const layer_log *log, log_level level,
                                                    const char *format, ...);

#endif
