#include "base/bytes.h"

#include "base/vec.h"

#include <assert.h>
#include <string.h>

Bytes read_bytes(ByteReader *reader, size_t size) {
    if (size > reader_remaining(reader)) {
        reader->overrun = true;
        reader->position = reader->bytes.size;
        return (Bytes){0};
    }
    Bytes bytes = {reader->bytes.data + reader->position, size};
    reader->position += size;
    return bytes;
}

uint64_t read_be(ByteReader *reader, size_t size) {
    Bytes bytes = read_bytes(reader, size);
    uint64_t value = 0;
    for (size_t i = 0; i < bytes.size; i++) {
        value = value << 8 | bytes.data[i];
    }
    return value;
}

uint64_t read_le(ByteReader *reader, size_t size) {
    Bytes bytes = read_bytes(reader, size);
    uint64_t value = 0;
    for (size_t i = bytes.size; i > 0; i--) {
        value = value << 8 | bytes.data[i - 1];
    }
    return value;
}

static uint8_t *extend(ByteWriter *writer, size_t size) {
    size_t needed = writer->size + size;
    if (needed > writer->capacity || !writer->data) {
        writer->data = vec_grow(writer->arena, writer->data, &writer->capacity, needed, 1);
    }
    uint8_t *start = writer->data + writer->size;
    writer->size = (uint32_t)needed;
    return start;
}

void write_bytes(ByteWriter *writer, const void *data, size_t size) {
    if (size) {
        memcpy(extend(writer, size), data, size);
    }
}

void write_be(ByteWriter *writer, uint64_t value, size_t size) {
    extend(writer, size);
    patch_be(writer, writer->size - size, value, size);
}

void write_le(ByteWriter *writer, uint64_t value, size_t size) {
    uint8_t *bytes = extend(writer, size);
    for (size_t i = 0; i < size; i++) {
        bytes[i] = (uint8_t)(value >> (8 * i));
    }
}

void patch_be(ByteWriter *writer, size_t position, uint64_t value, size_t size) {
    assert(position + size <= writer->size);
    for (size_t i = 0; i < size; i++) {
        writer->data[position + i] = (uint8_t)(value >> (8 * (size - 1 - i)));
    }
}
