// Fixed-size sets of small integers. Operations on two sets need them to be the same size.
#pragma once

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

#define BITSET_END UINT32_MAX

typedef struct {
    uint64_t *words;
    uint32_t word_count;
} BitSet;

static inline BitSet bitset_new(Arena *arena, uint32_t size) {
    uint32_t word_count = size / 64 + 1;
    return (BitSet){ARENA_ARRAY(arena, uint64_t, word_count), word_count};
}

static inline bool bitset_has(BitSet set, uint32_t index) { return (set.words[index / 64] >> (index % 64)) & 1; }

static inline void bitset_add(BitSet set, uint32_t index) { set.words[index / 64] |= (uint64_t)1 << (index % 64); }

static inline void bitset_remove(BitSet set, uint32_t index) {
    set.words[index / 64] &= ~((uint64_t)1 << (index % 64));
}

void bitset_clear(BitSet set);
// Returns whether `into` changed.
bool bitset_union(BitSet into, BitSet from);
bool bitset_intersects(BitSet a, BitSet b);
// The first member that is at least `from`, or BITSET_END.
uint32_t bitset_next(BitSet set, uint32_t from);

#define BITSET_EACH(index, set)                                                                                        \
    for (uint32_t index = bitset_next((set), 0); index != BITSET_END; index = bitset_next((set), index + 1))
