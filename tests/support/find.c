/* Finds the files of a corpus. */
#include "tests/support/find.h"

#include "cli/support/message.h"

#include <fnmatch.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

test_files test_find_files(const char *folder, const char *pattern)
{
    test_files files = {0};
    FTS *walk = cli_allocated(fts_open((char *[]){(char *)folder, NULL}, FTS_LOGICAL, by_name));
    for (FTSENT *entry; (entry = fts_read(walk));) {
        if (entry->fts_info != FTS_F || fnmatch(pattern, entry->fts_name, 0) != 0)
            continue;
        files.paths = cli_allocated(reallocarray(files.paths, files.count + 1, sizeof(char *)));
        files.paths[files.count++] = cli_format("%s", entry->fts_path);
    }
    fts_close(walk);
    return files;
}

void test_free_files(test_files *files)
{
    for (size_t i = 0; i < files->count; i++)
        free(files->paths[i]);
    free(files->paths);
}
