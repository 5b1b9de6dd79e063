// Open addressing with linear probing, at most half full.
#include "base/map.h"

#include <string.h>

enum { FIRST_CAPACITY = 16 };

// Values are stored plus one, so that a zeroed slot is free and reads as MAP_ABSENT.
typedef struct IntMapSlot {
    uint64_t key;
    uint32_t stored;
} IntMapSlot;

typedef struct StringMapSlot {
    const void *key;
    size_t length;
    uint32_t hash;
    uint32_t stored;
} StringMapSlot;

static IntMapSlot *int_slot(const IntMap *map, uint64_t key) {
    for (uint32_t i = hash_u64(key);; i++) {
        IntMapSlot *slot = &map->slots[i & (map->capacity - 1)];
        if (!slot->stored || slot->key == key) {
            return slot;
        }
    }
}

uint32_t int_map_get(const IntMap *map, uint64_t key) {
    return map->capacity ? int_slot(map, key)->stored - 1 : MAP_ABSENT;
}

static void int_map_grow(Arena *arena, IntMap *map) {
    IntMap old = *map;
    map->capacity = old.capacity ? old.capacity * 2 : FIRST_CAPACITY;
    map->slots = ARENA_ARRAY(arena, IntMapSlot, map->capacity);
    for (uint32_t i = 0; i < old.capacity; i++) {
        if (old.slots[i].stored) {
            *int_slot(map, old.slots[i].key) = old.slots[i];
        }
    }
}

void int_map_put(Arena *arena, IntMap *map, uint64_t key, uint32_t value) {
    if (map->count >= map->capacity / 2) {
        int_map_grow(arena, map);
    }
    IntMapSlot *slot = int_slot(map, key);
    map->count += !slot->stored;
    *slot = (IntMapSlot){key, value + 1};
}

uint32_t hash_bytes(const void *bytes, size_t length) {
    uint32_t hash = 2166136261U; // FNV-1a
    for (size_t i = 0; i < length; i++) {
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * 16777619U;
    }
    return hash;
}

static StringMapSlot *string_slot(const StringMap *map, const void *key, size_t length, uint32_t hash) {
    for (uint32_t i = hash;; i++) {
        StringMapSlot *slot = &map->slots[i & (map->capacity - 1)];
        if (!slot->stored || (slot->hash == hash && slot->length == length && memcmp(slot->key, key, length) == 0)) {
            return slot;
        }
    }
}

uint32_t string_map_get(const StringMap *map, const void *key, size_t length) {
    return map->capacity ? string_slot(map, key, length, hash_bytes(key, length))->stored - 1 : MAP_ABSENT;
}

static void string_map_grow(Arena *arena, StringMap *map) {
    StringMap old = *map;
    map->capacity = old.capacity ? old.capacity * 2 : FIRST_CAPACITY;
    map->slots = ARENA_ARRAY(arena, StringMapSlot, map->capacity);
    for (uint32_t i = 0; i < old.capacity; i++) {
        const StringMapSlot *slot = &old.slots[i];
        if (slot->stored) {
            *string_slot(map, slot->key, slot->length, slot->hash) = *slot;
        }
    }
}

void string_map_put(Arena *arena, StringMap *map, const void *key, size_t length, uint32_t value) {
    if (map->count >= map->capacity / 2) {
        string_map_grow(arena, map);
    }
    uint32_t hash = hash_bytes(key, length);
    StringMapSlot *slot = string_slot(map, key, length, hash);
    if (!slot->stored) {
        *slot = (StringMapSlot){arena_copy(arena, key, length), length, hash, 0};
        map->count++;
    }
    slot->stored = value + 1;
}
