// Goes wrong in the way that its argument names, two calls below main.
#include <stdlib.h>

#define SEPARATE __attribute__((noipa))

_Alignas(4) unsigned char x86_code[] = {0xb8, 0x2a, 0, 0, 0, 0xc3};
volatile int zero;

// Each level takes about 64 bytes of stack.
SEPARATE static int recurse(int depth) {
    volatile int frame[8] = {depth};
    return depth ? recurse(depth - 1) + frame[1] : 0;
}

SEPARATE static int go_wrong(char how) {
    switch (how) {
    case 'n': return *(volatile int *)zero;              // null
    case 'w': return *(volatile int *)(zero - 4096) = 1; // wild
    case 'd': return 100 / zero;                         // divide
    case 'a': abort();                                   // abort
    case 'j': return ((int (*)(void))x86_code)() + 1;    // jump
    case 'c': return ((int (*)(void))zero)() + 1;        // call
    default: return recurse(how == 'f' ? 100000 : -1);
    }
}

SEPARATE static int middle(char how) { return go_wrong(how) + 1; }

int main(int argc, char **argv) { return middle(argv[argc - 1][0]) - 1; }
