// Which of the runtime's classes a JAR needs: those that its code names, and those that these name in turn. In the
// runtime's table of system calls, only the cases that the program can reach count.
#pragma once

#include "base/bytes.h"
#include "base/map.h"
#include "base/vec.h"
#include "jar/reader.h"

typedef struct {
    Arena *arena;
    bool is_everything;
    U32Vec syscalls;
    StringMap known;           // the entries of `entries`
    VEC(const char *) entries; // in the runtime's JAR
} RuntimeNeeds;

void needs_add_class(RuntimeNeeds *needs, Bytes class_file);
void needs_add_syscalls(RuntimeNeeds *needs, const U32Vec *numbers);
// Adds all that follows from what has been added.
bool needs_complete(RuntimeNeeds *needs, const JarReader *runtime, Error *error);
// A JarFilter, whose context is the needs.
bool needs_entry(const void *context, const char *name);
