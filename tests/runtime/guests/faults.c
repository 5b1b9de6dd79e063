// Goes wrong, or nearly so, in the way that its argument names.
#include "show.h"

#include <assert.h>
#include <setjmp.h>
#include <signal.h>

#define CASE(name) __attribute__((noipa)) static int name(int n)

static volatile int sink;
static int *volatile pointer;
static int (*volatile callee)(void);

CASE(null_read) {
    int value = *(volatile int *)(pointer + n); // the line of null_read
    return value + sink;
}

CASE(wild_write) {
    pointer = (int *)0x70000000;
    return *pointer = n;
}

CASE(null_call) { return callee() + n; }

CASE(data_call) {
    static const unsigned char x86[] __attribute__((aligned(4))) = {0xb8, 0x2a, 0, 0, 0, 0xc3};
    callee = (int (*)(void))x86;
    return callee() + n;
}

CASE(divide) { return n / sink; }

CASE(overflow) {
    __asm__ volatile("add %0, %0, %1" : "+r"(n) : "r"(0x7fffffff));
    return n;
}

CASE(unknown) {
    __asm__ volatile(".word 0x7000003e");
    return n;
}

CASE(trap) {
    if (n)
        __builtin_trap();
    return n;
}

CASE(failed_assert) {
    assert(n == 0);
    return n;
}

CASE(user_signal) { return raise(SIGUSR1) + n; }

CASE(endless) { return sink == 0 ? sink = endless(n + 1) : 0; }

static int (*volatile again)(int);

CASE(roundabout) {
    again = roundabout;
    return sink == 0 ? sink = again(n + 1) : 0;
}

// Each frame takes 32 bytes, so this fills 7.9 of the stack's 8 MiB.
CASE(deep) { return n < 259000 ? sink = deep(n + 1) : 0; }

static void leave(int signal) { _exit(signal); }

CASE(handled) {
    signal(SIGSEGV, leave);
    return null_read(n);
}

// Prints how many MiB it got, in blocks that are all still intact.
CASE(exhaust) {
    static char *blocks[4096];
    enum { BLOCK = 16 << 20 };
    int count = 0;
    for (; (blocks[count] = malloc(BLOCK)); count++)
        blocks[count][BLOCK - 1] = (char)count;
    assert(errno == ENOMEM);
    for (int i = 0; i < count; i++) {
        assert(blocks[i][BLOCK - 1] == (char)i);
        free(blocks[i]);
    }
    assert((pointer = malloc(BLOCK)) != NULL);
    printf("%d\n", 16 * count);
    return n - 1;
}

int main(int argc, char **argv) {
#define ROW(name)                                                                                                      \
    { #name, name }
    static const struct {
        const char *name;
        int (*run)(int);
    } cases[] = {ROW(null_read), ROW(wild_write), ROW(null_call), ROW(data_call),     ROW(divide),
                 ROW(overflow),  ROW(unknown),    ROW(trap),      ROW(failed_assert), ROW(user_signal),
                 ROW(endless),   ROW(deep),       ROW(handled),   ROW(exhaust),       ROW(roundabout)};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        if (strcmp(argv[1], cases[i].name) == 0)
            sink = cases[i].run(argc - 1);
    return sink;
}
