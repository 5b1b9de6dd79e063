#include "base/vec.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

void *vec_grow(Arena *arena, const void *items, uint32_t *capacity, size_t needed, size_t item_size) {
    assert(needed <= INT32_MAX);
    size_t doubled = *capacity ? (size_t)*capacity * 2 : 2;
    size_t grown = needed > doubled ? needed : doubled;
    void *copy = arena_alloc(arena, grown, item_size);
    if (items) {
        memcpy(copy, items, *capacity * item_size);
    }
    *capacity = (uint32_t)grown;
    return copy;
}

static int compare_u32(const void *left, const void *right) {
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

void u32vec_sort_unique(U32Vec *vec) {
    if (vec->count < 2) {
        return;
    }
    qsort(vec->items, vec->count, sizeof(uint32_t), compare_u32);
    uint32_t kept = 1;
    for (uint32_t i = 1; i < vec->count; i++) {
        if (vec->items[i] != vec->items[kept - 1]) {
            vec->items[kept++] = vec->items[i];
        }
    }
    vec->count = kept;
}

uint32_t u32vec_lower_bound(const U32Vec *vec, uint32_t value) {
    uint32_t low = 0;
    uint32_t high = vec->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (vec->items[middle] < value) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

void u32vec_insert_sorted(Arena *arena, U32Vec *vec, uint32_t value) {
    uint32_t index = u32vec_lower_bound(vec, value);
    VEC_PUSH(arena, vec, value);
    memmove(vec->items + index + 1, vec->items + index, (vec->count - 1 - index) * sizeof(uint32_t));
    vec->items[index] = value;
}
