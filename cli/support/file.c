/* Whole files and folders. */
#include "cli/support/file.h"

#include "cli/support/message.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    FIRST_READ_SIZE = 1 << 16,
    OPEN_FOLDERS = 16
};

/* Reports errno. */
static bool fail(const char *action, const char *path)
{
    cli_error("cannot %s %s: %s", action, path, strerror(errno));
    return false;
}

char *cli_read_descriptor(int descriptor, const char *name, size_t *size)
{
    struct stat status;
    bool is_file = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
    size_t capacity = is_file ? (size_t)status.st_size + 1 : FIRST_READ_SIZE;
    size_t length = 0;
    char *bytes = NULL;
    for (; capacity <= CLI_MAX_FILE_SIZE; capacity *= 2) {
        bytes = cli_allocated(realloc(bytes, capacity));
        ssize_t count = 1;
        while (length < capacity && (count = TEMP_FAILURE_RETRY(
                                         read(descriptor, bytes + length, capacity - length))) > 0)
            length += (size_t)count;
        if (count < 0) {
            fail("read", name);
            free(bytes);
            return NULL;
        }
        if (count == 0) {
            bytes[length] = '\0';
            if (size)
                *size = length;
            return bytes;
        }
    }
    free(bytes);
    cli_error("cannot read %s: it is past the limit of %d MiB", name, CLI_MAX_FILE_SIZE >> 20);
    return NULL;
}

char *cli_read_file(const char *path, size_t *size)
{
    if (strcmp(path, "-") == 0)
        return cli_read_descriptor(STDIN_FILENO, "standard input", size);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        fail("read", path);
        return NULL;
    }
    char *bytes = cli_read_descriptor(descriptor, path, size);
    close(descriptor);
    return bytes;
}

static bool write_and_close(int descriptor, const char *bytes, size_t size)
{
    if (descriptor < 0)
        return false;
    ssize_t count;
    while (size > 0 && (count = TEMP_FAILURE_RETRY(write(descriptor, bytes, size))) > 0) {
        bytes += count;
        size -= (size_t)count;
    }
    return close(descriptor) == 0 && size == 0;
}

/* Writes beside the file, then renames. `old` is NULL for a new file. */
static bool replace_file(const char *path, const struct stat *old, const void *bytes, size_t size)
{
    const char *slash = strrchr(path, '/');
    char *temporary = cli_format("%.*s.whittle-%d-%.0f", slash ? (int)(slash + 1 - path) : 0, path,
                                 gettid(), cli_seconds() * 1e6);
    int descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
    if (descriptor >= 0 && old)
        fchmod(descriptor, old->st_mode & ACCESSPERMS);
    bool done = write_and_close(descriptor, bytes, size) && rename(temporary, path) == 0;
    if (!done) {
        fail("write", path);
        unlink(temporary);
    }
    free(temporary);
    return done;
}

/* These may lead to a regular file that the shell has opened, perhaps to append to it. */
static bool names_descriptor(const char *path)
{
    static const char *const starts[] = {"/dev/std", "/dev/fd/", "/proc/self/fd/"};
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++) {
        size_t length = strlen(starts[i]);
        if (strncmp(path, starts[i], length) == 0)
            return !strchr(path + length, '/'); /* else it lies in a folder that is open */
    }
    return strcmp(path, "-") == 0;
}

bool cli_write_file(const char *path, const void *bytes, size_t size)
{
    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0)
        return fwrite(bytes, 1, size, stdout) == size || fail("write to", "standard output");
    struct stat old;
    if (stat(path, &old) != 0)
        return replace_file(path, NULL, bytes, size);
    /* A stream must stay what it is. */
    if (!S_ISREG(old.st_mode) || names_descriptor(path))
        return write_and_close(open(path, O_WRONLY | O_APPEND | O_CLOEXEC), bytes, size) ||
               fail("write", path);
    /* Renaming would pass over a file's write protection. */
    char *target = access(path, W_OK) == 0 ? realpath(path, NULL) : NULL;
    bool done = target ? replace_file(target, &old, bytes, size) : fail("write", path);
    free(target);
    return done;
}

bool cli_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool cli_is_stream(const char *path)
{
    struct stat status;
    return names_descriptor(path) ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

static bool is_same_node(const char *first, const char *second)
{
    struct stat a;
    struct stat b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 &&
           (S_ISREG(a.st_mode) || S_ISDIR(a.st_mode)) && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

bool cli_is_same_file(const char *first, const char *second)
{
    if (!first || !second)
        return false;
    if (access(first, F_OK) == 0)
        return is_same_node(first, second);
    /* A file that is yet to be written is known by its folder and its name. */
    const char *first_name = basename(first);
    const char *second_name = basename(second);
    char *first_folder = cli_format("%.*s.", (int)(first_name - first), first);
    char *second_folder = cli_format("%.*s.", (int)(second_name - second), second);
    bool same = strcmp(first, "-") != 0 && strcmp(first_name, second_name) == 0 &&
                is_same_node(first_folder, second_folder);
    free(first_folder);
    free(second_folder);
    return same;
}

bool cli_make_folder(const char *path)
{
    if (cli_is_folder(path))
        return true;
    char *prefix = cli_format("%s", path);
    for (char *slash = strchr(prefix, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(prefix, ACCESSPERMS);
        *slash = '/';
    }
    free(prefix);
    return mkdir(path, ACCESSPERMS) == 0 || (errno == EEXIST && cli_is_folder(path)) ||
           fail("make the folder", path);
}

char *cli_make_temporary_folder(void)
{
    const char *parent = getenv("TMPDIR");
    char *path = cli_format("%s/whittle-XXXXXX", parent && *parent ? parent : P_tmpdir);
    /* Other programs get the path, and may change their working folder. */
    char *absolute = mkdtemp(path) ? realpath(path, NULL) : NULL;
    if (!absolute)
        fail("make the folder", path);
    free(path);
    return absolute;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

void cli_remove_folder(const char *path)
{
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}
