// Symbol tables (.sbl): where each instruction came from, and the names and types of a module's variables.
#pragma once

#include "base/bytes.h"
#include "base/error.h"
#include "base/vec.h"

#define SBL_MAGIC "limbo .sbl "

typedef struct {
    uint32_t file, line, column; // lines count from 1, and the others from 0
} SblPosition;

typedef struct {
    SblPosition start, end;
} SblSpan;

typedef struct SblType SblType;

typedef struct {
    const char *name;
    uint32_t offset;
    SblSpan span;
    const SblType *type;
} SblVariable;

typedef VEC(SblVariable) SblVariables;

typedef struct {
    const char *name;
    SblSpan span;
    uint32_t size;
    SblVariables fields;
    bool repeats; // it has the fields of the variant before it
} SblVariant;

// The kinds are the file's own letters:
//
//   b byte   i int   B big   f real   s string   N nil   n none   P type parameter   t tuple   a adt   p pick adt
//   m module   F function   A array   C channel   L list   R ref   @ the adt at `index`
struct SblType {
    char kind;
    uint32_t index;
    uint32_t size; // of a tuple or adt
    const char *name;
    SblSpan span;
    SblVariables fields;
    VEC(SblVariant) variants;
    const SblType *element; // or a function's result
};

typedef struct {
    SblSpan span;
    uint32_t statement;
} SblInstruction;

typedef struct {
    const char *name;
    uint32_t pc;
    SblVariables arguments, locals;
    const SblType *result;
} SblFunction;

typedef struct {
    const char *module;
    VEC(const char *) files;
    VEC(SblInstruction) code;
    VEC(const SblType *) adts;
    VEC(SblFunction) functions;
    SblVariables globals;
} Symbols;

bool sbl_read(Symbols *symbols, Arena *arena, Bytes bytes, Error *error);
void sbl_write(const Symbols *symbols, FILE *out);
// For people.
void sbl_print(const Symbols *symbols, FILE *out);
void sbl_print_type(const Symbols *symbols, const SblType *type, FILE *out);

// Follows a reference into the table of adts.
static inline const SblType *sbl_resolve(const Symbols *symbols, const SblType *type) {
    return type->kind == '@' ? symbols->adts.items[type->index] : type;
}

// The function that holds an instruction, or null.
const SblFunction *sbl_function_at(const Symbols *symbols, uint32_t pc);
