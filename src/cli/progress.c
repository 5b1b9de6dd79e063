#include "cli/progress.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

enum { QUIET_MILLISECONDS = 500 };

static int64_t milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

Progress progress_start(const char *title) { return (Progress){title, milliseconds(), -1}; }

void progress_show(void *context, uint32_t done, uint32_t total) {
    Progress *progress = context;
    int percent = done < total ? (int)((uint64_t)done * 100 / total) : 100;
    if (percent != progress->percent && milliseconds() - progress->start >= QUIET_MILLISECONDS) {
        progress->percent = percent;
        fprintf(stderr, "\r%s %3d%%", progress->title, percent);
    }
}

void progress_clear(Progress *progress) {
    if (progress->percent >= 0) {
        progress->percent = -1;
        fprintf(stderr, "\r%*s\r", (int)(strlen(progress->title) + strlen(" 100%")), "");
    }
}
