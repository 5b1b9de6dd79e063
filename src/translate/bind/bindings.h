// Makes a program a library: chooses what it exports, and writes a Java class with a typed method for each.
#pragma once

#include "base/bytes.h"
#include "base/error.h"
#include "base/vec.h"

typedef VEC(const char *) Names;

typedef struct {
    Names headers;
    Names patterns;
    Names annotations;
} BindOptions;

typedef struct {
    const char *program_class; // dotted: the class for the translated code, which the typed one uses
    Bytes source;
    Bytes symbols; // for the runtime: names and hexadecimal addresses in turn, each ended by a zero
    U32Vec entries;
    uint32_t main;
} Bindings;

bool bindings_make(Arena *arena, const char *input, const char *class_name, const BindOptions *options,
                   Bindings *bindings, Error *error);
