// Prints a program's variables by their types.
#pragma once

#include "dis/heap.h"
#include "disfile/symbols.h"

typedef struct {
    const Symbols *symbols;
    const SblType *type;
    Ref address;
} Value;

void value_print(Value value, FILE *out);
// Follows `.field` and `[index]`. Returns false if there is no such part.
bool value_select(Value *value, const char *path);
