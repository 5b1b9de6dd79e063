// Compresses the input with bzip2 -9, and decompresses the result.
#include "harness.h"

#include <bzlib.h>
#include <stdlib.h>
#include <string.h>

uint32_t bench_job(const unsigned char *input, size_t size) {
    unsigned unpacked_size = (unsigned)size;
    unsigned packed_size = unpacked_size + unpacked_size / 100 + 600;
    char *packed = bench_alloc(packed_size);
    char *unpacked = bench_alloc(size);
    bench_require(BZ2_bzBuffToBuffCompress(packed, &packed_size, (char *)input, unpacked_size, 9, 0, 0) == BZ_OK,
                  "compress");
    bench_require(BZ2_bzBuffToBuffDecompress(unpacked, &unpacked_size, packed, packed_size, 0, 0) == BZ_OK,
                  "decompress");
    bench_require(unpacked_size == size && memcmp(input, unpacked, size) == 0, "round trip");
    uint32_t sum = bench_checksum(0, packed, packed_size);
    free(packed);
    free(unpacked);
    return sum;
}
