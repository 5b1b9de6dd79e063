// GNU C's nested functions: their trampolines, static chains, and a goto out of one.
#include <stdio.h>

__attribute__((noinline)) static int apply(int (*function)(int), int argument) { return function(argument); }

// Its caller keeps values in the registers that neither function touches, even across the goto.
__attribute__((noinline)) static int leave_early(int a, int b) {
    __label__ done;
    __attribute__((noinline)) void check(int x) {
        if (x > 1) {
            goto done;
        }
    }
    check(b);
    a += 10;
done:
    return a;
}

__attribute__((noinline)) static int sum_early(int n) {
    int sum = 0;
    for (int i = 0; i < n; i++) {
        sum += leave_early(n, i);
    }
    return sum;
}

int main(int argc, char **argv) {
    __label__ out;
    int total = argc + (argv == NULL);
    int add(int x) {
        if (x > 5) {
            goto out;
        }
        return total += x;
    }
    printf("%d\n", sum_early(argc + 3));
    for (int i = 0;; i++) {
        printf("%d\n", apply(add, i));
    }
out:
    return total;
}
