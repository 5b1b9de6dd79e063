// Reads class files of versions 45 to 61. Nothing is copied or decoded until it is asked for.
#pragma once

#include "base/error.h"
#include "classfile/format.h"
#include "classfile/utf8.h"

// A table of attributes, without its count.
typedef struct {
    Bytes bytes;
} ClassAttributes;

typedef struct {
    uint16_t access;
    uint16_t name; // pool indexes
    uint16_t descriptor;
    ClassAttributes attributes;
} ClassMember;

typedef struct {
    ClassMember *items;
    uint32_t count;
} ClassMembers;

// Points into the file's bytes, which must outlive it.
typedef struct {
    uint16_t minor_version;
    uint16_t major_version;
    uint32_t pool_count;
    const uint8_t **pool; // each entry's tag and content; null for index 0 and after a long or double
    uint16_t access;
    uint16_t this_class;
    uint16_t super_class; // 0 for Object and module-info
    uint32_t interface_count;
    const uint8_t *interfaces;
    ClassMembers fields;
    ClassMembers methods;
    ClassAttributes attributes;
} ClassFile;

// Reads a class and checks its format (JVMS 4.8). verify.h checks its code.
bool class_read(ClassFile *file, Arena *arena, Bytes bytes, Error *error);
// Only finds the parts. The functions below trust the content, so this alone suits only the JDK's own classes.
bool class_parse(ClassFile *file, Arena *arena, Bytes bytes, Error *error);

static inline uint16_t load_be16(const uint8_t *bytes) { return (uint16_t)(bytes[0] << 8 | bytes[1]); }

static inline uint32_t load_be32(const uint8_t *bytes) {
    return (uint32_t)load_be16(bytes) << 16 | load_be16(bytes + 2);
}

// 0 for an index that holds no constant.
static inline ConstantTag class_tag(const ClassFile *file, uint32_t index) {
    return index < file->pool_count && file->pool[index] ? (ConstantTag)file->pool[index][0] : 0;
}

// The first or second 16-bit field of a constant.
static inline uint16_t class_link(const ClassFile *file, uint32_t index, uint32_t field) {
    return load_be16(file->pool[index] + 1 + 2 * field);
}

static inline Utf8 class_utf8(const ClassFile *file, uint32_t index) {
    return (Utf8){(const char *)file->pool[index] + 3, class_link(file, index, 0)};
}

// The text of a class, string, method type, module or package.
static inline Utf8 class_text(const ClassFile *file, uint32_t index) {
    return class_utf8(file, class_link(file, index, 0));
}

static inline uint16_t class_interface(const ClassFile *file, uint32_t position) {
    return load_be16(file->interfaces + 2 * position);
}

// The bits of an int, float, long or double.
uint64_t class_number(const ClassFile *file, uint32_t index);

// A field, method or dynamic constant.
typedef struct {
    uint16_t owner; // a class in the pool, or the number of a bootstrap method
    Utf8 name;
    Utf8 descriptor;
} ClassReference;

ClassReference class_reference(const ClassFile *file, uint32_t index);

typedef struct {
    uint8_t kind; // a HandleKind
    uint16_t member;
} ClassHandle;

static inline ClassHandle class_handle(const ClassFile *file, uint32_t index) {
    return (ClassHandle){file->pool[index][1], load_be16(file->pool[index] + 2)};
}

// Null when there is none.
const ClassMember *class_find_member(const ClassFile *file, ClassMembers members, Utf8 name, Utf8 descriptor);
// With the flags that the JVM ignores on <clinit> taken off.
uint16_t class_method_access(const ClassFile *file, const ClassMember *method);

typedef struct {
    uint16_t name;
    Bytes content;
} ClassAttribute;

// Reads a count and that many attributes.
ClassAttributes class_attributes_read(ByteReader *reader);
// Takes the first attribute off the table, if there is one.
bool class_attributes_next(ClassAttributes *rest, ClassAttribute *attribute);
// The same, but skips to one of this name.
bool class_attributes_find(const ClassFile *file, ClassAttributes *rest, const char *name, Bytes *content);

typedef struct {
    uint16_t max_stack;
    uint16_t max_locals;
    Bytes instructions;
    uint32_t handler_count;
    const uint8_t *handlers;
    ClassAttributes attributes;
} ClassCode;

typedef struct {
    uint16_t start;
    uint16_t end;
    uint16_t target;
    uint16_t exception_class; // 0 for all
} ClassHandler;

// Reads the content of a Code attribute.
ClassCode class_code_read(ByteReader *reader);
// Returns false for an abstract or native method.
bool class_method_code(const ClassFile *file, const ClassMember *method, ClassCode *code);

static inline ClassHandler class_handler(const ClassCode *code, uint32_t position) {
    const uint8_t *entry = code->handlers + 8 * position;
    return (ClassHandler){load_be16(entry), load_be16(entry + 2), load_be16(entry + 4), load_be16(entry + 6)};
}
