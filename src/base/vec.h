// Growable arrays in an arena. A zeroed vector is empty. Growth moves the items.
#pragma once

#include "base/arena.h"

#include <stdint.h>

#define VEC(type)                                                                                                      \
    struct {                                                                                                           \
        type *items;                                                                                                   \
        uint32_t count;                                                                                                \
        uint32_t capacity;                                                                                             \
    }

typedef VEC(uint32_t) U32Vec;

// Returns a copy of the items with room for at least `needed`, and updates `capacity`.
void *vec_grow(Arena *arena, const void *items, uint32_t *capacity, size_t needed, size_t item_size)
    __attribute__((returns_nonnull));

#define VEC_RESERVE(arena, vec, needed)                                                                                \
    ((needed) > (vec)->capacity                                                                                        \
         ? (void)((vec)->items = vec_grow((arena), (vec)->items, &(vec)->capacity, (needed), sizeof(*(vec)->items)))   \
         : (void)0)

// The item must not be an expression that pushes to the same vector.
#define VEC_PUSH(arena, vec, ...)                                                                                      \
    (VEC_RESERVE(arena, vec, (size_t)(vec)->count + 1), (vec)->items[(vec)->count] = (__VA_ARGS__),                    \
     (void)(vec)->count++)
#define VEC_POP(vec) ((vec)->items[--(vec)->count])
#define VEC_LAST(vec) ((vec)->items[(vec)->count - 1])

// Declares `item` as a pointer to each element in turn. The vector must not grow meanwhile.
#define VEC_EACH(item, vec)                                                                                            \
    for (__typeof__(&*(vec)->items) item = (vec)->items; item && item < (vec)->items + (vec)->count; item++)

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

// Sorts in ascending order and drops repeats.
void u32vec_sort_unique(U32Vec *vec);
void u32vec_insert_sorted(Arena *arena, U32Vec *vec, uint32_t value);
// In a sorted vector, the index of the first item that is not less than `value`.
uint32_t u32vec_lower_bound(const U32Vec *vec, uint32_t value);
