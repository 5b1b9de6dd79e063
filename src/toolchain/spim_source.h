// Reading the assembly language of the SPIM and MARS simulators into statements, with macros and names expanded.
#pragma once

#include "base/error.h"
#include "base/vec.h"

typedef struct {
    const char *text;    // a character constant is spelt as its number
    bool starts_operand; // the comma before it is optional
} SpimToken;

typedef VEC(SpimToken) SpimTokens;

// Either a label, or an instruction or directive with its operands.
typedef struct {
    const char *file;
    unsigned line;
    const char *label;
    SpimTokens tokens;
} SpimStatement;

typedef VEC(SpimStatement) SpimStatements;

// spim_tokens.c
bool spim_tokenize(Arena *arena, const char *path, SpimStatements *statements, Error *error);
// spim_macros.c. Also follows .include, .eqv and .macro.
bool spim_read(Arena *arena, const char *path, SpimStatements *statements, Error *error);
