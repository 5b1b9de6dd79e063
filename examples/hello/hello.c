// The program of `make demo`.
#include <math.h>
#include <stdio.h>

int main(int argc, char **argv) {
    printf("Hello, %s! This is C, running as JVM bytecode.\n", argc > 1 ? argv[1] : "world");
    printf("A pointer has %zu bytes, and pi is about %.6f.\n", sizeof(void *), M_PI);
    return 0;
}
