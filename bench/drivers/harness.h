// What a benchmark driver gives the harness, and gets from it.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Does the whole job once, on the bytes of standard input (which end with an added zero), and returns a checksum.
uint32_t bench_job(const unsigned char *input, size_t size);

// Ends the process, naming what failed, unless `ok`.
void bench_require(int ok, const char *what);
void *bench_alloc(size_t size);
uint32_t bench_checksum(uint32_t sum, const void *data, size_t size);
