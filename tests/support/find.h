/* Finds the files of a corpus. */
#ifndef TESTS_SUPPORT_FIND_H
#define TESTS_SUPPORT_FIND_H

#include <stddef.h>

typedef struct test_files {
    char **paths;
    size_t count;
} test_files;

/* Those at any depth whose names match a shell pattern, in a fixed order. */
test_files test_find_files(const char *folder, const char *pattern);
void test_free_files(test_files *files);

#endif
