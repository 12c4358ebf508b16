/* The place of a crash is its innermost frame outside the C library, so that of a failed assertion
 * is the assertion, and not abort(). */
#include "cli/capture/crash_place.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum {
    MOST_FRAMES = 24
};

static char *shared_place;

/* Not every call here is safe in a handler. The process is lost anyway, and runs under an alarm. */
static void note_place(int number)
{
    void *frames[MOST_FRAMES];
    int count = backtrace(frames, MOST_FRAMES);
    bool is_past_handler = false; /* which returns into the C library */
    Dl_info object;
    for (int i = 0; i < count && dladdr(frames[i], &object); i++) {
        const char *name = basename(object.dli_fname);
        if (strncmp(name, "libc.so", strlen("libc.so")) == 0) {
            is_past_handler = true;
        } else if (is_past_handler) {
            snprintf(shared_place, REPLAY_PLACE_SIZE, "%s+%#tx", name,
                     (char *)frames[i] - (char *)object.dli_fbase);
            break;
        }
    }
    raise(number);
}

void replay_watch_for_crash(char place[REPLAY_PLACE_SIZE])
{
    static const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
    shared_place = place;
    backtrace(&(void *){NULL}, 1); /* loads the unwinder while the heap is sound */
    struct sigaction action = {.sa_handler = note_place, .sa_flags = (int)SA_RESETHAND};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        sigaction(signals[i], &action, NULL);
}
