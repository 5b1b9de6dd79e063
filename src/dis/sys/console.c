// #c: the console, and small facts about the system.
#include "dis/events.h"
#include "dis/sys/file.h"

#include <limits.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

enum { CONS = 1, MSEC, NULL_FILE, RANDOM, NOT_QUITE_RANDOM, SYSNAME, TIME, USER, ZERO };

static File *console_attach(void) { return file_new(&console_device, 0, NULL); }

static Listed console_list(File *file, uint32_t index, Stat *stat) {
    static const Entry entries[] = {{"cons", 0660},   {"msec", 0444},           {"null", 0666},
                                    {"random", 0444}, {"notquiterandom", 0444}, {"sysname", 0444},
                                    {"time", 0444},   {"user", 0444},           {"zero", 0444}};
    (void)file;
    return describe_entry(stat, entries, COUNT_OF(entries), index, 0);
}

static int32_t console_read(File *file, uint8_t *buffer, uint32_t size, uint64_t offset) {
    char text[HOST_NAME_MAX + 1] = "";
    struct timespec now;
    switch (file->qid.path) {
    case CONS: return host_stream_read(STDIN_FILENO, buffer, size);
    case RANDOM:
    case NOT_QUITE_RANDOM: return (int32_t)getrandom(buffer, size, 0);
    case ZERO: memset(buffer, 0, size); return (int32_t)size;
    case MSEC: snprintf(text, sizeof text, "%11u ", (uint32_t)(clock_ns() / 1000000)); break;
    case SYSNAME: gethostname(text, sizeof text - 1); break;
    case USER: snprintf(text, sizeof text, "%s", user_name()); break;
    case TIME:
        clock_gettime(CLOCK_REALTIME, &now);
        snprintf(text, sizeof text, "%lld", now.tv_sec * 1000000LL + now.tv_nsec / 1000);
        break;
    default: break;
    }
    return read_from_text(text, strlen(text), buffer, size, offset);
}

static int32_t console_write(File *file, const uint8_t *buffer, uint32_t size, uint64_t offset) {
    (void)offset;
    return file->qid.path == CONS ? host_stream_write(STDOUT_FILENO, buffer, size) : (int32_t)size;
}

const Device console_device = {
    .letter = 'c', .attach = console_attach, .list = console_list, .read = console_read, .write = console_write};
