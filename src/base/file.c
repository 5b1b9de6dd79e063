#include "base/file.h"

#include <errno.h>
#include <stdio.h>

enum { SIZE_LIMIT = 1 << 30 };

bool file_load(Arena *arena, const char *path, Bytes *bytes) {
    FILE *file = fopen(path, "rb");
    if (!file) {
        return false;
    }
    ByteWriter content = {.arena = arena};
    char buffer[1 << 14];
    for (size_t count = 1; count && content.size <= SIZE_LIMIT; write_bytes(&content, buffer, count)) {
        count = fread(buffer, 1, sizeof buffer, file);
    }
    int cause = ferror(file) ? errno : content.size > SIZE_LIMIT ? EFBIG : 0;
    fclose(file);
    write_be(&content, 0, 1);
    *bytes = (Bytes){content.data, content.size - 1};
    errno = cause;
    return cause == 0;
}
