// What module.c and program.c share.
#pragma once

#include "bytecode/method.h"
#include "bytecode/module.h"

typedef struct {
    Arena arena;
    ClassWriter *writer; // null while there is no class
    LineTable lines;
} OpenClass;

typedef struct {
    uint32_t address;
    Bytes bytes;
} DataPiece;

struct Module {
    Arena *arena;
    const BytecodeTarget *target;
    ClassSink sink;
    Error *error;
    uint32_t code_classes;
    OpenClass code;
    OpenClass overflow; // for the parts of a function that fills a class
    U32Vec targets;
    VEC(DataPiece) data;
};

void class_open(OpenClass *open, const char *name, const char *super_name, uint32_t access);
// Hands the class over, if there is one.
void class_close(Module *module, OpenClass *open);
void module_write_method(Module *module, OpenClass *open, IrFunction *fn, bool is_virtual);
