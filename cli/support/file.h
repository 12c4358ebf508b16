/* Whole files and folders. A function that fails has said why. The path "-" is standard input or
 * standard output. */
#ifndef CLI_SUPPORT_FILE_H
#define CLI_SUPPORT_FILE_H

#include <stdbool.h>
#include <stddef.h>

enum {
    CLI_MAX_FILE_SIZE = 1 << 30
};

/* The bytes and a zero after them, for the caller to free; or NULL. `size` may be NULL. */
char *cli_read_file(const char *path, size_t *size);

/* The same from a descriptor's position on. `name` is for messages. */
char *cli_read_descriptor(int descriptor, const char *name, size_t *size);

/* Replaces the file in one step, so it is never seen half written. It keeps a file's permissions,
 * and writes through a symbolic link. */
bool cli_write_file(const char *path, const void *bytes, size_t size);

bool cli_is_folder(const char *path);

/* Whether an output is a descriptor, a device or a pipe, beside which no other file belongs. */
bool cli_is_stream(const char *path);

/* Whether both name one regular file or folder, or would once it is made. Either may be NULL. */
bool cli_is_same_file(const char *first, const char *second);

/* With the folders above it. */
bool cli_make_folder(const char *path);

/* A new folder under $TMPDIR or /tmp, whose absolute path the caller frees; or NULL. */
char *cli_make_temporary_folder(void);

/* With all that it holds. Symbolic links are not followed. */
void cli_remove_folder(const char *path);

#endif
