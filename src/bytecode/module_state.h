// What module.c, program.c and source_program.c share.
#pragma once

#include "bytecode/module.h"
#include "bytecode/source.h"

#define PROGRAM_CLASS "ferry/runtime/Program"
#define MEMORY_CLASS "ferry/runtime/Memory"
#define COMMAND_CLASS "ferry/runtime/Command"

enum { TARGETS_PER_CLASS = 400 };

typedef struct {
    Arena arena;
    ClassWriter *writer; // null while there is no class
    LineTable lines;
    SourceFile source;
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
    OpenClass link;     // in source, for the latest targets
    U32Vec targets;
    VEC(DataPiece) data;
};

void class_open(const Module *module, OpenClass *open, const char *name, const char *super_name, uint32_t access);
// Hands the class over, if there is one.
void class_close(Module *module, OpenClass *open);
void module_write_method(Module *module, OpenClass *open, IrFunction *fn, bool is_virtual);

// program.c
const char *inner_name(const Module *module, Arena *arena, char kind, uint32_t number);
// The index of the first piece of data that is left to the next class.
uint32_t data_class_end(const Module *module, uint32_t first);

// source_program.c
void source_add_target(Module *module, uint32_t address, IrFunction *adapter);
// `args` are for the superclass's constructor. Also writes the classes of data.
void source_write_main(Module *module, SourceFile *main, const uint32_t *args, uint32_t count);
