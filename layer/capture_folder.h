/* The folder that a capture is written to, by any number of threads and processes. */
#ifndef LAYER_CAPTURE_FOLDER_H
#define LAYER_CAPTURE_FOLDER_H

#include "capture/text.h"
#include "layer/capture.h"

#include <stdatomic.h>

typedef struct capture_folder {
    char *path;
    void (*warn)(void *user, const char *message);
    void *user;
    atomic_bool warned;
    atomic_bool cut; /* the index may end in the middle of a line */
} capture_folder;

/* Creates the folder and its index if need be. Warns and returns false if that fails. */
bool capture_folder_open(capture_folder *folder, const capture_setup *setup);
void capture_folder_close(capture_folder *folder);

/* Says, the first time only, that the capture lacks something because of `error`, an errno. */
void capture_folder_warn(capture_folder *folder, const char *name, int error);

/* Returns whether this call wrote the file: one of that name and size is left alone. */
bool capture_folder_store(capture_folder *folder, const char *name, const void *bytes, size_t size);

/* Appends whole records to the index in one write, and frees the text. */
void capture_folder_append(capture_folder *folder, capture_text *records);

#endif
