// Compiling a library's typed class with the JDK's compiler.
#pragma once

#include "base/bytes.h"
#include "base/error.h"
#include "base/vec.h"

typedef struct {
    const char *name; // its entry in a JAR
    Bytes content;
} CompiledClass;

typedef VEC(CompiledClass) CompiledClasses;

// Names are dotted. The source may use the runtime's classes, and `program_class` as a Program. `folder` is for files
// made on the way.
bool javac_compile(Arena *arena, const char *class_name, Bytes source, const char *program_class,
                   const char *runtime_jar, const char *folder, CompiledClasses *classes, Error *error);
