// Bounds-checked reading and growable writing of binary formats.
#pragma once

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const uint8_t *data;
    size_t size;
} Bytes;

// A read past the end gives zero and sets `overrun`, so a parser may check once after a group of reads.
typedef struct {
    Bytes bytes;
    size_t position;
    bool overrun;
} ByteReader;

// On overrun the result is empty, with a null `data`.
Bytes read_bytes(ByteReader *reader, size_t size);
// Unsigned integers of 1 to 8 bytes.
uint64_t read_be(ByteReader *reader, size_t size);
uint64_t read_le(ByteReader *reader, size_t size);

static inline size_t reader_remaining(const ByteReader *reader) { return reader->bytes.size - reader->position; }

// Start one as `ByteWriter writer = {.arena = arena}`.
typedef struct {
    Arena *arena;
    uint8_t *data;
    uint32_t size;
    uint32_t capacity;
} ByteWriter;

void write_bytes(ByteWriter *writer, const void *data, size_t size);
// The low `size` bytes of `value`.
void write_be(ByteWriter *writer, uint64_t value, size_t size);
void write_le(ByteWriter *writer, uint64_t value, size_t size);
// Overwrites bytes that were written before.
void patch_be(ByteWriter *writer, size_t position, uint64_t value, size_t size);

static inline Bytes writer_bytes(const ByteWriter *writer) { return (Bytes){writer->data, writer->size}; }
