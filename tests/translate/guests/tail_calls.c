// Chains of tail calls far longer than any stack could hold.
#include <stdio.h>

#define SEPARATE __attribute__((noipa))

enum { LENGTH = 100000000 };

typedef unsigned Step(unsigned left, unsigned value);

static Step ping, pong, even_step, odd_step;
Step *steps[] = {even_step, odd_step};

SEPARATE static unsigned ping(unsigned left, unsigned value) { return left ? pong(left - 1, value + left) : value; }
SEPARATE static unsigned pong(unsigned left, unsigned value) { return left ? ping(left - 1, value * 3) : ~value; }

SEPARATE static unsigned even_step(unsigned left, unsigned value) {
    return left ? steps[left & 1](left - 1, value + 7) : value;
}

SEPARATE static unsigned odd_step(unsigned left, unsigned value) {
    return left ? steps[left & 1](left - 1, value ^ left) : value;
}

int main(int argc, char **argv) {
    printf("%u\n", argc > 1 && argv[1][0] == 'i' ? even_step(LENGTH, 1) : ping(LENGTH, 1));
    return 0;
}
