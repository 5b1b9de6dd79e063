// One Java source file as it is written: its lines, its imports, and the names that it may use. All of it is ASCII.
#pragma once

#include "base/bytes.h"
#include "bytecode/target.h"

typedef struct {
    Arena *arena;
    const BytecodeTarget *target;
    const char *name; // an internal one, as are the names below
    const char *super_name;
    bool is_public;
    ByteWriter text;  // the class's members
    U32Vec positions; // by line of the text: what it stands for, or 0
    VEC(const char *) imports;
    bool uses_base; // the constant BASE, which is the lowest address
} SourceFile;

// Stands before code that can fault or call, to give it a line that stands for this position alone.
const char *source_mark(Arena *arena, uint32_t position);
bool source_has_other_marks(const char *text, uint32_t position);
void source_line(SourceFile *file, uint32_t depth, const char *format, ...) __attribute__((format(printf, 3, 4)));
// Returns the whole file, and makes `positions` fit it.
Bytes source_file_finish(SourceFile *file);

// How the file refers to a class, and to a static member of one that it imports.
const char *source_class(SourceFile *file, const char *name);
const char *source_import(SourceFile *file, const char *owner, const char *member);
// A name that Java or an import has taken gets a `$`, which call stacks leave out.
const char *source_method_name(Arena *arena, const char *name);
// Whether no method or variable can have this name.
bool source_is_reserved(const char *name);
// Whether a class can have this name, which is already a valid one for a class file.
bool source_allows_class(const char *name);
