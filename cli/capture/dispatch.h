/* Runs a recorded compute shader in this process. For child processes only. */
#ifndef CLI_CAPTURE_DISPATCH_H
#define CLI_CAPTURE_DISPATCH_H

#include "cli/capture/buffers.h"
#include "cli/capture/device.h"

/* Runs one workgroup on the buffers, whose bytes become the result. Returns NULL, or the cause of a
 * failure for the caller to free. */
char *replay_dispatch(const replay_device *device, const capture_index *index, size_t pipeline,
                      const replay_code *code, const replay_buffers *buffers);

#endif
