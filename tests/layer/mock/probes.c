/* Wrappers that the linker puts between the layer's objects and the functions that they call. */
#include "tests/layer/mock/probes.h"

#include "layer/hash.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>

static bool fails(probe_kind kind)
{
    if (!probe_callback || !probe_callback(kind))
        return false;
    errno = ENOMEM;
    return true;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and parameter lists
#define WRAP(kind, type, name, parameters, arguments)                                              \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters                                                                  \
    {                                                                                              \
        return fails(kind) ? (type){0} : __real_##name arguments;                                  \
    }
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
WRAP(PROBE_ALLOCATION, void *, malloc, (size_t size), (size))
WRAP(PROBE_ALLOCATION, void *, calloc, (size_t count, size_t size), (count, size))
WRAP(PROBE_ALLOCATION, void *, realloc, (void *old, size_t size), (old, size))
WRAP(PROBE_ALLOCATION, char *, strdup, (const char *text), (text))
WRAP(PROBE_ALLOCATION, char *, strndup, (const char *text, size_t size), (text, size))
WRAP(PROBE_ALLOCATION, FILE *, open_memstream, (char **text, size_t *size), (text, size))
WRAP(PROBE_CLOCK, int, clock_gettime, (clockid_t clock, struct timespec *now), (clock, now))
WRAP(PROBE_LOCK, int, pthread_mutex_lock, (pthread_mutex_t *mutex), (mutex))
WRAP(PROBE_FORMAT, int, vsnprintf, (char *text, size_t size, const char *format, va_list rest),
     (text, size, format, rest))
WRAP(PROBE_HASH, uint64_t, hash_bytes, (const void *bytes, size_t size), (bytes, size))
WRAP(PROBE_HASH, wide_hash, hash_extend, (wide_hash hash, const void *bytes, size_t size),
     (hash, bytes, size))
WRAP(PROBE_OPTIMIZE, whittle_status, pass_optimize,
     (const uint32_t *words, size_t count, const whittle_options *options, bool was_verified,
      whittle_result *result),
     (words, count, options, was_verified, result))
// clang-format on

int __wrap_asprintf(char **text, const char *format, ...)
{
    if (fails(PROBE_ALLOCATION))
        return -1;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(text, format, arguments);
    va_end(arguments);
    return length;
}
