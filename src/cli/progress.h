// A percentage on standard error, which appears only once work has taken half a second.
#pragma once

#include <stdint.h>

typedef struct {
    const char *title;
    int64_t start; // in milliseconds
    int percent;   // as shown, or -1
} Progress;

Progress progress_start(const char *title);
// `context` is a Progress. Calls must not overlap.
void progress_show(void *context, uint32_t done, uint32_t total);
void progress_clear(Progress *progress);
