/* Tells one crash from another by where it happened. For child processes only. */
#ifndef CLI_CAPTURE_CRASH_PLACE_H
#define CLI_CAPTURE_CRASH_PLACE_H

enum {
    REPLAY_PLACE_SIZE = 100
};

/* From now on a crash writes its place, such as "libvulkan_lvp.so+0x1a2b", before it ends the
 * process. The place stays empty for generated code and for a stack overflow. */
void replay_watch_for_crash(char place[REPLAY_PLACE_SIZE]);

#endif
