/* The operating-system calls of os.h, for Linux. */
#include "layer/os.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

void os_mutex_init(os_mutex *mutex)
{
    pthread_mutex_init(mutex, NULL);
}

void os_mutex_destroy(os_mutex *mutex)
{
    pthread_mutex_destroy(mutex);
}

void os_lock(os_mutex *mutex)
{
    pthread_mutex_lock(mutex);
}

void os_unlock(os_mutex *mutex)
{
    pthread_mutex_unlock(mutex);
}

uint64_t os_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

long os_process_id(void)
{
    return getpid();
}

bool os_is_privileged(void)
{
    return getauxval(AT_SECURE) != 0;
}

const char *const *os_environment(void)
{
    static const char *const nothing[] = {NULL};
    return environ && !os_is_privileged() ? (const char *const *)environ : nothing;
}

const char *os_variable(const char *name)
{
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

char *os_absolute_path(const char *path)
{
    char working_folder[PATH_MAX];
    const char *base = NULL;
    if (strncmp(path, "~/", 2) == 0 && (base = os_variable("HOME")))
        path += 2;
    else if (path[0] != '/')
        base = getcwd(working_folder, sizeof working_folder);

    char *absolute;
    return asprintf(&absolute, "%s%s%s", base ? base : "", base ? "/" : "", path) < 0 ? NULL
                                                                                      : absolute;
}

bool os_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

static char *read_open_file(int file, size_t limit, size_t *size)
{
    struct stat status;
    if (fstat(file, &status) != 0)
        return NULL;
    if (!S_ISREG(status.st_mode) || (uint64_t)status.st_size > limit) {
        errno = S_ISREG(status.st_mode) ? EFBIG : S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
        return NULL;
    }

    size_t expected = (size_t)status.st_size;
    char *bytes = malloc(expected + 1);
    if (!bytes)
        return NULL;
    for (*size = 0; *size < expected;) {
        ssize_t count = read(file, bytes + *size, expected - *size);
        if (count == 0)
            break;
        if (count > 0) {
            *size += (size_t)count;
        } else if (errno != EINTR) {
            free(bytes);
            return NULL;
        }
    }
    bytes[*size] = '\0';
    return bytes;
}

void *os_read_file(const char *path, size_t limit, size_t *size)
{
    /* Opening a named pipe would otherwise wait for a writer. */
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return NULL;
    char *bytes = read_open_file(file, limit, size);
    int error = errno;
    close(file);
    errno = error;
    return bytes;
}

int os_open_to_append(const char *path, bool create)
{
    return open(path, O_WRONLY | O_APPEND | O_CLOEXEC | (create ? O_CREAT : 0), 0666);
}

void os_close(int file)
{
    close(file);
}

static int write_all(int file, const char *bytes, size_t size)
{
    while (size > 0) {
        ssize_t count = write(file, bytes, size);
        if (count < 0 && errno != EINTR)
            return errno;
        if (count > 0) {
            bytes += count;
            size -= (size_t)count;
        }
    }
    return 0;
}

bool os_write(int file, const void *bytes, size_t size)
{
    sigset_t fatal;
    sigset_t previous;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &previous);
    int error = write_all(file, bytes, size);
    if (error == EPIPE || error == EFBIG)
        sigtimedwait(&fatal, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    errno = error;
    return error == 0;
}
