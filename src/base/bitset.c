#include "base/bitset.h"

#include <string.h>

void bitset_clear(BitSet set) { memset(set.words, 0, set.word_count * sizeof(uint64_t)); }

bool bitset_union(BitSet into, BitSet from) {
    uint64_t added = 0;
    for (uint32_t i = 0; i < into.word_count; i++) {
        added |= from.words[i] & ~into.words[i];
        into.words[i] |= from.words[i];
    }
    return added != 0;
}

bool bitset_intersects(BitSet a, BitSet b) {
    for (uint32_t i = 0; i < a.word_count; i++) {
        if (a.words[i] & b.words[i]) {
            return true;
        }
    }
    return false;
}

uint32_t bitset_next(BitSet set, uint32_t from) {
    uint64_t mask = UINT64_MAX << (from % 64);
    for (uint32_t i = from / 64; i < set.word_count; i++) {
        uint64_t word = set.words[i] & mask;
        if (word) {
            return i * 64 + (uint32_t)__builtin_ctzll(word);
        }
        mask = UINT64_MAX;
    }
    return BITSET_END;
}
