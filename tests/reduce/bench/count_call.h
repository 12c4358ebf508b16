/* The benchmark counts a reducer's calls by the size of the file that CALL_COUNTER names. */
#ifndef TESTS_REDUCE_BENCH_COUNT_CALL_H
#define TESTS_REDUCE_BENCH_COUNT_CALL_H

#include <stdio.h>
#include <stdlib.h>

static inline void count_call(void)
{
    const char *path = getenv("CALL_COUNTER");
    FILE *counter = path ? fopen(path, "a") : NULL;
    if (counter) {
        fputc('\n', counter);
        fclose(counter);
    }
}

#endif
