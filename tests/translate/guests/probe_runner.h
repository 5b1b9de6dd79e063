// Runs each assembly probe on many operands, and prints a hash of its results; `guest NAME` prints one probe's in full.
// The generated source that includes this defines the probes, and then calls run_probes.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof(*(array)))

enum { RANDOM_CASES = 300 };

// Kinds of value: 'i' and 'l' are integers of 32 and 64 bits, and 's' and 'd' singles and doubles. As results, 'S' and
// 'D' are those too, but with all NaNs counted as one.
typedef struct {
    const char *name;
    void (*run)(const uint64_t operands[3], uint64_t *result, uint8_t *memory);
    char operand_kind;
    char result_kind;
} Probe;

static const uint64_t integers[] = {
    0,      1,      2,       3,          7,          31,         32,         33,         0x7f,       0x80,
    0xff,   0x7fff, 0x8000,  0xffff,     0x10000,    0x01000001, 0x7ffffffe, 0x7fffffff, 0x80000000, 0x80000001,
    0x1234, 0x1001, 0x12345, 0xffff7fff, 0xffff8000, 0xffffffe0, 0xfffffffe, 0xffffffff,
};
static const uint64_t longs[] = {
    0, 1, -1ULL, 0xffffffff, 1ULL << 32, (1ULL << 53) + 1, (1ULL << 60) + (1ULL << 36) + 1, INT64_MAX, 1ULL << 63,
};
// Each also appears negated. The halves test rounding, and the powers of two the limits of the integer types.
static const double reals[] = {
    0,
    1,
    0.5,
    1.5,
    2.5,
    0.1,
    3,
    0x1p-149,
    0x1p-1074,
    0x1p-126,
    0x1p31,
    0x1p32,
    2147483647.0,
    2147483647.5,
    2147483648.5,
    2147483520.0,
    0x1p63,
    3.4e38,
    1.7e308,
    0.49999999999999994,
    0x1p64,
    1e10,
    4503599627370497.0,
    __builtin_inf(),
};
// Quiet and signalling, whichever the convention.
static const uint64_t single_nans[] = {0x7fbfffff, 0x7fc00000, 0xff800001};
static const uint64_t double_nans[] = {0x7ff7ffffffffffff, 0x7ff8000000000000, 0xfff0000000000001};

static uint64_t next_random(uint64_t *seed) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return *seed ^ *seed >> 32;
}

static uint64_t real_bits(char kind, double value) {
    float single = (float)value;
    uint64_t bits = 0;
    memcpy(&bits, kind == 's' ? (void *)&single : (void *)&value, kind == 's' ? 4 : 8);
    return bits;
}

static unsigned edge_count(char kind) {
    return kind == 'i' ? COUNT(integers) : kind == 'l' ? COUNT(longs) : 2 * COUNT(reals) + COUNT(double_nans);
}

static uint64_t edge(char kind, unsigned index) {
    if (kind == 'i' || kind == 'l') {
        return (kind == 'i' ? integers : longs)[index];
    }
    if (index >= 2 * COUNT(reals)) {
        return (kind == 's' ? single_nans : double_nans)[index - 2 * COUNT(reals)];
    }
    return real_bits(kind, index % 2 ? -reals[index / 2] : reals[index / 2]);
}

static uint64_t random_operand(char kind, uint64_t *seed) {
    uint64_t bits = next_random(seed);
    if ((kind == 's' || kind == 'd') && next_random(seed) % 4) {
        return real_bits(kind, (int32_t)bits / 4096.0 / 3);
    }
    return kind == 'i' || kind == 's' ? (uint32_t)bits : bits;
}

static uint64_t merge_nans(char kind, uint64_t bits) {
    int is_nan = kind == 'S' ? (bits & 0x7fffffff) > 0x7f800000 : kind == 'D' && bits << 1 > 0xffe0000000000000;
    return is_nan ? UINT64_MAX : bits;
}

static uint64_t run_case(const Probe *probe, const uint64_t operands[3], int verbose) {
    uint64_t memory[4] = {0x8786858483828180, 0x7f6e5d4c3b2a1908, 0xf7e6d5c4b3a29180, 0x0123456789abcdef};
    uint64_t result = 0;
    probe->run(operands, &result, (uint8_t *)memory);
    result = merge_nans(probe->result_kind, result);
    uint64_t stored = memory[0] + 3 * memory[1] + 5 * memory[2] + 7 * memory[3];
    if (verbose) {
        printf("%llx %llx %llx -> %llx, memory %llx\n", operands[0], operands[1], operands[2], result, stored);
    }
    return result + 11 * stored;
}

static uint64_t run_probe(const Probe *probe, int verbose) {
    char kind = probe->operand_kind;
    unsigned edges = edge_count(kind);
    uint64_t seed = 1;
    uint64_t hash = 0;
    for (unsigned i = 0; i < edges * edges + RANDOM_CASES; i++) {
        int is_edge = i < edges * edges;
        uint64_t operands[3];
        operands[0] = is_edge ? edge(kind, i % edges) : random_operand(kind, &seed);
        operands[1] = is_edge ? edge(kind, i / edges) : random_operand(kind, &seed);
        operands[2] = random_operand(kind, &seed);
        hash += run_case(probe, operands, verbose);
        hash = next_random(&hash);
    }
    return hash;
}

static int run_probes(const Probe *probes, unsigned count, const char *only) {
    for (const Probe *probe = probes; probe < probes + count; probe++) {
        if (!only || strcmp(only, probe->name) == 0) {
            printf("%s: %016llx\n", probe->name, run_probe(probe, only != NULL));
        }
    }
    return 0;
}
