#include "classfile/reader.h"

#include "classfile/check.h"

// The bytes after a constant's tag, or 0 for an unknown tag. Text follows a CONSTANT_UTF8's.
static size_t constant_size(uint8_t tag) {
    static const uint8_t sizes[] = {
        [CONSTANT_UTF8] = 2,           [CONSTANT_INTEGER] = 4,
        [CONSTANT_FLOAT] = 4,          [CONSTANT_LONG] = 8,
        [CONSTANT_DOUBLE] = 8,         [CONSTANT_CLASS] = 2,
        [CONSTANT_STRING] = 2,         [CONSTANT_FIELD] = 4,
        [CONSTANT_METHOD] = 4,         [CONSTANT_INTERFACE_METHOD] = 4,
        [CONSTANT_NAME_AND_TYPE] = 4,  [CONSTANT_METHOD_HANDLE] = 3,
        [CONSTANT_METHOD_TYPE] = 2,    [CONSTANT_DYNAMIC] = 4,
        [CONSTANT_INVOKE_DYNAMIC] = 4, [CONSTANT_MODULE] = 2,
        [CONSTANT_PACKAGE] = 2,
    };
    return tag < sizeof sizes ? sizes[tag] : 0;
}

static uint16_t read_u16(ByteReader *reader) { return (uint16_t)read_be(reader, 2); }

static bool truncated(Error *error) { return FAIL(error, "the class file is truncated"); }

static bool parse_header(ClassFile *file, ByteReader *reader, Error *error) {
    if (read_be(reader, 4) != CLASS_MAGIC) {
        return FAIL(error, "not a class file");
    }
    file->minor_version = read_u16(reader);
    file->major_version = read_u16(reader);
    if (reader->overrun) {
        return truncated(error);
    }
    if (file->major_version < JAVA_1 || file->major_version > CLASS_VERSION ||
        (file->major_version >= JAVA_12 && file->minor_version != 0)) {
        return FAIL(error, "class file version %u.%u is not one of Java 17 or earlier", file->major_version,
                    file->minor_version);
    }
    return true;
}

static bool parse_pool(ClassFile *file, Arena *arena, ByteReader *reader, Error *error) {
    file->pool_count = read_u16(reader);
    file->pool = ARENA_ARRAY(arena, const uint8_t *, file->pool_count);
    const uint8_t *next = reader->bytes.data + reader->position;
    size_t left = reader_remaining(reader);
    uint32_t index = 1;
    for (; index < file->pool_count; index++) {
        if (left < 3) { // the shortest constant
            return truncated(error);
        }
        uint8_t tag = *next;
        if (!constant_size(tag)) {
            return FAIL(error, "constant %u has the unknown tag %u", index, tag);
        }
        size_t size = 1 + constant_size(tag) + (tag == CONSTANT_UTF8 ? load_be16(next + 1) : 0);
        if (size > left) {
            return truncated(error);
        }
        file->pool[index] = next;
        next += size;
        left -= size;
        index += tag == CONSTANT_LONG || tag == CONSTANT_DOUBLE;
    }
    reader->position = reader->bytes.size - left;
    return reader->overrun ? truncated(error)
                           : index == file->pool_count || FAIL(error, "the constant pool's size is wrong");
}

ClassAttributes class_attributes_read(ByteReader *reader) {
    uint32_t count = read_u16(reader);
    size_t start = reader->position;
    for (; count > 0 && !reader->overrun; count--) {
        read_bytes(reader, 2);
        read_bytes(reader, (size_t)read_be(reader, 4));
    }
    return (ClassAttributes){{reader->bytes.data + start, reader->overrun ? 0 : reader->position - start}};
}

static ClassMembers parse_members(Arena *arena, ByteReader *reader) {
    ClassMembers members = {.count = read_u16(reader)};
    members.items = ARENA_ARRAY(arena, ClassMember, members.count);
    for (uint32_t i = 0; i < members.count && !reader->overrun; i++) {
        ClassMember *member = &members.items[i];
        member->access = read_u16(reader);
        member->name = read_u16(reader);
        member->descriptor = read_u16(reader);
        member->attributes = class_attributes_read(reader);
    }
    return members;
}

