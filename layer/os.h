/* What the layer needs from the operating system. A port replaces this file and os.c. */
#ifndef LAYER_OS_H
#define LAYER_OS_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef pthread_mutex_t os_mutex;

void os_mutex_init(os_mutex *mutex);
void os_mutex_destroy(os_mutex *mutex);
void os_lock(os_mutex *mutex);
void os_unlock(os_mutex *mutex);

/* Nanoseconds on a clock that never goes back. */
uint64_t os_now(void);
long os_process_id(void);

/* A setuid or setgid process must not let the user who started it choose files. */
bool os_is_privileged(void);

/* NAME=VALUE strings up to a NULL. Both functions see nothing in a privileged process. */
const char *const *os_environment(void);

/* NULL if the variable is unset or empty. */
const char *os_variable(const char *name);

/* Resolves `~/` and relative paths now, since the program may change folder later. The file need
 * not exist. The caller frees the result, which is NULL if memory ran out. */
char *os_absolute_path(const char *path);

/* False too for what lies in a folder that this process may not search. */
bool os_exists(const char *path);

/* A regular file's bytes, followed by a zero, for the caller to free. NULL with errno set on
 * failure; EFBIG means more than `limit` bytes. */
void *os_read_file(const char *path, size_t limit, size_t *size);

enum {
    OS_NO_FILE = -1,
    OS_STANDARD_OUTPUT = 1,
    OS_STANDARD_ERROR = 2
};

/* OS_NO_FILE with errno set on failure. */
int os_open_to_append(const char *path, bool create);
void os_close(int file);

/* Writes everything, or returns false with errno set. A closed pipe or a limit on file size raises
 * no signal in the program. */
bool os_write(int file, const void *bytes, size_t size);

#endif
