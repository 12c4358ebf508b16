/* The names of a capture's files. */
#include "capture/format.h"

#include <inttypes.h>
#include <stdio.h>

void capture_file_name(char name[CAPTURE_FILE_NAME_SIZE], uint64_t original, uint64_t variant,
                       const char *extension)
{
    if (variant)
        snprintf(name, CAPTURE_FILE_NAME_SIZE, "%016" PRIx64 ".%016" PRIx64 ".%s", original,
                 variant, extension);
    else
        snprintf(name, CAPTURE_FILE_NAME_SIZE, "%016" PRIx64 ".%s", original, extension);
}
