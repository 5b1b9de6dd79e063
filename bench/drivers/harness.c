// Repeats a driver's job in one process, and prints each repetition's seconds and checksum.
//
// Usage: DRIVER SECONDS < INPUT. It stops after SECONDS, or sooner once times have settled: when no repetition has
// been 2% faster than the best for a quarter of SECONDS. With 0 it runs the job once.
#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MAX_INPUT = 4 << 20 };

void bench_require(int ok, const char *what) {
    if (!ok) {
        fprintf(stderr, "failed: %s\n", what);
        exit(EXIT_FAILURE);
    }
}

void *bench_alloc(size_t size) {
    void *memory = calloc(size, 1);
    bench_require(memory != NULL, "calloc");
    return memory;
}

uint32_t bench_checksum(uint32_t sum, const void *data, size_t size) {
    const unsigned char *bytes = data;
    for (size_t i = 0; i < size; i++) {
        sum = sum * 33 + bytes[i];
    }
    return sum;
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

int main(int argc, char **argv) {
    bench_require(argc == 2, "usage: DRIVER SECONDS < INPUT");
    double budget = strtod(argv[1], NULL);
    unsigned char *input = bench_alloc(MAX_INPUT + 1);
    size_t size = fread(input, 1, MAX_INPUT, stdin);
    bench_require(size < MAX_INPUT, "the input is too large");

    double begun = now();
    double improved = begun;
    double best = 0;
    for (int repetition = 1;; repetition++) {
        double start = now();
        uint32_t checksum = bench_job(input, size);
        double end = now();
        printf("%.6f %08x\n", end - start, (unsigned)checksum);
        fflush(stdout);
        if (repetition == 1 || end - start < best * 0.98) {
            best = end - start;
            improved = end;
        }
        if (end - improved > budget / 4) {
            puts("settled");
            break;
        }
        if (budget == 0 || (repetition > 1 && end - begun + best > budget)) {
            break;
        }
    }
    free(input);
    return EXIT_SUCCESS;
}
