// Prints seeded words with their disassembly: each instruction with random operands, its near misses, and noise.
#include "mips/print.h"

#include <stdio.h>

typedef struct {
    MipsDecoder decoder;
    uint64_t seed;
    uint32_t pc;
} Sampler;

static uint32_t random_word(Sampler *sampler) {
    sampler->seed = sampler->seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(sampler->seed >> 32);
}

static void print_word(Sampler *sampler, uint32_t word) {
    printf("%08x %s\n", word, mips_print(mips_decode(&sampler->decoder, word), word, sampler->pc).text);
    sampler->pc += 4;
}

int main(void) {
    Sampler sampler = {.pc = 0x400000};
    mips_decoder_init(&sampler.decoder);
    for (unsigned op = MIPS_INVALID + 1; op < MIPS_OP_COUNT; op++) {
        for (unsigned i = 0; i < 64; i++) {
            uint32_t word = mips_table[op].match | (random_word(&sampler) & ~mips_table[op].mask);
            print_word(&sampler, word);
            print_word(&sampler, word ^ 1U << i % 32);
        }
    }
    for (unsigned i = 0; i < 30000; i++) {
        print_word(&sampler, random_word(&sampler));
    }
    return 0;
}
