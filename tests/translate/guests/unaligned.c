// Plain loads and stores at odd addresses, which Linux emulates. Each must equal the same access made byte by byte.
#include <stdint.h>
#include <stdio.h>

static _Alignas(8) volatile uint8_t memory[24];

static uint64_t bytes_at(int offset, int size) {
    uint64_t value = 0;
    while (size--) {
        value = value << 8 | memory[offset + size];
    }
    return value;
}

#define CHECK(load, store, type, constraint, size)                                                                     \
    for (int offset = 0; offset < 8; offset++) {                                                                       \
        union {                                                                                                        \
            type value;                                                                                                \
            uint64_t bits;                                                                                             \
        } loaded = {.bits = 0};                                                                                        \
        for (int i = 0; i < 24; i++) {                                                                                 \
            memory[i] = (uint8_t)(i * 5 + 1);                                                                          \
        }                                                                                                              \
        __asm__ volatile(load " %0,0(%1)" : "=" constraint(loaded.value) : "r"(memory + offset) : "memory");           \
        __asm__ volatile(store " %0,9(%1)" : : constraint(loaded.value), "r"(memory + offset) : "memory");             \
        right += loaded.bits == bytes_at(offset, size) && loaded.bits == bytes_at(offset + 9, size) &&                 \
                 memory[offset + 8] == (offset + 8) * 5 + 1;                                                           \
    }

int main(void) {
    int right = 0;
    CHECK("lh", "sh", uint32_t, "r", 2)
    CHECK("lhu", "sh", uint32_t, "r", 2)
    CHECK("lw", "sw", uint32_t, "r", 4)
    CHECK("lwc1", "swc1", float, "f", 4)
    CHECK("ldc1", "sdc1", double, "f", 8)
    printf("%d of 40\n", right);
    return 0;
}
