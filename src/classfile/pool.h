// The constant pool of a class that is being written. Equal constants share an entry.
#pragma once

#include "base/bytes.h"
#include "base/map.h"
#include "base/vec.h"
#include "classfile/format.h"

// Start one as `ConstantPool pool = {.arena = arena}`. It may grow past CLASS_LIMIT, if it is then rewound or dropped.
typedef struct {
    Arena *arena;
    ByteWriter bytes;  // the entries, as the class file has them
    U32Vec starts;     // where entry i + 1 is in `bytes`
    StringMap indexes; // from an entry's bytes; 0 once it is rewound
} ConstantPool;

// The class file's constant_pool_count: one more than the last index.
static inline uint32_t pool_count(const ConstantPool *pool) { return pool->starts.count + 1; }
// Drops the entries made since pool_count was `count`. Nothing that is kept may refer to them.
void pool_rewind(ConstantPool *pool, uint32_t count);

// Each returns an index. Text is UTF-8, where a stray byte stands for its Latin-1 character.
uint32_t pool_utf8(ConstantPool *pool, const char *text);
// An internal name, such as "java/lang/String" or "[B".
uint32_t pool_class(ConstantPool *pool, const char *name);
uint32_t pool_string(ConstantPool *pool, const char *text);
// A string with one character per byte. Bytes 1 to 127 count once toward CLASS_LIMIT, and the others twice.
uint32_t pool_latin1_string(ConstantPool *pool, Bytes bytes);
// How many of the first bytes fit in one such string.
size_t pool_latin1_fit(Bytes bytes);
// An int, float, long or double, by its bits.
uint32_t pool_number(ConstantPool *pool, ConstantTag tag, uint64_t bits);
// A field, method or interface method.
uint32_t pool_member(ConstantPool *pool, ConstantTag tag, const char *owner, const char *name, const char *descriptor);
