#include "classfile/writer.h"

#include <assert.h>
#include <string.h>

ClassWriter *class_writer_new(Arena *arena, uint32_t access, const char *name, const char *super_name) {
    ClassWriter *writer = ARENA_NEW(arena, ClassWriter);
    writer->pool.arena = arena;
    writer->name = arena_string(arena, name, strlen(name));
    writer->access = access;
    writer->this_class = pool_class(&writer->pool, name);
    writer->super_class = pool_class(&writer->pool, super_name);
    writer->interfaces = writer->fields = writer->methods = writer->attributes = (ClassTable){.bytes.arena = arena};
    return writer;
}

void class_writer_interface(ClassWriter *writer, const char *name) {
    writer->interfaces.count++;
    write_be(&writer->interfaces.bytes, pool_class(&writer->pool, name), 2);
}

void class_writer_source_file(ClassWriter *writer, const char *name) {
    ByteWriter *out = &writer->attributes.bytes;
    writer->attributes.count++;
    write_be(out, pool_utf8(&writer->pool, "SourceFile"), 2);
    write_be(out, 2, 4);
    write_be(out, pool_utf8(&writer->pool, name), 2);
}

static void add_member(ConstantPool *pool, ClassTable *table, uint32_t access, const char *name, const char *descriptor,
                       Bytes code) {
    ByteWriter *out = &table->bytes;
    table->count++;
    write_be(out, access, 2);
    write_be(out, pool_utf8(pool, name), 2);
    write_be(out, pool_utf8(pool, descriptor), 2);
    write_be(out, code.size != 0, 2);
    if (code.size) {
        write_be(out, pool_utf8(pool, "Code"), 2);
        write_be(out, code.size, 4);
        write_bytes(out, code.data, code.size);
    }
}

void class_writer_field(ClassWriter *writer, uint32_t access, const char *name, const char *descriptor) {
    add_member(&writer->pool, &writer->fields, access, name, descriptor, (Bytes){0});
}

void class_writer_method(ClassWriter *writer, uint32_t access, const char *name, const char *descriptor, Bytes code) {
    add_member(&writer->pool, &writer->methods, access, name, descriptor, code);
}

static void write_table(ByteWriter *out, uint32_t count, const ByteWriter *entries) {
    assert(count <= CLASS_LIMIT);
    write_be(out, count, 2);
    write_bytes(out, entries->data, entries->size);
}

Bytes class_writer_finish(const ClassWriter *writer) {
    ByteWriter out = {.arena = writer->pool.arena};
    write_be(&out, CLASS_MAGIC, 4);
    write_be(&out, CLASS_VERSION, 4);
    write_table(&out, pool_count(&writer->pool), &writer->pool.bytes);
    write_be(&out, writer->access, 2);
    write_be(&out, writer->this_class, 2);
    write_be(&out, writer->super_class, 2);
    const ClassTable *tables[] = {&writer->interfaces, &writer->fields, &writer->methods, &writer->attributes};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        write_table(&out, tables[i]->count, &tables[i]->bytes);
    }
    return writer_bytes(&out);
}
