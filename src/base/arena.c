#include "base/arena.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_SIZE = 32 * 1024, ALIGNMENT = 8 };

struct ArenaChunk {
    ArenaChunk *previous;
    _Alignas(ALIGNMENT) char bytes[];
};

static _Noreturn void out_of_memory(void) {
    fputs("ferry: error: out of memory\n", stderr);
    exit(EXIT_FAILURE);
}

static char *add_chunk(Arena *arena, size_t size) {
    ArenaChunk *chunk = calloc(1, sizeof(ArenaChunk) + size);
    if (!chunk) {
        out_of_memory();
    }
    chunk->previous = arena->chunks;
    arena->chunks = chunk;
    return chunk->bytes;
}

void *arena_alloc(Arena *arena, size_t count, size_t size) {
    size_t total = 0;
    if (__builtin_mul_overflow(count, size, &total) || total > SIZE_MAX / 2) {
        out_of_memory();
    }
    total = (total + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (total > CHUNK_SIZE / 4) {
        return add_chunk(arena, total);
    }
    if (!arena->next || total > (size_t)(arena->end - arena->next)) {
        arena->next = add_chunk(arena, CHUNK_SIZE);
        arena->end = arena->next + CHUNK_SIZE;
    }
    char *result = arena->next;
    arena->next += total;
    return result;
}

void *arena_copy(Arena *arena, const void *data, size_t size) {
    void *copy = arena_alloc(arena, size, 1);
    return size ? memcpy(copy, data, size) : copy;
}

char *arena_string(Arena *arena, const char *text, size_t length) {
    char *copy = arena_alloc(arena, length + 1, 1);
    return length ? memcpy(copy, text, length) : copy;
}

char *arena_vprintf(Arena *arena, const char *format, va_list args) {
    va_list measured;
    va_copy(measured, args);
    size_t size = (size_t)vsnprintf(NULL, 0, format, measured) + 1;
    va_end(measured);
    char *text = arena_alloc(arena, size, 1);
    vsnprintf(text, size, format, args);
    return text;
}

char *arena_printf(Arena *arena, const char *format, ...) {
    va_list args;
    va_start(args, format);
    char *text = arena_vprintf(arena, format, args);
    va_end(args);
    return text;
}

void arena_free(Arena *arena) {
    for (ArenaChunk *chunk = arena->chunks; chunk;) {
        ArenaChunk *previous = chunk->previous;
        free(chunk);
        chunk = previous;
    }
    *arena = (Arena){0};
}