bool class_parse(ClassFile *file, Arena *arena, Bytes bytes, Error *error) {
    *file = (ClassFile){0};
    ByteReader reader = {.bytes = bytes};
    if (!parse_header(file, &reader, error) || !parse_pool(file, arena, &reader, error)) {
        return false;
    }
    file->access = read_u16(&reader);
    file->this_class = read_u16(&reader);
    file->super_class = read_u16(&reader);
    file->interface_count = read_u16(&reader);
    file->interfaces = read_bytes(&reader, 2 * file->interface_count).data;
    file->fields = parse_members(arena, &reader);
    file->methods = parse_members(arena, &reader);
    file->attributes = class_attributes_read(&reader);
    if (reader.overrun) {
        return truncated(error);
    }
    return !reader_remaining(&reader) || FAIL(error, "the class file has bytes after its end");
}

bool class_read(ClassFile *file, Arena *arena, Bytes bytes, Error *error) {
    return class_parse(file, arena, bytes, error) && class_check(file, error);
}

uint64_t class_number(const ClassFile *file, uint32_t index) {
    const uint8_t *entry = file->pool[index];
    uint64_t first = load_be32(entry + 1);
    return constant_size(entry[0]) == 8 ? first << 32 | load_be32(entry + 5) : first;
}

ClassReference class_reference(const ClassFile *file, uint32_t index) {
    uint32_t name_and_type = class_link(file, index, 1);
    return (ClassReference){class_link(file, index, 0), class_utf8(file, class_link(file, name_and_type, 0)),
                            class_utf8(file, class_link(file, name_and_type, 1))};
}

const ClassMember *class_find_member(const ClassFile *file, ClassMembers members, Utf8 name, Utf8 descriptor) {
    for (uint32_t i = 0; i < members.count; i++) {
        const ClassMember *member = &members.items[i];
        if (utf8_equal(class_utf8(file, member->name), name) &&
            utf8_equal(class_utf8(file, member->descriptor), descriptor)) {
            return member;
        }
    }
    return NULL;
}

uint16_t class_method_access(const ClassFile *file, const ClassMember *method) {
    if (!utf8_is(class_utf8(file, method->name), "<clinit>")) {
        return method->access;
    }
    return file->major_version < JAVA_7 ? ACC_STATIC : method->access & ACC_STATIC;
}

bool class_attributes_next(ClassAttributes *rest, ClassAttribute *attribute) {
    enum { HEADER = 6 };
    Bytes table = rest->bytes;
    if (!table.size) {
        return false;
    }
    size_t size = load_be32(table.data + 2);
    *attribute = (ClassAttribute){load_be16(table.data), {table.data + HEADER, size}};
    rest->bytes = (Bytes){table.data + HEADER + size, table.size - HEADER - size};
    return true;
}

bool class_attributes_find(const ClassFile *file, ClassAttributes *rest, const char *name, Bytes *content) {
    for (ClassAttribute attribute; class_attributes_next(rest, &attribute);) {
        if (utf8_is(class_utf8(file, attribute.name), name)) {
            *content = attribute.content;
            return true;
        }
    }
    return false;
}

ClassCode class_code_read(ByteReader *reader) {
    ClassCode code;
    code.max_stack = read_u16(reader);
    code.max_locals = read_u16(reader);
    code.instructions = read_bytes(reader, (size_t)read_be(reader, 4));
    code.handler_count = read_u16(reader);
    code.handlers = read_bytes(reader, 8 * code.handler_count).data;
    code.attributes = class_attributes_read(reader);
    return code;
}

bool class_method_code(const ClassFile *file, const ClassMember *method, ClassCode *code) {
    ClassAttributes rest = method->attributes;
    ByteReader reader = {0};
    if (!class_attributes_find(file, &rest, "Code", &reader.bytes)) {
        return false;
    }
    *code = class_code_read(&reader);
    return true;
}
