// GNU C's nested functions: their trampolines, static chains, and a goto out of one.
#include <stdio.h>

__attribute__((noinline)) static int apply(int (*function)(int), int argument) { return function(argument); }

int main(int argc, char **argv) {
    __label__ out;
    int total = argc + (argv == NULL);
    int add(int x) {
        if (x > 5) {
            goto out;
        }
        return total += x;
    }
    for (int i = 0;; i++) {
        printf("%d\n", apply(add, i));
    }
out:
    return total;
}
