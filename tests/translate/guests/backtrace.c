// The C library's backtrace finds each frame that has an unwind table.
#include <execinfo.h>
#include <stdio.h>

__attribute__((noipa)) static int descend(int depth) {
    if (depth) {
        return descend(depth - 1) ^ (depth << 8);
    }
    void *frames[32];
    int count = backtrace(frames, 32);
    for (int i = 0; i < count; i++) {
        printf("%p\n", frames[i]);
    }
    return count;
}

int main(void) { return (descend(3) & 0xff) == 0; }
