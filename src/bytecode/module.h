// A whole program as class files or Java source: a main class, classes of code and data, and a small class for each
// function whose address is taken, which an indirect call reaches by a virtual call.
#pragma once

#include "base/bytes.h"
#include "base/error.h"
#include "bytecode/target.h"

typedef struct Module Module;

typedef struct {
    // `name` is an internal one. `positions` gives what the class's line numbers stand for, from line 1 on.
    // In source, a line may stand for nothing, which is 0.
    void (*take)(void *context, const char *name, Bytes file, const U32Vec *positions);
    void *context;
} ClassSink;

// What the runtime's Program class is told, in the order of its constructor's parameters.
typedef struct {
    uint32_t base, end, entry, text_start, text_end, program_headers, program_header_count, flags;
} ProgramLayout;

Module *module_new(Arena *arena, const BytecodeTarget *target, ClassSink sink, Error *error);
// Names a new class of code. Functions must be added class by class.
const char *module_new_code_class(Module *module);
void module_optimize(const Module *module, IrFunction *fn);
// Compiles an optimised function into the class that its symbol names.
void module_add_function(Module *module, IrFunction *fn);
// In order of address.
void module_add_target(Module *module, uint32_t address, IrFunction *adapter);
void module_add_data(Module *module, uint32_t address, Bytes bytes);
void module_finish(Module *module, const ProgramLayout *layout);
