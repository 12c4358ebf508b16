/* Writes a capture's files, so that a crash at any moment leaves them readable.
 *
 * A shader is written under a temporary name and renamed, so it is whole or absent. No descriptor
 * stays open between calls: the program may close descriptors that it does not know, and reuse
 * their numbers.
 */
#include "layer/capture_folder.h"

#include "capture/format.h"
#include "layer/os.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    FILE_MODE = 0666,
    FOLDER_MODE = 0777
};

void capture_folder_warn(capture_folder *folder, const char *name, int error)
{
    if (atomic_exchange(&folder->warned, true))
        return;
    char message[PATH_MAX];
    snprintf(message, sizeof message, "the capture will be incomplete: cannot write %s/%s: %s",
             folder->path, name, strerror(error));
    folder->warn(folder->user, message);
}

static bool path_of(const capture_folder *folder, const char *name, char path[PATH_MAX])
{
    if (snprintf(path, PATH_MAX, "%s/%s", folder->path, name) < PATH_MAX)
        return true;
    errno = ENAMETOOLONG;
    return false;
}

/* In a shared folder, a link must not lead our writes elsewhere, nor a pipe block them. */
static int open_in(const capture_folder *folder, const char *name, int flags)
{
    char path[PATH_MAX];
    if (!path_of(folder, name, path))
        return OS_NO_FILE;
    return open(path, flags | O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, FILE_MODE);
}

/* Failures show when the index is opened. */
static void make_folders(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, FOLDER_MODE);
        *slash = '/';
    }
    mkdir(path, FOLDER_MODE);
}

static bool ends_inside_line(int file)
{
    struct stat status;
    char last = '\n';
    return fstat(file, &status) == 0 && status.st_size > 0 &&
           pread(file, &last, 1, status.st_size - 1) == 1 && last != '\n';
}

bool capture_folder_open(capture_folder *folder, const capture_setup *setup)
{
    folder->path = os_absolute_path(setup->folder);
    folder->warn = setup->warn;
    folder->user = setup->user;
    if (!folder->path)
        return false;
    make_folders(folder->path);
    int index = open_in(folder, CAPTURE_INDEX, O_RDWR | O_APPEND);
    if (index == OS_NO_FILE) {
        capture_folder_warn(folder, CAPTURE_INDEX, errno);
        capture_folder_close(folder);
        return false;
    }
    atomic_store(&folder->cut, ends_inside_line(index));
    os_close(index);
    return true;
}

void capture_folder_close(capture_folder *folder)
{
    free(folder->path);
    folder->path = NULL;
}

/* Returns 0 or an errno. */
static int write_to(const capture_folder *folder, const char *name, int flags, const void *bytes,
                    size_t size)
{
    int file = open_in(folder, name, O_WRONLY | flags);
    if (file == OS_NO_FILE)
        return errno;
    int error = os_write(file, bytes, size) ? 0 : errno;
    os_close(file);
    return error;
}

static int write_and_rename(const capture_folder *folder, const char *path, const void *bytes,
                            size_t size)
{
    /* Containers that share a folder may also share thread ids. */
    char name[CAPTURE_FILE_NAME_SIZE];
    char temporary[PATH_MAX];
    snprintf(name, sizeof name, ".%ld-%" PRIu64 ".partial", (long)gettid(), os_now());
    if (!path_of(folder, name, temporary))
        return errno;
    int error = write_to(folder, name, O_EXCL, bytes, size);
    if (!error && rename(temporary, path) != 0)
        error = errno;
    if (error)
        unlink(temporary);
    return error;
}

bool capture_folder_store(capture_folder *folder, const char *name, const void *bytes, size_t size)
{
    char path[PATH_MAX];
    struct stat status;
    bool fits = path_of(folder, name, path);
    if (fits && stat(path, &status) == 0 && (uint64_t)status.st_size == size)
        return false;
    int error = fits ? write_and_rename(folder, path, bytes, size) : ENAMETOOLONG;
    if (error)
        capture_folder_warn(folder, name, error);
    return !error;
}

void capture_folder_append(capture_folder *folder, capture_text *records)
{
    int error = records->failed ? ENOMEM : 0;
    if (!error && atomic_exchange(&folder->cut, false))
        error = write_to(folder, CAPTURE_INDEX, O_APPEND, "\n", 1);
    if (!error)
        error = write_to(folder, CAPTURE_INDEX, O_APPEND, records->bytes, records->size);
    if (error) {
        atomic_store(&folder->cut, true);
        capture_folder_warn(folder, CAPTURE_INDEX, error);
    }
    free(records->bytes);
    *records = (capture_text){0};
}
