// Hash maps to 32-bit ids, keyed by integers or by byte strings. A zeroed map is empty.
// They can't be iterated, so no output depends on hash order.
#pragma once

#include "base/arena.h"

#include <stdint.h>

#define MAP_ABSENT UINT32_MAX

typedef struct {
    struct IntMapSlot *slots;
    uint32_t count;
    uint32_t capacity;
} IntMap;

typedef struct {
    struct StringMapSlot *slots;
    uint32_t count;
    uint32_t capacity;
} StringMap;

uint32_t int_map_get(const IntMap *map, uint64_t key);
void int_map_put(Arena *arena, IntMap *map, uint64_t key, uint32_t value);

uint32_t string_map_get(const StringMap *map, const void *key, size_t length);
// Copies the key into the arena.
void string_map_put(Arena *arena, StringMap *map, const void *key, size_t length, uint32_t value);

static inline uint32_t hash_u64(uint64_t key) {
    key = (key ^ (key >> 32)) * 0x9e3779b97f4a7c15U;
    return (uint32_t)(key >> 32);
}

uint32_t hash_bytes(const void *bytes, size_t length);
