// Deflates the input at three levels, and inflates each result.
#include "harness.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

uint32_t bench_job(const unsigned char *input, size_t size) {
    unsigned char *packed = bench_alloc(compressBound(size));
    unsigned char *unpacked = bench_alloc(size);
    uLong sum = 0;
    for (int level = 1; level <= 7; level += 3) {
        uLongf packed_size = compressBound(size);
        uLongf unpacked_size = size;
        bench_require(compress2(packed, &packed_size, input, size, level) == Z_OK, "compress");
        bench_require(uncompress(unpacked, &unpacked_size, packed, packed_size) == Z_OK, "uncompress");
        bench_require(unpacked_size == size && memcmp(input, unpacked, size) == 0, "round trip");
        sum = crc32(sum, packed, (uInt)packed_size);
    }
    free(packed);
    free(unpacked);
    return (uint32_t)sum;
}
