// A 64-bit integer kernel: SHA-512's compression function, a hash table on multiplicative hashing, and modular powers.
#include "harness.h"

#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 80, BLOCKS = 200000, SLOT_BITS = 16, LOOKUPS = 5000000, POWERS = 60000 };

static uint64_t rotate(uint64_t x, int count) { return x >> count | x << (64 - count); }

static uint64_t scramble(uint64_t x) {
    x = (x ^ x >> 31) * 0x9e3779b97f4a7c15U;
    x = (x ^ x >> 29) * 0xd6e8feb86659fd93U;
    return x ^ x >> 32;
}

static void compress(uint64_t state[8], uint64_t w[ROUNDS], const uint64_t constants[ROUNDS]) {
    for (int i = 16; i < ROUNDS; i++) {
        w[i] = w[i - 16] + (rotate(w[i - 15], 1) ^ rotate(w[i - 15], 8) ^ w[i - 15] >> 7) + w[i - 7] +
               (rotate(w[i - 2], 19) ^ rotate(w[i - 2], 61) ^ w[i - 2] >> 6);
    }
    uint64_t a = state[0], b = state[1], c = state[2], d = state[3];
    uint64_t e = state[4], f = state[5], g = state[6], h = state[7];
    for (int i = 0; i < ROUNDS; i++) {
        uint64_t t = h + (rotate(e, 14) ^ rotate(e, 18) ^ rotate(e, 41)) + ((e & f) ^ (~e & g)) + constants[i] + w[i];
        h = g, g = f, f = e, e = d + t;
        t += (rotate(a, 28) ^ rotate(a, 34) ^ rotate(a, 39)) + ((a & b) ^ (a & c) ^ (b & c));
        d = c, c = b, b = a, a = t;
    }
    state[0] += a, state[1] += b, state[2] += c, state[3] += d;
    state[4] += e, state[5] += f, state[6] += g, state[7] += h;
}

// The round constants come from the seed: the work is the standard's, though the digest is not.
static uint64_t hash_blocks(uint64_t seed) {
    uint64_t constants[ROUNDS];
    uint64_t schedule[ROUNDS] = {0};
    uint64_t state[8] = {seed};
    for (int i = 0; i < ROUNDS; i++) {
        constants[i] = scramble(seed + (uint64_t)i);
    }
    for (int block = 0; block < BLOCKS; block++) {
        memcpy(schedule + (block % 2 ? 8 : 0), state, sizeof state);
        compress(state, schedule, constants);
    }
    return state[0];
}

static uint64_t probe_table(uint64_t seed) {
    const uint32_t slots = 1U << SLOT_BITS;
    uint64_t *keys = bench_alloc(slots * sizeof *keys);
    uint64_t total = 0;
    for (uint64_t i = 0; i < LOOKUPS; i++) {
        uint64_t key = (seed + (scramble(i) >> (65 - SLOT_BITS))) | (uint64_t)1 << 63;
        uint32_t slot = (uint32_t)(scramble(key) >> (64 - SLOT_BITS));
        while (keys[slot] != 0 && keys[slot] != key) {
            slot = (slot + 1) % slots;
        }
        keys[slot] = key;
        total += key >> (slot % 64);
    }
    free(keys);
    return total;
}

static uint64_t raise_powers(uint64_t seed) {
    uint64_t total = 0;
    for (uint64_t i = 0; i < POWERS; i++) {
        uint64_t modulus = scramble(seed + i) >> 32 | 1;
        uint64_t base = total % modulus + 2;
        uint64_t power = 1;
        for (uint64_t exponent = scramble(i) >> 16; exponent; exponent >>= 1) {
            power = exponent & 1 ? power * base % modulus : power;
            base = base * base % modulus;
        }
        total += power;
    }
    return total;
}

uint32_t bench_job(const unsigned char *input, size_t size) {
    uint64_t result = raise_powers(probe_table(hash_blocks(bench_checksum(1, input, size))));
    return (uint32_t)(result ^ result >> 32);
}
