// The shape that C2 in JDK 17 miscompiles (JDK-8376400): a hot function tests `x < 16` through a callee that has seen
// both results, then tests `x < 8`, and then loops. Neither test has gone the other way until after warm-up.
#include <stdio.h>

#define SEPARATE __attribute__((noipa))

int steps = 3;
int small_seen;

// The ways for a callee to make 0 or 1 of a comparison. The empty asm keeps a branch, or a loop, in place.
#define BY_SET(x) return (x) < 16;
#define BY_BRANCH(x)                                                                                                   \
    if ((x) < 16) {                                                                                                    \
        __asm__ volatile("");                                                                                          \
        return 1;                                                                                                      \
    }                                                                                                                  \
    return 0;
#define BY_BRANCH_AND_LOOP(x)                                                                                          \
    if ((x) < 16) {                                                                                                    \
        return 1;                                                                                                      \
    }                                                                                                                  \
    for (int i = 0; i < 50; i++) {                                                                                     \
        __asm__ volatile("");                                                                                          \
    }                                                                                                                  \
    return 0;

#define SHAPE(name, type, body)                                                                                        \
    SEPARATE static int fits_##name(type x){body(x)} SEPARATE static int weigh_##name(type x) {                        \
        if (!fits_##name(x)) {                                                                                         \
            return -1;                                                                                                 \
        }                                                                                                              \
        if (x < 8) {                                                                                                   \
            small_seen++;                                                                                              \
        }                                                                                                              \
        int weight = 0;                                                                                                \
        for (int i = 0; i < steps; i++) {                                                                              \
            weight = weight * 3 + i;                                                                                   \
        }                                                                                                              \
        return weight;                                                                                                 \
    }                                                                                                                  \
    SEPARATE static void name(void) {                                                                                  \
        int total = 0;                                                                                                 \
        for (int i = 0; i < 300000; i++) {                                                                             \
            total += fits_##name(i & 31) + weigh_##name(8 + (i & 7));                                                  \
        }                                                                                                              \
        int cold = weigh_##name(3);                                                                                    \
        printf(#name " %d %d %d %d\n", total, cold, small_seen, weigh_##name(20));                                     \
    }

SHAPE(signed_set, int, BY_SET)
SHAPE(signed_branch, int, BY_BRANCH)
SHAPE(signed_loop, int, BY_BRANCH_AND_LOOP)
SHAPE(unsigned_set, unsigned, BY_SET)
SHAPE(unsigned_branch, unsigned, BY_BRANCH)
SHAPE(unsigned_loop, unsigned, BY_BRANCH_AND_LOOP)

int main(void) {
    signed_set();
    signed_branch();
    signed_loop();
    unsigned_set();
    unsigned_branch();
    unsigned_loop();
    return 0;
}
