// Writes one class file for Java 17. code.h assembles its methods.
#pragma once

#include "classfile/pool.h"

typedef struct {
    uint32_t count;
    ByteWriter bytes;
} ClassTable;

// Clients may use `pool` and read the rest.
typedef struct {
    ConstantPool pool;
    const char *name;
    uint32_t access;
    uint32_t this_class;
    uint32_t super_class;
    ClassTable interfaces;
    ClassTable fields;
    ClassTable methods;
    ClassTable attributes;
} ClassWriter;

// Names are internal ones, with slashes. All strings are copied. `access` is made of ACC_ flags.
ClassWriter *class_writer_new(Arena *arena, uint32_t access, const char *name, const char *super_name);
void class_writer_interface(ClassWriter *writer, const char *name);
void class_writer_source_file(ClassWriter *writer, const char *name);
void class_writer_field(ClassWriter *writer, uint32_t access, const char *name, const char *descriptor);
// `code` is the content of the Code attribute, or empty for an abstract or native method. See code_finish.
void class_writer_method(ClassWriter *writer, uint32_t access, const char *name, const char *descriptor, Bytes code);
// Returns the file, in the writer's arena. pool_count(&writer->pool) must be within CLASS_LIMIT.
Bytes class_writer_finish(const ClassWriter *writer);
