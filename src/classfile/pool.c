#include "classfile/pool.h"

#include "classfile/utf8.h"

#include <assert.h>
#include <string.h>

// An entry is written at the end of the pool, then taken back if an equal one is there.
static uint32_t begin_entry(ConstantPool *pool, ConstantTag tag) {
    uint32_t start = pool->bytes.size;
    pool->bytes.arena = pool->arena;
    write_be(&pool->bytes, tag, 1);
    return start;
}

static uint32_t end_entry(ConstantPool *pool, uint32_t start) {
    const uint8_t *entry = pool->bytes.data + start;
    uint32_t size = pool->bytes.size - start;
    uint32_t index = string_map_get(&pool->indexes, entry, size);
    if (index != MAP_ABSENT && index != 0) {
        pool->bytes.size = start;
        return index;
    }
    index = pool_count(pool);
    string_map_put(pool->arena, &pool->indexes, entry, size, index);
    VEC_PUSH(pool->arena, &pool->starts, start);
    if (entry[0] == CONSTANT_LONG || entry[0] == CONSTANT_DOUBLE) {
        VEC_PUSH(pool->arena, &pool->starts, pool->bytes.size); // their second index is an empty entry
    }
    return index;
}

void pool_rewind(ConstantPool *pool, uint32_t count) {
    assert(count > 0);
    while (pool_count(pool) > count) {
        uint32_t start = VEC_POP(&pool->starts);
        string_map_put(pool->arena, &pool->indexes, pool->bytes.data + start, pool->bytes.size - start, 0);
        pool->bytes.size = start;
    }
}

static uint32_t add_fixed(ConstantPool *pool, ConstantTag tag, uint64_t content, size_t size) {
    uint32_t start = begin_entry(pool, tag);
    write_be(&pool->bytes, content, size);
    return end_entry(pool, start);
}

static uint32_t add_text(ConstantPool *pool, Bytes text, void (*encode)(ByteWriter *, Bytes)) {
    uint32_t start = begin_entry(pool, CONSTANT_UTF8);
    write_be(&pool->bytes, 0, 2);
    encode(&pool->bytes, text);
    uint32_t length = pool->bytes.size - start - 3;
    assert(length <= CLASS_LIMIT);
    patch_be(&pool->bytes, start + 1, length, 2);
    return end_entry(pool, start);
}

uint32_t pool_utf8(ConstantPool *pool, const char *text) {
    return add_text(pool, (Bytes){(const uint8_t *)text, strlen(text)}, modified_utf8_from_utf8);
}

uint32_t pool_class(ConstantPool *pool, const char *name) {
    return add_fixed(pool, CONSTANT_CLASS, pool_utf8(pool, name), 2);
}

uint32_t pool_string(ConstantPool *pool, const char *text) {
    return add_fixed(pool, CONSTANT_STRING, pool_utf8(pool, text), 2);
}

uint32_t pool_latin1_string(ConstantPool *pool, Bytes bytes) {
    return add_fixed(pool, CONSTANT_STRING, add_text(pool, bytes, modified_utf8_from_latin1), 2);
}

size_t pool_latin1_fit(Bytes bytes) {
    size_t length = 0;
    for (size_t i = 0; i < bytes.size; i++) {
        length += modified_utf8_is_plain(bytes.data[i]) ? 1 : 2;
        if (length > CLASS_LIMIT) {
            return i;
        }
    }
    return bytes.size;
}

uint32_t pool_number(ConstantPool *pool, ConstantTag tag, uint64_t bits) {
    return add_fixed(pool, tag, bits, tag == CONSTANT_LONG || tag == CONSTANT_DOUBLE ? 8 : 4);
}

uint32_t pool_member(ConstantPool *pool, ConstantTag tag, const char *owner, const char *name, const char *descriptor) {
    uint32_t owner_index = pool_class(pool, owner);
    uint32_t name_index = pool_utf8(pool, name);
    uint32_t name_and_type = add_fixed(pool, CONSTANT_NAME_AND_TYPE, name_index << 16 | pool_utf8(pool, descriptor), 4);
    return add_fixed(pool, tag, owner_index << 16 | name_and_type, 4);
}
