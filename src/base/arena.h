// Bump allocation: everything in an arena is freed at once. Running out of host memory ends the process.
#pragma once

#include <stdarg.h>
#include <stddef.h>

typedef struct ArenaChunk ArenaChunk;

// A zeroed Arena is empty and ready for use. It must not move while vectors or maps point to it.
typedef struct {
    ArenaChunk *chunks;
    char *next;
    char *end;
} Arena;

// Returns zeroed memory, aligned to 8 bytes.
void *arena_alloc(Arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
void *arena_copy(Arena *arena, const void *data, size_t size) __attribute__((returns_nonnull));
// Copies `length` bytes and adds a terminator.
char *arena_string(Arena *arena, const char *text, size_t length);
char *arena_printf(Arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));
char *arena_vprintf(Arena *arena, const char *format, va_list args) __attribute__((format(printf, 2, 0)));
// Frees everything, and leaves the arena empty.
void arena_free(Arena *arena);

#define ARENA_ARRAY(arena, type, count) ((type *)arena_alloc((arena), (count), sizeof(type)))
#define ARENA_NEW(arena, type) ARENA_ARRAY(arena, type, 1)
